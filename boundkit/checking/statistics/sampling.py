"""Samples a claim until the runs decide it, and puts the verdict to every test that could overturn it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from boundkit.arithmetic.arrays import FloatArray
from boundkit.binding.conditions import require_inside_box
from boundkit.binding.instance import Instance
from boundkit.binding.plan import Scope
from boundkit.checking.statistics import doubts
from boundkit.checking.statistics.judging import LOOKS, Judgement, judge
from boundkit.engines.sampled.draws import Draws
from boundkit.engines.sampled.nudging import may_branch
from boundkit.engines.sampled.observing import Observations, effort, observe
from boundkit.engines.sampled.scouts import Scouts
from boundkit.engines.sampled.trace import Trace, TraceMaker
from boundkit.parallel.executors import run_all

_FIRST_WORK, _MOST_WORK, _BATCH_WORK, _BATCH_MEMORY = 4e8, 2e10, 4e8, 4e6
_SLIGHT_WORK = 4e6  # about as long as the rest of a check takes
_FEWEST_SCOUTS, _MOST_SCOUTS = 32, 512
_KEPT = 1 << 16  # runs of one look that are kept one by one. More are pooled.
_WAVE = 128  # batches that are held at once
_SCOUTING, _NUDGING = 1 << 30, 1 << 31  # numbers of runs that no check reaches, so that their seeds are unused


def sample(
    instance: Instance, runs: int | None, seed: int, workers: int | None, executor: Executor | None
) -> Judgement:
    """The verdict of the runs. Batches have fixed sizes and seeds, so it does not depend on who runs them."""
    sampler = _Sampler(instance, seed, workers, executor)
    for look, total in enumerate(sampler.looks(runs)):
        sampler.run_up_to(total)
        judgement = sampler.judgement()
        if judgement.more_runs is None or (judgement.tie and look):
            break
    if instance.boxed:
        require_inside_box(
            instance, [end for each in sampler.observed if each.hull is not None for end in each.hull.tolist()]
        )
        if judgement.verdict == "violated":
            reason = "The runs break the claim, but only an exact check can tell that no run leaves the box."
            return replace(judgement, verdict="inconclusive", reason=reason)
    return judgement


class _Sampler:
    """The runs so far, the scouts and the magnified rounding. Each list is empty, or has one member for each scope."""

    def __init__(self, instance: Instance, seed: int, workers: int | None, executor: Executor | None) -> None:
        self._instance, self._scopes = instance, instance.plan.scopes
        self._seed, self._workers, self._executor = seed, workers, executor
        efforts = [effort(instance, scope) for scope in self._scopes]
        self._work = (
            sum(each.work for each in efforts) + sum(_minimiser_work(instance, each) for each in self._scopes) or 1
        )
        self._first = _power_of_two(min(max(_FIRST_WORK / self._work, 32), 4096))
        memory = max((each.memory for each in efforts), default=1)
        self._batch = _power_of_two(min(_BATCH_WORK / self._work, _BATCH_MEMORY / memory, self._first / 4))
        self._settled = all(instance.settled(each, scope) for scope in self._scopes for each in scope.quantities)
        self._runs = 0
        self.observed: list[Observations] = []
        self._scouts: list[Observations] = []
        self._magnified: list[FloatArray] = []

    def looks(self, runs: int | None) -> list[int]:
        """After how many runs the verdict is asked for."""
        if self._settled or runs:
            return [1 if self._settled or not runs else runs]
        totals = (self._first * 4**look for look in range(LOOKS))
        return [total for total in totals if total == self._first or total * self._work <= _MOST_WORK]

    def run_up_to(self, total: int) -> None:
        pool, wave = math.ceil(total / _KEPT), _WAVE * self._batch
        parts = [[each] for each in self.observed] or [[] for _ in self._scopes]
        for first in range(self._runs, total, wave):
            found = self._observe(first, min(wave, total - first), with_hull=self._instance.boxed)
            for kept, new, scope in zip(parts, found, self._scopes, strict=True):
                kept[:] = [Observations.join([*kept, new.pooled(pool, scope)])]
        self.observed, self._runs = [each for (each,) in parts], total

    def judgement(self) -> Judgement:
        """Scouts go out where they cost little, or where the verdict needs them."""
        affordable = int(min(max(_SLIGHT_WORK / self._work, self._runs / 16), _MOST_SCOUTS))
        rare = (doubts.rare_events_decide(self._instance, each) for each in self._scopes)
        if affordable >= _FEWEST_SCOUTS or any(rare):
            self._scout(affordable)
        plain = judge(self._instance, self.observed, self._scouts)
        # More runs mend a heavy tail too, and scouts are not worth many times the runs.
        worthwhile = self._runs >= 4 * _FEWEST_SCOUTS or _FEWEST_SCOUTS * self._work < _FIRST_WORK / 4
        stuck = plain.lopsided and plain.verdict == "inconclusive" and worthwhile
        if (stuck or plain.flat or plain.verdict == "violated") and self._scout(4 * affordable):
            plain = judge(self._instance, self.observed, self._scouts)
        return self._rechecked_for_rounding(plain)

    def _scout(self, count: int) -> bool:
        """Whether it took more scouts to have about this many."""
        count, sent = min(max(count, _FEWEST_SCOUTS), _MOST_SCOUTS), self._scouts[0].runs if self._scouts else 0
        if self._runs < doubts.FEWEST_RUNS or count < 2 * sent:
            return False
        found = self._observe(_SCOUTING + sent, count - sent, draws=Scouts)
        self._scouts = [*map(Observations.join, zip(self._scouts, found, strict=True))] if sent else found
        return True

    def _rechecked_for_rounding(self, plain: Judgement) -> Judgement:
        """With the error that nudged runs show, if the runs may magnify rounding or the verdict could not bear that."""
        instance, decisive = self._instance, plain.verdict == "violated" or self._settled
        if not math.isfinite(plain.gap) or not instance.last_step:
            return plain
        if not decisive and not any(doubts.may_magnify(instance, each) for each in self.observed):
            return plain
        if not self._magnified or decisive:
            self._magnified = self._nudge(thorough=decisive or may_branch(instance) or doubts.is_jumpy(instance))
        widened = [
            replace(each, errors=each.errors + more[:, None])
            for each, more in zip(self.observed, self._magnified, strict=True)
        ]
        judged = judge(instance, widened, self._scouts)
        if judged.flat and self._scout(_FEWEST_SCOUTS):
            judged = judge(instance, widened, self._scouts)
        if judged.verdict == "inconclusive" and not plain.tie and (judged.tie or plain.verdict != "inconclusive"):
            reason = "The runs magnify rounding: a change in the last digits of the numbers moves the sides."
            return replace(judged, reason=reason)
        return judged

    def _nudge(self, thorough: bool) -> list[FloatArray]:
        """Ties may happen in few runs, so it takes more to be `thorough`. If few runs stray, they get more nudges."""
        wanted = max(2 * math.sqrt(self._runs), 32) if thorough else math.sqrt(self._runs) / 4
        runs = math.ceil(min(max(wanted, min(_SLIGHT_WORK / 4 / self._work, 256)), self._runs, 2048))
        plain = self._observe(_NUDGING, runs)

        def magnified(ways: Sequence[int]) -> list[FloatArray]:
            nudged = zip(*(self._observe(_NUDGING, runs, trace=each) for each in doubts.nudges(ways)), strict=True)
            return [*map(doubts.magnified_rounding, self._scopes, plain, nudged)]

        found = magnified([1])
        strays = any((more > 1e3 * each.errors.max(axis=1)).any() for more, each in zip(found, plain, strict=True))
        if runs < 16 and (strays or may_branch(self._instance)):
            return [*map(np.maximum, found, magnified(range(2, 9 if strays else 4)))]
        return found

    def _observe(
        self, first: int, runs: int, with_hull: bool = False, draws: type[Draws] = Draws, trace: TraceMaker = Trace
    ) -> list[Observations]:
        """The runs that have the numbers from `first` on."""
        starts = range(first, first + runs, self._batch)
        tasks = [
            (at, min(self._batch, first + runs - start), (self._seed, 2 + at, start), with_hull, draws, trace)
            for at in range(len(self._scopes))
            for start in starts
        ]
        found = run_all(_observe, self._instance, tasks, self._workers, self._executor)
        return [Observations.join(found[at : at + len(starts)]) for at in range(0, len(found), len(starts))]


def _observe(
    instance: Instance,
    scope: int,
    runs: int,
    seed: tuple[int, ...],
    with_hull: bool,
    draws: type[Draws],
    trace: TraceMaker,
) -> Observations:
    return observe(instance, instance.plan.scopes[scope], runs, seed, with_hull, draws, trace)


def _minimiser_work(instance: Instance, scope: Scope) -> int:
    return scope.minimises_each_run * (500_000 + 30 * len(instance.problem.y) * instance.problem.d**2)


def _power_of_two(size: float) -> int:
    return 1 << max(int(math.log2(size)), 0)
