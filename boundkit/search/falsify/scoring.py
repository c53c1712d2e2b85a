"""How near a candidate comes to breaking the claim, from a few compiled runs. A score steers; it decides nothing."""

from __future__ import annotations

import math
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from boundkit.arithmetic.arrays import FloatArray
from boundkit.binding.instance import Instance
from boundkit.engines.sampled.observing import Observations, effort, observe
from boundkit.errors import ConditionError, LimitError, StepError
from boundkit.notation.evaluator import free_names
from boundkit.notation.operators import entry
from boundkit.search.falsify.margins import BLANK, Margin, margin, watched
from boundkit.search.space.candidates import Candidate, Space, step_unit
from boundkit.search.space.families import Family
from boundkit.search.space.scales import Key, Number, short

HOPELESS = -2.0  # the score of a candidate that the theorem does not apply to, or that costs too much
NEAR = 0.015  # a score that is near equality
TIGHT = 1e-3  # scores this near 0 are mostly the same trivial equality
_WORK, _MOST_WORK = 1_000_000, 50_000_000  # of the runs of one score: as a rule, and at most
_OVERHEAD = 4_000_000  # work that takes as long as all the rest of a score
_MINIMISER, _TABLE_ROW = 100_000, 30_000  # the work of finding one, and of reading one in all runs
_NOTABLE = -0.8  # the least score that is worth a second test
_STEADY, _WILD = 0.04, 0.25  # noise that needs none, and noise that more runs are unlikely to tame
_RETESTING = 300  # cheap scores that the last test of a likely violation may take
_CHEAP = 2  # the cost of a lead up to which that test is cheaper than a check
_LIKELY, _LARGE = 1.5, 0.25  # standard errors that are enough for so large a score, since a check has far more runs
_CAUTION = {1: 0.5, 8: 2.5, 64: 2.5}  # standard errors that are taken off a score, by the care taken


class Niche(NamedTuple):
    """Candidates compete only with those of their own kind, or else a trivial equality would hide all others."""

    regime: int = 0  # the term that makes up the bound, if one does
    length: int = 0  # of the run: a step or an idle run, a few, many, or very many
    stride: int = 0  # short, usual, long or very long steps
    wide: bool = False  # more than one dimension
    own: bool = False  # the user's problem
    crowded: bool = False  # a long run on so many examples that it takes few passes


@dataclass(frozen=True)
class Lead:
    """A candidate with its score: (lhs − rhs)/(|lhs| + |rhs|), taken cautiously. Above 0, the claim seems to fail."""

    candidate: Candidate  # with its numbers moved to where the conditions put them
    score: float = HOPELESS
    niche: Niche = field(default_factory=Niche)
    settled: bool = False  # nothing in it is random
    steps: int = 0
    stride: float = 0  # the step size times the smoothness
    boxed: bool = False
    cost: float = 1  # of its first score, in cheap ones
    noise: float = 0  # the standard error of that score
    unsure: bool = False  # the claim seems to fail, but so few runs carry the mean that no sample would tell


