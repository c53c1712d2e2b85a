"""A bound as a sympy expression in the names that have no value."""

from __future__ import annotations

from collections.abc import Callable

import sympy as sp

from boundkit import limits
from boundkit.calculus.bound import Bound
from boundkit.errors import InputError, LimitError
from boundkit.notation.evaluator import Evaluator, Given, free_names
from boundkit.notation.operators import least
from boundkit.notation.parameters import Indexed
from boundkit.notation.parsing import build, read_value
from boundkit.notation.walker import rule

_EXACT_TERMS = 20  # a known sum or power of more terms or factors becomes a float


class Symbolic(Evaluator[sp.Expr]):
    """Exact, but for long sums and huge powers: `rounded` gives those as floats."""

    def __init__(self, bound: Bound, rounded: Callable[[sp.Expr], sp.Float]) -> None:
        super().__init__(bound.values)
        self.bound, self._rounded = bound, rounded
        self.indices: frozenset[str] = frozenset()

    def whole(self, node: sp.Basic) -> int:
        value = self(node)
        if not value.is_Integer:
            raise InputError(f"A list of values needs the length of its sum: give {', '.join(free_names(value))}.")
        limits.require("The length of a list in a formula with free names", int(value), limits.EXPRESSION_NODES)
        return int(value)

    def _is_known(self, node: sp.Basic) -> bool:
        return not self.bound.missing(node) and not free_names(node) & self.indices

    def number(self, value: Given, symbol: sp.Symbol) -> sp.Expr:
        return read_value(value)

    @rule(sp.Basic)
    def _rebuilt(self, node: sp.Basic) -> sp.Basic:
        return node.func(*map(self, node.args)) if node.args else node

    @rule(sp.Symbol)
    def _name(self, node: sp.Symbol) -> sp.Expr:
        return node if self.values.get(node.name) is None else self.symbol(node)

    @rule(sp.Pow)
    def _power(self, node: sp.Pow) -> sp.Expr:
        base, exponent = map(self, node.args)
        if not exponent.is_number or abs(exponent) < _EXACT_TERMS:
            return base**exponent
        if self._is_known(node):
            return self._rounded(node)
        try:
            return build(sp.Pow, base, exponent)
        except LimitError:
            return sp.Pow(base, exponent, evaluate=False)

    @rule(sp.Piecewise)
    def _cases(self, node: sp.Piecewise) -> sp.Expr:
        branches = []
        for branch, condition in node.args:
            if (test := sp.sympify(self(condition))) != sp.false:
                branches.append((self(branch), test))
            if test == sp.true:
                break
        return sp.Piecewise(*branches)

    @rule(sp.Sum, sp.Product, least)
    def _ranged(self, node: sp.Sum | sp.Product) -> sp.Expr:
        lengths = [len(self.bound.values[each.args[0].name]) for each in node.atoms(Indexed)]
        if self._is_known(node) and max(lengths, default=_EXACT_TERMS) >= _EXACT_TERMS:
            return self._rounded(node)
        outer = self.indices
        self.indices |= {limit[0].name for limit in node.limits}
        try:
            if node.has(Indexed):
                terms = [self.at(indices, node.function) for indices in self.bindings(node.limits)]
                return {sp.Sum: sp.Add, sp.Product: sp.Mul, least: sp.Min}[node.func](*terms)
            free: dict[str, Given] = {limit[0].name: None for limit in node.limits}
            return node.func(*(self.at(free, each) for each in node.args))
        finally:
            self.indices = outer
