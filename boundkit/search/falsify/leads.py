"""Decides where the search goes next."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

from boundkit.search.falsify.climbing import headway, kind
from boundkit.search.falsify.moves import Moves
from boundkit.search.falsify.scoring import TIGHT, Lead, Niche
from boundkit.search.space.candidates import Candidate

_NEAR = 0.015  # a score that is near equality
_LEVEL = -0.3  # equality is worth as much as this score: it mostly is trivial, but a violation may branch off it


@dataclass
class _Entry:
    lead: Lead
    visits: int = 0  # since it last made headway

    @property
    def worth(self) -> float:
        return _LEVEL if self.lead.score > -_NEAR else self.lead.score


class Leads:
    """The best lead of each kind, by niche.

    Ranking all by score would spend the whole search where the bound is merely tight. So the regimes take turns, and
    so do their niches, the better ones more often. Within a niche high scores go first, until climbing stops helping.
    """

    def __init__(self, moves: Moves) -> None:
        self._moves = moves
        self._niches: dict[Niche, dict[Hashable, _Entry]] = defaultdict(dict)
        self._turns: Counter[Niche | int] = Counter()  # of niches, and of regimes
        self._out_of_reach: list[Candidate] = []  # they seem to break the claim, and could not be confirmed

    def next(self, number: int) -> Candidate | None:
        """Where the task of this number starts. None means at random."""
        random = self._moves.random
        if not self._niches or number % 3 == 0 or number < 6:
            return None
        if self._out_of_reach and number % 2:
            candidate = random.choice(self._out_of_reach)
            return self._moves.recast(candidate, candidate.family.tamed(), keeping=0.8)
        regime = min({each.regime for each in self._niches}, key=lambda each: (self._turns[each], each))
        rivals = [each for each in self._niches if each.regime == regime]
        rivals.sort(key=lambda niche: -max(each.worth for each in self._niches[niche].values()))
        _, niche = min(
            enumerate(rivals), key=lambda pair: (self._turns[pair[1]] + 0.5) * (2 + pair[0]) * _tameness(pair[1])
        )
        self._turns.update([regime, niche])
        ranked = sorted(self._niches[niche].values(), key=lambda each: -each.worth)
        _, entry = min(enumerate(ranked), key=lambda pair: (pair[0] + 1) * 3 ** pair[1].visits)
        entry.visits += 1
        return self._moves.jump(entry.lead.candidate) if entry.visits > 1 else entry.lead.candidate

    def learn(self, leads: Iterable[Lead], out_of_reach: Lead | None) -> None:
        """Take in what a task found that refuted nothing."""
        if out_of_reach and not out_of_reach.niche.own:
            self._out_of_reach.append(out_of_reach.candidate)
        for lead in leads:
            if lead.score > 0:  # the search goes on, so this was luck or is out of reach
                lead = replace(lead, score=-TIGHT)
            entry = self._niches[lead.niche].setdefault(kind(lead), _Entry(lead))
            if lead.score > entry.lead.score:
                entry.visits = 0 if headway(entry.lead.score, lead.score) else entry.visits
                entry.lead = lead


def _tameness(niche: Niche) -> float:
    """Proofs mostly slip in long runs, and the user knows where to look."""
    return (2, 1.3, 1, 0.7)[niche.length] * (0.2 if niche.own else 1)
