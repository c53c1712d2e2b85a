"""Poses the question for a search, and explains a size that is too large."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cache
from itertools import pairwise

import numpy as np
import sympy as sp
from threadpoolctl import ThreadpoolController

from boundkit import limits
from boundkit.arithmetic.exact import precision
from boundkit.errors import ConditionError, InputError, LimitError
from boundkit.notation.parameters import d, parameters_of
from boundkit.proving.sized.chart import Chart
from boundkit.proving.sized.completing import at_measurement
from boundkit.statements.theorem import Theorem
from boundkit.trusted.refusals import OutOfReach
from boundkit.trusted.sized.question import Question, pose
from boundkit.trusted.sized.setting import BITS, Setting, Unspecified, measures
from boundkit.trusted.values import Value

_ONE_BY_ONE = 12  # sizes: a tree of draws passes the limit within these, and each failure takes a while
_thread_pools = cache(ThreadpoolController)  # finding them takes longer than a small proof


@contextmanager
def working() -> Iterator[None]:
    """The checker's precision, and one thread: these matrices are too small to gain from more."""
    try:
        with precision(BITS), _thread_pools().limit(limits=1), np.errstate(all="raise", under="ignore"):
            yield
    except (ArithmeticError, np.linalg.LinAlgError):
        raise OutOfReach("The numbers at this size are too large or too small for a solver's floats.") from None


def posed(theorem: Theorem, at: Mapping[str, Value]) -> Question:
    """Past a limit, the error gives the largest size that would do."""
    try:
        return pose(theorem, at)
    except LimitError as error:
        raise LimitError(f"{str(error).rstrip('.')}. {_largest_size(theorem, at)}".strip()) from None


def _largest_size(theorem: Theorem, at: Mapping[str, Value]) -> str:
    whole = {name for name, each in {"d": d, **theorem.parameters}.items() if each.is_integer}
    counts = {name: int(value) for name, value in at.items() if name in whole and isinstance(value, sp.Integer)}
    for name in sorted(counts, key=lambda name: name != "t"):
        if (largest := _largest(theorem, at, name, counts[name])) > (name == "t"):
            return f"With the other values as they are, the largest size that would do is {name} = {largest}."
    return f"Make {' and '.join(counts)} smaller." if counts else ""


def _largest(theorem: Theorem, at: Mapping[str, Value], name: str, high: int) -> int:
    """One by one, then by doubling and halving; or at once if the unknowns grow evenly. `high` is too large."""
    low, unknowns = 0, list[tuple[int, int]]()
    while high - low > 1:
        middle = low + 1 if low < _ONE_BY_ONE else min(2 * low, (low + high) // 2)
        slopes = {Fraction(b - a, y - x) for (x, a), (y, b) in pairwise(unknowns)}
        if len(unknowns) > 2 and len(slopes) == 1 and (slope := slopes.pop()):
            guess = max(low + (limits.UNKNOWN_VECTORS - unknowns[-1][1]) // slope, low + 1)
            middle = guess if guess < high else middle
        try:
            with suppress(ConditionError):
                unknowns.append((middle, pose(theorem, {**at, name: sp.Integer(middle)}).model.size))
            low = middle
        except LimitError:
            high = middle
    return low


def with_scales(theorem: Theorem, at: Mapping[str, Value]) -> tuple[dict[str, Value], Question]:
    """`at`, and 1 for each real parameter that it leaves out and that only sets a scale. Raises for any other."""
    known = Setting(theorem, at).values
    # The checker would leave out an assumption or a condition that lacks a value, and so bound another question.
    needed = {*theorem.constants, *parameters_of(*filter(measures, theorem.where))}
    lacking = sorted(each.name for each in needed if each.name not in known and each.name in theorem.parameters)

    def chosen(name: str, value: int) -> sp.Expr:
        if (parameter := theorem.parameters.get(name)) is None or parameter.is_integer:
            raise Unspecified(name)
        return at_measurement(theorem, parameter, value) if parameter in theorem.definitions else sp.Integer(value)

    defined = {each.name for each, formula in theorem.definitions.items() if not measures(formula)}
    filled = {name: chosen(name, 1) for name in lacking if name not in defined and name not in at}
    while True:
        try:
            question = posed(theorem, {**at, **filled})
            break
        except Unspecified as error:
            if error.name in filled:
                raise
            filled[error.name] = chosen(error.name, 1)
        except ConditionError:
            if filled:
                Setting(theorem, at).require_conditions(1)
                raise Unspecified(min(filled)) from None
            raise
    first = _outline(question) if filled else []
    for name in filled:
        with suppress(InputError):
            other = _outline(pose(theorem, {**at, **filled, name: chosen(name, 4)}))
            if len(other) == len(first) and np.allclose(first, other, rtol=1e-9, atol=1e-12):
                continue
        raise Unspecified(name)
    return {**at, **filled}, question


def _outline(question: Question) -> list[float]:
    """The sides, in one unit, and the first facts, at an arbitrary point of the chart."""
    chart, rng = Chart(question), np.random.default_rng(0)
    gram, values = rng.normal(size=[len(chart.vectors)] * 2), rng.normal(size=len(chart.values))
    sides = [chart.row_of(side, chart.size(question.rhs)) for side in (question.lhs, question.rhs)]
    return [row.at(gram + gram.T, values) for row in (*sides, *map(chart.row, chart.first_keys()))]
