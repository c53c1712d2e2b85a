"""Gives the iterates of a batch of runs at any times, without storing the runs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numba.core.errors import NumbaError

from boundkit.engines.draws import Draws
from boundkit.engines.instance import Instance
from boundkit.engines.kernels import Layout, Runs, Stretch, kernel
from boundkit.engines.parallel import stop_if_asked
from boundkit.errors import InputError
from boundkit.notation.floats import Floats
from boundkit.problems.objective import Array

_WORK_PER_CALL = 1 << 27  # multiplications between two looks at Ctrl-C


class Trace:
    """Runs forward as far as it is asked, and repeats steps when it is asked for the past.

    The states at the `pinned` times are kept as the runs pass them.
    """

    def __init__(self, instance: Instance, draws: Draws, layout: Layout, horizon: int) -> None:
        self._instance, self._draws, self._layout, self._horizon = instance, draws, layout, horizon
        self._parameters = tuple(float(value) for name, value in instance.sizes.items() if name not in ("n", "d"))
        self._pinned: dict[int, Array | None] = {}
        self._pinned_rows: list[int] = []
        self._checkpoint: tuple[int, Array, Array] | None = None
        self._runs: Runs | None = None
        self._time, self._looks_back, self.largest_step = 0, False, 0.0
        self._longest_call = max(_WORK_PER_CALL // (draws.runs * layout.cost), 1)

    def pin(self, places: Iterable[tuple[int, int]]) -> None:
        """Keep these (time, row) for `pinned`."""
        for time, row in places:
            self._pinned[time] = None
            self._pinned_rows += [row] * (row not in self._pinned_rows)

    def pinned(self, time: int, row: int) -> Array:
        """By (lane, run, 1, coordinate)."""
        if self._pinned[time] is None:
            self.records(np.array([time]), [])
        return self._pinned[time][self._pinned_rows.index(row)]  # type: ignore[index]

    def records(self, times: Array, rows: list[int]) -> Array:
        """These rows at increasing times, by (row, lane, run, time, coordinate)."""
        parts = [records for _, records, _ in self._cover(times[0], times[-1], times, rows, with_losses=False)]
        return np.concatenate(parts, axis=3) if len(parts) > 1 else parts[0]

    def losses(self, times: Array) -> Array:
        """At increasing times, the loss at the iterate on the example drawn next: by (run, time)."""
        calls = self._cover(times[0], times[-1] + 1, times[:0], [], with_losses=True)
        parts = (
            losses[:, times[slice(*times.searchsorted([first, first + losses.shape[1]]))] - first]
            for first, _, losses in calls
        )
        return np.concatenate(list(parts), axis=1)

    def _cover(
        self, first: int, last: int, times: Array, rows: list[int], with_losses: bool
    ) -> Iterator[tuple[int, Array, Array]]:
        self._rewind(first)
        while True:
            before, length = self._time, self._draws.block_length
            due = [time for time, kept in self._pinned.items() if kept is None and time >= before]
            until = int(min(last, (before // length + 1) * length, before + self._longest_call, *due))
            marks, times = np.split(times, [times.searchsorted(until, side="right")])
            yield before, *self._call(until, marks, rows, with_losses)
            if until in due:
                self._pinned[until] = np.moveaxis(self._runs.states[:, :, self._pinned_rows, None], (2, 1), (0, 1))  # type: ignore[union-attr]
            if until == last:
                return

    def _rewind(self, time: int) -> None:
        if self._runs is not None and time < self._time:
            self._looks_back = True
            if self._checkpoint is not None and self._checkpoint[0] <= time:
                self._time, self._runs.states[:], self._runs.extras[:] = self._checkpoint
            else:
                self._runs = None
        if self._runs is None:
            draws, problem, axes = self._draws, self._instance.problem, self._draws.shares.shape[:2]
            states = np.zeros((*axes, self._layout.rows, problem.d))
            states[:, :, 0] = problem.start
            self._runs = Runs(
                self._instance.n, draws.samples, draws.shares, states, np.zeros((*axes, self._layout.extra))
            )
            self._time = -1  # tells the kernel to prepare the runs
            self._call(-1, np.zeros(0, dtype=np.int64), [], with_losses=False)
            self._time = 0
        if self._looks_back:
            self._checkpoint = self._time, self._runs.states.copy(), self._runs.extras.copy()

    def _call(self, until: int, marks: Array, rows: list[int], with_losses: bool) -> tuple[Array, Array]:
        stop_if_asked()
        instance, count, (runs, lanes) = self._instance, until - self._time, self._draws.shares.shape[:2]
        choices, steps = np.zeros((runs, 0, 0), dtype=np.int64), np.zeros(count)
        if count:
            block, offset = divmod(self._time, self._draws.block_length)
            choices = np.ascontiguousarray(self._draws.choices(block)[:, offset : offset + count])
            numbers = np.minimum(np.arange(self._time, until) + 1, max(self._horizon, 1))
            steps += Floats({**instance.values, "j": numbers})(instance.algorithm.arguments["step"])
            self.largest_step = max(self.largest_step, steps.max())
        block_of_steps = Stretch(int(self._time), choices, steps, np.empty((runs, count if with_losses else 0)))
        records = np.empty((len(rows), lanes, runs, len(marks), instance.problem.d))
        arguments: Any = (
            self._layout.shared,
            self._parameters,
            block_of_steps,
            marks - self._time,
            np.array(rows, dtype=np.int64),
        )
        try:
            kernel(self._layout.form)(instance.problem.data, self._runs, *arguments, records)
        except (NumbaError, IndexError) as error:
            cause = next(
                (line for line in str(error).splitlines() if line.strip() and not line.startswith("Failed in")), ""
            )
            raise InputError(f"{type(instance.algorithm).__name__} does not run under numba: {cause}") from error
        self._time = until
        return records, block_of_steps.losses
