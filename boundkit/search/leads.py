"""Decides where the search goes next."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from boundkit.search.families import Family
from boundkit.search.tasks import Lead, Report

_TIGHT = 1e-3  # scores this near 0 are mostly the same trivial equality, such as a step of length 0


@dataclass
class _Entry:
    lead: Lead
    visits: float = 0  # since it last made headway


class Leads:
    """The best point of each family. High scores are climbed first, and give way once climbing stops helping."""

    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        self._entries: dict[Family, _Entry] = {}

    def next(self, number: int) -> Lead | None:
        """Where the task of this number starts. None means at random."""
        if not self._entries or number % 4 == 0:
            return None
        ranked = sorted(self._entries.values(), key=lambda entry: -entry.lead.score)
        if number % 4 == 1:
            ranked = [entry for entry in ranked if entry.lead.score < -_TIGHT] or ranked
        _, entry = min(enumerate(ranked), key=lambda pair: (pair[0] + 2) * 3 ** pair[1].visits)
        entry.visits += 1
        if entry.visits > 1 or self._random.random() < 0.15:
            return replace(entry.lead, family=entry.lead.family.relative(self._random), score=-np.inf)
        return entry.lead

    def learn(self, report: Report) -> None:
        for at, lead in enumerate(report.leads):
            if lead.score > 0 and (at or report.unconfirmed):  # luck, or out of the exact engine's reach
                lead = replace(lead, score=-_TIGHT / 2)
            entry = self._entries.setdefault(lead.family, _Entry(lead))
            if lead.score > entry.lead.score:
                entry.visits = 0 if _headway(entry.lead.score, lead.score) else entry.visits
                entry.lead = lead


def _headway(before: float, after: float) -> bool:
    """The ratio grew by a tenth, or closed a tenth of its distance from 1."""
    return after < -_TIGHT and (after + 1 > 1.1 * (before + 1) or after > 0.9 * before)
