"""Decides a claim exactly."""

from __future__ import annotations

import math
from typing import Any

from flint import arb, fmpq

from boundkit.checking.conditions import require_inside_box
from boundkit.checking.result import Side
from boundkit.checking.setting import Setting
from boundkit.engines.exact import solve
from boundkit.engines.instance import Instance
from boundkit.errors import ConditionError, InputError
from boundkit.notation.exact import PRECISIONS, Exact, Number, Undecided, compare, precision, to_float


def decide(setting: Setting, instance: Instance, allowed: float, laws: Any = None) -> dict[str, Any]:
    """The fields of a `Result`. The precision rises until the balls are narrow enough to tell."""
    for bits in PRECISIONS:
        with precision(bits):
            try:
                return _decide(setting, instance, allowed, laws, last=bits == PRECISIONS[-1])
            except Undecided:
                continue
            except ZeroDivisionError:
                raise ConditionError("The claim divides by zero here.") from None
    return {"verdict": "inconclusive", "reason": "Rounding grows too fast along these runs for an exact answer."}


def _decide(setting: Setting, instance: Instance, allowed: float, laws: Any, last: bool) -> dict[str, Any]:
    values = setting.exact_values()
    try:
        answer = solve(instance, values, allowed, laws, with_hull=instance.boxed)
    except (TypeError, IndexError) as error:
        raise InputError(
            f"{type(instance.algorithm).__name__} does not run on fractions ({error}). Write its step with + - * / "
            "and no float literal, or pass exact=False."
        ) from error
    if instance.boxed:
        require_inside_box(instance, answer.hull)
    evaluate = Exact({**values, **answer.values})
    lhs, rhs = evaluate(instance.plan.lhs), evaluate(instance.plan.rhs)
    if not last and any(isinstance(side, arb) and side.rel_accuracy_bits() < 53 for side in (lhs, rhs)):
        raise Undecided
    sign = compare(lhs, rhs)
    holds = sign < 0 or (sign == 0 and "=" in instance.theorem.claim.rel_op)
    found = {"verdict": "holds" if holds else "violated", "lhs": _side(lhs), "rhs": _side(rhs), "exact": True}
    found |= {"engine": answer.engine, "ratio": to_float(lhs / rhs) if rhs > 0 else None}
    if sign == 0:
        found["reason"] = (
            "The two sides are equal." if isinstance(lhs - rhs, fmpq) else "The two sides agree to 200 digits."
        )
    if math.isinf(to_float(lhs)):
        found |= {
            "verdict": "inconclusive" if holds else "violated",
            "reason": "The runs diverge, past the range of floats.",
        }
    return found


def _side(number: Number) -> Side:
    value = to_float(number)
    if isinstance(number, fmpq):
        return Side(value, value, value, str(number) if number.height_bits() <= 40 else None)
    return Side(
        value, math.nextafter(float(number.lower()), -math.inf), math.nextafter(float(number.upper()), math.inf)
    )
