"""SVRG: Algorithm 1 of "Learning Theory of the SVRG"."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from boundkit.errors import ConditionError, InputError
from boundkit.methods.legacy.algorithm import Algorithm, Array, Chance, Draw, Example, Sizes
from boundkit.notation.operators import w, x
from boundkit.problems.objective import full_gradient, gradient

ITERATE, NEXT_REFERENCE, REFERENCE, MEAN = range(4)


@dataclass(frozen=True)
class SVRG(Algorithm):
    """x ← x − η(∇ℓ(x; z) − ∇ℓ(w; z) + ∇L_S(w)), with a new reference point w after every `inner` steps.

    An epoch starts at the last inner iterate (option 1) or at the reference point (option 2). It takes one tick to
    set up and then one for each inner step. Inner iterate k becomes the next reference point with chance 1/(k + 1),
    which leaves each of x_0 to x_{m−1} equally likely without storing them.
    """

    inner: Any
    option: int = 1

    points = (w, x)
    takes_sequences = False
    sees = "rows"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.option not in (1, 2):
            raise InputError(f"SVRG's option is 1 or 2, not {self.option!r}.")

    def rows(self, sizes: Sizes) -> int:
        return 4

    def draws(self, sizes: Sizes, time: Any) -> Sequence[Draw]:
        return [Example(), Chance(np.maximum(time % _ticks(sizes), 1))]

    @staticmethod
    def start(f: Any, state: Array) -> None:
        _copy(state[ITERATE], state[NEXT_REFERENCE])

    @staticmethod
    def update(f: Any, state: Array, choice: Array, time: int, eta: Any, inner: Any, option: Any) -> None:
        if time % (int(inner) + 1) == 0:
            _copy(state[NEXT_REFERENCE], state[REFERENCE])
            _copy(full_gradient(f, state[REFERENCE]), state[MEAN])
            if option == 2:
                _copy(state[REFERENCE], state[ITERATE])
            return
        i, keep = choice[0], choice[1]
        if keep:
            _copy(state[ITERATE], state[NEXT_REFERENCE])
        state[ITERATE] -= eta * (gradient(f, state[ITERATE], i) - gradient(f, state[REFERENCE], i) + state[MEAN])

    def locate(self, point: type, index: Sequence[Any], sizes: Sizes) -> tuple[Any, int]:
        ticks = _ticks(sizes)
        if point is w:
            return (index[0] - 1) * ticks, NEXT_REFERENCE
        l, k = index
        return np.where((k >= 0) & (k < ticks), (l - 2) * ticks + 1 + k, -1), ITERATE

    def phase(self, sizes: Sizes, time: int) -> Hashable:
        return time % _ticks(sizes) == 0

    def settled(self, points: set[type], sizes: Sizes, one_row: bool) -> bool:
        # The correction cancels with one row, and in a step from the reference point.
        if sizes["inner"] == 1:
            return one_row or self.option == 2
        return one_row and self.option == 1 and w not in points

    def typical(self, n: int) -> dict[str, float]:
        return {"m": n, "t": 2}


def _copy(source: Array, target: Array) -> None:
    for column in range(len(source)):  # numba takes seconds longer to compile `target[:] = source`
        target[column] = source[column]


def _ticks(sizes: Sizes) -> int:
    if sizes["inner"] < 1 or sizes["inner"] % 1:
        raise ConditionError(f"SVRG's inner loop takes a whole number of steps, not {sizes['inner']}.")
    return int(sizes["inner"]) + 1
