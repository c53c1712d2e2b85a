"""The pieces of a search that workers run: exploring at random, and climbing by differential evolution."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy.optimize import differential_evolution

from boundkit.arithmetic.arrays import FloatArray
from boundkit.search.falsify.confirming import PROBING_RUNS, confirm, probe, refutes
from boundkit.search.falsify.scoring import HOPELESS, Scorer
from boundkit.search.falsify.simplifying import least_sizes, simplify
from boundkit.search.space.candidates import Candidate, Space, genome
from boundkit.search.space.families import Family, Key, T
from boundkit.witnesses.witness import Witness

_EXPLORING, _CLIMBING, _SIMPLIFYING = 150, 400, 400  # cheap scores that each may take
_QUICK, _THOROUGH = 15_000, 200_000  # exact work to confirm a ratio, and a violation
_GRACE = 3  # seconds for simplifying a violation that was found at the deadline
_POPULATION = 6
_PLENTY = 0.3  # a score that ends a climb: a larger violation is mostly harder to confirm
_STALL = 80  # scores without headway that end a climb
TIGHT = 1e-3  # scores this near 0 are mostly the same trivial equality


@dataclass(frozen=True)
class Lead:
    """A promising point."""

    family: Family
    genes: Mapping[Key, float]
    score: float


@dataclass(frozen=True)
class Task:
    """Climb from a lead, or explore if there is none."""

    seed: tuple[int, ...]
    lead: Lead | None
    record: float  # the score of the largest ratio confirmed so far
    deadline: float  # by the wall clock, which processes share
    doubted: bool  # the search already holds a violation that it could not confirm


@dataclass(frozen=True)
class Report:
    leads: list[Lead]  # the best of each niche, in order
    scored: Counter[Family]
    witnesses: list[Witness] = field(default_factory=list)


class _Enough(Exception):
    pass


class _Progress:
    """Scores genes, keeps the best of each family, and raises `_Enough` when the task is over."""

    def __init__(self, space: Space, task: Task) -> None:
        self.scorer = Scorer(space, task.seed, patience=4 if task.seed[-1] % 4 == 3 else 1)
        self.best: dict[Family, Lead] = {}
        self.scored: Counter[Family] = Counter()
        self._space, self._task = space, task
        self._level, self._stalls_at = HOPELESS, _STALL

    def __call__(self, family: Family, genes: Mapping[Key, float]) -> float:
        before, score = self.scorer.scored, self.scorer(self._space.candidate(family, genes))
        self.scored[family] += self.scorer.scored - before
        if score > (self.best[family].score if family in self.best else HOPELESS):
            self.best[family] = Lead(family, genes, score)
        if headway(self._level, score):
            self._level, self._stalls_at = score, self.scorer.scored + _STALL
        if self._is_over(score):
            raise _Enough
        return score

    def _is_over(self, score: float) -> bool:
        late, spent, scored = time.time() > self._task.deadline, self.scorer.spent, self.scorer.scored
        if self._task.lead is None:
            return spent > _EXPLORING or (late and (scored >= 8 or spent > _EXPLORING / 4))  # it looks at something
        return spent > _CLIMBING or late or scored > self._stalls_at or score > _PLENTY


def perform(space: Space, task: Task) -> Report:
    """The task's best leads, with witnesses if the best of them beats the record."""
    random, progress = np.random.default_rng(task.seed), _Progress(space, task)
    with suppress(_Enough):
        while task.lead is None:
            family = space.families.draw(partial(pick, random))
            for _ in range(4):
                if progress(family, {key: random.random() for key in genome(space, family)}) == HOPELESS:
                    break
        while True:
            start = max([task.lead, *progress.best.values()], key=lambda each: each.score)
            _climb(space, start, progress, random)
    by_niche = {lead.family.niche: lead for lead in sorted(progress.best.values(), key=lambda lead: lead.score)}
    leads = sorted(by_niche.values(), key=lambda lead: -lead.score)
    if not leads or leads[0].score <= min(task.record, 0):
        return Report(leads, progress.scored)
    witnesses = _confirmed(space, leads[0], progress.scorer, task, int(random.integers(2**31)))
    return Report(leads, progress.scored, witnesses)


def pick(random: np.random.Generator, options: Mapping[T, float]) -> T:
    totals = np.cumsum(list(options.values()))
    return list(options)[int(totals.searchsorted(random.random() * totals[-1]))]


