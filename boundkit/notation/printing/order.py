"""The order in which terms and factors print. sympy forgets the order in which they were typed."""

from __future__ import annotations

import math
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

import sympy as sp

from boundkit.notation import operators as op
from boundkit.notation.parameters import Indexed
from boundkit.notation.printing.escape import GREEK
from boundkit.notation.walker import Walker

# As in 8eαmη², ημ and 2Mmηt. Any other name takes the place of "", or of "_" if it is like train_risk.
_LETTER_ORDER = ("alpha", "alpha_coord", "G1", "G2", "G_coord", "", "n", "d", "m", "eta", "mu", "mu_coord", "t", "_")
OPEN_ENDED = (*op.RANGED, op.mean)  # in LaTeX, these take in all that follows them


class Quotient(NamedTuple):
    """A product as it prints: a sign, and the factors above and below the line."""

    negative: bool
    above: list[sp.Expr]
    below: list[sp.Expr]


class Printer(Walker[str]):
    def __init__(self, letters: Mapping[str, str] | None = None) -> None:
        self.letters = letters or {}


def terms(total: sp.Add) -> list[tuple[bool, sp.Expr]]:
    """Whether each term is subtracted, and the term without that sign: positive terms first, and short before long."""
    counts = all(term.is_integer and term.is_Atom for term in total.args)  # t + 1, but 1 + t/n

    def place(term: sp.Expr) -> tuple[int | tuple, ...]:
        number = term.is_Number
        return is_negative(term), number if counts else not number, size(term), sp.default_sort_key(term)

    return [(is_negative(term), -term if is_negative(term) else term) for term in sorted(total.args, key=place)]


def was_multiplied_out(total: sp.Add) -> bool:
    """Whether a sum that stands alone reads better with its common number outside, as 2(1 − 2αη) and (a + b)/2 do."""
    numbers = {abs(term.as_coeff_Mul()[0]) for term in total.args}
    return _common_number(total) != 1 and (len(numbers) == 1 or any(term.is_Number for term in total.args))


def quotient(product: sp.Expr) -> Quotient:
    """The factors in order, with the number that sympy multiplied into a bracket taken out again."""
    number, above, below = sp.S.One, [], []
    for factor in sp.Mul.make_args(product):
        base, exponent = factor.args if factor.is_Pow else (factor, sp.S.One)
        if base.is_Add and abs(exponent) == 1:
            common = _common_number(base)
            number, base = number * common**exponent, sp.Add(*(term / common for term in base.args))
        if factor.is_Number:
            number *= factor
        elif is_negative(exponent):
            below.append(base if exponent == -1 else sp.Pow(base, -exponent, evaluate=False))
        else:
            above.append(base if exponent == 1 else factor)
    whole = not number.is_Rational or (abs(number.p) != 1 and decimal(number))
    top, bottom = (abs(number), sp.S.One) if whole else abs(number).as_numer_denom()
    above, below = ([*([part] if part != 1 else []), *rest] for part, rest in ((top, above), (bottom, below)))
    return Quotient(bool(number.is_negative), sorted(above, key=_place), sorted(below, key=_place))


def decimal(number: sp.Rational) -> str | None:
    """The number's exact decimal form, where that is shorter than its fraction."""
    if number.q == 1 or 10**20 % number.q:
        return None
    digits = format(Decimal(f"{number.p * 10**20 // number.q}e-20"), "f").rstrip("0")
    return digits if len(digits) < len(str(number)) else None


def size(node: sp.Basic) -> int:
    """Roughly how many letters the node prints as."""
    if isinstance(node, op.Named):
        return len(node.label) if len(node.label) > 5 else 1
    if not node.args:
        return max(1, len(str(node)) // (1 if node.is_Number else 3))
    return sum(map(size, node.args)) + (len(node.args) if node.is_Add else 0 if node.is_Mul or node.is_Pow else 1)


def is_measured(node: sp.Basic) -> bool:
    """Whether the node prints with a point, an expectation or a sum in it."""
    if isinstance(node, op.Named):
        return False
    return isinstance(node, (op.Scalar, op.Vector, op.Point, *op.RANGED)) or any(map(is_measured, node.args))


def is_word(node: sp.Basic) -> bool:
    """Whether the node is a named part such as Opt, which prints as several letters."""
    return (
        isinstance(node, op.Named) and node.label.isalpha() and len(node.label) > 1 and node.label not in GREEK.values()
    )


def is_negative(term: sp.Expr) -> bool:
    return bool(term.as_coeff_Mul()[0].is_negative)


def _common_number(total: sp.Add) -> sp.Rational:
    numbers = [term.as_coeff_Mul()[0] for term in total.args]
    if not all(number.is_Rational for number in numbers):
        return sp.S.One
    return sp.Rational(math.gcd(*(number.p for number in numbers)), math.gcd(*(number.q for number in numbers)))


def _place(factor: sp.Expr) -> tuple[int | tuple, ...]:
    """Numbers, letters, brackets, words, measurements, points, and last the sums."""
    base, exponent = factor.args if factor.is_Pow else (factor, sp.S.One)
    letter = base.args[0] if isinstance(base, Indexed | op.Named) else base
    name = letter.name if letter.is_Symbol else ""
    return (
        isinstance(factor, OPEN_ENDED),
        isinstance(base, op.Vector | op.Point),
        is_measured(factor),
        is_word(base),
        not factor.is_Number,
        not (factor.is_number and not factor.is_Function),
        not (letter.is_Symbol and exponent.is_Integer),
        _LETTER_ORDER.index(name if name in _LETTER_ORDER else "_" * ("_" in name[2:])),
        size(factor),
        sp.default_sort_key(factor),
    )
