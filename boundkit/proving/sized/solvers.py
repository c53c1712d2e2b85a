"""Two solvers. Clarabel is the faster on small programs, and the benchmark shows where the other takes over."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

import clarabel
import numpy as np
import scipy.linalg as la
import scipy.sparse as sparse

from boundkit.arithmetic.arrays import FloatArray
from boundkit.proving.conic import minimise
from boundkit.proving.sized.sdp import SDP, Iterate

_SMALL, _FEW = 16, 400  # vectors and rows, up to which Clarabel goes first
_CHUNK = 400  # rows of the Newton matrix that are formed together


def solve(sdp: SDP, settled: Callable[[Iterate], bool], tick: Callable[[], None]) -> Iterate:
    """The first iterate that is `settled`, or else the most accurate. `tick` is called now and then."""
    is_small = 0 < len(sdp.C) <= _SMALL and len(sdp.floor) <= _FEW
    if is_small and (first := with_clarabel(sdp)) is not None and settled(first):
        return first
    best, least, stalled = None, np.inf, 0
    for found, error in interior_point(sdp, tick):
        if settled(found):
            return found
        best, least, stalled = (found, error, 0) if best is None or error < least else (best, least, stalled + 1)
        if least < 1e-13 or stalled > (3 if least < 1e-6 else 15):
            break
    assert best is not None
    return best if least < 1e-4 else found  # one that diverges points along a ray, which shows the facts that it needs


def with_clarabel(sdp: SDP) -> Iterate | None:
    """Clarabel is given the dual, whose unknowns are the multipliers."""
    size, count = len(sdp.C), len(sdp.floor)
    low, high = np.tril_indices(size)
    stretch = np.where(low == high, 1, np.sqrt(2))
    packed = sdp.owner @ (sdp.left[:, low] * sdp.right[:, high] + sdp.left[:, high] * sdp.right[:, low]) * stretch / 2
    signs = -sparse.eye_array(count, format="csr")[~sdp.equality]
    constraints = sparse.vstack([sparse.csr_array(sdp.B.T), signs, sparse.csr_array(packed.T)], format="csc")
    sides = np.concatenate([-sdp.c, np.zeros(signs.shape[0]), -sdp.C[low, high] * stretch])
    cones = [clarabel.ZeroConeT(len(sdp.c)), clarabel.NonnegativeConeT(signs.shape[0]), clarabel.PSDTriangleConeT(size)]
    if (found := minimise(-sdp.floor, constraints, sides, cones, accuracy=1e-11, steps=200)) is None:
        return None

    def unpacked(entries: list[float]) -> FloatArray:
        matrix = np.zeros((size, size))
        matrix[low, high] = matrix[high, low] = np.array(entries[-len(low) :]) / stretch
        return matrix

    with np.errstate(all="ignore"):
        return Iterate.of(sdp, unpacked(found.z), np.array(found.z[: len(sdp.c)]), np.array(found.x), unpacked(found.s))


def interior_point(sdp: SDP, tick: Callable[[], None] = lambda: None) -> Iterator[tuple[Iterate, float]]:
    """Mehrotra's predictor and corrector with Nesterov–Todd scaling, each iterate with its error.

    Every term of a row has rank one, so the Newton matrix has the order of the rows, not of the entries of G.
    """
    size, bounded = len(sdp.C), (~sdp.equality).astype(float)
    gram, remainder, values = np.eye(size), np.eye(size), np.zeros(len(sdp.c))
    slack, weights = bounded.copy(), bounded.copy()
    for _ in range(120):
        found = Iterate.of(sdp, gram, values, weights, remainder)
        gap = (gram * remainder).sum() + slack @ weights
        yield found, max(found.primal_error, found.dual_error, gap)
        try:
            with np.errstate(all="raise", under="ignore"):
                newton = _Newton(sdp, found, remainder, slack, tick)
                gram, values, slack, remainder, weights = newton.step(gap, size + bounded.sum())
        except (la.LinAlgError, FloatingPointError, ValueError):
            return
        if abs(gram).max(initial=0) + abs(values).max(initial=0) + abs(weights).max() > 1e15:
            return


class _Newton:
    """One step. In the basis `turn`, G and the remainder S are both the diagonal matrix of `spectrum`."""

    def __init__(
        self, sdp: SDP, at: Iterate, remainder: FloatArray, slack: FloatArray, tick: Callable[[], None]
    ) -> None:
        self._sdp, self._at, self._remainder, self._slack = sdp, at, remainder, slack
        self._bounded = ~sdp.equality
        factor = la.cholesky(at.gram, lower=True)
        _, self._spectrum, basis = la.svd(la.cholesky(remainder) @ factor, lapack_driver="gesvd")
        self._turn = factor @ basis.T / np.sqrt(self._spectrum)
        self._turned = replace(sdp, left=sdp.left @ self._turn, right=sdp.right @ self._turn)
        self._stray = -sdp.C - sdp.adjoint(at.weights) - remainder
        self._turned_stray = self._turn.T @ self._stray @ self._turn
        self._short = sdp.floor + slack - sdp.apply(at.gram) - sdp.B @ at.values
        self._ratio = self._over_weights(slack)
        self._factor = _cholesky(_schur(self._turned, tick), self._ratio)
        self._span, self._triangle = la.qr(self._down(sdp.B), mode="economic", check_finite=False)

    def step(self, gap: float, order: float) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray, FloatArray]:
        """The next G, F, slacks, S and multipliers."""
        at, diagonal, slack = self._at, np.diag(self._spectrum), self._slack
        d_gram, d_remainder, d_slack, d_weights, _ = self._direction(-diagonal, -slack)
        a, b = min(self._reach(d_gram, slack, d_slack), 1), min(self._reach(d_remainder, at.weights, d_weights), 1)
        after = ((diagonal + a * d_gram) * (diagonal + b * d_remainder)).sum()
        after += (slack + a * d_slack) @ (at.weights + b * d_weights)
        centre = max(after / gap, 0.03) ** 2 * gap / order
        second = d_gram @ d_remainder
        target = (2 * np.diag(centre - self._spectrum**2) - second - second.T) / np.add.outer(*[self._spectrum] * 2)
        wanted = self._over_weights(centre - d_slack * d_weights) - slack
        d_gram, d_remainder, d_slack, d_weights, d_values = self._direction(target, wanted)
        a, b = self._reach(d_gram, slack, d_slack), self._reach(d_remainder, at.weights, d_weights)
        a, b = (min(1, (0.9 + 0.08 * min(a, b, 1)) * each) for each in (a, b))
        gram = at.gram + a * self._turn @ d_gram @ self._turn.T
        remainder = self._remainder + b * (self._stray - self._sdp.adjoint(d_weights))
        return (gram + gram.T) / 2, at.values + a * d_values, slack + a * d_slack, remainder, at.weights + b * d_weights

    def _direction(
        self, target: FloatArray, wanted: FloatArray
    ) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray, FloatArray]:
        """Solves dG + dS = target and d_slack + ratio·d_weights = wanted, with the residuals removed."""
        sdp, turned = self._sdp, self._turned
        rows = self._short - turned.apply(target - self._turned_stray) + wanted
        columns = -sdp.c - sdp.B.T @ self._at.weights
        d_weights, d_values, lifted = 0 * rows, 0 * columns, 0 * target
        for _ in range(3):  # iterative refinement
            down = self._down(rows - turned.apply(lifted) - self._ratio * d_weights - sdp.B @ d_values)
            across = self._span.T @ down - _substitute(self._triangle, columns - sdp.B.T @ d_weights, trans=1)
            d_weights = d_weights + self._down(down - self._span @ across, trans=1)
            d_values = d_values + _substitute(self._triangle, across)
            lifted = turned.adjoint(d_weights)
        d_remainder = self._turned_stray - lifted
        return target - d_remainder, d_remainder, wanted - self._ratio * d_weights, d_weights, d_values

    def _reach(self, d_matrix: FloatArray, positive: FloatArray, d_positive: FloatArray) -> float:
        """How far the step can go before it leaves the cone."""
        relative = d_matrix / np.sqrt(np.outer(self._spectrum, self._spectrum))
        falls = -d_positive[self._bounded] / positive[self._bounded]
        return float(1 / max(1e-9, -np.linalg.eigvalsh(relative).min(initial=0), falls.max(initial=0)))

    def _over_weights(self, numbers: FloatArray) -> FloatArray:
        return np.asarray(np.divide(numbers, self._at.weights, out=0 * numbers, where=self._bounded))

    def _down(self, sides: FloatArray, trans: int = 0) -> FloatArray:
        return _substitute(self._factor, sides, trans, lower=True)


def _substitute(triangle: FloatArray, sides: FloatArray, trans: int = 0, lower: bool = False) -> FloatArray:
    return np.asarray(la.solve_triangular(triangle, sides, trans=trans, lower=lower, check_finite=False))


def _schur(sdp: SDP, tick: Callable[[], None]) -> FloatArray:
    """The lower triangle of the matrix of inner products between the rows."""
    count, ends = len(sdp.floor), sdp.owner.indptr
    matrix = np.zeros((count, count))
    for first in range(0, count, _CHUNK):
        tick()
        last = min(first + _CHUNK, count)
        (u, v), terms = (sdp.left[: ends[last]], sdp.right[: ends[last]]), slice(ends[first], ends[last])
        products = (u @ u[terms].T) * (v @ v[terms].T) + (u @ v[terms].T) * (v @ u[terms].T)
        matrix[first:last, :last] = sdp.owner[first:last, terms] @ (sdp.owner[:last, : ends[last]] @ products).T / 2
    return matrix


def _cholesky(matrix: FloatArray, added: FloatArray) -> FloatArray:
    """Near the solution the matrix is singular to rounding, and its diagonal is lifted by as little as will do."""
    diagonal = np.maximum(matrix.diagonal() + added, 1e-12 * (matrix.diagonal() == 0))
    for lift in (1e-15, 1e-13, 1e-11, 1e-9, 1e-6):
        np.fill_diagonal(matrix, diagonal * (1 + lift))
        try:
            return np.asarray(la.cholesky(matrix, lower=True, check_finite=False))
        except la.LinAlgError:
            continue
    raise la.LinAlgError
