"""Guesses on which piece of its loss each term lies at the minimiser. `piecewise` solves there, and checks it."""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq, fmpq_mat
from scipy.optimize import linprog

from boundkit.arithmetic.arrays import ExactArray, FloatArray
from boundkit.arithmetic.exact import of_float, precision, to_float
from boundkit.problems.losses.spline import Piece, Pieces
from boundkit.problems.minimisers.exact_risk import ExactRisk

_NEWTON_STEPS = 100


class Stretch(NamedTuple):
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


def stretches_near_the_end(risk: ExactRisk, pull: fmpq) -> list[Stretch]:
    """Where each term lies at this pull, when the kinks are rounded off on a far smaller scale."""
    forms = _forms(risk, pull**2)
    terms = [term._replace(curve=pieces) for term, (pieces, _) in zip(risk.terms, forms, strict=True)]
    knots, finer = [pieces.knots for pieces, _ in forms], 4 if any(term.loss.kinks for term in terms) else 2
    near = _pulled(risk._replace(terms=terms), knots, pull, finer) if any(knots) else risk.start
    return [own[at] for (_, own), at in zip(forms, _places(knots, risk.arguments(near)), strict=True)]


def stretches_at(risk: ExactRisk, guess: FloatArray, curved: bool = True) -> list[Stretch]:
    """Where each term lies at a point in floats: of the stretches within rounding, the most or least curved."""
    point, found = np.array([*map(of_float, guess)]), []
    for term, at, (form, own) in zip(risk.terms, risk.arguments(point), _forms(risk, fmpq(1, 2**240)), strict=True):
        near = (abs(term.row).sum() * abs(point).max() + abs(at)) / 10**11
        places = range(bisect_right(form.knots, at - near), bisect_right(form.knots, at + near) + 1)
        ranked = sorted((form.pieces[place].curvature, place) for place in places)
        found.append(own[ranked[-1 if curved else 0][1]])
    return found


def lowest_corner(risk: ExactRisk, guess: FloatArray) -> FloatArray | None:
    """Where a valley ends whose tilt floats cannot see. In it the terms on straight pieces move, and no others."""
    tilt, sides, bounds = np.full(len(guess), fmpq(0)), [], []
    for term, (low, high, piece, _) in zip(risk.terms, stretches_at(risk, guess, curved=False), strict=True):
        row, loose = np.array([*map(to_float, term.row)]), piece is not None and not piece.curvature
        tilt = tilt + term.row * (term.share * piece.slope) if piece and loose else tilt
        for sign, end in ((-1, low), (1, high)):
            if not loose or end is not None:
                sides.append(sign * row)
                bounds.append(sign * (to_float(end + term.shift) if loose else row @ guess))
    if not any(tilt) or not sides or not np.isfinite(bounds).all():
        return None
    best = linprog([*map(to_float, tilt / abs(tilt).max())], sides, bounds, bounds=(None, None))
    return best.x if best.status == 0 else None


def _forms(risk: ExactRisk, width: fmpq) -> list[tuple[Pieces, list[Stretch]]]:
    """Each term's loss, rounded off."""
    losses = {id(term.loss): term.loss.spline for term in risk.terms}
    forms = {key: _rounded_off(spline.exact_pieces, width) for key, spline in losses.items() if spline}
    return [forms[id(term.loss)] for term in risk.terms]


def _rounded_off(spline: Pieces, width: fmpq) -> tuple[Pieces, list[Stretch]]:
    """The spline's Moreau envelope if it has kinks, and the stretch that each piece of that stands for.

    The envelope has the slope θ at r + width·θ, where the spline has it at r. Only its slopes are right.
    """
    width, knots, pieces, stretches = width * bool(spline.slopes), [], [], []
    for at, (piece, low, high) in enumerate(
        zip(spline.pieces, [None, *spline.knots], [*spline.knots, None], strict=True)
    ):
        curvature = piece.curvature / (1 + width * piece.curvature)
        pieces.append(Piece(piece.anchor + width * piece.slope, curvature, piece.slope, piece.value))
        stretches.append(Stretch(low, high, piece))
        if high is not None:
            left, right = piece.derivative(1, high), spline.pieces[at + 1].derivative(1, high)
            knots.append(high + width * left)
            if left != right:
                knots.append(high + width * right)
                pieces.append(Piece(high, 1 / width, fmpq(0), fmpq(0)))
                stretches.append(Stretch(left, right, None, high))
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
