"""Scales rows to length 1: in floats for simulation, and in fractions for the constants and the exact engines."""

import math
from fractions import Fraction

import numpy as np
import scipy.sparse

_SCALE = 10**30


def unit_rows(rows: scipy.sparse.csr_array) -> scipy.sparse.csr_array:
    owner = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    entries = rows.data / abs(rows).max(axis=1).toarray().ravel()[owner]  # so that no square overflows
    entries /= np.sqrt(np.bincount(owner, entries**2))[owner]
    return scipy.sparse.csr_array((entries, rows.indices, rows.indptr), shape=rows.shape)


def unit_entries(entries: list[Fraction]) -> list[Fraction]:
    """One row. Where its length is irrational, it comes out shorter than 1 by at most 1e-26.

    So constants that hold for a unit row hold for it, and rows that were linearly dependent stay so.
    """
    if not entries:
        return entries
    largest = max(map(abs, entries))
    top, bottom = (sum((each * each for each in entries), Fraction(0)) / largest**2).as_integer_ratio()
    root = math.isqrt(top * bottom)
    scale = (
        Fraction(bottom, root) if root**2 == top * bottom else Fraction(math.isqrt(bottom * _SCALE**2 // top), _SCALE)
    )
    factor = scale / largest
    return [each * factor for each in entries]
