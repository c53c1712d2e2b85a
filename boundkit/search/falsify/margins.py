"""From a few runs to one number: how far the claim is from failing."""

from __future__ import annotations

import math
import operator
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np
import sympy as sp

from boundkit.arithmetic.allowances import Allowances, Rounded
from boundkit.arithmetic.arrays import BoolArray, FloatArray
from boundkit.arithmetic.floats import Floats
from boundkit.binding.instance import Instance
from boundkit.binding.plan import Plan, Quantity, Scope
from boundkit.engines.sampled.observing import Observations
from boundkit.errors import ConditionError
from boundkit.notation.evaluator import free_names
from boundkit.notation.parameters import t

BLANK = -1.9  # the margin of 0 ≤ 0, which is less of a lead than any noisy ratio
_DIAL = np.array(
    sorted((float(f"{a}e{b}") for a in (1, 1.5, 2, 3, 5, 7) for b in range(-8, 8)), key=lambda x: x + 1 / x)
)
_GROUPS = 8  # of runs, for the jackknife
_CLOSE, _FAR = 0.2, 0.95  # scores that an idle bound may have for that reason alone: if it is sharp, and if not
_RULING = 0.97  # the share of the bound that one term has in its own regime


class Margin(NamedTuple):
    score: float  # (lhs − rhs)/(|lhs| + |rhs|), less its rounding and some standard errors; NaN if there is none
    regime: int  # which term makes up nearly all of the bound, from 1; or 0 if none does
    idle: bool = False  # that term has barely moved since the start, as (1 − ημ)^t at a short step
    dialled: Mapping[str, float] = {}  # the values that it took for the dials
    noise: float = 0  # one standard error of the score, where that is known


class _Event(NamedTuple):
    name: str
    gaps: Rounded  # of each run, as a share of the sides: above 0, it happens
    weights: FloatArray
    regime: int


@lru_cache(maxsize=64)
def watched(plan: Plan) -> list[Scope]:
    """The scopes to observe. An event stands there as the terms of its greater side and its lesser, run by run."""

    def parts(quantity: Quantity) -> list[Quantity]:
        if quantity.kind != "probability":
            return [quantity]
        terms = (*_terms(quantity.body.gts), *_terms(quantity.body.lts))
        return [replace(quantity, kind="worst", body=each) for each in terms]

    return [
        replace(scope, quantities=tuple(part for each in scope.quantities for part in parts(each)))
        for scope in plan.scopes
    ]


def margin(instance: Instance, observed: Sequence[Observations], caution: float, dials: Sequence[str]) -> Margin:
    """From the observations of the `watched` scopes, with `caution` standard errors taken off, at the best `dials`."""
    estimates, events = {}, []
    for scope, found in zip(instance.plan.scopes, observed, strict=True):
        rows = map(Rounded, found.values, found.errors)
        for quantity in scope.quantities:
            if quantity.kind == "probability":
                greater, lesser = (
                    [next(rows) for _ in _terms(each)] for each in (quantity.body.gts, quantity.body.lts)
                )
                gaps, regime = _relative(_total(greater), _total(lesser)), _regime(max(lesser, greater, key=len))
                events.append(_Event(quantity.symbol.name, gaps, found.weights, regime))
                runs = Rounded(np.heaviside(gaps.value, float("=" in quantity.body.rel_op)))
            else:
                runs = next(rows)
            estimates[quantity.symbol.name] = _estimates(quantity, runs, found.weights)
    if len(events) == 1:
        return Margin(_smoothed(instance, estimates, events[0], caution), events[0].regime)
    dialled = _dialled(instance, estimates, dials)
    evaluate = Allowances({**instance.values, **dialled, **estimates})
    lhs, terms = evaluate(instance.plan.lhs), [*map(evaluate, _terms(instance.plan.rhs))]
    gap = lhs - (rhs := _total(terms))
    size, noise = abs(lhs.value.flat[0]) + abs(rhs.value.flat[0]), _noise(lhs.value, rhs.value)
    score = np.maximum((gap.value.flat[0] - gap.error.flat[0] - caution * noise) / size, BLANK) if size else BLANK
    idle = score > -_FAR and _is_idle(instance, evaluate, terms, 0.7 if score > -_CLOSE else 1)
    return Margin(float(score), _regime(terms), idle, dialled, float(noise / size) if size else 0)


def _noise(lhs: FloatArray, rhs: FloatArray) -> float:
    """One standard error of the gap, from the jackknife's estimates.

    The right side's counts in proportion to the ratio. In full it would drown a small left side, and so the slope.
    """
    left, right = abs(lhs.flat[0]), abs(rhs.flat[0])
    gaps = np.ravel(lhs - rhs * (left / right if left < right else 1))
    return float(gaps[1:].std()) * math.sqrt(len(gaps) - 2) if len(gaps) > 2 else 0


