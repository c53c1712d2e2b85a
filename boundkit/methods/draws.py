"""The random choices of a step."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from boundkit.arithmetic.arrays import FloatArray, IntArray


@dataclass(frozen=True)
class Example:
    """Draws the position of one example, uniformly from 0..n−1."""


@dataclass(frozen=True)
class Uniform:
    """Draws a number uniformly from 0..size−1."""

    size: int | IntArray


@dataclass(frozen=True)
class Chance:
    """Draws 1 with probability 1/one_in, and otherwise 0."""

    one_in: float | FloatArray


Draw = Example | Uniform | Chance
