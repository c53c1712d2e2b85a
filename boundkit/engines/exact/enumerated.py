"""The law of a run as a list of its distinct states."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import reduce

import numpy as np
from flint import arb, fmpq

from boundkit.arithmetic.arrays import ExactArray
from boundkit.arithmetic.exact import Number, larger
from boundkit.arithmetic.identities import Computed
from boundkit.engines.exact.measuring import State

Change = Callable[[State], None]  # alters a state in place
Branch = tuple[fmpq, Change]


class Outcomes:
    name = "enumeration"

    def __init__(self, state: State) -> None:
        self.outcomes: list[tuple[fmpq, State]] = [(fmpq(1), state)]

    def __len__(self) -> int:
        return len(self.outcomes)

    def expectation(self, function: Callable[[State], Number]) -> Number:
        return sum(function(state) * chance for chance, state in self.outcomes)

    def largest(self, function: Callable[[State], Number]) -> Number:
        return reduce(larger, (function(state) for _, state in self.outcomes))

    def change(self, change: Change) -> None:
        for _, state in self.outcomes:
            change(state)

    def step(self, branches: Sequence[Branch], kind: Hashable) -> None:
        """Follow every branch from every state, and merge the states that are then equal."""
        if len(branches) == len(self.outcomes) == 1:
            self.change(branches[0][1])
            return
        merged: dict[Hashable, tuple[Number, State]] = {}
        for chance, state in self.outcomes:
            for share, change in branches:
                after = State([lane.copy() for lane in state.lanes], dict(state.registers))
                change(after)
                key = _key(after)
                merged[key] = chance * share + (merged[key][0] if key in merged else 0), after
        self.outcomes = [*merged.values()]

    def step_work(self, branches: int, update: float, kind: Hashable) -> float:
        """In units of some ten microseconds, if the plain update of one state takes `update`."""
        state = self.outcomes[-1][1]
        bits = max((each.height_bits() for each in state.lanes[0][0] if isinstance(each, fmpq)), default=0)
        size = sum(lane.size for lane in state.lanes) + sum(np.size(each) for each in state.registers.values())
        return len(self) * branches * (update + size / 5) * (1 + bits / 3_000) ** 1.5


def _key(state: State) -> Hashable:
    parts = [*state.lanes, *(state.registers[register] for register in sorted(state.registers))]
    return tuple(_identity(number) for part in parts for number in entries(part))


def entries(part: Number | ExactArray) -> Iterable[Number]:
    """The numbers in a lane or in a register."""
    return part.flat if isinstance(part, np.ndarray) else [part]


def _identity(number: Number) -> Hashable:
    if isinstance(number, Computed):
        return number.digest
    if isinstance(number, arb):  # equal balls may hold different numbers, but the merged ball holds both
        return (number.mid().man_exp(), number.rad().man_exp()) if number.is_finite() else str(number)
    return number.numerator, number.denominator
