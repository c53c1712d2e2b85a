"""The constants of the empirical risk, without its regulariser. Each certainly holds."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations, combinations_with_replacement

import numpy as np
import sympy as sp

from boundkit.arithmetic.arrays import IntArray
from boundkit.arithmetic.exact import as_sympy, rational
from boundkit.problems.constants.interpolation import interpolates
from boundkit.problems.constants.spectrum import Spectrum, spectrum
from boundkit.problems.constants.variance import deviation
from boundkit.problems.minimisers.weighted import Weighted
from boundkit.problems.problem import Problem

_FEW = 300  # samples that are all examined


class OfRisk:
    """Of the risk on one sample. Each constant is a sympy number, or None where there is none."""

    def __init__(self, problem: Problem, sample: Sequence[int] | IntArray) -> None:
        """The problem has no regulariser."""
        self._problem, self._ridge = problem, rational(problem.ridge)
        self._risk = Weighted(problem, np.bincount(sample, minlength=problem.size) / len(sample))

    @cached_property
    def smoothness(self) -> sp.Expr | None:
        if self._below is None or self._above is None:
            return None
        found = as_sympy(max(self._ridge + self._above.largest, -self._ridge - self._below.least))
        of_examples = self._problem.constants.smoothness
        return found if of_examples is None else min(found, of_examples)

    @cached_property
    def strong_convexity(self) -> sp.Expr | None:
        if self._below is None:
            return None
        found, of_examples = as_sympy(self._ridge + self._below.least), self._problem.constants.strong_convexity
        return found if of_examples is None else max(found, of_examples)

    @property
    def convex(self) -> bool:
        return min(self._curvatures(0)) >= 0 or (self.strong_convexity is not None and bool(self.strong_convexity >= 0))

    @cached_property
    def polyak_lojasiewicz(self) -> sp.Expr | None:
        """A strongly convex function of a linear map has it, with the least positive eigenvalue."""
        if self.strong_convexity is not None and self.strong_convexity > 0:
            return self.strong_convexity
        if not len(self._risk.terms):
            return sp.S.One  # the risk is constant
        if self._below is None or self._risk.of_losses(self._curvatures(0)).min() <= 0:
            return None
        return as_sympy(self._below.least_positive) or None

    @cached_property
    def deviation(self) -> sp.Expr | None:
        """σ, where the variance of the gradients is at most σ² at every point."""
        return deviation(self._problem, self._risk.exact_weights)

    @cached_property
    def interpolating(self) -> bool:
        return interpolates(self._risk)

    @cached_property
    def _below(self) -> Spectrum | None:
        """Of a matrix that is below every Hessian."""
        lows = self._curvatures(0)
        return None if -math.inf in lows else spectrum(self._risk, lows)

    @cached_property
    def _above(self) -> Spectrum | None:
        highs = self._curvatures(1)
        return (
            self._below if highs == self._curvatures(0) else None if math.inf in highs else spectrum(self._risk, highs)
        )

    def _curvatures(self, end: int) -> list[Fraction | float]:
        """The least (end 0) or the largest curvature of each loss, and 0 for one that the sample lacks."""
        used = set(self._problem.data.shape[self._risk.terms].tolist())
        return [loss.profile.curvature[end] if at in used else 0 for at, loss in enumerate(self._problem.losses)]


class OfEveryRisk:
    """The same for every sample of n examples, or of any size. Copies of one example are a sample too."""

    def __init__(self, problem: Problem, n: int | None) -> None:
        self._problem, self._n = problem, n
        self._support = [at for at, chance in enumerate(problem.exact_p) if chance]

    @property
    def smoothness(self) -> sp.Expr | None:
        return self._problem.constants.smoothness

    @property
    def strong_convexity(self) -> sp.Expr | None:
        return self._problem.constants.strong_convexity

    @property
    def convex(self) -> bool:
        return self._problem.constants.convex

    @cached_property
    def polyak_lojasiewicz(self) -> sp.Expr | None:
        """Of many samples: each example in one has at least the share 1/n."""
        if self.strong_convexity is not None and self.strong_convexity > 0:
            return self.strong_convexity
        if self._samples is not None:
            found = [each.polyak_lojasiewicz for each in self._samples]
        elif self._n is not None and len(self._support) <= math.log2(_FEW) and self._problem.constants.terms_convex:
            subsets = [each for size in range(len(self._support)) for each in combinations(self._support, size + 1)]
            found = [
                (OfRisk(self._problem, each).polyak_lojasiewicz or 0) * len(each) / sp.Integer(max(self._n, len(each)))
                for each in subsets
            ]
        else:
            return None
        return min(each or sp.S.Zero for each in found) or None

    @cached_property
    def deviation(self) -> sp.Expr | None:
        if self._n == 1:
            return sp.S.Zero
        if self._samples is None:
            return deviation(self._problem, self._problem.exact_p, of_every_sample=True)
        found = [each.deviation for each in self._samples]
        return None if None in found else max(each for each in found if each is not None)

    @cached_property
    def interpolating(self) -> bool:
        if OfRisk(self._problem, self._support).interpolating:
            return True
        small = self._n is not None and self._n < len(self._support) and self._samples is not None
        return small and all(each.interpolating for each in self._samples or ())

    @cached_property
    def _samples(self) -> list[OfRisk] | None:
        """All of them, up to their order, if they are few."""
        size, n = len(self._support), 1 if len(self._support) == 1 else self._n
        if n is None or max(size, n) > _FEW or math.comb(size + n - 1, n) > _FEW:
            return None
        return [OfRisk(self._problem, each) for each in combinations_with_replacement(self._support, n)]
