"""Short numbers on the safe side of long ones."""

import math

import sympy as sp
from flint import fmpq

from boundkit.arithmetic.exact import as_sympy

SLACK = fmpq(1, 10**12)  # far more than floats get wrong in a norm or an eigenvalue
_DIGITS = 15


def rounded(value: fmpq, side: int) -> fmpq:
    """A decimal of some 15 digits that is at least the value (side 1), or at most (side −1)."""
    scale = fmpq(10) ** (_DIGITS - round((value.p.bit_length() - value.q.bit_length()) * math.log10(2)))
    return side * (side * value * scale).ceil() / scale


def root_above(square: fmpq) -> sp.Expr:
    """The root if it is a fraction or short, such as √2, and otherwise a decimal just above it."""
    root, rest = (square.p * square.q).sqrtrem()
    if not rest:
        return as_sympy(root / fmpq(square.q))
    if max(square.p, square.q) < 1_000:
        return sp.sqrt(as_sympy(square))
    return as_sympy(rounded(fmpq((square.p * square.q * 10**40).isqrt() + 1, square.q * 10**20), 1))
