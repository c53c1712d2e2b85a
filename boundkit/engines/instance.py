"""A theorem on one problem, with a value for every parameter."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp

from boundkit.algorithms.base import Algorithm, Example, Uniform
from boundkit.engines.plan import Plan, Quantity, Scope, moving_parts, plan_for
from boundkit.errors import ConditionError
from boundkit.notation import operators as op
from boundkit.notation.evaluator import Evaluator
from boundkit.notation.floats import Floats
from boundkit.problems.objective import Array
from boundkit.problems.problem import Problem
from boundkit.statements.theorem import Theorem


@dataclass(frozen=True)
class _NoAlgorithm(Algorithm):
    """Stands in where a claim is about the loss alone."""

    randomized = False
    sees = "counts"

    def draws(self, sizes: Any, time: Any) -> list[Any]:
        return []

    @staticmethod
    def update(*_: Any) -> None:
        raise NotImplementedError("there are no steps to take")


@dataclass(frozen=True, eq=False)
class Instance:
    theorem: Theorem
    problem: Problem
    values: dict[str, Any]  # floats; a step sequence is a list, or a formula in j
    sample: Array | None = None
    ghost: Array | None = None
    points: dict[str, Any] = field(default_factory=dict)  # the free points' coordinates

    @cached_property
    def plan(self) -> Plan:
        return plan_for(self.theorem, self.values)

    @cached_property
    def algorithm(self) -> Algorithm:
        return self.theorem.algorithm or _NoAlgorithm(0)

    @property
    def n(self) -> int:
        return int(self.values.get("n", 1))

    @cached_property
    def sizes(self) -> dict[str, Any]:
        """n, d and the algorithm's fields other than the step."""
        fields = {
            name: float(Floats(self.values)(each)) for name, each in self.algorithm.arguments.items() if name != "step"
        }
        return {
            "n": self.n,
            "d": self.problem.d,
            **{name: int(each) if each % 1 == 0 else each for name, each in fields.items()},
        }

    @cached_property
    def boxed(self) -> bool:
        """Whether the runs must stay in the problem's box."""
        return self.problem.box is not None and any(each.on_box for each in self.theorem.assumes)

    def locate(self, point: op.Iterate, evaluator: Evaluator) -> tuple[Any, int]:
        """After how many steps, and in which row of the state, the run holds the point."""
        index = [evaluator.whole(each) for each in point.args]
        time, row = self.algorithm.locate(type(point), index, self.sizes)
        if np.any(time < 0):
            first = [
                np.broadcast_to(each, np.shape(time))[time < 0].flat[0] if np.ndim(time) else each for each in index
            ]
            raise ConditionError(f"The run has no point {type(point).__name__}({', '.join(map(str, first))}).")
        return time, row

    def horizon(self, scope: Scope) -> int:
        """How many steps a run takes."""
        return max(map(self.steps, scope.quantities))

    def steps(self, quantity: Quantity) -> int:
        """How far into the run the quantity looks."""
        return self._steps[quantity.symbol]

    @cached_property
    def _steps(self) -> dict[sp.Symbol, int]:
        return {
            each.symbol: max(self._extreme_times(each.body, self.values), default=0) for each in self.plan.quantities
        }

    def _extreme_times(self, node: sp.Basic, values: dict[str, Any]) -> Iterator[int]:
        for part, _ in moving_parts(node):
            if isinstance(part, op.Iterate):
                yield int(self.locate(part, Floats(values))[0])
            else:
                for corner in _corners(part.limits, values):
                    yield from self._extreme_times(part.function, corner)

    def fewest_runs(self, scope: Scope) -> int:
        """Fewer runs could miss some coordinate, or some row of a given sample, that decides the result."""
        steps, draws = self.horizon(scope), self.algorithm.draws(self.sizes, 0)
        kinds = [int(each.size) for each in draws if isinstance(each, Uniform)]
        if scope.given_sample and self.sample is not None and Example() in draws:
            counts = np.bincount(self.sample)
            kinds.append(
                self.n // counts[counts > 0].min()
                if any(each.points and not each.on_neighbour for each in scope.quantities)
                else 1
            )
        return 5 * max(kinds, default=0) // steps if steps else 0

    def same_neighbour(self, scope: Scope) -> bool:
        """Whether S^(i) is S in every run."""
        if not scope.given_sample:
            return bool(np.count_nonzero(self.problem.p) == 1)
        same = np.asarray(self.sample == self.ghost)
        return bool(same.all() if scope.index is None else same[Floats(self.values).whole(scope.index) - 1])

    def settled(self, quantity: Quantity, scope: Scope) -> bool:
        """Whether the quantity is the same in every run, by its structure."""
        if not quantity.on_sample:
            return True
        one_row = np.count_nonzero(self.problem.p) == 1
        if scope.given_sample:
            assert self.sample is not None
            one_row = (self.sample == self.sample[0]).all()
            if quantity.on_neighbour and not self.same_neighbour(scope):
                alike = one_row and np.ptp(np.asarray(self.ghost)) == 0 and self.algorithm.sees != "order"
                if scope.index is None and self.n > 1 and not alike:
                    return False
                one_row = self.n == 1
        elif not one_row:
            return False
        return not self.steps(quantity) or self.algorithm.settled(quantity.points, self.sizes, bool(one_row))


def _corners(limits: tuple[sp.Tuple, ...], values: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if not limits:
        yield values
        return
    index, *ends = limits[-1]
    low, high = map(Floats(values).whole, ends)
    # An inner range may be empty at the very end of an outer one.
    for value in {low, high} | ({low + 1, high - 1} if len(limits) > 1 else set()):
        if low <= value <= high:
            yield from _corners(limits[:-1], {**values, index.name: value})
