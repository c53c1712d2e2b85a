"""Runs a program in any arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from boundkit.methods.program import Operation, Places, Program

T = TypeVar("T")


class Interpreter(Generic[T]):
    """A subclass says what each operation does to its kind of value."""

    def __init__(self, program: Program) -> None:
        self.program = program

    def values(self, roots: Places, known: dict[int, T]) -> list[T]:
        """The values of these operations. `known` holds those that have one already, such as the draws, and grows."""
        operations, rows_of = self.program.operations, self.program.rows_of
        for at in self.program.needed(roots):
            if at in known or (rows_of[at] and not rows_of[at] <= known.keys()):
                continue
            name, _, operands, _ = operation = operations[at]
            if name == "cond":
                (known[at],) = self.values((operands[1 if self.is_true(known[operands[0]]) else 2],), known)
            elif name == "table":
                known[at] = self.table(self._row_function(operands, known))
            else:
                known[at] = self.apply(operation, [known[each] for each in operands])
        return [known[at] for at in roots]

    def apply(self, operation: Operation, operands: Sequence[T]) -> T:
        """The value of any operation but `cond` and `table`."""
        raise NotImplementedError

    def is_true(self, condition: T) -> bool:
        """Which way a `cond` goes."""
        raise NotImplementedError

    def table(self, row_at: Callable[[T], T]) -> T:
        """The table that has `row_at(position)` at each position."""
        raise NotImplementedError

    def _row_function(self, operands: Places, known: dict[int, T]) -> Callable[[T], T]:
        each, row = operands
        return lambda position: self.values((row,), {**known, each: position})[0]
