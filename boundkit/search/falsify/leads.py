"""Decides where the search goes next."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Literal, NamedTuple

from boundkit.search.falsify.climbing import headway, kind
from boundkit.search.falsify.confirming import Findings
from boundkit.search.falsify.scoring import HOPELESS, NEAR, TIGHT, Lead, Niche
from boundkit.search.space.candidates import Candidate
from boundkit.search.space.families import Families

_FLAT = -1 + 1e-7  # a score


class Errand(NamedTuple):
    """Draw at random, or climb: from the candidate, from its problem at other parameters ("sweep"), from its
    parameters on other problems ("survey"), from a tame relative, or from runs that start at "rest"."""

    way: Literal["explore", "climb", "sweep", "survey", "tame", "rest"]
    candidate: Candidate | None = None


@dataclass
class _Entry:
    lead: Lead
    visits: int = 0  # since it last made headway

    @property
    def loss(self) -> Hashable:
        return self.lead.candidate.family.shapes[0]

    @property
    def level(self) -> int | None:
        """Its ratio, to within 4%, unless that is near 1."""
        return round(50 * math.atanh(self.lead.score)) if _FLAT < self.lead.score < -0.05 else None

    @property
    def tight(self) -> bool:
        return self.lead.score > -NEAR

    @property
    def worth(self) -> float:
        """Equality mostly is trivial, but a violation may branch off it. What a few runs carry mostly is luck."""
        return -0.8 if self.lead.unsure else -0.5 if self.tight else self.lead.score


class Leads:
    """The best lead of each kind, by niche.

    Ranking all by score would spend the whole search where the bound is merely tight. So the regimes take turns, and
    so do their niches, the better ones more often. Within a niche high scores go first, until climbing stops helping.
    """

    def __init__(self, random: Random, families: Families) -> None:
        self._random, self._families = random, families
        self._niches: dict[Niche, dict[Hashable, _Entry]] = defaultdict(dict)
        self._turns: Counter[Hashable] = Counter()  # of niches, regimes and kinds of loss
        self._out_of_reach: list[Lead] = []  # they seem to break the claim, and could not be confirmed
        self._unsure: list[Lead] = []  # each gets one try
        self._ends: Counter[int | None] = Counter()  # how many tasks ended at each level

    def next(self, number: int) -> Errand:
        """What the task of this number does."""
        if self._out_of_reach and number % 2:
            lead = self._random.choice(self._out_of_reach)
            return Errand("climb" if number % 4 == 1 and not lead.boxed else "tame", lead.candidate)
        if self._unsure and number % 2:
            return Errand("tame", self._unsure.pop().candidate)
        if self._families.may_rest and number % 9 == 3:
            return Errand("rest")
        if not self._niches or number % 3 == 0 or number < 6:
            return Errand("explore")
        niche = self._next_niche()
        ranked = sorted(self._niches[niche].values(), key=lambda each: -each.worth)
        if not niche.own and (ranked[0].lead.score < _FLAT or self._is_due_a_survey(niche)):
            return Errand("survey", ranked[0].lead.candidate)
        delays = (3**each.visits * self._delay(each) * (2 + self._turns[each.loss]) for each in ranked)
        waits = [(2 + at) * each for at, each in enumerate(delays)]
        entry = ranked[waits.index(min(waits))]
        entry.visits += 1
        self._turns[entry.loss] += 1
        trivial = entry.tight and (entry.lead.niche.stride < 2 or entry.lead.steps < 2)
        return Errand("sweep" if (entry.visits + trivial) % 2 == 0 else "climb", entry.lead.candidate)

    def learn(self, leads: Sequence[Lead], revisited: Lead | None, findings: Findings) -> None:
        """Take in what a task found that refuted nothing."""
        for lead, waiting in ((findings.out_of_reach, self._out_of_reach), (findings.unsure, self._unsure)):
            waiting += [lead] if lead and not lead.niche.own else []
        if revisited and revisited.score > HOPELESS:  # the best of many scores was partly luck
            known = self._niches.get(revisited.niche, {}).get(kind(revisited))
            if known and known.lead.candidate == revisited.candidate:
                known.lead = replace(known.lead, score=min(known.lead.score, revisited.score))
        self._ends.update(level for each in leads[:1] if (level := _Entry(each).level) is not None)
        for lead in leads:
            if lead.score > 0:  # the search goes on, so this was luck or is out of reach
                lead = replace(lead, score=-TIGHT)
            entry = self._niches[lead.niche].setdefault(kind(lead), _Entry(lead))
            if lead.score > entry.lead.score:
                entry.visits = 0 if headway(entry.lead.score, lead.score) else entry.visits
                entry.lead = lead

    def _is_due_a_survey(self, niche: Niche) -> bool:
        """Draws at random seldom have long runs, and more seldom still many examples too."""
        turn = self._turns[niche]
        return niche.length > 1 and (turn % 3 == 2 if niche.crowded else turn % 5 == 3)

    def _delay(self, entry: _Entry) -> float:
        """A climb gets only a few scores of a dear lead, and finds no slope where the left side is 0.

        Where unlike climbs end at one ratio, that is a plateau: the slack of a trivial case.
        """
        flat = 1 if entry.lead.score >= _FLAT else 2 if entry.lead.niche.crowded else 5
        return (1 + entry.lead.cost / 5) * flat * max(self._ends[entry.level] - 1, 1)

    def _next_niche(self) -> Niche:
        best = {niche: max(each.worth for each in entries.values()) for niche, entries in self._niches.items()}
        regime = min({each.regime for each in best}, key=lambda each: (self._turns[each], each))
        rivals = [each for each in best if each.regime == regime]

        def rank(niche: Niche) -> int:
            """Short steps have plateaus of their own, which would outrank all longer ones."""
            return sum(best[each] > best[niche] for each in rivals if bool(each.stride) == bool(niche.stride))

        waits = {each: (self._turns[each] + 0.5) * (2.5 + rank(each)) * self._dullness(each) for each in rivals}
        self._turns.update([regime, niche := min(waits, key=waits.__getitem__)])
        return niche

    def _dullness(self, niche: Niche) -> float:
        """Proofs mostly slip in long runs or at long steps. And the user knows where to look."""
        by_length = [(12, 8, 8, 6), (6, 2, 1.5, 0.4), (4, 1.5, 1, 0.3), (1, 1, 1, 1)][niche.length][niche.stride]
        tight = any(each.tight for each in self._niches[niche].values())
        by_width = 1 if niche.wide == self._families.by_coordinate else 1.5 if self._families.paired else 3
        delay = min(self._delay(each) for each in self._niches[niche].values())
        return by_length * (1 + tight) * delay * by_width * (0.1 if niche.own else 1)
