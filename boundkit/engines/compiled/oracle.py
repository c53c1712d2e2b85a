"""What emitted code calls. A point or a target is a row of the state."""

from __future__ import annotations

import math
from collections.abc import Sequence

from boundkit.arithmetic.arrays import FloatArray, IntArray
from boundkit.problems import objective
from boundkit.problems.losses.table import SLOPE, derivatives
from boundkit.problems.objective import Data


def add_example(
    problem: Sequence[Data], state: FloatArray, point: int, z: int, weight: float, target: int, wanted: int
) -> float:
    """`weight` times example z's loss without its ridge, if its HEIGHT is wanted. Its SLOPE is added to the target."""
    data, w, gradient, loss = problem[0], state[point], state[target], 0.0
    entries, columns = data.entries, data.columns
    for term in range(data.first[z], data.first[z + 1]):
        first, last = data.indptr[term], data.indptr[term + 1]
        dense = last - first == len(w)
        # Four totals take turns, so that an addition need not wait for the one before it.
        a = b = c = prediction = 0.0
        done = len(w) - len(w) % 4 if dense else 0
        for column in range(0, done, 4):
            a += entries[first + column] * w[column]
            b += entries[first + column + 1] * w[column + 1]
            c += entries[first + column + 2] * w[column + 2]
            prediction += entries[first + column + 3] * w[column + 3]
        prediction += a + b + c
        for at in range(first + done, last):
            prediction += entries[at] * w[columns[at]]
        height, slope, _ = derivatives(data.losses, data.shape[term], prediction, data.targets[term], wanted)
        loss += data.scales[term] * height
        factor = weight * data.scales[term] * slope
        if wanted & SLOPE and dense:
            for column in range(len(w)):
                gradient[column] += factor * entries[first + column]
        elif wanted & SLOPE:
            for at in range(first, last):
                gradient[columns[at]] += factor * entries[at]
    return weight * loss


def prox(problem: Sequence[Data], state: FloatArray, point: int, step: float, target: int) -> float:
    objective.prox(problem[0], state[point], step, state[target])
    return 0.0


def reshuffled(order: FloatArray, first: int, place: int, choice: IntArray, slot: int) -> int:
    """The next position of a permutation that starts at `order[first]`: one swap of Fisher and Yates's shuffle."""
    here, there = first + place, first + place + choice[slot]
    order[here], order[there] = order[there], order[here]
    return int(order[here])


def index(number: float, size: int) -> int:
    if not 0 <= number < size or number % 1 != 0:
        raise IndexError("uses a position or a coordinate that does not exist")
    return int(number)


def spoil(state: FloatArray) -> None:
    """After a branch on NaN, no part of the state means anything."""
    for row in range(state.shape[0]):
        for column in range(state.shape[1]):
            state[row, column] = math.nan
