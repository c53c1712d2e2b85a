"""Scales rows to length 1: in floats for simulation, and exactly for the constants and the exact engines."""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np
import scipy.sparse


def unit_rows(rows: scipy.sparse.csr_array) -> scipy.sparse.csr_array:
    owner = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    entries = rows.data / abs(rows).max(axis=1).toarray().ravel()[owner]  # so that no square overflows
    entries /= np.sqrt(np.bincount(owner, entries**2))[owner]
    return scipy.sparse.csr_array((entries, rows.indices, rows.indptr), shape=rows.shape)


def exactly_unit(entries: list[Fraction]) -> list[Fraction]:
    """A rational point of the unit sphere within rounding of these entries, by stereographic projection."""
    if not entries:
        return entries
    pole = max(range(len(entries)), key=lambda at: abs(entries[at]))
    plane = [_short(float(each / (1 + abs(entries[pole])))) for each in entries]
    square = sum(each * each for at, each in enumerate(plane) if at != pole)
    point = [2 * each / (1 + square) for each in plane]
    point[pole] = (1 - square) / (1 + square) * int(math.copysign(1, entries[pole]))
    return point


def _short(value: float) -> Fraction:
    """A short fraction if one is within rounding, so that (3, 4) becomes (3/5, 4/5)."""
    short = Fraction(value).limit_denominator(1000)
    return short if math.isclose(short, value, rel_tol=1e-15) else Fraction(value)
