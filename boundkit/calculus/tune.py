"""The parameters that make a bound least, and the least n or t that brings it under a target."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np
import sympy as sp

from boundkit.calculus.bound import Bound
from boundkit.calculus.closed_form import NoClosedForm, minimum
from boundkit.calculus.evaluate import admit, value_of
from boundkit.calculus.landscape import INTEGERS, REALS, Landscape, Point
from boundkit.errors import ConditionError, InputError, unknown
from boundkit.notation.operators import Measurement
from boundkit.notation.parameters import eta
from boundkit.notation.parsing import Typed, fraction, read_value
from boundkit.notation.printing import text
from boundkit.notation.printing.numbers import shown
from boundkit.statements.theorem import Theorem

if TYPE_CHECKING:
    from boundkit.problems.problem import Problem

Ends = Sequence[Typed] | None  # (low, high)
Over = str | Iterable[str] | Mapping[str, Ends] | None

_LARGEST = Fraction(10**250)
_SAME = 1e-12  # the share of the bound that shorter numbers may cost


@dataclass(frozen=True)
class Tuned:
    """The best parameters that `tune` found. `evaluate` accepts `at`, and gives `value` there.

    Where some names have no value, both are formulas in them.
    """

    at: Mapping[str, int | float | sp.Expr]
    value: float | sp.Expr
    unbounded: tuple[str, ...]  # at an end of the search: the bound does not rise again as these go to 0 or infinity
    untested: tuple[str, ...]  # conditions that mention a constant with no value
    provided: tuple[sp.Rel, ...] = ()  # what the free names must meet for a formula to be the minimum

    def __str__(self) -> str:
        lines = [f"{name} = {text(value) if isinstance(value, sp.Expr) else value}" for name, value in self.at.items()]
        lines += _cases(self.value) if isinstance(self.value, sp.Expr) else [f"bound = {shown(self.value, 10)}"]
        lines += [f"This is the minimum if {' and '.join(map(text, self.provided))}."] if self.provided else []
        for name in self.unbounded:
            way = "grows" if abs(self.at[name]) > 1 else "goes to 0"
            lines.append(f"The bound does not rise again as {name} {way}. Give {name} a value or a range.")
        return "\n".join(lines + [f"Not tested, for lack of a value: {each}" for each in self.untested])


def _cases(value: sp.Expr) -> list[str]:
    *others, (usual, _) = sp.piecewise_fold(value).args if value.has(sp.Piecewise) else [(value, True)]
    return [f"bound = {shown(usual, 10)}", *(f"  but if {text(test)}: {text(each)}" for each, test in others)]


def tune(
    theorem: Theorem | str,
    problem: Problem | None = None,
    *,
    over: Over = None,
    smallest: str | None = None,
    target: Typed | None = None,
    **values: Typed,
) -> Tuned:
    """Minimise the bound over some parameters, inside its conditions. The other arguments are those of `evaluate`.

    `over` holds names, or maps each to None or to (low, high). By default it is every parameter that has no value,
    but for n, d and the constants. With `smallest="n"` and a `target`, find the least n that can reach the target.
    If other names of the bound have no value, the answer is a closed form in them, or an error that says why not.
    """
    return tuned(theorem, problem, values, over, smallest, target)


def tuned(
    theorem: Theorem | str,
    problem: Problem | None,
    values: Mapping[str, Typed],
    over: Over,
    smallest: str | None,
    target: Typed | None,
) -> Tuned:
    """`tune`, with the values apart from the options."""
    if (smallest is None) != (target is None):
        raise InputError("`smallest` and `target` go together, as in the smallest n that reaches the target 0.01.")
    bound = Bound(theorem, problem, values)
    if bound.shape:
        raise InputError(
            f"tune takes one value for each name, and {', '.join(bound.sweeps(bound.formula))} has several."
        )
    admit(bound)
    asked = _asked(bound, over, smallest)
    if lacking := [name for name in bound.missing(bound.formula) if name not in asked]:
        return _in_closed_form(bound, asked, over is None, lacking, smallest)
    if not asked:
        raise InputError(
            f"There is nothing to tune in {bound.theorem.id}: leave a parameter of its bound without a value."
        )
    landscape = Landscape(bound, {name: _range(bound, name, ends) for name, ends in asked.items()})
    limit = None if target is None else _clamped(target)
    best = _least(landscape)
    if smallest is not None and limit is not None:
        best = _smallest(landscape, smallest, limit, best)
        landscape = landscape.within({smallest: (best[smallest],) * 2})
        best = landscape.minimise(best)
    best, unbounded = landscape.slide(best, [name for name in asked if asked[name] is None and name != smallest])
    for at in _roundings(landscape, best):
        try:
            untested = admit(there := Bound(bound.theorem, problem, {**values, **at}))
        except ConditionError:
            continue
        value: sp.Float = value_of(there, there.formula)
        if limit is None or value <= limit:
            return Tuned(at, value, unbounded, tuple(map(text, untested)))
    raise ConditionError(f"No float meets the conditions of {bound.theorem.id} exactly. Fix one of {', '.join(asked)}.")


def _in_closed_form(
    bound: Bound, asked: Mapping[str, Ends], by_default: bool, lacking: Sequence[str], smallest: str | None
) -> Tuned:
    needs = f"The bound of {bound.theorem.id} also needs {', '.join(lacking)}. Give each a value, or tune it too."
    if smallest is not None:
        raise InputError(needs)
    # By default a count such as t stays free, and so does a D that stands for a distance.
    measured = {each for relation in bound.theorem.where if relation.has(Measurement) for each in relation.free_symbols}
    symbols = [bound.symbols[name] for name in asked]
    names = [each.name for each in symbols if not (by_default and (each.is_integer or each in measured))]
    if not names:
        raise InputError(f"No real parameter is left to tune in closed form. For a search in numbers: {needs}")
    ranges = [
        kind(bound.symbols[name], read_value(end), evaluate=False)
        for name in names
        if (ends := asked[name]) is not None and _range(bound, name, ends)
        for kind, end in zip((sp.Ge, sp.Le), ends, strict=True)
    ]
    try:
        found = minimum(bound, names, ranges)
    except NoClosedForm as reason:
        if by_default and names != [eta.name] and eta.name in names:  # the step size alone
            return _in_closed_form(bound, {eta.name: None}, by_default, lacking, smallest)
        raise InputError(f"No closed form in {', '.join(names)}: {reason}. For a search in numbers: {needs}") from None
    untested = tuple(text(each) for each in admit(bound) if each not in found.used)
    return Tuned(found.at, found.value, (), untested, tuple(found.provided))


def _asked(bound: Bound, over: Over, smallest: str | None) -> dict[str, Ends]:
    """The names to search over, each with its range or None."""
    theorem, missing = bound.theorem, bound.missing(bound.formula)
    if over is None:
        given = {"n", "d", *(each.name for each in theorem.constants)}
        over = [name for name in missing if name in theorem.parameters and name not in given]
    asked = dict(over) if isinstance(over, Mapping) else dict.fromkeys([over] if isinstance(over, str) else over)
    asked = asked if smallest is None else {smallest: None, **asked}
    for name in asked:
        if name not in theorem.parameters:
            raise unknown(f"parameter of {theorem.id}:", str(name), theorem.parameters)
        if name in bound.values:
            raise InputError(f"{name} already has a value or a formula, so it cannot be tuned.")
    if smallest is not None and not theorem.parameters[smallest].is_integer:
        raise InputError(f"`smallest` names an integer, such as n or t, not {smallest}.")
    return asked


def _range(bound: Bound, name: str, ends: Ends) -> tuple[float, float]:
    symbol = bound.symbols[name]
    whole = INTEGERS if symbol.is_integer else REALS
    if ends is not None and (not isinstance(ends, list | tuple) or len(ends) != 2):
        raise InputError(f"The range of {name} is (low, high), not {ends!r}.")
    low, high = (-whole[1], whole[1]) if ends is None else map(_clamped, ends)
    for kind, limit in (each for each in symbol.limits if each[1].is_number):
        if kind in ("above", "at_least"):
            low = max(low, whole[0] if (kind, limit) == ("above", 0) and low <= 0 else float(limit))
        else:
            high = min(high, float(limit))
    low, high = (np.ceil(low), np.floor(high)) if symbol.is_integer else (low, high)
    if low > high:
        raise InputError(f"The range of {name} holds no value of its domain.")
    return low, high


def _clamped(number: Typed) -> float:
    return float(min(max(fraction(number), -_LARGEST), _LARGEST))


def _least(landscape: Landscape) -> Point:
    best = landscape.minimise()
    if failing := landscape.failing(best):
        wanted = " and ".join(map(text, failing))
        cause = f"No values of {', '.join(best)} were found that meet the conditions of {landscape.bound.theorem.id}."
        raise ConditionError(f"{cause} The nearest ones fail {wanted}.")
    if np.isnan(landscape.value(best)):
        raise ConditionError(f"The bound of {landscape.bound.theorem.id} was undefined wherever the search looked.")
    return best


def _smallest(landscape: Landscape, name: str, target: float, best: Point) -> Point:
    if not landscape.value(best) <= target:
        at = ", ".join(f"{each} = {shown(value)}" for each, value in best.items())
        raise ConditionError(
            f"No {name} brings the bound under {target:g}: its least is {landscape.value(best):g}, at {at}."
        )
    best = landscape.lowest(name, target, best)
    # That search is good to some digits. Whether any value up to a limit reaches the target is monotone in the limit.
    low, step = landscape.ranges[name][0], 1
    while low < best[name]:
        limit = max(best[name] - step, (low + best[name] - 1) // 2)
        found = landscape.within({name: (low, limit)}).minimise(best | {name: limit})
        if not landscape.failing(found) and landscape.value(found) <= target:
            best, step = found, 16 * step
        else:
            low = limit + 1
    return best


def _roundings(landscape: Landscape, best: Point) -> Iterable[dict[str, int | float]]:
    """The nearby points of short decimals that are as good, shortest first."""
    least = landscape.value(best)
    for digits in range(1, 18):
        contexts = [Context(digits, rounding) for rounding in (ROUND_FLOOR, ROUND_CEILING)]
        choices = [
            [int(value)]
            if name in landscape.integers
            else [float(each.create_decimal(repr(value))) for each in contexts]
            for name, value in best.items()
        ]
        for choice in itertools.product(*map(dict.fromkeys, choices)):
            point = dict(zip(best, choice, strict=True))
            inside = all(low <= point[name] <= high for name, (low, high) in landscape.ranges.items())
            if inside and not landscape.failing(point) and landscape.value(point) <= least + _SAME * abs(least):
                yield point
