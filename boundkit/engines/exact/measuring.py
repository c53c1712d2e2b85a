"""Exact values of the notation on one sample and one state."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from operator import mul

import sympy as sp
from flint import fmpq

from boundkit.arithmetic.arrays import ExactArray
from boundkit.arithmetic.exact import Number
from boundkit.binding.instance import Instance
from boundkit.binding.measuring import Measures
from boundkit.engines.exact.budget import Budget, Prices
from boundkit.engines.exact.timeline import TEST_POINT, Job
from boundkit.notation import operators as op
from boundkit.notation.evaluator import Values
from boundkit.notation.walker import rule


@dataclass
class State:
    """A matrix for each lane, and what the run remembers."""

    lanes: list[ExactArray]
    registers: dict[int, Number | ExactArray]


class Measuring(Measures):
    """Set `shares` for each lane and `ghost` before anything that depends on the sample is evaluated."""

    def __init__(self, instance: Instance, values: Values, budget: Budget, prices: Prices) -> None:
        super().__init__(instance.problem, instance.points, values, budget.spend)
        self._budget, self._prices = budget, prices
        self.ghost: list[fmpq] = []
        self._moving: dict[tuple[sp.Basic, int], Number | ExactArray] = {}

    def minimiser(self, shares: list[fmpq]) -> ExactArray:
        self._budget.spend(self._prices.enclosure(sum(map(bool, shares))))
        return super().minimiser(shares)

    def infimum(self, shares: list[fmpq]) -> Number:
        self._budget.spend(self._prices.enclosure(sum(map(bool, shares))))
        return super().infimum(shares)

    def run(self, job: Job, state: State) -> Number:
        self.lane = job.lane
        self._moving = {
            key: state.registers[source] if isinstance(source, int) else state.lanes[source[0]][source[1]].copy()
            for key, source in job.sources.items()
        }
        return reduce(mul, [self.at(bound, node) for node, bound in job.factors])

    def __call__(self, node: sp.Basic) -> Number:
        found = self._moving.get((node, self.lane))
        return super().__call__(node) if found is None else found

    @rule(op.neighbour)
    def _neighbour(self, node: op.neighbour) -> ExactArray:
        outer, self.lane = self.lane, 1
        try:
            return self(node.args[0])
        finally:
            self.lane = outer

    @rule(op.L_ghost)
    def _ghost_risk(self, node: op.L_ghost) -> Number:
        return self.risk(self.ghost, self.measured(node.args[0]))

    @rule(op.loss)
    def _loss(self, node: op.loss) -> Number:
        return self.loss(node.args[0], self.whole(sp.Symbol(TEST_POINT)))
