"""From the runs to an estimate and an interval for each side of the claim, and for their difference."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import sympy as sp

from boundkit.arithmetic.arrays import FloatArray
from boundkit.arithmetic.floats import Allowances, Rounded
from boundkit.arithmetic.intervals import NONNEGATIVE, Enclosure, Interval
from boundkit.binding.instance import Instance
from boundkit.binding.plan import Quantity, Scope, is_linear
from boundkit.checking.statistics.intervals import Estimate, Tail
from boundkit.engines.sampled.observing import Observations
from boundkit.methods.draws import Chance, Example

LHS, RHS, GAP = range(3)
_FEWEST_RUNS = 8
_MEETINGS = 5  # how often the runs should meet the rarest choice, on average


@dataclass(frozen=True)
class _Runs:
    """One quantity in every run."""

    values: FloatArray
    errors: FloatArray
    weights: FloatArray

    def unmet(self, tail: float) -> float:
        """The largest chance that an event may have which no run met."""
        return float(-math.log(tail) * self.weights.max() / self.weights.sum())

    @cached_property
    def tails(self) -> list[Tail]:
        """The lower and the upper."""
        return [Tail.above(side * self.values, self.errors, self.weights) for side in (-1, 1)]


class Sides:
    """Estimates of the left side (0), the right side (1) and their difference (2).

    `trusting` takes the runs at their word, however few, alike or lopsided. That will do to steer a search, and never
    for a verdict.
    """

    def __init__(self, instance: Instance, observed: list[Observations], trusting: bool = False) -> None:
        self._instance, self._plan, self._trusting = instance, instance.plan, trusting
        self.fewest_runs = (
            0 if trusting else max((_fewest_runs(instance, each) for each in self._plan.scopes), default=0)
        )
        self.random: dict[Quantity, _Runs] = {}
        self._estimates = {
            quantity: self._estimate(quantity, scope, _Runs(found.values[at], found.errors[at], found.weights))
            for scope, found in zip(self._plan.scopes, observed, strict=True)
            for at, quantity in enumerate(scope.quantities)
        }
        self._values = self._evaluate({})
        self._paired = self._pair() if self._is_linear() else None

    def value(self, side: int) -> float:
        return _one(self._values[side].value)

    def rounding(self, side: int) -> float:
        return _one(self._values[side].error)

    @property
    def blind(self) -> bool:
        """Whether the runs say nothing of some error."""
        return any(each.error == math.inf for each in (*self._estimates.values(), *(self._paired or ())[GAP:]))

    @property
    def lopsided(self) -> bool:
        return any(tail.index > 1 for runs in self.random.values() for tail in runs.tails)

    def interval(self, side: int, tail: float) -> tuple[float, float]:
        """Each end is wrong with probability about `tail`."""
        # A side that dwarfs the other, or equals it in every run, leaves their difference with no spread.
        if self._paired is None or self._paired[side].error == math.inf:
            share = tail / max(len(self.random), 1)
            return self._enclose({each: self._range(each, share) for each in self._estimates}, side).ends
        found = Interval(*self._paired[side].interval(tail))
        if self._trusting:
            return found.ends
        # Another quantity's noise can hide a heavy tail from the paired runs.
        for quantity in self.random:
            mean = self._estimates[quantity].mean
            if (far := self._with_tails(quantity, Interval(mean, mean), tail)) != Interval(mean, mean):
                shift = self._enclose({quantity: far}, side)
                found += Interval(shift.low - self.value(side), shift.high - self.value(side))
        return (found & self._enclose({each: self._domain(each) for each in self.random}, side)).ends

    def _estimate(self, quantity: Quantity, scope: Scope, runs: _Runs) -> Estimate:
        values, errors = runs.values, runs.errors
        if self._instance.settled(quantity, scope):
            return Estimate(float(values[0]), float(errors[0] + np.ptp(values)))
        if quantity.kind == "worst":
            estimate = Estimate(float(values.max()), float(errors[values.argmax()]))
        else:
            estimate = Estimate.of(values, errors, runs.weights)
            if self._trusting and estimate.error == math.inf:
                return replace(estimate, error=0.0)
            if len(values) < self.fewest_runs:
                estimate = replace(estimate, error=math.inf)
        self.random[quantity] = runs
        return estimate

    def _is_linear(self) -> bool:
        """Whether each run gives both sides, so that their difference can be judged run by run."""
        return (
            len({each.given_sample for each in self.random}) == 1
            and all(each.kind == "mean" and self._estimates[each].error < math.inf for each in self.random)
            and _linear_in(self._plan.lhs, self._plan.rhs, tuple(each.symbol for each in self.random))
        )

    def _pair(self) -> list[Estimate]:
        weights = next(iter(self.random.values())).weights
        by_run = {
            each: Rounded(runs.values[:, None, None], runs.errors[:, None, None]) for each, runs in self.random.items()
        }
        return [
            Estimate.of(np.ravel(side.value), np.ravel(side.error), weights)
            if np.size(side.value) > 1
            else Estimate(_one(side.value), _one(side.error))
            for side in self._evaluate(by_run)
        ]

    def _evaluate(self, others: dict[Quantity, Rounded]) -> list[Rounded]:
        """With these values for some quantities, and their means for the rest."""
        means = {each: Rounded(np.float64(found.mean), found.rounding) for each, found in self._estimates.items()}
        values = {each.symbol.name: value for each, value in (means | others).items()}
        evaluate = Allowances({**self._instance.values, **values})
        lhs, rhs = evaluate(self._plan.lhs), evaluate(self._plan.rhs)
        return [lhs, rhs, lhs - rhs]

    def _enclose(self, others: dict[Quantity, Interval], side: int) -> Interval:
        """The same for intervals."""
        means = {each: Interval(at.mean - at.rounding, at.mean + at.rounding) for each, at in self._estimates.items()}
        enclose = Enclosure(self._instance.values, {each.symbol.name: span for each, span in (means | others).items()})
        lhs, rhs = self._plan.lhs, self._plan.rhs
        return enclose(lhs) - enclose(rhs) if side == GAP else enclose((lhs, rhs)[side])

    def _range(self, quantity: Quantity, tail: float) -> Interval:
        estimate = self._estimates[quantity]
        found = Interval.around(estimate.interval(tail))
        if quantity not in self.random or (self._trusting and quantity.kind != "probability"):
            return found & self._domain(quantity)
        if quantity.kind == "worst":
            return Interval(found.low) & self._domain(quantity)
        if quantity.kind == "mean":
            return self._with_tails(quantity, found, tail)
        runs = self.random[quantity]
        unseen = estimate.rounding + runs.unmet(tail)
        ends = found.ends if np.ptp(runs.values) else ()
        return Interval.around([estimate.mean - unseen, estimate.mean + unseen, *ends]) & self._domain(quantity)

    def _with_tails(self, quantity: Quantity, found: Interval, tail: float) -> Interval:
        runs, domain = self.random[quantity], self._domain(quantity)
        below, above = (each.reach(tail) for each in runs.tails)
        if domain == NONNEGATIVE:  # what no run met is at worst 0
            below = min(below, runs.unmet(tail) * self._estimates[quantity].mean)
        return Interval(found.low - below, found.high + above) & domain

    def _domain(self, quantity: Quantity) -> Interval:
        if quantity.kind == "probability":
            return Interval(0.0, 1.0)
        return NONNEGATIVE if quantity.is_nonnegative(self._instance.problem.constants.nonnegative) else Interval()


def _fewest_runs(instance: Instance, scope: Scope) -> int:
    """How many runs it takes to meet every coordinate and every row that could decide the result."""
    odds = [0.0]
    for draw in instance.procedure.first_draws:
        if isinstance(draw, Example):
            odds.append(_odds_of_rarest_row(instance, scope))
        else:
            odds.append(float(draw.one_in if isinstance(draw, Chance) else draw.size))
    steps = instance.horizon(scope)
    return max(int(_MEETINGS * max(filter(math.isfinite, odds)) / steps) if steps else 0, _FEWEST_RUNS)


def _odds_of_rarest_row(instance: Instance, scope: Scope) -> float:
    """One in how many draws meets it. The replaced example does not count, for half of the runs are made to draw it."""
    if scope.given_sample:
        if instance.sample is None or all(each.is_drift or not each.points for each in scope.quantities):
            return 1
        counts = np.bincount(instance.sample)
        return float(instance.n / counts[counts > 0].min())
    p = instance.problem.p[instance.problem.p > 0]
    outsized = any(size.max() > 10 * (instance.problem.p @ size) for size in instance.problem.magnitudes)
    if not outsized and p.min() * len(p) > 0.1:
        return 1
    return float(min(1 / p.min(), 6 * len(p) * instance.n))  # at least one run in 6·len(p) has it planted


@lru_cache(maxsize=1024)
def _linear_in(lhs: sp.Expr, rhs: sp.Expr, symbols: tuple[sp.Symbol, ...]) -> bool:
    return all(is_linear(side, lambda part: part.has(*symbols)) for side in (lhs, rhs))


def _one(value: FloatArray) -> float:
    return float(np.ravel(value)[0])
