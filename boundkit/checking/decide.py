"""Decides a claim: exactly where the policy can afford that, and otherwise by sampling."""

from __future__ import annotations

import math
from concurrent.futures import Executor
from dataclasses import dataclass, replace

from boundkit.binding.instance import Instance
from boundkit.binding.setting import Setting
from boundkit.checking.exactly import decide_exactly
from boundkit.checking.result import Outcome, Side
from boundkit.errors import ConditionError, LimitError, NotExact, StepError


@dataclass(frozen=True)
class Policy:
    """How much work a decision may take. Exact work is in the units of `limits.EXACT_WORK`."""

    exact_work: float = 0  # of the exact attempt that comes first
    runs: int | None = None  # 0 forbids sampling, and None samples until the runs decide
    retry_work: float = 0  # of an exact attempt after runs that do not say "holds"; only at a tie if none came first
    seed: int = 0
    workers: int | None = 1
    executor: Executor | None = None


@dataclass(frozen=True)
class Unanswered(Outcome):
    """Inconclusive, since the exact engines refused and the policy forbids sampling."""

    refusal: LimitError | NotExact | None = None


def decide(setting: Setting, instance: Instance, policy: Policy) -> Outcome:
    """The outcome for `setting.instance()`. Any error but a failed condition or an undefined step comes through."""
    try:
        if policy.exact_work or policy.runs == 0:
            outcome = _attempt(setting, instance, policy.exact_work)
            if outcome.exact or policy.runs == 0:
                return outcome
        sampled, tie = _sample(instance, policy)
        if not policy.retry_work or not (sampled.verdict != "holds" if policy.exact_work else tie):
            return sampled
        if not (retried := _attempt(setting, instance, policy.retry_work)).exact:
            return sampled
        return retried if policy.exact_work else _tie_broken(sampled, retried)
    except ConditionError as error:
        return Outcome("inapplicable", str(error))
    except StepError as error:
        return Outcome("inconclusive", str(error))


def _attempt(setting: Setting, instance: Instance, work: float) -> Outcome:
    try:
        return decide_exactly(setting, instance, work)
    except (LimitError, NotExact) as refusal:
        return Unanswered("inconclusive", str(refusal), refusal=refusal)


def _sample(instance: Instance, policy: Policy) -> tuple[Outcome, bool]:
    """What the runs say, and whether they tie so that no number of them would help."""
    from boundkit.checking.statistics.sampling import sample

    judged = sample(instance, policy.runs, policy.seed, policy.workers, policy.executor)
    ratio = judged.lhs.value / judged.rhs.value if judged.rhs.value > 0 else math.nan
    found = Outcome(judged.verdict, judged.reason, judged.lhs, judged.rhs, None if math.isnan(ratio) else ratio)
    return replace(found, engine="sampling", runs=judged.runs, more_runs=judged.more_runs), judged.tie


def _tie_broken(sampled: Outcome, exact: Outcome) -> Outcome:
    """The sampled outcome with the exact values and verdict, and intervals that cover both."""
    if exact.verdict == "inconclusive":
        return sampled
    lhs, rhs = (
        Side(side.value, min(seen.value, side.low), max(seen.value, side.high))
        for seen, side in ((sampled.lhs, exact.lhs), (sampled.rhs, exact.rhs))
    )
    reason = "The runs could not tell the sides apart, so exact arithmetic gave the values and the verdict."
    return replace(sampled, verdict=exact.verdict, reason=reason, lhs=lhs, rhs=rhs, ratio=exact.ratio, more_runs=None)
