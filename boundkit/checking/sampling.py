"""Samples a claim until the runs decide it, and judges the two sides."""

from __future__ import annotations

import math
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from boundkit.checking.intervals import Estimate
from boundkit.checking.result import Side, Verdict
from boundkit.engines.instance import Instance
from boundkit.engines.parallel import run_all
from boundkit.engines.plan import Quantity, Scope, is_linear
from boundkit.engines.sampled import Observations, effort, observe
from boundkit.notation.floats import Allowances, Rounded
from boundkit.notation.operators import w_ref, w_S

# The runs are looked at up to five times, and each look gets a fifth of the error that a verdict may have.
_LOOKS = 5
_HOLDS, _VIOLATED = 0.01 / _LOOKS, 1e-6 / _LOOKS
_FIRST_WORK, _MOST_WORK, _BATCH_WORK, _BATCH_MEMORY = 4e8, 2e10, 5e7, 4e6


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    lhs: Side
    rhs: Side
    runs: int
    reason: str = ""
    more_runs: int | None = None
    tie: bool = False  # no number of runs would help
    hull: Any = None


def sample(
    instance: Instance, runs: int | None, seed: int, workers: int | None, executor: Executor | None
) -> Judgement:
    """Batches have fixed sizes and seeds, so the result does not depend on who runs them."""
    scopes = instance.plan.scopes
    efforts = [effort(instance, scope) for scope in scopes]
    work, memory = sum(each.work for each in efforts) or 1, max((each.memory for each in efforts), default=1)
    work += sum(_minimiser_work(instance, scope) for scope in scopes)
    first = _power_of_two(min(max(_FIRST_WORK / work, 32), 4096))
    batch = _power_of_two(min(_BATCH_WORK / work, _BATCH_MEMORY / memory, first / 4))
    if all(instance.settled(each, scope) for scope in scopes for each in scope.quantities):
        totals = [1]
    elif runs is None:
        totals = [first * 4**look for look in range(_LOOKS) if not look or first * 4**look * work <= _MOST_WORK]
    else:
        totals = [runs]
    parts: list[list[Observations]] = [[] for _ in scopes]
    for done, total in zip([0, *totals], totals, strict=False):
        tasks = [
            (at, min(batch, total - start), (seed, 2 + at, start))
            for at in range(len(scopes))
            for start in range(done, total, batch)
        ]
        for (at, *_), found in zip(tasks, run_all(_observe, instance, tasks, workers, executor), strict=True):
            parts[at].append(found)
        judgement = judge(instance, [*map(Observations.join, parts)])
        if judgement.more_runs is None or (judgement.tie and done):
            break
    return judgement


def _observe(instance: Instance, scope: int, runs: int, seed: tuple[int, ...]) -> Observations:
    return observe(instance, instance.plan.scopes[scope], runs, seed, with_hull=instance.boxed)


def _minimiser_work(instance: Instance, scope: Scope) -> int:
    """Each fresh sample has a minimiser of its own."""
    needed = not scope.given_sample and any(each.body.has(w_S, w_ref) for each in scope.quantities)
    return needed * (500_000 + 30 * len(instance.problem.y) * instance.problem.d**2)


def _power_of_two(size: float) -> int:
    return 1 << max(int(math.log2(size)), 0)


def judge(instance: Instance, observed: list[Observations]) -> Judgement:
    with np.errstate(all="ignore"):
        sides = Sides(instance, observed)
        (lhs, lhs_range), (rhs, rhs_range) = ((sides.value(at), sides.interval(at, _HOLDS)) for at in range(2))
        low, high = sides.interval(2, _VIOLATED)[0], sides.interval(2, _HOLDS)[1]
        drift = sides.interval(2, 0.5)
    runs = max((len(each.weights) for each in observed), default=1)
    hulls = [end for each in observed if each.hull is not None for end in each.hull]
    unsure = Judgement("inconclusive", Side(lhs, *lhs_range), Side(rhs, *rhs_range), runs, hull=hulls)
    if not (math.isfinite(lhs) and math.isfinite(rhs)):
        diverged = any(not np.isfinite(each.values).all() for each in observed)
        return replace(
            unsure, reason="The runs diverged, and overflowed." if diverged else "The bound overflows, or has no value."
        )
    if low > 0:
        return replace(unsure, verdict="violated")
    if high < 0 or (high == 0 and "=" in instance.theorem.claim.rel_op):
        return replace(unsure, verdict="holds")
    if any(each.kind == "worst" for each in sides.random):
        more = 3 * runs if lhs > rhs else None
        return replace(
            unsure,
            reason="A sampled worst case is only a lower bound, and it does not break the claim.",
            more_runs=more,
        )
    if not sides.random or (math.isfinite(high) and drift[0] <= 0 <= drift[1]):
        return replace(unsure, reason="The two sides are equal within rounding.", tie=True)
    if not math.isfinite(high):
        more = max(3 * runs, sides.fewest_runs - runs)
        reason = f"The runs show no spread, or are too few to have met a rare event. {more:,} more might tell."
        return replace(unsure, reason=reason, more_runs=more, tie=runs >= sides.fewest_runs)
    reach = (lhs - rhs - low) if lhs > rhs else (high - lhs + rhs)
    more = max(
        math.ceil(
            runs * min(1.5 * (reach / (lhs - rhs or 1e-300)) ** 2 if abs(lhs - rhs) > 1e-6 * reach else 1e12, 1e12)
        )
        - runs,
        runs,
    )
    return replace(
        unsure, reason=f"The sides are too close for {runs:,} runs. About {more:.2g} more might tell.", more_runs=more
    )


