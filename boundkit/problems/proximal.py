"""A regulariser in floats, as a table, so that compiled code takes it as data. An empty table is no regulariser."""

import math

import numpy as np

from boundkit.arithmetic.arrays import FloatArray
from boundkit.problems.losses.table import of_spline

NONE = np.zeros((0, 0))
_PENALTY, _LOWER, _UPPER, _RADIUS = range(4)  # the rows; the first is a spline's
_SLACK = 1e-12  # by which rounding may take a projected point, or a mean of such points, outside


def table_of(penalty: list[float] | None, lower: FloatArray, upper: FloatArray, radius: float) -> FloatArray:
    """An open end is NaN."""
    row = penalty or [0.0] * 7  # the spline that is 0
    table = np.zeros((4, max(len(row), len(lower))))
    table[_PENALTY, : len(row)], table[_RADIUS, 0] = row, radius
    table[_LOWER, : len(lower)], table[_UPPER, : len(upper)] = np.fmax(lower, -math.inf), np.fmin(upper, math.inf)
    return table


def value(table: FloatArray, w: FloatArray) -> float:
    """The regulariser at w."""
    if len(table) == 0:
        return 0.0
    total, length = 0.0, _length(w)
    for column in range(len(w)):
        entry = w[column]
        total += of_spline(table, _PENALTY, entry)[0]
        if max(table[_LOWER, column] - entry, entry - table[_UPPER, column]) > _SLACK * length:
            return math.inf
    return math.inf if length > table[_RADIUS, 0] * (1 + _SLACK) else total


def prox(table: FloatArray, point: FloatArray, step: float, out: FloatArray) -> None:
    """Write the proximal map of the point to `out`, which may be the point. A negative step gives NaN."""
    if len(table) == 0:
        for column in range(len(point)):
            out[column] = point[column]
        return
    factor, knots = 1.0 if step >= 0 else math.nan, int(table[_PENALTY, 2])
    if table[_RADIUS, 0] < math.inf:
        factor *= table[_RADIUS, 0] / max(_length(point), table[_RADIUS, 0])
    for column in range(len(point)):
        entry, floor, found = point[column] * factor, -math.inf, 0.0
        for piece in range(knots + 1):
            at = 3 + knots + 4 * piece
            if piece == 0 or found > table[_PENALTY, 2 + piece]:  # the map of the piece before lies beyond its end
                bend, floor = table[_PENALTY, at + 1], table[_PENALTY, 2 + piece] if piece else floor
                found = (entry - step * (table[_PENALTY, at + 2] - bend * table[_PENALTY, at])) / (1 + step * bend)
        # Written out, so that NaN stays NaN.
        found = floor if found < floor else found
        found = table[_LOWER, column] if found < table[_LOWER, column] else found
        out[column] = table[_UPPER, column] if found > table[_UPPER, column] else found


def _length(w: FloatArray) -> float:
    """The Euclidean norm, with no square that overflows."""
    largest, total = 1e-300, 0.0
    for entry in w:
        largest = max(largest, abs(entry))
    for entry in w:
        total += (entry / largest) * (entry / largest)
    return largest * math.sqrt(total)
