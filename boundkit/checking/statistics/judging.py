"""The verdict that some runs give, or the reason why they give none."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from boundkit.binding.instance import Instance
from boundkit.checking.result import Side, Verdict
from boundkit.checking.statistics.sides import GAP, LHS, RHS, Sides
from boundkit.engines.sampled.observing import Observations

# The runs are looked at up to five times, and each look gets a fifth of the error that a verdict may have.
LOOKS = 5
_HOLDS, _VIOLATED = 0.01 / LOOKS, 1e-6 / LOOKS
_RUNS_TO_REFUTE = 128  # fewer can miss a likely event altogether, far more often than once in a million
_OUT_OF_REACH = 1e7  # runs


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    lhs: Side
    rhs: Side
    runs: int
    reason: str = ""
    more_runs: int | None = None
    tie: bool = False  # no number of runs would help
    flat: bool = False  # some mean has no spread
    lopsided: bool = False  # a few runs carry some mean

    @property
    def gap(self) -> float:
        return self.lhs.value - self.rhs.value


def judge(instance: Instance, observed: Sequence[Observations], scouts: Sequence[Observations]) -> Judgement:
    """Both have one member for each scope, unless there are no scouts."""
    runs = max((each.runs for each in observed), default=1)
    with np.errstate(all="ignore"):
        sides = Sides(instance, observed, scouts)
        lhs, rhs = (Side(sides.value(side), *sides.interval(side, _HOLDS)) for side in (LHS, RHS))
        low, high = sides.interval(GAP, _VIOLATED)[0], sides.interval(GAP, _HOLDS)[1]
        unsure = Judgement("inconclusive", lhs, rhs, runs, flat=sides.flat, lopsided=sides.lopsided)
    if not all(np.isfinite(each.values).all() for each in observed):
        return replace(unsure, reason="The runs diverged and overflowed, or the claim has no value on some of them.")
    if not math.isfinite(unsure.gap):
        return replace(unsure, reason="The bound overflows, or has no value.")
    if low > 0:
        return _broken(unsure, sides)
    if high < 0 or (high == 0 and "=" in instance.theorem.claim.rel_op):
        return replace(unsure, verdict="holds")
    return _explained(unsure, sides, unsure.gap - low if unsure.gap > 0 else high - unsure.gap)


def _broken(unsure: Judgement, sides: Sides) -> Judgement:
    """The gap's interval lies above 0. That refutes the claim, unless what the runs have not met could close it."""
    lhs, rhs, runs = unsure.lhs, unsure.rhs, unsure.runs
    if all(each.kind == "worst" for each in sides.random):
        return replace(unsure, verdict="violated")
    if runs < _RUNS_TO_REFUTE:
        reason = f"The runs break the claim, but it takes {_RUNS_TO_REFUTE} to refute one."
        return replace(unsure, reason=reason, more_runs=_RUNS_TO_REFUTE - runs)
    # Sides that cancel run by run, as in a claim about one step, leave a gap that is steady until a rare event comes.
    needed = -math.log(_VIOLATED) * max(abs(lhs.value), abs(rhs.value)) / unsure.gap
    if lhs.low <= rhs.high and runs < needed:
        more = max(math.ceil(min(needed, 2 * _OUT_OF_REACH)) - runs, runs)
        reason = (
            f"The sides nearly cancel, and an event that no run met could close the gap. {more:.2g} more might tell."
        )
        return replace(unsure, reason=reason, more_runs=more, tie=more > _OUT_OF_REACH)
    return replace(unsure, verdict="violated")


def _explained(unsure: Judgement, sides: Sides, reach: float) -> Judgement:
    """The judgement with the reason why the runs cannot tell. The gap's interval extends by `reach` towards 0."""
    runs, gap = unsure.runs, unsure.gap
    if any(each.kind == "worst" for each in sides.random):
        reason = "A sampled worst case is only a lower bound, and it does not break the claim."
        return replace(unsure, reason=reason, more_runs=3 * runs if gap > 0 else None)
    if not math.isfinite(sides.rounding(GAP)):
        reason = (
            "Rounding has no bound here: numbers overflow, a divisor may be 0, or floats cannot locate a minimiser."
        )
        return replace(unsure, reason=reason, tie=True)
    if not sides.random or (math.isfinite(reach) and abs(gap) <= sides.rounding(GAP)):
        return replace(unsure, reason="The two sides are equal within rounding.", tie=True)
    if not sides.blind and all(each.flat for each in sides.random.values()):
        more = max(math.ceil(min(_OUT_OF_REACH, 1.5 * reach / (abs(gap) or 1e-300)) * runs) - runs, runs)
        reason = f"The runs show no spread, but an event that none met could close the gap. {more:.2g} more might tell."
        return replace(unsure, reason=reason, more_runs=more, tie=more > _OUT_OF_REACH)
    if sides.blind:
        more = max(3 * runs, sides.fewest_runs - runs)
        reason = f"The runs show no spread, or are too few to have met a rare event. {more:,} more might tell."
        return replace(unsure, reason=reason, more_runs=more, tie=runs >= sides.fewest_runs)
    if sides.lopsided:
        reason = f"A few runs carry the mean, and rarer ones may carry more. {15 * runs:,} more might tell."
        return replace(unsure, reason=reason, more_runs=15 * runs)
    more = max(math.ceil(runs * 1.5 * (reach / gap if abs(gap) > 1e-6 * reach else 1e6) ** 2) - runs, runs)
    reason = f"The sides are too close for {runs:,} runs. About {more:.2g} more might tell."
    return replace(unsure, reason=reason, more_runs=more)
