"""Gives the iterates of a batch of runs at any times, without storing the runs."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numba.core.errors import NumbaError

from boundkit.arithmetic.arrays import FloatArray, IntArray
from boundkit.arithmetic.floats import Floats
from boundkit.binding.instance import Instance
from boundkit.engines.compiled.kernels import Block, KernelPlan, Records, Run, driver
from boundkit.engines.sampled.draws import Draws
from boundkit.errors import InputError, StepError
from boundkit.notation.evaluator import free_names
from boundkit.parallel.executors import stop_if_asked

_WORK_PER_CALL = 1 << 27  # multiplications between two looks at Ctrl-C

TraceMaker = Callable[[Instance, Draws, KernelPlan, int], "Trace"]


class Wanted(NamedTuple):
    """What to take down: these rows of the first lanes at these times, or their sum; or the steps' losses."""

    times: IntArray = np.zeros(0, dtype=np.int64)
    rows: Sequence[int] = ()
    lanes: int = 0
    summed: bool = False
    losses: bool = False


class Trace:
    """Runs forward as far as it is asked, and repeats steps when it is asked for the past.

    The states at the `pinned` times are kept as the runs pass them.
    """

    def __init__(self, instance: Instance, draws: Draws, plan: KernelPlan, horizon: int) -> None:
        self._instance, self._draws, self._plan, self._horizon = instance, draws, plan, horizon
        self._data, self._start = plan.data or instance.problem.data, instance.problem.start
        self._step = instance.algorithm.step_formula
        self._due: set[int] = set()
        self._pinned: dict[int, FloatArray] = {}
        self._pinned_rows: list[int] = []
        self._checkpoint: tuple[int, list[FloatArray]] | None = None
        self._runs: Run | None = None
        self._time, self._fresh, self._looks_back, self.largest_step = 0, True, False, 0.0
        self._longest_call = max(_WORK_PER_CALL // (draws.runs * plan.cost), 1)

    def pin(self, places: Iterable[tuple[int, int]]) -> None:
        """Keep these (time, row) for `pinned`."""
        for time, row in places:
            self._due.add(time)
            self._pinned_rows += [row] * (row not in self._pinned_rows)

    def pinned(self, time: int, row: int) -> FloatArray:
        """By (lane, run, 1, coordinate)."""
        if time in self._due:
            deque(self._cover(time, time, Wanted()), maxlen=0)
        return self._pinned[time][:, :, self._pinned_rows.index(row), None].swapaxes(0, 1)

    def records(self, times: IntArray, rows: list[int]) -> FloatArray:
        """These rows at increasing times, by (row, lane, run, time, coordinate)."""
        return self.visit(times, rows, self._draws.shares.shape[1]).points

    def visit(self, times: IntArray, rows: list[int], lanes: int) -> Records:
        """The same for the first lanes, with the sizes."""
        parts = [records for _, records, _ in self._cover(times[0], times[-1], Wanted(times, rows, lanes))]
        return Records(*(np.concatenate(each, axis=3) for each in zip(*parts, strict=True))) if parts[1:] else parts[0]

    def total(self, times: IntArray, row: int, lanes: int) -> Records:
        """The sum of this row over increasing times, and the sum of its sizes."""
        total = self._room(1, lanes, 1)
        for _, records, _ in self._cover(times[0], times[-1], Wanted(times, [row], lanes, summed=True)):
            total = Records(total.points + records.points, total.sizes + records.sizes)
        return total

    def losses(self, times: IntArray) -> FloatArray:
        """At increasing times, the loss at the iterate on the example drawn next: by (run, time)."""
        parts = []
        for first, _, losses in self._cover(times[0], times[-1] + 1, Wanted(losses=True)):
            places = times[slice(*times.searchsorted([first, first + losses.shape[1]]))]
            parts.append(losses if len(places) == losses.shape[1] else losses.take(places - first, axis=1))
        return np.concatenate(parts, axis=1) if parts[1:] else parts[0]

    def sizes(self) -> FloatArray:
        """The largest coordinate of each run's iterate where the runs now are, by (run, 1)."""
        assert self._runs is not None
        return abs(self._runs.states[:, 0, :1]).max(axis=-1)

    def _cover(self, first: int, last: int, wanted: Wanted) -> Iterator[tuple[int, Records, FloatArray]]:
        """For each call of the kernel on the way from `first` to `last`: the time before it, and what it found."""
        runs, length = self._rewound(first), self._draws.block_length
        times, rows, lanes, summed, with_losses = wanted
        while True:
            before = self._time
            due = [time for time in self._due if time >= before]
            until = int(min(last, (before // length + 1) * length, before + self._longest_call, *due))
            passed = times.searchsorted(until, side="right")
            marks, times = times[:passed] - before, times[passed:]
            records = self._room(len(rows), lanes, 1 if summed else len(marks))
            losses = np.empty((self._draws.runs, until - before if with_losses and until > first else 0))
            self._advance(runs, until, losses, marks, np.array(rows, dtype=np.int64), records)
            if until in self._due:
                self._due.remove(until)
                self._pinned[until] = runs.states[:, :, self._pinned_rows]
            yield before, records, losses
            if until == last:
                return

    def _room(self, rows: int, lanes: int, marks: int) -> Records:
        shape = rows, lanes, self._draws.runs, marks
        return Records(np.zeros((*shape, self._instance.problem.d)), np.zeros(shape))

    def _rewound(self, time: int) -> Run:
        """The runs at this time or before it."""
        if self._runs is not None and time < self._time:
            self._looks_back = True
            if self._checkpoint is not None and self._checkpoint[0] <= time:
                self._time, (self._runs.states[:], self._runs.extras[:], self._runs.cells[:]) = self._checkpoint
            else:
                self._runs = None
        if self._runs is None:
            self._runs, self._time, self._fresh = self._at_start(), 0, True
        elif self._looks_back:
            self._checkpoint = self._time, [self._runs.states.copy(), self._runs.extras.copy(), self._runs.cells.copy()]
        return self._runs

    def _at_start(self) -> Run:
        draws, plan, problem = self._draws, self._plan, self._instance.problem
        runs, lanes = draws.shares.shape[:2]
        states = np.zeros((runs, lanes, plan.rows, problem.d))
        states[:, :, 0] = self._start
        room = np.zeros(4 * (runs * plan.cells + 1))
        skip = -room.ctypes.data % 32 // 8  # so that no column's cells lie across two cache lines
        cells = room[skip : skip - 4].reshape(runs, plan.cells, 4)
        return Run(self._instance.n, draws.samples, draws.shares, states, np.zeros((runs, 2 * plan.extra)), cells)

    def _advance(
        self, runs: Run, until: int, losses: FloatArray, marks: IntArray, rows: IntArray, records: Records
    ) -> None:
        stop_if_asked()
        instance, time = self._instance, self._time
        number, offset = divmod(time, self._draws.block_length)
        sizes, inputs = self._step_sizes(until), self._plan.inputs
        block = Block(time, self._draws.choices(number), inputs(np.arange(time, until)) if inputs else sizes, losses)
        advance = driver(self._plan.kernel)
        try:
            advance(self._data, runs, self._plan.shared, self._fresh, block, offset, marks, rows, records)
        except (NumbaError, IndexError, OverflowError, ValueError, ZeroDivisionError) as error:
            name = type(instance.algorithm).__name__
            if inputs and isinstance(error, IndexError):
                raise StepError(f"{name} {error}.") from error
            lines = (line for line in str(error).splitlines() if line.strip() and not line.startswith("Failed in"))
            raise InputError(f"{name} does not run under numba: {next(lines, '')}") from error
        self._time, self._fresh = until, False

    def _step_sizes(self, until: int) -> FloatArray:
        steps, values = np.empty(until - self._time), self._instance.values
        if len(steps):
            if not all(each != "j" and isinstance(values.get(each), float) for each in free_names(self._step)):
                # The step after the last is taken only for the loss that it sees.
                values = {**values, "j": np.minimum(np.arange(self._time + 1.0, until + 1), max(self._horizon, 1))}
            steps[:] = sizes = Floats(values)(self._step)
            self.largest_step = max(self.largest_step, abs(sizes).max())
        return steps
