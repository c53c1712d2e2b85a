"""Confidence intervals for a mean, widened for the skew and the heavy tails that the runs show."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from boundkit.arithmetic.arrays import FloatArray

_FEW = 5
_HOPELESS = 3  # an index from which no extrapolation can be trusted
_ENOUGH = 30  # runs that share the mean between them, from which the tail counts as seen


@dataclass(frozen=True)
class Estimate:
    mean: float
    rounding: float  # an allowance that does not shrink with more runs
    error: float = 0.0  # the standard error; infinite if the runs say nothing of it
    skew: float = 0.0  # of the mean
    freedom: float = math.inf

    @staticmethod
    def of(values: FloatArray, rounding: FloatArray, weights: FloatArray) -> Estimate:
        """Runs whose spread is mere rounding may all have missed a rare event, so their error is unknown."""
        shares = weights / weights.sum()
        mean, allowance = float(shares @ values), float(shares @ rounding)
        residuals = shares * (values - mean)
        scale = abs(residuals).max()
        if not np.ptp(values) > 4 * allowance + 1e-15 * abs(mean) or not 0 < scale < math.inf:
            return Estimate(mean, allowance, math.inf)
        second, third, fourth = (float(((residuals / scale) ** power).sum()) for power in (2, 3, 4))
        count = len(values)
        # As many degrees of freedom as a chi-squared variance that is as uncertain: about 2k if k runs carry it all.
        freedom = min(count - 1, 2 / max(fourth / second**2 - 1 / count, 1e-12))
        return Estimate(
            mean, allowance, float(scale) * math.sqrt(second * count / (count - 1)), third / second**1.5, freedom
        )

    def interval(self, tail: float) -> tuple[float, float]:
        """Each end is wrong with probability about `tail`."""
        if self.error in (0, math.inf):
            return self.mean - self.rounding - self.error, self.mean + self.rounding + self.error
        width, normal = -special.stdtrit(self.freedom, tail), special.ndtri(tail)
        lean = self.skew * (2 * normal**2 + 1) / 6  # Cornish and Fisher's term, used only to widen
        below, above = (float(self.rounding + self.error * (width + max(side * lean, 0))) for side in (-1, 1))
        return self.mean - below, self.mean + above


@dataclass(frozen=True)
class Tail:
    """The runs that lie far out on one side.

    Where a few of them carry the mean and fall off like a power law of index k > 1, the mean of N runs goes on growing
    like N^(k − 1). That is so for products of random factors, such as the error of a run that converges linearly.
    """

    index: float = 0.0
    error: float = 0.0  # of the index
    largest: float = 0.0  # one run's share of the mean

    @staticmethod
    def above(values: FloatArray, rounding: FloatArray, weights: FloatArray) -> Tail:
        deviations = values - np.median(values)
        excess = np.sort(np.maximum(deviations, 0) * weights / weights.sum())
        if not (deviations > rounding).any() or not 0 < excess[-1] < math.inf:
            return Tail()
        relative = excess / excess[-1]
        if relative.sum() ** 2 > _ENOUGH * (relative**2).sum():
            return Tail()
        # Of very few runs beyond the median nothing can be told: one at the median then joins them, and k is huge.
        beyond = max(int(np.count_nonzero(excess)) - 1, _FEW)
        count = max(int(min(len(values) / 5, 3 * math.sqrt(len(values)), beyond)), 1)
        logarithms = np.log(np.maximum(relative, 1e-300))
        hill = logarithms[-count:].mean() - logarithms[max(-count - 1, -len(values))]
        # Values that come in a few far-apart levels can tie at the top, but not down to the quartile.
        by_quartile = -logarithms[max(-beyond // 2 - 1, -len(values))] / math.log(beyond / 2 + 1)
        index = float(max(hill, by_quartile))
        return Tail(index, index / math.sqrt(count), float(excess[-1]))

    def reach(self, tail: float) -> float:
        """How much further the mean may lie: what 1/`tail` times as many runs would add, if the law goes on.

        The doubt about the index counts against a refutation, whose `tail` is tiny, and is otherwise forgiven.
        """
        index = self.index + (self.error if tail < 1e-6 else -self.error)
        return self.largest * (tail ** min(1 - index, 0) - 1) if index < _HOPELESS else math.inf
