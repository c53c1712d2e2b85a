"""Exploring at random, and climbing from a lead."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable

from boundkit.search.falsify.moves import Direction, Moves
from boundkit.search.falsify.scoring import NEAR, TIGHT, Lead, Scorer
from boundkit.search.space.candidates import Candidate

Admits = Callable[[Lead, Lead], bool]  # whether a climb may go from the one to the other

_EXTRAPOLATING = 40  # cheap scores, after which it begins no further line
_DEAR = 2.5  # the cost of a lead past which strides grow no more: too large a violation is hard to confirm
_ZIGZAG = 3  # moves that help, after which their sum is tried
_REACH, _MOMENTS_REACH = 64, 200  # steps that can be enumerated if the runs merge, and followed by their moments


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

    def explore(self, draw: Callable[[], Candidate], budget: float) -> Lead:
        """The best of some draws that is not merely tight. However late it is, it looks at a few."""
        leads, end = [self.score(draw())], self._scorer.spent + budget
        while self._scorer.spent < end and leads[-1].score <= TIGHT and not (self._is_late() and len(leads) > 3):
            leads.append(self.score(draw()))
        return max(leads, key=lambda each: -1 if -NEAR < each.score <= 0 else each.score)

    def extrapolate(self, lead: Lead, admits: Admits) -> Lead:
        """A ratio that grows with a size passes 1 in the end, however small it is now."""
        end = self._scorer.spent + _EXTRAPOLATING
        for direction in self._moves.extrapolations(lead.candidate):
            if self._scorer.spent < end:
                lead = self._follow(lead, direction, admits, TIGHT, [1])
        return lead

    def climb(self, lead: Lead, patience: float, admits: Admits, enough: float) -> Lead:
        """Takes each move that does no harm, if it `admits` the way from the old lead to the new.

        It ends after `patience` cheap scores without headway, or after four times as many in all.
        """
        scorer, moves = self._scorer, self._moves
        level, stall, end = lead.score, scorer.spent + patience, scorer.spent + 4 * patience
        trail = [lead]
        while scorer.spent < min(end, stall) and lead.score < enough and not self._is_late():
            trail += [lead] * (lead.score > trail[-1].score)
            if len(trail) > _ZIGZAG:  # moves that each gain a little may be following a ridge
                ridge, trail = moves.between(trail[0].candidate, lead.candidate), [lead]
                lead = self._follow(lead, ridge, admits, enough, [1])
            elif (chance := moves.random.random()) < 0.3 + 0.15 * lead.settled:
                other = self.score(moves.jump(lead.candidate)) if chance < 0.3 else self._retimed(lead, enough)
                lead = other if other.score >= lead.score and admits(lead, other) else lead
            else:
                lead = self._follow(lead, moves.direction(lead.candidate), admits, enough, (1, -1))
            if headway(level, lead.score):
                level, stall = lead.score, scorer.spent + patience
        return lead

    def _retimed(self, lead: Lead, enough: float) -> Lead:
        """A ratio may peak at one moment. A change that moves the peak helps only if the end of the run follows."""
        kicked = self.score(self._moves.kick(lead.candidate))
        if kicked.score >= lead.score:
            return kicked
        return self._follow(kicked, self._moves.nudge(kicked.candidate), lambda old, new: True, enough, (1, -1))

    def _follow(self, lead: Lead, direction: Direction, admits: Admits, enough: float, ways: Iterable[float]) -> Lead:
        """Along a line, in the first of the `ways` that helps, with longer strides for as long as the score grows."""
        for length in ways:
            first = lead
            while lead.score < enough and not self._is_late():
                other = self.score(self._moves.along(lead.candidate, direction, length))
                if other.score == first.score:  # these numbers do not matter
                    return lead
                slight = 0.01 * min(abs(lead.score), abs(1 + lead.score))
                if other.score <= lead.score + slight or not admits(lead, other):
                    break
                lead, gain = other, headway(lead.score, other.score)
                length *= 1 if lead.cost > _DEAR else 2 if abs(length) < 2 else 1.1
                if not gain and abs(length) > 2:  # it has levelled off, and larger sizes are dear
                    break
            if lead is not first:
                break
        return lead


def kind(lead: Lead) -> Hashable:
    family = lead.candidate.family
    return (
        lead.niche,
        family.shapes[0],
        family.examples > 1 or family.probing,
        family.skewed,
        family.ridge,
        lead.unsure,
        _rests(lead),
    )


def _rests(lead: Lead) -> bool:
    return bool(lead.candidate.family.at_minimiser) and lead.niche.length == 3


def no_tamer(old: Lead, new: Lead) -> bool:
    """Many bounds are met with equality by one step, by short ones, in one dimension, or in one term. Stay away."""
    here, there = old.niche, new.niche
    slower = there.stride < here.stride and (new.steps <= old.steps or there.length < 3)
    elsewhere = here.regime not in (0, there.regime) or _rests(old) > _rests(new)
    smaller = there.length < here.length or there.wide < here.wide or there.crowded < here.crowded
    return new.score > TIGHT or not (smaller or slower or elsewhere)


def still_tame(old: Lead, new: Lead) -> bool:
    """Whether the runs merge as before, and are no more than can be enumerated."""
    same = new.candidate.family == old.candidate.family and new.stride >= 0.999 * old.stride
    return (
        same and new.steps <= (_REACH if new.boxed else _MOMENTS_REACH) and new.niche.length >= min(old.niche.length, 1)
    )


def headway(before: float, after: float) -> bool:
    """Whether the ratio grew by a tenth, or closed a tenth of its distance from 1, or went past 1."""
    if after > -TIGHT:
        return after > max(1.1 * before, TIGHT)
    return after > before and (after + 1 > 1.1 * (before + 1) or (before < -NEAR and after > 0.9 * before))
