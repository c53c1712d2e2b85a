"""Samples a claim until the runs decide it, and judges the two sides."""

from __future__ import annotations

import math
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from boundkit.binding.instance import Instance
from boundkit.binding.plan import Scope
from boundkit.checking.result import Side, Verdict
from boundkit.checking.statistics.sides import GAP, LHS, RHS, Sides
from boundkit.engines.sampled.observing import Observations, effort, observe
from boundkit.parallel.executors import run_all

# The runs are looked at up to five times, and each look gets a fifth of the error that a verdict may have.
_LOOKS = 5
_HOLDS, _VIOLATED = 0.01 / _LOOKS, 1e-6 / _LOOKS
_RUNS_TO_REFUTE = 128  # fewer can miss a likely event altogether, far more often than once in a million
_FIRST_WORK, _MOST_WORK, _BATCH_WORK, _BATCH_MEMORY = 4e8, 2e10, 4e8, 4e6


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    lhs: Side
    rhs: Side
    runs: int
    reason: str = ""
    more_runs: int | None = None
    tie: bool = False  # no number of runs would help
    hull: tuple[list[float], ...] = ()  # points that span all the iterates

    @property
    def gap(self) -> float:
        return self.lhs.value - self.rhs.value


def sample(
    instance: Instance, runs: int | None, seed: int, workers: int | None, executor: Executor | None
) -> Judgement:
    """The verdict of the runs. Batches have fixed sizes and seeds, so it does not depend on who runs them."""
    scopes = instance.plan.scopes
    efforts = [effort(instance, scope) for scope in scopes]
    work, memory = sum(each.work for each in efforts) or 1, max((each.memory for each in efforts), default=1)
    work += sum(_minimiser_work(instance, scope) for scope in scopes)
    first = _power_of_two(min(max(_FIRST_WORK / work, 32), 4096))
    batch = _power_of_two(min(_BATCH_WORK / work, _BATCH_MEMORY / memory, first / 4))
    if all(instance.settled(each, scope) for scope in scopes for each in scope.quantities):
        totals = [1]
    elif runs is None:
        totals = [first * 4**look for look in range(_LOOKS) if not look or first * 4**look * work <= _MOST_WORK]
    else:
        totals = [runs]
    parts: list[list[Observations]] = [[] for _ in scopes]
    for done, total in zip([0, *totals], totals, strict=False):
        tasks = [
            (at, min(batch, total - start), (seed, 2 + at, start))
            for at in range(len(scopes))
            for start in range(done, total, batch)
        ]
        for (at, *_), found in zip(tasks, run_all(_observe, instance, tasks, workers, executor), strict=True):
            parts[at].append(found)
        judgement = judge(instance, [*map(Observations.join, parts)])
        if judgement.more_runs is None or (judgement.tie and done):
            break
    return judgement


def _observe(instance: Instance, scope: int, runs: int, seed: tuple[int, ...]) -> Observations:
    return observe(instance, instance.plan.scopes[scope], runs, seed, with_hull=instance.boxed)


def _minimiser_work(instance: Instance, scope: Scope) -> int:
    return scope.minimises_each_run * (500_000 + 30 * len(instance.problem.y) * instance.problem.d**2)


def _power_of_two(size: float) -> int:
    return 1 << max(int(math.log2(size)), 0)


def judge(instance: Instance, observed: list[Observations]) -> Judgement:
    with np.errstate(all="ignore"):
        sides = Sides(instance, observed)
        lhs, rhs = (Side(sides.value(side), *sides.interval(side, _HOLDS)) for side in (LHS, RHS))
        low, high = sides.interval(GAP, _VIOLATED)[0], sides.interval(GAP, _HOLDS)[1]
    runs = max((len(each.weights) for each in observed), default=1)
    hull = tuple(end for each in observed if each.hull is not None for end in each.hull.tolist())
    unsure = Judgement("inconclusive", lhs, rhs, runs, hull=hull)
    if not all(np.isfinite(each.values).all() for each in observed):
        return replace(unsure, reason="The runs diverged and overflowed, or the claim has no value on some of them.")
    if not math.isfinite(unsure.gap):
        return replace(unsure, reason="The bound overflows, or has no value.")
    if low > 0:
        if runs >= _RUNS_TO_REFUTE or all(each.kind == "worst" for each in sides.random):
            return replace(unsure, verdict="violated")
        reason = f"The runs break the claim, but it takes {_RUNS_TO_REFUTE} to refute one."
        return replace(unsure, reason=reason, more_runs=_RUNS_TO_REFUTE - runs)
    if high < 0 or (high == 0 and "=" in instance.theorem.claim.rel_op):
        return replace(unsure, verdict="holds")
    return _explained(unsure, sides, unsure.gap - low if unsure.gap > 0 else high - unsure.gap)


def _explained(unsure: Judgement, sides: Sides, reach: float) -> Judgement:
    """The judgement with the reason why the runs cannot tell. The gap's interval extends by `reach` towards 0."""
    runs, gap = unsure.runs, unsure.gap
    if any(each.kind == "worst" for each in sides.random):
        reason = "A sampled worst case is only a lower bound, and it does not break the claim."
        return replace(unsure, reason=reason, more_runs=3 * runs if gap > 0 else None)
    if not sides.random or (math.isfinite(reach) and abs(gap) <= sides.rounding(GAP)):
        return replace(unsure, reason="The two sides are equal within rounding.", tie=True)
    if sides.blind:
        more = max(3 * runs, sides.fewest_runs - runs)
        reason = f"The runs show no spread, or are too few to have met a rare event. {more:,} more might tell."
        return replace(unsure, reason=reason, more_runs=more, tie=runs >= sides.fewest_runs)
    if sides.lopsided:
        reason = f"A few runs carry the mean, and rarer ones may carry more. {15 * runs:,} more might tell."
        return replace(unsure, reason=reason, more_runs=15 * runs)
    more = max(math.ceil(runs * 1.5 * (reach / gap if abs(gap) > 1e-6 * reach else 1e6) ** 2) - runs, runs)
    reason = f"The sides are too close for {runs:,} runs. About {more:.2g} more might tell."
    return replace(unsure, reason=reason, more_runs=more)
