"""What the exact walk needs of a method: its first state, and the branches of each step."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, product
from typing import NamedTuple, Protocol

from flint import fmpq

from boundkit.arithmetic.arrays import ExactArray
from boundkit.arithmetic.exact import Number, sign, to_float
from boundkit.errors import ConditionError
from boundkit.problems.objective import ExactData

Choice = int | tuple[int, ...]  # a batch is a tuple of positions
Positions = Sequence[tuple[fmpq, int]]  # the law of a drawn position


@dataclass(frozen=True)
class Lane:
    """The sample on which one lane of a run takes its steps."""

    data: ExactData
    n: int
    rows: list[int]  # at each position that can be drawn
    weights: list[fmpq]  # the share of each row of the problem
    asked: list[ExactArray] | None  # if it is a list, it gets every point at which the method looks at the loss

    def note(self, point: ExactArray) -> ExactArray:
        if self.asked is not None:
            self.asked.append(point.copy())
        return point


class Options(NamedTuple):
    """What one draw may give, each with its chance. They are counted before they are listed."""

    number: int
    listed: Iterable[tuple[Number, Choice]]
    certain_heads: bool = False  # tells a coin that always gives 1 from one that never does


@dataclass(frozen=True)
class Step:
    options: list[Options]
    take: Callable[[Lane, ExactArray, Sequence[Choice]], None]  # changes the state in place
    kind: Hashable  # steps of one kind are the same map for each choice; None is like no other

    @property
    def number(self) -> int:
        return math.prod(each.number for each in self.options)

    def choices(self) -> Iterator[tuple[Number, list[Choice]]]:
        for drawn in product(*(each.listed for each in self.options)):
            yield math.prod((chance for chance, _ in drawn), start=fmpq(1)), [choice for _, choice in drawn]


class Stepper(Protocol):
    rows: int  # of the state's matrix

    def start(self, lane: Lane, state: ExactArray) -> None:
        """Fills in a state whose row 0 is w_1."""

    def step(self, time: int, positions: Positions) -> Step:
        """The step that follows `time` steps."""


def uniform(size: int) -> Options:
    return Options(size, ((fmpq(1, size), value) for value in range(size)))


def coin(chance: Number) -> Options:
    """A side that cannot come up is left out, or it would count as a worst case."""
    if sign(chance) < 0 or sign(1 - chance) < 0:
        raise ConditionError(f"A coin's chance lies between 0 and 1, and here it is {to_float(chance):g}.")
    sides = [(share, side) for share, side in ((chance, 1), (1 - chance, 0)) if sign(share)]
    return Options(len(sides), sides, certain_heads=bool(chance == 1))


def batches(positions: Positions, size: int) -> Options:
    """Batches that differ only in their order are one."""

    def listed() -> Iterator[tuple[fmpq, Choice]]:
        for drawn in combinations_with_replacement(positions, size):
            orders = math.factorial(size) // math.prod(map(math.factorial, Counter(at for _, at in drawn).values()))
            yield math.prod((chance for chance, _ in drawn), start=fmpq(orders)), tuple(at for _, at in drawn)

    return Options(math.comb(len(positions) + size - 1, size), listed())


def kind_of(numbers: Sequence[Number], options: list[Options]) -> Hashable:
    """A step's kind, from the numbers that it reads and its choices. Two balls that look alike may differ."""
    choices = ((each.number, each.certain_heads) for each in options)
    return (*numbers, *choices) if all(isinstance(each, fmpq) for each in numbers) else None
