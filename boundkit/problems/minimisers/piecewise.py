"""The minimiser of a piecewise quadratic risk, in fractions.

The minimisers of risk + pull·‖w − start‖²/2 tend to the nearest minimiser as the pull goes to 0. Near the end of that
path the pieces no longer change, so the limit solves a linear system. It is the right one if the path reaches it from
within those pieces. A kink counts as a piece, on which r is fixed and the slope moves.
"""

import numpy as np
from flint import fmpq

from boundkit.arithmetic.arrays import ExactArray, FloatArray
from boundkit.problems.minimisers.exact_risk import ExactRisk
from boundkit.problems.minimisers.stretches import Stretch, lowest_corner, stretches_at, stretches_near_the_end
from boundkit.problems.minimisers.weighted import WALL
from boundkit.problems.ranks import least_solution

_PULLS = [fmpq(1, 2**bits) for bits in (60, 240, 960)]


def nearest_of_splines(risk: ExactRisk) -> ExactArray | None:
    """Of the minimisers, the nearest to the start. None if it is not found."""
    attempts = (_limit_of_path(risk, stretches_near_the_end(risk, pull)) for pull in _PULLS)
    return next((point for point in attempts if point is not None), None)


def nearest_from_guess(risk: ExactRisk, guess: FloatArray) -> ExactArray | None:
    """The same if it lies on the pieces of a minimiser in floats, or at the lowest corner of the valley around that."""
    if (point := _limit_of_path(risk, stretches_at(risk, guess))) is not None:
        return point
    corner = lowest_corner(risk, guess)
    return None if corner is None else _limit_of_path(risk, stretches_at(risk, corner))


def _limit_of_path(risk: ExactRisk, stretches: list[Stretch]) -> ExactArray | None:
    d = len(risk.start)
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
