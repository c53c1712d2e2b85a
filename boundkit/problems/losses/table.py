"""Losses as rows of floats, so that compiled code takes them as data and is never compiled for a new one.

A row holds its kind, whether the loss is binary, the number of knots, the knots, four numbers for each piece, and for
each knot the slope at it, or NaN where it is no kink. A spline's four numbers are those of a `Piece`. A program's are
the offsets of the code for φ, φ′ and φ″. Before the code stand the absolute errors that φ and φ′ may have.
A problem's table ends in a column with the address of `of_program`, which is compiled only if some row needs it.
"""

import math
from collections.abc import Sequence
from itertools import accumulate

from boundkit.arithmetic.arrays import FloatArray
from boundkit.jit.marks import call_at
from boundkit.problems.losses.programs import PRECISION, run

SPLINE, LOGISTIC, KINKED_SPLINE, GEMAN_MCCLURE, PROGRAM = range(5)
LOGISTIC_ROW, GEMAN_MCCLURE_ROW = [float(LOGISTIC), 1.0], [float(GEMAN_MCCLURE), 0.0]
HEIGHT, SLOPE, CURVATURE, FROM_THE_LEFT = 1, 2, 4, 8  # flags; with the last, a kink has the slope on its left
IN_PARTS = 16  # one more, for `in_parts`

_ON_KINK = 2.0**-50  # a prediction that is this close in relative terms is on it, as 0.1 + 0.2 is on 0.3


def spline_row(
    binary: bool, knots: Sequence[float], pieces: Sequence[Sequence[float]], slopes: Sequence[float]
) -> list[float]:
    kind = SPLINE if all(map(math.isnan, slopes)) else KINKED_SPLINE
    return [kind, binary, len(knots), *knots, *(part for piece in pieces for part in piece), *slopes]


def program_row(
    binary: bool,
    knots: Sequence[float],
    pieces: Sequence[Sequence[list[float]]],
    slopes: Sequence[float],
    errors: Sequence[float],
) -> list[float]:
    """Each piece is the code of its three derivatives."""
    programs = [program for piece in pieces for program in piece]
    ends = [*accumulate(map(len, programs), initial=9 + 6 * len(knots))]
    offsets = [end for first in range(0, len(programs), 3) for end in ends[first : first + 4]]
    code = [number for program in programs for number in program]
    return [PROGRAM, binary, len(knots), *knots, *offsets, *slopes, *errors, *code]


def height(table: FloatArray, shape: int, z: float, y: float) -> float:
    return derivatives(table, shape, z, y, HEIGHT)[0]


def slope(table: FloatArray, shape: int, z: float, y: float) -> float:
    return derivatives(table, shape, z, y, SLOPE)[1]


def derivatives(table: FloatArray, shape: int, z: float, y: float, wanted: int) -> tuple[float, float, float]:
    """The loss at the prediction z, its slope and its curvature. Only those that are `wanted` can be relied on."""
    kind, binary = table[shape, 0], table[shape, 1] != 0
    r = z * y if binary else z - y
    if kind == LOGISTIC:
        straight, tilt, small = _logistic(r)
        total = 1 + small
        # This is log1p(small), in a third of the time.
        value = math.log(total) + (small - (total - 1)) / total + straight if wanted & HEIGHT else 0.0
        bend = small / (total * total)
    elif kind == SPLINE:
        value, tilt, bend = of_spline(table, shape, r)
    elif kind == GEMAN_MCCLURE:
        share = 1 / (1 + r * r)
        value = 0.5 if share == 0 else r * r * share / 2
        tilt, bend = r * share * share, (4 * share - 3) * share * share
    else:
        if kind == PROGRAM:
            address = int(table[shape, table.shape[1] - 1])
            value = call_at(address, (table, shape, r, 0)) if wanted & HEIGHT else 0.0
            tilt = call_at(address, (table, shape, r, 1)) if wanted & SLOPE else 0.0
            bend = call_at(address, (table, shape, r, 2)) if wanted & CURVATURE else 0.0
        else:
            value, tilt, bend = of_spline(table, shape, r)
        knots = int(table[shape, 2])
        for knot in range(0 if wanted & FROM_THE_LEFT else knots):
            place, on_it = table[shape, 3 + knot], table[shape, 7 + 5 * knots + knot]
            if on_it == on_it and abs(r - place) <= _ON_KINK * (abs(z) + abs(place)) < math.inf:
                tilt = on_it
    return value, tilt * y if binary else tilt, bend


def in_parts(table: FloatArray, shape: int, z: float, y: float, wanted: int) -> tuple[float, float, float]:
    """A part of the loss, the slope, and the x of the loss's other part, `log1p(x)`, which is left to the caller."""
    if table[shape, 0] != LOGISTIC or not wanted & IN_PARTS:
        value, tilt, _ = derivatives(table, shape, z, y, wanted)
        return value, tilt, 0.0
    straight, tilt, small = _logistic(z * y)
    return straight, tilt * y, small


def _logistic(r: float) -> tuple[float, float, float]:
    """max(−r, 0), the slope, and e^−|r|."""
    small = math.exp(-abs(r))
    return 0.0 if r > 0 else -r, -(small if r > 0 else 1.0) / (1 + small), small


def log1p(x: float) -> float:
    """For 0 ≤ x ≤ 1, as the series of 2·artanh(x/(2 + x)). Unlike the C library's, it compiles to vector code."""
    s = x / (2 + x)
    square, rest = s * s, 0.0
    for odd in range(33, 1, -2):
        rest = (rest + 2 / odd) * square
    return x - s * (x - rest)


def _piece_at(table: FloatArray, shape: int, r: float) -> int:
    """Where in the row the four numbers of the piece at r start."""
    knots = int(table[shape, 2])
    at = 3 + knots
    for knot in range(knots):
        at += 4 * (r > table[shape, 3 + knot])
    return at


def of_spline(table: FloatArray, shape: int, r: float) -> tuple[float, float, float]:
    """The value, the slope and the curvature of the piece at r."""
    at = _piece_at(table, shape, r)
    s, bend = r - table[shape, at], table[shape, at + 1]
    return (s * bend / 2 + table[shape, at + 2]) * s + table[shape, at + 3], s * bend + table[shape, at + 2], bend


def of_program(table: FloatArray, shape: int, r: float, order: int) -> float:
    """The derivative of this order. A value or a slope is NaN where its error may be more than the row declares."""
    row, at = table[shape], _piece_at(table, shape, r)
    found, error = run(row, int(row[at + order]), int(row[at + order + 1]), r)
    return found if order == 2 or error <= row[7 + 6 * int(row[2]) + order] + PRECISION * abs(found) else math.nan
