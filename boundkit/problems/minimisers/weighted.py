"""A risk as a weighted sum of terms. A separable regulariser is so many more terms."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from flint import fmpq

from boundkit import limits
from boundkit.arithmetic.arrays import BoolArray, FloatArray, IntArray
from boundkit.arithmetic.exact import rational
from boundkit.arithmetic.floats import EPSILON
from boundkit.problems import measures
from boundkit.problems.examples import Penalty
from boundkit.problems.losses.spline import Spline
from boundkit.problems.problem import Problem

T = TypeVar("T")

# A bound on a coordinate, as a penalty so steep that no minimiser crosses it.
WALL = Spline([0], [0, 0], jumps=[10**100], slope=10**100)
_REMEMBERED = 10**6  # numbers, for each problem


class Found(NamedTuple):
    """A point in floats, how far from it the minimiser may lie, and by how much its risk may exceed the least."""

    point: FloatArray
    error: float
    gap: float = math.inf


class Kinks(NamedTuple):
    """Each kink of each term. It adds jump·max(0, excess) to a smooth risk."""

    terms: IntArray  # places among the terms that have weight
    numbers: IntArray  # places among the kinks of the term's loss
    signs: FloatArray
    shifts: FloatArray  # r = sign·prediction − shift
    places: FloatArray  # values of r
    jumps: FloatArray  # times the term's share; infinite for a wall

    def excess(self, predictions: FloatArray) -> FloatArray:
        """How far beyond its kink each term's r lies."""
        return self.signs * predictions[self.terms] - self.shifts - self.places


@dataclass(frozen=True, eq=False)
class Weighted:
    """The risk of a problem that has no regulariser, under one weight for each example."""

    problem: Problem
    weights: FloatArray
    regularised: bool = False  # whether the last example stands for a regulariser

    @classmethod
    def of(cls, problem: Problem, weights: FloatArray) -> Weighted:
        """The same risk, with a separable regulariser as terms. A ball is left out."""
        whole = as_terms(problem)
        return cls(whole, weights) if whole.size == problem.size else cls(whole, np.append(weights, 1.0), True)

    @cached_property
    def _owners(self) -> IntArray:
        return np.repeat(np.arange(self.problem.size), np.diff(self.problem.data.first))

    @cached_property
    def terms(self) -> IntArray:
        """Those that have weight, and a row that is not 0."""
        return np.flatnonzero((self.weights[self._owners] != 0) & (np.diff(self.problem.data.indptr) > 0))

    @cached_property
    def shares(self) -> FloatArray:
        return self.weights[self._owners[self.terms]] * self.problem.data.scales[self.terms]

    @cached_property
    def of_examples(self) -> BoolArray:
        """Which terms are not the regulariser's."""
        return self._owners[self.terms] < self.problem.size - self.regularised

    @cached_property
    def rows(self) -> FloatArray:
        limits.require(
            "The size of the rows for a minimiser", len(self.terms) * self.problem.d, limits.MINIMISER_ENTRIES
        )
        return self.problem.dense_rows(self.terms)

    @cached_property
    def exact_weights(self) -> list[Fraction]:
        """The weights are the problem's probabilities, or a sample's counts over its size."""
        if np.array_equal(self.weights, self.problem.p):
            return self.problem.exact_p
        known = {each: _simplest(each) for each in set(self.weights.tolist())}
        return [known[each] for each in self.weights.tolist()]

    def exact_share(self, term: int) -> fmpq:
        return rational(self.exact_weights[self._owners[term]] * self.problem.term(term)[2])

    def of_losses(self, values: Sequence[float | Fraction]) -> FloatArray:
        """For each term, the value that its loss has in this list."""
        return np.array([*map(float, values)])[self.problem.data.shape[self.terms]]

    @cached_property
    def kinks(self) -> Kinks:
        data, columns = self.problem.data, [np.zeros((6, 0))]
        for shape, loss in enumerate(self.problem.losses):
            for number, kink in enumerate(loss.kinks):
                own = np.flatnonzero(data.shape[self.terms] == shape)
                targets = data.targets[self.terms[own]]
                sign, shift = (targets, 0) if loss.binary else (1, targets)
                jumps = self.shares[own] * (math.inf if loss == WALL else float(kink.right - kink.left))
                columns.append(np.array(np.broadcast_arrays(own, number, sign, shift, float(kink.at), jumps)))
        terms, numbers, *others = np.hstack(columns)
        return Kinks(terms.astype(np.int64), numbers.astype(np.int64), *others)

    def bends(self, predictions: FloatArray) -> FloatArray:
        """The weighted slope and curvature of each term. A kink has the slope on its left."""
        return measures.bends(self.problem.data, self.terms, predictions) * self.shares

    def slope_errors(self, slopes: FloatArray) -> FloatArray:
        """How far off these weighted slopes may be, at exact predictions."""
        losses = self.problem.losses
        absolute = self.of_losses([loss.cancellation[1] for loss in losses]) * self.shares
        return absolute + self.of_losses([loss.precision for loss in losses]) * abs(slopes)


def _simplest(share: float) -> Fraction:
    simple = Fraction(share).limit_denominator(limits.SAMPLE_SIZE)
    return simple if abs(simple - share) <= EPSILON * share else Fraction(share)


_with_terms: WeakKeyDictionary[Problem, Problem] = WeakKeyDictionary()


def as_terms(problem: Problem) -> Problem:
    """The problem with its regulariser's penalty and bounds as one more example. On a line, a ball is a box."""
    regulariser = problem.regulariser
    if regulariser is None:
        return problem
    if problem not in _with_terms:
        radius = regulariser.radius if problem.d == 1 else None
        penalties: list[Penalty] = []
        for column, (low, high) in enumerate([(-radius, radius)] if radius else regulariser.limits(problem.d)):
            penalties += [] if regulariser.penalty is None else [(column, 1, Fraction(0), regulariser.penalty)]
            penalties += [(column, sign, sign * end, WALL) for sign, end in ((-1, low), (1, high)) if end is not None]
        _with_terms[problem] = problem.with_penalties(penalties) if penalties else problem.replace(regulariser=None)
    return _with_terms[problem]


def ball_of(problem: Problem) -> Fraction | None:
    """The radius of the ball that `as_terms` leaves out."""
    return problem.regulariser.radius if problem.regulariser and problem.d > 1 else None


def remembered(function: Callable[[Problem, FloatArray], T]) -> Callable[[Problem, FloatArray], T]:
    """Caches a function of a problem and weights, for as long as the problem lives."""
    found: WeakKeyDictionary[Problem, dict[bytes, T]] = WeakKeyDictionary()

    def recall(problem: Problem, weights: FloatArray) -> T:
        memory = found.setdefault(problem, {})
        if (answer := memory.get(key := weights.tobytes())) is None:
            if len(memory) * (problem.size + problem.d) > _REMEMBERED:
                memory.clear()
            answer = memory[key] = function(problem, weights)
        return answer

    return recall
