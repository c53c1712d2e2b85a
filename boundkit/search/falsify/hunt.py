"""Hunts for a counterexample. It reads the claim and its conditions, never an id or a stored witness."""

from __future__ import annotations

import math
import time
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, Executor
from contextlib import closing
from itertools import count

from boundkit.binding.constants import valid_ranges
from boundkit.checking.check import require_count
from boundkit.errors import ConditionError, InputError
from boundkit.notation.parsing import Typed
from boundkit.parallel.executors import worker_count
from boundkit.parallel.pipeline import in_order
from boundkit.problems.losses.base import Loss
from boundkit.proving.effort import Effort, Progress
from boundkit.proving.sized.deciding import witness_within
from boundkit.search.falsify.confirming import casts_doubt, refutes
from boundkit.search.falsify.leads import Errand, Leads
from boundkit.search.falsify.margins import BLANK
from boundkit.search.falsify.outcome import Search
from boundkit.search.falsify.starts import Starts
from boundkit.search.falsify.tasks import Report, Task, perform
from boundkit.search.space.candidates import Space
from boundkit.search.space.families import Family
from boundkit.search.space.origin import Start, read_origin
from boundkit.search.space.ranges import read_ranges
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
    start: Start | None = None,
    ranges: Mapping[str, Typed] | None = None,
    progress: Progress | None = None,
) -> Search:
    """Maximise the violation over losses, data, start, samples, sizes and parameters, until one is confirmed.

    `loss` keeps the search to one loss, and `ranges` keeps parameters between two values or at one. `start` is a
    problem, a witness or a witness file to begin from. Compiling does not count towards `seconds`. Ctrl-C or a lost
    cluster ends the search early, "inconclusive", with the best so far.
    """
    statement = catalogue.with_claim(theorem, "refute")
    Effort(seconds)  # refuses what is no time
    if loss is not None and not isinstance(loss, Loss):
        raise InputError(f"{loss!r} is not a loss. Write one such as loss=bk.losses.Logistic().")
    require_count("seed", seed, least=0)
    origin = None if start is None else read_origin(statement, start)
    hunt = _Hunt(Space(statement, loss, read_ranges(statement, ranges), origin), float(seconds), int(seed))
    interrupted, trouble = False, ""
    try:
        with closing(in_order(perform, hunt.space, hunt.tasks(), worker_count(workers), executor, True)) as reports:
            for report in reports:
                hunt.learn(report)
                # A problem is the plainer witness, so tables wait. But a solver cannot be stopped at the deadline.
                if hunt.violations or (hunt.spent > min(seconds / 2, 20) and hunt.tabulate()):
                    break
                if progress:
                    ratio = hunt.nearest and hunt.nearest.result.ratio
                    label = "searching" if ratio is None else f"largest ratio {ratio:.4g}"
                    progress(min(hunt.spent, seconds), seconds, label)
            else:
                hunt.tabulate()
    except KeyboardInterrupt:
        interrupted = True
    except (BrokenExecutor, ConnectionError, MemoryError) as error:
        trouble = str(error) or "The memory ran out."
    return hunt.outcome(interrupted, trouble)


class _Hunt:
    """All that the tasks have found so far."""

    def __init__(self, space: Space, seconds: float, seed: int) -> None:
        self.space, self._seconds, self._seed, self._started = space, seconds, seed, time.time()
        self.violations: list[Witness] = []  # the simplest first
        self.nearest: Witness | None = None  # where the claim holds most narrowly
        self._doubts: list[Witness] = []
        self._scored, self._largest_size = Counter[Family](), 1
        self._compiled: dict[Hashable, float] = defaultdict(float)  # seconds, by worker
        self._moves, self._may_tabulate = Starts(space, (seed,)), space.loss is None
        self._leads = Leads(self._moves.random, space.families)
        if space.origin:
            self._require_assumptions()

    def _require_assumptions(self) -> None:
        problem = self.space.problem(self._moves.at_origin())
        sample = (self.space.origin and self.space.origin.sample) or range(problem.size)
        try:
            valid_ranges(self.space.theorem, problem, sample, len(sample))
        except ConditionError as error:
            raise ConditionError(f"The search cannot start from this problem. {error}") from None

    @property
    def _compiling(self) -> float:
        return max(self._compiled.values(), default=0.0)

    @property
    def spent(self) -> float:
        return time.time() - self._started - self._compiling

    def tasks(self) -> Iterator[Task]:
        grace = min(self._seconds / 20, 3)
        for number in count():
            deadline = self._started + self._compiling + self._seconds - grace / 2
            if number and time.time() > deadline:
                return
            own = self.space.origin and number == 0
            errand = Errand("climb", self._moves.at_origin()) if own else self._leads.next(number)
            record = _score(self.nearest) if self.nearest else -math.inf
            yield Task((self._seed, number), errand, record, deadline, grace, bool(self._doubts))

    def learn(self, report: Report) -> None:
        self._scored += report.scored
        self._largest_size = max(self._largest_size, report.largest_size)
        self._compiled[report.worker] += report.compiling
        self._leads.learn(report.leads, report.revisited, report.findings)
        self.violations, others = (
            [Witness.of(self.space.theorem, each.problem, each.result) for each in found]  # not a worker's copy of it
            for found in (report.findings.violations, report.findings.others)
        )
        self._doubts += filter(casts_doubt, others)
        holding = [each for each in (self.nearest, *others) if each and each.result.verdict == "holds"]
        self.nearest = max(holding, key=_score, default=None)

    def tabulate(self) -> bool:
        """Whether the true worst case at some small size refutes the claim. It is looked at once."""
        if self._may_tabulate:
            self._may_tabulate, at = False, {name: each.low for name, each in self.space.ranges.items()}
            effort = Effort(min(self._seconds / 10, 4))
            self.violations = [*filter(None, [witness_within(self.space.theorem, at, effort)])]
        return bool(self.violations)

    def outcome(self, interrupted: bool, trouble: str) -> Search:
        theorem, violations = self.space.theorem, self.violations
        if not (self._scored or violations or interrupted or trouble):
            within = " within the ranges" * bool(self.space.ranges)
            raise InputError(
                f"No instance that was tried meets the conditions of {theorem.id}{within}, so nothing was searched."
            )
        simplest, largest = next(iter(violations), None), max(violations, key=_score, default=self.nearest)
        doubt = None if violations else max(self._doubts, key=_score, default=None)
        how = self._scored, self.spent, self._seed, interrupted
        return Search(theorem, simplest, largest, *how, doubt, trouble, self._compiling, self._largest_size)


def _score(witness: Witness) -> float:
    lhs, rhs = witness.result.lhs.value, witness.result.rhs.value
    score = (lhs - rhs) / (abs(lhs) + abs(rhs)) if lhs or rhs else BLANK
    return score if math.isfinite(score) else 1.0 if refutes(witness) else -1.0
