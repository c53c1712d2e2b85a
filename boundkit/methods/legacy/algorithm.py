"""The interface of an algorithm, the same for the built-in ones and for a user's own."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, ClassVar, Literal

import sympy as sp

from boundkit.errors import InputError
from boundkit.notation.operators import w
from boundkit.notation.parameters import decimals, j

Array = Any  # a numpy array of floats when compiled, and of exact numbers otherwise
Sizes = Mapping[str, Any]  # n, d and the algorithm's own fields, as plain numbers


@dataclass(frozen=True)
class Example:
    """Draws the position of one example, uniformly from 0..n−1."""


@dataclass(frozen=True)
class Uniform:
    """Draws a number uniformly from 0..size−1."""

    size: Any


@dataclass(frozen=True)
class Chance:
    """Draws 1 with probability 1/one_in, and otherwise 0."""

    one_in: Any


Draw = Example | Uniform | Chance


@dataclass(frozen=True)
class Algorithm:
    """Subclass it as a frozen dataclass whose fields are the parameters, and write `draws` and `update`.

    The state is a matrix with d columns. Row 0 is the iterate, and starts at w_1; the other rows start at 0.
    `start` and `update` run both compiled on floats and interpreted on fractions, so they hold no float literal,
    and never divide one integer by another: write `state[1] * time / (time + 3)`.
    """

    step: Any  # a formula, which may mention the step's number j

    points: ClassVar[tuple[type, ...]] = (w,)
    randomized: ClassVar[bool] = True  # if not, a claim about a given sample needs no E_A
    takes_sequences: ClassVar[bool] = True
    # What of the sample can change the law of a run. The less, the further the exact engines reach.
    #   "order": everything.  "positions": not the order.  "rows": a drawn position matters only through its row.
    #   "counts": only how often each row occurs, for no `Example` is drawn.
    sees: ClassVar[Literal["order", "positions", "rows", "counts"]] = "order"

    def __init_subclass__(cls) -> None:
        """What an algorithm promises about its steps does not pass to a subclass that takes other steps."""
        if vars(cls).keys() & {"draws", "start", "update"}:
            for name in {"randomized", "sees", "phase", "settled"} - vars(cls).keys():
                setattr(cls, name, vars(Algorithm)[name])

    def __post_init__(self) -> None:
        if not hasattr(self, "update") or type(self).draws is Algorithm.draws:
            raise InputError(f"{type(self).__name__} needs the method `draws` and the static method `update`.")
        for name, value in ((each.name, getattr(self, each.name)) for each in fields(self)):
            if not isinstance(value, sp.Expr | Real):
                raise InputError(f"{type(self).__name__}'s {name} is a parameter or a number, not {value!r}.")
        for name, formula in self.arguments.items():
            if formula.has(j) and not (name == "step" and self.takes_sequences):
                raise InputError(f"{type(self).__name__}'s {name} is the same at every step, so it cannot mention j.")

    @property
    def arguments(self) -> dict[str, sp.Expr]:
        """The fields as formulas, in order."""
        return {each.name: decimals(getattr(self, each.name)) for each in fields(self)}

    @property
    def step_size(self) -> sp.Expr:
        return self.arguments["step"]

    def rows(self, sizes: Sizes) -> int:
        """The number of rows in the state."""
        return 1

    def draws(self, sizes: Sizes, time: Any) -> Sequence[Draw]:
        """The independent random choices of the step that follows `time` steps. `time` may be an array."""
        raise NotImplementedError

    @staticmethod
    def start(f: Any, state: Array) -> None:
        """Fill in the rest of the state before the first step."""

    # update(f, state, choice, time, step, *other_fields) changes the state in place.
    # `f` is the sample, for `gradient`, `full_gradient` and `partial`; `choice` holds one integer for each draw.
    update: ClassVar[Any]

    def locate(self, point: type, index: Sequence[Any], sizes: Sizes) -> tuple[Any, int]:
        """After how many steps, and in which row, the state holds this point. A negative time means never."""
        return index[0] - 1, 0

    def phase(self, sizes: Sizes, time: int) -> Hashable:
        """Two times of the same phase have the same `update`, given the step size and the choice."""
        return time

    def settled(self, points: set[type], sizes: Sizes, one_row: bool) -> bool:
        """Whether the random choices cannot move these points. With `one_row`, all examples are the same."""
        return all(each == Example() and sizes["n"] == 1 for each in self.draws(sizes, 0))

    def typical(self, n: int) -> dict[str, float]:
        """Values for the parameters that a check leaves open."""
        return {"t": n}
