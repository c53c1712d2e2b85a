"""A bound's formulas and conditions as one parameter grows, or falls to 0."""

from __future__ import annotations

import contextlib

import sympy as sp

from boundkit import limits
from boundkit.calculus.asymptotics.series import (
    ROUNDING,
    Cancelled,
    Expansion,
    N,
    Term,
    UnknownOrder,
    in_terms_of,
    steps_for,
)
from boundkit.calculus.bound import Bound
from boundkit.calculus.conditions import Condition, conditions_of
from boundkit.calculus.signs import sign
from boundkit.errors import ConditionError
from boundkit.notation.evaluator import needed_names
from boundkit.notation.operators import Geometric, Named

_LENGTHS = (1, 2, 3, 5, 8)  # of the series: a longer one is tried when the terms cancel


class Limit:
    """Works in symbols whose signs sympy knows, and answers in the theorem's own."""

    def __init__(self, bound: Bound, variable: sp.Symbol, to_zero: bool = False) -> None:
        self.bound, self.variable = bound, variable
        self.large = 1 / variable if to_zero else variable
        self.inward, self.outward = {variable: 1 / N if to_zero else N}, {ROUNDING: sp.S.Zero}
        for symbol in set(bound.symbols.values()) - {variable}:
            limits, inner = dict(getattr(symbol, "limits", [("at_least", sp.S.Zero)])), sp.Dummy(positive=True)
            if limits == {"above": 0, "below": 1}:
                self.inward[symbol], self.outward[inner] = sp.exp(-inner), sp.log(1 / symbol)
            elif any(limits[kind].is_nonnegative for kind in limits.keys() & {"above", "at_least"}):
                self.inward[symbol] = sp.Symbol(symbol.name, positive=True)
                self.outward[self.inward[symbol]] = symbol
        conditions = [each for each in conditions_of(bound) if not each.is_integrality]
        margins = (self._margin(each) for each in conditions if each.relation.rel_op not in ("==", "!="))
        self.positive = [each for each in margins if each.free_symbols and not (each.has(N) or each.is_positive)]
        # A constant that the schedule leaves out is in its domain by assumption.
        varying = {*bound.values, variable.name}
        self.conditions = [
            each
            for each in conditions
            if each.relation in bound.theorem.where or needed_names(each.sides, bound.values) & varying
        ]

    def leading(self, formula: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
        """The constant and the order of a formula of the theorem."""
        return self._written(self._term(formula))

    def _written(self, term: Term) -> tuple[sp.Expr, sp.Expr]:
        factor, growth = term
        constant = sp.factor_terms(sp.powdenest(factor, force=True)).xreplace(self.outward)
        return constant, in_terms_of(growth, self.large).xreplace(self.outward) if factor != 0 else factor

    def floor(self, formula: sp.Expr) -> sp.Expr:
        """What a formula of the theorem tends to."""
        factor, growth = self._term(formula)
        way = Expansion(1, self.positive).compare(growth, sp.S.Zero)
        if way > 0:
            return -sp.oo if sign(factor, self.positive) == -1 else sp.oo
        return self.leading(formula)[0] if way == 0 else sp.S.Zero

    def falls_to(self, formula: sp.Expr, floor: sp.Expr) -> bool:
        """Whether it comes down to its floor from above. A factor such as L(w₁) − L_inf counts as positive."""
        return floor != -sp.oo and sign(self._above(formula, floor).factor, self.positive) not in (0, -1)

    def excess(self, formula: sp.Expr, floor: sp.Expr) -> sp.Expr:
        """The leading term of what it has above its floor."""
        return sp.Mul(*self._written(self._above(formula, floor)))

    def steps(self, formula: sp.Expr, floor: sp.Expr, gap: sp.Expr) -> sp.Expr | None:
        """The order of the variable at which it is within a small gap of its floor."""
        found = steps_for(self._above(formula, floor).growth, gap)
        return None if found is None else found.xreplace(self.outward)

    def is_negative(self, plain: sp.Expr) -> bool:
        return sign(self._first(plain.xreplace(self.inward)).factor, self.positive) == -1

    def is_within(self, formula: sp.Expr, order: sp.Expr) -> bool:
        """Whether a formula of the theorem is O(order)."""
        return Expansion(1, self.positive).compare(self._term(formula).growth, self._term(order).growth) <= 0

    def verdict(self, condition: Condition) -> bool | sp.Rel:
        """Whether the condition holds in the limit, or the relation that this depends on."""
        relation, margin = condition.relation, self._margin(condition)
        if sp.cancel(margin) == 0:
            return relation.rel_op in ("<=", ">=", "==")
        if not (margin.has(N) or margin.is_positive or margin.is_negative):
            return relation.func(*self.scheduled(condition.sides), evaluate=False)
        try:
            factor = self._first(margin).factor
        except UnknownOrder:
            return relation
        side = sign(factor, self.positive)
        if side is not None:
            return bool(relation.func(*((0, side) if relation.rel_op in ("<", "<=") else (side, 0))))
        if factor.has(ROUNDING) or relation.rel_op in ("==", "!="):
            return relation
        doubtful = sp.Mul(*(sign(each, self.positive) or each for each in sp.Mul.make_args(sp.factor(factor))))
        terms = sp.Add.make_args(sp.expand(doubtful).xreplace(self.outward))
        subtracted = sp.Add(*(term for term in terms if term.could_extract_minus_sign()))
        return sp.Lt(-subtracted, sp.Add(*terms) - subtracted, evaluate=False)

    def scheduled(self, formula: sp.Basic) -> sp.Basic:
        """A plain formula in the variable and the constants alone."""
        if isinstance(formula, Named):
            return self.scheduled(formula.args[1])
        if formula.is_Symbol and formula.name in self.bound.values:
            return self.scheduled(self.bound.values[formula.name])
        parts = [*map(self.scheduled, formula.args)]
        if isinstance(formula, sp.Pow | Geometric) and parts[1].is_number:
            limits.require("A constant exponent in a rate", abs(parts[1]), limits.RATE_EXPONENT)
        found = formula.func(*parts) if parts else formula
        if found in (sp.zoo, sp.nan):
            raise ConditionError(f"This schedule makes {self.bound.theorem.id} divide by 0.")
        return found

    def _margin(self, condition: Condition) -> sp.Expr:
        """The side that must be the larger, less the other."""
        left, right = self.scheduled(condition.sides).xreplace(self.inward)
        return right - left if condition.relation.rel_op in ("<", "<=") else left - right

    def _term(self, formula: sp.Expr) -> Term:
        return self._first(self.scheduled(self.bound.plain(formula)).xreplace(self.inward))

    def _above(self, formula: sp.Expr, floor: sp.Expr) -> Term:
        whole = self.scheduled(self.bound.plain(formula)).xreplace(self.inward)
        return self._first(whole if floor == 0 else whole - self._first(whole).factor)

    def _first(self, formula: sp.Expr) -> Term:
        for length in _LENGTHS[:-1]:
            with contextlib.suppress(Cancelled):
                return Expansion(length, self.positive)(formula).leading
        return Expansion(_LENGTHS[-1], self.positive)(formula).leading
