r"""A table as LaTeX: a fragment for `\input`, or a whole document."""

from __future__ import annotations

import math
from collections.abc import Sequence

from boundkit.notation.printing_escape import latex_text
from boundkit.notation.printing_prose import as_latex, as_text
from boundkit.report.layout import Cell, Table, widths

_PACKAGES = r"\usepackage{amsmath,amssymb,booktabs,longtable}"
_LINE = 88  # characters in a line of the standard article class, in the size used here
_GAP = 2  # characters between columns
_PAGE = 36  # lines that surely fit on one page
# Ragged lines let TeX break a formula. The skips keep tall fractions apart, and an indent marks a broken line.
_STYLE = r"""\footnotesize\setlength{\tabcolsep}{4pt}\normallineskip=3pt \normallineskiplimit=1pt
\binoppenalty=3000 \relpenalty=2500
\def\bkline#1{\raggedright\hangindent=0.8em\hangafter=1\leavevmode\hspace{0pt}#1}"""


def fragment(table: Table) -> str:
    """A `tabular`, which goes in a float or a column. A table that may pass a page is a `longtable`."""
    table = table.stacked()
    count = len(table.columns)
    shares = widths(table.texts(), _LINE - _GAP * (count - 1))
    environment = "longtable" if _height(table, shares) > _PAGE else "tabular"
    between = rf"\dimexpr\linewidth-{2 * (count - 1)}\tabcolsep-1pt\relax"
    columns = "".join(f"p{{{math.floor(1000 * share / sum(shares)) / 1000}{between}}}" for share in shares)
    spaced = any(len(cell) > 1 for row in table.rows for cell in row)
    lines = [
        f"% Written by boundkit. It needs {_PACKAGES}",
        r"\begingroup" + _STYLE,
        (r"\noindent" if environment == "tabular" else "") + rf"\begin{{{environment}}}{{@{{}}{columns}@{{}}}}",
        r"\toprule",
        _row(table, [[column.heading] for column in table.columns]),
        r"\midrule" + (r"\endhead" if environment == "longtable" else ""),
        ("\n\\addlinespace[1em]\n" if spaced else "\n").join(_row(table, row) for row in table.rows),
        r"\bottomrule",
        rf"\end{{{environment}}}\par",
        *(rf"\smallskip{{\raggedright\noindent {as_latex(note)}\par}}" for note in table.notes),
        r"\endgroup",
    ]
    return "\n".join(lines) + "\n"


def document(table: Table) -> str:
    lines = [
        r"\documentclass{article}",
        r"\usepackage[T1]{fontenc}",
        r"\usepackage{lmodern}",
        r"\usepackage[margin=25mm]{geometry}",
        _PACKAGES,
        r"\begin{document}",
        rf"\section*{{{latex_text(table.title)}}}",
        fragment(table) + r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


def _row(table: Table, row: Sequence[Cell]) -> str:
    cells = [[as_latex(line) for line in cell] for cell in row]
    if any(len(cell) > 2 for cell in cells) and cells[0]:
        cells[0][0] = rf"\textbf{{{cells[0][0]}}}"  # so that the eye finds where a tall row starts
    written = (
        "\\par\n  ".join(rf"\raggedleft {line}" if column.numeric else rf"\bkline{{{line}}}" for line in cell)
        for column, cell in zip(table.columns, cells, strict=True)
    )
    return " & ".join(written) + r" \tabularnewline"


def _height(table: Table, shares: Sequence[int]) -> int:
    def lines(cell: Cell, share: int) -> int:
        return sum(math.ceil(len(as_text(line)) / share) for line in cell)

    return sum(max(map(lines, row, shares)) for row in table.rows)
