"""The arithmetic of a claim, done on an interval for each of its quantities. An interval may be wide, or unbounded."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import copysign, inf, isnan
from typing import ClassVar

import numpy as np
import sympy as sp

from boundkit.arithmetic.allowances import Allowances
from boundkit.arithmetic.floats import EPSILON, FUNCTIONS, TINY, Real
from boundkit.notation.evaluator import RELATIONS, Values, fold, free_names
from boundkit.notation.walker import Operations, Walker, rule


@dataclass(frozen=True)
class Interval:
    low: float = -inf
    high: float = inf

    @staticmethod
    def around(values: Iterable[Real | float]) -> Interval:
        """It holds these results of one operation, however they were rounded. NaN could be anything."""
        numbers = [*map(_one, values)]
        if any(map(isnan, numbers)):
            return Interval()
        low, high = min(numbers), max(numbers)
        return Interval(min(low * (1 - EPSILON), low * (1 + EPSILON)), max(high * (1 - EPSILON), high * (1 + EPSILON)))

    @staticmethod
    def despite_underflow(results: Iterable[tuple[Real | float, bool]]) -> Interval:
        """The same for results that may have underflowed. Each comes with whether it is exact if it is 0."""
        ends: list[float] = []
        for result, exact_zero in ((_one(each), exact) for each, exact in results):
            lost = abs(result) < TINY and not (exact_zero and result == 0)
            ends += [0.0, copysign(TINY, result)] if lost else [result]
        return Interval.around(ends)

    def __add__(self, other: Interval) -> Interval:
        return Interval.around([self.low + other.low, self.high + other.high])

    def __sub__(self, other: Interval) -> Interval:
        return self + Interval(-other.high, -other.low)

    def __mul__(self, other: Interval) -> Interval:
        return Interval.despite_underflow(
            (a * b, False) if a and b else (0, True) for a in self.ends for b in other.ends
        )

    def __abs__(self) -> Interval:
        return Interval(max(self.low, -self.high, 0.0), max(-self.low, self.high))

    def __and__(self, other: Interval) -> Interval:
        return Interval(max(self.low, other.low), min(self.high, other.high))

    @property
    def ends(self) -> tuple[float, float]:
        return self.low, self.high

    def monotone(self, function: Callable[[np.float64], np.float64]) -> Interval:
        return Interval.despite_underflow((function(np.float64(end)), end == 0) for end in self.ends)


NONNEGATIVE = Interval(0.0)


def _one(value: Real | float) -> float:
    return float(value.flat[0] if isinstance(value, np.ndarray) else value)


class Enclosure(Walker[Interval]):
    """Call it under `np.errstate(all="ignore")`. No quantity may stand inside a range, and in a plan none does."""

    operations: ClassVar[Operations] = {
        sp.Add: fold(operator.add),
        sp.Mul: fold(operator.mul),
        sp.Max: lambda *parts: Interval(*map(max, zip(*(each.ends for each in parts), strict=True))),
        sp.Min: lambda *parts: Interval(*map(min, zip(*(each.ends for each in parts), strict=True))),
    }

    def __init__(self, values: Values, quantities: dict[str, Interval]) -> None:
        self._quantities = quantities
        self._certain = Allowances(values)

    def __call__(self, node: sp.Basic) -> Interval:
        if isinstance(node, sp.Expr) and free_names(node).isdisjoint(self._quantities):
            found = self._certain(node)
            return Interval.around([found.value - found.error, found.value + found.error])
        return self._quantities[node.name] if node.is_Symbol else super().__call__(node)

    @rule(sp.Pow)
    def _power(self, node: sp.Pow) -> Interval:
        base = self(node.base)
        if not node.exp.is_integer or not free_names(node.exp).isdisjoint(self._quantities):
            exponents = self(node.exp).ends
            return Interval.despite_underflow(
                (np.float64(a) ** b, a == 0) for a in (base & NONNEGATIVE).ends for b in exponents
            )
        whole = int(self._certain.whole(node.exp))
        if whole % 2 == 0 or base.low >= 0:
            base = abs(base)
        elif whole < 0 and base.high >= 0:
            return Interval()
        return base.monotone(lambda value: abs(value) ** whole if base.low >= 0 else value**whole)

    @rule(*FUNCTIONS)
    def _function(self, node: sp.Function) -> Interval:
        argument = self(node.args[0])
        if isinstance(node, sp.Abs | sp.cosh):
            argument = abs(argument)
        elif isinstance(node, sp.log):
            argument &= NONNEGATIVE
        found = argument.monotone(FUNCTIONS[node.func])
        if isinstance(node, sp.sin | sp.cos):  # their curvature is at most 1
            bulge = np.square(argument.high - argument.low) / 8
            return (found + Interval(-bulge, bulge)) & Interval(-1.0, 1.0)
        return found

    @rule(sp.Piecewise)
    def _cases(self, node: sp.Piecewise) -> Interval:
        ends: list[float] = []
        for value, case in node.args:
            truths = self._truths(case)
            ends += self(value).ends if True in truths else ()
            if False not in truths:
                return Interval.around(ends)
        return Interval()

    def _truths(self, case: sp.Basic) -> set[bool]:
        """What the condition may be."""
        if free_names(case).isdisjoint(self._quantities):
            truth = np.where(self._certain.on_edge(case), np.nan, self._certain.truth(case))
            return {each for each in (False, True) if not np.all(truth == (not each))}
        if isinstance(case, sp.Rel):
            gap = self(case.lhs) - self(case.rhs)
            return {RELATIONS[case.rel_op](each, 0) for each in (*gap.ends, min(max(gap.low, 0), gap.high))}
        join, parts = all if isinstance(case, sp.And) else any, [*map(self._truths, case.args)]
        return {join(map(min, parts)), join(map(max, parts))}
