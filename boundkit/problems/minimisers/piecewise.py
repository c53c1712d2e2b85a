"""The minimiser of a piecewise quadratic risk, in fractions.

The minimisers of risk + pull·‖w − start‖²/2 tend to the nearest minimiser as the pull goes to 0. Near the end of that
path the pieces no longer change, so the limit solves a linear system. It is the right one if the path reaches it from
within those pieces. A kink counts as a piece, on which r is fixed and the slope moves.
"""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq, fmpq_mat

from boundkit.arithmetic.arrays import ExactArray
from boundkit.arithmetic.exact import precision
from boundkit.problems.losses.spline import Piece, Pieces
from boundkit.problems.minimisers.exact_risk import ExactRisk
from boundkit.problems.minimisers.weighted import WALL
from boundkit.problems.ranks import least_solution

_PULLS = [fmpq(1, 2**bits) for bits in (60, 240, 960)]
_NEWTON_STEPS = 100


class _Stretch(NamedTuple):
    """A piece from the value `low` of r to `high`, or a kink from the slope `low` to `high`. None is an open end."""

    low: fmpq | None
    high: fmpq | None
    piece: Piece | None
    kink: fmpq | None = None

    def holds(self, value: fmpq, rate: fmpq) -> bool:
        """Whether a path that ends at this value, from the side of this rate, lies within it."""
        return (self.low is None or (value, rate) >= (self.low, 0)) and (
            self.high is None or (value, rate) <= (self.high, 0)
        )


def nearest_of_splines(risk: ExactRisk) -> ExactArray | None:
    """Of the minimisers, the nearest to the start. None if it is not found."""
    return next((point for pull in _PULLS if (point := _limit_of_path(risk, pull)) is not None), None)


def _limit_of_path(risk: ExactRisk, pull: fmpq) -> ExactArray | None:
    stretches, d = _stretches_near_the_end(risk, pull), len(risk.start)
    # The slope at a kink is ⟨row, v⟩ for a second unknown v, and H·w + G·v cancels the rest of the gradient.
    hessian, held = np.eye(d, dtype=object) * risk.ridge, np.full((d, d), fmpq(0))
    gradient, missed = risk.start * risk.ridge, np.full(d, fmpq(0))
    for term, at, stretch in zip(risk.terms, risk.arguments(risk.start), stretches, strict=True):
        if stretch.piece is None:
            held, missed = (
                held + np.outer(term.row, term.row * term.share),
                missed + term.row * (term.share * (at - stretch.kink)),
            )
        else:
            gradient = gradient + term.row * (term.share * stretch.piece.derivative(1, at))
            if stretch.piece.curvature:
                hessian = hessian + np.outer(term.row, term.row * (term.share * stretch.piece.curvature))
    system, size = (np.block([[hessian, held], [held, held * 0]]), 2 * d) if any(held.flat) else (hessian, d)
    limit = least_solution(system, -np.append(gradient, missed)[:size])
    if limit is None or (approach := least_solution(system, -np.append(limit[:d], missed * 0)[:size])) is None:
        return None
    point = risk.start + limit[:d]
    for term, at, stretch in zip(risk.terms, risk.arguments(point), stretches, strict=True):
        if stretch.piece is None:
            within = at == stretch.kink and stretch.holds(term.row @ limit[d:], term.row @ approach[d:])
        else:
            within = stretch.holds(at, term.row @ approach[:d])
        if not within or (term.loss == WALL and at > 0):
            return None
    return point


def _stretches_near_the_end(risk: ExactRisk, pull: fmpq) -> list[_Stretch]:
    """Where each term lies at this pull, when the kinks are rounded off on a far smaller scale."""
    forms = {
        loss: _rounded_off(loss.spline.exact_pieces, pull**2)
        for loss in {term.loss for term in risk.terms}
        if loss.spline
    }
    terms = [term._replace(curve=forms[term.loss][0]) for term in risk.terms]
    knots = [forms[term.loss][0].knots for term in terms]
    kinked = any(loss.kinks for loss in forms)
    near = _pulled(risk._replace(terms=terms), knots, pull, 4 if kinked else 2) if any(knots) else risk.start
    return [forms[term.loss][1][at] for term, at in zip(terms, _places(knots, risk.arguments(near)), strict=True)]


