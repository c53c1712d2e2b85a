"""Evaluates the notation on a batch of compiled runs, with allowances for rounding."""

from __future__ import annotations

from functools import partial

import numpy as np
import sympy as sp

from boundkit.arithmetic.allowances import Rounded
from boundkit.arithmetic.arrays import FloatArray
from boundkit.arithmetic.floats import EPSILON
from boundkit.binding.instance import Instance
from boundkit.binding.plan import Quantity, RunningRisk, Scope
from boundkit.engines.sampled.draws import Draws
from boundkit.engines.sampled.iterates import NUMBERS, Iterates
from boundkit.engines.sampled.rounding import known, length, reach_of
from boundkit.engines.sampled.trace import Trace, TraceMaker
from boundkit.notation import operators as op
from boundkit.notation.structure import START, hoisted, moves
from boundkit.notation.walker import rule
from boundkit.problems import measures
from boundkit.problems.minimisers.finding import minimise
from boundkit.problems.minimisers.infimum import infimum


class Batch(Iterates):
    def __init__(self, instance: Instance, scope: Scope, draws: Draws, trace: TraceMaker = Trace) -> None:
        super().__init__(instance, scope, draws, trace)
        self._test_points = np.zeros((1, 1), dtype=np.int64)
        self._positions, self._examples = range(1), self._test_points  # of a mean: some positions, and their rows
        self._singles: dict[tuple[sp.Basic, int], Rounded] = {}
        self._seen = np.array([self._problem.start] * 2)  # the hull of the points that are measured

    def measure(self, quantity: Quantity) -> Rounded:
        self._quantity = quantity
        if quantity.kind == "probability":
            gap = self(quantity.body.gts) - self(quantity.body.lts)
            happened = gap.value >= 0 if "=" in quantity.body.rel_op else gap.value > 0
            return Rounded(
                np.where(np.isfinite(gap.value), happened, np.nan), np.where(abs(gap.value) > gap.error, 0, 1.0)
            )
        if not quantity.on_test_point:
            return self(quantity.body)
        largest = Rounded(-np.inf)
        # Inside a range, the axis of indices is taken.
        at_once = 1 if quantity.tests_in_range else max(NUMBERS // self.draws.runs, 1)
        for first in range(0, self._problem.size, at_once):
            self._test_points = np.arange(first, min(first + at_once, self._problem.size))[None]
            part = self(quantity.body)
            value, error = (each.max(axis=1, keepdims=True) for each in np.broadcast_arrays(part.value, part.error))
            largest = Rounded(np.maximum(largest.value, value), np.maximum(largest.error, error))
        return largest

    def hull(self) -> FloatArray:
        low, high = self._seen
        for first in range(1, self._horizon + 1, self._records_at_once):
            times = np.arange(first, min(first + self._records_at_once, self._horizon + 1))
            columns = self.trace.records(times, [0]).reshape(-1, self._problem.d).T.copy()
            low, high = np.minimum(low, columns.min(axis=1)), np.maximum(high, columns.max(axis=1))
        return np.array([low, high])

    # Points

    def _noted(self, point: Rounded) -> Rounded:
        """A point at which the loss is looked at, and which the box must therefore hold."""
        if self._instance.theorem.confines_every_point:
            points = np.vstack([self._seen, point.value.reshape(-1, self._problem.d)])
            self._seen = np.array([points.min(axis=0), points.max(axis=0)])
        return point

    @rule(op.Point)
    def _point(self, node: op.Point) -> Rounded:
        if node.name in self._instance.points:
            return self._noted(known(np.array(self._instance.points[node.name], dtype=float)))
        lane = self._lane if node == op.w_S else 0
        if (node, lane) not in self._singles:
            shares = self._problem.p[None] if node == op.w_star else self._shares()
            found = [minimise(self._problem, each) for each in (shares[:1] if (shares == shares[0]).all() else shares)]
            points, errors = (np.array(each).reshape(len(found), 1, -1) for each in zip(*found, strict=True))
            self._singles[node, lane] = self._noted(Rounded(points, errors))
        return self._singles[node, lane]

    def _shares(self) -> FloatArray:
        """Of each row in the current lane's sample."""
        return self.draws.shares[: 1 if self._scope.given_sample and not self._lane else None, self._lane]

    @rule(op.grad)
    def _grad(self, node: sp.Expr) -> Rounded:
        point = self._noted(self(node.args[0]))
        return self._rounding.gradient(partial(measures.gradients, self._problem.data, self._shares()), point)

    @rule(op.along)
    def _along(self, node: op.along) -> Rounded:
        return self(node.args[0]) * Rounded(1.0 * (np.arange(1, self._problem.d + 1) == self.whole(node.args[1])))

    # Measurements

    def _risk_under(self, shares: FloatArray, node: sp.Expr) -> Rounded:
        point = self._noted(self(node.args[0]))
        if self._drawn and isinstance(node.args[0], op.Iterate) and node.args[0] != START:
            examples = self.draws.examples(shares, self._drawn)
            return self._rounding.risk(measures.losses(self._problem.data, examples, point.value), point)
        if (self._problem.kinked or self._problem.regulariser) and node in (op.L_S(op.w_S), op.L(op.w_star)):
            return self._least_risk(shares)  # it is known even where the minimiser is not
        return self._rounding.risk(measures.risks(self._problem.data, shares, point.value), point)

    @rule(op.L)
    def _population_risk(self, node: op.L) -> Rounded:
        return self._risk_under(self._problem.p[None], node)

    @rule(op.L_S)
    def _sample_risk(self, node: op.L_S) -> Rounded:
        return self._risk_under(self._shares(), node)

    @rule(op.L_ghost)
    def _ghost_risk(self, node: op.L_ghost) -> Rounded:
        return self._risk_under(self.draws.ghost, node)

    @rule(RunningRisk)
    def _running_risk(self, node: RunningRisk) -> Rounded:
        if not self._running:
            return self._sample_risk(node)
        return self._rounding.risk(*self._step_losses(node, self.values))

    @rule(op.loss)
    def _loss(self, node: op.loss) -> Rounded:
        point = self._noted(self(node.args[0]))
        return self._rounding.risk(measures.losses(self._problem.data, self._test_points, point.value), point)

    @rule(op.infimum)
    def _infimum(self, node: op.infimum) -> Rounded:
        return self._least_risk(self._shares())

    def _least_risk(self, shares: FloatArray) -> Rounded:
        found = [infimum(self._problem, each) for each in (shares[:1] if (shares == shares[0]).all() else shares)]
        low, high = np.array(found).T[..., None, None]
        value = np.where(np.isfinite(low), (low + high) / 2, high)
        return Rounded(value, value - low + EPSILON * abs(value))

    @rule(op.mean, op.noise)
    def _mean(self, node: op.mean | op.noise) -> Rounded:
        """The examples run along the axis of indices if that is free, and otherwise come one at a time."""
        body, parts = hoisted(node.definition if isinstance(node, op.noise) else node)
        fixed, total = {name: self(part) for name, part in parts.items()}, Rounded(np.zeros((1, 1, 1)))
        if body.has(op.entry):
            rows = self.draws.samples[:, self._lane].astype(np.int64)
            shares = np.full((1, self._instance.n), 1 / self._instance.n)
        else:
            rows = np.flatnonzero(self._shares().any(axis=0))[None]
            shares = self._shares()[:, rows[0]]
        taken = self._quantity.on_test_point or any(isinstance(each, np.ndarray) for each in self.values.values())
        runs = self.draws.runs if moves(node) else len(shares)
        at_once = 1 if taken else max(NUMBERS // (runs * self._problem.d), 1)
        for first in range(0, rows.shape[1], at_once):
            some = slice(first, first + at_once)
            self._positions, self._examples = range(rows.shape[1])[some], rows[:, some]
            weighted = self.at(fixed, body) * Rounded(share := shares[:, some, None], EPSILON * share)
            # An example that is not in a run's sample need not have a value.
            weighted = Rounded(*(np.where(share > 0, each, 0) for each in (weighted.value, weighted.error)))
            total += weighted if taken else weighted.total()
        return total

    @rule(op.entry)
    def _entry(self, node: op.entry) -> Rounded:
        rows = [self._part(node.args[0], at) for at in self._positions]
        return Rounded(np.hstack([each.value for each in rows]), np.hstack([each.error for each in rows]))

    @rule(op.example_loss)
    def _example_loss(self, node: op.example_loss) -> Rounded:
        point = self._noted(self(node.args[0]))
        return self._rounding.risk(measures.losses(self._problem.data, self._examples, point.value), point)

    @rule(op.example_grad)
    def _example_grad(self, node: op.example_grad) -> Rounded:
        point = self._noted(self(node.args[0]))
        return self._rounding.gradient(partial(measures.example_gradients, self._problem.data, self._examples), point)

    @rule(op.dist)
    def _dist(self, node: op.dist) -> Rounded:
        return length(self(node.args[0]) - self(node.args[1]))

    @rule(op.norm)
    def _norm(self, node: op.norm) -> Rounded:
        return length(self(node.args[0]))

    @rule(op.grad_norm)
    def _grad_norm(self, node: op.grad_norm) -> Rounded:
        return length(self._grad(node))

    @rule(op.max_norm)
    def _max_norm(self, node: op.max_norm) -> Rounded:
        point = self(node.args[0])
        return Rounded(abs(point.value).max(axis=-1, keepdims=True), reach_of(point))

    @rule(op.inner)
    def _inner(self, node: op.inner) -> Rounded:
        products = self(node.args[0]) * self(node.args[1])
        error = products.error + EPSILON * self._problem.d * abs(products.value)
        return Rounded(products.value.sum(axis=-1, keepdims=True), error.sum(axis=-1, keepdims=True))
