"""Tests one relation at given values, exactly. Both `check` and `evaluate` test their conditions here."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import sympy as sp

from boundkit import limits
from boundkit.arithmetic.allowances import Allowances
from boundkit.arithmetic.exact import Exact, Undecided, at_most, precision, to_digits
from boundkit.arithmetic.floats import Floats
from boundkit.errors import ConditionError, LimitError
from boundkit.notation import operators as op
from boundkit.notation.evaluator import Values, free_names, needed_names
from boundkit.notation.printing import text
from boundkit.notation.printing.numbers import shown

QUICK_TERMS = 2_000  # a longer sum is left to floats, unless digits are asked for or floats cannot tell
_BLOCK, _TIGHTEST = 1 << 20, 300  # steps that floats look at together, and how many of them are then tested exactly


@dataclass(frozen=True)
class Failure:
    """The sides of a relation that is false, and its names' values as in "eta = 3", with digits enough to see it."""

    left: str
    right: str
    at: list[str]

    @classmethod
    def of(cls, relation: sp.Rel, values: Values) -> Failure:
        left, right = (_number(side, values) for side in relation.args)
        apart = (each for each in (6, 17, 60) if (abs(left - right) * 10 ** (each - 2) - abs(right)).is_positive)
        digits = next(apart, 6)
        names = sorted(free_names(relation) | ({"j"} & values.keys()), key=lambda name: (name != "j", name))
        single = (name for name in names if "j" in values or not _is_sequence(name, values))
        at = [f"{name} = {shown(_number(sp.Symbol(name), values), digits)}" for name in single]
        return cls(shown(left, digits), shown(right, digits), at)


def failure(relation: sp.Rel, values: Values, steps: range | None = None) -> Failure | None:
    """None if the relation holds, at each of the `steps` if it is about j. Raises if its truth cannot be told."""
    with precision(), np.errstate(all="ignore"):
        for bound in [{}] if steps is None else ({"j": step} for step in _tightest(relation, values, steps)):
            if not _holds(relation, there := {**values, **bound}):
                return Failure.of(relation, there)
    return None


def require_few_terms(formula: sp.Basic, values: Values, steps: int = 0) -> None:
    """Refuse sums that would take hours term by term, unless a run of so many steps would take as long."""
    allowed = limits.CHECKED_TERMS + 100 * steps + min(steps**2, limits.STEPS)  # a sum over pairs of steps is usual
    limits.require("The number of terms in the sums", _terms(formula, values), allowed)


def _terms(node: sp.Basic, values: Values) -> float:
    """About how many are taken one by one. An inner range counts as it is at the middle of the outer one."""
    if not isinstance(node, op.RANGED):
        return sum(_terms(each, values) for each in node.args if each.has(*op.RANGED))
    *inner, (index, *ends) = node.limits
    low, high = (float(Floats(values)(end)) for end in ends)
    body = node.func(node.function, *inner) if inner else node.function
    count = max(high - low + 1, 0) if inner or index.name in free_names(body) else 1
    return count * max(_terms(body, {**values, index.name: (low + high) // 2}), 1)


def _holds(relation: sp.Rel, values: Values) -> bool:
    if relation.has(*op.RANGED):  # a long sum takes too long in fractions, and floats can tell unless it is close
        require_few_terms(relation, values)
        gap = Allowances(values)(relation.lhs) - Allowances(values)(relation.rhs)
        if np.all(abs(gap.value) > 8 * gap.error):
            return bool(relation.func(float(np.ravel(gap.value)[0]), 0))
    try:
        return bool(Exact(values, at_most(limits.LIST_LENGTH))(relation))
    except (Undecided, ZeroDivisionError):
        raise ConditionError(f"The condition {text(relation)} has no certain value here.") from None


def _tightest(relation: sp.Rel, values: Values, steps: range) -> Iterator[int]:
    """The steps at which floats leave the least room."""
    for first in steps[::_BLOCK]:
        block = np.arange(first, min(first + _BLOCK, steps.stop))
        left, right = map(Floats({**values, "j": block}), relation.args)
        gap = np.broadcast_to(left - right, block.shape)
        room = {"<": -gap, ">": gap, "=": -abs(gap), "!": abs(gap)}[relation.rel_op[0]]
        yield from np.sort(block[np.argsort(np.nan_to_num(room, nan=-np.inf), kind="stable")[:_TIGHTEST]]).tolist()


def _is_sequence(name: str, values: Values) -> bool:
    return isinstance(values[name], list) or "j" in needed_names(sp.Symbol(name), values)


def _number(formula: sp.Expr, values: Values) -> sp.Float:
    try:
        return to_digits(formula, values, 80, QUICK_TERMS)
    except LimitError:
        return sp.Float(np.ravel(Allowances(values)(formula).value)[0])
