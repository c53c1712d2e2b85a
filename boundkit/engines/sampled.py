"""The sampling engine: the value of every quantity of a scope in each of a batch of compiled runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

from boundkit import limits
from boundkit.algorithms.base import Example
from boundkit.engines.draws import Draws
from boundkit.engines.fast_forms import layout_for
from boundkit.engines.instance import Instance
from boundkit.engines.plan import Quantity, RunningRisk, Scope, moves, moving_parts
from boundkit.engines.trace import Trace
from boundkit.notation import operators as op
from boundkit.notation.floats import EPSILON, Allowances, Floats, Rounded
from boundkit.problems import measures
from boundkit.problems.minimisers import minimise
from boundkit.problems.objective import Array
from boundkit.statements.grammar import START

_NUMBERS = 1 << 20  # in one temporary array
_LONG_SUM = 256  # terms, from which one example stands in for L_S


@dataclass(frozen=True)
class Observations:
    """`values` and their rounding `errors` have the axes (quantity, run)."""

    values: Array
    errors: Array
    weights: Array
    hull: Array | None  # the lowest and the highest value of each coordinate

    @staticmethod
    def join(parts: Sequence[Observations]) -> Observations:
        hulls = np.array([part.hull for part in parts])
        hull = None if parts[0].hull is None else np.array([hulls[:, 0].min(axis=0), hulls[:, 1].max(axis=0)])
        values, errors, weights = (
            np.concatenate([getattr(part, name) for part in parts], axis=-1) for name in ("values", "errors", "weights")
        )
        return Observations(values, errors, weights, hull)


@dataclass(frozen=True)
class Effort:
    """What one run takes."""

    work: int  # roughly, multiplications
    memory: int  # numbers


def effort(instance: Instance, scope: Scope) -> Effort:
    problem, steps = instance.problem, instance.horizon(scope)
    limits.require("The number of steps", steps, limits.STEPS)
    layout = layout_for(instance, steps)
    listed = 0 if instance.algorithm.sees == "counts" else instance.n
    memory = scope.lanes * (layout.rows * problem.d + layout.extra + listed + 2 * problem.size)
    limits.require("The count of numbers in one run's state", memory, limits.RUN_NUMBERS)
    ranges = [part for each in scope.quantities for part, _ in moving_parts(each.body) if isinstance(part, op.RANGED)]
    running = [each for each in ranges if _can_run(instance, each) and steps >= _LONG_SUM]
    measured = [each for each in ranges if each.has(op.Measurement) and each not in running]
    per_step = (
        layout.cost * scope.lanes
        + 10 * problem.d * (len(ranges) - len(running))
        + len(measured) * (problem.rows.nnz + 20 * problem.size)
    )
    return Effort(1_000 + 10 * memory + 4 * problem.rows.nnz + steps * per_step, memory)


def observe(
    instance: Instance, scope: Scope, runs: int, seed: tuple[int, ...], with_hull: bool = False
) -> Observations:
    """Simulate one batch. Overflow shows as values that are not finite."""
    with np.errstate(all="ignore"):
        batch = _Batch(instance, scope, runs, seed)
        # Ranges come first: they take the runs past the single points.
        order = sorted(scope.quantities, key=lambda each: not each.body.has(*op.RANGED))
        found = {each: batch.measure(each) for each in order}
        shape = np.zeros((runs, 1, 1))
        values = np.array([np.ravel(found[each].value + shape) for each in scope.quantities])
        errors = np.array([np.ravel(found[each].error + shape) for each in scope.quantities])
        return Observations(values, errors, batch.draws.weights(), batch.hull() if with_hull else None)


def _can_run(instance: Instance, node: sp.Expr) -> bool:
    """Whether all that the sum needs of the run is the loss on each step's own example."""
    risks = node.atoms(RunningRisk)
    if not risks or instance.problem.size <= 16 or moves(node.function.xreplace(dict.fromkeys(risks, sp.Dummy()))):
        return False
    rows = {
        instance.algorithm.locate(type(each.args[0]), [2] * len(each.args[0].args), instance.sizes)[1] for each in risks
    }
    return rows == {0} and len(risks) == 1 and [*instance.algorithm.draws(instance.sizes, 0)][:1] == [Example()]


