"""The constants of a problem. Each certainly holds for every example, for one too small would refute a true theorem."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import sympy as sp
from flint import fmpq

from boundkit import limits
from boundkit.arithmetic.arrays import IntArray
from boundkit.arithmetic.exact import as_sympy, rational
from boundkit.problems.constants.eigenvalues import Bends, diagonal, largest_eigenvalue, least_eigenvalue
from boundkit.problems.constants.gradient_bounds import Box, Terms, largest_gradient, size
from boundkit.problems.constants.rounding import SLACK, root_above, rounded
from boundkit.problems.losses.base import Loss

if TYPE_CHECKING:
    from boundkit.problems.constants.risk import OfEveryRisk, OfRisk
    from boundkit.problems.problem import Problem

_FEW = 64  # examples that are all examined exactly; of more, floats pick the extreme ones
_MOST_TIES, _MOST_KINDS = 100_000, 1_000  # past these, one row stands for all that floats cannot tell apart


class Constants:
    """Each constant is a sympy number, or None where there is none."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._ridge = problem, rational(problem.ridge)
        self._profiles = [loss.profile for loss in problem.losses]
        self._examples: dict[int, Terms] = {}
        self._gradient_bounds: dict[float, sp.Expr | None] = {}
        self._of_risks: dict[bytes, OfRisk] = {}
        self._of_every_risk: dict[int | None, OfEveryRisk] = {}

    def of_risk(self, sample: Sequence[int] | IntArray) -> OfRisk:
        """The constants of the risk on these examples."""
        from boundkit.problems.constants.risk import OfRisk

        if (key := np.sort(sample).astype(np.int64).tobytes()) not in self._of_risks:
            self._of_risks = {key: OfRisk(self._unregularised, sample)}  # only the last is kept
        return self._of_risks[key]

    def of_every_risk(self, n: int | None) -> OfEveryRisk:
        """Constants that hold for the risk on every sample of n examples, or of any size."""
        from boundkit.problems.constants.risk import OfEveryRisk

        return self._of_every_risk.setdefault(n, OfEveryRisk(self._unregularised, n))

    @cached_property
    def _unregularised(self) -> Problem:
        return self._problem.replace(regulariser=None) if self._problem.regulariser else self._problem

    @property
    def quadratic(self) -> bool:
        return all(profile.quadratic for profile in self._profiles)

    @property
    def nonnegative(self) -> bool:
        return all(profile.nonnegative for profile in self._profiles)

    @property
    def terms_convex(self) -> bool:
        """Whether every term is convex without the help of the ridge."""
        return all(profile.curvature[0] >= 0 for profile in self._profiles)

    @cached_property
    def convex(self) -> bool:
        return self.terms_convex or (self.strong_convexity is not None and bool(self.strong_convexity >= 0))

    @cached_property
    def smoothness(self) -> sp.Expr | None:
        return self._most_curved(largest_eigenvalue, order=2, sign=1)

    @cached_property
    def coordinate_smoothness(self) -> sp.Expr | None:
        return self._most_curved(_largest_diagonal, order=math.inf, sign=1)

    @cached_property
    def strong_convexity(self) -> sp.Expr | None:
        if not self.terms_convex:
            return self._most_curved(largest_eigenvalue, order=2, sign=-1)
        if self._problem.d > 1 and self._problem.plain:
            return as_sympy(self._ridge)
        return self._least_curved(least_eigenvalue)

    @cached_property
    def coordinate_strong_convexity(self) -> sp.Expr | None:
        if not self.terms_convex:
            return self._most_curved(_largest_diagonal, order=math.inf, sign=-1)
        return self._least_curved(_least_diagonal)

    def gradient_bound(self, order: float) -> sp.Expr | None:
        """The largest norm of any example's gradient, on the box if there is one."""
        if order not in self._gradient_bounds:
            self._gradient_bounds[order] = self._gradient_bound(order)
        return self._gradient_bounds[order]

    def radius(self, order: float) -> sp.Expr | None:
        """The largest norm in the box."""
        return None if self._box is None else _norm(size((max(-low, high) for low, high in self._box), order), order)

    @cached_property
    def _box(self) -> Box | None:
        box = self._problem.box
        return box and [(rational(low), rational(high)) for low, high in zip(*box, strict=True)]

    def _most_curved(self, measure: Callable[[Bends], fmpq], order: float, sign: int) -> sp.Expr | None:
        """The ridge plus the most that an example can bend either way, or minus the most that it can bend down."""

        def curvature(loss: Loss) -> Fraction | float:
            return loss.profile.steepest if sign > 0 else max(-loss.profile.curvature[0], 0)

        if any(curvature(loss) == math.inf for loss in self._problem.losses):
            return None
        examples, safety = self._extreme(order)
        largest = safety * max(measure(_bends(terms, curvature)) for terms in examples)
        return as_sympy(self._ridge + sign * self._tidy(largest, 1))

    def _least_curved(self, measure: Callable[[Bends, int], fmpq]) -> sp.Expr:
        """The ridge plus the least that an example bends up."""
        problem = self._problem
        has_zeros = problem.plain and problem.nonzeros < problem.size * problem.d
        if has_zeros or all(profile.curvature[0] == 0 for profile in self._profiles):
            return as_sympy(self._ridge)
        examples, safety = self._extreme(-math.inf)
        least = min(measure(_bends(terms, lambda loss: loss.profile.curvature[0]), problem.d) for terms in examples)
        return as_sympy(self._ridge + self._tidy(least / safety, -1))

    def _gradient_bound(self, order: float) -> sp.Expr | None:
        problem = self._problem
        if self._box is None:
            examples, safety = self._extreme(order)
        else:
            entries = problem.nonzeros + problem.size * problem.d * bool(self._ridge)
            limits.require("The number of entries for a gradient bound on a box", entries, limits.BOX_ENTRIES)
            examples, safety = map(self.exact_terms, range(problem.size)), fmpq(1)
        largest = fmpq(0)
        for terms in examples:
            if (found := largest_gradient(terms, self._ridge, self._box, order)) is None:
                return None
            largest = max(largest, found)
        return _norm(self._tidy(safety * largest, 1), order)

    def _tidy(self, value: fmpq, side: int) -> fmpq:
        """Rows scaled to length 1 have entries of 30 digits, and a constant needs no more than 15."""
        return rounded(value, side) if self._problem.normalized and value.q > 10**20 else value

    def exact_terms(self, example: int) -> Terms:
        """An example's terms, in flint's fractions."""
        if (terms := self._examples.get(example)) is None:
            terms = [
                ({at: rational(entry) for at, entry in row.items()}, rational(target), loss, rational(weight))
                for row, target, loss, weight in self._problem.terms(example)
            ]
            if len(self._examples) < _FEW:
                self._examples[example] = terms
        return terms

    def _extreme(self, order: float) -> tuple[Iterable[Terms], fmpq]:
        """Examples among which a row's norm is largest (for −∞, least), and a factor of safety."""
        problem = self._problem
        if problem.normalized and order == 2 and problem.nonzeros:
            return [[({0: fmpq(1)}, fmpq(1), problem.losses[0], fmpq(1))]], fmpq(1)
        if problem.size <= _FEW or not problem.plain:
            return map(self.exact_terms, range(problem.size)), fmpq(1)
        examples, safety = _extreme_rows(problem, order)
        return map(self.exact_terms, examples), safety


