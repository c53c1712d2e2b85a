"""Paragraphs, displays, lists and small tables, written once and printed as plain text, as LaTeX or as Markdown."""

from __future__ import annotations

import re
import shutil
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from boundkit.notation.printing import breaking
from boundkit.notation.printing.escape import printable
from boundkit.notation.printing.prose import (
    Formula,
    Line,
    Piece,
    Typeset,
    as_latex,
    as_markdown,
    as_text,
    listed,
    markdown_math,
    pieces,
)

_NARROWEST = 60  # a narrower terminal wraps the lines itself
_ROWS = 36  # of a table that surely fits on a page


@dataclass(frozen=True)
class Heading:
    line: Line
    level: int = 1  # 1 or 2, under the document's title

    def text(self) -> str:
        return filled(as_text(self.line))

    def latex(self) -> str:
        return rf"\{'sub' * self.level}section*{{{as_latex(self.line)}}}"

    def markdown(self) -> str:
        return f"{'#' * (self.level + 1)} {as_markdown(self.line)}"

    def words(self) -> list[Piece]:
        return [*pieces(self.line), "."]


@dataclass(frozen=True)
class Paragraph:
    line: Line
    lead: str = ""  # its first words, in bold

    def text(self) -> str:
        return filled(as_text(self.words()))

    def latex(self) -> str:
        return ((rf"\textbf{{{as_latex(self.lead)}}} " if self.lead else "") + as_latex(self.line)).strip()

    def markdown(self) -> str:
        return _inert((f"**{as_markdown(self.lead).strip()}** " if self.lead else "") + as_markdown(self.line))

    def words(self) -> list[Piece]:
        return [*([self.lead, " "] if self.lead else []), *pieces(self.line)]


@dataclass(frozen=True)
class Display:
    """A formula on lines of its own."""

    formula: Formula | Typeset

    def text(self) -> str:
        return filled("    " + as_text([self.formula]), indent=" " * 6)

    def latex(self) -> str:
        lines = breaking.broken(self.formula.latex())
        if len(lines) == 1:
            return rf"\[ {lines[0]} \]"
        return "\\begin{multline*}\n  " + " \\\\\n  ".join(lines) + "\n\\end{multline*}"

    def markdown(self) -> str:
        return f"$${markdown_math(self.formula.latex())}$$"

    def words(self) -> list[Piece]:
        return [self.formula, "."]


@dataclass(frozen=True)
class Items:
    lines: Sequence[Line]

    def text(self) -> str:
        return "\n".join(filled(f"- {as_text(line)}", indent="  ") for line in self.lines)

    def latex(self) -> str:
        items = "".join(f"\\item {as_latex(line).strip()}\n" for line in self.lines)
        return f"\\begin{{itemize}}\n{items}\\end{{itemize}}" if items else ""

    def markdown(self) -> str:
        return "\n".join(f"- {_inert(as_markdown(line))}" for line in self.lines)

    def words(self) -> list[Piece]:
        return [piece for line in self.lines for piece in (" ", *pieces(line))][1:]


@dataclass(frozen=True)
class Grid:
    """A small table whose first column names the rows. One that is too large for its page prints as a list."""

    headings: Sequence[Line]
    rows: Sequence[Sequence[Line]]

    def text(self) -> str:
        rows = [[*map(as_text, row)] for row in (self.headings, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * each for each in widths])
        lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join(lines) if max(map(len, lines)) <= terminal_width() else self._as_items().text()

    def latex(self) -> str:
        def wide(line: Line) -> int:
            return sum(len(each) if isinstance(each, str) else breaking.width(each.latex()) for each in pieces(line))

        columns = zip(self.headings, *self.rows, strict=True)
        if sum(max(map(wide, column)) + 3 for column in columns) > breaking.LINE or len(self.rows) > _ROWS:
            return self._as_items().latex()
        heading, *rows = (" & ".join(map(as_latex, row)) + r" \\" for row in (self.headings, *self.rows))
        opening = rf"\begin{{center}}\begin{{tabular}}{{{'l' * len(self.headings)}}}"
        return "\n".join([opening, r"\hline", heading, r"\hline", *rows, r"\hline", r"\end{tabular}\end{center}"])

    def markdown(self) -> str:
        rows = [[*map(as_markdown, row)] for row in (self.headings, *self.rows)]
        rows.insert(1, ["---"] * len(self.headings))
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def words(self) -> list[Piece]:
        return self._as_items().words()

    def _as_items(self) -> Items:
        name: list[Piece] = []
        lines: list[Line] = []
        for first, *rest in self.rows:
            name = [*pieces(self.headings[0]), " ", *pieces(first), ": "] if first else name
            cells = zip(self.headings[1:], rest, strict=True)
            lines.append([*name, *listed([*pieces(top), " = ", *pieces(cell)] for top, cell in cells if cell), "."])
        return Items(lines)


@dataclass(frozen=True)
class Code:
    """Lines as they are typed, such as a command."""

    typed: str

    def text(self) -> str:
        return textwrap.indent(printable(self.typed), "    ")

    def latex(self) -> str:
        def written(line: str) -> str:
            indent = len(line) - len(line.lstrip())
            return r"\mbox{}" + "~" * indent + r"\textquotesingle{}".join(map(as_latex, line.strip().split("'")))

        lines = " \\\\\n".join(map(written, self.typed.splitlines()))
        return f"\\begin{{quote}}\\raggedright\\small\\ttfamily\n{lines}\n\\end{{quote}}"

    def markdown(self) -> str:
        return self.text()

    def words(self) -> list[Piece]:
        return [self.typed]


Block = Heading | Paragraph | Display | Items | Grid | Code


def text(blocks: Iterable[Block]) -> str:
    """Fits the terminal's width, or 80 columns where there is no terminal."""
    return "\n\n".join(filter(None, (each.text() for each in blocks)))


def latex(blocks: Iterable[Block]) -> str:
    """A fragment, which needs amsmath and amssymb. Its lines are ragged, which lets TeX break any formula in them."""
    written = ""
    for block in blocks:
        written += "\n" * (bool(written) and not isinstance(block, Display)) + block.latex() + "\n"
    return f"\\begingroup\\raggedright\n{written}\\par\\endgroup\n"


def markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, (each.markdown() for each in blocks))) + "\n"


def run_together(blocks: Iterable[Block]) -> list[Piece]:
    """The blocks as one paragraph."""
    return [piece for block in blocks for piece in (" ", *block.words())][1:]


def filled(words: str, indent: str = "") -> str:
    """Wrapped to the terminal, with every line after the first indented."""
    return textwrap.fill(words, terminal_width(), subsequent_indent=indent, break_on_hyphens=False)


def terminal_width() -> int:
    return max(shutil.get_terminal_size().columns, _NARROWEST)


def _inert(start: str) -> str:
    """Markdown that does not begin a list or a rule by accident."""
    return re.sub(r"^(\d*)([-+=]|(?<=\d)[.)](?= ))", lambda found: f"{found[1]}\\{found[2]}", start.strip())
