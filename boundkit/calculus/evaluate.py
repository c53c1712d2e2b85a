"""The value of a theorem's right side, and each term's share of it."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import sympy as sp

from boundkit import limits
from boundkit.arithmetic.exact import to_digits
from boundkit.arithmetic.floats import Floats
from boundkit.binding.relations import QUICK_TERMS
from boundkit.calculus.bound import Bound
from boundkit.calculus.conditions import require
from boundkit.calculus.symbolic import Symbolic
from boundkit.errors import ConditionError, InputError, LimitError
from boundkit.notation import operators as op
from boundkit.notation.parameters import Indexed
from boundkit.notation.parsing import Typed
from boundkit.notation.printing import text
from boundkit.notation.printing.order import terms as in_order
from boundkit.statements.theorem import Theorem

if TYPE_CHECKING:
    from boundkit.problems.problem import Problem

Evaluated: TypeAlias = "float | np.ndarray | sp.Expr"

_FLOAT_DIGITS = 17


def evaluate(
    theorem: Theorem | str, problem: Problem | None = None, *, digits: int | None = None, **values: Typed
) -> Evaluated:
    """The right side: a float, an array for arrays, or a sympy expression in the names that have no value.

    A value is a number, a formula, a sequence or an array. With `digits` the numbers are sympy Floats of that
    precision. A problem supplies d and the constants. A condition that fails raises `ConditionError`.
    """
    bound = Bound(theorem, problem, values)
    admit(bound)
    return value_of(bound, bound.formula, digits)


def shares(theorem: Theorem | str, problem: Problem | None = None, **values: Typed) -> dict[str, Evaluated]:
    """Each term of the right side, as text, with its share of the total. The arguments are those of `evaluate`."""
    bound = Bound(theorem, problem, values)
    admit(bound)
    return {text(term): share_of(bound, term) for term in terms_of(bound.side)}


def admit(bound: Bound) -> list[sp.Rel]:
    """Raise unless the values fit the theorem. Return the conditions that could not be tested."""
    untested = require(bound)
    for name in sorted(bound.lists - bound.theorem.parameters.keys()):
        _require_length(bound, name)
    return untested


def terms_of(side: sp.Expr) -> list[sp.Expr]:
    """The terms of a sum, or of a product with one bracket that adds up measurements."""
    brackets = [each for each in sp.Mul.make_args(side) if each.is_Add and each.has(op.Measurement)]
    if side.is_Add:
        return [-term if minus else term for minus, term in in_order(side)]
    if len(brackets) == 1 and not any(minus for minus, _ in in_order(brackets[0])):
        return [side / brackets[0] * term for _, term in in_order(brackets[0])]
    return [side]


def share_of(bound: Bound, term: sp.Expr) -> Evaluated:
    """A term's share of the total. Every share of a total of 0 is 0."""
    share = bound.plain(term) / bound.formula
    if not bound.missing(bound.formula):
        share = sp.Piecewise((0, sp.Eq(bound.formula, 0, evaluate=False)), (share, True), evaluate=False)
    return value_of(bound, share)


def value_of(bound: Bound, formula: sp.Basic, digits: int | None = None) -> Evaluated:
    """The value of a plain formula, of the kind that `evaluate` returns."""
    if digits is not None:
        if not isinstance(digits, int | np.integer) or digits < 1:
            raise InputError(f"digits is an integer from 1, not {digits!r}.")
        limits.require("The number of digits", digits, limits.DIGITS)
    if missing := bound.missing(formula):
        if bound.shape:
            raise InputError(f"With arrays, every name needs a value. Give {', '.join(missing)}.")
        return formula_of(bound, formula, digits)
    with np.errstate(all="ignore"):
        return _in_floats(bound, formula) if digits is None else _to_digits(bound, formula, digits)


def formula_of(bound: Bound, formula: sp.Basic, digits: int | None = None) -> sp.Expr:
    """A plain formula with its values put in, exactly but for long sums and huge powers."""
    value = Symbolic(bound, lambda part: sp.Float(value_of(bound, part, digits), digits or 15))(formula)
    if value.has(sp.nan, sp.zoo, sp.I):
        raise _undefined(bound)
    return value


def _in_floats(bound: Bound, formula: sp.Basic) -> Evaluated:
    """A float or an array of them. One number that no float can hold stays a sympy Float."""
    if not bound.sweeps(formula):
        with suppress(LimitError):
            number = _float(_precisely(bound, formula, (0,) * len(bound.shape), _FLOAT_DIGITS, QUICK_TERMS))
            return np.full(bound.shape, number) if bound.shape else number
    value = Floats(bound.values)(formula)
    if not bound.shape:
        return float(value) if np.isfinite(value) else _float(_precisely(bound, formula, (), _FLOAT_DIGITS))
    if value.shape == bound.shape and np.isfinite(value).all():
        return value
    # A part may have overflowed where the whole does not, so those places are computed again.
    value = np.broadcast_to(value, bound.shape).copy()
    lost = ~np.isfinite(value)
    lost = lost if lost.sum() <= limits.RECOMPUTED_VALUES else np.isnan(value)
    limits.require("The number of values that floats cannot compute", lost.sum(), limits.RECOMPUTED_VALUES)
    value[lost] = [_precisely(bound, formula, tuple(place), _FLOAT_DIGITS) for place in np.argwhere(lost)]
    return value


def _float(number: sp.Float) -> Evaluated:
    return float(number) if number.is_zero or 1e-300 < abs(number) < 1e300 else number


def _to_digits(bound: Bound, formula: sp.Basic, digits: int) -> Evaluated:
    limits.require("The number of values with digits", math.prod(bound.shape), limits.PRECISE_TERMS)
    places = np.ndindex(bound.shape)
    numbers = [_precisely(bound, formula, place, digits) for place in places]
    return np.array(numbers, dtype=object).reshape(bound.shape)[()]


def _precisely(
    bound: Bound, formula: sp.Basic, place: tuple[int, ...], digits: int, terms: int = limits.PRECISE_TERMS
) -> sp.Float:
    if (number := to_digits(formula, bound.at(place), digits, terms)) is sp.nan:
        raise _undefined(bound)
    return number


def _undefined(bound: Bound) -> ConditionError:
    return ConditionError(f"The bound of {bound.theorem.id} divides by 0 here, or is not a real number.")


def _require_length(bound: Bound, name: str) -> None:
    """A list of risks has one member for each term of the longest sum that uses it."""
    needed = 0
    for total in bound.formula.atoms(sp.Sum):
        for member in (each for each in total.atoms(Indexed) if each.args[0].name == name):
            last = member.args[1].subs([(index, high) for index, _, high in total.limits])
            if not bound.missing(last):
                needed = max(needed, int(np.max(value_of(bound, last))))
    if needed not in (0, len(bound.values[name])):
        cause = f"{name} has {len(bound.values[name]):,} values, and the sum has {needed:,} terms."
        raise InputError(f"{cause} Give one number or one for each term. To sweep it, give a column of shape (k, 1).")
