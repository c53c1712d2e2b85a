"""Exact values of the measurements, at the points that no run is needed for."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, reduce
from typing import ClassVar

import numpy as np
import sympy as sp
from flint import arb, fmpq

from boundkit.arithmetic.arrays import ExactArray
from boundkit.arithmetic.exact import Exact, Number, larger, power, rational
from boundkit.arithmetic.floats import EPSILON
from boundkit.arithmetic.identities import remembered
from boundkit.notation import operators as op
from boundkit.notation.evaluator import Values
from boundkit.notation.structure import START
from boundkit.notation.walker import Operations, rule
from boundkit.problems.minimisers.exact import minimise_exactly
from boundkit.problems.minimisers.finding import minimise, require_minimiser
from boundkit.problems.objective import mean_gradient, risk
from boundkit.problems.problem import Problem
from boundkit.statements.theorem import Theorem

_LENGTHS = (op.dist, op.norm, op.grad_norm)
_SMALL = 3_000  # entries of a problem whose risks are taken in fractions


def measured(theorem: Theorem, problem: Problem) -> dict[str, Number]:
    """The values of what the conditions measure of the problem, such as L(w(1)), each under its text."""
    if not theorem.measurements:
        return {}
    if any(each.has(op.w_star) for each in theorem.measurements):
        require_minimiser(problem, problem.p, "w_star")
    measure = (Measures if problem.rows.nnz <= _SMALL else _FromFloats)(problem, {}, {})
    return {symbol.name: measure(each) for each, symbol in theorem.measurements.items()}


class Measures(Exact):
    """Set `shares`, the share of each row in each lane's sample, before anything on the sample is evaluated."""

    operations: ClassVar[Operations] = {
        op.inner: lambda a, b: sum(a * b),
        op.max_norm: lambda point: reduce(larger, map(abs, point)),
    }

    def __init__(
        self,
        problem: Problem,
        points: Mapping[str, Sequence[Fraction]],
        values: Values,
        *spend: Callable[[float], None],
    ) -> None:
        super().__init__(values, *spend)
        self.problem, self._points, self.lane = problem, points, 0
        self.start = np.array([*map(rational, problem.exact_start)])
        self.shares: list[list[fmpq]] = []
        self.seen: list[ExactArray] | None = None  # if a list, it gets every point that is measured
        self._minimisers: dict[str, ExactArray] = {}

    @cached_property
    def population(self) -> list[fmpq]:
        return [*map(rational, self.problem.exact_p)]

    def minimiser(self, shares: list[fmpq]) -> ExactArray:
        return minimise_exactly(self.problem, shares)

    def risk(self, shares: list[fmpq], point: ExactArray) -> Number:
        return risk(self.problem.exact_data, shares, point)

    def measured(self, point: sp.Expr) -> ExactArray:
        """The value of a point at which the loss is looked at."""
        return self._noted(self(point))

    def _noted(self, point: ExactArray) -> ExactArray:
        if self.seen is not None:
            self.seen.append(point)
        return point

    @rule(op.w)
    def _start(self, node: op.w) -> ExactArray:
        assert node == START
        return self.start

    @rule(op.Point)
    def _point(self, node: op.Point) -> ExactArray:
        if node.name in self._points:
            return self._noted(np.array([*map(rational, self._points[node.name])]))
        shares = self.population if node == op.w_star else self.shares[self.lane if node == op.w_S else 0]
        if (key := str(shares)) not in self._minimisers:
            self._minimisers[key] = np.array([*map(remembered, self.minimiser(shares))])
        return self._noted(self._minimisers[key])

    @rule(op.grad)
    def _grad(self, node: op.grad | op.grad_norm) -> ExactArray:
        return mean_gradient(self.problem.exact_data, self.shares[self.lane], self.measured(node.args[0]))

    @rule(op.along)
    def _along(self, node: op.along) -> ExactArray:
        kept = self.whole(node.args[1]) - 1
        return self(node.args[0]) * np.array([fmpq(at == kept) for at in range(self.problem.d)])

    @rule(op.L, op.L_S)
    def _risk(self, node: op.L | op.L_S) -> Number:
        return self.risk(
            self.population if isinstance(node, op.L) else self.shares[self.lane], self.measured(node.args[0])
        )

    @rule(sp.Pow, *_LENGTHS)
    def _length(self, node: sp.Expr) -> Number:
        """Or a power of one. A squared distance takes no root, and so stays a fraction."""
        length, exponent = node.as_base_exp()
        if not isinstance(length, _LENGTHS):
            return self.power(node)
        vector = self._grad(length) if isinstance(length, op.grad_norm) else self(length.args[0])
        if isinstance(length, op.dist):
            vector = vector - self(length.args[1])
        return power(sum(vector * vector), self(exponent) / 2)


class _FromFloats(Measures):
    """For a large problem: balls around the minimisers and the risks in floats."""

    def minimiser(self, shares: list[fmpq]) -> ExactArray:
        point, error = minimise(self.problem, np.array(shares, dtype=float))
        return np.array([arb(each, error) for each in point.tolist()])

    def risk(self, shares: list[fmpq], point: ExactArray) -> Number:
        from boundkit.problems.measures import risks

        problem, middle = self.problem, point.astype(float)
        reach = np.linalg.norm([float(arb(each).rad()) for each in point]) + EPSILON * np.linalg.norm(middle)
        value = risks(problem.data, np.array([shares], dtype=float), middle[None, None]).item()
        curvature = problem.magnitudes[0].max()
        carried = np.sqrt(2 * curvature * abs(value)) * reach + curvature * reach**2
        return arb(value, carried + problem.cancellation + EPSILON * (problem.size + 8) * abs(value))
