"""Random parameters: a wish is drawn freely, and then moved inside the theorem's conditions."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from itertools import cycle, islice
from typing import Any

import sympy as sp
from flint import fmpq
from hypothesis import strategies as st

from boundkit.arithmetic.exact import to_float
from boundkit.binding.constants import derived_constants
from boundkit.binding.measuring import measured
from boundkit.binding.region import region_of
from boundkit.notation.parameters import Parameter
from boundkit.notation.parsing import fraction, read_value
from boundkit.problems.problem import Problem
from boundkit.search.space.scales import short
from boundkit.search.space.strategies_losses import among
from boundkit.statements.theorem import Theorem

_FEW = (0, 1, 2, 3)  # above the least value
_MANY = (*_FEW, 4, 5, 7, 11, 15, 23, 31, 47, 63, 127)
_LARGEST = 2_048  # of a whole number that the conditions force
# In units of one over the smoothness. A step that is too large lands on the boundary, so many do.
_STEPS = among("1 1/2 1/4 2 16 1/10 1/100 1/1000")


@dataclass(frozen=True)
class Wish:
    values: dict[str, Fraction]
    slack: dict[str, Fraction]  # the factor by which each constant is made worse
    shares: list[Fraction]  # of the step size, one step after another; none for a constant step


@st.composite
def wishes(draw: st.DrawFn, theorem: Theorem, small: bool) -> Wish:
    """With `small`, whole numbers stay within reach of the exact engines."""
    sizes = _MANY if draw(among("0 0 1")) and not small else _FEW
    values = {
        name: draw(_STEPS if name in _steps(theorem) else _within_domain(theorem.parameters[name], sizes))
        for name in region_of(theorem).free
    }
    slack = {symbol.name: draw(among("1 1 1 1 1 1 2 10")) for symbol in theorem.constants}
    varies = _steps(theorem) and theorem.algorithm and theorem.algorithm.takes_sequences and draw(among("0 0 1"))
    return Wish(values, slack, draw(st.lists(among("1 1/2 1/10"), min_size=2, max_size=4)) if varies else [])


def candidates(theorem: Theorem, problem: Problem, wish: Wish) -> Iterator[dict[str, Any]]:
    """Values for `at` near the wish, the best first. Floats find them, so each still needs the exact test."""
    constants = derived_constants(theorem, problem)
    for symbol, assumption in theorem.constants.items():
        constants[symbol.name] *= read_value(wish.slack[symbol.name]) ** (1 if assumption.larger_is_valid else -1)
    measures = measured(theorem, problem)
    known = {"d": problem.d, **constants, **{name: str(each) for name, each in measures.items() if type(each) is fmpq}}
    fixed = {"d": problem.d, **{name: float(each) for name, each in constants.items()}}
    fixed |= {name: to_float(each) for name, each in measures.items()}
    # A small step may force a long run, which a large one does not.
    for steps in (wish.values, dict.fromkeys(wish.values, Fraction(1, 8))):
        wanted = wish.values | {name: steps[name] * _unit(problem) for name in _steps(theorem)}
        for values in _inside(theorem, fixed, known, wanted):
            for sequences in _sequences(theorem, values, wish.shares):
                yield {**values, **sequences, **constants}


def _steps(theorem: Theorem) -> list[str]:
    """The free real parameters of the step size."""
    step = sp.S.Zero if theorem.algorithm is None else theorem.algorithm.step_size
    free = (theorem.parameters[name] for name in region_of(theorem).free)
    return [each.name for each in free if step.has(each) and not each.is_integer and len(each.limits) == 1]


def _unit(problem: Problem) -> Fraction:
    smoothness = fraction(problem.constants.smoothness or 1)
    return 1 / smoothness if smoothness.denominator <= 1_000 else short(float(1 / smoothness), 2)


def _within_domain(parameter: Parameter, sizes: tuple[int, ...]) -> st.SearchStrategy[Fraction]:
    """Closed ends included. A limit that mentions other parameters is left to the conditions."""
    ends = {kind: fraction(limit) for kind, limit in parameter.limits if limit.is_Rational}
    low, high = ends.get("at_least", ends.get("above", Fraction(0))), ends.get("at_most", ends.get("below"))
    if parameter.is_integer:
        least = Fraction(math.ceil(low) if "at_least" in ends else math.floor(low) + 1)
        return st.sampled_from(_FEW if parameter.name in ("j", "k", "l") else sizes).map(lambda more: least + more)
    closed = "0 " * ("at_least" in ends)
    if high is None:
        return among(closed + "1 2 1/2 10 1/10 1000 1/1000").map(lambda more: low + more)
    shares = among(closed + "1/2 1/4 3/4 1/10 9/10 1/100 99/100" + " 1" * ("at_most" in ends))
    return shares.map(lambda share: low + share * (high - low))


def _inside(
    theorem: Theorem, fixed: Mapping[str, float], known: Mapping[str, Any], wanted: Mapping[str, Fraction]
) -> Iterator[dict[str, Any]]:
    """What had to move goes exactly onto the boundary if it can, and otherwise to a short decimal beside it."""
    found = region_of(theorem).nearest(fixed, {name: float(each) for name, each in wanted.items()})
    if found is None:
        return
    whole = {name: int(each) for name, each in found.items() if theorem.parameters[name].is_integer}
    if max(whole.values(), default=0) > _LARGEST:
        return
    kept = {**wanted, **whole}
    moved = {name: each for name, each in found.items() if each != float(kept[name])}
    if not moved:
        yield kept
        return
    if len(moved) == 1:
        ((name, near),) = moved.items()
        yield from ({**kept, name: each} for each in _boundaries(theorem, name, near, {**known, **kept}))
    for rounding in (Context(digits, way) for digits in (3, 8) for way in (ROUND_FLOOR, ROUND_CEILING)):
        yield kept | {name: Fraction(rounding.create_decimal(repr(each))) for name, each in moved.items()}


def _boundaries(theorem: Theorem, name: str, near: float, values: Mapping[str, Any]) -> Iterator[sp.Expr]:
    """Values of one parameter, next to `near`, that meet a linear or quadratic condition with equality."""
    region, unknown = region_of(theorem), theorem.parameters[name]
    definitions = {theorem.parameters[defined]: formula for defined, formula in region.definitions.items()}
    for condition in (region.named(each) for each in theorem.conditions if each.rel_op in ("<=", ">=", "==")):
        gap = (condition.lhs - condition.rhs).xreplace(definitions)
        if not gap.has(unknown):
            continue
        others = {each: read_value(values[each.name]) for each in gap.free_symbols - {unknown} if each.name in values}
        gap = sp.numer(sp.together(gap.xreplace(others).doit()))
        if gap.free_symbols == {unknown} and gap.is_polynomial(unknown) and sp.degree(gap, unknown) <= 2:
            roots = sp.roots(gap, unknown)
            yield from (each for each in roots if each.is_real and math.isclose(each, near, rel_tol=1e-9))


def _sequences(theorem: Theorem, values: Mapping[str, Any], shares: list[Fraction]) -> Iterator[dict[str, Any]]:
    """Steps that vary as wished, or fall, or rise; and at last a constant step."""
    if shares and "t" in values:
        wished = [read_value(share / max(shares)) for share in islice(cycle(shares), values["t"])]
        for order in dict.fromkeys(map(tuple, (wished, sorted(wished, reverse=True), sorted(wished)))):
            yield {name: [read_value(values[name]) * share for share in order] for name in _steps(theorem)}
    yield {}