@dataclass
class Scorer:
    space: Space
    seed: tuple[int, ...]
    patience: float = 1  # how many times the usual work a candidate may take
    ceiling: float = 1  # a further factor on the most work
    room: Callable[[], float] = lambda: math.inf  # the work that there is still time for
    spent: float = 0  # in units of one cheap score
    scored: Counter[Family] = field(default_factory=Counter)  # candidates that the theorem applied to
    largest_size: int = 1
    _best: dict[Niche, float] = field(default_factory=dict)
    _known: dict[Hashable, Lead] = field(default_factory=dict)

    def __call__(self, candidate: Candidate) -> Lead:
        key = candidate.family, *candidate.numbers.values()
        self.spent += 0.05
        if key not in self._known:
            lead = self._known[key] = self._fresh(candidate)
            self._known.setdefault((candidate.family, *lead.candidate.numbers.values()), lead)
        return self._known[key]

    def _fresh(self, candidate: Candidate) -> Lead:
        self.spent += 0.25
        try:
            with np.errstate(all="ignore"):
                instance = self.space.instance(self.space.problem(candidate), candidate.numbers)
                lead = self._first(instance, candidate)
                if not lead.settled and self._may_be_luck(lead):
                    lead = self._retested(instance, lead)
        except (ConditionError, LimitError, StepError, OverflowError, ZeroDivisionError):
            return Lead(candidate)
        self.scored[candidate.family] += 1
        self.largest_size = max(self.largest_size, instance.n, instance.last_step)
        self._best[lead.niche] = max(self._best.get(lead.niche, HOPELESS), lead.score)
        return lead

    def _first(self, instance: Instance, candidate: Candidate) -> Lead:
        settled, before = is_settled(instance), self.spent
        score, regime, idle, dialled, noise = self._score(instance, candidate, settled, 1)
        values = {**largest_values(instance), **dialled}
        stride = max((values[name] for name in self.space.steps), default=0) / step_unit(instance.problem)
        length, own = 0 if idle else bisect([2, 8, 200], instance.last_step), bool(candidate.family.own)
        crowded = self.space.mentions_n and length > 1 and instance.n > max(instance.last_step / 10, 30)
        niche = Niche(regime, length, bisect([0.1, 1.05, 3], stride), instance.problem.d > 1, own, crowded)
        taken, cost = self._as_taken(candidate, values, instance), self.spent - before
        return Lead(taken, score, niche, settled, instance.last_step, stride, instance.boxed, cost, noise)

    def _may_be_luck(self, lead: Lead) -> bool:
        """A climb will find any luck that there is in one seed, and mistake it for a slope."""
        is_ahead = lead.score > max(self._best.get(lead.niche, HOPELESS), _NOTABLE)
        return lead.score > 0 or (is_ahead and lead.noise > _STEADY * (1 - lead.score**2))

    def _retested(self, instance: Instance, lead: Lead) -> Lead:
        """On more runs. A violation that is likely but not yet clear scores just below 0, the nearer the likelier."""
        for care in (8, 64):
            found = self._score(instance, lead.candidate, False, care)
            if found.score > 0 or not found.noise:
                return replace(lead, score=found.score)
            above = _CAUTION[care] + found.score / found.noise  # standard errors
            is_likely = found.score > BLANK and above > _LIKELY and above * found.noise > _LARGE  # BLANK is a floor
            if is_likely and (care == 64 or lead.cost > _CHEAP):
                return replace(lead, score=(above - _LIKELY) * found.noise)
            if above < 1.2 or lead.cost * 64 > _RETESTING:
                break
        score = min((above - 1) * found.noise, -NEAR * (1 + _CAUTION[care] - above) if above > 0 else 0)
        return replace(lead, score=max(score, BLANK), unsure=above > 0 and found.noise > _WILD)

    def _as_taken(self, candidate: Candidate, values: dict[str, float], instance: Instance) -> Candidate:
        """Far outside the conditions, a number could change to no effect. A step keeps pressing on its boundary."""
        moved: dict[Key, Number] = {}
        for key, value in self.space.numbers_of(values, instance.problem).items():
            wanted = candidate.numbers.get(key, value)
            if key[1] not in self.space.steps:
                moved |= {key: value} if not math.isclose(value, wanted, rel_tol=1e-9) else {}
            elif not value / 2 < wanted < Fraction(3, 2) * value:
                moved[key] = short(value * (1.25 if wanted > value else 0.8), 2)
        return candidate.having(moved)

    def _score(self, instance: Instance, candidate: Candidate, settled: bool, care: int) -> Margin:
        runs = self._afford(instance, candidate.family, settled, care)
        observed = self._observe(instance, runs, care)
        if instance.boxed:  # the box so far only gave the constants some values
            box = corners(observed)
            instance = self.space.reboxed(instance, box, candidate.numbers)
            mentioned = any(self.space.on_box & free_names(each.body) for each in instance.plan.quantities)
            if self.space.steered or mentioned:
                observed = self._observe(instance, self._afford(instance, candidate.family, settled, care), care)
                lower, upper = corners(observed)
                if (lower < box[0]).any() or (upper > box[1]).any():
                    raise ConditionError("The runs outgrow the box.")
        found = margin(instance, observed, _CAUTION[care], self.space.idle_dials)
        return found if math.isfinite(found.score) else Margin(HOPELESS, 0)

    def _afford(self, instance: Instance, family: Family, settled: bool, care: int) -> int:
        """How many runs to take. Their cost is booked."""
        scopes, problem = instance.plan.scopes, instance.problem
        work = sum(effort(instance, scope).work for scope in scopes) + 20 * problem.nonzeros
        if problem.size > 1 and any(scope.minimises_each_run for scope in scopes):
            work += _MINIMISER * min(instance.n, 16) // 16  # small samples repeat, and share their minimisers
        most = 2048 if any(each.kind == "probability" for each in instance.plan.quantities) else 256
        usual = _WORK * self.patience * math.sqrt(most / 256)
        runs = 1 if settled else care * int(min(max(usual / work, 4), most * self.patience))
        total = work * runs + _TABLE_ROW * instance.n * instance.theorem.claim.has(entry)
        # What the user asked for is tried, though it is dear.
        asked = 4 if family.own or self.space.ranges else 1
        if total > min(_MOST_WORK * self.patience * self.ceiling * care * asked, self.room()):
            raise LimitError("Too much work for one score.")
        self.spent += 0.7 + total / _OVERHEAD + (0 if family.own else problem.nonzeros / 30)
        return runs

    def _observe(self, instance: Instance, runs: int, care: int) -> list[Observations]:
        seed = (*self.seed, 0 if care == 1 else 1 + self.scored.total())
        scopes = enumerate(watched(instance.plan))
        return [observe(instance, scope, runs, (*seed, at), instance.boxed) for at, scope in scopes]


def largest_values(instance: Instance) -> dict[str, float]:
    """Of each parameter that is a number or a list of them."""
    given = {name: max(each) if isinstance(each, list) else each for name, each in instance.values.items()}
    return {name: float(each) for name, each in given.items() if isinstance(each, int | float | Fraction)}


def is_settled(instance: Instance) -> bool:
    """Whether every run is the same."""
    return all(instance.settled(each, scope) for scope in instance.plan.scopes for each in scope.quantities)


def corners(observed: list[Observations]) -> tuple[FloatArray, FloatArray]:
    """Of the smallest box that holds the runs, and the points that the claim measures."""
    points = np.vstack([each.hull for each in observed if each.hull is not None])
    if not np.isfinite(points).all():
        raise ConditionError("The runs diverge.")
    return points.min(axis=0), points.max(axis=0)
