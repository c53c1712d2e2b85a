"""The constants of a problem. Each certainly holds for every example, for one too small would refute a true theorem."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse.linalg
import sympy as sp
from flint import fmpq_mat

from boundkit.notation.exact import ends, precision, rational

Row = dict[int, Fraction]
Bends = list[tuple[Fraction, Row]]  # stands for the matrix Σ c·xxᵀ

_FEW = 64  # examples that are all examined exactly; of more, floats pick the extreme ones
_SLACK = Fraction(1, 10**12)


class Constants:
    """Each constant is a sympy number, or None where there is none."""

    def __init__(self, problem: Any) -> None:
        self._problem, self._ridge = problem, problem.ridge
        self._profiles = [loss.profile for loss in problem.losses]
        self._examples: dict[int, Any] = {}
        self._gradient_bounds: dict[float, Any] = {}

    @property
    def nonnegative(self) -> bool:
        return all(profile.nonnegative for profile in self._profiles)

    @cached_property
    def convex(self) -> bool:
        return self._terms_convex or (self.strong_convexity is not None and self.strong_convexity >= 0)

    @cached_property
    def smoothness(self) -> sp.Expr | None:
        return self._curvature(_steepest, lambda bends: _eigenvalue(bends, largest=True), order=2)

    @cached_property
    def coordinate_smoothness(self) -> sp.Expr | None:
        return self._curvature(_steepest, lambda bends: max(_diagonal(bends), default=0), order=math.inf)

    @cached_property
    def strong_convexity(self) -> sp.Expr | None:
        if not self._terms_convex:
            return self._curvature(_concavity, lambda bends: _eigenvalue(bends, largest=True), order=2, sign=-1)
        d = self._problem.d
        if d > 1 and self._problem.plain:
            return _number(self._ridge)
        return self._flattest(
            lambda bends: _eigenvalue(bends, largest=False) if len(_diagonal(bends)) == d <= len(bends) else 0
        )

    @cached_property
    def coordinate_strong_convexity(self) -> sp.Expr | None:
        if not self._terms_convex:
            return self._curvature(_concavity, lambda bends: max(_diagonal(bends), default=0), order=math.inf, sign=-1)
        return self._flattest(lambda bends: min(each) if len(each := _diagonal(bends)) == self._problem.d else 0)

    def gradient_bound(self, order: float) -> sp.Expr | None:
        """The largest norm of any example's gradient, on the box if there is one."""
        if order not in self._gradient_bounds:
            self._gradient_bounds[order] = self._gradient_bound(order)
        return self._gradient_bounds[order]

    def radius(self, order: float) -> sp.Expr | None:
        """The largest norm in the box."""
        if self._problem.box is None:
            return None
        return _root(_size((max(-low, high) for low, high in zip(*self._problem.box, strict=True)), order), order)

    @property
    def _terms_convex(self) -> bool:
        return all(profile.curvature[0] >= 0 for profile in self._profiles)

    def _tidy(self, value: Fraction, outward: Callable[[Fraction], int]) -> Fraction:
        """Rows scaled to length 1 have entries of some 60 digits, and a constant needs no more than 15."""
        if not self._problem.normalized or value.denominator < 10**15:
            return value
        scale = Fraction(10) ** (15 - len(str(value.numerator)) + len(str(value.denominator)))
        return outward(value * scale) / scale

    def _terms(self, example: int) -> Any:
        if example not in self._examples:
            self._examples[example] = self._problem.terms(example)
        return self._examples[example]

    def _bends(self, example: int, curvature: Callable[[Any], Fraction]) -> Bends:
        return [(weight * curvature(loss.profile), row) for row, _, loss, weight in self._terms(example)]

    def _curvature(
        self, curvature: Callable[[Any], Fraction], size: Callable[[Bends], Any], order: float, sign: int = 1
    ) -> sp.Expr | None:
        """The ridge, plus or minus the largest size of an example's Hessian."""
        if any(curvature(profile) == math.inf for profile in self._profiles):
            return None
        examples, safety = self._extreme(order)
        largest = self._tidy(safety * max(size(self._bends(each, curvature)) for each in examples), math.ceil)
        return _number(self._ridge + sign * largest)

    def _flattest(self, size: Callable[[Bends], Any]) -> sp.Expr:
        """The ridge, plus the least size of an example's Hessian."""
        problem = self._problem
        if all(profile.curvature[0] == 0 for profile in self._profiles):
            return _number(self._ridge)
        if problem.plain and problem.rows.nnz < problem.size * problem.d:
            return _number(self._ridge)
        examples, safety = self._extreme(-math.inf)
        least = min(size(self._bends(each, lambda profile: profile.curvature[0])) for each in examples)
        return _number(self._ridge + self._tidy(least / safety, math.floor))

    def _extreme(self, order: float) -> tuple[Iterable[int], Fraction]:
        """The examples among which a row's norm is largest (for −∞, least), and a factor of safety."""
        problem = self._problem
        if problem.size <= _FEW or not problem.plain:
            return range(problem.size), Fraction(1)
        rows = problem.rows
        with np.errstate(over="ignore"):
            scores = scipy.sparse.linalg.norm(rows, ord=order, axis=1) * (1 if order > 0 else -1)
        ties = np.flatnonzero(np.isclose(scores, scores.max(), rtol=float(_SLACK), atol=0))
        if problem.normalized and order == 2:
            return ties[:1].tolist(), Fraction(1)
        if not problem.normalized and not (rows.data % 1).any() and abs(scores.max()) < 1e5:
            return [int(scores.argmax())], Fraction(1)  # small integers are exact in floats
        if len(ties) <= 100_000:
            kinds = {np.sort(abs(rows.data[rows.indptr[at] : rows.indptr[at + 1]])).tobytes(): int(at) for at in ties}
            if len(kinds) <= 1_000:
                return kinds.values(), Fraction(1)
        return [int(scores.argmax())], 1 + 4 * _SLACK

    def _gradient_bound(self, order: float) -> sp.Expr | None:
        if self._problem.box is not None:
            return _root(self._tidy(max(_size(each, order) for each in self._gradients_on_box), math.ceil), order)
        if self._ridge or any(math.inf in map(abs, profile.slope) for profile in self._profiles):
            return None
        examples, safety = self._extreme(order)
        return _root(
            self._tidy(safety * max(_size(self._gradient(each), order) for each in examples), math.ceil), order
        )

    @cached_property
    def _gradients_on_box(self) -> list[list[Fraction]]:
        return [self._gradient(example) for example in range(self._problem.size)]

    def _gradient(self, example: int) -> list[Fraction]:
        """How large each coordinate of the example's gradient can be."""
        box, terms = self._problem.box, self._terms(example)
        ranges: dict[int, list[Fraction]] = defaultdict(lambda: [Fraction(0)] * 2)
        if self._ridge:
            ranges.update({at: [self._ridge * end for end in span] for at, span in enumerate(zip(*box, strict=True))})
        for row, target, loss, weight in terms:
            slopes = _slopes(row, target, loss, box)
            for column, entry in row.items():
                low, high = sorted(weight * entry * slope for slope in slopes)
                ranges[column] = [ranges[column][0] + low, ranges[column][1] + high]
        return [max(-low, high) for low, high in ranges.values()]