def _dialled(instance: Instance, estimates: Mapping[str, Rounded], dials: Sequence[str]) -> dict[str, float]:
    """Each in turn where the claim is nearest to failing, or the nearest to 1 that does almost as well."""
    means, found = {name: each.value.flat[0] for name, each in estimates.items()}, dict[str, float]()
    for name in dials:
        evaluate = Floats({**instance.values, **means, **found, name: _DIAL})
        lhs, rhs = evaluate(instance.plan.lhs), evaluate(instance.plan.rhs)
        scores = np.nan_to_num(1 + (lhs - rhs) / (abs(lhs) + abs(rhs)), nan=0.0)
        found[name] = float(_DIAL[np.argmax(scores >= 0.995 * scores.max())])
    return found


def _is_idle(instance: Instance, evaluate: Allowances, terms: Sequence[Rounded], least: float) -> bool:
    """Whether the largest term started at most a little above where it is, and at `least` this share of that."""
    sizes = [each.value.flat[0] for each in terms]
    now, formula = max(sizes), _terms(instance.plan.rhs)[np.argmax(sizes)]
    names = free_names(formula)
    if t.name in names and not any(instance.steps(q) for q in instance.plan.quantities if q.symbol.name in names):
        with suppress(ConditionError):
            return bool(least <= evaluate.at({t.name: 0.0}, formula).value.flat[0] / now < 1.4)
    return False


@lru_cache(maxsize=256)
def _terms(side: sp.Expr) -> list[sp.Expr]:
    """What it is the sum of, with a common factor multiplied in."""
    factors = sp.Mul.make_args(side)
    sums = [each for each in factors if each.is_Add and not any(term.is_number for term in each.args)]
    if len(factors) == 1 or len(sums) != 1:
        return [*sp.Add.make_args(side)]
    return [sp.Mul(term, *(each for each in factors if each is not sums[0])) for term in sums[0].args]


def _total(terms: Sequence[Rounded]) -> Rounded:
    return reduce(operator.add, terms)


def _regime(terms: Sequence[Rounded]) -> int:
    sizes = [abs(each.value.flat[0]) for each in terms]
    return 1 + sizes.index(max(sizes)) if len(sizes) > 1 and max(sizes) > _RULING * sum(sizes) else 0


def _estimates(quantity: Quantity, runs: Rounded, weights: FloatArray) -> Rounded:
    """From all the runs, and then without each group in turn."""
    if quantity.kind == "worst" or len(weights) == 1:
        return Rounded(runs.value.max(), runs.error.max())
    firsts = np.arange(groups := min(_GROUPS, len(weights))) * len(weights) // groups
    sums, shares = (np.concatenate([[0], np.add.reduceat(each, firsts)]) for each in (runs.value * weights, weights))
    means = (sums.sum() - sums) / (shares.sum() - shares)
    error = ((runs.error + 1e-14 * abs(runs.value)) * weights).sum() / shares.sum()
    return Rounded(means[:, None, None], error)


def _relative(greater: Rounded, lesser: Rounded) -> Rounded:
    gap, size = greater - lesser, abs(greater.value) + abs(lesser.value) + 1e-300
    return Rounded(gap.value / size, gap.error / size)


def _smoothed(instance: Instance, estimates: Mapping[str, Rounded], event: _Event, caution: float) -> float:
    """A probability is mostly 0 or 1, and has no slope. So this is the margin of the event itself, at a quantile.

    It is the quantile at which just enough runs would lie on the wrong side to break the claim.
    """
    means = {name: Rounded(each.value.flat[0], each.error.flat[0]) for name, each in estimates.items()}

    def breaks(chances: FloatArray) -> BoolArray:
        evaluate = Allowances({**instance.values, **means, event.name: Rounded(chances[:, None, None])})
        gap = evaluate(instance.plan.lhs) - evaluate(instance.plan.rhs)
        return np.broadcast_to(np.ravel(gap.value > gap.error), len(chances))

    never, always = breaks(np.array([0.0, 1.0]))
    if never == always:
        return 1.0 if always else BLANK
    margins = np.maximum((1 if always else -1) * event.gaps.value - event.gaps.error, -1)
    order = np.argsort(-margins)
    weights = event.weights[order] / event.weights.sum()
    shares = np.cumsum(weights)
    surely = np.maximum(shares - caution * np.sqrt(np.cumsum(weights**2) * abs(1 - shares)), 0)
    enough = breaks(surely if always else 1 - surely)
    return float(margins[order[enough.argmax() if enough.any() else -1]]) or BLANK
