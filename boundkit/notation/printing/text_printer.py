"""Formulas as one would type them."""

from __future__ import annotations

import sympy as sp

from boundkit.notation.printing.order import Printer, decimal, is_negative, quotient, terms, was_multiplied_out


class TextPrinter(Printer):
    def _Basic(self, node: sp.Basic) -> str:
        name = type(node).__name__
        return self.letters.get(name, name) + self._Tuple(node) if node.args else str(node)

    def _Tuple(self, node: sp.Basic) -> str:
        return f"({', '.join(map(self, node.args))})"

    def _Symbol(self, node: sp.Symbol) -> str:
        return self.letters.get(node.name, node.name)

    def _Named(self, node: sp.Expr) -> str:
        return self(node.args[0])

    def _Indexed(self, node: sp.Expr) -> str:
        return "{}[{}]".format(*map(self, node.args))

    def _Exp1(self, node: sp.Expr) -> str:
        return "e"

    def _Rational(self, node: sp.Rational) -> str:
        return decimal(node) or str(node)

    def _Float(self, node: sp.Float) -> str:
        return sp.sstr(node, full_prec=False)

    def _Relational(self, node: sp.Rel) -> str:
        return f"{self(node.lhs)} {'=' if node.rel_op == '==' else node.rel_op} {self(node.rhs)}"

    def _Add(self, node: sp.Add) -> str:
        if was_multiplied_out(node):
            return self._Mul(node)
        signed = "".join(
            (" - " if minus else " + ") + (self._factor(term) if term.is_Add else self(term))
            for minus, term in terms(node)
        )
        return signed[3:] if signed.startswith(" + ") else "-" + signed[3:]

    def _Mul(self, node: sp.Expr) -> str:
        negative, above, below = quotient(node)
        top, bottom = ("*".join(map(self._factor, factors)) for factors in (above, below))
        line = f"/({bottom})" if len(below) > 1 else f"/{bottom}" if below else ""
        return ("-" if negative else "") + (top or "1") + line

    def _Pow(self, node: sp.Pow) -> str:
        if is_negative(node.exp):
            return self._Mul(node)
        if node.exp == sp.S.Half:
            return f"sqrt({self(node.base)})"
        return f"{self._operand(node.base)}**{self._operand(node.exp)}"

    def _factor(self, node: sp.Expr) -> str:
        return f"({self(node)})" if node.is_Add or node.is_Mul else self(node)

    def _operand(self, node: sp.Expr) -> str:
        compound = node.is_Pow or (node.is_Number and (node < 0 or "/" in self(node)))
        return f"({self(node)})" if compound else self._factor(node)
