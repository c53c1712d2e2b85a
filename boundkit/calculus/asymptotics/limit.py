"""A bound's formulas and conditions as n grows."""

from __future__ import annotations

import contextlib

import sympy as sp

from boundkit import limits
from boundkit.calculus.asymptotics.series import ROUNDING, Cancelled, Expansion, N, Term, Undecided, in_n
from boundkit.calculus.asymptotics.signs import sign
from boundkit.calculus.bound import Bound
from boundkit.calculus.conditions import Condition, conditions_of
from boundkit.errors import ConditionError
from boundkit.notation.evaluator import needed_names
from boundkit.notation.operators import Geometric, Named
from boundkit.notation.parameters import n

_LENGTHS = (1, 2, 3, 5, 8)  # of the series: a longer one is tried when the terms cancel


class Limit:
    """Works in symbols whose signs sympy knows, and answers in the theorem's own."""

    def __init__(self, bound: Bound) -> None:
        self.bound = bound
        self.inward, self.outward = {n: N}, {ROUNDING: sp.S.Zero}
        for symbol in set(bound.symbols.values()) - {n}:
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
        self.conditions = [
            each
            for each in conditions
            if each.relation in bound.theorem.where or needed_names(each.sides, bound.values) & {*bound.values}
        ]

    def leading(self, formula: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
        """The constant and the order in n of a formula of the theorem."""
        factor, growth = self._term(formula)
        constant = sp.factor_terms(sp.powdenest(factor, force=True)).xreplace(self.outward)
        return constant, in_n(growth, n).xreplace(self.outward) if factor != 0 else factor

    def is_within(self, formula: sp.Expr, order: sp.Expr) -> bool:
        """Whether a formula of the theorem is O(order)."""
        return Expansion(1, self.positive).compare(self._term(formula).growth, self._term(order).growth) <= 0

    def verdict(self, condition: Condition) -> bool | sp.Rel:
        """Whether the condition holds for large n, or the relation that this depends on."""
        relation, margin = condition.relation, self._margin(condition)
        if sp.cancel(margin) == 0:
            return relation.rel_op in ("<=", ">=", "==")
        if not (margin.has(N) or margin.is_positive or margin.is_negative):
            return relation.func(*self._scheduled(condition.sides), evaluate=False)
        try:
            factor = self._first(margin).factor
        except Undecided:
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

    def _scheduled(self, formula: sp.Basic) -> sp.Basic:
        """A plain formula in n and the constants alone."""
        if isinstance(formula, Named):
            return self._scheduled(formula.args[1])
        if formula.is_Symbol and formula.name in self.bound.values:
            return self._scheduled(self.bound.values[formula.name])
        parts = [*map(self._scheduled, formula.args)]
        if isinstance(formula, sp.Pow | Geometric) and parts[1].is_number:
            limits.require("A constant exponent in a rate", abs(parts[1]), limits.RATE_EXPONENT)
        found = formula.func(*parts) if parts else formula
        if found in (sp.zoo, sp.nan):
            raise ConditionError(f"This schedule makes {self.bound.theorem.id} divide by 0.")
        return found

    def _margin(self, condition: Condition) -> sp.Expr:
        """The side that must be the larger, less the other."""
        left, right = self._scheduled(condition.sides).xreplace(self.inward)
        return right - left if condition.relation.rel_op in ("<", "<=") else left - right

    def _term(self, formula: sp.Expr) -> Term:
        return self._first(self._scheduled(self.bound.plain(formula)).xreplace(self.inward))

    def _first(self, formula: sp.Expr) -> Term:
        for length in _LENGTHS[:-1]:
            with contextlib.suppress(Cancelled):
                return Expansion(length, self.positive)(formula).leading
        return Expansion(_LENGTHS[-1], self.positive)(formula).leading
