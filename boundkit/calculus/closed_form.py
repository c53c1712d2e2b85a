"""The least of a bound as a formula.

It is found by the sign of the derivative: if that is negative and then positive throughout the interval that the
conditions allow, the point where it changes is the minimum. Where the signs cannot be told, there is no answer.
"""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import sympy as sp

from boundkit import limits
from boundkit.calculus import slopes
from boundkit.calculus.bound import Bound
from boundkit.calculus.conditions import conditions_of
from boundkit.calculus.evaluate import formula_of
from boundkit.calculus.isolating import collected, isolated
from boundkit.calculus.quantities import RISKS, best_risk
from boundkit.calculus.signs import sign
from boundkit.errors import InputError
from boundkit.notation.operators import unnamed
from boundkit.notation.parameters import Parameter
from boundkit.notation.printing import text
from boundkit.statements.assumptions import Nonnegative


class NoClosedForm(InputError):
    """Its message is a clause that says why."""


class Minimum(NamedTuple):
    at: dict[str, sp.Expr]
    value: sp.Expr
    provided: list[sp.Rel]  # what the free names must meet for it to be the minimum
    used: list[sp.Rel]  # the conditions that it meets


class _Margin(NamedTuple):
    """A formula that a condition keeps at or above 0."""

    size: sp.Expr
    strict: bool


def minimum(bound: Bound, names: Sequence[str], ranges: Sequence[sp.Rel]) -> Minimum:
    """Over one parameter after another, in the first order that succeeds."""
    if len(names) > limits.CLOSED_FORM_NAMES:
        raise NoClosedForm(f"it is sought in at most {limits.CLOSED_FORM_NAMES} parameters at once")
    for name in names:
        if bound.symbols[name].is_integer:
            raise NoClosedForm(f"{name} is a whole number")
    failures = []
    for order in itertools.permutations(names):
        problem = _Problem(bound, names, ranges)
        try:
            return problem.solved(order)
        except NoClosedForm as failure:
            taken = " and ".join(map(text, problem.provisos()))
            failures.append(NoClosedForm(f"{failure} (taking {taken})") if taken else failure)
    raise failures[0]


