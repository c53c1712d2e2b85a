"""The losses of a pointwise witness, and their JSON."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from flint import fmpq

from boundkit import limits
from boundkit.errors import InputError
from boundkit.files import JSON, fields, typed
from boundkit.trusted.certificate import read_fraction

Coordinates: TypeAlias = tuple[fmpq, ...]


class Knot(NamedTuple):
    x: Coordinates
    g: Coordinates  # the gradient there, or a subgradient
    f: fmpq


Table: TypeAlias = tuple[Knot, ...]


@dataclass(frozen=True)
class Tables:
    """A population of equally likely examples, each with one table. It stands where a witness has its problem."""

    losses: tuple[Table, ...]
    start: Coordinates
    regulariser: Table | None = None
    free_points: dict[str, Coordinates] = field(default_factory=dict)

    @property
    def d(self) -> int:
        return len(self.start)

    def __str__(self) -> str:
        count = sum(map(len, self.losses))
        return f"{len(self.losses)} {'losses' if self.losses[1:] else 'loss'} given at {count} points, d = {self.d}"

    def to_json(self) -> dict[str, JSON]:
        def written(table: Table) -> JSON:
            return [{"x": _written(x), "gradient": _written(g), "value": str(f)} for x, g, f in table]

        return {
            "start": _written(self.start),
            "points": {name: _written(each) for name, each in self.free_points.items()},
            "losses": [*map(written, self.losses)],
            "regulariser": None if self.regulariser is None else written(self.regulariser),
        }

    @classmethod
    def from_json(cls, content: JSON) -> Tables:
        start, points, losses, regulariser = fields("`tables`", content, ("start", "points", "losses", "regulariser"))
        d, examples = len(typed("`start`", start, list)), typed("`losses`", losses, list)
        knots = sum(len(typed("A table", each, list)) for each in (*examples, regulariser or []))
        if not d or not examples or not all(examples):
            raise InputError("`start`, `losses` and the table of each loss must not be empty.")
        limits.require("The dimension", d, limits.UNKNOWN_VECTORS)
        limits.require("The number of points in the tables", knots, 2 * limits.UNKNOWN_VECTORS)

        def vector(what: str, entries: JSON) -> Coordinates:
            if len(listed := typed(what, entries, list)) != d:
                raise InputError(f"{what} has {len(listed)} coordinates, and the start has {d}.")
            return tuple(_number(each) for each in listed)

        def table(rows: JSON) -> Table:
            parts = (
                fields("A point of a table", row, ("x", "gradient", "value")) for row in typed("A table", rows, list)
            )
            return tuple(Knot(vector("A point", x), vector("A gradient", g), _number(f)) for x, g, f in parts)

        free = {name: vector(name[:60], each) for name, each in typed("`points`", points, dict).items()}
        return cls(
            tuple(map(table, examples)), vector("`start`", start), table(regulariser) if regulariser else None, free
        )


def _number(content: JSON) -> fmpq:
    limits.require("The number of digits in a table's entry", len(str(content)), 2 * limits.NUMBER_DIGITS)
    return read_fraction("A table's entry", content)


def _written(coordinates: Coordinates) -> JSON:
    return [*map(str, coordinates)]