def _steepest(profile: Any) -> Fraction:
    return max(map(abs, profile.curvature))


def _concavity(profile: Any) -> Fraction:
    return max(-profile.curvature[0], 0)


def _slopes(row: Row, target: Fraction, loss: Any, box: Any) -> list[Fraction]:
    """The least and the largest slope of one term, in either order."""
    everywhere = [slope * target if loss.binary else slope for slope in loss.profile.slope]
    if box is None or (loss.profile.curvature[0] < 0 and math.inf not in map(abs, everywhere)):
        return everywhere
    reach = [sum(pick(entry * box[0][at], entry * box[1][at]) for at, entry in row.items()) for pick in (min, max)]
    with precision(64):
        slopes = [end for each in reach for end in ends(loss.exact(1, rational(each), rational(target)))]
    dip = _concavity(loss.profile) * (reach[1] - reach[0])
    return [min(slopes) - dip, max(slopes) + dip]


def _diagonal(bends: Bends) -> list[Fraction]:
    totals: dict[int, Fraction] = defaultdict(Fraction)
    for curvature, row in bends:
        for column, entry in row.items():
            totals[column] += curvature * entry * entry
    return list(totals.values())


def _eigenvalue(bends: Bends, largest: bool) -> Fraction:
    """An extreme eigenvalue on the columns in use: exact if it is a short fraction, and else rounded outward."""
    columns = sorted({column for _, row in bends for column in row})
    if len(bends) == 1 or len(columns) <= 1:
        return sum(_diagonal(bends), Fraction(0))
    if largest:  # the Gram matrix has the same nonzero eigenvalues, and is smaller
        square = [[c * sum(x * b.get(at, 0) for at, x in a.items()) for _, b in bends] for c, a in bends]
    else:
        square = [[sum(c * row.get(a, 0) * row.get(b, 0) for c, row in bends) for b in columns] for a in columns]
    sign = 1 if largest else -1
    estimates = np.linalg.eigvals(np.array(square, dtype=float)).real
    estimate, scale = Fraction(sign * max(sign * estimates)), Fraction(max(abs(estimates)))
    matrix = fmpq_mat([[rational(entry) for entry in row] for row in square])
    guesses = (Fraction(f"{float(estimate + sign * scale * _SLACK * 100**power):.14e}") for power in range(99))
    for guess in (
        (estimate.limit_denominator(10**4), *guesses)
        if abs(estimate.limit_denominator(10**4) - estimate) <= scale * _SLACK
        else guesses
    ):
        shifted = matrix * sign
        for at in range(len(square)):
            shifted[at, at] -= sign * rational(guess)
        # The roots are real, so none is positive exactly when no coefficient is negative.
        if all(coefficient >= 0 for coefficient in shifted.charpoly().coeffs()):
            return max(guess, Fraction(0))
    raise ArithmeticError("no bound on an eigenvalue was found")


def _size(entries: Iterable[Fraction], order: float) -> Fraction:
    """The norm of these nonnegative entries; its square for order 2."""
    return (
        max(entries, default=Fraction(0))
        if order == math.inf
        else sum((each ** int(order) for each in entries), Fraction(0))
    )


def _root(size: Fraction, order: float) -> sp.Expr:
    if order != 2:
        return _number(size)
    top, bottom = size.as_integer_ratio()
    if max(top, bottom) < 1_000 or math.isqrt(top * bottom) ** 2 == top * bottom:
        return sp.sqrt(_number(size))
    return _number(
        Fraction(f"{float(Fraction(math.isqrt(top * bottom * 10**40), bottom * 10**20) * (1 + _SLACK)):.13e}")
    )


def _number(value: Fraction) -> sp.Expr:
    return sp.Rational(*value.as_integer_ratio())
