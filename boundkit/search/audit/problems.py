"""Checks a statement on a problem that meets its assumptions: real data if any does, and else a small stand-in."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from random import Random
from typing import NamedTuple

from boundkit.checking.check import check
from boundkit.checking.result import Result
from boundkit.errors import LimitError, NotExact
from boundkit.notation.operators import worst
from boundkit.problems.losses.kinds import Hinge, Huber, LeastSquares, Logistic
from boundkit.problems.problem import Problem
from boundkit.problems.regularisers import L1
from boundkit.statements.assumptions import Composite, Smooth
from boundkit.statements.theorem import Theorem
from boundkit.witnesses.witness import Witness

_cancer = partial(Problem.from_dataset, "breast_cancer", normalize=True)
_diabetes = partial(Problem.from_dataset, "diabetes", normalize=True)
_KINKED = partial(_cancer, Hinge())
_REGULARISED = partial(_diabetes, LeastSquares(), ridge="1/10", regulariser=L1(1))
_REAL = [
    partial(_cancer, Logistic()),
    partial(_diabetes, Huber(50)),
    partial(_cancer, Logistic(), ridge="1/10"),
    partial(_diabetes, Huber(50), ridge="1/10", box=(-500, 500)),
    partial(_diabetes, LeastSquares(), ridge="1/10"),
]
_STAND_INS = [
    partial(Problem, [[1], ["9/10"]], [1, -1], LeastSquares(), start=[2]),
    partial(Problem, [[1], ["9/10"]], [1, -1], LeastSquares(), start=[2], box=(-3, 3)),
    partial(Problem, [[1, 0], ["3/5", "4/5"]], [1, "-1/2"], Huber("1/2")),
    partial(Problem, [[1, 0], ["3/5", "4/5"]], [1, "-1/2"], LeastSquares()),  # one point fits both
]
_SIZES = {"n": 50, "t": 50}  # unless the conditions ask for others
_STEPS_WITHOUT_NOISE = 10  # more would take a linear rate below rounding, and a tie is dear to break on real data
_SHORT_RUN = 4
_RUNS = (128, 2048)
_DRAWS = 20


class Checked(NamedTuple):
    witness: Witness  # the problem and the values, with the result
    stand_in: bool


def check_somewhere(theorem: Theorem, seed: int) -> Checked:
    """The first check that decides; failing that, one that applies; failing that, the first."""
    tried = []
    for checked in _checks(theorem, seed):
        if checked.witness.result.verdict in ("holds", "violated"):
            return checked
        tried.append(checked)
    if not tried:
        raise LimitError("Every problem that was tried is past a limit.")
    return min(tried, key=lambda each: (each.witness.result.verdict == "inapplicable", not each.stand_in))


def _checks(theorem: Theorem, seed: int) -> Iterator[Checked]:
    """A theorem that allows a regulariser or a kink meets one first."""
    kinds = {type(each) for each in theorem.assumes}
    allows_kinks = theorem.algorithm is not None and Smooth not in kinds
    fitting = [_REGULARISED] * (Composite in kinds) + [_KINKED] * allows_kinks
    for makers, stand_in in (([*fitting, *_REAL], False), (_STAND_INS, True)):
        for problem in map(_built, makers):
            with suppress(LimitError):
                for result in _attempts(theorem, problem, not stand_in, seed):
                    yield Checked(Witness.of(theorem, problem, result), stand_in)
    yield from (Checked(each, True) for each in _drawn(theorem, seed))


@cache
def _built(make: partial[Problem]) -> Problem:
    return make()


def _attempts(theorem: Theorem, problem: Problem, real: bool, seed: int) -> Iterator[Result]:
    checking = partial(check, theorem, problem, seed=seed, workers=1)
    if theorem.claim.has(worst):  # no sample can confirm a worst case, so take a run short enough to enumerate
        short = {name: size for name, size in (("n", 4), ("t", 2)) if name in theorem.parameters}
        try:
            yield checking(short, exact=True)
        except (LimitError, NotExact):
            yield checking(short, exact=False, runs=_RUNS[0])
        return
    sizes = {name: size for name, size in _SIZES.items() if real and name in theorem.parameters}
    if "t" in sizes and theorem.algorithm is not None and not theorem.algorithm.randomized:
        sizes["t"] = _STEPS_WITHOUT_NOISE
    sampling = partial(checking, exact=False if real else None)
    yield (result := _confirmed(sampling, sizes, _RUNS[0], seed))
    if result.verdict == "inapplicable" and sizes:
        yield (result := _confirmed(sampling, sizes := {}, _RUNS[0], seed))
    if result.verdict != "inapplicable" and "t" in theorem.parameters:  # a long run may end below rounding, or in noise
        yield _confirmed(sampling, {**sizes, "t": _SHORT_RUN}, _RUNS[0], seed)
    if result.verdict != "inapplicable" and (result.runs or 0) > 1:
        yield _confirmed(sampling, sizes, _RUNS[1], seed)


def _confirmed(sampling: partial[Result], at: Mapping[str, int], runs: int, seed: int) -> Result:
    """Among many checks one may be unlucky, so a sampled violation must come again on fresh runs."""
    result = sampling(at, runs=runs)
    return sampling(at, runs=4 * runs, seed=seed + 1) if result.verdict == "violated" and not result.exact else result


def _drawn(theorem: Theorem, seed: int) -> Iterator[Witness]:
    """A random instance that is built to meet the assumptions and the conditions, and on which the claim says much."""
    import hypothesis
    from hypothesis.errors import NoSuchExample, Unsatisfiable

    from boundkit.search.space.strategies import Arguments, instances

    decided: list[Witness] = []

    def enough(instance: Arguments) -> bool:
        with suppress(LimitError):
            result = check(theorem, **instance, runs=_RUNS[-1], seed=seed, workers=1)
            if result.verdict in ("holds", "violated"):
                decided.append(Witness.of(theorem, instance["problem"], result))
        return len(decided) >= 6

    settings = hypothesis.settings(
        max_examples=_DRAWS, database=None, deadline=None, phases=[hypothesis.Phase.generate]
    )
    with suppress(NoSuchExample, Unsatisfiable):
        hypothesis.find(instances(theorem), enough, settings=settings, random=Random(seed))
    yield from sorted(decided, key=lambda each: (each.result.verdict == "holds", -(each.result.ratio or 0)))
