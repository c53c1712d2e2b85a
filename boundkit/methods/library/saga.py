"""SAGA: Algorithm 2 of "Learning Theory of the SVRG"."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from boundkit.methods.legacy.algorithm import Algorithm, Array, Draw, Example, Sizes
from boundkit.problems.objective import gradient

ITERATE, MEAN, TABLE = range(3)


@dataclass(frozen=True)
class SAGA(Algorithm):
    """w ← w − η(∇ℓ(w; z_i) − ∇ℓ(φ_i; z_i) + the mean of ∇ℓ(φ_j; z_j)), and φ_i ← the old w. Every φ starts at w_1."""

    takes_sequences = False
    sees = "positions"

    def rows(self, sizes: Sizes) -> int:
        return TABLE + int(sizes["n"])

    def draws(self, sizes: Sizes, time: Any) -> Sequence[Draw]:
        return [Example()]

    @staticmethod
    def start(f: Any, state: Array) -> None:
        for i in range(f.n):
            state[TABLE + i] += gradient(f, state[ITERATE], i)
            state[MEAN] += state[TABLE + i] / f.n

    @staticmethod
    def update(f: Any, state: Array, choice: Array, time: int, eta: Any) -> None:
        i = choice[0]
        change = gradient(f, state[ITERATE], i) - state[TABLE + i]
        state[ITERATE] -= eta * (change + state[MEAN])
        state[MEAN] += change / f.n
        state[TABLE + i] += change

    def phase(self, sizes: Sizes, time: int) -> Hashable:
        return 0
