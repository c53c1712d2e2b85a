"""Lines of words and formulas, written once and printed as plain text, as LaTeX or as Markdown."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import sympy as sp

from boundkit.notation.printing import text
from boundkit.notation.printing.escape import latex_text, markdown_text, printable
from boundkit.notation.printing.latex_printer import BreakingPrinter, LatexPrinter


@dataclass(frozen=True)
class Formula:
    """An expression or a relation. A displayed one has full-size fractions and sums."""

    expression: sp.Basic
    letters: Mapping[str, str] = field(default_factory=dict)
    displayed: bool = False

    def text(self) -> str:
        return text(self.expression)

    def latex(self, breaking: bool) -> str:
        printer = (BreakingPrinter if breaking else LatexPrinter)(self.letters, flat=not self.displayed)
        return r"\displaystyle " * self.displayed + printer(self.expression)


@dataclass(frozen=True)
class Typeset:
    """A formula that its author wrote in LaTeX."""

    source: str

    def text(self) -> str:
        return " ".join(self.source.split())

    def latex(self, breaking: bool) -> str:
        """With `breaking`, a line ends before an outermost plus sign rather than inside a bracket."""
        depth, written = 0, [r"\displaystyle "]
        for piece in re.split(r"(\\left\b|\\right\b|[][(){}+])", self.text()):
            depth += (piece in ("(", "[", "{", r"\left")) - (piece in (")", "]", "}", r"\right"))
            outermost = breaking and piece == "+" and depth == 0 and written[-1].endswith(" ")
            written.append(r"\penalty50 " * outermost + piece)
        return "".join(written)


@dataclass(frozen=True)
class Number:
    """A computed value, which prints to a few significant digits."""

    value: float
    digits: int = 4

    def text(self) -> str:
        plain = re.sub(r"e\+?(-?)0*(?=\d)", r"e\1", format(self.value, f".{self.digits}g"))
        return re.sub(r"\b0\.000([1-9])(\d*)", r"\1.\2e-4", plain).replace(".e", "e")

    def latex(self, breaking: bool) -> str:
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
    return "".join(
        latex_text(piece) if isinstance(piece, str) else f"${piece.latex(breaking=True)}$" for piece in pieces(line)
    )


def as_markdown(line: Line) -> str:
    return "".join(_markdown(piece) for piece in pieces(line))


def _markdown(piece: Piece) -> str:
    if isinstance(piece, str):
        return markdown_text(piece)
    if isinstance(piece, Number):
        return piece.text()
    # A bar would end a table's cell, and `<` could start a tag.
    safe = piece.latex(breaking=False).replace(r"\|", r"\Vert ").replace("|", r"\vert ").replace("<", r"\lt ")
    return f"${' '.join(safe.split())}$"


def pieces(line: Line) -> list[Piece]:
    return [line] if isinstance(line, str) else list(line)
