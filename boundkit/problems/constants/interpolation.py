"""Whether one point certainly minimises the loss of every example."""

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

import numpy as np
import scipy.sparse
from flint import fmpq
from scipy.optimize import linprog

from boundkit.arithmetic.arrays import FloatArray
from boundkit.arithmetic.exact import Number, rational
from boundkit.arithmetic.floats import EPSILON
from boundkit.errors import LimitError
from boundkit.problems import objective, ranks
from boundkit.problems.losses.base import Loss, r
from boundkit.problems.minimisers.exact import minimise_exactly
from boundkit.problems.minimisers.existence import escapes, is_convex
from boundkit.problems.minimisers.weighted import Weighted

_SMALL = 2_000  # terms times squared columns, up to which exact minimisers decide


def interpolates(risk: Weighted) -> bool:
    """False also where it cannot be shown."""
    problem, examples = risk.problem, np.flatnonzero(risk.weights).tolist()
    if not problem.ridge and _reaches_every_bottom(risk):
        return True
    if not is_convex(problem) or escapes(problem, risk.weights):
        return False
    if all(problem.terms(each) == problem.terms(examples[0]) for each in examples[1:]):
        return True
    if len(risk.terms) * problem.d**2 > _SMALL or not all(loss.spline for loss in problem.losses):
        return False

    def losses_at_minimiser(weights: Sequence[fmpq], of: list[int]) -> list[Number]:
        point, data = minimise_exactly(problem, weights), problem.exact_data
        return [objective.fit(data, point, each) + objective.ridge_part(data, point) for each in of]

    with suppress(LimitError):
        together = losses_at_minimiser([*map(rational, risk.exact_weights)], examples)
        alone = (
            losses_at_minimiser([fmpq(int(at == each)) for at in range(problem.size)], [each])[0] for each in examples
        )
        return all(a == b for a, b in zip(together, alone, strict=True))
    return False


def _reaches_every_bottom(risk: Weighted) -> bool:
    """Whether some point puts every single term where its loss is least."""
    problem, terms = risk.problem, risk.terms.tolist()
    bottoms = [_bottom(loss) for loss in problem.losses]
    spans = []
    for term in terms:
        target, loss, _ = problem.term(term)
        if (bottom := bottoms[problem.data.shape[term]]) is None:
            return False
        spans.append(sorted(end * target if loss.binary else end + target for end in bottom))
    if not terms or np.linalg.matrix_rank(risk.rows, rtol=1e-9) == len(terms):
        return True
    lows, highs = np.array(spans, dtype=float).T
    if all(low == high for low, high in spans):
        fit = risk.rows @ np.linalg.lstsq(risk.rows, lows)[0]
        close = abs(fit - lows).max() <= 1e-6 * abs(lows).max()
        return bool(close) and ranks.solvable(problem, risk.terms, [rational(low) for low, _ in spans])
    return _has_room(risk.rows, lows, highs)


def _bottom(loss: Loss) -> tuple[Fraction | float, Fraction | float] | None:
    """The ends of an interval on which the loss is least, if one is known."""
    if (spline := loss.spline) and spline.lowest == spline.offset:
        level = (
            (low, high) for low, high, slope in spline.straight_pieces if not slope and low <= spline.centre <= high
        )
        return next(level, (spline.centre, spline.centre))
    return (Fraction(0), Fraction(0)) if loss.lowest == 0 == loss.expression.subs(r, 0) else None


def _has_room(rows: FloatArray, lows: FloatArray, highs: FloatArray) -> bool:
    """Whether some point's predictions lie between these ends, by more than rounding could explain."""
    rows = rows / np.where(rows.any(axis=0), abs(rows).max(axis=0), 1)
    sides, bounds = np.vstack([rows, -rows]), np.append(highs, -lows)
    sides, bounds, d = sides[bounds < math.inf], bounds[bounds < math.inf], rows.shape[1]
    system = scipy.sparse.csr_array(np.column_stack([sides, np.ones(len(sides))]))
    best = linprog(-np.eye(d + 1)[d], system, bounds, bounds=[(None, None)] * d + [(0, 1)])
    if best.status != 0:
        return False
    return bool((bounds - sides @ best.x[:d] > EPSILON * (d + 4) * (abs(sides) @ abs(best.x[:d]) + abs(bounds))).all())
