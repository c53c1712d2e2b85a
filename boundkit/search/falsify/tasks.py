"""One piece of a search, as a worker runs it."""

from __future__ import annotations

import os
import threading
from collections import Counter
from dataclasses import dataclass

from numba.core.event import install_listener

from boundkit.search.falsify.climbing import Climber, headway, no_tamer
from boundkit.search.falsify.clock import Clock
from boundkit.search.falsify.confirming import Confirmer, Findings
from boundkit.search.falsify.moves import Moves
from boundkit.search.falsify.scoring import TIGHT, Lead, Scorer
from boundkit.search.space.candidates import Candidate, Space
from boundkit.search.space.families import Family

_EXPLORING, _CLIMBING, _WIDENING = 40, 50, 15  # cheap scores that each may take


@dataclass(frozen=True)
class Task:
    """Climb from a candidate, or explore if there is none."""

    seed: tuple[int, int]  # the search's, and the task's number
    candidate: Candidate | None
    record: float  # the score of the largest ratio confirmed so far
    deadline: float  # by the wall clock
    grace: float  # seconds after it, for confirming
    doubted: bool  # the search already holds a violation that it could not confirm


@dataclass(frozen=True)
class Report:
    leads: list[Lead]  # the best of each kind, in order
    findings: Findings
    scored: Counter[Family]
    largest_size: int
    compiling: float  # seconds
    worker: tuple[int, int]


def perform(space: Space, task: Task) -> Report:
    """The task's leads, with witnesses if the best of them beats the record."""
    clock, moves, number = Clock(task.deadline, task.grace), Moves(space, task.seed), task.seed[1]
    scorer = Scorer(space, task.seed, patience=4 if number % 5 == 4 and task.candidate else 1)
    climber, confirmer = Climber(scorer, moves, lambda: clock.left < 0), Confirmer(scorer, moves, clock, task.doubted)
    with install_listener("numba:compile", clock):
        findings = confirmer.at_origin() if space.origin and number == 0 else Findings()
        if not findings.violations and (number == 0 or clock.left > 0):
            lead = climber.score(task.candidate) if task.candidate else climber.explore(_EXPLORING)
            if task.candidate:
                lead = climber.climb(lead, _CLIMBING, no_tamer, enough=TIGHT)
            if (lead := max([lead, *climber.found.values()], key=lambda each: each.score)).score > 0:
                findings = confirmer.of_violation(climber.climb(lead, _WIDENING, no_tamer))
            elif _is_record(lead.score, task, clock):
                findings = confirmer.of_record(lead)
    leads = sorted(climber.found.values(), key=lambda each: -each.score)
    worker = os.getpid(), threading.get_ident()
    return Report(leads, findings, scorer.scored, scorer.largest_size, clock.compiling, worker)


def _is_record(score: float, task: Task, clock: Clock) -> bool:
    """A check is dear. So a small gain is confirmed only near the end, when no larger one is likely to follow."""
    if task.record < -1:
        return score >= -1
    late = clock.left < 6 * task.grace
    return score > task.record + TIGHT * (1 + score) if late else bool(task.candidate) and headway(task.record, score)
