"""Exact values of the notation on one sample and one state."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import mul
from typing import Any

import numpy as np
import sympy as sp
from flint import fmpq

from boundkit.arithmetic.exact import Exact, Number, larger, power, rational
from boundkit.binding.instance import Instance
from boundkit.engines.exact.timeline import TEST_POINT, Job
from boundkit.notation import operators as op
from boundkit.problems.minimisers.exact import minimise_exactly
from boundkit.problems.objective import Array, fit, mean_gradient, penalty, risk
from boundkit.statements.grammar import START

_LENGTHS = (op.dist, op.norm, op.grad_norm)


@dataclass
class State:
    """A matrix for each lane, and what the run remembers."""

    lanes: list[Array]
    registers: dict[int, Any]


class Measuring(Exact):
    """Set `shares` for each lane and `ghost` before anything that depends on the sample is evaluated."""

    def __init__(self, instance: Instance, values: dict[str, Any], *spend: Callable[[float], None]) -> None:
        super().__init__(values, *spend)
        self._instance, self._problem = instance, instance.problem
        self.start = np.array([*map(rational, self._problem.exact_start)])
        self._p = [*map(rational, self._problem.exact_p)]
        self.shares: list[list[fmpq]] = []
        self.ghost: list[fmpq] = []
        self._lane = 0
        self._moving: dict[tuple[sp.Basic, int], Any] = {}
        self._minimisers: dict[str, Array] = {}

    def run(self, job: Job, state: State) -> Any:
        self._lane = job.lane
        self._moving = {
            key: state.registers[source] if isinstance(source, int) else state.lanes[source[0]][source[1]].copy()
            for key, source in job.sources.items()
        }
        return reduce(mul, [self.at(bound, node) for node, bound in job.factors])

    def __call__(self, node: sp.Basic) -> Any:
        found = self._moving.get((node, self._lane))
        return super().__call__(node) if found is None else found

    def _w(self, node: op.w) -> Array:
        assert node == START
        return self.start

    def _Point(self, node: op.Point) -> Array:
        if node.name in self._instance.points:
            return np.array([*map(rational, self._instance.points[node.name])])
        shares = self._p if node == op.w_star else self.shares[self._lane if node == op.w_S else 0]
        if (key := str(shares)) not in self._minimisers:
            self._minimisers[key] = minimise_exactly(self._problem, shares)
        return self._minimisers[key]

    def _neighbour(self, node: op.neighbour) -> Array:
        outer, self._lane = self._lane, 1
        try:
            return self(node.args[0])
        finally:
            self._lane = outer

    def _grad(self, node: sp.Expr) -> Array:
        return mean_gradient(self._problem.exact_data, self.shares[self._lane], self(node.args[0]))

    def _along(self, node: op.along) -> Array:
        kept = self.whole(node.args[1]) - 1
        return self(node.args[0]) * np.array([fmpq(at == kept) for at in range(self._problem.d)])

    def _L(self, node: op.L) -> Number:
        return risk(self._problem.exact_data, self._p, self(node.args[0]))

    def _L_S(self, node: op.L_S) -> Number:
        return risk(self._problem.exact_data, self.shares[self._lane], self(node.args[0]))

    def _L_ghost(self, node: op.L_ghost) -> Number:
        return risk(self._problem.exact_data, self.ghost, self(node.args[0]))

    def _loss(self, node: op.loss) -> Number:
        data, point = self._problem.exact_data, self(node.args[0])
        return penalty(data, point) + fit(data, point, self.values[TEST_POINT])

    def _inner(self, node: op.inner) -> Number:
        return sum(self(node.args[0]) * self(node.args[1]))

    def _max_norm(self, node: op.max_norm) -> Number:
        return reduce(larger, map(abs, self(node.args[0])))

    def _Pow(self, node: sp.Pow) -> Number:
        if isinstance(node.base, _LENGTHS):  # a squared distance takes no root, and so stays a fraction
            return power(self._square(node.base), self(node.exp) / 2)
        return super()._Pow(node)

    def _Measurement(self, node: sp.Expr) -> Number:
        return power(self._square(node), fmpq(1, 2))

    def _square(self, length: sp.Expr) -> Number:
        vector = self._grad(length) if isinstance(length, op.grad_norm) else self(length.args[0])
        if isinstance(length, op.dist):
            vector = vector - self(length.args[1])
        return sum(vector * vector)
