"""Minimisers as fractions for piecewise quadratic losses, and as rigorous balls for the others."""

from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from boundkit.arithmetic.arrays import ExactArray, FloatArray
from boundkit.arithmetic.exact import Number, precision, rational, to_float
from boundkit.errors import LimitError
from boundkit.problems.losses.base import Loss
from boundkit.problems.losses.spline import Spline
from boundkit.problems.minimisers.finding import minimise
from boundkit.problems.problem import Problem

_PULLS = [fmpq(1, 2**bits) for bits in (60, 240, 960)]
_NEWTON_STEPS = 100


class _Term(NamedTuple):
    """share·φ(⟨row, w⟩ − shift)."""

    row: ExactArray
    shift: fmpq
    share: fmpq
    loss: Loss

    @property
    def knots(self) -> list[fmpq]:
        return self.loss.exact_pieces[0] if isinstance(self.loss, Spline) else []


class _Risk(NamedTuple):
    terms: list[_Term]
    ridge: fmpq
    start: ExactArray

    def arguments(self, point: ExactArray) -> list[Number]:
        return [term.row @ point - term.shift for term in self.terms]

    def gradient(self, point: ExactArray) -> ExactArray:
        parts = zip(self.terms, self.arguments(point), strict=True)
        return sum((term.row * (term.share * term.loss.derivative(1, at)) for term, at in parts), point * self.ridge)

    def hessian(self, point: ExactArray, extra: fmpq | int = 0) -> ExactArray:
        parts = zip(self.terms, self.arguments(point), strict=True)
        diagonal = np.eye(len(point), dtype=object) * (self.ridge + extra)
        return sum(
            (np.outer(term.row, term.row * (term.share * term.loss.derivative(2, at))) for term, at in parts), diagonal
        )

    def pieces(self, point: ExactArray) -> list[int]:
        parts = zip(self.terms, self.arguments(point), strict=True)
        return [bisect_right(term.knots, at) for term, at in parts]


def minimise_exactly(problem: Problem, weights: list[fmpq]) -> ExactArray:
    """Of the minimisers of the risk under these weights, the nearest to the start. One must exist."""
    terms = []
    for example in (at for at, weight in enumerate(weights) if weight):
        for entries, target, loss, scale in problem.terms(example):
            row = np.array([rational(entries.get(at, 0)) for at in range(problem.d)])
            row, shift = (row * rational(target), fmpq(0)) if loss.binary else (row, rational(target))
            terms.append(_Term(row, shift, weights[example] * rational(scale), loss))
    risk = _Risk(terms, rational(problem.ridge), np.array([*map(rational, problem.exact_start)]))
    if all(isinstance(term.loss, Spline) for term in terms):
        found = next((point for pull in _PULLS if (point := _limit_of_path(risk, pull)) is not None), None)
    else:
        found = _enclose(risk, minimise(problem, np.array([*map(to_float, weights)]))[0])
    if found is None:
        raise LimitError("The minimiser of this problem cannot be certified exactly. Add a ridge.")
    return found


def _limit_of_path(risk: _Risk, pull: fmpq) -> ExactArray | None:
    """The minimisers of risk + pull·‖w − start‖²/2 tend to the nearest minimiser as the pull goes to 0.

    Near the end of that path the pieces no longer change, so the limit solves a linear system. It is the right one if
    the path reaches it from within those pieces.
    """
    near = _pulled(risk, pull) if any(term.knots for term in risk.terms) else risk.start
    hessian = risk.hessian(near)
    offset = _least_solution(hessian, -risk.gradient(near) + hessian @ (near - risk.start))
    if offset is None:
        return None
    point, approach = risk.start + offset, _least_solution(hessian, -offset)
    for term, at, piece in zip(risk.terms, risk.arguments(point), risk.pieces(near), strict=True):
        knots, path = term.knots, (at, term.row @ approach)
        if (piece > 0 and path < (knots[piece - 1], 0)) or (piece < len(knots) and path > (knots[piece], 0)):
            return None
    return point