def _extreme_rows(problem: Problem, order: float) -> tuple[Iterable[int], fmpq]:
    rows, given = problem.rows, problem.entries
    used = np.flatnonzero(np.diff(rows.indptr))
    if not len(used):
        return [0], fmpq(1)
    sizes, starts = abs(rows.data), rows.indptr[used]
    if abs(order) == math.inf:
        scores = np.maximum.reduceat(sizes, starts) if order > 0 else -np.minimum.reduceat(sizes, starts)
    else:
        scale = math.frexp(sizes.max())[1]  # a power of two keeps integers exact, and squares from overflowing
        scores = np.add.reduceat(np.ldexp(sizes, -scale) ** order, starts)
    best, ties = used[scores.argmax()], used[scores >= scores.max() - float(SLACK) * abs(scores.max())]
    if given.fractions:
        return ties.tolist(), fmpq(1)
    if not problem.normalized and sizes.max() < 2**14 and not (sizes % 1).any():
        return [best], fmpq(1)
    if len(ties) <= _MOST_TIES:
        kinds = {np.sort(abs(given.floats[rows.indptr[at] : rows.indptr[at + 1]])).tobytes(): at for at in ties}
        if len(kinds) <= _MOST_KINDS:
            return kinds.values(), fmpq(1)
    return [best], 1 + 4 * SLACK


def _bends(terms: Terms, curvature: Callable[[Loss], Fraction | float]) -> Bends:
    return [(weight * rational(curvature(loss)), row) for row, _, loss, weight in terms]


def _largest_diagonal(bends: Bends) -> fmpq:
    return max(diagonal(bends), default=fmpq(0))


def _least_diagonal(bends: Bends, d: int) -> fmpq:
    return min(totals) if len(totals := diagonal(bends)) == d else fmpq(0)


def _norm(size: fmpq, order: float) -> sp.Expr:
    return root_above(size) if order == 2 else as_sympy(size)
