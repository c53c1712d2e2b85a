"""The pieces of a search that workers run: exploring at random, and climbing by differential evolution."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import differential_evolution

from boundkit.search.confirming import confirm
from boundkit.search.families import Family, Key
from boundkit.search.scoring import HOPELESS, Scorer
from boundkit.search.simplifying import simplify
from boundkit.search.space import Candidate, Space
from boundkit.search.witness import Witness

_EXPLORING, _CLIMBING, _SIMPLIFYING = 150, 400, 400  # cheap scores that each may take
_QUICK, _THOROUGH = 15_000, 200_000  # exact work to confirm a ratio, and a violation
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


@dataclass
class Report:
    leads: list[Lead] = field(default_factory=list)
    witnesses: list[Witness] = field(default_factory=list)  # of violations, the simplest first
    scored: Counter[Family] = field(default_factory=Counter)
    unconfirmed: bool = False  # the best lead seemed to break the claim, and that could not be confirmed


class _Enough(Exception):
    pass


def perform(space: Space, task: Task) -> Report:
    random, report = np.random.default_rng(task.seed), Report()
    scorer = Scorer(space, task.seed, patience=4 if task.seed[-1] % 4 == 3 else 1)
    best: dict[Family, Lead] = {}
    stalls_at, level = _STALL, HOPELESS

    def score(family: Family, genes: Mapping[Key, float]) -> float:
        nonlocal stalls_at, level
        before, found = scorer.scored, scorer(space.candidate(family, genes))
        if headway(level, found):
            stalls_at, level = scorer.scored + _STALL, found
        report.scored[family] += scorer.scored - before
        if found > (best[family].score if family in best else HOPELESS):
            best[family] = Lead(family, genes, found)
        if scorer.spent > (_CLIMBING if task.lead else _EXPLORING) or (
            time.time() > task.deadline and (scorer.scored >= 8 or task.lead)
        ):
            raise _Enough
        if task.lead and (scorer.scored > stalls_at or found > _PLENTY):
            raise _Enough
        return found

    try:
        while task.lead is None:
            family = Family.draw(random, space.loss)
            for _ in range(4):
                if score(family, {key: random.random() for key in space.gene_scales(family)}) == HOPELESS:
                    break
        while True:
            _climb(
                space,
                max([task.lead, *best.values()], key=lambda each: each.score) if best else task.lead,
                score,
                random,
            )
    except _Enough:
        pass
    by_niche = {lead.family.niche: lead for lead in sorted(best.values(), key=lambda lead: lead.score)}
    report.leads = sorted(by_niche.values(), key=lambda lead: -lead.score)
    if report.leads and report.leads[0].score > min(task.record, 0):
        _confirm(space, report.leads[0], scorer, report, task, int(random.integers(2**31)))
    return report


def headway(before: float, after: float) -> bool:
    """Whether the ratio grew by a tenth, or closed a tenth of its distance from 1, or went past 1."""
    if after > -TIGHT:
        return after > max(1.1 * before, TIGHT) or before <= -TIGHT
    return after > before and (after + 1 > 1.1 * (before + 1) or after > 0.9 * before)


def _climb(space: Space, lead: Lead, score: Callable[..., float], random: np.random.Generator) -> None:
    keys = list(space.gene_scales(lead.family))
    origin = np.array([lead.genes.get(key, random.random()) for key in keys])
    population = np.array([origin, *(_mutated(origin, random) for _ in range(_POPULATION - 1))])

    def cost(genes: np.ndarray) -> float:
        return -score(lead.family, dict(zip(keys, genes.tolist(), strict=True)))

    differential_evolution(
        cost, [(0, 1)] * len(keys), strategy=_trial, init=population, tol=0, polish=False, rng=random
    )


def _trial(candidate: int, population: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The usual differential step follows ridges. It cannot cross the flat stretches of a gene, and mutation can."""
    best, (one, other) = population[0], population[rng.choice(len(population), 2, replace=False)]
    if rng.random() < 0.25:
        return (best + rng.uniform(0.3, 1.2) * (one - other)).clip(0, 1)
    return _mutated(best if rng.random() < 0.7 else population[candidate], rng)


def _mutated(genes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A few genes are shaken, drawn afresh, or set to the middle or an end of their range."""
    genes = genes.copy()
    for at in random.integers(len(genes), size=random.geometric(0.5)):
        shaken = genes[at] + random.normal(0, [0.02, 0.06, 0.15])
        genes[at] = random.choice([*shaken, *random.random(3), random.integers(3) / 2])
    return genes.clip(0, 1)


def _confirm(space: Space, lead: Lead, scorer: Scorer, report: Report, task: Task, seed: int) -> None:
    candidate = space.candidate(lead.family, lead.genes)
    if lead.score <= 0:
        report.witnesses = [each for each in [confirm(space, candidate, _QUICK, seed)] if each]
        return

    def simpler(start: Candidate, floor: float) -> Candidate:
        limit = scorer.spent + _SIMPLIFYING
        return simplify(
            space, start, lambda other: scorer.spent < limit and time.time() < task.deadline and scorer(other) > floor
        )

    # Shrinking leaves a violation that is barely one, so the large one is kept too.
    largest = confirm(space, candidate, _THOROUGH // 4, seed)
    if not _violated(largest) and time.time() < task.deadline:
        candidate = simpler(candidate, lead.score / 2)
        largest = confirm(space, candidate, _THOROUGH // 2, seed + 1)
    simple = simpler(candidate, min(lead.score / 2, 2 * TIGHT))
    simplest = confirm(space, simple, _THOROUGH, seed + 2) if simple is not candidate else None
    report.witnesses = [each for each in (simplest, largest) if each]
    report.unconfirmed = not any(map(_violated, report.witnesses))


def _violated(witness: Witness | None) -> bool:
    return witness is not None and witness.result.verdict == "violated"
