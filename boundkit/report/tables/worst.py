"""The true worst case at several sizes."""

from collections.abc import Sequence

from boundkit.proving.proof import spelled
from boundkit.proving.sized.worst import WorstCase, outward
from boundkit.report.tables.layout import Column, Table, cell

_SHORT = 15  # characters of a fraction that is worth printing


def worst_cases(cases: Sequence[WorstCase], name: str) -> Table:
    """One row for each value of the parameter `name`."""
    numbers = [Column(each, numeric=True) for each in (name, "low", "high", "exactly")]
    rows = [
        (
            str(each.at[name]),
            outward(each.low, -1),
            outward(each.high, 1),
            str(each.low) if each.low == each.high and len(str(each.low)) <= _SHORT else "",
            each.verdict,
            each.reason,
        )
        for each in cases
    ]
    held = spelled({key: value for key, value in cases[0].at.items() if key != name})
    note = f"The largest lhs/rhs of {cases[0].theorem.id}{f' at {held}' if held else ''} lies from low to high."
    return Table("", [*numbers, Column("claim"), Column("note")], [[*map(cell, row)] for row in rows], [note])
