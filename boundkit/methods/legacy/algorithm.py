"""`bk.Algorithm`: a step that changes a matrix in place. The engines can run it, and cannot look into it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Protocol, TypeAlias

import sympy as sp

from boundkit.errors import InputError
from boundkit.methods.analysis import Sees
from boundkit.methods.draws import Draw, Example
from boundkit.methods.optimizer import Optimizer

if TYPE_CHECKING:
    from boundkit.arithmetic.arrays import FloatArray, IntArray

# The types below are those of compiled code. In an exact run every number is a guarded one.
Sizes = Mapping[str, float]  # n, d and the algorithm's fields other than the step
Times: TypeAlias = "int | IntArray"

_PROMISES = {  # and what each is about
    "randomized": ("draws",),
    **dict.fromkeys(("sees", "phase", "settled"), ("draws", "start", "update")),
}


class Sample(Protocol):
    """The `f` of `start` and `update`."""

    @property
    def n(self) -> int: ...
    def gradient(self, w: FloatArray, i: int | None) -> FloatArray: ...


def gradient(f: Sample, w: FloatArray, i: int) -> FloatArray:
    """∇ℓ(w; z_i), for the position i in 0..n−1."""
    return f.gradient(w, i)


def full_gradient(f: Sample, w: FloatArray) -> FloatArray:
    """∇L_S(w)."""
    return f.gradient(w, None)


def partial(f: Sample, w: FloatArray, column: int) -> float:
    """One coordinate of ∇L_S(w), counted from 0."""
    return full_gradient(f, w)[column]


@dataclass(frozen=True)
class Algorithm(Optimizer):
    """Subclass it as a frozen dataclass whose fields are the parameters, and write `draws` and `update`.

    The state is a matrix with d columns. Row 0 is the iterate, and starts at w_1; the other rows start at 0.
    `start` and `update` run both compiled on floats and interpreted on fractions, so they hold no float literal.
    """

    step: sp.Expr | float  # which may mention the step's number j

    randomized: ClassVar[bool] = True  # if not, a claim about a given sample needs no E_A
    sees: ClassVar[Sees] = "order"
    # update(f, state, choice, time, step, *other_fields), where `choice` holds one integer for each draw
    update: ClassVar[Callable[..., None]]

    def __init_subclass__(cls) -> None:
        """What a class promises about its steps does not pass to one that takes other steps, as from a mixin."""
        super().__init_subclass__()
        if cls._is_traced():
            return
        opaque = [each for each in cls.__mro__ if not (issubclass(each, Optimizer) and each._is_traced())]
        owners = {name: each for each in reversed(opaque) for name in vars(each)}
        for promise, steps in _PROMISES.items():
            if any(opaque.index(owners.get(each, object)) < opaque.index(owners[promise]) for each in steps):
                setattr(cls, promise, vars(Algorithm)[promise])

    def __post_init__(self) -> None:
        if not hasattr(self, "update") or type(self).draws is Algorithm.draws:
            raise InputError(f"{type(self).__name__} needs the method `draws` and the static method `update`.")
        super().__post_init__()

    def rows(self, sizes: Sizes) -> int:
        """The number of rows in the state."""
        return 1

    def draws(self, sizes: Sizes, time: Times) -> Sequence[Draw]:
        """The independent random choices of the step that follows `time` steps."""
        raise NotImplementedError

    @staticmethod
    def start(f: Sample, state: FloatArray) -> None:
        """Fill in the rest of the state before the first step."""

    def locate(self, point: type, index: Sequence[Times], sizes: Sizes) -> tuple[Times, int]:
        """After how many steps, and in which row, the state holds this point. A negative time means never."""
        return index[0] - 1, 0

    def phase(self, sizes: Sizes, time: int) -> Hashable:
        """Two times of the same phase have the same `update`, given the step size and the choice."""
        return time

    def settled(self, points: set[type], sizes: Sizes, one_row: bool) -> bool:
        """Whether the random choices cannot move these points. With `one_row`, all examples are the same."""
        return all(each == Example() and sizes["n"] == 1 for each in self.draws(sizes, 0))
