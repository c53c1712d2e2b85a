"""Checks every statement on real data, replays the stored counterexamples, and verifies the stored proofs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cache, partial
from typing import Literal

from boundkit.checking.check import check
from boundkit.checking.result import Result
from boundkit.errors import LimitError
from boundkit.notation.operators import worst
from boundkit.problems.losses.kinds import Huber, LeastSquares, Logistic
from boundkit.problems.problem import Problem
from boundkit.proving.proof import Proof
from boundkit.proving.verify import stored_proof
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem
from boundkit.witnesses.witness import Witness

Status = Literal["refuted", "no counterexample found", "display only"]

# Each statement is checked on the first of these on which it can be decided.
_REAL: list[Callable[[], Problem]] = [
    partial(Problem.from_dataset, "breast_cancer", Logistic(), normalize=True),
    partial(Problem.from_dataset, "diabetes", Huber(50), normalize=True),
    partial(Problem.from_dataset, "breast_cancer", Logistic(), normalize=True, ridge="1/10"),
    partial(Problem.from_dataset, "diabetes", Huber(50), normalize=True, ridge="1/10", box=(-500, 500)),
]
_STAND_INS: list[Callable[[], Problem]] = [
    partial(Problem, [[1], ["9/10"]], [1, -1], LeastSquares(), start=[2]),
    partial(Problem, [[1], ["9/10"]], [1, -1], LeastSquares(), start=[2], box=(-3, 3)),
    partial(Problem, [[1, 0], ["3/5", "4/5"]], [1, "-1/2"], Huber("1/2")),
]
_SAMPLE_SIZE = 200  # unless the conditions ask for another
_RUNS = (128, 2048)


@dataclass(frozen=True)
class Finding:
    """What an audit learnt of one statement."""

    theorem: Theorem
    check: Result | None = None  # on data
    stand_in: bool = False  # no real problem met the assumptions, so the check is on a small one
    witness: Witness | None = None
    replay: Result | None = None
    proof: Proof | None = None  # what its stored certificate shows, verified afresh

    @property
    def status(self) -> Status:
        if self.theorem.claim is None:
            return "display only"
        refuted = any(each is not None and each.verdict == "violated" for each in (self.check, self.replay))
        return "refuted" if refuted else "no counterexample found"

    @property
    def repair(self) -> str | None:
        found = catalogue.repair_of(self.theorem)
        return None if found is None else found.id

    @property
    def expected(self) -> bool:
        """Whether it came out as the catalogue says. A statement that could not be decided did not."""
        if self.proof is not None and (self.proof.verdict != "proved" or self.status == "refuted"):
            return False
        if self.replay is not None:
            return self.replay.verdict == "violated"
        return self.check is None or self.check.verdict == "holds"


def audit(
    theorems: Iterable[Theorem | str] | None = None,
    seed: int = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[float, float, str], None] | None = None,
) -> list[Finding]:
    """One finding for each statement; by default, for the whole catalogue. `progress` gets (done, total, id)."""
    statements = [each.theorem for each in catalogue.select(theorems).selected]
    checking = partial(check, seed=seed, workers=workers, executor=executor)
    built = cache(lambda make: make())
    findings: list[Finding] = []
    for statement in statements:
        if progress:
            progress(len(findings), len(statements), statement.id)
        if statement.claim is None:
            findings.append(Finding(statement))
            continue
        result = _first_decided(statement, map(built, _REAL), checking)
        stand_in = result.verdict == "inapplicable"
        if stand_in:
            result = _first_decided(statement, map(built, _STAND_INS), checking)
        witness = None if statement.witness is None else Witness.load(statement.witness, statement)
        replayed = None if witness is None else witness.replay(workers, executor)
        findings.append(Finding(statement, result, stand_in, witness, replayed, stored_proof(statement)))
    return findings


def _first_decided(theorem: Theorem, problems: Iterable[Problem], checking: Callable[..., Result]) -> Result:
    results = []
    for result in (result for problem in problems for result in _attempts(theorem, problem, checking)):
        if result.verdict in ("holds", "violated"):
            return result
        results.append(result)
    return min(results, key=lambda each: each.verdict == "inapplicable")


def _attempts(theorem: Theorem, problem: Problem, checking: Callable[..., Result]) -> Iterator[Result]:
    if theorem.claim.has(worst):  # no sample can confirm a worst case, so take a run short enough to enumerate
        short = {name: size for name, size in (("n", 8), ("t", 2)) if name in theorem.parameters}
        try:
            yield checking(theorem, problem, short, exact=True)
        except LimitError:
            yield checking(theorem, problem, short, exact=False, runs=_RUNS[0])
        return
    real = bool(problem.name)
    for at in [{"n": _SAMPLE_SIZE}, {}] if real and "n" in theorem.parameters else [{}]:
        for runs in _RUNS:
            yield (result := checking(theorem, problem, at, exact=False if real else None, runs=runs))
            if result.verdict == "inapplicable":
                break
