"""A table in no particular format, and how it fits on a page of limited width."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from boundkit.notation.printing_prose import Line, Piece, as_text

Cell = Sequence[Line]
_LONGEST_WORD = 24  # a longer one may be broken anywhere


@dataclass(frozen=True)
class Column:
    """On a page or a terminal, a column that goes `under` prints inside the one before it, after its `label`."""

    heading: Line
    under: bool = False
    label: str = ""
    banner: str = ""  # the heading of this column together with those under it
    numeric: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[Line] = ()

    def without_empty_columns(self) -> Table:
        kept = [place for place in range(len(self.columns)) if not self.rows or any(row[place] for row in self.rows)]
        rows = [[row[place] for place in kept] for row in self.rows]
        return Table(self.title, [self.columns[place] for place in kept], rows, self.notes)

    def stacked(self) -> Table:
        """The table with each column that goes under another moved there."""
        rows = []
        for row in self.rows:
            cells: list[list[Line]] = []
            for column, cell in zip(self.columns, row, strict=True):
                if not column.under:
                    cells.append([])
                cells[-1] += [_labelled(column.label, line) if place == 0 else line for place, line in enumerate(cell)]
            rows.append(cells)
        columns = [replace(each, heading=each.banner or each.heading) for each in self.columns if not each.under]
        return Table(self.title, columns, rows, self.notes).without_empty_columns()

    def texts(self) -> list[list[str]]:
        """For each column, all its lines as plain text, the heading first."""
        return [
            [as_text(column.heading), *(as_text(line) for row in self.rows for line in row[place])]
            for place, column in enumerate(self.columns)
        ]


def cell(*lines: Line | None) -> Cell:
    """The lines that are not empty."""
    return [line for line in lines if line]


def widths(texts: Sequence[Sequence[str]], room: int) -> list[int]:
    """How many characters each column gets: its longest word, and of what is left a share by how much it wraps."""
    wanted = [max(1, *map(len, lines)) for lines in texts]
    if sum(wanted) <= room:
        return wanted
    needed = [min(_LONGEST_WORD, max(map(len, " ".join(lines).split()), default=1)) for lines in texts]
    if sum(needed) >= room:
        return [max(1, each * room // sum(needed)) for each in needed]
    given = list(needed)
    volume = [sum(map(len, lines)) for lines in texts]
    for _ in range(room - sum(needed)):
        # A column's height is about volume/width, so one more character saves about volume/width².
        wrapping = [place for place in range(len(texts)) if given[place] < wanted[place]]
        given[max(wrapping, key=lambda place: volume[place] / given[place] ** 2)] += 1
    return given


def _labelled(label: str, line: Line) -> Line:
    pieces: list[Piece] = [label, *([line] if isinstance(line, str) else line)]
    return pieces if label else line
