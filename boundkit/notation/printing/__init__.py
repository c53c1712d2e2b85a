"""Formulas as plain text and as LaTeX, in a fixed order that is close to the papers'."""

from __future__ import annotations

from collections.abc import Mapping

import sympy as sp

from boundkit.notation.operators import Named
from boundkit.notation.printing.latex_printer import LatexPrinter
from boundkit.notation.printing.text_printer import TextPrinter


def text(expression: sp.Basic | float, letters: Mapping[str, str] | None = None) -> str:
    """A formula or a relation as one would type it. `letters` respells names; a message keeps the typed ones."""
    return TextPrinter(letters)(sp.sympify(expression, strict=True))


def latex(expression: sp.Basic | float, letters: Mapping[str, str] | None = None) -> str:
    """A formula or a relation as LaTeX, without `$`. `letters` maps a parameter's or an operator's name to LaTeX."""
    return LatexPrinter(letters)(sp.sympify(expression, strict=True))


def definitions(*expressions: sp.Basic) -> list[sp.Eq]:
    """An equation for each `named` part, after those of the parts that it uses."""
    parts = (node for each in expressions for node in sp.postorder_traversal(each) if isinstance(node, Named))
    return [sp.Eq(part, part.args[1], evaluate=False) for part in dict.fromkeys(parts)]
