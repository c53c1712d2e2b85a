"""Formulas as one would type them."""

from __future__ import annotations

from typing import ClassVar

import sympy as sp

from boundkit.notation import operators as op
from boundkit.notation.parameters import Indexed
from boundkit.notation.printing.order import Printer, decimal, is_negative, quotient, terms, was_multiplied_out
from boundkit.notation.walker import Operations, rule


class TextPrinter(Printer):
    operations: ClassVar[Operations] = {Indexed: "{}[{}]".format, type(sp.E): lambda: "e"}

    @rule(sp.Basic, op.Operator)
    def _call(self, node: sp.Basic) -> str:
        name = type(node).__name__
        if isinstance(node, op.Operator) and node.typed:
            return node.typed.format(*map(self, node.args))
        return self.letters.get(name, name) + self._arguments(node) if node.args else str(node)

    @rule(sp.Tuple)
    def _arguments(self, node: sp.Basic) -> str:
        return f"({', '.join(map(self, node.args))})"

    @rule(sp.Symbol)
    def _name(self, node: sp.Symbol) -> str:
        return self.letters.get(node.name, node.name)

    @rule(op.Named)
    def _label(self, node: sp.Expr) -> str:
        return self(node.args[0])

    @rule(sp.Rational)
    def _fraction(self, node: sp.Rational) -> str:
        return decimal(node) or str(node)

    @rule(sp.Float)
    def _float(self, node: sp.Float) -> str:
        return sp.sstr(node, full_prec=False)

    @rule(sp.Rel)
    def _relation(self, node: sp.Rel) -> str:
        return f"{self(node.lhs)} {'=' if node.rel_op == '==' else node.rel_op} {self(node.rhs)}"

    @rule(sp.Add)
    def _sum(self, node: sp.Add) -> str:
        if was_multiplied_out(node):
            return self._quotient(node)
        signed = "".join(
            (" - " if minus else " + ") + (self._factor(term) if term.is_Add else self(term))
            for minus, term in terms(node)
        )
        return signed[3:] if signed.startswith(" + ") else "-" + signed[3:]

    @rule(sp.Mul)
    def _quotient(self, node: sp.Expr) -> str:
        negative, above, below = quotient(node)
        top, bottom = ("*".join(map(self._factor, factors)) for factors in (above, below))
        line = f"/({bottom})" if len(below) > 1 else f"/{bottom}" if below else ""
        return ("-" if negative else "") + (top or "1") + line

    @rule(sp.Pow)
    def _power(self, node: sp.Pow) -> str:
        if is_negative(node.exp):
            return self._quotient(node)
        if node.exp == sp.S.Half:
            return f"sqrt({self(node.base)})"
        return f"{self._operand(node.base)}**{self._operand(node.exp)}"

    def _factor(self, node: sp.Expr) -> str:
        return f"({self(node)})" if node.is_Add or node.is_Mul else self(node)

    def _operand(self, node: sp.Expr) -> str:
        compound = node.is_Pow or (node.is_Number and (node < 0 or "/" in self(node)))
        return f"({self(node)})" if compound else self._factor(node)