def headway(before: float, after: float) -> bool:
    """Whether the ratio grew by a tenth, or closed a tenth of its distance from 1, or went past 1."""
    if after > -TIGHT:
        return after > max(1.1 * before, TIGHT) or before <= -TIGHT
    return after > before and (after + 1 > 1.1 * (before + 1) or after > 0.9 * before)


def _climb(space: Space, lead: Lead, score: _Progress, random: np.random.Generator) -> None:
    keys = list(genome(space, lead.family))
    origin = np.array([lead.genes.get(key, random.random()) for key in keys])
    population = np.array([origin, *(_mutated(origin, random) for _ in range(_POPULATION - 1))])

    def cost(genes: FloatArray) -> float:
        return -score(lead.family, dict(zip(keys, genes.tolist(), strict=True)))

    differential_evolution(
        cost, [(0, 1)] * len(keys), strategy=_trial, init=population, tol=0, polish=False, rng=random
    )


def _trial(candidate: int, population: FloatArray, rng: np.random.Generator) -> FloatArray:
    """The usual differential step follows ridges. It cannot cross the flat stretches of a gene, and mutation can."""
    best, (one, other) = population[0], population[rng.choice(len(population), 2, replace=False)]
    if rng.random() < 0.25:
        return (best + rng.uniform(0.3, 1.2) * (one - other)).clip(0, 1)
    return _mutated(best if rng.random() < 0.7 else population[candidate], rng)


def _mutated(genes: FloatArray, random: np.random.Generator) -> FloatArray:
    """A few genes are shaken, drawn afresh, or set to the middle or an end of their range."""
    genes = genes.copy()
    for at in random.integers(len(genes), size=random.geometric(0.5)):
        shaken = genes[at] + random.normal(0, [0.02, 0.06, 0.15])
        genes[at] = random.choice([*shaken, *random.random(3), random.integers(3) / 2])
    return genes.clip(0, 1)


def _with_least_sizes(space: Space, candidate: Candidate, witness: Witness) -> Witness:
    """A score cannot tell the slightest violation from noise or a tie, and exact arithmetic can."""
    found, deadline = [witness], time.time() + _GRACE

    def still_fails(other: Candidate) -> bool:
        if time.time() < deadline and (smaller := confirm(space, other, _QUICK, None)) and refutes(smaller):
            found.append(smaller)
            return True
        return False

    least_sizes(space, candidate, still_fails)
    return found[-1]


def _confirmed(space: Space, lead: Lead, scorer: Scorer, task: Task, seed: int) -> list[Witness]:
    """The simplest first. Shrinking leaves a violation that is barely one, so the large one is kept too."""
    candidate = space.candidate(lead.family, lead.genes)
    if lead.score <= 0:
        return [each for each in [confirm(space, candidate, _QUICK, seed)] if each]

    deadline = max(task.deadline, time.time() + _GRACE)

    def simpler(floor: float) -> Candidate:
        # Where one violation has proved out of reach, the next mostly is too, unless its runs merge.
        limit = scorer.spent + _SIMPLIFYING / (8 if task.doubted and not lead.family.lattice else 1)

        def still_fails(other: Candidate) -> bool:
            return scorer.spent < limit and time.time() < deadline and scorer(other) > floor

        return simplify(space, candidate, still_fails)

    largest = confirm(space, candidate, _THOROUGH // 4, seed)
    if not refutes(largest) and time.time() < deadline:
        candidate = simpler(lead.score / 2)
        largest = confirm(space, candidate, _THOROUGH // 2, seed + 1)
    simple = simpler(min(lead.score / 2, 2 * TIGHT))
    simplest = confirm(space, simple, _THOROUGH, seed + 2) if simple is not candidate else largest
    if refutes(largest) and not refutes(simplest) and (simple := simpler(lead.score / 3)) is not candidate:
        simplest = confirm(space, simple, _THOROUGH, seed + 3)  # the slightest violation was lost in the noise
    if simplest and refutes(simplest) and simplest.result.exact:
        simplest = _with_least_sizes(space, simple, simplest)
    witnesses = [each for each in dict.fromkeys((simplest, largest)) if each]
    if any(each.result.exact and not refutes(each) for each in witnesses):  # so floats mislead here
        return [each for each in witnesses if each.result.exact or refutes(each)]
    answered = any(each.result.exact or (each.result.runs or 0) >= PROBING_RUNS for each in witnesses)
    return witnesses if answered or task.doubted else [*witnesses, *filter(None, [probe(space, candidate, seed + 4)])]
