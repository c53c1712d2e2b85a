"""The time that a search may take, and its reports of progress."""

from __future__ import annotations

import math
import numbers
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from boundkit.errors import InputError
from boundkit.trusted.refusals import Unproved

Progress = Callable[[float, float, str], None]


class OutOfTime(Unproved):
    """The search has used its seconds."""


@dataclass(frozen=True)
class Effort:
    seconds: float
    progress: Progress | None = None
    started: float = field(default_factory=time.monotonic)
    cutoff: float = math.inf  # where a share ends, in seconds from the start
    meanwhile: Callable[[], None] | None = None  # called at each tick, so that other work can take a turn
    _reported: set[tuple[str, int]] = field(default_factory=set)  # each thing once a second

    def __post_init__(self) -> None:
        if isinstance(self.seconds, bool) or not isinstance(self.seconds, numbers.Real) or not 0 < self.seconds < 1e18:
            raise InputError(f"`seconds` is a positive number, not {self.seconds!r}.")

    @property
    def spent(self) -> float:
        return time.monotonic() - self.started

    @property
    def left(self) -> float:
        return min(float(self.seconds), self.cutoff) - self.spent

    def share(self, part: float, at_most: float = math.inf) -> Effort:
        """The same clock, stopped after this part of what is left, or after so many seconds."""
        return replace(self, cutoff=self.spent + min(part * self.left, at_most))

    def tick(self, doing: str) -> None:
        """Report what is being done, or raise `OutOfTime`."""
        if self.meanwhile is not None:
            self.meanwhile()
        if self.left <= 0:
            raise OutOfTime(f"The time ran out while {doing}.")
        self.report(doing)

    def report(self, doing: str) -> None:
        if self.progress is not None and (doing, int(self.spent)) not in self._reported:
            self._reported.add((doing, int(self.spent)))
            self.progress(min(self.spent, self.seconds), float(self.seconds), doing)
