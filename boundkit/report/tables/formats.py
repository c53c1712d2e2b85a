"""A table as terminal text, Markdown, CSV or records for JSON. LaTeX has its own module."""

import csv
import io
import json
import math
from collections.abc import Mapping

import rich.box
import rich.console
import rich.table
from rich.text import Text

from boundkit.notation.printing.blocks import filled, terminal_width
from boundkit.notation.printing.prose import Line, Number, as_markdown, as_text
from boundkit.report.tables.layout import Cell, Table

_GAP = 2
_RULE_UNDER_HEADINGS = rich.box.Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)


def text(table: Table) -> str:
    """Fits the terminal's width, or 80 columns where there is no terminal."""
    notes = "\n".join(filled(as_text(note), indent="  ") for note in table.notes)
    return "\n\n".join(filter(None, [*map(_grid, table.sections()), notes])) + "\n"


def _grid(section: Table) -> str:
    widths = section.widths(terminal_width() - _GAP * (len(section.columns) - 1))
    grid = rich.table.Table(box=_RULE_UNDER_HEADINGS, show_edge=False, padding=(0, _GAP - 1, 0, 0), pad_edge=False)
    grid.leading = int(any(len(cell) > 2 for row in section.rows for cell in row))
    for column, width in zip(section.columns, widths, strict=True):
        heading = Text(as_text(column.heading))
        grid.add_column(heading, width=width, overflow="fold", justify="right" if column.numeric else "left")
    for row in section.rows:
        grid.add_row(*(Text("\n".join(map(as_text, cell))) for cell in row))
    drawn = io.StringIO()
    room = sum(widths) + _GAP * len(widths)
    rich.console.Console(file=drawn, width=room, color_system=None, force_jupyter=False).print(grid)
    return "\n".join([*([section.title, ""] if section.title else []), *map(str.rstrip, drawn.getvalue().splitlines())])


def facts(lines: Mapping[str, Cell]) -> str:
    """Lines beside their headings, for the terminal. A heading with nothing to say is left out."""
    margin = max(map(len, lines)) + 2 * _GAP
    return "\n".join(
        filled((" " * _GAP + heading * (place == 0)).ljust(margin) + as_text(line), " " * (margin + _GAP))
        for heading, cell in lines.items()
        for place, line in enumerate(filter(None, cell))
    )


def paragraph(line: Line) -> str:
    return filled(as_text(line), indent="")


def markdown(table: Table) -> str:
    return "\n\n".join([*map(_pipes, table.sections()), *map(as_markdown, table.notes)]) + "\n"


def _pipes(section: Table) -> str:
    rows = [
        [as_markdown(column.heading) for column in section.columns],
        ["---:" if column.numeric else "---" for column in section.columns],
        *(["<br>".join(map(as_markdown, cell)) for cell in row] for row in section.rows),
    ]
    title = f"**{as_markdown(section.title)}**\n\n" if section.title else ""
    return title + "\n".join(f"| {' | '.join(row)} |" for row in rows)


def comma_separated(table: Table) -> str:
    """Every column, with numbers in full and no notes."""
    written = io.StringIO()
    writer = csv.writer(written, lineterminator="\n")
    writer.writerow(_inert(as_text(column.heading)) for column in table.columns)
    writer.writerows([_inert(_datum(cell)) for cell in row] for row in table.rows)
    return written.getvalue()


def json_records(table: Table) -> str:
    headings = [as_text(column.heading) for column in table.columns]
    rows = [dict(zip(headings, map(_datum, row), strict=True)) for row in table.rows]
    return json.dumps({"title": table.title, "rows": rows, "notes": [*map(as_text, table.notes)]}, indent=2) + "\n"


def _datum(cell: Cell) -> float | str | None:
    match cell:
        case []:
            return None
        case [[Number(value=int() | float() as value)]] if math.isfinite(value):
            return value
    return "; ".join(map(as_text, cell))


def _inert(datum: float | str | None) -> float | str | None:
    """A spreadsheet would run text that starts like a formula. An apostrophe keeps it text."""
    starts_formula = isinstance(datum, str) and datum.startswith(("=", "+", "-", "@"))
    return f"'{datum}" if starts_formula else datum
