"""A theorem on one problem, with a value for every parameter."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np
import sympy as sp

from boundkit import limits
from boundkit.arithmetic.arrays import IntArray
from boundkit.arithmetic.floats import Floats, real, snapped
from boundkit.binding.plan import Plan, Quantity, Scope, moving_parts, plan_for
from boundkit.binding.procedure import Opaque, Procedure, Traced
from boundkit.errors import ConditionError
from boundkit.methods.language import Oracle, State
from boundkit.methods.legacy.algorithm import Algorithm, Times
from boundkit.methods.method import Method
from boundkit.methods.optimizer import Optimizer
from boundkit.methods.program import Program
from boundkit.notation import operators as op
from boundkit.notation.evaluator import Evaluator, Values
from boundkit.notation.structure import is_linear, moves
from boundkit.problems.problem import Problem
from boundkit.statements.theorem import Theorem


class _Still(Method):
    """Stands in where a claim is about the loss alone."""

    def advance(self, f: Oracle, s: State) -> State:
        return s


@dataclass(frozen=True, eq=False)
class Instance:
    theorem: Theorem
    problem: Problem
    values: Values  # floats; a step sequence is a list, or a formula in j
    sample: IntArray | None = None
    ghost: IntArray | None = None
    points: Mapping[str, Sequence[Fraction]] = field(default_factory=dict)  # the free points' coordinates
    program: Program | None = None  # the algorithm's, if it has been traced already

    @cached_property
    def plan(self) -> Plan:
        return plan_for(self.theorem, self.values)

    @cached_property
    def algorithm(self) -> Optimizer:
        return self.theorem.algorithm or _Still()

    @cached_property
    def procedure(self) -> Procedure:
        if program := self.program or self.algorithm.program:
            return Traced(self, program)
        assert isinstance(self.algorithm, Algorithm)
        return Opaque(self, self.algorithm)

    def size(self, name: str) -> int:
        """A parameter that counts, or 1 if the theorem has none of this name."""
        return int(real(self.values.get(name, 1)))

    @cached_property
    def n(self) -> int:
        return self.size("n")

    @cached_property
    def sizes(self) -> dict[str, float]:
        """n, d and the algorithm's fields that are the same at every step, other than the step size."""
        sizes: dict[str, float] = {"n": self.n, "d": self.problem.d}
        varying = self.algorithm.varying
        for name, formula in self.algorithm.arguments.items():
            if name != "step" and name not in varying:
                value = float(snapped(Floats(self.values)(formula)))
                sizes[name] = int(value) if value.is_integer() else value
        return sizes

    @cached_property
    def boxed(self) -> bool:
        """Whether the runs must stay in the problem's box."""
        return self.problem.box is not None and any(each.on_box for each in self.theorem.assumes)

    def locate(self, point: op.Iterate, evaluator: Evaluator) -> tuple[Times, int]:
        """After how many steps, and in which row of the state, the run holds the point."""
        index = [evaluator.whole(each) for each in point.args]
        time, row = self.procedure.locate(type(point), index)
        if (time.min(initial=0) if isinstance(time, np.ndarray) else time) < 0:
            first = (np.broadcast_to(each, np.shape(time)).flat[np.argmax(time < 0)] for each in index)
            raise ConditionError(f"The run has no point {type(point).__name__}({', '.join(map(str, first))}).")
        return time, row

    @cached_property
    def places(self) -> dict[sp.Basic, tuple[int, int]]:
        """The time and the row of each iterate that stands outside every range."""
        evaluate, points = Floats(self.values), (point for scope in self.plan.scopes for point in scope.points)
        found = {point: self.locate(point, evaluate) for point in points}
        return {point: (int(time), row) for point, (time, row) in found.items()}

    def horizon(self, scope: Scope) -> int:
        """How many steps a run takes."""
        return max(map(self.steps, scope.quantities))

    @property
    def last_step(self) -> int:
        """How many steps the longest run takes."""
        return max(self._steps.values(), default=0)

    def steps(self, quantity: Quantity) -> int:
        """How far into the run the quantity looks."""
        return self._steps[quantity.symbol]

    @cached_property
    def _steps(self) -> dict[sp.Symbol, int]:
        return {
            each.symbol: max(self._extreme_times(each.body, self.values), default=0) for each in self.plan.quantities
        }

    def _extreme_times(self, node: sp.Basic, values: Values) -> Iterator[int]:
        for part, _ in moving_parts(node):
            if isinstance(part, op.Iterate):
                yield self.places[part][0] if values is self.values else int(self.locate(part, Floats(values))[0])
                continue
            corners = list(_corners(part, len(part.limits), values))
            if not corners and isinstance(part, op.average):
                raise ConditionError(f"{part} is an average of no points here.")
            if not corners and isinstance(part, op.least):
                raise ConditionError(f"{part} is the least of no numbers here.")
            for corner in corners:
                yield from self._extreme_times(part.function, corner)

    def replaced(self, scope: Scope) -> int | None:
        """The position of the replaced example from 0, unless it is uniform."""
        if scope.index is None:
            return None
        if not 1 <= (index := Floats(self.values).whole(scope.index)) <= self.n:
            raise ConditionError(f"A neighbour replaces one of the examples 1 to {self.n}, not example {index}.")
        return int(index) - 1

    @cached_property
    def _one_row(self) -> bool:
        return bool(np.count_nonzero(self.problem.p) == 1)

    def same_neighbour(self, scope: Scope) -> bool:
        """Whether S^(i) is S in every run."""
        if not scope.given_sample:
            return self._one_row
        same = np.asarray(self.sample == self.ghost)
        return bool(same.all() if scope.index is None else same[self.replaced(scope)])

    def settled(self, quantity: Quantity, scope: Scope) -> bool:
        """Whether the quantity is the same in every run, by its structure."""
        if not quantity.on_sample or (quantity.is_drift and self.same_neighbour(scope)):
            return True
        one_row = self._one_row
        if scope.given_sample:
            assert self.sample is not None
            one_row = bool((self.sample == self.sample[0]).all())
            if quantity.on_neighbour and not self.same_neighbour(scope):
                alike = one_row and np.ptp(np.asarray(self.ghost)) == 0 and self.procedure.sees != "order"
                if scope.index is None and self.n > 1 and not alike:
                    return False
                one_row = self.n == 1
        elif not one_row:
            return not self.steps(quantity) and self._same_risk_at_start(quantity)
        return not self.steps(quantity) or self.procedure.is_deterministic(quantity.points, one_row)

    def _same_risk_at_start(self, quantity: Quantity) -> bool:
        """Whether it takes only risks at the start, where all examples have the same loss."""
        measurements = quantity.body.atoms(op.Measurement)
        if not all(
            isinstance(each, op.L | op.L_S | op.L_ghost) and type(each.args[0]) is op.w for each in measurements
        ):
            return False
        return self.problem.constants.nonnegative and not np.ptp(self.problem.magnitudes[1])


def _corners(node: sp.Expr, depth: int, values: Values) -> Iterator[Values]:
    """Values of the `depth` innermost indices, among which the range looks earliest and latest into the run."""
    if not depth:
        yield values
        return
    index, *ends = node.limits[depth - 1]
    low, high = (int(Floats(values).whole(each)) for each in ends)
    candidates: Collection[int] = range(low, high + 1)
    if _ends_suffice(node, index):
        candidates = {low, high} if candidates else ()
    limits.require("The length of a sum that an inner range depends on", len(candidates), limits.SEPARATE_RANGES)
    for value in candidates:
        yield from _corners(node, depth - 1, {**values, index.name: value})


@lru_cache(maxsize=1024)
def _ends_suffice(node: sp.Expr, index: sp.Symbol) -> bool:
    """Whether the iterates' times are affine in the index, and no range of iterates depends on it."""
    ranges = [each for each in node.atoms(*op.RANGED) if moves(each)]
    if any(end.has(index) for each in ranges for limit in each.limits for end in limit[1:]):
        return False
    times = (each for point in node.atoms(op.Iterate) for each in point.args)
    return all(is_linear(each, lambda part: part.has(index)) for each in times)
