"""A method as a short list of typed operations. Compiled code, exact arithmetic and the provers all read this list.

| Operation | Operands | Value |
| --- | --- | --- |
| constant, field, state | | The fraction, the method's field, or the part of the state, that the label spells. |
| n, d, j, start | | The sample size, the dimension, this step's number from 1, and w_1. |
| draw, reshuffled, coordinate | | A uniform position; the next of this epoch's permutation; a uniform coordinate. |
| batch, coin | size; chance | That many uniform positions; 1 with that chance, else 0. |
| add, sub, mul, div, pow, mod | a, b | For each coordinate, as in numpy. So are the next three rows. |
| neg, abs, sqrt, floor | a | |
| less, at_most, equal | a, b | 1 or 0. |
| where | c, a, b | a where c is not 0, and b elsewhere. What is not chosen need not have a value. |
| cond | c, a, b | The same for a number c, and only the chosen operand is computed. |
| dot, fill | a, b; a | The inner product; the vector whose every coordinate is a. |
| grad, value | w; or w, position or batch | The mean over the sample, or what was drawn. Without the regulariser. |
| partial, prox | w, coordinate; w, step | The gradient with the other coordinates 0; the proximal map. |
| table | each, vector | The vector, for every position that the operation `each` can take. |
| row, set | table, position; the same, vector | One row; the table with one row replaced. |
| as_number, as_position, as_coordinate | a | Converts. Positions and coordinates count from 0. |

Every draw is made afresh at every step, whether or not a `cond` then looks at it.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

Kind = Literal["number", "vector", "table", "position", "batch", "coordinate"]
Places = tuple[int, ...]  # in a program's list of operations

DRAWS = frozenset({"draw", "reshuffled", "coordinate", "batch", "coin"})
ELEMENTWISE = frozenset(
    {"add", "sub", "mul", "div", "pow", "mod", "neg", "abs", "sqrt", "floor", "less", "at_most", "equal", "where"}
)


class Operation(NamedTuple):
    name: str
    kind: Kind
    operands: Places = ()  # they all come earlier
    label: str = ""  # also tells apart two draws, and the `each` of two tables


@dataclass(frozen=True)
class Program:
    """The state has the parts `names`. `start` and `advance` give, in that order, the operations that compute them."""

    operations: tuple[Operation, ...]
    names: tuple[str, ...]
    start: Places
    advance: Places

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        """Of each part of the state: a number, a vector or a table."""
        return {name: self.operations[at].kind for name, at in zip(self.names, self.start, strict=True)}

    @cached_property
    def draws(self) -> Places:
        return tuple(at for at, operation in enumerate(self.operations) if operation.name in DRAWS)

    @cached_property
    def rows_of(self) -> list[frozenset[int]]:
        """For each operation, the `each` operations that must have a value before it has one."""
        found: list[frozenset[int]] = []
        for at, (name, _, operands, _) in enumerate(self.operations):
            inner = frozenset([at] if name == "each" else []).union(*(found[each] for each in operands))
            found.append(inner - {operands[0]} if name == "table" else inner)
        return found

    def needed(self, roots: Places) -> Places:
        """In order, the operations that these need whichever way each `cond` goes."""
        if roots not in self._needed:
            self._needed[roots] = reached(self.operations, roots, branches=False)
        return self._needed[roots]

    @cached_property
    def _needed(self) -> dict[Places, Places]:
        return {}


def reached(operations: tuple[Operation, ...], roots: Iterable[int], branches: bool = True) -> Places:
    """In order, the roots and all that they are computed from; with `branches`, also within each `cond`."""
    found = set(roots)
    for at in range(max(found, default=-1), -1, -1):
        if at in found:
            name, _, operands, _ = operations[at]
            found.update(operands[:1] if name == "cond" and not branches else operands)
    return tuple(sorted(found))
