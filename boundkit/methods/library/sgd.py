"""Stochastic gradient descent."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from boundkit.methods.legacy.algorithm import Algorithm, Array, Draw, Example, Sizes
from boundkit.problems.objective import gradient


@dataclass(frozen=True)
class SGD(Algorithm):
    """w ← w − η_j ∇ℓ(w; z), for an example z drawn with replacement."""

    sees = "rows"

    def draws(self, sizes: Sizes, time: Any) -> Sequence[Draw]:
        return [Example()]

    @staticmethod
    def update(f: Any, state: Array, choice: Array, time: int, eta: Any) -> None:
        state[0] -= eta * gradient(f, state[0], choice[0])

    def phase(self, sizes: Sizes, time: int) -> Hashable:
        return 0

    def settled(self, points: set[type], sizes: Sizes, one_row: bool) -> bool:
        return one_row
