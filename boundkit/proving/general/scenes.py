"""Sample values of the parameters, at which floats tell the search whether it is still on a feasible path."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from flint import fmpq_mpoly

from boundkit import limits
from boundkit.arithmetic.arrays import FloatArray
from boundkit.trusted.general.domain import Bound, Domain
from boundkit.trusted.general.ratios import Ratio

SCENES = 64
_TRIES = 6


def values_at(number: Ratio, points: FloatArray) -> FloatArray:
    """`points` has the ring's variables along its last axis."""
    used = sorted(number.variables)

    def evaluated(polynomial: fmpq_mpoly) -> FloatArray:
        powers = np.array([[int(each[at]) for at in used] for each in polynomial.monoms()], dtype=float)
        monomials = np.prod(points[..., None, used] ** powers.reshape(len(polynomial), len(used)), axis=-1)
        return monomials @ np.array([float(each) for each in polynomial.coeffs()])

    with np.errstate(all="ignore"):
        return evaluated(number.top) / evaluated(number.bottom)


class View:
    """For each scene, a few points of one derivation's domain. They agree on the theorem's own parameters."""

    def __init__(self, points: FloatArray) -> None:
        self.points = points
        self.inside = np.asarray(np.isfinite(points).all(axis=(1, 2)))
        self._values: dict[Ratio, FloatArray] = {}

    def values(self, number: Ratio) -> FloatArray:
        if number not in self._values:
            self._values[number] = values_at(number, self.points)
        return self._values[number]


def views_of(
    shared: Domain,
    own: Sequence[Domain],
    units: frozenset[int],
    usual: Sequence[Ratio],
    size: int,
    random: np.random.Generator,
) -> list[View]:
    """`units` only set a scale, such as α, and stay near 1 where they are free. Most scenes have `usual` ≥ 0."""
    count = SCENES * _TRIES
    points = _filled(shared, np.ones((count, 1, limits.PROOF_SYMBOLS)), frozenset(), units, random)
    found = [_filled(each, points.repeat(size, axis=1), shared.variables, units, random) for each in own]
    met = sum(np.isfinite(each).all(axis=(1, 2)).astype(int) for each in (points, *found))
    met = 4 * met + sum((values_at(each, points[:, 0]) >= 0) | (np.arange(count) % 20 == 19) for each in usual)
    best = np.argsort(-met, kind="stable")[:SCENES]
    return [View(each[best]) for each in found]


def _filled(
    domain: Domain, points: FloatArray, given: frozenset[int], units: frozenset[int], random: np.random.Generator
) -> FloatArray:
    """The points with the other variables drawn, floor by floor. One that leaves the domain gets a NaN."""
    if domain.base is None:
        return points
    points, at = _filled(domain.base, points, given, units, random), domain.variable
    shape = points.shape[:-1]
    low, high = _tightest(domain.lows, points, 1), _tightest(domain.highs, points, -1)
    if at not in given:
        near = 1 / 15 if any(each.strict for each in domain.lows) else 1 / 500
        far = 49 / 50 if any(each.strict for each in domain.highs) else 499 / 500 if domain.highs else 30 / 31
        share = random.uniform(0.1, 0.9, shape)
        at_edge = (np.arange(shape[0])[:, None] % 4 != 0) & (np.arange(shape[1]) < 2)
        share = np.where(at_edge & (random.random(shape) < 0.8), random.choice([near, far], shape), share)
        spread = random.uniform(0.8, 1.25, shape) if at in units else share / (1 - share)
        with np.errstate(invalid="ignore"):
            if domain.lows:
                points[..., at] = low + (share * (high - low) if domain.highs else spread)
            else:
                points[..., at] = high - spread if domain.highs else spread * random.choice([-1, 1], shape)
    points[~((low <= points[..., at]) & (points[..., at] <= high)), at] = np.nan
    return points


def _tightest(bounds: Sequence[Bound], points: FloatArray, side: int) -> FloatArray:
    values = [values_at(each.value, points) * side for each in bounds]
    return np.max([np.full(points.shape[:-1], -np.inf), *values], axis=0) * side
