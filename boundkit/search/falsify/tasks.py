"""One piece of a search, as a worker runs it."""

from __future__ import annotations

import os
import threading
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

from numba.core.event import install_listener

from boundkit.search.falsify.climbing import Climber, headway, no_tamer, still_tame
from boundkit.search.falsify.clock import Clock
from boundkit.search.falsify.confirming import Confirmer, Findings
from boundkit.search.falsify.leads import Errand
from boundkit.search.falsify.scoring import NEAR, TIGHT, Lead, Scorer
from boundkit.search.falsify.starts import Starts
from boundkit.search.space.candidates import Space
from boundkit.search.space.families import Family

_EXPLORING, _RESTING, _SWEEPING, _WIDENING = 50, 30, 12, 5.0  # cheap scores that each may take
# Scores that end the widening. A larger violation mostly costs more, but where runs could not tell, they need one.
_PLENTY, _AMPLE = 0.2, 0.7


@dataclass(frozen=True)
class Task:
    seed: tuple[int, int]  # the search's, and the task's number
    errand: Errand
    record: float  # the score of the largest ratio confirmed so far
    deadline: float  # by the wall clock
    grace: float  # seconds after it, for confirming
    doubted: bool  # the search already holds a violation that it could not confirm


@dataclass(frozen=True)
class Report:
    leads: list[Lead]  # the best of each kind, in order
    revisited: Lead | None  # where a climb began, scored on new runs
    findings: Findings
    scored: Counter[Family]
    largest_size: int
    compiling: float  # seconds
    worker: tuple[int, int]


def perform(space: Space, task: Task) -> Report:
    """The task's leads, with witnesses if the best of them beats the record."""
    clock, moves, number = Clock(task.deadline, task.grace), Starts(space, task.seed), task.seed[1]
    patience, ceiling = (4 if number % 5 == 4 else 1, 1) if task.errand.candidate else (1, 0.5)
    scorer = Scorer(space, task.seed, patience, ceiling, clock.sampling)
    climber, confirmer = Climber(scorer, moves, lambda: clock.left < 0), Confirmer(scorer, moves, clock, task.doubted)
    with install_listener("numba:compile", clock):
        findings = confirmer.at_origin() if space.origin and number == 0 else Findings()
        revisited, (way, candidate) = None, task.errand
        if not findings.violations and (number == 0 or clock.left > 0):
            revisited = replace(scorer(candidate), candidate=candidate) if candidate and way == "climb" else None
            lead, tame = _run(task.errand, climber, moves, min(15 + number // 2, 50)), way == "tame"
            if not tame:
                lead = max([lead, *climber.found.values()], key=lambda each: each.score)
            if lead.score > 0:
                scorer.ceiling = 1
                findings = confirmer.of_violation(_widened(lead, climber, task), tame)
            elif lead.unsure:
                findings = confirmer.of_unsure(lead, tame)
            elif _is_record(lead, task, clock):
                findings = confirmer.of_record(lead)
    leads = sorted(climber.found.values(), key=lambda each: -each.score)
    worker = os.getpid(), threading.get_ident()
    return Report(leads, revisited, findings, scorer.scored, scorer.largest_size, clock.compiling, worker)


def _run(errand: Errand, climber: Climber, moves: Starts, patience: float) -> Lead:
    """Where it ends. Later tasks have more `patience`: what is easy has been found by then."""
    way, candidate = errand
    if way == "explore":
        lead = climber.explore(moves.fresh, _EXPLORING)
        long = [each for each in climber.found.values() if each.niche.length > 1 and each.score < -NEAR]
        best = sorted(long, key=lambda each: (each.niche.length, each.score))[-2:]
        grown = (climber.extrapolate(each, no_tamer) for each in best if lead.score <= 0)
        return max([lead, *grown], key=lambda each: each.score)
    admits = still_tame if way == "tame" else no_tamer
    if candidate is None:  # at rest
        lead = climber.explore(moves.at_rest, _RESTING)
    elif way == "climb":
        lead = climber.score(candidate)
    elif way == "survey":
        lead = climber.explore(partial(moves.surveyed, candidate), _EXPLORING)
    else:
        lead = climber.explore(partial(moves.tamed if way == "tame" else moves.swept, candidate), _SWEEPING)
    return climber.climb(lead if way == "sweep" else climber.extrapolate(lead, admits), patience, admits, TIGHT)


def _widened(lead: Lead, climber: Climber, task: Task) -> Lead:
    """A violation with more to spare."""
    patience, enough = (3 * _WIDENING, _AMPLE) if task.doubted and not lead.boxed else (_WIDENING, _PLENTY)
    if not (lead.settled or lead.boxed) and lead.cost > 2:  # it will be confirmed on few runs
        patience, enough = 2 * _WIDENING * lead.cost, max(enough, (_PLENTY + _AMPLE) / 2)
    return climber.climb(lead, patience, still_tame if task.errand.way == "tame" else no_tamer, enough)


def _is_record(lead: Lead, task: Task, clock: Clock) -> bool:
    """A check is dear. So a small gain is confirmed only near the end, when no larger one is likely to follow."""
    score, is_cheap = lead.score, lead.cost < 2 or lead.settled
    if clock.left < 6 * task.grace:
        return score >= -1 and score > task.record + TIGHT * (1 + score)
    if task.record < -1:
        return score >= -1 and is_cheap
    return bool(task.errand.candidate) and headway(task.record, score) and (is_cheap or score > -0.1)
