"""From the runs to an estimate and an interval for each side of the claim, and for their difference."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import zip_longest

import numpy as np
import sympy as sp
from sympy.utilities.iterables import sift

from boundkit.arithmetic.allowances import Allowances, Rounded
from boundkit.arithmetic.arrays import FloatArray
from boundkit.arithmetic.intervals import NONNEGATIVE, Enclosure, Interval
from boundkit.binding.instance import Instance
from boundkit.binding.plan import Quantity, Scope
from boundkit.checking.statistics.doubts import fewest_runs, is_clipped
from boundkit.checking.statistics.intervals import Estimate, Runs, Scouted
from boundkit.engines.sampled.nudging import may_branch
from boundkit.engines.sampled.observing import Observations
from boundkit.engines.sampled.rounding import is_nonnegative
from boundkit.notation.structure import is_linear

LHS, RHS, GAP = range(3)


class Sides:
    """Estimates of the left side (0), the right side (1) and their difference (2)."""

    def __init__(
        self, instance: Instance, observed: Sequence[Observations], scouts: Sequence[Observations] = ()
    ) -> None:
        self._instance, self._plan = instance, instance.plan
        self.random: dict[Quantity, Runs] = {}
        self.fewest_runs = 0  # that it takes to give every error
        self._blind: set[Quantity] = set()
        self._estimates = {
            quantity: self._estimate(quantity, scope, _runs(found, scouted, at), found.runs)
            for scope, found, scouted in zip_longest(self._plan.scopes, observed, scouts)
            for at, quantity in enumerate(scope.quantities)
        }
        self._sides, certain = _apart(self._plan.lhs, self._plan.rhs, tuple(each.symbol for each in self._estimates))
        evaluate = Allowances(instance.values)
        self._known = {**instance.values, **{name: evaluate(part) for name, part in certain.items()}}
        self._values = self._evaluate({})
        self._paired = self._pair() if self._is_linear() else [None] * 3

    def value(self, side: int) -> float:
        return _one(self._values[side].value)

    def rounding(self, side: int) -> float:
        return _one(self._values[side].error)

    @property
    def blind(self) -> bool:
        """Whether the runs say nothing of some error."""
        return bool(self._blind)

    @property
    def flat(self) -> bool:
        """Whether some mean has no spread."""
        return any(runs.flat for each, runs in self.random.items() if each.kind == "mean")

    @property
    def lopsided(self) -> bool:
        return any(tail.index > 1 for runs in self.random.values() if not runs.flat for tail in runs.tails)

    def interval(self, side: int, tail: float) -> tuple[float, float]:
        """Each end is wrong with probability about `tail`."""
        # A side that dwarfs the other, or equals it in every run, leaves their difference with no spread.
        if (paired := self._paired[side]) is None or paired.flat:
            share = tail / max(len(self.random), 1)
            return self._enclose({each: self._range(each, share) for each in self._estimates}, side).ends
        found = Interval.around(paired.interval(tail))
        # Another quantity's noise can hide a heavy tail, or a lack of spread, from the paired runs.
        for quantity in self.random:
            mean = self._estimates[quantity].mean
            if (far := self._with_unseen(quantity, Interval(mean, mean), tail)) != Interval(mean, mean):
                shift = self._enclose({quantity: far}, side)
                found += Interval(shift.low - self.value(side), shift.high - self.value(side))
        return (found & self._enclose({each: self._domain(each) for each in self.random}, side)).ends

    def _estimate(self, quantity: Quantity, scope: Scope, runs: Runs, count: int) -> Estimate:
        values, errors = runs.values, runs.errors
        if self._instance.settled(quantity, scope):
            return Estimate(float(values[0]), float(errors[0] + (values.max() - values.min())))
        self.random[quantity] = runs
        if quantity.kind == "worst":
            return Estimate(float(values.max()), float(errors[values.argmax()]))
        if quantity.kind == "mean":
            self.fewest_runs = max(self.fewest_runs, fewest := fewest_runs(self._instance, scope, runs.flat))
            unbounded = runs.flat and (runs.scouts is None or (runs.scouts_agree and is_clipped(quantity.body)))
            if count < fewest or unbounded:
                self._blind.add(quantity)
        return runs.estimate

    def _is_linear(self) -> bool:
        """Whether each run gives both sides, so that their difference can be judged run by run."""
        return (
            len({each.given_sample for each in self.random}) == 1
            and all(each.kind == "mean" for each in self.random)
            and not self._blind
            and _linear_in(self._plan.lhs, self._plan.rhs, tuple(each.symbol for each in self.random))
        )

    def _pair(self) -> list[Runs | None]:
        """Each side and their difference in every run, or None for a side that is not random."""
        some = next(iter(self.random.values()))
        sides = [replace(some, values=value, errors=error) for value, error in self._run_by_run(self.random)]
        if some.scouts:
            scouted = self._run_by_run({each: runs.scouts for each, runs in self.random.items() if runs.scouts})
            chances = some.scouts.chances
            sides = [replace(runs, scouts=Scouted(*found, chances)) for runs, found in zip(sides, scouted, strict=True)]
        return [each if len(each.values) > 1 else None for each in sides]

    def _run_by_run(self, found: Mapping[Quantity, Runs | Scouted]) -> list[tuple[FloatArray, FloatArray]]:
        given = {each: Rounded(at.values[:, None, None], at.errors[:, None, None]) for each, at in found.items()}
        return [(side.value.ravel(), side.error.ravel()) for side in self._evaluate(given)]

    def _evaluate(self, others: dict[Quantity, Rounded]) -> list[Rounded]:
        """With these values for some quantities, and their means for the rest."""
        means = {each: Rounded(np.float64(found.mean), found.rounding) for each, found in self._estimates.items()}
        values = {each.symbol.name: value for each, value in (means | others).items()}
        lhs, rhs = map(Allowances({**self._known, **values}), self._sides)
        return [lhs, rhs, lhs - rhs]

    def _enclose(self, others: dict[Quantity, Interval], side: int) -> Interval:
        """The same for intervals."""
        means = {each: Interval(at.mean - at.rounding, at.mean + at.rounding) for each, at in self._estimates.items()}
        enclose = Enclosure(self._known, {each.symbol.name: span for each, span in (means | others).items()})
        lhs, rhs = self._sides
        return enclose(lhs) - enclose(rhs) if side == GAP else enclose((lhs, rhs)[side])

    def _range(self, quantity: Quantity, tail: float) -> Interval:
        estimate, runs, domain = self._estimates[quantity], self.random.get(quantity), self._domain(quantity)
        if quantity in self._blind:
            return domain
        if runs is None:
            return Interval.around(estimate.interval(tail)) & domain
        if quantity.kind == "mean":
            return self._with_unseen(quantity, Interval.around(runs.interval(tail)), tail)
        found = Interval.around(estimate.interval(tail))
        if quantity.kind == "worst":
            return Interval(found.low) & domain
        unseen = estimate.rounding + runs.unmet(tail)
        return Interval.around([estimate.mean - unseen, estimate.mean + unseen, *found.ends]) & domain

    def _with_unseen(self, quantity: Quantity, found: Interval, tail: float) -> Interval:
        runs, domain = self.random[quantity], self._domain(quantity)
        below, above = runs.unseen(tail, abrupt=is_clipped(quantity.body) or may_branch(self._instance))
        if domain == NONNEGATIVE:  # what no run met is at worst 0
            below = min(below, runs.unmet(tail) * runs.estimate.mean)
        return Interval(found.low - below, found.high + above) & domain

    def _domain(self, quantity: Quantity) -> Interval:
        if quantity.kind == "probability":
            return Interval(0.0, 1.0)
        return NONNEGATIVE if quantity.is_nonnegative(is_nonnegative(self._instance.problem)) else Interval()


def _runs(found: Observations, scouts: Observations | None, at: int) -> Runs:
    total = found.weights.sum()
    scouted = Scouted(scouts.values[at], scouts.errors[at], scouts.weights) if scouts else None
    return Runs(found.values[at], found.errors[at], found.weights / total, found.heaviest / total, scouted)


@lru_cache(maxsize=1024)
def _linear_in(lhs: sp.Expr, rhs: sp.Expr, symbols: tuple[sp.Symbol, ...]) -> bool:
    return all(is_linear(side, lambda part: part.has(*symbols)) for side in (lhs, rhs))


@lru_cache(maxsize=1024)
def _apart(lhs: sp.Expr, rhs: sp.Expr, symbols: tuple[sp.Symbol, ...]) -> tuple[list[sp.Expr], dict[str, sp.Expr]]:
    """The sides with a name for each term and factor that holds no quantity, and those parts by name."""
    parts: dict[str, sp.Expr] = {}

    def named(node: sp.Expr) -> sp.Expr:
        if not node.has(*symbols):
            parts[name := f"#certain {len(parts)}"] = node
            return sp.Symbol(name, real=True)
        if not (node.is_Add or node.is_Mul):
            return node
        random, certain = sift(node.args, lambda each: each.has(*symbols), binary=True)
        joined = [node.func(*certain, evaluate=False)] if certain else []
        return node.func(*map(named, joined + random), evaluate=False)

    return [named(lhs), named(rhs)], parts


def _one(value: FloatArray) -> float:
    return float(value.flat[0])
