"""Runs on numbers that differ in their last digits. How far they stray shows how much a method magnifies rounding."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from boundkit.arithmetic.arrays import FloatArray, IntArray
from boundkit.arithmetic.floats import EPSILON
from boundkit.binding.instance import Instance
from boundkit.binding.procedure import Traced
from boundkit.engines.compiled.kernels import KernelPlan, Records, Run
from boundkit.engines.sampled.draws import Draws
from boundkit.engines.sampled.rounding import Rounding
from boundkit.engines.sampled.trace import Trace, Wanted
from boundkit.methods.method import is_built_in


def may_branch(instance: Instance) -> bool:
    """Whether the method may branch on a value. The built-in ones branch on their draws alone."""
    procedure = instance.procedure
    return not is_built_in(instance.algorithm) and (not isinstance(procedure, Traced) or procedure.analysis.jumps)


class Nudged(Trace):
    """The start and the data move by more than the runs' rounding adds up to. −`way` moves them the opposite way.

    A method that branches may do so on numbers that depend on neither, so its state moves too, now and then. Whole
    numbers in it stay, for they may be counters.
    """

    def __init__(self, instance: Instance, draws: Draws, plan: KernelPlan, horizon: int, way: int) -> None:
        super().__init__(instance, draws, plan, horizon)
        self._size, self._way, data = EPSILON * (32 + horizon), way, self._data
        self._start = self._start + Rounding(instance.problem).length * self._shifts(self._start.shape, 0)
        self._data = data._replace(entries=self._moved(data.entries, 1), targets=self._moved(data.targets, 2))
        self._stops = {0, 3, *(1 << power for power in range(horizon.bit_length()))} if may_branch(instance) else set()
        self._due |= self._stops

    def _advance(
        self, runs: Run, until: int, losses: FloatArray, marks: IntArray, rows: IntArray, records: Records
    ) -> None:
        super()._advance(runs, until, losses, marks, rows, records)
        if until in self._stops:
            runs.states[:] *= 1 + self._shifts(runs.states.shape[2:], 3) * (runs.states % 1 != 0)

    def _shifts(self, shape: tuple[int, ...], which: int) -> FloatArray:
        return self._size * np.sign(self._way) * np.random.default_rng([abs(self._way), which]).normal(size=shape)

    def _moved(self, numbers: FloatArray, which: int) -> FloatArray:
        moved = numbers * (1 + self._shifts(numbers.shape, which))
        moved.flags.writeable = numbers.flags.writeable  # or numba compiles anew
        return moved


class Midway(Nudged):
    """The points halfway between the runs that are nudged both ways.

    At a tie or at an unstable point, the true run may stay where it is, while all runs in floats leave to either side.
    """

    def __init__(self, instance: Instance, draws: Draws, plan: KernelPlan, horizon: int, way: int) -> None:
        super().__init__(instance, draws, plan, horizon, way)
        self._twin = Nudged(instance, draws, plan, horizon, -way)

    def pin(self, places: Iterable[tuple[int, int]]) -> None:
        super().pin(places := list(places))
        self._twin.pin(places)

    def pinned(self, time: int, row: int) -> FloatArray:
        return (super().pinned(time, row) + self._twin.pinned(time, row)) / 2

    def _cover(self, first: int, last: int, wanted: Wanted) -> Iterator[tuple[int, Records, FloatArray]]:
        both = zip(super()._cover(first, last, wanted), self._twin._cover(first, last, wanted), strict=True)
        for (before, one, losses), (_, other, _) in both:
            yield before, Records((one.points + other.points) / 2, one.sizes), losses
