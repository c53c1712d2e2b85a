"""Where a program's state lies in a matrix of d columns, as both engines hold it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from boundkit.methods.program import Program


@dataclass(frozen=True)
class Layout:
    """First comes a row for each vector, and for each number, which stands in column 0. Then n rows for each table."""

    program: Program
    first: tuple[str, ...]  # the parts that take the first rows; row 0 is the point that moves at every step

    @cached_property
    def singles(self) -> list[str]:
        return [name for name in dict.fromkeys((*self.first, *self.program.names)) if name not in self.tables]

    @cached_property
    def tables(self) -> list[str]:
        return [name for name, kind in self.program.kinds.items() if kind == "table"]

    def row(self, name: str, n: int) -> int:
        """Of a part, or of a table's first position."""
        return len(self.singles) + n * self.tables.index(name) if name in self.tables else self.singles.index(name)

    def rows(self, n: int) -> int:
        return len(self.singles) + n * len(self.tables)
