"""Arithmetic on both lanes of a run at once, at the cost of a row's entries.

An iterate is held as scale·u − lag·g, with g the mean gradient, so the dense part of a step changes two numbers.
`run.cells[column]` holds u of lanes 0 and 1, and then g of both. The lanes draw the same example at nearly every step,
and one pass over its row then serves all four. A `Pair` has a member for each lane; a single lane stands for both.

`plain` is a constant to the compiler. It says that every example is one term of weight 1, with the same loss. Such data
is `packed`, for a step on a large problem mostly waits for its row to arrive from memory.
"""

from __future__ import annotations

from weakref import WeakKeyDictionary

import numpy as np

from boundkit.arithmetic.arrays import FloatArray, IntArray
from boundkit.engines.compiled.kernels import Run
from boundkit.jit.intrinsics import add_row_times, prefetch, row_times
from boundkit.problems.losses.table import SLOPE, in_parts, slope
from boundkit.problems.objective import Data
from boundkit.problems.problem import Problem

Pair = tuple[int, int]
Four = tuple[float, float, float, float]

G = 2  # from a lane's u to its g
_AHEAD = 2  # steps between the stages in which an example is fetched
_packed: WeakKeyDictionary[Problem, Data] = WeakKeyDictionary()


def packed(problem: Problem) -> Data:
    """The data with short column numbers. If every row repeats one number, as one-hot rows do, it is stored once."""
    if (known := _packed.get(problem)) is not None:
        return known
    data = problem.data
    entries, starts = data.entries, np.minimum(data.indptr[:-1], len(data.entries) - 1)
    changes = np.append(False, entries[1:] != entries[:-1])
    changes[data.indptr[data.indptr < len(entries)]] = False
    _packed[problem] = found = data._replace(
        columns=data.columns.astype(np.uint16) if problem.d <= 2**16 else data.columns,
        entries=entries if changes.any() or len(starts) >= len(entries) else entries[starts],
    )
    return found


def _repeats(data: Data, plain: bool) -> bool:
    """Whether `entries` holds one number for each row."""
    return plain and len(data.entries) < len(data.columns)


def drawn(data: Data, run: Run, choices: IntArray, at: int, row_length: int, table: int, plain: bool) -> Pair:
    """The examples that this step uses. Those of later steps start to load, each with the pair that `extras` keeps.

    That pair stands at the example's position from `table` on or, with no table, at its row from 1 on.
    """
    samples = run.samples
    if plain and at + 3 * _AHEAD < len(choices):
        prefetch(choices, (at + 32) * choices.shape[1])
        prefetch(samples, choices[at + 3 * _AHEAD, 0])
        prefetch(samples, samples.size - run.n + choices[at + 3 * _AHEAD, 0])
        i = choices[at + 2 * _AHEAD, 0]
        z = samples[0, i]
        prefetch(run.extras, 2 * (table + i if table else 1 + z))
        prefetch(data.indptr, z)
        prefetch(data.targets, z)
        z = samples[0, choices[at + _AHEAD, 0]]
        entry, end = data.indptr[z], data.indptr[z] + row_length
        if _repeats(data, plain):
            prefetch(data.entries, z)
            prefetch(data.columns, entry)
            prefetch(data.columns, end)
        else:
            while entry < end + 8:
                prefetch(data.columns, entry)
                prefetch(data.entries, entry)
                prefetch(data.entries, entry + 8)
                entry += 16
    return samples[0, choices[at, 0]], samples[len(samples) - 1, choices[at, 0]]


def term_of(data: Data, z: int, place: int, plain: bool) -> tuple[int, float]:
    """This term of the example, and its weight. Past the last term, the first stands in with the weight 0."""
    if plain:
        return z, 1.0
    term = data.first[z] + place
    return (term, data.scales[term]) if term < data.first[z + 1] else (data.first[z], 0.0)