class Sides:
    """Estimates of the left side (0), the right side (1) and their difference (2).

    `trusting` takes runs without spread at their word. That will do to steer a search, and never for a verdict.
    """

    def __init__(self, instance: Instance, observed: list[Observations], trusting: bool = False) -> None:
        self._instance, self._trusting, plan = instance, trusting, instance.plan
        self._estimates: dict[Quantity, Estimate] = {}
        self.random: dict[Quantity, tuple[Observations, int]] = {}
        self.fewest_runs = 0
        for scope, found in zip(plan.scopes, observed, strict=True):
            self.fewest_runs = max(self.fewest_runs, instance.fewest_runs(scope))
            for at, quantity in enumerate(scope.quantities):
                self._estimates[quantity] = self._estimate(quantity, scope, found, at)
        self._values = self._evaluate(
            {each: Rounded(found.mean, found.rounding) for each, found in self._estimates.items()}
        )
        self._paired = self._pair() if self._is_linear() else None

    def _estimate(self, quantity: Quantity, scope: Scope, found: Observations, at: int) -> Estimate:
        values, errors = found.values[at], found.errors[at]
        if self._instance.settled(quantity, scope) or (
            quantity.on_neighbour and not values.any() and self._instance.same_neighbour(scope)
        ):
            return Estimate(float(values[0]), float(errors[0] + np.ptp(values)))
        if quantity.kind == "worst":
            self.random[quantity] = found, at
            return Estimate(float(values.max()), float(errors[values.argmax()]))
        estimate = Estimate.of(values, errors, found.weights)
        if self._trusting and estimate.error == math.inf:
            return replace(estimate, error=0.0)
        if (
            estimate.error == math.inf
            and not self._instance.steps(quantity)
            and not quantity.on_neighbour
            and quantity.kind == "mean"
        ):
            return replace(estimate, error=0.0, rounding=estimate.rounding + np.ptp(values))  # rare rows were planted
        self.random[quantity] = found, at
        return estimate if self._trusting or len(values) >= self.fewest_runs else replace(estimate, error=math.inf)

    def _is_linear(self) -> bool:
        """Whether each run gives both sides, so that their difference can be judged run by run."""
        symbols, plan = [each.symbol for each in self.random], self._instance.plan
        return (
            len({each.given_sample for each in self.random}) == 1
            and all(each.kind == "mean" and self._estimates[each].error < math.inf for each in self.random)
            and all(is_linear(side, lambda part: part.has(*symbols)) for side in (plan.lhs, plan.rhs))
        )

    def _pair(self) -> list[Estimate]:
        values = {each: Rounded(found.mean, found.rounding) for each, found in self._estimates.items()}
        for quantity, (found, at) in self.random.items():
            values[quantity] = Rounded(found.values[at].reshape(-1, 1, 1), found.errors[at].reshape(-1, 1, 1))
        weights = found.weights
        return [
            Estimate.of(np.ravel(side.value), np.ravel(side.error), weights)
            if np.size(side.value) > 1
            else Estimate(_one(side.value), _one(side.error))
            for side in self._evaluate(values)
        ]

    def _evaluate(self, quantities: dict[Quantity, Rounded]) -> list[Rounded]:
        values = {
            each.symbol.name: Rounded(np.float64(1) * found.value, found.error) for each, found in quantities.items()
        }
        evaluate = Allowances({**self._instance.values, **values})
        lhs, rhs = evaluate(self._instance.plan.lhs), evaluate(self._instance.plan.rhs)
        return [lhs, rhs, lhs - rhs]

    def value(self, side: int) -> float:
        return _one(self._values[side].value)

    def interval(self, side: int, tail: float) -> tuple[float, float]:
        if self._paired is not None:
            return self._paired[side].interval(tail)
        # Otherwise every quantity gets an interval of its own, and the arithmetic of the claim is done on those.
        ranges = {each: self._range(each, tail / max(len(self.random), 1)) for each in self._estimates}
        plan = self._instance.plan
        used = [
            each
            for each in ranges
            if any(part.has(each.symbol) for part in ([plan.lhs], [plan.rhs], [plan.lhs, plan.rhs])[side])
        ]
        if not all(math.isfinite(ranges[each][1] - ranges[each][0]) for each in used):
            return -math.inf, math.inf
        balls = {each: Rounded((low + high) / 2, (high - low) / 2) for each, (low, high) in ranges.items()}
        found = self._evaluate(balls)[side]
        low, high = _one(found.value - found.error), _one(found.value + found.error)
        for each in (each for each in used if each.kind == "worst" and each in self.random):
            raised = Rounded(balls[each].value + abs(balls[each].value) + abs(self.value(side)) + 1)
            rises = _one(self._evaluate({**balls, each: raised})[side].value) >= _one(found.value)
            low, high = (low, math.inf) if rises else (-math.inf, high)
        return (low, high) if low <= high else (-math.inf, math.inf)

    def _range(self, quantity: Quantity, tail: float) -> tuple[float, float]:
        estimate = self._estimates[quantity]
        low, high = estimate.interval(tail)
        if quantity.kind != "probability" or quantity not in self.random:
            return low, high
        weights = self.random[quantity][0].weights
        unseen = estimate.rounding - math.log(tail) * weights.max() / weights.sum()  # of an event that no run met
        if estimate.error == math.inf and estimate.mean in (0, 1):
            low = high = estimate.mean
        return max(min(low, estimate.mean - unseen), 0), min(max(high, estimate.mean + unseen), 1)


def _one(value: Any) -> float:
    return float(np.ravel(value)[0])
