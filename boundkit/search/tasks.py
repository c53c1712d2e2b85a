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

_EXPLORING, _CLIMBING, _SIMPLIFYING = 150, 500, 600  # cheap scores that each may take
_QUICK, _THOROUGH = 15_000, 200_000  # exact work to confirm a ratio, and a violation
_POPULATION = 14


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

    def score(family: Family, genes: Mapping[Key, float]) -> float:
        found = scorer(space.candidate(family, genes))
        report.scored[family] += found > HOPELESS
        if found > (best[family].score if family in best else HOPELESS):
            best[family] = Lead(family, genes, found)
        if scorer.spent > (_CLIMBING if task.lead else _EXPLORING) or (
            time.time() > task.deadline and (scorer.scored >= 8 or task.lead)
        ):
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
    report.leads = sorted(best.values(), key=lambda lead: -lead.score)[:4]
    if report.leads and report.leads[0].score > min(task.record, 0):
        _confirm(space, report.leads[0], scorer, report, task, int(random.integers(2**31)))
    return report


def _climb(space: Space, lead: Lead, score: Callable[..., float], random: np.random.Generator) -> None:
    """The first population holds the lead, and copies of it with some genes shaken or drawn afresh."""
    keys = list(space.gene_scales(lead.family))
    origin = np.array([lead.genes.get(key, random.random()) for key in keys])
    shape = _POPULATION, len(keys)
    fresh = random.random(shape) < random.choice([0.1, 0.25, 0.6])
    population = np.where(fresh, random.random(shape), origin + random.normal(0, random.choice([0.02, 0.08]), shape))
    population[0] = origin

    def cost(genes: np.ndarray) -> float:
        return -score(lead.family, dict(zip(keys, genes.tolist(), strict=True)))

    differential_evolution(
        cost,
        [(0, 1)] * len(keys),
        init=population.clip(0, 1),
        recombination=random.choice([0.3, 0.7]),
        tol=0,
        polish=False,
        rng=random,
    )


def _confirm(space: Space, lead: Lead, scorer: Scorer, report: Report, task: Task, seed: int) -> None:
    candidate = space.candidate(lead.family, lead.genes)
    if lead.score <= 0:
        report.witnesses = [each for each in [confirm(space, candidate, _QUICK, seed)] if each]
        return
    largest, scorer.spent = confirm(space, candidate, _THOROUGH // 4, seed), 0

    def still_fails(other: Candidate) -> bool:
        return (
            scorer.spent < _SIMPLIFYING and time.time() < task.deadline and scorer(other) > min(lead.score / 2, 0.002)
        )

    simple = simplify(space, candidate, still_fails)
    simplest = confirm(space, simple, _THOROUGH, seed + 1) if simple is not candidate or not largest else None
    report.witnesses = [each for each in (simplest, largest) if each]
    report.unconfirmed = not any(each.result.verdict == "violated" for each in report.witnesses)
