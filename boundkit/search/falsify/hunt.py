"""Hunts for a counterexample. It reads the claim and its conditions, never an id or a stored witness."""

from __future__ import annotations

import math
import numbers
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import closing
from itertools import count

import numpy as np

from boundkit.checking.check import require_count
from boundkit.errors import InputError
from boundkit.parallel.executors import worker_count
from boundkit.parallel.pipeline import in_order
from boundkit.problems.losses.kinds import Loss
from boundkit.proving.effort import Effort
from boundkit.proving.sized.deciding import witness_within
from boundkit.search.falsify.confirming import casts_doubt, refutes
from boundkit.search.falsify.leads import Leads
from boundkit.search.falsify.outcome import Search
from boundkit.search.falsify.scoring import BLANK
from boundkit.search.falsify.tasks import Task, perform
from boundkit.search.space.candidates import Space
from boundkit.search.space.families import Family
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem
from boundkit.witnesses.witness import Witness


def falsify(
    theorem: Theorem | str,
    seconds: float = 60,
    seed: int = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    *,
    loss: Loss | None = None,
    progress: Callable[[float, float, str], None] | None = None,
) -> Search:
    """Maximise the violation over losses, data, start, samples, sizes and parameters, until one is confirmed.

    `loss` keeps the search to one loss. Ctrl-C or a lost cluster ends it early, "inconclusive", with the best so far.
    """
    statement = catalogue.theorem(theorem)
    if statement.claim is None:
        raise InputError(f"{statement.id} is for display only: it has no explicit constants to refute.")
    if not isinstance(seconds, numbers.Real) or not 0 < float(seconds) < math.inf:
        raise InputError(f"`seconds` is a positive number, not {seconds!r}.")
    if loss is not None and not isinstance(loss, Loss):
        raise InputError(f"{loss!r} is not a loss. Write one such as loss=bk.losses.Logistic().")
    require_count("seed", seed, least=0)
    started, space = time.time(), Space(statement, loss)
    leads = Leads(space.families, np.random.default_rng(seed))
    tabulating = 0 if loss else min(seconds / 10, 6)  # kept for the end, since a `Problem` is the plainer witness
    deadline = started + seconds - min(seconds / 20, 2) - tabulating
    violations: list[Witness] = []  # the simplest first
    nearest: list[Witness] = []  # where the claim holds most narrowly
    doubts: list[Witness] = []
    scored: Counter[Family] = Counter()
    interrupted, trouble = False, ""

    def tasks() -> Iterator[Task]:
        for number in count():
            if time.time() > deadline and number:
                return
            record = max(map(_score, nearest), default=-math.inf)
            yield Task((seed, number), leads.next(number), record, deadline, bool(doubts))

    try:
        with closing(in_order(perform, space, tasks(), worker_count(workers), executor)) as reports:
            for report in reports:
                scored += report.scored
                found = [Witness.of(statement, each.problem, each.result) for each in report.witnesses]
                if violations := [*filter(refutes, found)]:
                    break
                leads.learn(report)
                doubts += filter(casts_doubt, found)
                nearest += [each for each in found if each.result.verdict == "holds"]
                nearest = sorted(nearest, key=_score)[-1:]
                if progress:
                    ratio = nearest[0].result.ratio if nearest else None
                    label = "searching" if ratio is None else f"largest ratio {ratio:.4g}"
                    progress(min(time.time() - started, seconds), seconds, label)
        if tabulating and not violations:
            violations = [*filter(None, [witness_within(statement, {}, Effort(tabulating))])]
    except KeyboardInterrupt:
        interrupted = True
    except (BrokenExecutor, ConnectionError, MemoryError) as error:
        trouble = str(error) or "The memory ran out."
    if not (scored or violations or interrupted or trouble):
        raise InputError(f"No instance that was tried meets the conditions of {statement.id}, so nothing was searched.")
    simplest, largest = next(iter(violations), None), max(violations or nearest, key=_score, default=None)
    doubt = None if violations else max(doubts, key=_score, default=None)
    return Search(statement, simplest, largest, scored, time.time() - started, seed, interrupted, doubt, trouble)


def _score(witness: Witness) -> float:
    lhs, rhs = witness.result.lhs.value, witness.result.rhs.value
    score = (lhs - rhs) / (abs(lhs) + abs(rhs)) if lhs or rhs else BLANK
    return score if math.isfinite(score) else 1.0 if refutes(witness) else -1.0
