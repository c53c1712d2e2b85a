"""How many steps bring a bound down to ε: as a formula, as an order, and as the least whole number."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import sympy as sp

from boundkit.arithmetic.arrays import FloatArray
from boundkit.calculus.asymptotics.limit import Limit
from boundkit.calculus.asymptotics.series import UnknownOrder
from boundkit.calculus.bound import Bound
from boundkit.calculus.evaluate import admit, value_of
from boundkit.calculus.isolating import isolated
from boundkit.calculus.landscape import INTEGERS, Landscape
from boundkit.errors import ConditionError, InputError, LimitError
from boundkit.notation.parameters import Parameter
from boundkit.notation.parsing import Typed, read_value
from boundkit.notation.printing import text
from boundkit.notation.printing.numbers import shown
from boundkit.statements.theorem import Theorem

if TYPE_CHECKING:
    from boundkit.problems.problem import Problem

_EACH, _PER_OCTAVE = 1024, 64  # every number up to the first is tried, and then so many for each doubling
_FARTHEST = 10**100
_SLACK = 1e-9  # of floats
_ABOVE_THE_FLOOR = "This is for a target above the floor, which no number of steps removes."


@dataclass(frozen=True)
class Steps:
    """What `steps` found. A part that it could not find is None."""

    variable: str
    target: sp.Expr  # a number, or the symbol epsilon
    floor: sp.Expr | None = None  # what the bound tends to; infinity if it grows
    formula: sp.Expr | None = None  # the bound is at most the target from here on
    order: sp.Expr | None = None  # of the steps, as epsilon falls to the floor
    least: int | None = None  # the least whole number that meets the conditions and reaches the target
    reason: str = ""  # why there is no formula, or no such number

    def __str__(self) -> str:
        lines = {
            "Target": _written(self.target),
            "Floor": "" if self.floor in (None, 0, sp.oo) else _written(self.floor),
            "Steps": "" if self.formula is None else f"{self.variable} >= {_written(self.formula)}",
            "Order": "" if self.order is None or self.target.is_number else text(self.order),
            f"Least {self.variable}": "" if self.least is None else str(self.least),
        }
        found = [f"{heading + ':':<14}{line}" for heading, line in lines.items() if line]
        return "\n".join([*found, self.reason] if self.reason else found)


def steps(
    theorem: Theorem | str,
    problem: Problem | None = None,
    *,
    target: Typed | None = None,
    variable: str = "t",
    **values: Typed,
) -> Steps:
    """The t, or other `variable`, at which the bound reaches `target`. The other arguments are those of `evaluate`.

    With no target, the answer is a formula in `epsilon`. With a target and all values, it is also a whole number.
    """
    return steps_to(theorem, problem, values, target, variable)


def steps_to(
    theorem: Theorem | str, problem: Problem | None, values: Mapping[str, Typed], target: Typed | None, variable: str
) -> Steps:
    """`steps`, with the values apart from the options."""
    bound = Bound(theorem, problem, values)
    count = bound.variable(variable)
    if not count.is_integer:
        raise InputError(f"The steps are counted by a whole number, such as t or n, not by {variable}.")
    if bound.shape or bound.lists:
        raise InputError("To count the steps, give each name one value or formula, and no list.")
    epsilon = Parameter(next(name for name in ("epsilon", "accuracy", "target") if name not in bound.symbols))
    goal = epsilon if target is None else read_value(target)
    if target is not None and not (isinstance(goal, sp.Expr) and goal.is_number and goal > 0):
        raise InputError(f"The target is a positive number, not {str(target)[:60]}.")
    admit(bound)
    lacking = [name for name in bound.missing(bound.formula) if name != variable]
    countable = target is not None and not lacking
    try:
        floor, formula, order, reason = _in_the_limit(limit := Limit(bound, count), goal, epsilon)
    except (UnknownOrder, LimitError):
        if not countable:
            raise
        floor, formula, order, reason = None, None, None, ""
    if not countable:
        if target is not None:
            reason = f"{reason} For the least whole number, also give {', '.join(lacking)}.".strip()
        return Steps(variable, goal, floor, formula, order, None, reason)

    # On the way down to a floor at the target, a difference too small to compute is no tie.
    ties = floor != goal or not limit.falls_to(bound.side, floor)

    def reaches(number: int) -> bool:
        there = Bound(bound.theorem, problem, {**values, variable: number})
        try:
            admit(there)
            above = value_of(there, there.formula - goal)
        except ConditionError:
            return False
        return bool(above < 0 or (above == 0 and ties))

    near = float(goal) * (1 + _SLACK if ties else 1 - _SLACK)
    least, searched = _least(Landscape(bound, {variable: INTEGERS}), variable, near, reaches, not reason)
    if least is None:
        reason = f"No {variable} reaches the target{f' up to {searched:.3g}' * (not reason)}. {reason}".strip()
    return Steps(variable, goal, floor, formula, order, least, reason)


def _in_the_limit(
    limit: Limit, goal: sp.Expr, epsilon: sp.Symbol
) -> tuple[sp.Expr, sp.Expr | None, sp.Expr | None, str]:
    """The floor, the formula, the order, and why the target is not reached for good."""
    side, count = limit.bound.side, limit.variable
    floor = limit.floor(side)
    if failed := [each.relation for each in limit.conditions if limit.verdict(each) is False]:
        return floor, None, None, f"For large {count} this fails {' and '.join(map(text, failed))}."
    if floor == sp.oo:
        return floor, None, None, f"The bound grows with {count}."
    if not limit.falls_to(side, floor):
        return floor, None, None, f"The bound does not fall as {count} grows: it tends to {_written(floor)}."
    if floor.is_number and goal.is_number and floor >= goal:
        return floor, None, None, f"The bound falls to its floor {shown(floor)}, which is not below {shown(goal)}."
    falling = limit.scheduled(limit.bound.formula)
    reversed_powers = (each for each in falling.atoms(sp.Pow) if each.base.has(count) and limit.is_negative(each.base))
    forms = () if any(reversed_powers) else (falling, sp.expand_mul(falling, deep=False))
    formula = next((found for form in forms if (found := isolated(form, goal, count)) is not None), None)
    caveat = "" if floor == 0 or (floor.is_number and goal.is_number) else _ABOVE_THE_FLOOR
    return floor, formula, limit.steps(side, floor, epsilon - floor), caveat


def _least(
    landscape: Landscape, name: str, target: float, reaches: Callable[[int], bool], is_falling: bool
) -> tuple[int | None, int]:
    """The least number that `reaches`, and how far the search went. Floats find the place, and `reaches` decides."""
    tried, heights = [0], [np.inf]
    try:
        for block in _blocks():
            found = landscape.heights({name: block})
            for place in map(int, np.flatnonzero(found <= target)):
                if reaches(int(block[place])):
                    return _first(reaches, int(block[place - 1]) if place else tried[-1], int(block[place])), 0
            tried, heights = [*tried, *map(int, block)], [*heights, *found]
    except LimitError:  # a sum with no closed form has grown too long
        is_falling = False
    # A narrow dip may lie between two of the numbers that were tried.
    place = int(np.argmin(heights))
    low, high = tried[max(place - 1, 0)], tried[min(place + 1, len(tried) - 1)]
    while place and high - low > 2:
        block = np.unique(np.linspace(low, high, _PER_OCTAVE).round())
        best = int(np.argmin(landscape.heights({name: block})))
        low, high = int(block[max(best - 1, 0)]), int(block[min(best + 1, len(block) - 1)])
    if bottom := next(filter(reaches, range(low + 1, high + 1) if place else ()), None):
        return _first(reaches, tried[place - 1], bottom), 0
    if is_falling and reaches(_FARTHEST):
        return _first(reaches, tried[-1], _FARTHEST), 0
    return None, _FARTHEST if is_falling else tried[-1]


def _blocks() -> Iterator[FloatArray]:
    yield np.arange(1.0, _EACH + 1)
    for octave in range(_EACH.bit_length() - 1, int(INTEGERS[1]).bit_length()):
        yield np.round(2 ** (octave + np.arange(1, _PER_OCTAVE + 1) / _PER_OCTAVE))


def _first(reaches: Callable[[int], bool], low: int, high: int) -> int:
    """By bisection between a number that does not reach, and one that does."""
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if reaches(middle) else (middle, high)
    return high


def _written(value: sp.Expr) -> str:
    return shown(value, 10)
