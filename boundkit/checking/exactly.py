"""Decides a claim exactly."""

from __future__ import annotations

import math
from collections.abc import Sequence

from flint import arb, fmpq

from boundkit.arithmetic.exact import PRECISIONS, Exact, Number, Undecided, compare, precision, to_float
from boundkit.arithmetic.identities import is_zero
from boundkit.binding.conditions import require_inside_box
from boundkit.binding.instance import Instance
from boundkit.binding.setting import Setting
from boundkit.checking.result import Outcome, Side, Verdict
from boundkit.engines.exact.budget import Budget
from boundkit.engines.exact.walk import solve
from boundkit.errors import ConditionError, LimitError
from boundkit.notation.structure import is_strict

_DEARER = 4  # is a unit of work at the last precision
_TERMS = 300_000  # of the sums and products in a bound, outside its expectations


def decide_exactly(setting: Setting, instance: Instance, allowed: float, laws: Sequence[type] = ()) -> Outcome:
    """Raises `LimitError` past the allowed work. The precision rises until the balls are narrow enough to tell."""
    reason = "The claim has no value here, or rounding grows too fast along these runs for an exact answer."
    outcome = Outcome("inconclusive", reason)
    for bits in PRECISIONS:
        last = bits == PRECISIONS[-1]
        try:
            with precision(bits):
                outcome, final = _decide(setting, instance, allowed / (_DEARER if last else 1), laws, bits)
        except Undecided:
            continue
        except ZeroDivisionError:
            raise ConditionError("The claim divides by zero here.") from None
        except LimitError:
            if bits == PRECISIONS[0]:
                raise
            break
        if final:
            break
    return outcome


def _decide(
    setting: Setting, instance: Instance, allowed: float, laws: Sequence[type], bits: int
) -> tuple[Outcome, bool]:
    """The outcome at this precision, and whether a higher one would add nothing."""
    values = setting.exact_values()
    answer = solve(instance, values, allowed, laws, with_hull=instance.boxed)
    if instance.boxed:
        require_inside_box(instance, answer.hull)
    evaluate = Exact({**values, **answer.values}, Budget(min(allowed, _TERMS)).spend)
    lhs, rhs = (
        fmpq(0) if side == 0 or is_zero(side) else side
        for side in map(evaluate, (instance.plan.lhs, instance.plan.rhs))
    )
    narrow = all(isinstance(side, fmpq) or side.rel_accuracy_bits() >= 53 for side in (lhs, rhs))
    try:
        verdict, reason = _verdict(compare(lhs, rhs), is_strict(instance.theorem.claim))
        final = narrow or bits > PRECISIONS[0]
    except Undecided:
        if not narrow:
            raise
        digits = int(arb(lhs).union(arb(rhs)).rel_accuracy_bits() * math.log10(2))
        reason = f"The two sides agree to {digits:,} digits, but could not be proved equal."
        verdict, final = "inconclusive", False
    if any(math.isinf(to_float(each)) for each in answer.values.values()):
        verdict = verdict if verdict == "violated" else "inconclusive"
        reason = "The runs diverge past the range of floats."
    ratio = to_float(lhs / rhs) if rhs > 0 else None
    return Outcome(verdict, reason, exact_side(lhs), exact_side(rhs), ratio, exact=True, engine=answer.engine), final


def _verdict(sign: int, strict: bool) -> tuple[Verdict, str]:
    holds = sign < 0 or (sign == 0 and not strict)
    return "holds" if holds else "violated", "" if sign else "The two sides are equal."


def exact_side(number: Number) -> Side:
    value = to_float(number)
    if isinstance(number, fmpq):
        return Side(value, value, value, str(number) if number.height_bits() <= 40 else None)
    return Side(
        value, math.nextafter(float(number.lower()), -math.inf), math.nextafter(float(number.upper()), math.inf)
    )
