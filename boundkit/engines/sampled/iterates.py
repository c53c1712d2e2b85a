"""The iterates of a batch of compiled runs: one at a time, or along a range a stretch at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
import sympy as sp

from boundkit.arithmetic.allowances import Allowances, Rounded
from boundkit.arithmetic.arrays import FloatArray, IntArray
from boundkit.arithmetic.floats import Floats, Whole
from boundkit.binding.instance import Instance
from boundkit.binding.plan import RunningRisk, Scope, moving_parts
from boundkit.engines.compiled.selection import fastest_plan
from boundkit.engines.sampled.draws import Draws
from boundkit.engines.sampled.rounding import Rounding, known
from boundkit.engines.sampled.stand_ins import can_draw_risks, can_reuse_step_loss
from boundkit.engines.sampled.trace import TraceMaker
from boundkit.notation import operators as op
from boundkit.notation.evaluator import Values
from boundkit.notation.structure import START
from boundkit.notation.walker import rule

NUMBERS = 1 << 18  # in one temporary array

Recorded = dict[tuple[sp.Basic, int], list[Rounded]]  # by point and lane: a table's rows, or else the one point


class Iterates(Allowances):
    """Values have the axes (run, index, coordinate). What is the same along an axis has length 1 there."""

    def __init__(self, instance: Instance, scope: Scope, draws: Draws, trace: TraceMaker) -> None:
        super().__init__(instance.values)
        self._instance, self._problem, self._scope = instance, instance.problem, scope
        self._quantity, self._horizon, self._lane = scope.quantities[0], instance.horizon(scope), 0
        self.draws, self._rounding = draws, Rounding(instance.problem)
        self.trace = trace(instance, draws, fastest_plan(instance, self._horizon), self._horizon)
        places = ((instance.places[each], self._rows_of(each)) for each in scope.points)
        self.trace.pin((time, row + at) for (time, row), rows in places for at in rows)
        self._recorded: Recorded | None = None  # the points of the current stretch
        self._running, self._drawn = False, 0  # what stands in for a risk in the current stretch: see `stand_ins`
        record = draws.runs * scope.lanes * self._problem.d * (instance.n if scope.on_table else 1)
        self._records_at_once = max(NUMBERS // record, 1)

    def _rows_of(self, point: op.Iterate) -> range:
        """Its rows in the state, counted from its first."""
        return range(self._instance.n if isinstance(point, op.Part) and point.is_table else 1)

    def _visited(self, points: FloatArray, sizes: FloatArray, count: int = 1) -> Rounded:
        """Iterates, or sums of `count` of them."""
        errors = self._rounding.of_iterates(sizes[..., None], count, self._horizon, self.trace.largest_step)
        return Rounded(points, errors)

    @rule(op.Iterate)
    def _iterate(self, node: op.Iterate, offset: int = 0) -> Rounded:
        if node == START:
            return known(self._problem.start)
        if self._recorded is not None:
            return self._recorded[node, self._lane][offset]
        time, row = self._instance.places[node]
        points = self.trace.pinned(time, row + offset)[self._lane]
        return self._visited(points, abs(points).max(axis=-1))

    @rule(op.Part)
    def _part(self, node: op.Part, offset: int = 0) -> Rounded:
        return self._rounding.of_state(self._iterate(node, offset), self._horizon)

    @rule(op.number)
    def _state_number(self, node: op.number) -> Rounded:
        part = self(node.args[0])
        return Rounded(part.value[..., :1], part.error)

    @rule(op.neighbour)
    def _neighbour(self, node: op.neighbour) -> Rounded:
        outer, self._lane = self._lane, 1
        try:
            return self(node.args[0])
        finally:
            self._lane = outer

    def stretches(self, body: sp.Expr, limits: Sequence[sp.Tuple]) -> Iterator[Rounded]:
        outer = self._recorded, self._running, self._drawn, self.stretch
        points = [(part, lane) for part, lane in moving_parts(body, self._lane) if isinstance(part, op.Iterate)]
        about = self._instance, self._scope, self._quantity, body, limits, dict(self.values)
        running = bool(points) and can_reuse_step_loss(*about)
        drawing = bool(points) and not running and can_draw_risks(*about)
        summed = bool(points) and body == points[0][0] and not isinstance(body, op.Part)
        self.stretch = max(NUMBERS // self.draws.runs, 1) if running or summed else self._records_at_once
        try:
            for bound in self.index_arrays(limits):
                self._running, self._drawn = running, drawing * max(map(np.size, bound.values()))
                if summed and (total := self._total(body, bound)):
                    yield total
                elif running and isinstance(body, RunningRisk):
                    losses, point = self._step_losses(body, {**self.values, **bound})
                    yield self._rounding.total_risk(losses, point, max(map(np.size, bound.values())))
                else:
                    self._recorded = {} if running else self._record(points, bound)
                    yield self.terms(body, bound)
        finally:
            self._recorded, self._running, self._drawn, self.stretch = outer

    def _total(self, point: op.Iterate, bound: dict[str, Whole]) -> Rounded | None:
        """The sum of an iterate over a stretch, which the kernel takes if each term has a time of its own."""
        every, row = self._instance.locate(point, Floats({**self.values, **bound}))
        times, _ = _distinct(every)
        if len(times) < max(map(np.size, bound.values())):
            return None
        points, sizes = self.trace.total(times, row, self._lane + 1)
        return self._visited(points[0, self._lane], sizes[0, self._lane], len(times))

    def _record(self, points: list[tuple[sp.Basic, int]], bound: dict[str, Whole]) -> Recorded:
        if not points:
            return {}
        places = [self._instance.locate(point, Floats({**self.values, **bound})) for point, _ in points]
        times, order = _distinct(np.concatenate([np.ravel(time) for time, _ in places]))
        rows = sorted(
            {row + at for (point, _), (_, row) in zip(points, places, strict=True) for at in self._rows_of(point)}
        )
        records, found = self.trace.visit(times, rows, 1 + max(lane for _, lane in points)), {}
        for (point, lane), (time, row) in zip(points, places, strict=True):
            own = order if len(points) == 1 else times.searchsorted(np.ravel(time))
            held = (rows.index(row) + at for at in self._rows_of(point))
            found[point, lane] = [self._visited(*(each[at, lane][:, own] for each in records)) for at in held]
        return found

    def _step_losses(self, node: RunningRisk, values: Values) -> tuple[FloatArray, Rounded]:
        """The losses that stand in for it, and a point as large as the iterates, which were not recorded."""
        times, places = _distinct(self._instance.locate(node.args[0], Floats(values))[0])
        losses, sizes = self.trace.losses(times)[:, places, None], self.trace.sizes()
        return losses, self._visited(sizes[..., None] * np.ones(self._problem.d), sizes)


def _distinct(times: Whole) -> tuple[IntArray, IntArray | slice]:
    """The times in increasing order, and the index that restores them."""
    times = np.ravel(times)
    return (times, slice(None)) if (times[1:] > times[:-1]).all() else np.unique(times, return_inverse=True)
