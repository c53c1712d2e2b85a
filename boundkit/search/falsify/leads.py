"""Decides where the search goes next."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from boundkit.search.falsify.tasks import TIGHT, Lead, Report, headway, pick
from boundkit.search.space.families import Families, Family

_NEAR, _FAR = 0.015, -0.98  # scores near equality, and at a ratio of a hundredth


@dataclass
class _Entry:
    lead: Lead
    visits: int = 0  # since it last made headway


class Leads:
    """The best point of each family, by niche.

    Ranking all points by score would spend the whole search where the bound is merely tight. So the niches take turns,
    and one that has reached equality, or is far from it, gets fewer.
    Within a niche high scores go first, until climbing stops helping.
    """

    def __init__(self, families: Families, random: np.random.Generator) -> None:
        self._random, self._relative = random, partial(families.relative, pick=partial(pick, random))
        self._niches: dict[Hashable, dict[Family, _Entry]] = defaultdict(dict)
        self._turns: Counter[Hashable] = Counter()
        self._out_of_reach: list[Lead] = []  # they seem to break the claim, and could not be confirmed

    def next(self, number: int) -> Lead | None:
        """Where the task of this number starts. None means at random."""
        if not self._niches or number % 7 == 0:
            return None
        if self._out_of_reach and number % 2:
            lead = self._out_of_reach[self._random.integers(len(self._out_of_reach))]
            genes = {key: gene for key, gene in lead.genes.items() if self._random.random() < 0.7}
            return Lead(lead.family.tamed(), genes, -np.inf)
        leads = [entry.lead for niche in self._niches.values() for entry in niche.values()]
        best = max(leads, key=lambda lead: lead.score)
        if number % 4 == 2 and number > 8 and best.score < -2 * TIGHT:  # the best of all, until it is tight
            return replace(best, family=self._relative(best.family)) if number % 8 == 2 else best
        niche = min(self._niches, key=self._wait)
        self._turns[niche] += 1
        ranked = sorted(self._niches[niche].values(), key=lambda entry: -entry.lead.score)
        _, entry = min(enumerate(ranked), key=lambda pair: (pair[0] + 1) * 3 ** pair[1].visits)
        entry.visits += 1
        if entry.visits > 1:
            return replace(entry.lead, family=self._relative(entry.lead.family), score=-np.inf)
        return entry.lead

    def learn(self, report: Report) -> None:
        """Take in a report that refuted nothing."""
        self._out_of_reach += [lead for lead in report.leads[:1] if lead.score > _NEAR]
        for lead in report.leads:
            if lead.score > 0:  # the search goes on, so this was luck or is out of reach
                lead = replace(lead, score=-2 * TIGHT)
            entry = self._niches[lead.family.niche].setdefault(lead.family, _Entry(lead))
            if lead.score > entry.lead.score:
                entry.visits = 0 if lead.score < -TIGHT and headway(entry.lead.score, lead.score) else entry.visits
                entry.lead = lead

    def _wait(self, niche: Hashable) -> tuple[float, float]:
        best = max(entry.lead.score for entry in self._niches[niche].values())
        family = next(iter(self._niches[niche]))
        tameness = (1 if family.bold else 1.6) * (1 if family.d > 1 else 1.6)  # proofs mostly slip at the other ends
        return self._turns[niche] * tameness * (3 if best > -_NEAR else 2 if best < _FAR else 1), -best
