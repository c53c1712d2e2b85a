"""Randomized coordinate descent: equation (2) of "Stability and Generalization for Randomized Coordinate Descent"."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from boundkit.methods.legacy.algorithm import Algorithm, Array, Draw, Sizes, Uniform
from boundkit.problems.objective import partial


@dataclass(frozen=True)
class RCD(Algorithm):
    """w ← w − η_j ∇_c L_S(w) e_c, for a uniform coordinate c."""

    sees = "counts"

    def draws(self, sizes: Sizes, time: Any) -> Sequence[Draw]:
        return [Uniform(sizes["d"])]

    @staticmethod
    def update(f: Any, state: Array, choice: Array, time: int, eta: Any) -> None:
        state[0, choice[0]] -= eta * partial(f, state[0], choice[0])

    def phase(self, sizes: Sizes, time: int) -> Hashable:
        return 0

    def settled(self, points: set[type], sizes: Sizes, one_row: bool) -> bool:
        return bool(sizes["d"] == 1)
