"""Whether the unknowns can be chosen in one scene: a small semidefinite program, in floats."""

from __future__ import annotations

from collections.abc import Sequence

import clarabel
import numpy as np
from scipy import sparse

from boundkit.arithmetic.arrays import FloatArray
from boundkit.proving.conic import Cone, minimise
from boundkit.proving.general.system import Block
from boundkit.trusted.general.terms import Linear

_TOLERANCE, _DOUBT = 2e-8, 1e-6  # the second where the solver falls short of its own accuracy


def is_feasible(blocks: Sequence[tuple[Block, Sequence[Linear]]], scene: int) -> bool:
    """Each block comes with rows that are to be 0. The answer is a guide, and decides nothing."""
    shared = sorted({each for block, _ in blocks for each in block.steady})
    copies = [
        (block, zeros, point)
        for block, zeros in blocks
        if block.view.inside[scene]
        for point in range(len(block.lines[scene]) if block.steady and _differs(block.lines[scene]) else 1)
    ]
    width = len(shared) + sum(len(block.unknowns) - len(block.steady) for block, _, _ in copies) + 1
    parts, cones, free = [], [], len(shared)
    ends: list[tuple[int, int]] = []  # for each row, the diagonal rows of its row and column
    margins: list[float] = []
    for block, zeros, point in copies:
        own = len(block.unknowns) - len(block.steady)
        columns = [*map(shared.index, block.unknowns[: len(block.steady)]), *range(free, free + own), width - 1]
        free += own
        entries = len(block.signs) + sum(len(each) * (len(each) + 1) // 2 for each in block.groups)
        rows = np.vstack([block.lines[scene, point, :entries], *(block.values(row)[scene, point] for row in zeros)])
        parts.append(np.zeros((len(rows), width)))
        parts[-1][:, columns] = rows
        for size in (*[1] * len(block.signs), *map(len, block.groups)):
            diagonal = [len(ends) + at * (at + 3) // 2 for at in range(size)]
            pairs = [(diagonal[a], diagonal[b]) for b in range(size) for a in range(b + 1)]
            ends += pairs
            margins += [float(a == b) for a, b in pairs]
            cones.append(clarabel.PSDTriangleConeT(size) if size > 1 else clarabel.NonnegativeConeT(size))
        ends += [(at, at) for at in range(len(ends), len(ends) + len(zeros))]
        margins += [0.0] * len(zeros)
        cones.append(clarabel.ZeroConeT(len(zeros)))
    if not ends or not np.isfinite(lines := np.vstack(parts)).all():
        return True
    return _margin(_balanced(lines, *np.array(ends).T), np.array(margins), cones) > -_TOLERANCE


def _differs(lines: FloatArray) -> bool:
    return not (lines == lines[0]).all()


def _balanced(lines: FloatArray, first: FloatArray, second: FloatArray) -> FloatArray:
    """Rescale the unknowns, and each matrix on both sides, so that every row and column has entries near 1."""
    present, logs = (lines != 0).astype(float), np.log(np.where(lines != 0, abs(lines), 1))
    in_row, in_column = (np.maximum(present.sum(axis=axis), 1) for axis in (1, 0))
    of_row, of_column, down = logs.sum(axis=1), logs.sum(axis=0), np.zeros(lines.shape[1])
    for _ in range(6):
        means = (of_row - present @ down) / in_row
        down = (of_column - (means[first] + means[second]) / 2 @ present) / in_column
    lines = lines * np.exp(-down)
    sizes = abs(lines).max(axis=1)
    sizes[sizes == 0] = 1
    return lines * (np.where(first == second, 1, 2**0.5) / np.sqrt(sizes[first] * sizes[second]))[:, None]


def _margin(lines: FloatArray, margins: FloatArray, cones: list[Cone]) -> float:
    """The most, up to 1, that can be taken off every diagonal."""
    size = lines.shape[1]
    matrix = np.vstack([np.column_stack([-lines[:, :-1], margins]), np.eye(1, size, size - 1)])
    sides, cones = np.append(lines[:, -1], 1), [*cones, clarabel.NonnegativeConeT(1)]
    if (found := minimise(-matrix[-1], _by_columns(matrix), sides, cones, accuracy=1e-10, steps=50)) is None:
        return -1
    status = str(found.status)
    return -1 if "Infeasible" in status else float(found.x[-1]) + (0 if status == "Solved" else _DOUBT)


def _by_columns(matrix: FloatArray) -> sparse.csc_array:
    """As `sparse.csc_array(matrix)`, which takes as long as a small solve."""
    columns, rows = np.nonzero(matrix.T)
    starts = np.searchsorted(columns, np.arange(matrix.shape[1] + 1))
    return sparse.csc_array((matrix[rows, columns], rows.astype(np.int32), starts.astype(np.int32)), matrix.shape)
