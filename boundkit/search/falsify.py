"""Hunts for a counterexample. It reads the claim and its conditions, never an id or a stored witness."""

from __future__ import annotations

import math
import numbers
import signal
import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, Literal

import numpy as np

from boundkit.checking.check import require_count
from boundkit.engines.parallel import submitting, worker_count
from boundkit.errors import InputError
from boundkit.problems.losses import Loss
from boundkit.search.families import Family
from boundkit.search.leads import Leads
from boundkit.search.space import LARGEST_SIZE, Space
from boundkit.search.tasks import Report, Task, perform
from boundkit.search.witness import Witness
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem

_IN_FLIGHT = 4  # tasks at least; with up to this many workers, a seed always takes the same path


@dataclass(frozen=True)
class Search:
    """What `falsify` found. "survived" is evidence, never a proof."""

    theorem: Theorem
    verdict: Literal["refuted", "survived"]
    witness: Witness | None  # the simplest violation
    largest: Witness | None  # where the largest ratio was confirmed, whether or not it is a violation
    searched: str
    candidates: int  # that met the assumptions and the conditions
    seconds: float
    seed: int
    interrupted: bool = False

    @property
    def ratio(self) -> float | None:
        """The largest confirmed lhs/rhs. None if there is none, as where the right side is not positive."""
        return None if self.largest is None else self.largest.result.ratio

    def to_json(self) -> dict[str, Any]:
        places = {name: getattr(self, name) for name in ("witness", "largest")}
        plain = {
            name: getattr(self, name)
            for name in ("verdict", "searched", "candidates", "seconds", "seed", "interrupted")
        }
        results = {f"{name}_result": each and each.result.to_json() for name, each in places.items()}
        ratio = results["largest_result"] and results["largest_result"]["ratio"]
        return {
            "theorem": self.theorem.id,
            **plain,
            "ratio": ratio,
            **{name: each and each.to_json() for name, each in places.items()},
            **results,
        }

    def __str__(self) -> str:
        lines = [f"{self.theorem.id}: {self.verdict} after {self.seconds:.0f} s" + " (interrupted)" * self.interrupted]
        ratio = "" if self.ratio is None else f", ratio {self.ratio:.6g}"
        if self.witness is not None:
            lines += [
                f"Simplest violation: {self.witness}"
                if self.largest is not self.witness
                else f"Violation{ratio}: {self.witness}"
            ]
        if self.largest is not self.witness:
            lines += [f"{'Largest violation' if self.witness else 'Nearest to a violation'}{ratio}: {self.largest}"]
        caveat = "" if self.witness else " That is evidence, not a proof."
        return "\n\n".join([*lines, f"Searched {self.searched}.{caveat}"])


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

    `loss` keeps the search to one loss. Ctrl-C ends the search early, with the best so far.
    """
    statement = catalogue.theorem(theorem)
    if statement.claim is None:
        raise InputError(f"{statement.id} is for display only: it has no explicit constants to refute.")
    if not isinstance(seconds, numbers.Real) or not 0 < float(seconds) < math.inf:
        raise InputError(f"`seconds` is a positive number, not {seconds!r}.")
    if loss is not None and not isinstance(loss, Loss):
        raise InputError(f"{loss!r} is not a loss. Write one such as loss=bk.losses.Logistic().")
    require_count("seed", seed, least=0)
    started, leads = time.time(), Leads(np.random.default_rng(seed))
    deadline = started + seconds - min(seconds / 20, 2)
    found: list[Witness] = []
    scored: Counter[Family] = Counter()
    interrupted = False

    def tasks() -> Iterator[Task]:
        for number in count():
            if time.time() > deadline and number:
                return
            yield Task((seed, number), leads.next(number), max(map(_score, found), default=-math.inf), deadline)

    try:
        with closing(_reports(Space(statement, loss), tasks(), worker_count(workers), executor)) as reports:
            for report in reports:
                leads.learn(report)
                scored += report.scored
                found += [Witness.of(statement, each.problem, each.result) for each in report.witnesses]
                if any(each.result.verdict == "violated" for each in found):
                    break
                found = sorted(found, key=_score)[-1:]
                if progress:
                    ratio = found[0].result.ratio if found else None
                    progress(
                        min(time.time() - started, seconds),
                        seconds,
                        "searching" if ratio is None else f"largest ratio {ratio:.4g}",
                    )
    except KeyboardInterrupt:
        interrupted = True
    if not scored and not interrupted:
        raise InputError(f"No instance that was tried meets the conditions of {statement.id}, so nothing was searched.")
    violations = [each for each in found if each.result.verdict == "violated"]
    largest = max(violations or found, key=_score, default=None)
    simplest = violations[0] if violations else None
    verdict: Any = "refuted" if violations else "survived"
    return Search(
        statement,
        verdict,
        simplest,
        largest,
        _searched(scored),
        scored.total(),
        time.time() - started,
        seed,
        interrupted,
    )


def _score(witness: Witness) -> float:
    lhs, rhs = witness.result.lhs.value, witness.result.rhs.value
    score = (lhs - rhs) / (abs(lhs) + abs(rhs)) if lhs or rhs else -1.9
    return score if math.isfinite(score) else 1.0 if witness.result.verdict == "violated" else -1.0


def _searched(scored: Counter[Family]) -> str:
    if not scored:
        return "nothing"
    kinds = sorted({each.loss if isinstance(each.loss, str) else repr(each.loss) for each in scored})
    dimension = 64 if any(each.symmetric for each in scored) else max(each.d for each in scored)
    return (
        f"{scored.total():,} instances from {len(scored):,} families of problems (losses: {', '.join(kinds)}), "
        f"drawn with up to {dimension} dimensions and {LARGEST_SIZE:,} steps, and step sizes over eight decades"
    )


def _reports(space: Space, tasks: Iterator[Task], workers: int, executor: Executor | None) -> Generator[Report]:
    """The reports in order. A task is made when the report a fixed distance before it is in, whoever runs them."""
    with ExitStack() as stack:
        if executor is None and workers > 1:
            import loky

            # Scoring holds the GIL, so the search needs processes. Ctrl-C is for the caller alone.
            deaf = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
            pool: Any = loky.ProcessPoolExecutor(workers, **deaf)
            executor = pool
            stack.callback(pool.shutdown, kill_workers=True)
        if executor is not None:
            submit = stack.enter_context(submitting(perform, space, executor))
        pending: deque[Callable[[], Report]] = deque()
        for task in tasks:
            pending.append(submit(task) if executor else partial(perform, space, task))
            if len(pending) >= max(workers, _IN_FLIGHT):
                yield pending.popleft()()
        while pending:
            yield pending.popleft()()
