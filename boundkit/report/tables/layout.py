"""A table in no particular format, and how it fits on a page of limited width."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

from boundkit.notation.printing.prose import Line, as_text, pieces

Cell = Sequence[Line]
_NARROWEST = 14  # of a column that wraps
_LONGEST_WORD = 30  # a longer one may be broken anywhere


@dataclass(frozen=True)
class Column:
    """On a page or a terminal, a column that goes `under` prints inside the one before it, after its `label`."""

    heading: Line
    under: bool | str = False  # a heading names another column than the one before it
    label: str = ""
    banner: str = ""  # the heading of this column together with those under it
    numeric: bool = False
    splits: bool = False  # on a page, each of its values heads a section


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[Line] = ()

    def sections(self) -> list[Table]:
        """The table as it stands on a page: stacked, and in titled sections if a column splits it."""
        place = next((place for place, column in enumerate(self.columns) if column.splits), None)
        groups: dict[str, list[Sequence[Cell]]] = {}
        for row in self.rows:
            title = "" if place is None else as_text(row[place][0])
            groups.setdefault(title, []).append([[] if at == place else cell for at, cell in enumerate(row)])
        return [Table(title, self.columns, rows)._stacked() for title, rows in groups.items()]

    @property
    def _standing(self) -> list[Column]:
        return [each for each in self.columns if not each.under]

    def _stacked(self) -> Table:
        """The table with each column that goes under another moved there, and without its empty columns."""
        rows, hosts = [], {each.heading: at for at, each in enumerate(self._standing) if isinstance(each.heading, str)}
        for row in self.rows:
            cells: list[list[Line]] = []
            for column, cell in zip(self.columns, row, strict=True):
                if not column.under:
                    cells.append([])
                host = cells[hosts[column.under] if isinstance(column.under, str) else -1]
                host += [_labelled(column.label, line) if place == 0 else line for place, line in enumerate(cell)]
            rows.append(cells)
        columns = [replace(each, heading=each.banner or each.heading) for each in self._standing]
        kept = [any(cells) for cells in zip(*rows, strict=True)]
        return Table(self.title, [*compress(columns, kept)], [[*compress(row, kept)] for row in rows])

    def widths(self, room: int, spell: Callable[[Line], str] = as_text, least: Sequence[int] = ()) -> list[int]:
        """Each column's characters: its longest word even past the room, and of what is left a share by its content."""
        columns = [
            [spell(column.heading), *(spell(line) for row in self.rows for line in row[place])]
            for place, column in enumerate(self.columns)
        ]
        volumes = [sum(map(len, lines)) for lines in columns]
        wanted = [max(1, *map(len, lines)) for lines in columns]
        words = [max(map(len, " ".join(lines).split()), default=1) for lines in columns]
        given = [min(most, max(word, _NARROWEST), _LONGEST_WORD) for most, word in zip(wanted, words, strict=True)]
        given = [*map(max, given, least or given)]
        for _ in range(room - sum(given)):
            if wrapping := [place for place, width in enumerate(given) if width < wanted[place]]:
                given[max(wrapping, key=lambda place: volumes[place] / given[place])] += 1
        return given


def cell(*lines: Line | None) -> Cell:
    """The lines that are not empty."""
    return [line for line in lines if line]


def _labelled(label: str, line: Line) -> Line:
    return [label, *pieces(line)] if label else line
