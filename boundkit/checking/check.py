"""Checks one theorem on one problem."""

from __future__ import annotations

import numbers
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

from boundkit import limits
from boundkit.checking.conditions import require_inside_box
from boundkit.checking.exactly import decide
from boundkit.checking.result import Result, Side
from boundkit.checking.setting import Setting
from boundkit.engines.instance import Instance
from boundkit.engines.parallel import worker_count
from boundkit.errors import ConditionError, InputError
from boundkit.problems.problem import Problem
from boundkit.problems.storage import summary
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem

# Work that an exact answer may take unasked: at first, and where the runs leave the matter open.
_CHEAP, _WORTH_A_TRY = 50_000, 400_000


def check(
    theorem: Theorem | str,
    problem: Problem,
    at: Mapping[str, Any] | None = None,
    sample: Sequence[int] | None = None,
    ghost: Sequence[int] | None = None,
    exact: bool | None = None,
    runs: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Result:
    """Whether the theorem's claim holds on this problem, at these parameters.

    What `at` leaves out is chosen inside the conditions. `sample` and `ghost` give S and S′ as row numbers from 0, for a
    claim about a given sample. `exact=None` is exact where that is cheap, `exact=True` is exact or raises `LimitError`,
    and `exact=False` samples. Without `runs`, sampling goes on until it decides or has taken some seconds.
    """
    statement = catalogue.theorem(theorem)
    if statement.claim is None:
        raise InputError(f"{statement.id} is for display only: it has no explicit constants to check.")
    if not isinstance(problem, Problem):
        raise InputError(f"Expected a bk.Problem, not {type(problem).__name__}.")
    if not isinstance(at or {}, Mapping):
        raise InputError('`at` maps names to values, as in at={"n": 3}.')
    require_count("seed", seed, least=0)
    if runs is not None:
        require_count("runs", runs, least=1)
        limits.require("The number of runs", runs, limits.RUNS)
    workers = worker_count(workers)
    setting = Setting(statement, problem, at or {}, sample, ghost)
    try:
        instance = setting.instance(seed)
        if exact:
            found = decide(setting, instance, limits.EXACT_WORK)
        else:
            cheap = _try_exactly(setting, instance, _CHEAP) if exact is None else None
            found = cheap or _sampled(setting, instance, exact is None, runs, seed, workers, executor)
    except ConditionError as error:
        found = {"verdict": "inapplicable", "reason": str(error)}
    return result_of(setting, found, seed)


def result_of(setting: Setting, found: dict[str, Any], seed: int) -> Result:
    sample, ghost = (None if rows is None else tuple(rows.tolist()) for rows in (setting.sample, setting.ghost))
    return Result(
        setting.theorem.id,
        str(setting.problem),
        at=setting.reported(),
        chosen=tuple(setting.chosen),
        sample=sample,
        ghost=ghost,
        seed=int(seed),
        notes=tuple(setting.remarks()),
        setup=summary(setting.problem),
        **found,
    )


def require_count(name: str, value: Any, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"`{name}` is a whole number from {least}, not {str(value)[:40]}.")


def _try_exactly(setting: Setting, instance: Instance, allowed: float) -> dict[str, Any] | None:
    try:
        found = decide(setting, instance, allowed)
    except ConditionError:
        raise
    except InputError:  # too large, or an algorithm that runs on floats alone
        return None
    return found if found.get("exact") else None


def _sampled(setting: Setting, instance: Instance, may_be_exact: bool, *how: Any) -> dict[str, Any]:
    from boundkit.checking.sampling import sample

    judged = sample(instance, *how)
    if instance.boxed:
        require_inside_box(instance, judged.hull)
        if judged.verdict == "violated":
            reason = "The runs break the claim, but only an exact check can tell that no run leaves the box."
            judged = replace(judged, verdict="inconclusive", reason=reason)
    if judged.verdict == "inconclusive" and (may_be_exact or judged.tie):
        settled = _try_exactly(setting, instance, _WORTH_A_TRY)
        if settled and may_be_exact:
            return settled
        if settled:
            lhs, rhs = (_around(getattr(judged, name), settled[name]) for name in ("lhs", "rhs"))
            reason = "The runs could not tell the sides apart, so exact arithmetic gave the verdict."
            judged = replace(judged, verdict=settled["verdict"], lhs=lhs, rhs=rhs, reason=reason, more_runs=None)
    ratio = judged.lhs.value / judged.rhs.value if judged.rhs.value > 0 else None
    names = ("verdict", "reason", "lhs", "rhs", "runs", "more_runs")
    return {
        **{name: getattr(judged, name) for name in names},
        "ratio": ratio if ratio == ratio else None,
        "engine": "sampling",
    }


def _around(sampled: Side, exact: Side) -> Side:
    return Side(sampled.value, min(sampled.value, exact.low), max(sampled.value, exact.high))
