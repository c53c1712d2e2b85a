r"""A table as LaTeX: a fragment for `\input`, or a whole document."""

import math
import re
from collections.abc import Sequence

from boundkit.notation.printing import breaking
from boundkit.notation.printing.escape import latex_text
from boundkit.notation.printing.prose import Formula, Line, as_latex, as_text, pieces
from boundkit.notation.printing.vietnamese import with_glyphs
from boundkit.report.tables.layout import Cell, Table

_PACKAGES = r"\usepackage{amsmath,amssymb,booktabs,longtable}"
_LINE = 88  # characters in a line of the standard article class, in the size used here
_SHORT_LINE = 78  # a table no wider than this keeps its natural width
_GAP = 2  # characters between columns
_PAGE = 36  # lines that surely fit on one page
# Ragged lines let TeX break a formula. The skips keep tall fractions apart, and an indent marks a broken line.
_WRAPPING = r"""\setlength{\tabcolsep}{4pt}\normallineskip=3pt \normallineskiplimit=0pt
\binoppenalty=3000 \relpenalty=1000 \everymath{\displaystyle}
\def\bkline#1{\raggedright\hangindent=0.8em\hangafter=1\leavevmode\hspace{0pt}#1}"""


def fragment(table: Table) -> str:
    lines = [
        f"% Written by boundkit. It needs {_PACKAGES}",
        r"\begingroup\footnotesize",
        _WRAPPING,
        "\n\\bigskip\n".join(map(_section, table.sections())),
        *(rf"\smallskip{{\raggedright\noindent {as_latex(note)}\par}}" for note in table.notes),
        r"\endgroup",
    ]
    return "\n".join(lines) + "\n"


def document(table: Table) -> str:
    return article(table.title, fragment(table))


def article(title: str, body: str) -> str:
    """A whole document for pdflatex. The title is plain text, and the body is LaTeX."""
    declarations, content = with_glyphs(rf"\section*{{{latex_text(title)}}}" + "\n" + body.rstrip())
    lines = [
        r"\documentclass{article}",
        r"\usepackage[T1]{fontenc}",
        r"\usepackage{lmodern}",
        r"\usepackage[margin=25mm]{geometry}",
        _PACKAGES,
        *declarations,
        r"\raggedright \allowdisplaybreaks \binoppenalty=3000 \relpenalty=1000",
        r"\setlength{\parskip}{0.5\baselineskip} \setlength{\lineskip}{3pt}",
        r"\makeatletter \g@addto@macro\@listI{\topsep=0pt \parsep=0pt} \makeatother",
        r"\begin{document}",
        content,
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


def _section(table: Table) -> str:
    """A `tabular`, which goes in a float or a column. A table that may pass a page is a `longtable`."""
    shares = table.widths(_LINE - _GAP * (len(table.columns) - 1), _as_wide, _unbreakable(table))
    spaced = any(len(cell) > 1 for row in table.rows for cell in row)
    wraps = spaced or sum(shares) + _GAP * len(shares) > _SHORT_LINE
    long = _height(table, shares) > _PAGE
    environment = "longtable" if long else "tabular"
    columns = _paragraphs(shares) if wraps else "".join("r" if each.numeric else "l" for each in table.columns)
    title = rf"\multicolumn{{{len(shares)}}}{{@{{}}l@{{}}}}{{\textbf{{{as_latex(table.title)}}}}} \tabularnewline"
    heading, *rows = (
        " & ".join(_wrapped(table, row) if wraps else ("".join(map(as_latex, cell)) for cell in row))
        + r" \tabularnewline"
        for row in ([[column.heading] for column in table.columns], *table.rows)
    )
    lines = [
        ("" if long else r"\noindent") + rf"\begin{{{environment}}}{{@{{}}{columns}@{{}}}}",
        *([title] if table.title else []),
        r"\toprule",
        heading,
        r"\midrule" + r"\endhead" * long,
        ("\n\\addlinespace[0.9em]\n" if spaced else "\n").join(rows),
        r"\bottomrule",
        rf"\end{{{environment}}}\par",
    ]
    return "\n".join(lines)


def _paragraphs(shares: Sequence[int]) -> str:
    """Columns that share the line's width, whatever that is."""
    room = rf"\dimexpr\linewidth-{2 * (len(shares) - 1)}\tabcolsep-1pt\relax"
    return "".join(f"p{{{1000 * share // sum(shares) / 1000}{room}}}" for share in shares)


def _wrapped(table: Table, row: Sequence[Cell]) -> list[str]:
    cells = [[as_latex(line) for line in cell] for cell in row]
    if any(len(cell) > 1 for cell in cells) and cells[0]:
        cells[0][0] = rf"\textbf{{{cells[0][0]}}}"  # so that the eye finds where a tall row starts
    return [
        "\\par\n  ".join(rf"\raggedleft {line}" if column.numeric else rf"\bkline{{{line}}}" for line in cell)
        for column, cell in zip(table.columns, cells, strict=True)
    ]


def _as_wide(line: Line) -> str:
    """Plain text that is about as wide as the line in print, where 1.5e-5 has a times sign and a ten."""
    return re.sub(r"(?<=\d)e(?=-?\d)", "_×_10", as_text(line))


def _unbreakable(table: Table) -> list[int]:
    """For each column, the characters that its formulas need."""

    def needed(cells: Sequence[Cell]) -> int:
        formulas = (piece for cell in cells for line in cell for piece in pieces(line) if isinstance(piece, Formula))
        return max((math.ceil(1.15 * breaking.narrowest(each.latex())) + _GAP for each in formulas), default=0)

    return [*map(needed, zip(*table.rows, strict=True))]


def _height(table: Table, shares: Sequence[int]) -> int:
    def lines(cell: Cell, share: int) -> int:
        return sum(math.ceil(len(as_text(line)) / share) for line in cell)

    return sum(max(map(lines, row, shares)) for row in table.rows)
