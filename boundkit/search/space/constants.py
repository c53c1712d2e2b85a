"""The constants of a candidate: the best ones of its problem, or worse ones where it or a condition asks for that."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from fractions import Fraction
from functools import lru_cache

import sympy as sp

from boundkit.arithmetic.arrays import IntArray
from boundkit.binding.constants import derived_constants
from boundkit.errors import ConditionError
from boundkit.notation import operators as op
from boundkit.notation.parameters import Parameter
from boundkit.problems.problem import Problem
from boundkit.search.space.ranges import Range
from boundkit.search.space.scales import Numbers
from boundkit.statements.theorem import Theorem

_best = lru_cache(maxsize=16)(derived_constants)


class Constants:
    def __init__(self, theorem: Theorem, ranges: Mapping[str, Range]) -> None:
        self._theorem, symbols = theorem, theorem.constants.keys()
        conditions = [each for each in theorem.where if each.free_symbols <= symbols and not each.has(op.Measurement)]
        for symbol in symbols:
            if symbol.name in ranges:
                conditions += [symbol >= ranges[symbol.name].low, symbol <= ranges[symbol.name].high]
        self._edges = {each: _edges(each) for each in conditions}
        # Some constant is held to a size, as by μ ≤ 1 or μn ≥ 2.
        self.anchored = any(_is_anchor(each, symbols) for each in (*conditions, *theorem.where))

    def of(self, problem: Problem, numbers: Numbers, sample: IntArray | None, n: int) -> dict[str, sp.Expr]:
        theorem, found = self._theorem, {}
        best = derived_constants(theorem, problem, sample, n) if theorem.assumes_of_sample else _best(theorem, problem)
        for symbol, assumption in theorem.constants.items():
            if not best[symbol.name] and ("at_least", 0) not in symbol.limits:
                raise ConditionError("The problem is flat.")
            found[symbol] = best[symbol.name]
            if slack := numbers.get(("slack", symbol.name)):
                found[symbol] *= Fraction(slack) ** (1 if assumption.larger_is_valid else -1)
        for condition, edges in self._edges.items():
            for symbol, edge in edges:
                if condition.xreplace(found) is sp.false and (value := edge.xreplace(found)).is_positive:
                    found[symbol] = (max if theorem.constants[symbol].larger_is_valid else min)(found[symbol], value)
        return {symbol.name: value for symbol, value in found.items()}


def _is_anchor(condition: sp.Rel, constants: Collection[Parameter]) -> bool:
    reals = [each for each in condition.free_symbols if not each.is_integer]
    return len(reals) == 1 and reals[0] in constants and not condition.has(op.Measurement)


def _edges(condition: sp.Rel) -> list[tuple[Parameter, sp.Expr]]:
    """For each constant in which it is linear, the value that meets it with equality."""
    gap = sp.numer(sp.together(op.unnamed(condition.lhs - condition.rhs)))
    linear = (each for each in sorted(gap.free_symbols, key=str) if not gap.diff(each).has(each))
    return [(each, -gap.subs(each, 0) / gap.diff(each)) for each in linear]
