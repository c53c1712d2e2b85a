"""Gradient descent."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from boundkit.methods.legacy.algorithm import Algorithm, Array, Draw, Sizes
from boundkit.problems.objective import full_gradient


@dataclass(frozen=True)
class GD(Algorithm):
    """w ← w − η_j ∇L_S(w)."""

    sees = "counts"
    randomized = False

    def draws(self, sizes: Sizes, time: Any) -> Sequence[Draw]:
        return []

    @staticmethod
    def update(f: Any, state: Array, choice: Array, time: int, eta: Any) -> None:
        state[0] -= eta * full_gradient(f, state[0])

    def phase(self, sizes: Sizes, time: int) -> Hashable:
        return 0
