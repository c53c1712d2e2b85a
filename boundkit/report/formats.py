"""A table as terminal text, Markdown, CSV or records for JSON. LaTeX has its own module."""

from __future__ import annotations

import csv
import io
import math
import shutil
import textwrap
from collections.abc import Mapping
from typing import Any

import rich.box
import rich.console
import rich.table
from rich.text import Text

from boundkit.notation.printing_prose import Number, as_markdown, as_text
from boundkit.report.layout import Cell, Table, widths

_GAP = 2
_RULE_UNDER_HEADINGS = rich.box.Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)


def text(table: Table) -> str:
    """Fits the terminal's width, or 80 columns where there is no terminal."""
    table, room = table.stacked(), shutil.get_terminal_size().columns
    tall = any(len(cell) > 2 for row in table.rows for cell in row)
    grid = rich.table.Table(box=_RULE_UNDER_HEADINGS, show_edge=False, padding=(0, _GAP - 1, 0, 0), pad_edge=False)
    grid.leading = int(tall)
    for column, width in zip(table.columns, widths(table.texts(), room - _GAP * (len(table.columns) - 1)), strict=True):
        heading = Text(as_text(column.heading))
        grid.add_column(heading, width=width, overflow="fold", justify="right" if column.numeric else "left")
    for row in table.rows:
        grid.add_row(*(Text("\n".join(map(as_text, cell))) for cell in row))
    drawn = io.StringIO()
    rich.console.Console(file=drawn, width=room, color_system=None, force_jupyter=False).print(grid)
    notes = [textwrap.fill(as_text(note), room, break_on_hyphens=False) for note in table.notes]
    return "\n".join([*map(str.rstrip, drawn.getvalue().splitlines()), *([""] if notes else []), *notes]) + "\n"


def facts(lines: Mapping[str, Cell]) -> str:
    """Lines beside their headings, for the terminal. A heading with nothing to say is left out."""
    margin, room = max(map(len, lines)) + 2 * _GAP, shutil.get_terminal_size().columns
    wrapped = (
        textwrap.fill(
            as_text(line),
            max(room, 2 * margin),
            initial_indent=(" " * _GAP + heading * (place == 0)).ljust(margin),
            subsequent_indent=" " * (margin + _GAP),
            break_on_hyphens=False,
        )
        for heading, cell in lines.items()
        for place, line in enumerate(filter(None, cell))
    )
    return "\n".join(wrapped)


def markdown(table: Table) -> str:
    table = table.stacked()
    rows = [
        [as_markdown(column.heading) for column in table.columns],
        ["---:" if column.numeric else "---" for column in table.columns],
        *(["<br>".join(map(as_markdown, cell)) for cell in row] for row in table.rows),
    ]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join([grid, *map(as_markdown, table.notes)]) + "\n"


def comma_separated(table: Table) -> str:
    """Every column, with numbers in full and no notes."""
    written = io.StringIO()
    writer = csv.writer(written, lineterminator="\n")
    writer.writerow(_inert(as_text(column.heading)) for column in table.columns)
    writer.writerows([_inert(_datum(cell)) for cell in row] for row in table.rows)
    return written.getvalue()


def records(table: Table) -> dict[str, Any]:
    headings = [as_text(column.heading) for column in table.columns]
    rows = [dict(zip(headings, map(_datum, row), strict=True)) for row in table.rows]
    return {"title": table.title, "rows": rows, "notes": [as_text(note) for note in table.notes]}


def _datum(cell: Cell) -> float | str | None:
    match cell:
        case []:
            return None
        case [[Number(value=value)]] if value == 0 or 0 < abs(float(value)) < math.inf:
            return float(value)
    return "; ".join(map(as_text, cell))


def _inert(datum: float | str | None) -> float | str | None:
    """A spreadsheet would run text that starts like a formula. An apostrophe keeps it text."""
    starts_formula = isinstance(datum, str) and datum.startswith(("=", "+", "-", "@"))
    return f"'{datum}" if starts_formula else datum