def _rounded_off(spline: Pieces, width: fmpq) -> tuple[Pieces, list[_Stretch]]:
    """The spline's Moreau envelope if it has kinks, and the stretch that each piece of that stands for.

    The envelope has the slope θ at r + width·θ, where the spline has it at r. Only its slopes are right.
    """
    width, knots, pieces, stretches = width * bool(spline.slopes), [], [], []
    for at, (piece, low, high) in enumerate(
        zip(spline.pieces, [None, *spline.knots], [*spline.knots, None], strict=True)
    ):
        curvature = piece.curvature / (1 + width * piece.curvature)
        pieces.append(Piece(piece.anchor + width * piece.slope, curvature, piece.slope, piece.value))
        stretches.append(_Stretch(low, high, piece))
        if high is not None:
            left, right = piece.derivative(1, high), spline.pieces[at + 1].derivative(1, high)
            knots.append(high + width * left)
            if left != right:
                knots.append(high + width * right)
                pieces.append(Piece(high, 1 / width, fmpq(0), fmpq(0)))
                stretches.append(_Stretch(left, right, None, high))
    return Pieces(knots, pieces, {}), stretches


def _pulled(risk: ExactRisk, knots: list[list[fmpq]], pull: fmpq, finer: int) -> ExactArray:
    """Newton's method with an exact line search, which ends in finitely many steps on a piecewise quadratic."""
    point = risk.start
    for _ in range(_NEWTON_STEPS):
        gradient = risk.gradient(point) + (point - risk.start) * pull
        if not any(gradient):
            break
        step = -np.array(
            fmpq_mat(risk.hessian(point, pull).tolist()).solve(fmpq_mat(len(point), 1, [*gradient])).entries()
        )
        # Left as they are, the fractions would grow several times as long at every step.
        step = _shortened(step, bits := finer * pull.height_bits() + 64)
        if _places(knots, risk.arguments(point + step)) == _places(knots, risk.arguments(point)):
            return point + step
        point = _shortened(point + step * _best_length(risk, knots, pull, point, step), bits)
    return point


def _places(knots: list[list[fmpq]], arguments: list[fmpq]) -> list[int]:
    """The piece that each term is on."""
    return [bisect_right(own, at) for own, at in zip(knots, arguments, strict=True)]


def _best_length(risk: ExactRisk, knots: list[list[fmpq]], pull: fmpq, point: ExactArray, step: ExactArray) -> fmpq:
    """Between two knots the rate of change along the step is linear."""
    moves = [(term, at, term.row @ step) for term, at in zip(risk.terms, risk.arguments(point), strict=True)]
    base, bend = (point * risk.ridge + (point - risk.start) * pull) @ step, (risk.ridge + pull) * (step @ step)

    def rate(length: fmpq) -> fmpq:
        slopes = (term.share * speed * term.curve.derivative(1, at + length * speed) for term, at, speed in moves)
        return sum(slopes, base + length * bend)

    crossings = {(knot - at) / speed for own, (_, at, speed) in zip(knots, moves, strict=True) if speed for knot in own}
    lengths = [fmpq(0), *sorted(each for each in crossings if each > 0)]
    last = max(bisect_right(lengths, 0, key=rate) - 1, 0)
    low, high = [*lengths, lengths[-1] + 1][last : last + 2]
    return low - rate(low) * (high - low) / (rate(high) - rate(low))


def _shortened(point: ExactArray, bits: int) -> ExactArray:
    with precision(bits):
        return np.array([arb(each).mid().fmpq() for each in point])