class _Problem:
    """Works in positive symbols: one for each parameter, and one for each bracket that is constant."""

    def __init__(self, bound: Bound, names: Sequence[str], ranges: Sequence[sp.Rel]) -> None:
        self.tuned = {name: bound.symbols[name] for name in names}
        self.inward: dict[sp.Expr, sp.Expr] = {}
        self.provided: list[sp.Rel] = []
        self._lengths = bound.quantities.nonnegative
        self._signed = () if Nonnegative() in bound.theorem.assumes else RISKS
        for symbol in self.tuned.values():
            lowest = next(limit for kind, limit in symbol.limits if kind in ("above", "at_least"))
            if not lowest.is_number:
                raise NoClosedForm(f"the lower limit of {symbol} is not a number")
            self.inward[symbol] = sp.Dummy(symbol.name, positive=True) + min(lowest, 0)
        self.unknowns = {name: self.inward[symbol].as_coeff_Add()[1] for name, symbol in self.tuned.items()}

        def known(formula: sp.Expr) -> sp.Expr:
            return unnamed(formula_of(bound, formula))

        tested = [each for each in conditions_of(bound) if self.tuned.keys() & {*bound.missing(each.sides)}]
        self.used = [each.relation for each in tested]
        relations = [*((each.relation.rel_op, each.sides) for each in tested), *((r.rel_op, r.args) for r in ranges)]
        self.margins = []
        for kind, (left, right) in relations:
            if kind in ("==", "!="):
                raise NoClosedForm(f"the condition {text(left)} {kind} {text(right)} is no inequality")
            gap = self._inside(known(right)) - self._inside(known(left))
            self.margins.append(_Margin(gap if "<" in kind else -gap, "=" not in kind))
        self.formula = known(bound.formula)

    def solved(self, order: Sequence[str]) -> Minimum:
        varying = self.formula.as_independent(*self.tuned.values(), as_Add=True)
        value, at = self._inside(varying[1]), dict[str, sp.Expr]()
        for name in order:
            x = self.unknowns[name]
            best, value = self._least(value, x)
            at = {other: each.xreplace({x: best}) for other, each in at.items()}
            at[name] = self.inward[self.tuned[name]].xreplace({x: best})
        if any(each.has(*self.unknowns.values()) for each in self.provided):
            raise NoClosedForm("the best value of one parameter limits the others")
        found = {name: self._outside(at[name]) for name in self.tuned}
        return Minimum(found, varying[0] + self._outside(value), self.provisos(), self.used)

    def provisos(self) -> list[sp.Rel]:
        return [*dict.fromkeys(each.func(*map(self._outside, each.args), evaluate=False) for each in self.provided)]

    def _inside(self, formula: sp.Expr) -> sp.Expr:
        if formula in self.inward:
            return self.inward[formula]
        if formula.is_number:
            return formula
        if formula.is_Mul or (formula.is_Pow and formula.exp.is_Rational) or formula.has(*self.tuned.values()):
            if not isinstance(formula, sp.Add | sp.Mul | sp.Pow | sp.exp | sp.log):
                raise NoClosedForm(f"{text(formula)[:80]} has no derivative, or is a sum with no closed form")
            return formula.func(*map(self._inside, formula.args))
        number, rest = formula.as_content_primitive()
        if number != 1:
            return number * self._inside(rest)
        side = sign(formula.xreplace({each: self._by_domain(each) for each in formula.free_symbols}), ())
        if side is None:
            taken, added = sp.sift(sp.Add.make_args(formula), lambda term: term.could_extract_minus_sign(), binary=True)
            if taken and sp.Add(*added).has(best_risk) and not sp.Add(*taken).has(best_risk):
                return -self._inside(-formula)  # a risk less the best one is the positive way round
            self.provided.append(sp.Gt(sp.Add(*added), -sp.Add(*taken), evaluate=False))
        return self.inward.setdefault(formula, (side or 1) * sp.Dummy(positive=True))

    def _by_domain(self, symbol: sp.Symbol) -> sp.Expr:
        """A formula that takes the values of the symbol's domain, as far as its limits are numbers."""
        if symbol.name in self._lengths:
            return sp.Dummy(positive=True)
        if not isinstance(symbol, Parameter) or symbol in self._signed:
            return symbol
        ends = {kind in ("above", "at_least"): limit for kind, limit in symbol.limits if limit.is_number}
        low, high, free = ends.get(True), ends.get(False), sp.Dummy(positive=True)
        return symbol if low is None else low + free if high is None else (low + high * free) / (1 + free)

    def _outside(self, formula: sp.Expr) -> sp.Expr:
        outward = {}
        for outer, inner in self.inward.items():
            (symbol,) = inner.free_symbols
            outward[symbol] = isolated(inner, outer, symbol)
        return formula.xreplace(outward)

    def _sign(self, formula: sp.Expr) -> int | None:
        """Inside the conditions."""
        return sign(formula, [each.size for each in self.margins])

    def _least(self, formula: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, sp.Expr]:
        """The best x, and the formula there."""
        if not formula.has(x):
            raise NoClosedForm(f"the bound does not depend on {x.name}")
        if any(each.has(x) for each in formula.atoms(sp.Piecewise, sp.Min, sp.Max)):
            raise NoClosedForm(f"which condition is active depends on {x.name}")
        if slopes.degree(formula, x) > limits.CLOSED_FORM_DEGREE or sp.count_ops(formula) > limits.CLOSED_FORM_NODES:
            raise NoClosedForm(f"the bound is too involved in {x.name}")
        formula = sp.Add(*(part * sp.factor_terms(weight) for part, weight in collected(formula, x).items()))
        lows, highs = self._ends(x)
        self._require_smooth(formula, x, highs)
        direction, root = self._turn(formula, x)
        self.margins = [each for each in self.margins if not each.size.has(x)]
        closed_low, closed_high = ([end for end, strict in ends.items() if not strict] for ends in (lows, highs))
        low, high = sp.Max(*closed_low), sp.Min(*closed_high)

        def at(point: sp.Expr) -> sp.Expr:
            return sp.factor_terms(formula.xreplace({x: point}))

        if root is None:
            best = low if direction > 0 else high
            if best.is_infinite:
                if direction < 0 and highs:
                    raise NoClosedForm(f"the bound has no minimum, since a strict condition stops {x.name}")
                way = "falls" if direction > 0 else "grows"
                raise NoClosedForm(f"the bound has no minimum, since it keeps falling as {x.name} {way}")
            value = at(best)
        else:
            best = sp.Max(low, sp.Min(root, high))
            past = [(at(end), test) for end, test in ((low, root < low), (high, root > high)) if end.is_finite]
            value = sp.Piecewise(*past, (at(root), True))
        for ends, inside in ((lows, sp.Gt), (highs, sp.Lt)):
            for end in filter(ends.get, ends):
                self._assume(inside(best, end), f"the bound has no minimum, since a strict condition stops {x.name}")
        if closed_low and closed_high:
            self._assume(low <= high, f"no {x.name} meets the conditions")
        return best, value

    def _assume(self, relation: sp.Basic, otherwise: str) -> None:
        if relation == sp.false:
            raise NoClosedForm(otherwise)
        if relation != sp.true:
            self.provided.append(relation)

    def _ends(self, x: sp.Symbol) -> tuple[dict[sp.Expr, bool], dict[sp.Expr, bool]]:
        """The lower and the upper limits of x, each with whether it is strict."""
        lows: dict[sp.Expr, bool] = {}
        highs: dict[sp.Expr, bool] = {}
        for size, strict in (each for each in self.margins if each.size.has(x)):
            terms = slopes.powers(size, x) or {}
            signs = [sign(terms[power], ()) for power in sorted(terms)]
            end = sp.S.Zero if set(signs) == {1} else slopes.root(terms) if signs in ([1, -1], [-1, 1]) else None
            if end is None:
                raise NoClosedForm(f"the condition {text(self._outside(size))[:80]} >= 0 is no plain limit on {x.name}")
            ends = lows if signs[-1] == 1 else highs
            ends[end] = strict or ends.get(end, False)
        return lows, highs

    def _require_smooth(self, formula: sp.Expr, x: sp.Symbol, highs: Mapping[sp.Expr, bool]) -> None:
        """No pole lies inside the conditions. A base such as 1 − ημ is taken to stay positive, which is noted."""
        for power in sp.ordered(formula.atoms(sp.Pow, sp.log)):
            base, is_whole = power.args[0], power.is_Pow and power.exp.is_Integer
            if not base.has(x) or (is_whole and 0 < power.exp <= limits.CLOSED_FORM_DEGREE):
                continue
            if self._sign(base) == 1 or (is_whole and power.exp < 0 and self._sign(base) == -1):
                continue
            slope = base.diff(x)
            if slope.has(x) or self._sign(slope) != -1 or not highs or (is_whole and power.exp < 0):
                raise NoClosedForm(f"the sign of {text(self._outside(base))[:80]} is not known")
            self._assume(base.xreplace({x: sp.Min(*highs)}) >= 0, "the bound has a power of a negative number")
            self.margins.append(_Margin(base, strict=False))

    def _turn(self, formula: sp.Expr, x: sp.Symbol) -> slopes.Turn:
        slope, positive = sp.powsimp(formula.diff(x), combine="exp"), [each.size for each in self.margins]
        if found := slopes.turn(slope, x, positive):
            return found
        # (1 − ημ)ᵗ is strictly convex if t > 1.
        powers = (each for each in sp.ordered(formula.atoms(sp.Pow)) if each.base.has(x))
        exponents = [each.exp for each in powers if each.exp.free_symbols]
        if exponents and (found := slopes.turn(slope, x, [*positive, *(each - 1 for each in exponents)])):
            self.provided += [each > 1 for each in exponents]
            return found
        raise NoClosedForm(f"no formula was found for the {x.name} at which the derivative turns from − to +")
