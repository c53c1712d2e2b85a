"""Certain bounds on the extreme eigenvalues of a sum of rank-one matrices."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from flint import fmpq, fmpq_mat, fmpz

from boundkit.arithmetic.exact import of_float, to_float
from boundkit.problems.constants.rounding import SLACK, rounded

Row = dict[int, fmpq]
Bends = list[tuple[fmpq, Row]]  # stands for the matrix Σ c·xxᵀ, with every c ≥ 0


def diagonal(bends: Bends) -> list[fmpq]:
    """On the columns in use."""
    totals: dict[int, fmpq] = defaultdict(fmpq)
    for curvature, row in bends:
        for column, entry in row.items():
            totals[column] += curvature * entry * entry
    return list(totals.values())


def largest_eigenvalue(bends: Bends) -> fmpq:
    """Exact if it is a short fraction, and otherwise rounded up."""
    return _eigenvalue(bends, 1)


def least_eigenvalue(bends: Bends, d: int) -> fmpq:
    """Exact if it is a short fraction, and otherwise rounded down."""
    return _eigenvalue(bends, -1) if len(diagonal(bends)) == d <= len(bends) else fmpq(0)


def _eigenvalue(bends: Bends, side: int) -> fmpq:
    totals = diagonal(bends)
    trace = sum(totals, fmpq(0))
    if len(bends) == 1 or len(totals) <= 1 or not trace:
        return trace
    columns = {column for _, row in bends for column in row}
    rows = fmpq_mat([[row.get(at, 0) for at in columns] for _, row in bends])
    weighted = fmpq_mat([[curvature * row.get(at, 0) for at in columns] for curvature, row in bends])
    # Both products have the same nonzero eigenvalues.
    matrix = weighted * rows.transpose() if len(bends) < len(columns) else rows.transpose() * weighted
    size = matrix.nrows()
    shares = np.linalg.eigvals(np.reshape([to_float(each / trace) for each in matrix.entries()], (size, size))).real
    for guess in _guesses(side * max(side * shares), trace, matrix.numer_denom()[1], side):
        shifted = matrix * side
        for at in range(size):
            shifted[at, at] -= side * guess
        # The roots are real, so none is positive exactly when no coefficient is negative.
        if guess >= 0 and all(coefficient >= 0 for coefficient in shifted.charpoly().coeffs()):
            return guess
    return trace if side > 0 else fmpq(0)


def _guesses(share: float, trace: fmpq, denominator: fmpz, side: int) -> Iterator[fmpq]:
    """Values ever further outside the estimate, which is a share of the trace."""
    estimate = of_float(share) * trace
    # A fraction among the eigenvalues is a whole multiple of one over the entries' common denominator.
    nearest = fmpq((estimate * denominator + fmpq(1, 2)).floor(), denominator)
    if trace * denominator * SLACK < 1 and abs(nearest - estimate) < trace * SLACK:
        yield nearest
    for power in range(6):
        yield rounded(estimate + side * trace * SLACK * 100**power, side)
