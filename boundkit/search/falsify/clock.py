"""The time that a task has left. Compiling does not count."""

from __future__ import annotations

import threading
import time

from numba.core.event import Event, Listener

_WORK_PER_SECOND = 12_000  # units of exact work, in balls on a slow machine
_SAMPLING_PER_SECOND = 7e8  # multiplications


class Clock(Listener):
    """Install it as a listener for "numba:compile". Loading a kernel from the disk is no such event."""

    def __init__(self, deadline: float, grace: float) -> None:
        self._deadline, self._grace = deadline, grace  # by the wall clock, which processes share
        self._thread, self._starts = threading.get_ident(), list[float]()
        self.compiling = 0.0

    @property
    def left(self) -> float:
        """Seconds for searching."""
        return self._deadline + self.compiling - time.time()

    @property
    def left_to_confirm(self) -> float:
        """A violation that is found at the deadline gets a little more."""
        return self.left + self._grace

    def affordable(self, work: float) -> float:
        """As much of this exact work as there is time for."""
        return max(min(work, self.left_to_confirm * _WORK_PER_SECOND), 1_000)

    def sampling(self, share: float = 1) -> float:
        """The multiplications that this share of the time left has room for."""
        return max(share * self.left_to_confirm * _SAMPLING_PER_SECOND, 2e7)

    def on_start(self, event: Event) -> None:
        if threading.get_ident() == self._thread:
            self._starts.append(time.monotonic())

    def on_end(self, event: Event) -> None:
        if threading.get_ident() == self._thread:
            started = self._starts.pop()
            self.compiling += 0 if self._starts else time.monotonic() - started
