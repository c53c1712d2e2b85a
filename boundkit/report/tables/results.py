"""A table of the results of checks."""

import math
from collections.abc import Sequence

from boundkit.checking.result import Result
from boundkit.notation.printing.numbers import brief
from boundkit.notation.printing.prose import Number
from boundkit.report.tables import statements
from boundkit.report.tables.layout import Cell, Column, Table, cell
from boundkit.statements import catalogue

SIDES = tuple(Column(heading, numeric=True) for heading in ("Left", "Right", "Ratio"))
EVIDENCE = "A bound that holds on a problem is evidence, never a proof."


def results(found: Sequence[Result]) -> Table:
    columns = [
        Column("Statement"),
        Column("Problem"),
        Column("At", under=True, label="at "),
        Column("Method", under=True),
        Column("Reason", under=True),
        *SIDES,
        Column("Verdict"),
    ]
    rows = [
        [
            *map(cell, (each.theorem, each.problem, _parameters(each), each.method, each.reason)),
            *sides(each, digits=4),
            cell(each.verdict),
        ]
        for each in found
    ]
    named = {each.theorem for each in found}
    false = statements.warnings([each for each in catalogue.theorems() if each.id in named])
    return Table("Results of checks", columns, rows, [*false, *[EVIDENCE] * any(r.verdict == "holds" for r in found)])


def sides(result: Result, digits: int) -> list[Cell]:
    """The cells under `SIDES`. A violation gets as many digits as it takes to show."""
    numbers = left, right, ratio = result.lhs.value, result.rhs.value, result.ratio
    while result.verdict == "violated" and digits < 17:
        if f"{left:.{digits}g}" != f"{right:.{digits}g}" and f"{ratio or 0:.{digits}g}" != "1":
            break
        digits += 1
    return [cell() if each is None or math.isnan(each) else cell([Number(each, digits)]) for each in numbers]


def _parameters(result: Result) -> str:
    return ", ".join(f"{name} = {brief(value)}" for name, value in result.at.items())
