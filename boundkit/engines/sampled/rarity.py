"""Which rows and coordinates are rare or outsized, as far as the problem tells before any run."""

from __future__ import annotations

import threading
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array

from boundkit.arithmetic.arrays import FloatArray
from boundkit.binding.instance import Instance
from boundkit.binding.plan import Scope
from boundkit.problems.measures import bends
from boundkit.problems.problem import Problem

RARE = 10  # an outcome is planted if that makes it this many times as likely


class Sizes(NamedTuple):
    """Rough measures of what each can do to a run, by (measure, row) and by (measure, coordinate)."""

    rows: FloatArray
    coordinates: FloatArray


@dataclass(frozen=True)
class Rarity:
    """Outcomes with the chances `p`. Each of `ratios` is a measure of their size, over its mean."""

    p: FloatArray
    ratios: FloatArray

    @staticmethod
    def of(p: FloatArray, sizes: FloatArray) -> Rarity:
        scarcity = np.divide(1, p * np.count_nonzero(p), out=np.zeros(len(p)), where=p > 0)
        return Rarity(
            p, np.array([scarcity, *(size * (p > 0) / (p @ size) for size in sizes if 0 < p @ size < np.inf)])
        )

    @property
    def tilt(self) -> FloatArray:
        """How much likelier each outcome is when one is planted."""
        return self.ratios.mean(axis=0)

    @property
    def decisive_chance(self) -> float | None:
        """The chance of the outsized outcome that matters most, if such outcomes outweigh all the others."""
        shares = self.p * self.ratios * (self.ratios > RARE / 2)
        return float(self.p[shares.max(axis=0).argmax()]) if shares.sum(axis=1).max() > 0.5 else None


def row_chances(instance: Instance, scope: Scope) -> FloatArray:
    """The chance of each row when a step draws an example."""
    if not scope.given_sample or instance.sample is None:
        return instance.problem.p
    return np.bincount(instance.sample, minlength=instance.problem.size) / len(instance.sample)


def rare_rows(problem: Problem, p: FloatArray) -> Rarity | None:
    """The rows under these chances, unless none is rare."""
    return None if p[p > 0].min() * RARE >= 1 else _if_rare(Rarity.of(p, sizes_of(problem).rows))


def rare_coordinates(problem: Problem) -> Rarity | None:
    """The coordinates, unless none is outsized."""
    d = problem.d
    return None if d <= RARE else _if_rare(Rarity.of(np.full(d, 1 / d), sizes_of(problem).coordinates))


def _if_rare(rarity: Rarity) -> Rarity | None:
    return rarity if rarity.ratios.max() > RARE else None


def slopes_at_start(problem: Problem) -> FloatArray:
    """The weighted slope of each term's loss."""
    return bends(problem.data, np.arange(len(problem.y)), problem.matrix @ problem.start)[0] * problem.data.scales


_sizes: WeakKeyDictionary[Problem, Sizes] = WeakKeyDictionary()
_measuring = threading.Lock()  # a large problem has no room for every thread to do it


def sizes_of(problem: Problem) -> Sizes:
    """Curvatures, losses and gradients at the start. An example whose gradient stands apart is outsized too."""
    with _measuring:
        return _sizes.get(problem) or _sizes.setdefault(problem, _measured(problem))


def _measured(problem: Problem) -> Sizes:
    data, magnitudes = problem.data, problem.magnitudes
    owner = np.repeat(np.arange(problem.size), np.diff(data.first))  # the example of each term
    with np.errstate(all="ignore"):
        if isinstance(rows := problem.matrix, np.ndarray):
            matrix = entries = _scaled(rows)
        else:
            matrix = csr_array((_scaled(data.entries), rows.indices, rows.indptr), shape=rows.shape)
            entries = matrix.data
        slopes, p = _scaled(slopes_at_start(problem)), problem.p[owner]
        mean = (p * slopes) @ matrix
        along = slopes * (matrix @ mean)
        entries **= 2  # in place: a large problem has no room for more copies of its entries
        apart = np.bincount(owner, slopes**2 * (matrix @ np.ones(problem.d)) - 2 * along, problem.size) + mean @ mean
        by_row = [*magnitudes, abs(apart) + 1e-12 * (mean @ mean)]
        by_column = [p @ matrix, (p * slopes**2) @ matrix]
    return Sizes(np.array(by_row), np.array([*by_column, _scaled(problem.start) ** 2]))


def _scaled(numbers: FloatArray) -> FloatArray:
    """At most 1 in size, so that their squares stay in range."""
    return numbers / (max(numbers.max(initial=0), -numbers.min(initial=0)) or 1)