def _pulled(risk: _Risk, pull: fmpq) -> ExactArray:
    """Newton's method with an exact line search, which ends in finitely many steps on a piecewise quadratic."""

    def gradient(point: ExactArray) -> ExactArray:
        return risk.gradient(point) + (point - risk.start) * pull

    point = risk.start
    for _ in range(_NEWTON_STEPS):
        step = -np.array(fmpq_mat(risk.hessian(point, pull).tolist()).solve(_column(gradient(point))).entries())
        if not any(gradient(point + step)):
            return point + step
        # Left as they are, the fractions would grow several times as long at every step.
        point = _shortened(point + step * _best_length(risk, gradient, point, step), 2 * pull.height_bits() + 64)
    return point


def _best_length(
    risk: _Risk, gradient: Callable[[ExactArray], ExactArray], point: ExactArray, step: ExactArray
) -> fmpq:
    """Between two knots the rate of change along the step is linear."""

    def rate(length: fmpq) -> fmpq:
        return gradient(point + step * length) @ step

    moves = zip(risk.terms, risk.arguments(point), (term.row @ step for term in risk.terms), strict=True)
    crossings = {(knot - at) / speed for term, at, speed in moves if speed for knot in term.knots}
    lengths = [fmpq(0), *sorted(each for each in crossings if each > 0)]
    last = bisect_right(lengths, 0, key=rate) - 1
    low, high = [*lengths, lengths[-1] + 1][last : last + 2]
    return low - rate(low) * (high - low) / (rate(high) - rate(low))


def _shortened(point: ExactArray, bits: int) -> ExactArray:
    with precision(bits):
        return np.array([arb(each).mid().fmpq() for each in point])


def _column(vector: ExactArray) -> fmpq_mat:
    return fmpq_mat(len(vector), 1, vector.tolist())


def _least_solution(matrix: ExactArray, right: ExactArray) -> ExactArray | None:
    """The shortest solution for a symmetric matrix A: it is Ax for any x with A²x = right."""
    size, square = len(right), fmpq_mat(matrix.tolist())
    reduced, rank = fmpq_mat([[*row, end] for row, end in zip((square * square).tolist(), right, strict=True)]).rref()
    solution = np.full(size + 1, fmpq(0))
    for row in reduced.tolist()[:rank]:
        solution[next(at for at, entry in enumerate(row) if entry)] = row[-1]
    return None if solution[size] else matrix @ solution[:size]


def _enclose(risk: _Risk, guess: FloatArray) -> ExactArray | None:
    """Newton's method in the span of the rows; then one step on balls, which proves that a root lies within them."""
    rows = [term.row.tolist() for term in risk.terms]
    reduced, rank = fmpq_mat(np.eye(len(guess), dtype=int).tolist() if risk.ridge else rows).rref()
    if not rank:
        return risk.start
    basis = np.array(reduced.tolist()[:rank]).T

    def newton(centre: ExactArray, around: ExactArray) -> ExactArray:
        hessian = arb_mat((basis.T @ risk.hessian(risk.start + basis @ around) @ basis).tolist())
        slope = arb_mat([[each] for each in basis.T @ risk.gradient(risk.start + basis @ centre)])
        return centre - np.array(hessian.solve(slope, nonstop=True).entries())

    offset = guess - risk.start.astype(float)
    centre = np.array([arb(float(each)) for each in np.linalg.lstsq(basis.astype(float), offset)[0]])
    for _ in range(ctx.prec.bit_length()):
        centre = np.array([each.mid() for each in newton(centre, centre)])
    radius = (1 + sum(abs(each) for each in centre)) * arb(2) ** -(ctx.prec * 3 // 4)
    around = np.array([each + radius * arb(0, 1) for each in centre])
    inside = newton(centre, around)
    proved = all(outer.contains_interior(each) for outer, each in zip(around, inside, strict=True))
    return risk.start + basis @ inside if proved else None
