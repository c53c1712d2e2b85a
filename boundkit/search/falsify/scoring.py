"""How near a candidate comes to breaking the claim, from a few compiled runs. A score steers; it decides nothing."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from boundkit.arithmetic.arrays import FloatArray
from boundkit.binding.instance import Instance
from boundkit.checking.statistics.sides import Sides
from boundkit.engines.sampled.observing import Observations, effort, observe
from boundkit.errors import ConditionError, LimitError, StepError
from boundkit.notation.evaluator import free_names
from boundkit.notation.operators import entry
from boundkit.search.space.candidates import Candidate, Space

HOPELESS = -2.0  # the score of a candidate that the theorem does not apply to, or that costs too much
BLANK = -1.9  # the score of 0 ≤ 0, which is less of a lead than any noisy ratio
_WORK = 1_000_000  # of one score, about as much as all the rest of it costs
_MINIMISER, _TABLE_ROW = 100_000, 30_000  # the work of finding one, and of reading one in all runs
_CAUTION = {1: 0.3, 8: 0.02}  # the chance that noise flatters a score, by the care taken


@dataclass
class Scorer:
    """Scores are (lhs − rhs)/(|lhs| + |rhs|) at the cautious end of the interval: above 0, the claim seems to fail."""

    space: Space
    seed: tuple[int, ...]
    patience: float = 1  # how many times the usual work a candidate may take
    spent: float = 0  # in units of one cheap score
    scored: int = 0  # candidates that the theorem applied to
    _known: dict[Hashable, float] = field(default_factory=dict)

    def __call__(self, candidate: Candidate) -> float:
        key = candidate.family, *candidate.numbers.values()
        self.spent += 0.05
        if key not in self._known:
            self._known[key] = self._fresh(candidate)
        return self._known[key]

    def _fresh(self, candidate: Candidate) -> float:
        self.spent += 0.25
        try:
            with np.errstate(all="ignore"):
                instance = self.space.instance(self.space.families.problem(*candidate), candidate.numbers)
                score, runs = self._score(instance, candidate, 1)
                if score > 0 and runs > 1:  # the optimizer will find any luck that there is in one seed
                    score, _ = self._score(instance, candidate, 8)
        except (ConditionError, LimitError, StepError, OverflowError, ZeroDivisionError):
            return HOPELESS
        self.scored += 1
        return score

    def _score(self, instance: Instance, candidate: Candidate, care: int) -> tuple[float, int]:
        runs = self._afford(instance, care)
        observed = self._observe(instance, runs, care)
        if instance.boxed:  # the box so far only gave the constants some values
            box = corners(observed)
            instance = self.space.on(box, instance, candidate.numbers)
            mentioned = any(self.space.on_box & free_names(each.body) for each in instance.plan.quantities)
            if self.space.steered or mentioned:
                observed = self._observe(instance, self._afford(instance, care), care)
                lower, upper = corners(observed)
                if (lower < box[0]).any() or (upper > box[1]).any():
                    raise ConditionError("The runs outgrow the box.")
        sides = Sides(instance, observed, trusting=True)
        size = abs(sides.value(0)) + abs(sides.value(1))
        score = sides.interval(2, _CAUTION[care])[0] / size if size else BLANK
        return (max(score, BLANK) if math.isfinite(size) and not math.isnan(score) else HOPELESS), runs

    def _afford(self, instance: Instance, care: int) -> int:
        """How many runs to take. Their cost is booked."""
        scopes, problem = instance.plan.scopes, instance.problem
        work = sum(effort(instance, scope).work for scope in scopes) + 20 * problem.rows.nnz
        if problem.size > 1 and any(scope.minimises_each_run for scope in scopes):
            work += _MINIMISER * min(instance.n, 16) // 16  # small samples repeat, and share their minimisers
        settled = all(instance.settled(each, scope) for scope in scopes for each in scope.quantities)
        runs = 1 if settled else care * int(min(max(_WORK * self.patience / work, 12), 256 * self.patience))
        total = work * runs + _TABLE_ROW * instance.n * instance.theorem.claim.has(entry)
        if total > 10 * _WORK * self.patience * care:
            raise LimitError("Too much work for one score.")
        self.spent += 0.7 + total / _WORK + problem.rows.nnz / 30
        return runs

    def _observe(self, instance: Instance, runs: int, care: int) -> list[Observations]:
        seed = (*self.seed, 0 if care == 1 else 1 + self.scored)
        scopes = enumerate(instance.plan.scopes)
        return [observe(instance, scope, runs, (*seed, at), instance.boxed) for at, scope in scopes]


def corners(observed: list[Observations]) -> tuple[FloatArray, FloatArray]:
    """Of the smallest box that holds the runs, and the points that the claim measures."""
    points = np.vstack([each.hull for each in observed if each.hull is not None])
    if not np.isfinite(points).all():
        raise ConditionError("The runs diverge.")
    return points.min(axis=0), points.max(axis=0)
