"""Rigorous balls around the minimiser of a risk that is not piecewise quadratic."""

import numpy as np
from flint import arb, arb_mat, ctx, fmpq_mat

from boundkit.arithmetic.arrays import ExactArray, FloatArray
from boundkit.arithmetic.exact import Exact, Number, rational, to_float
from boundkit.problems.minimisers.exact_risk import ExactRisk, ExactTerm
from boundkit.problems.minimisers.weighted import WALL
from boundkit.problems.ranks import rank

_ON_KINK = 1e-10  # relative to the size of the guess


def enclose(risk: ExactRisk, guess: FloatArray) -> ExactArray | None:
    """Balls around the nearest minimiser, or None. It is taken to lie on the kinks on which the guess does."""
    pinned, free = [], []
    for term in risk.terms:
        row = np.array([*map(to_float, term.row)])
        at, near = row @ guess - to_float(term.shift), _ON_KINK * (abs(row).sum() * (1 + abs(guess).max()))
        kink = next((each for each in term.loss.kinks if each.at.is_Rational and abs(at - float(each.at)) < near), None)
        pinned += [(term, kink)] if kink else []
        free += [] if kink else [term]
    rest, rows = (
        risk._replace(terms=free),
        np.array([term.row for term, _ in pinned], dtype=object).reshape(-1, len(guess)),
    )
    if rank(rows.tolist()) < len(pinned):
        return None
    # The multipliers of a gradient g are `inverse @ g`. `within` projects onto the directions that keep to the kinks.
    inverse = np.array(fmpq_mat((rows @ rows.T).tolist()).inv().tolist()) @ rows if pinned else rows
    missed = np.array([rational(kink.at) + term.shift - term.row @ risk.start for term, kink in pinned], dtype=object)
    within = np.eye(len(guess), dtype=object) - rows.T @ inverse
    spanning = (
        within if risk.ridge else np.array([term.row for term in free], dtype=object).reshape(-1, len(guess)) @ within
    )
    point = _root(rest, risk.start + missed @ inverse, spanning, guess)
    if point is None or not all(_clear_of_kinks(*each) for each in zip(free, rest.arguments(point), strict=True)):
        return None
    exact, slopes = Exact({}), -(inverse @ rest.gradient(point))
    held = (
        exact(kink.left) < slope / term.share < exact(kink.right)
        for (term, kink), slope in zip(pinned, slopes, strict=True)
    )
    return point if all(held) else None


def _clear_of_kinks(term: ExactTerm, at: Number) -> bool:
    places = [Exact({})(kink.at) for kink in term.loss.kinks]
    return all(at < place or (at > place and term.loss != WALL) for place in places)


def _root(risk: ExactRisk, origin: ExactArray, spanning: ExactArray, guess: FloatArray) -> ExactArray | None:
    """Newton's method in the span of these rows; then one step on balls, which proves that a root lies within them."""
    reduced, count = fmpq_mat(*spanning.shape, spanning.ravel().tolist()).rref()
    if not count:
        return origin
    basis = np.array(reduced.tolist()[:count]).T

    def newton(centre: ExactArray, around: ExactArray) -> ExactArray:
        hessian = arb_mat((basis.T @ risk.hessian(origin + basis @ around) @ basis).tolist())
        slope = arb_mat([[each] for each in basis.T @ risk.gradient(origin + basis @ centre)])
        return centre - np.array(hessian.solve(slope, nonstop=True).entries())

    offset = guess - origin.astype(float)
    centre = np.array([arb(float(each)) for each in np.linalg.lstsq(basis.astype(float), offset)[0]])
    for _ in range(ctx.prec.bit_length()):
        centre = np.array([each.mid() for each in newton(centre, centre)])
    radius = (1 + sum(abs(each) for each in centre)) * arb(2) ** -(ctx.prec * 3 // 4)
    around = np.array([each + radius * arb(0, 1) for each in centre])
    inside = newton(centre, around)
    proved = all(outer.contains_interior(each) for outer, each in zip(around, inside, strict=True))
    return origin + basis @ inside if proved else None
