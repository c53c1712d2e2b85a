"""The numbers of a program that are known before the run, in floats, for many steps at once."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache

import numpy as np

from boundkit.arithmetic.arrays import FloatArray
from boundkit.arithmetic.floats import EPSILON, real, snapped
from boundkit.methods.program import Places, Program, reached


def read_clock(program: Program, roots: Places, given: Callable[[str, str], FloatArray]) -> list[FloatArray]:
    """The values of these operations, NaN where they have none. `given(name, label)` gives a field, n, d or j.

    Fields are fractions, so what differs by rounding alone is equal: 3·(1/10) is 3/10.
    """
    known: dict[int, FloatArray] = {}
    with np.errstate(all="ignore"):
        for at in _in_order(program, roots):
            name, _, operands, label = program.operations[at]
            if operands:
                known[at] = _RULES[name](*[known[each] for each in operands])
            else:
                known[at] = _constant(label) if name == "constant" else given(name, label)
    return [known[at] for at in roots]


@lru_cache(maxsize=1024)
def _in_order(program: Program, roots: Places) -> Places:
    return reached(program.operations, roots)


@lru_cache(maxsize=1024)
def _constant(label: str) -> FloatArray:
    return real(float(Fraction(label)))


def _difference(a: FloatArray, b: FloatArray) -> FloatArray:
    """0 at a tie, and NaN unless both are finite. Whole numbers are never rounded."""
    difference = a - b
    size = abs(difference)
    if ((size >= 4 * EPSILON * abs(a)) & (size < np.inf)).all():
        return difference
    tie = (size < 4 * EPSILON * abs(a)) & ((a != np.floor(a)) | (b != np.floor(b)))
    return difference * ~tie + (a - a) + (b - b)


def _remainder(a: FloatArray, b: FloatArray) -> FloatArray:
    return _difference(a, b * np.floor(snapped(a / b)))


def _chosen(condition: FloatArray, a: FloatArray, b: FloatArray) -> FloatArray:
    return np.where(condition != 0, a, b) + (condition - condition)


_RULES: Mapping[str, Callable[..., FloatArray]] = {
    "add": lambda a, b: _difference(a, -b),
    "sub": _difference,
    "mul": np.multiply,
    "div": lambda a, b: a / b + (b - b),
    "pow": np.power,
    "mod": _remainder,
    "neg": np.negative,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "floor": lambda a: np.floor(snapped(a)),
    "less": lambda a, b: np.heaviside(_difference(b, a), 0),
    "at_most": lambda a, b: np.heaviside(_difference(b, a), 1),
    "equal": lambda a, b: np.heaviside(-abs(_difference(a, b)), 1),
    "where": _chosen,
    "cond": _chosen,
}
