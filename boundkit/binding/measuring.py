"""Exact values of the measurements, at the points that no run is needed for."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, reduce
from typing import ClassVar

import numpy as np
import sympy as sp
from flint import arb, ctx, fmpq

from boundkit.arithmetic.arrays import ExactArray
from boundkit.arithmetic.exact import PRECISIONS, Exact, Number, larger, power, precision, rational
from boundkit.arithmetic.floats import EPSILON
from boundkit.arithmetic.identities import remembered
from boundkit.binding.values import Rows
from boundkit.errors import ConditionError
from boundkit.notation import operators as op
from boundkit.notation.evaluator import Values
from boundkit.notation.structure import START, hoisted, on_sample
from boundkit.notation.walker import Operations, rule
from boundkit.problems.minimisers.exact import minimise_exactly
from boundkit.problems.minimisers.existence import require_minimiser
from boundkit.problems.minimisers.finding import minimise
from boundkit.problems.minimisers.infimum import exact_infimum, infimum
from boundkit.problems.objective import add_gradient, fit, mean_gradient, ridge_part, risk
from boundkit.problems.problem import Problem
from boundkit.statements.theorem import Theorem

_SMALL = 3_000  # entries of a problem whose risks are taken in fractions


def measured(theorem: Theorem, problem: Problem, sample: Rows | None = None) -> dict[str, Number]:
    """The values of what the conditions and the method measure at the start, such as L(w(1)), each under its text."""
    names = (symbol.name for symbol in theorem.measurements.values())
    return dict(zip(names, measure(theorem.measurements, problem, sample), strict=True))


def measure(measurements: Collection[sp.Expr], problem: Problem, sample: Rows | None) -> list[Number]:
    """The value of each, which needs no run and no parameter."""
    if not measurements:
        return []
    small, whole = problem.nonzeros <= _SMALL, sp.Tuple(*measurements)
    evaluate = (Measures if small else _FromFloats)(problem, {}, {})
    if whole.has(op.w_star):
        require_minimiser(problem, problem.p, "w_star")
    if on_sample(whole):
        if sample is None:
            raise ConditionError(f"{next(filter(on_sample, measurements))} has no value before the sample is given.")
        counts = np.bincount(sample, minlength=problem.size)
        evaluate.shares = [[fmpq(each, len(sample)) for each in counts.tolist()]]
        if whole.has(op.w_S):
            require_minimiser(problem, counts / len(sample), "w_S")
    with precision(max(ctx.prec, PRECISIONS[0]) if small else 64):
        return [*map(evaluate, measurements)]


class Measures(Exact):
    """Set `shares`, the share of each row in each lane's sample, before anything on the sample is evaluated."""

    operations: ClassVar[Operations] = {
        op.inner: lambda a, b: sum(a * b),
        op.number: lambda part: part[0],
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
        self.rows: list[list[int]] = []  # of each lane's positions, which only a table needs
        self._example = 0, 0  # of a mean: its position and its row
        self._infima: dict[str, Number] = {}
        self.seen: list[ExactArray] | None = None  # if a list, it gets every point that is measured
        self._minimisers: dict[str, ExactArray] = {}

    @cached_property
    def population(self) -> list[fmpq]:
        return [*map(rational, self.problem.exact_p)]

    def minimiser(self, shares: list[fmpq]) -> ExactArray:
        return minimise_exactly(self.problem, shares)

    def risk(self, shares: list[fmpq], point: ExactArray) -> Number:
        return risk(self.problem.exact_data, shares, point)

    def infimum(self, shares: list[fmpq]) -> Number:
        found = self._minimisers.get(str(shares))
        if found is None or self.problem.regulariser is not None:  # a ball may lie across a constraint's edge
            return exact_infimum(self.problem, shares)
        return self.risk(shares, found)

    def loss(self, point: sp.Expr, row: int) -> Number:
        data, coordinates = self.problem.exact_data, self.measured(point)
        return ridge_part(data, coordinates) + fit(data, coordinates, row)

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

    @rule(op.L, op.L_S, op.infimum)
    def _risk(self, node: op.L | op.L_S | op.infimum) -> Number:
        shares, best = (self.population, op.w_star) if isinstance(node, op.L) else (self.shares[self.lane], op.w_S)
        points = [*map(self.measured, node.args)]
        if node.args not in ((), (best,)):
            return self.risk(shares, *points)
        if (key := str(shares)) not in self._infima:
            self._infima[key] = remembered(self.infimum(shares))
        return self._infima[key]

    @rule(op.mean, op.noise)
    def _mean(self, node: op.mean | op.noise) -> Number:
        body, parts = hoisted(node.definition if isinstance(node, op.noise) else node)
        fixed, total = {name: self(part) for name, part in parts.items()}, fmpq(0)
        if body.has(op.entry):
            rows = self.rows[self.lane]
            examples = [(fmpq(1, len(rows)), example) for example in enumerate(rows)]
        else:
            examples = [(share, (0, row)) for row, share in enumerate(self.shares[self.lane]) if share]
        for share, example in examples:
            self._example = example
            total += self.at(fixed, body) * share
        return total

    @rule(op.entry)
    def _entry(self, node: op.entry) -> ExactArray:
        return self(node.args[0])[self._example[0]]

    @rule(op.example_loss)
    def _example_loss(self, node: op.example_loss) -> Number:
        return self.loss(node.args[0], self._example[1])

    @rule(op.example_grad)
    def _example_grad(self, node: op.example_grad) -> ExactArray:
        data, point = self.problem.exact_data, self.measured(node.args[0])
        add_gradient(data, point, self._example[1], fmpq(1), gradient := point * data.ridge)
        return gradient

    @rule(sp.Pow, *op.LENGTHS)
    def _length(self, node: sp.Expr) -> Number:
        """Or a power of one. A squared distance takes no root, and so stays a fraction."""
        length, exponent = node.as_base_exp()
        if not isinstance(length, op.LENGTHS):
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

    def infimum(self, shares: list[fmpq]) -> Number:
        return arb.union(*map(arb, infimum(self.problem, np.array(shares, dtype=float))))

    def risk(self, shares: list[fmpq], point: ExactArray) -> Number:
        from boundkit.problems.measures import risks

        problem, middle = self.problem, point.astype(float)
        reach = np.linalg.norm([float(arb(each).rad()) for each in point]) + EPSILON * np.linalg.norm(middle)
        if problem.kinked or problem.regulariser is not None:  # the bound below is for a smooth risk
            return super().risk(shares, point)
        value = risks(problem.data, np.array([shares], dtype=float), middle[None, None]).item()
        curvature = problem.magnitudes[0].max()
        carried = np.sqrt(2 * curvature * abs(value)) * reach + curvature * reach**2
        return arb(
            value, carried + problem.cancellation + (EPSILON * (problem.size + 8) + problem.precision) * abs(value)
        )
