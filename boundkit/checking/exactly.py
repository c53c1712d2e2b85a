"""Decides a claim exactly."""

from __future__ import annotations

import math
from collections.abc import Sequence

from flint import arb, fmpq

from boundkit.arithmetic.exact import PRECISIONS, Exact, Number, Undecided, compare, precision, to_float
from boundkit.binding.conditions import require_inside_box
from boundkit.binding.instance import Instance
from boundkit.binding.setting import Setting
from boundkit.checking.result import Outcome, Side, Verdict
from boundkit.engines.exact.budget import Budget
from boundkit.engines.exact.walk import solve
from boundkit.errors import ConditionError

_TERMS = 300_000  # of the sums and products in a bound, outside its expectations


def decide_exactly(setting: Setting, instance: Instance, allowed: float, laws: Sequence[type] = ()) -> Outcome:
    """Raises `LimitError` past the allowed work. The precision rises until the balls are narrow enough to tell."""
    for bits in PRECISIONS:
        with precision(bits):
            try:
                return _decide(setting, instance, allowed, laws, last=bits == PRECISIONS[-1])
            except Undecided:
                continue
            except ZeroDivisionError:
                raise ConditionError("The claim divides by zero here.") from None
    reason = "The claim has no value here, or rounding grows too fast along these runs for an exact answer."
    return Outcome("inconclusive", reason)


def _decide(setting: Setting, instance: Instance, allowed: float, laws: Sequence[type], last: bool) -> Outcome:
    values = setting.exact_values()
    answer = solve(instance, values, allowed, laws, with_hull=instance.boxed)
    if instance.boxed:
        require_inside_box(instance, answer.hull)
    evaluate = Exact({**values, **answer.values}, Budget(min(allowed, _TERMS)).spend)
    lhs, rhs = evaluate(instance.plan.lhs), evaluate(instance.plan.rhs)
    if not last and any(isinstance(side, arb) and side.rel_accuracy_bits() < 53 for side in (lhs, rhs)):
        raise Undecided
    verdict, reason = _verdict(lhs, rhs, strict="=" not in instance.theorem.claim.rel_op)
    if any(math.isinf(to_float(each)) for each in answer.values.values()):
        verdict = verdict if verdict == "violated" else "inconclusive"
        reason = "The runs diverge past the range of floats."
    ratio = to_float(lhs / rhs) if rhs > 0 else None
    return Outcome(verdict, reason, exact_side(lhs), exact_side(rhs), ratio, exact=True, engine=answer.engine)


def _verdict(lhs: Number, rhs: Number, strict: bool) -> tuple[Verdict, str]:
    sign = compare(lhs, rhs)
    if sign:
        return "violated" if sign > 0 else "holds", ""
    if lhs == rhs:
        return "violated" if strict else "holds", "The two sides are equal."
    return "inconclusive" if strict else "holds", "The two sides agree to 200 digits."


def exact_side(number: Number) -> Side:
    value = to_float(number)
    if isinstance(number, fmpq):
        return Side(value, value, value, str(number) if number.height_bits() <= 40 else None)
    return Side(
        value, math.nextafter(float(number.lower()), -math.inf), math.nextafter(float(number.upper()), math.inf)
    )
