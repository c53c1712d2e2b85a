"""Brings a violation down to sizes that a check can afford, by scores alone."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial

from boundkit.search.falsify.climbing import Climber
from boundkit.search.falsify.clock import Clock
from boundkit.search.falsify.moves import Direction, Moves
from boundkit.search.falsify.scoring import Lead, Scorer
from boundkit.search.falsify.simplifying import least_sizes, simplify
from boundkit.search.space.candidates import Candidate

SHORT = 12  # steps. Floats do not refute on so short a run: whatever stops exact arithmetic there is not its length.
_SHORTENING, _SIMPLIFYING = 50, 150  # cheap scores that each may take
_DEAR_SHORTENING = 15  # and scores like that of the violation itself


@dataclass(frozen=True)
class Shortener:
    """It keeps the score at `floor` or above."""

    scorer: Scorer
    moves: Moves
    clock: Clock
    floor: float

    def _must_stop(self, limit: float) -> bool:
        """Some time is kept for the check that follows."""
        return self.scorer.spent > limit or self.clock.left < 0

    def shortened(self, lead: Lead, patience: float) -> Lead:
        """Cut the largest size, and let the other numbers make up for that, for as long as they can."""
        must_stop = partial(self._must_stop, self.scorer.spent + _SHORTENING * patience + _DEAR_SHORTENING * lead.cost)
        climber, cut = Climber(self.scorer, self.moves, must_stop), 8.0
        while not must_stop() and cut > 1.5 and max((sizes := lead.candidate.sizes).values(), default=0) > 4:
            size, by = max(sizes, key=sizes.__getitem__), -math.log(cut)
            ways: list[Direction] = [{size: by}, {key: by for key, each in sizes.items() if each > cut**2}]
            ways += [self.moves.growth(lead.candidate, by, size) for _ in range(2)]
            tried = [self.scorer(self.moves.along(lead.candidate, each)) for each in ways if each]
            best = max(tried, key=lambda each: each.score)
            shorter = climber.climb(best, max(5 * patience, 10), _no_larger, enough=self.floor)
            if shorter.score >= self.floor and _bulk(shorter) < _bulk(lead):
                lead = shorter
            else:
                cut /= 2
        return self._released(lead) if lead.steps > SHORT else lead

    def _released(self, lead: Lead) -> Lead:
        """Where a condition such as t ≥ α/μ holds a size up, change the numbers that it depends on."""

        def at_least(candidate: Candidate) -> Lead:
            return self.scorer(self.moves.along(candidate, {key: -20.0 for key in candidate.sizes if key[-1] != "n"}))

        if (least := at_least(lead.candidate)).score < self.floor or least.steps <= SHORT:
            return lead
        lead, limit = least, self.scorer.spent + _SHORTENING
        for key in lead.candidate.numbers:
            change = at_least(self.moves.along(lead.candidate, {key: 0.1})).steps - lead.steps
            for length in (5, 4, 3, 2, 1, 0.5) if change else ():
                if self._must_stop(limit):
                    return lead
                other = at_least(self.moves.along(lead.candidate, {key: math.copysign(length, -change)}))
                lead = other if other.score >= self.floor and other.steps < lead.steps else lead
        return lead

    def simplified(self, lead: Lead, patience: float, tame: bool) -> Lead:
        """With fewer parts and shorter fractions. A `tame` one keeps its step."""
        space, limit, first = self.scorer.space, self.scorer.spent + _SIMPLIFYING * patience, lead

        def failing(candidate: Candidate, floor: float = self.floor) -> Candidate | None:
            if self._must_stop(limit):
                return None
            other = self.scorer(candidate)  # a condition may answer a simpler number with a far longer run
            admitted = other.steps <= 1.5 * first.steps and (other.stride >= 0.999 * first.stride or not tame)
            return other.candidate if admitted and other.score > floor else None

        lead = self.scorer(simplify(space, lead.candidate, failing))
        if lead.settled:  # floats then tell nearly as well as the exact checks that follow, and sooner
            limit += _SIMPLIFYING
            barely = 2e-3 if lead.boxed else 1e-6  # the box of a witness is rounded outward
            lead = self.scorer(least_sizes(space, lead.candidate, partial(failing, floor=barely)))
        return lead


def _bulk(lead: Lead) -> float:
    return sum(lead.candidate.sizes.values())


def _no_larger(old: Lead, new: Lead) -> bool:
    return new.candidate.family == old.candidate.family and new.steps <= old.steps and _bulk(new) <= _bulk(old)
