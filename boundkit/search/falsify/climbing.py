"""Exploring at random, and climbing from a lead."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from boundkit.search.falsify.moves import Direction, Moves
from boundkit.search.falsify.scoring import TIGHT, Lead, Scorer
from boundkit.search.space.candidates import Candidate

_PLENTY = 0.2  # a score that ends a climb: a larger violation is mostly harder to confirm
_STALL = 18  # cheap scores without headway that end a climb


class Climber:
    """Keeps the best lead of each kind that it comes across."""

    def __init__(self, scorer: Scorer, moves: Moves, is_late: Callable[[], bool]) -> None:
        self._scorer, self._moves, self._is_late = scorer, moves, is_late
        self.found: dict[Hashable, Lead] = {}

    def score(self, candidate: Candidate) -> Lead:
        lead = self._scorer(candidate)
        if lead.score > self.found.get(kind(lead), Lead(candidate)).score:
            self.found[kind(lead)] = lead
        return lead

    def explore(self, budget: float) -> Lead:
        """The best of some fresh candidates. However late it is, it looks at a few."""
        leads = [self.score(self._moves.fresh())]
        while self._scorer.spent < budget and leads[-1].score <= TIGHT and not (self._is_late() and len(leads) > 3):
            leads.append(self.score(self._moves.fresh()))
        return max(leads, key=lambda each: each.score)

    def climb(self, lead: Lead, budget: float, admits: Callable[[Lead, Lead], bool], enough: float = _PLENTY) -> Lead:
        """Takes each move that does no harm, if it `admits` the way from the old lead to the new."""
        scorer, moves = self._scorer, self._moves
        level, stall, end = lead.score, scorer.spent + _STALL, scorer.spent + budget
        while scorer.spent < min(end, stall) and lead.score < enough and not self._is_late():
            if moves.random.random() < 0.3:
                other = self.score(moves.jump(lead.candidate))
                lead = other if other.score >= lead.score and admits(lead, other) else lead
            else:
                lead = self._follow(lead, moves.direction(lead.candidate), admits, enough)
            if headway(level, lead.score):
                level, stall = lead.score, scorer.spent + _STALL
        return lead

    def _follow(self, lead: Lead, direction: Direction, admits: Callable[[Lead, Lead], bool], enough: float) -> Lead:
        """Along a line, forward or else back, in strides that double for as long as the score grows."""
        for length in (1.0, -1.0):
            first = lead
            while lead.score < enough and not self._is_late():
                other = self.score(self._moves.along(lead.candidate, direction, length))
                if other.score == first.score:  # these numbers do not matter
                    return lead
                if other.score <= lead.score + 1e-9 * (1 - abs(lead.score)) or not admits(lead, other):
                    break
                lead, length = other, length * (2 if abs(length) < 4 else 1)
            if lead is not first:
                break
        return lead


def kind(lead: Lead) -> Hashable:
    family = lead.candidate.family
    return lead.niche, family.shapes[0], family.examples > 1 or family.probing, family.skewed


def no_tamer(old: Lead, new: Lead) -> bool:
    """Many bounds are met with equality by one step, by short ones, in one dimension, or in one term. Stay away."""
    here, there = old.niche, new.niche
    slower = there.stride < here.stride and new.steps <= old.steps
    elsewhere = here.regime not in (0, there.regime)
    return new.score > TIGHT or not (there.length < here.length or there.wide < here.wide or slower or elsewhere)


def headway(before: float, after: float) -> bool:
    """Whether the ratio grew by a tenth, or closed a tenth of its distance from 1, or went past 1."""
    if after > -TIGHT:
        return after > max(1.1 * before, TIGHT)
    return after > before and (after + 1 > 1.1 * (before + 1) or after > 0.9 * before)