def slopes(data: Data, run: Run, terms: Pair, scale: float, lag: float, wanted: int, plain: bool) -> Four:
    """Each lane's slope on its term at the iterate, and the two parts of lane 0's loss if that is `wanted`."""
    a, b = terms
    u0, u1, g0, g1 = _row_times(data, a, run.cells, plain)
    if a != b:
        _, u1, _, g1 = _row_times(data, b, run.cells, plain)
    shapes = (0, 0) if plain else (data.shape[a], data.shape[b])
    height, first, rest = in_parts(data.losses, shapes[0], scale * u0 - lag * g0, data.targets[a], wanted)
    if len(run.states) == 1:
        return first, first, height, rest
    return first, slope(data.losses, shapes[1], scale * u1 - lag * g1, data.targets[b]), height, rest


def add(data: Data, run: Run, terms: Pair, amounts: tuple[float, float], to_u: float, to_g: float, plain: bool) -> None:
    """Adds multiples of each lane's row to its u and its g."""
    (a, b), (first, second) = terms, amounts
    if a != b:
        _add_row_times(data, b, run.cells, (0.0, second * to_u, 0.0, second * to_g), plain)
        second = 0.0
    _add_row_times(data, a, run.cells, (first * to_u, second * to_u, first * to_g, second * to_g), plain)


def _row_times(data: Data, term: int, cells: FloatArray, plain: bool) -> Four:
    first, last = data.indptr[term], data.indptr[term + 1]
    if _repeats(data, plain):
        return _scaled(row_times(None, data.columns, first, last, cells), data.entries[term])
    return row_times(data.entries, data.columns, first, last, cells)


def _add_row_times(data: Data, term: int, cells: FloatArray, factors: Four, plain: bool) -> None:
    first, last = data.indptr[term], data.indptr[term + 1]
    if _repeats(data, plain):
        add_row_times(None, data.columns, first, last, cells, _scaled(factors, data.entries[term]))
    else:
        add_row_times(data.entries, data.columns, first, last, cells, factors)


def _scaled(four: Four, factor: float) -> Four:
    return four[0] * factor, four[1] * factor, four[2] * factor, four[3] * factor


def ridge_part(data: Data, cells: FloatArray, scale: float, lag: float) -> float:
    """The ridge's part of the loss of lane 0."""
    squares = 0.0
    for column in range(len(cells) if data.ridge != 0 else 0):
        entry = scale * cells[column, 0] - lag * cells[column, G]
        squares += entry * entry
    return data.ridge * squares / 2


def write_out(run: Run, scale: float, lag: float, row: int) -> None:
    """Makes u the iterate, and copies it to this row of the state."""
    cells, first, second = run.cells, run.states[0, row], run.states[len(run.states) - 1, row]
    for column in range(len(cells)):
        second[column] = cells[column, 1] = scale * cells[column, 1] - lag * cells[column, G + 1]
        first[column] = cells[column, 0] = scale * cells[column, 0] - lag * cells[column, G]


def load(run: Run, row: int, share: float) -> None:
    """Makes u this row of the state, and g a share of it."""
    cells, first, second = run.cells, run.states[0, row], run.states[len(run.states) - 1, row]
    for column in range(len(cells)):
        cells[column, 0], cells[column, G] = first[column], share * first[column]
        cells[column, 1], cells[column, G + 1] = second[column], share * second[column]


def anchor(data: Data, run: Run, kept: FloatArray, plain: bool) -> None:
    """Keeps the slopes at u by (term, lane), and adds the gradient of L_S there, without its ridge, to g."""
    first, second = run.weights[0], run.weights[len(run.weights) - 1]
    for z in range(len(first)):
        for term in range(data.first[z], data.first[z + 1] if first[z] + second[z] != 0 else 0):
            a, b, _, _ = slopes(data, run, (term, term), 1.0, 0.0, SLOPE, plain)
            kept[2 * term], kept[2 * term + 1] = a, b
            add(data, run, (term, term), (first[z] * a, second[z] * b), 0.0, data.scales[term], plain)
