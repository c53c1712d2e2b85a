"""Checks one theorem on one problem."""

from __future__ import annotations

import numbers
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import fields

from boundkit import limits
from boundkit.binding.setting import Setting
from boundkit.binding.values import Rows
from boundkit.checking.decide import Policy, Unanswered, decide
from boundkit.checking.result import Outcome, Result, Side
from boundkit.errors import ConditionError, InputError, LimitError
from boundkit.notation.operators import P_A, Measurement, P
from boundkit.notation.parsing import Typed
from boundkit.parallel.executors import worker_count
from boundkit.problems.problem import Problem
from boundkit.problems.storage import summary
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem

# Work that an exact answer may take unasked: at first, and where the runs leave the matter open.
_CHEAP, _WORTH_A_TRY = 50_000, 400_000
_ATTEMPTS = 4  # at choosing what is left open, so that the theorem applies and says something


def check(
    theorem: Theorem | str,
    problem: Problem,
    at: Mapping[str, Typed] | None = None,
    sample: Rows | None = None,
    ghost: Rows | None = None,
    exact: bool | None = None,
    runs: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Result:
    """Whether the theorem's claim holds on this problem, at these parameters.

    What `at` leaves out is chosen inside the conditions. `sample` and `ghost` give S and S′ as row numbers from 0,
    for a claim about a given sample. `exact=None` is exact where that is cheap, `exact=True` is exact or raises
    `LimitError`, and `exact=False` samples. Without `runs`, sampling goes on until it decides, for some seconds.
    """
    statement = catalogue.with_claim(theorem, "check")
    if not isinstance(problem, Problem):
        raise InputError(f"Expected a bk.Problem, not {type(problem).__name__}.")
    if not isinstance(at or {}, Mapping):
        raise InputError('`at` maps names to values, as in at={"n": 3}.')
    require_count("seed", seed, least=0)
    if runs is not None:
        require_count("runs", runs, least=1)
        limits.require("The number of runs", runs, limits.RUNS)
    if exact not in (None, True, False):
        raise InputError(f"`exact` is True, False or None, not {str(exact)[:40]!r}.")
    work = limits.EXACT_WORK if exact else _CHEAP if exact is None else 0
    policy = Policy(work, 0 if exact else runs, _WORTH_A_TRY, seed, worker_count(workers), executor)
    attempts: list[Result] = []
    for attempt in range(_ATTEMPTS):
        setting = Setting(statement, problem, at or {}, sample, ghost, attempt=attempt)
        try:
            attempts.append(result_of(setting, _outcome(setting, policy), seed))
        except LimitError:
            if not attempt:
                raise
            break
        if not (setting.is_open and _emptiness(statement, attempts[-1])):
            break
    return min(attempts, key=lambda result: _emptiness(statement, result))


def _outcome(setting: Setting, policy: Policy) -> Outcome:
    try:
        outcome = decide(setting, setting.instance(policy.seed), policy)
    except ConditionError as error:
        return Outcome("inapplicable", str(error))
    if isinstance(outcome, Unanswered) and outcome.refusal:
        raise outcome.refusal
    return outcome


def _emptiness(theorem: Theorem, result: Result) -> int:
    """How little a result says: 2 if it is inapplicable, 1 if it holds with 0 on every side that measures, else 0.

    Where a free point was chosen, one such side is enough.
    """
    sides = ((theorem.lhs, result.lhs), (theorem.rhs, result.rhs))
    measuring = [side for formula, side in sides if formula.has(Measurement) and not formula.has(P, P_A)]
    zeros = [_is_zero(side, result.exact) for side in measuring or (result.lhs, result.rhs)]
    idle = result.verdict == "holds" and (any if {"u", "v"} & set(result.chosen) else all)(zeros)
    return 2 if result.verdict == "inapplicable" else int(idle)


def _is_zero(side: Side, exact: bool) -> bool:
    """An exact side may be too small for a float."""
    return side.fraction == "0" if exact else side.value == 0


def result_of(setting: Setting, outcome: Outcome, seed: int) -> Result:
    sample, ghost = (None if rows is None else tuple(rows.tolist()) for rows in (setting.sample, setting.ghost))
    found = {each.name: getattr(outcome, each.name) for each in fields(Outcome)}
    found |= {"at": setting.reported(), "chosen": tuple(setting.chosen), "sample": sample, "ghost": ghost}
    both_zero = _is_zero(outcome.lhs, outcome.exact) and _is_zero(outcome.rhs, outcome.exact)
    empty = ["Both sides are 0, so this check says next to nothing."] * both_zero
    found |= {"seed": int(seed), "notes": (*setting.remarks(), *empty), "setup": summary(setting.problem)}
    return Result(setting.theorem.id, str(setting.problem), **found)


def require_count(name: str, value: int, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"`{name}` is a whole number from {least}, not {str(value)[:40]}.")
