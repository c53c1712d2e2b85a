"""From the floats of a candidate to exact values that pass the same test as in `check`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from itertools import product

import sympy as sp

from boundkit.arithmetic.exact import PRECISIONS, ends, precision
from boundkit.binding.instance import Instance
from boundkit.binding.region import region_of
from boundkit.binding.setting import Setting
from boundkit.engines.exact.walk import solve
from boundkit.errors import ConditionError
from boundkit.notation.parsing import read_value
from boundkit.problems.problem import Problem
from boundkit.search.space.candidates import Space
from boundkit.search.space.scales import Numbers
from boundkit.statements.theorem import Theorem

# Gives points whose box holds every run and every measured point.
Hull = Callable[[Setting, Instance], Sequence[Sequence[Fraction]]]

_BOXES = 4  # that are tried, where the runs depend on the box


def exact_setting(
    space: Space, problem: Problem, numbers: Numbers, hull: Hull, on_boundary: bool = False
) -> tuple[Setting, Instance]:
    """With short fractions, or `on_boundary` with what meets a condition exactly. A box is fitted to the runs."""
    for attempt in range(_BOXES):
        setting, instance = _first_valid(space, problem, numbers, on_boundary)
        if problem.box is None or not instance.boxed or (attempt and not space.steered):
            return setting, instance
        columns = [*zip(*hull(setting, instance), strict=True)]
        lower, upper = [*map(min, columns)], [*map(max, columns)]
        if attempt and all(a <= b <= c <= d for a, d, b, c in zip(*problem.box, lower, upper, strict=True)):
            return setting, instance
        problem = problem.with_box(_rounded_outward(lower, upper))
    raise ConditionError("The runs outgrow each box.")


def exact_hull(setting: Setting, instance: Instance, work: float) -> list[list[Fraction]]:
    """The corners of the smallest box that holds every run and every point that the claim measures."""
    with precision(PRECISIONS[0]):
        corners = solve(instance, setting.exact_values(), work, with_hull=True).hull
    return [[ends(each)[side] for each in corner] for side, corner in enumerate(corners)]


def _rounded_outward(lower: list[Fraction], upper: list[Fraction]) -> list[list[Fraction]]:
    if lower == upper:  # constants of 0 would say nothing
        return [lower, [each + 1 for each in upper]]
    unit = Fraction(10) ** (math.floor(math.log10(max(b - a for a, b in zip(lower, upper, strict=True)))) - 3)
    return [
        [each if each.denominator <= 100 else outward(each / unit) * unit for each in corner]
        for outward, corner in ((math.floor, lower), (math.ceil, upper))
    ]


def _first_valid(space: Space, problem: Problem, numbers: Numbers, on_boundary: bool) -> tuple[Setting, Instance]:
    constants, rough, (sample, ghost) = space.resolved(problem, numbers)
    shares = space.schedule(rough, numbers)
    for values in _fractions(space.theorem, rough, constants, on_boundary):
        for name in values.keys() & space.ranges.keys():
            values[name] = min(max(read_value(values[name]), space.ranges[name].low), space.ranges[name].high)
        for order in (shares, shares[::-1], []) if shares else ([],):
            steps = {name: [values[name] * each for each in order] for name in space.steps if order}
            at = {**constants, **values, **steps, **space.points(problem, numbers)}
            setting = Setting(space.theorem, problem, at, sample, ghost)
            with suppress(ConditionError):
                return setting, setting.instance(0)
    raise ConditionError("No fractions near these parameters meet the conditions.")


def _fractions(
    theorem: Theorem, rough: Mapping[str, float], constants: Mapping[str, sp.Expr], on_boundary: bool
) -> Iterator[dict[str, Fraction | sp.Expr]]:
    """Values for the free parameters, the shortest first. A boundary such as 1/(2α) is often a short fraction."""
    free = region_of(theorem).free
    near = {name: Fraction(value).limit_denominator(10_000) for name, value in rough.items() if math.isfinite(value)}
    long = [name for name in free if not math.isclose(near[name], rough[name], rel_tol=1e-10)]
    values = {name: near[name] for name in free}
    for name in long if on_boundary else ():
        yield from (values | {name: each} for each in _boundaries(theorem, name, rough[name], {**near, **constants}))
    reals = [name for name in free if not theorem.parameters[name].is_integer]
    for names, digits, way in [(long, 5, ROUND_FLOOR), *product([long, reals], (5, 9), (ROUND_CEILING, ROUND_FLOOR))]:
        yield values | {name: Fraction(Context(digits, way).create_decimal(repr(rough[name]))) for name in names}


def _boundaries(theorem: Theorem, name: str, near: float, values: Mapping[str, sp.Expr]) -> Iterator[sp.Expr]:
    """Values of one parameter, next to `near`, that meet a linear or quadratic condition with equality."""
    region, unknown = region_of(theorem), theorem.parameters[name]
    definitions = {theorem.parameters[defined]: formula for defined, formula in region.definitions.items()}
    for condition in (region.named(each) for each in theorem.conditions if each.rel_op in ("<=", ">=", "==")):
        if not (gap := (condition.lhs - condition.rhs).xreplace(definitions)).has(unknown):
            continue
        others = {each: read_value(values[each.name]) for each in gap.free_symbols - {unknown} if each.name in values}
        gap = sp.numer(sp.together(gap.xreplace(others).doit()))
        if gap.free_symbols == {unknown} and gap.is_polynomial(unknown) and sp.degree(gap, unknown) <= 2:
            roots = sp.roots(gap, unknown)
            yield from (each for each in roots if each.is_real and math.isclose(each, near, rel_tol=1e-9))
