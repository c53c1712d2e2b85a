"""Confidence intervals for a mean, widened for skew, for heavy tails, and for what the runs may have missed.

Every `tail` is the chance with which one end may be wrong. Every pair is (below, above).
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from boundkit.arithmetic.arrays import FloatArray

STRICT = 1e-6  # a smaller tail is that of a refutation, and every doubt counts against one
_FEW = 5
_HOPELESS = 3  # an index from which no power law can be trusted
_ENOUGH = 30  # runs that share the mean between them, from which the tail counts as seen
_DISTRUST, _DISTRUST_IF_FLAT = 16, 1024  # by how much the scouts may understate a chance
_FARTHER = 1.0, 5.0  # than the farthest run, a missed one may lie: with scouts, and with none to look
_LARGEST = float(np.finfo(float).max)


@dataclass(frozen=True)
class Scouted:
    """One number in each scout, and about how likely a run like that is."""

    values: FloatArray
    errors: FloatArray
    chances: FloatArray


@dataclass(frozen=True)
class Estimate:
    mean: float
    rounding: float  # an allowance that does not shrink with more runs
    error: float = 0.0  # the standard error; infinite if the runs say nothing of it
    skew: float = 0.0  # of the mean
    freedom: float = math.inf

    def interval(self, tail: float) -> tuple[float, float]:
        below, above = (self.rounding + each for each in self.margins(tail))
        return self.mean - below, self.mean + above

    def margins(self, tail: float) -> tuple[float, float]:
        """Student's, with Cornish and Fisher's term for the skew where it widens them."""
        if self.error in (0, math.inf):
            return self.error, self.error
        width, normal = -special.stdtrit(self.freedom, tail), special.ndtri(tail)
        lean = self.skew * (2 * normal**2 + 1) / 6
        return float(self.error * (width + max(-lean, 0))), float(self.error * (width + max(lean, 0)))


@dataclass(frozen=True)
class Runs:
    """One number in every run. `shares` add up to 1, and `heaviest` is the largest share of a single run."""

    values: FloatArray
    errors: FloatArray
    shares: FloatArray
    heaviest: float
    scouts: Scouted | None = None

    @cached_property
    def estimate(self) -> Estimate:
        mean, count = float(self.shares @ self.values), len(self.values)
        rounding = float(self.shares @ (self.errors + 2.0**-48 * abs(self.values)))
        residuals = self.shares * (self.values - mean)
        if not 0 < (scale := abs(residuals).max()) < math.inf or count == 1:
            return Estimate(mean, rounding, 0.0 if scale == 0 else math.inf)
        squares = (scaled := residuals / scale) ** 2
        second, third, fourth = float(squares.sum()), float(squares @ scaled), float(squares @ squares)
        # As many degrees of freedom as a chi-squared variance that is as uncertain: about 2k if k runs carry it all.
        freedom = min(count - 1, 2 / max(fourth / second**2 - 1 / count, 1e-12))
        error = float(scale) * math.sqrt(second * count / (count - 1))
        return Estimate(mean, rounding, error, third / second**1.5, freedom)

    @cached_property
    def flat(self) -> bool:
        """Whether their spread is mere rounding."""
        return not self.values.max() - self.values.min() > 4 * self.estimate.rounding

    @cached_property
    def tails(self) -> list[Tail]:
        return [Tail.above(side * self.values, self.errors, self.shares) for side in (-1, 1)]

    @property
    def scouts_agree(self) -> bool:
        """Whether no scout differs from the runs."""
        return self.scouts is not None and not self._excess.any()

    def unmet(self, tail: float) -> float:
        """The largest chance that an event may have which no run met."""
        return min(-math.log(tail) * self.heaviest, 1.0)

    def interval(self, tail: float) -> tuple[float, float]:
        """The estimate's, with room for such an event somewhat beyond the farthest run, or where a scout met one."""
        mean, rounding = self.estimate.mean, self.estimate.rounding
        residuals = self.shares * (self.values - mean)
        missed = np.array([-residuals.min(), residuals.max()]) * -math.log(tail) * _FARTHER[self.scouts is None]
        below, above = rounding + np.hypot(self.estimate.margins(tail), missed + self._scouted(tail, _DISTRUST))
        return mean - float(below), mean + float(above)

    def unseen(self, tail: float, abrupt: bool) -> tuple[float, float]:
        """How much further the mean may lie if the runs are flat or their tails heavy.

        Of a number that is `abrupt` in the choices, the scouts show what can happen but not how often.
        """
        if self.flat:
            below, above = self._scouted(tail, math.inf if abrupt or tail < STRICT else _DISTRUST_IF_FLAT)
        elif self.scouts is None or tail < STRICT:
            below, above = (each.reach(tail) if each.index < _HOPELESS else math.inf for each in self.tails)
        else:
            at_most = 2 * self.unmet(tail) * (self._excess.max(axis=1) + np.ptp(self.values))
            below, above = np.minimum([each.reach(tail) for each in self.tails], at_most)
        return float(below), float(above)

    def _scouted(self, tail: float, distrust: float) -> FloatArray:
        """The most that events like one of the scouts add to the mean."""
        if self.scouts is None:
            return np.zeros(2)
        return (np.fmin(distrust * self.scouts.chances, self.unmet(tail)) * self._excess).max(axis=1)

    @cached_property
    def _excess(self) -> FloatArray:
        """By (side, scout), how far it lies beyond all the runs. One that overflows is as far as floats go."""
        assert self.scouts is not None
        values, errors = self.scouts.values, np.nan_to_num(self.scouts.errors, nan=0, posinf=0) + self.estimate.rounding
        beyond = np.array([self.values.min() - values, values - self.values.max()]) - errors
        return np.nan_to_num(np.maximum(beyond, 0), nan=_LARGEST)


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
    def above(values: FloatArray, rounding: FloatArray, shares: FloatArray) -> Tail:
        deviations = values - np.median(values)
        excess = np.sort(np.maximum(deviations, 0) * shares)
        if not (deviations > rounding).any() or not 0 < excess[-1] < math.inf:
            return Tail()
        relative = excess / excess[-1]
        if relative.sum() ** 2 > _ENOUGH * (relative**2).sum():
            return Tail()
        # Of very few runs beyond the median nothing can be told: one at the median then joins them, and k is large.
        beyond = max(int(np.count_nonzero(excess)) - 1, _FEW)
        count = max(int(min(len(values) / 5, 3 * math.sqrt(len(values)), beyond)), 1)
        logarithms = np.log(np.maximum(relative, max(np.median(rounding * shares) / excess[-1], 1e-300)))
        hill = logarithms[-count:].mean() - logarithms[max(-count - 1, -len(values))]
        # Values that come in a few far-apart levels can tie at the top, but not down to the quartile.
        by_quartile = -logarithms[max(-beyond // 2 - 1, -len(values))] / math.log(beyond / 2 + 1)
        index = float(max(hill, by_quartile, 0))
        return Tail(index, index / math.sqrt(count), float(excess[-1]))

    def reach(self, tail: float) -> float:
        """What 1/`tail` times as many runs would add to the mean. Past an index of 2 it grows as for a lognormal."""
        index = self.index + (self.error if tail < STRICT else -self.error)
        return self.largest * float(np.expm1(-math.log(tail) * max(index - 1, 0) + 3 * max(index - 2, 0) ** 2))
