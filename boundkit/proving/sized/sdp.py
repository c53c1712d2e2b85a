"""The semidefinite program on a working set of facts, cut down to the unknowns on which something depends."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.linalg as la
import scipy.sparse as sparse

from boundkit.arithmetic.arrays import BoolArray, FloatArray, IntArray
from boundkit.proving.sized.chart import Chart, Key, Row

_ZERO = 1e-14


class Unbounded(Exception):
    """No fact bounds some value that the objective has."""


@dataclass(frozen=True)
class SDP:
    """Maximise ⟨C, G⟩ + c·F over G ⪰ 0 and F, where each row of A(G) + B·F is at least, or equal to, its `floor`.

    Row 0 is the normalisation, negated. A row of A is a sum of the terms left[k]·G·right[k] that `owner` gives it.
    """

    C: FloatArray
    c: FloatArray
    left: FloatArray
    right: FloatArray
    owner: sparse.csr_array
    B: FloatArray
    floor: FloatArray
    equality: BoolArray

    def apply(self, gram: FloatArray) -> FloatArray:
        return np.asarray(self.owner @ ((self.left @ gram) * self.right).sum(axis=1))

    def adjoint(self, weights: FloatArray) -> FloatArray:
        half = (self.left.T * (self._owned @ weights)) @ self.right / 2
        return np.asarray(half + half.T)

    @cached_property
    def _owned(self) -> sparse.csr_array:
        return self.owner.T.tocsr()


@dataclass(frozen=True)
class Iterate:
    """A point and multipliers. Those show that the objective is at most `weights[0]`, up to the `error`."""

    gram: FloatArray
    values: FloatArray
    weights: FloatArray
    primal: float
    primal_error: float
    dual_error: float

    @classmethod
    def of(cls, sdp: SDP, gram: FloatArray, values: FloatArray, weights: FloatArray, remainder: FloatArray) -> Iterate:
        short = sdp.floor - sdp.apply(gram) - sdp.B @ values
        primal_error = max(short.max(), abs(short[sdp.equality]).max())
        stray = sdp.C + sdp.adjoint(weights) + remainder
        dual_error = max(abs(stray).max(initial=0), abs(sdp.c + sdp.B.T @ weights).max(initial=0))
        return cls(gram, values, weights, float((sdp.C * gram).sum() + sdp.c @ values), primal_error, dual_error)

    @property
    def bound(self) -> float:
        return float(self.weights[0])


class Reduction:
    """Builds the SDP, and lifts its solutions. With no `normal`, the trace of G is 1.

    For a proof, facts whose multiplier can only be 0 are dropped, and so is a vector whose square occurs nowhere: its
    inner products are as free as values. Both would leave a solver no room in which to round.
    """

    def __init__(
        self, chart: Chart, keys: Sequence[Key], objective: Row, normal: Row | None, margin: float, for_proof: bool
    ) -> None:
        self._chart, self.keys = chart, list(keys)
        self._goals = [objective, *([] if normal is None else [normal])]
        while True:
            rows = [*self._goals, *map(chart.row, self.keys)]
            left, right, owner = _stacked(rows)
            squares = owner @ (left * right)
            self.flat = np.flatnonzero(abs(squares).max(axis=0) < _ZERO) if for_proof else np.zeros(0, int)
            linear = self._linear_part(rows, left, right, owner)
            idle = _idle(linear, squares, np.array([each.equality for each in rows]), len(self._goals)) & for_proof
            empty = np.array([not (each.values.any() or each.right.any()) for each in rows])
            if not (drop := (idle | empty)[len(self._goals) :]).any():
                break
            self.keys = [key for key, gone in zip(self.keys, drop, strict=True) if not gone]
        self._columns = _independent(linear[1:])
        if len(self._columns) < len(_independent(linear)):
            raise Unbounded
        self.kept = self._moving(left, right, owner, la.qr(linear[:, self._columns], mode="economic")[0])
        linear, first = linear[:, self._columns], len(self._goals)
        facts = [*map(chart.row, self.keys)]
        left, right, owner = _stacked([normal or self._trace(), *facts])
        right[: owner[[0]].nnz] *= -1
        self.sdp = SDP(
            objective.matrix[np.ix_(self.kept, self.kept)],
            linear[0],
            left[:, self.kept],
            right[:, self.kept],
            owner,
            np.vstack([-linear[1] if normal else 0 * linear[0], linear[first:]]),
            np.array([-1.0, *(0 if each.equality else margin for each in facts)]),
            np.array([True, *(each.equality for each in facts)]),
        )

    @property
    def crossed(self) -> list[int]:
        """The flat vectors that occur. Their rows of the remainder must vanish."""
        return sorted({at for at, _ in self._crossed})

    def _trace(self) -> Row:
        basis = np.eye(len(self._chart.vectors))[self.kept]
        return Row(basis, basis, np.zeros(len(self._chart.values)), self._goals[0].scale)

    def _linear_part(self, rows: list[Row], left: FloatArray, right: FloatArray, owner: sparse.csr_array) -> FloatArray:
        """The coefficients of the values, and then of the inner products with each flat vector."""
        columns, self._crossed = [np.array([each.values for each in rows])], []
        for at in self.flat[(left[:, self.flat].any(axis=0) | right[:, self.flat].any(axis=0))]:
            products = owner @ (left[:, [at]] * right + right[:, [at]] * left)
            others = [to for to in np.flatnonzero(abs(products).max(axis=0) > _ZERO) if to > at or to not in self.flat]
            columns.append(products[:, others])
            self._crossed += [(at, to) for to in others]
        return np.hstack(columns)

    def _moving(self, left: FloatArray, right: FloatArray, owner: sparse.csr_array, span: FloatArray) -> IntArray:
        """Leaves out one vector for each shift or tilt that changes no row, once the values follow it."""
        curved = np.setdiff1d(np.arange(left.shape[1]), self.flat)
        left, right, samples = left[:, curved], right[:, curved], []
        for weights in np.random.default_rng(0).normal(size=(4, owner.shape[0])):
            half = (left.T * (owner.T @ (weights - span @ (span.T @ weights)))) @ right
            samples.append(half + half.T)
        if not len(curved):
            return curved
        _, sizes, directions = la.svd(np.vstack(samples), full_matrices=False)
        still = directions[sizes <= 1e-12 * max(sizes[0], 1)]
        if not len(still):
            return curved
        earliest = np.geomspace(1, 1e-3, len(curved))
        return np.asarray(curved[np.sort(la.qr(still * earliest, pivoting=True)[2][len(still) :])])

    def lift(self, found: Iterate) -> tuple[FloatArray, FloatArray]:
        """G and F on all of the chart's unknowns."""
        size, count = len(self._chart.vectors), len(self._chart.values)
        gram, linear = np.zeros((size, size)), np.zeros(count + len(self._crossed))
        gram[np.ix_(self.kept, self.kept)], linear[self._columns] = found.gram, found.values
        for (a, b), product in zip(self._crossed, linear[count:], strict=True):
            gram[a, b] = gram[b, a] = product
        return gram, linear[:count]


def _stacked(rows: Sequence[Row]) -> tuple[FloatArray, FloatArray, sparse.csr_array]:
    ends = np.cumsum([0, *(len(each.left) for each in rows)])
    owner = sparse.csr_array((np.ones(ends[-1]), np.arange(ends[-1]), ends), shape=(len(rows), ends[-1]))
    return np.vstack([each.left for each in rows]), np.vstack([each.right for each in rows]), owner


def _idle(linear: FloatArray, squares: FloatArray, equality: BoolArray, goals: int) -> BoolArray:
    """The rows that have a term which nothing can make up for."""
    idle = np.zeros(len(linear), bool)
    for table in (linear, -linear, squares):
        either = np.where((equality | (np.arange(len(table)) < goals))[:, None], -abs(table), table)
        idle |= (table[:, either.min(axis=0) > -_ZERO] > _ZERO).any(axis=1)
    return idle


def _independent(matrix: FloatArray) -> IntArray:
    """A largest set of independent columns."""
    if not matrix.size:
        return np.zeros(0, int)
    triangle, order = la.qr(matrix, mode="r", pivoting=True)
    return np.sort(order[: int((abs(triangle.diagonal()) > 1e-11).sum())])
