"""Checks one theorem on one problem."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import TYPE_CHECKING, Any

from boundkit import limits
from boundkit.binding.instance import Instance
from boundkit.binding.setting import Setting
from boundkit.checking.exactly import Fields, decide
from boundkit.checking.result import Result, Side
from boundkit.errors import ConditionError, InputError
from boundkit.parallel.executors import worker_count
from boundkit.problems.problem import Problem
from boundkit.problems.storage import summary
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem

if TYPE_CHECKING:
    from boundkit.checking.statistics.sampling import Judgement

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

    What `at` leaves out is chosen inside the conditions. `sample` and `ghost` give S and S′ as row numbers from 0,
    for a claim about a given sample. `exact=None` is exact where that is cheap, `exact=True` is exact or raises
    `LimitError`, and `exact=False` samples. Without `runs`, sampling goes on until it decides, for some seconds.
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
    if exact not in (None, True, False):
        raise InputError(f"`exact` is True, False or None, not {str(exact)[:40]!r}.")
    how = {"seed": seed, "workers": worker_count(workers), "executor": executor}
    setting = Setting(statement, problem, at or {}, sample, ghost)
    try:
        instance = setting.instance(seed)
        attempt = partial(_attempt, setting, instance)
        if exact:
            found = decide(setting, instance, limits.EXACT_WORK)
        elif exact is None:
            found = attempt(_CHEAP) or _preferring_exact(_judged(instance, runs, how), attempt)
        else:
            found = _breaking_ties(_judged(instance, runs, how), attempt)
    except ConditionError as error:
        found = {"verdict": "inapplicable", "reason": str(error)}
    return result_of(setting, found, seed)


def result_of(setting: Setting, found: Fields, seed: int) -> Result:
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


def _attempt(setting: Setting, instance: Instance, allowed: float) -> Fields | None:
    try:
        found = decide(setting, instance, allowed)
    except ConditionError:
        raise
    except InputError:  # too large, or an algorithm that runs on floats alone
        return None
    return found if found.get("exact") else None


def _judged(instance: Instance, runs: int | None, how: dict[str, Any]) -> Judgement:
    from boundkit.checking.statistics.doubts import reviewed
    from boundkit.checking.statistics.sampling import sample

    return reviewed(instance, sample(instance, runs, **how), partial(sample, **how))


def _preferring_exact(judged: Judgement, attempt: Callable[[float], Fields | None]) -> Fields:
    """An open question and a refutation are both worth more work."""
    return (judged.verdict != "holds" and attempt(_WORTH_A_TRY)) or judged.fields()


def _breaking_ties(judged: Judgement, attempt: Callable[[float], Fields | None]) -> Fields:
    """Where no number of runs could give a verdict, a small exact answer may."""
    found = judged.fields()
    if not judged.tie or not (settled := attempt(_WORTH_A_TRY)) or settled["verdict"] == "inconclusive":
        return found
    for name in ("lhs", "rhs"):
        sampled, side = found[name].value, settled[name]
        found[name] = Side(side.value, min(sampled, side.low), max(sampled, side.high))
    reason = "The runs could not tell the sides apart, so exact arithmetic gave the values and the verdict."
    return found | {"verdict": settled["verdict"], "ratio": settled["ratio"], "reason": reason, "more_runs": None}
