"""How large one example's gradient can be, on a box or anywhere."""

import math
from collections.abc import Iterable
from itertools import product

from flint import arb, fmpq

from boundkit.arithmetic.exact import Number, ends, precision, rational
from boundkit.problems.constants.eigenvalues import Row
from boundkit.problems.losses.base import Loss

Terms = list[tuple[Row, fmpq, Loss, fmpq]]  # the row, the target, the loss and the weight of each
Box = list[tuple[fmpq, fmpq]]  # the ends of each coordinate

_FEW_COLUMNS = 4  # up to which every corner of a box is tried
_NEGLIGIBLE, _ENORMOUS = 1e-300, 1e300


def size(entries: Iterable[fmpq], order: float) -> fmpq:
    """The norm of order 1 or ∞, or the square of the Euclidean norm."""
    if order == math.inf:
        return max(map(abs, entries), default=fmpq(0))
    return sum((abs(each) ** int(order) for each in entries), fmpq(0))


def largest_gradient(terms: Terms, ridge: fmpq, box: Box | None, order: float) -> fmpq | None:
    """A bound on the gradient's `size`, or None. It is attained for one convex term with no ridge."""
    quadratic = all(loss.profile.quadratic for _, _, loss, _ in terms)
    if box is not None and quadratic and len(box) <= _FEW_COLUMNS and (ridge or len(terms) > 1):
        corners = [_gradient(terms, ridge, corner) for corner in product(*box)]
        if all(isinstance(entry, fmpq) for entry in corners[0]):
            return max(size(each, order) for each in corners)
    if ridge and box is None:
        return None
    ranges = {at: (ridge * low, ridge * high) for at, (low, high) in enumerate(box)} if box and ridge else {}
    for row, target, loss, weight in terms:
        slopes = _slopes(row, target, loss, box)
        if row and slopes is None:
            return None
        for column, entry in row.items():
            low, high = sorted(weight * entry * slope for slope in slopes or ())
            below, above = ranges.get(column, (0, 0))
            ranges[column] = below + low, above + high
    return size((max(-low, high) for low, high in ranges.values()), order)


def _gradient(terms: Terms, ridge: fmpq, point: tuple[fmpq, ...]) -> list[Number]:
    gradient = [ridge * each for each in point]
    for row, target, loss, weight in terms:
        slope = weight * loss.exact(1, sum((entry * point[at] for at, entry in row.items()), fmpq(0)), target)
        for column, entry in row.items():
            gradient[column] += slope * entry
    return gradient


def _slopes(row: Row, target: fmpq, loss: Loss, box: Box | None) -> tuple[fmpq, fmpq] | None:
    """The least and the largest slope of one term in its prediction."""
    low, high = loss.profile.slope
    if loss.binary and target < 0:
        low, high = -high, -low
    lows, highs = ([] if abs(end) == math.inf else [rational(end)] for end in (low, high))
    if box is not None and loss.profile.curvature[0] > -math.inf:
        spans = [sorted(entry * end for end in box[at]) for at, entry in row.items()]
        left, right = (sum((span[side] for span in spans), fmpq(0)) for side in (0, 1))
        dip = rational(max(-loss.profile.curvature[0], 0)) * (right - left)
        with precision(64):
            lows += [each - dip for each in _enclosure(loss.exact(1, left, target))[:1]]
            highs += [each + dip for each in _enclosure(loss.exact(1, right, target))[1:]]
    return (max(lows), min(highs)) if lows and highs else None


def _enclosure(value: Number) -> list[fmpq]:
    """Fractions on either side, or none. exp(−10¹⁰) must not be written out."""
    if not isinstance(value, arb):
        return [value, value]
    return [*map(rational, ends(value + arb(0, _NEGLIGIBLE)))] if abs(value) < _ENORMOUS else []
