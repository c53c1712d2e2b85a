"""Lines of words and formulas, written once and printed as plain text, as LaTeX or as Markdown."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import sympy as sp

from boundkit.notation.printing import text
from boundkit.notation.printing.escape import latex_text, markdown_text, printable
from boundkit.notation.printing.latex_printer import LatexPrinter


@dataclass(frozen=True)
class Formula:
    """An expression or a relation. A displayed one has full-size fractions and sums."""

    expression: sp.Basic
    letters: Mapping[str, str] = field(default_factory=dict)
    displayed: bool = False

    def text(self) -> str:
        return text(self.expression)

    def latex(self) -> str:
        return LatexPrinter(self.letters, flat=not self.displayed)(self.expression)


@dataclass(frozen=True)
class Typeset:
    """A formula that is written in LaTeX already. The terminal shows `plain`, or else the source."""

    source: str
    plain: str = ""

    def text(self) -> str:
        return self.plain or self.latex()

    def latex(self) -> str:
        return " ".join(self.source.split())


@dataclass(frozen=True)
class Number:
    """A computed value, which prints to a few significant digits."""

    value: float
    digits: int = 4

    def text(self) -> str:
        plain = re.sub(r"e\+?(-?)0*(?=\d)", r"e\1", format(self.value, f".{self.digits}g"))
        return re.sub(r"\b0\.000([1-9])(\d*)", r"\1.\2e-4", plain).replace(".e", "e")

    def latex(self) -> str:
        if not math.isfinite(self.value):
            return self.text().replace("inf", r"\infty").replace("nan", r"\text{undefined}")
        return re.sub(r"e(.+)", r" \\times 10^{\1}", self.text()).removeprefix(r"1 \times ")


Piece = str | Formula | Typeset | Number
Line = Sequence[Piece]  # a string alone is a line too


def listed(items: Iterable[Line], last: str = ", ") -> list[Piece]:
    """The lines as one, with commas between them and `last` before the last."""
    *others, final = [pieces(item) for item in items] or [[]]
    commas = [piece for item in others for piece in (*item, ", ")]
    return [*commas[:-1], *([last] if others else []), *final]


def as_text(line: Line) -> str:
    plain = "".join(piece if isinstance(piece, str) else piece.text() for piece in pieces(line))
    return printable(" ".join(plain.split()))


def as_latex(line: Line) -> str:
    return "".join(latex_text(piece) if isinstance(piece, str) else f"${piece.latex()}$" for piece in pieces(line))


def as_markdown(line: Line) -> str:
    return "".join(_markdown(piece) for piece in pieces(line))


def markdown_math(source: str) -> str:
    """LaTeX without the characters that Markdown would act on: a bar ends a cell, `<` starts a tag, `*` emphasis."""
    for sign, name in ((r"\|", "Vert"), ("|", "vert"), ("<", "lt"), ("*", "ast"), (r"\{", "lbrace"), (r"\}", "rbrace")):
        source = re.sub(re.escape(sign) + "(?=[A-Za-z])", rf"\\{name} ", source).replace(sign, f"\\{name}")
    return source


def _markdown(piece: Piece) -> str:
    if isinstance(piece, str):
        return markdown_text(piece)
    if isinstance(piece, Number):
        return piece.text()
    return f"${markdown_math(piece.latex())}$"


def pieces(line: Line) -> list[Piece]:
    return [line] if isinstance(line, str) else list(line)