class _Batch(Allowances):
    """Evaluates the notation on a batch of runs."""

    def __init__(self, instance: Instance, scope: Scope, runs: int, seed: tuple[int, ...]) -> None:
        super().__init__(instance.values)
        self._instance, self._problem, self._scope = instance, instance.problem, scope
        self._horizon, self._lane = instance.horizon(scope), 0
        self.draws = Draws(instance, scope, runs, seed)
        self._trace = Trace(instance, self.draws, layout_for(instance, self._horizon), self._horizon)
        self._recorded: dict[tuple[sp.Basic, int], Rounded] | None = None  # the points of the current stretch
        self._running, self._exact_risks, self._test_points = False, False, np.zeros((1, 1), dtype=np.int64)
        self._singles: dict[tuple[sp.Basic, int], Rounded] = {}
        curvatures, at_start = self._problem.magnitudes
        self._curvature, self._force = curvatures.max(), np.sqrt(2 * curvatures * at_start).max()
        singles = [
            part for each in scope.quantities for part, _ in moving_parts(each.body) if isinstance(part, op.Iterate)
        ]
        self._trace.pin(self._place(point) for point in singles)
        self._records_at_once = max(_NUMBERS // (runs * scope.lanes * self._problem.d), 1)

    def measure(self, quantity: Quantity) -> Rounded:
        self._exact_risks = self._instance.settled(quantity, self._scope)
        if quantity.kind == "probability":
            gap = self(quantity.body.gts) - self(quantity.body.lts)
            happened = gap.value >= 0 if "=" in quantity.body.rel_op else gap.value > 0
            return Rounded(np.where(np.isfinite(gap.value), happened, np.nan), 1.0 * (abs(gap.value) <= gap.error))
        if not quantity.on_test_point:
            return self(quantity.body)
        largest = Rounded(-np.inf)
        # Inside a range, the axis of indices is taken.
        at_once = (
            1
            if any(each.has(op.loss) for each in quantity.body.atoms(*op.RANGED))
            else max(_NUMBERS // self.draws.runs, 1)
        )
        for first in range(0, self._problem.size, at_once):
            self._test_points = np.arange(first, min(first + at_once, self._problem.size))[None]
            part = self(quantity.body)
            value, error = (np.max(each, axis=1, keepdims=True) for each in np.broadcast_arrays(part.value, part.error))
            largest = Rounded(np.maximum(largest.value, value), np.maximum(largest.error, error))
        return largest

    def hull(self) -> Array:
        low = high = self._problem.start
        for first in range(1, self._horizon + 1, self._records_at_once):
            times = np.arange(first, min(first + self._records_at_once, self._horizon + 1))
            points = self._trace.records(times, [0]).reshape(-1, self._problem.d)
            low, high = np.minimum(low, points.min(axis=0)), np.maximum(high, points.max(axis=0))
        return np.array([low, high])

    # Points

    def _place(self, point: op.Iterate) -> tuple[int, int]:
        time, row = self._instance.locate(point, Floats(self.values))
        return int(time), row

    def _visited(self, points: Array) -> Rounded:
        """Each step may round by a share of the largest number that it handles."""
        size = (
            abs(points).max(axis=-1, keepdims=True)
            + abs(self._problem.start).max()
            + self._trace.largest_step * self._force
        )
        return Rounded(points, EPSILON * (4 + self._horizon) * size)

    def _Iterate(self, node: op.Iterate) -> Rounded:
        if node == START:
            return _known(self._problem.start)
        if self._recorded is not None:
            return self._recorded[node, self._lane]
        return self._visited(self._trace.pinned(*self._place(node))[self._lane])

    def _Point(self, node: op.Point) -> Rounded:
        if node.name in self._instance.points:
            return _known(np.array(self._instance.points[node.name], dtype=float))
        lane = self._lane if node == op.w_S else 0
        if (node, lane) not in self._singles:
            shares = self._problem.p[None] if node == op.w_star else self.draws.shares[:, lane]
            found = [minimise(self._problem, each) for each in (shares[:1] if (shares == shares[0]).all() else shares)]
            points, errors = (np.array(each).reshape(len(found), 1, -1) for each in zip(*found, strict=True))
            self._singles[node, lane] = Rounded(points, errors)
        return self._singles[node, lane]

    def _neighbour(self, node: op.neighbour) -> Rounded:
        outer, self._lane = self._lane, 1
        try:
            return self(node.args[0])
        finally:
            self._lane = outer

    def _grad(self, node: sp.Expr) -> Rounded:
        point = self(node.args[0])
        value = measures.gradients(self._problem.data, self.draws.shares[:, self._lane], point.value)
        rounding = EPSILON * (self._problem.size + 4) * (self._force + abs(value).max(axis=-1, keepdims=True))
        return Rounded(value, self._curvature * _reach(point) + rounding)

    def _along(self, node: op.along) -> Rounded:
        return self(node.args[0]) * Rounded(1.0 * (np.arange(1, self._problem.d + 1) == self.whole(node.args[1])))

    # Ranges

    def _average(self, node: op.average) -> Rounded:
        count = self(sp.Sum(1, *node.limits))
        return self._ranged(node) * count.apply(lambda value: 1 / value)

    def stretches(self, body: sp.Expr, limits: Sequence[sp.Tuple]) -> Iterator[Rounded]:
        outer = self._recorded, self._running, self.stretch
        points = [(part, lane) for part, lane in moving_parts(body, self._lane) if isinstance(part, op.Iterate)]
        running = (
            self._horizon >= _LONG_SUM and not self._exact_risks and _can_run(self._instance, sp.Sum(body, *limits))
        )
        self.stretch = max(_NUMBERS // 8 // self.draws.runs, 1) if running else self._records_at_once
        try:
            for bound in self.index_arrays(limits):
                self._running, self._recorded = running, {} if running else self._record(points, bound)
                yield self.terms(body, bound)
        finally:
            self._recorded, self._running, self.stretch = outer

    def _record(self, points: list[tuple[sp.Basic, int]], bound: dict[str, Any]) -> dict[tuple[sp.Basic, int], Rounded]:
        if not points:
            return {}
        places = [self._instance.locate(point, Floats({**self.values, **bound})) for point, _ in points]
        times = np.unique(np.concatenate([np.ravel(time) for time, _ in places]))
        rows = sorted({row for _, row in places})
        records = self._trace.records(times, rows)
        parts = zip(points, places, strict=True)
        return {
            (point, lane): self._visited(records[rows.index(row), lane][:, times.searchsorted(np.ravel(time))])
            for (point, lane), (time, row) in parts
        }

    # Measurements

    def _risk(self, values: Array, point: Rounded) -> Rounded:
        reach = _reach(point)
        carried = np.sqrt(2 * self._curvature * abs(values)) * reach + self._curvature * reach**2
        return Rounded(values, carried + EPSILON * (self._problem.size + 8) * abs(values))

    def _risk_under(self, shares: Array, node: sp.Expr) -> Rounded:
        point = self(node.args[0])
        return self._risk(measures.risks(self._problem.data, shares, point.value), point)

    def _L(self, node: op.L) -> Rounded:
        return self._risk_under(self._problem.p[None], node)

    def _L_S(self, node: op.L_S) -> Rounded:
        return self._risk_under(self.draws.shares[:, self._lane], node)

    def _L_ghost(self, node: op.L_ghost) -> Rounded:
        return self._risk_under(self.draws.ghost, node)

    def _RunningRisk(self, node: RunningRisk) -> Rounded:
        if not self._running:
            return self._L_S(node)
        times = np.ravel(self._instance.locate(node.args[0], Floats(self.values))[0])
        distinct, places = (times, slice(None)) if (np.diff(times) > 0).all() else np.unique(times, return_inverse=True)
        return Rounded(self._trace.losses(distinct)[:, places, None])  # its spread dwarfs any rounding

    def _loss(self, node: op.loss) -> Rounded:
        point = self(node.args[0])
        return self._risk(measures.losses(self._problem.data, self._test_points, point.value), point)

    def _dist(self, node: op.dist) -> Rounded:
        return _length(self(node.args[0]) - self(node.args[1]))

    def _norm(self, node: op.norm) -> Rounded:
        return _length(self(node.args[0]))

    def _grad_norm(self, node: op.grad_norm) -> Rounded:
        return _length(self._grad(node))

    def _max_norm(self, node: op.max_norm) -> Rounded:
        point = self(node.args[0])
        return Rounded(abs(point.value).max(axis=-1, keepdims=True), _reach(point))

    def _inner(self, node: op.inner) -> Rounded:
        products = self(node.args[0]) * self(node.args[1])
        error = products.error + EPSILON * self._problem.d * abs(products.value)
        return Rounded(products.value.sum(axis=-1, keepdims=True), error.sum(axis=-1, keepdims=True))


def _known(point: Array) -> Rounded:
    return Rounded(point[None, None], np.full((1, 1, 1), EPSILON * abs(point).max()))


def _reach(point: Rounded) -> Array:
    """How far the true point may be."""
    error = np.asarray(point.error)
    return (error.max(axis=-1, keepdims=True) if error.ndim else error) * np.sqrt(point.value.shape[-1])


def _length(point: Rounded) -> Rounded:
    value = np.sqrt(np.einsum("...d,...d->...", point.value, point.value))[..., None]
    return Rounded(value, _reach(point) + EPSILON * point.value.shape[-1] * value)
