"""The one call of Clarabel that the searches make."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TypeAlias

import clarabel
from scipy import sparse

from boundkit.arithmetic.arrays import FloatArray

Cone: TypeAlias = "clarabel.ZeroConeT | clarabel.NonnegativeConeT | clarabel.PSDTriangleConeT"


def minimise(
    cost: FloatArray, matrix: sparse.csc_array, sides: FloatArray, cones: Sequence[Cone], accuracy: float, steps: int
) -> clarabel.DefaultSolution | None:
    """The least cost·x with sides − matrix·x in the cones. None where the solver gives up on a degenerate program."""
    data = _nothing(len(cost)), cost.tolist(), matrix, sides.tolist(), cones
    try:
        return clarabel.DefaultSolver(*data, _settings(accuracy, steps)).solve()
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # Rust's, which is no `Exception` and cannot be imported
            raise
        return None


@cache
def _settings(accuracy: float, steps: int) -> clarabel.DefaultSettings:
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_iter, settings.max_threads = False, steps, 1
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = accuracy
    settings.chordal_decomposition_enable = False
    return settings


@cache
def _nothing(size: int) -> sparse.csc_array:
    return sparse.csc_array((size, size))
