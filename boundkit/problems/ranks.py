"""Exact linear algebra on the rows of a problem: floats cannot tell dependent rows from nearly dependent ones."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
import scipy.sparse
from flint import fmpq, fmpq_mat

from boundkit.arithmetic.arrays import ExactArray, IntArray
from boundkit.arithmetic.exact import rational
from boundkit.problems.problem import Problem

_EXACT_SUMS = 2.0**53


def spanning_rows(problem: Problem, terms: IntArray) -> list[list[fmpq | int]]:
    """Exact rows with the same span as those of these terms."""
    given = problem.entries
    rows = scipy.sparse.csr_array((given.floats, problem.rows.indices, problem.rows.indptr), problem.rows.shape)[terms]
    if (
        not given.fractions
        and not (rows.data % 1).any()
        and abs(rows.data).max(initial=0) < math.sqrt(_EXACT_SUMS / (len(terms) + 1))
    ):
        return ((rows.T @ rows) if len(terms) > problem.d else rows).toarray().astype(np.int64).tolist()
    return [_dense(problem.row(term, as_given=True), problem.d) for term in terms.tolist()]


def exact_row(problem: Problem, term: int) -> list[fmpq | int]:
    """One term's row, with its zeros."""
    return _dense(problem.row(term), problem.d)


def rank(rows: Sequence[Sequence[fmpq | int]]) -> int:
    return fmpq_mat([*map(list, rows)]).rank() if rows else 0


def spans_at_most(problem: Problem, terms: IntArray, dimensions: int) -> bool:
    """Whether the rows of these terms span no more dimensions than this."""
    return min(len(terms), problem.d) <= dimensions or rank(spanning_rows(problem, terms)) <= dimensions


def solvable(problem: Problem, terms: IntArray, predictions: Sequence[fmpq]) -> bool:
    """Whether some point gives these terms these predictions."""
    rows = [[*exact_row(problem, term), value] for term, value in zip(terms.tolist(), predictions, strict=True)]
    reduced, count = fmpq_mat(rows).rref()
    return not count or any(reduced[count - 1, column] for column in range(reduced.ncols() - 1))


def least_solution(matrix: ExactArray, right: ExactArray) -> ExactArray | None:
    """The shortest x with Ax = right, or None. It is Aᵀv for any v with AAᵀv = right."""
    size, exact = len(right), fmpq_mat(matrix.tolist())
    square = (exact * exact.transpose()).tolist()
    reduced, count = fmpq_mat([[*row, end] for row, end in zip(square, right, strict=True)]).rref()
    solution = np.full(size + 1, fmpq(0))
    for row in reduced.tolist()[:count]:
        solution[next(at for at, entry in enumerate(row) if entry)] = row[-1]
    return None if solution[size] else solution[:size] @ matrix


def _dense(row: dict[int, Fraction], d: int) -> list[fmpq | int]:
    return [rational(row[column]) if column in row else 0 for column in range(d)]
