"""A bound as a function of some of its parameters, and the search for its lowest point."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Mapping

import numpy as np
import sympy as sp

from boundkit.arithmetic.floats import Floats, Real
from boundkit.calculus.bound import Bound
from boundkit.calculus.conditions import Condition, conditions_of
from boundkit.notation.evaluator import needed_names

Point = dict[str, float]
Points = Mapping[str, float | Real]  # many at once

# Where the search ends if no range is given. Floats hold all these integers exactly.
REALS, INTEGERS = (1e-30, 1e30), (1, 1e14)
_OUTSIDE = 1e4  # above the score of every point that meets the conditions
_SCOUTS, _POPULATION, _GENERATIONS, _LINE, _ROUNDS = 20_000, 60, 600, 4_001, 20


class Landscape:
    """Scores points: first by how far they are outside the conditions, and then by the bound."""

    def __init__(self, bound: Bound, ranges: Mapping[str, tuple[float, float]]) -> None:
        self.bound, self.ranges = bound, dict(ranges)
        self.integers = [name for name in ranges if bound.symbols[name].is_integer]
        needs = ((each, set(bound.missing(each.needs))) for each in conditions_of(bound))
        self.conditions = [each for each, names in needs if names and names <= ranges.keys()]

    def within(self, ranges: Mapping[str, tuple[float, float]]) -> Landscape:
        other = copy.copy(self)
        other.ranges = self.ranges | dict(ranges)
        return other

    def value(self, point: Point) -> float:
        with np.errstate(all="ignore"):
            return float(Floats(self.bound.values | point)(self.bound.formula))

    def failing(self, point: Point) -> list[sp.Rel]:
        with np.errstate(all="ignore"):
            return [each.relation for each in self.conditions if _violation(each, Floats(self.bound.values | point))]

    def heights(self, points: Points) -> Real:
        """The bound, or infinity where it is undefined or a condition fails."""
        with np.errstate(all="ignore"):
            value = Floats({**self.bound.values, **points})(self.bound.formula)
        return np.where(self._score(points) < _OUTSIDE, value, np.inf)

    def minimise(self, start: Point | None = None) -> Point:
        """The lowest point found. It is outside the conditions only if no other was found."""
        best = self._polish(self._evolve(self._score, start))
        for _ in range(_ROUNDS):
            # The best real values move with the integers, so each neighbouring integer gets a search of its own.
            moves = [{name: best[name] + step} for name in self.integers for step in (-1, 1) if best[name] < 1e6]
            moves = [move for move in moves for name, x in move.items() if x == np.clip(x, *self.ranges[name])]
            fixed = [{name: ((best | move)[name],) * 2 for name in self.integers} for move in moves]
            found = [self.within(ranges)._evolve(self._score, best) for ranges in fixed]
            better = min([best, *found], key=self._score)
            if better is best:
                break
            best = self._polish(better)
        return best

    def lowest(self, name: str, target: float, start: Point) -> Point:
        """A point with `name` about as low as the target allows. `start` reaches the target."""

        def score(points: Points) -> Real:
            own, goal = self._score(points), _ordered(target)
            return np.where(own <= goal, _ordered(points[name]), _OUTSIDE + own - goal)

        return self._evolve(score, start)

    def slide(self, point: Point, names: Iterable[str]) -> tuple[Point, tuple[str, ...]]:
        """The point, moved to an open end of a range wherever that is as good, and the names so moved."""
        landscape = self
        moved: list[str] = []
        for name in names:
            low, high = self.ranges[name]
            ends = [end for end in (low, high) if end in (REALS[0], REALS[1], -REALS[1], INTEGERS[1], -INTEGERS[1])]
            for end in ends if name in needed_names(self.bound.formula, self.bound.values) else ():
                there, pinned = point | {name: end}, landscape.within({name: (end, end)})
                if name in self.integers and point[name] > 1e9:  # in a valley such as ηt = 1, the others must follow
                    there = pinned._evolve(self._score, there)
                if self._score(there) <= self._score(point) + 1e-12:
                    point, landscape, moved = there, pinned, [*moved, name]
                    break
        return point, tuple(moved)

    def _score(self, points: Points) -> Real:
        shape = np.broadcast_shapes(*map(np.shape, points.values()))
        with np.errstate(all="ignore"):
            floats = Floats({**self.bound.values, **points})
            outside = sum((_violation(each, floats) for each in self.conditions), np.zeros(shape))
            inside = np.nan_to_num(_ordered(floats(self.bound.formula)), nan=_OUTSIDE, posinf=2e3, neginf=-2e3)
        return np.where(outside > 0, 2 * _OUTSIDE + outside, inside)[()]

    def _encode(self, name: str, value: float | tuple[float, float]) -> Real:
        """A coordinate for the search, logarithmic on both sides of 0."""
        return np.arcsinh(np.divide(value, self._unit(name)))

    def _decode(self, name: str, coordinate: Real) -> Real:
        value = np.sinh(coordinate) * self._unit(name)
        return np.clip(np.rint(value) if name in self.integers else value, *self.ranges[name])

    def _unit(self, name: str) -> float:
        low = self.ranges[name][0]
        return low if low > 0 else 1 if name in self.integers else 1e-6

    def _evolve(self, score: Callable[[Points], Real], start: Point | None) -> Point:
        """Differential evolution, from the best of many random points."""
        from scipy.optimize import differential_evolution

        names = [name for name, (low, high) in self.ranges.items() if low < high]

        def points(coordinates: Iterable[Real]) -> Points:
            fixed = {name: low for name, (low, _) in self.ranges.items()}
            return fixed | {name: self._decode(name, row) for name, row in zip(names, coordinates, strict=True)}

        if not names:
            return {name: low for name, (low, _) in self.ranges.items()}
        # A margin around each range, in which values are clipped, lets the search land on its very ends.
        low, high = np.array([self._encode(name, self.ranges[name]) for name in names]).T
        low, high = low - np.minimum(0.5, (high - low) / 10), high + np.minimum(0.5, (high - low) / 10)
        random = np.random.default_rng(0)
        scouts = random.uniform(low, high, (_SCOUTS, len(names)))
        if start is not None:
            scouts[0] = np.clip([self._encode(name, start[name]) for name in names], low, high)
        found = differential_evolution(
            lambda coordinates: score(points(coordinates)),
            list(zip(low, high, strict=True)),
            init=scouts[np.argsort(score(points(scouts.T)))[:_POPULATION]],
            maxiter=_GENERATIONS,
            recombination=0.9,
            tol=0,
            atol=2e-13,
            rng=random,
            polish=False,
            updating="deferred",
            vectorized=True,
        )
        best = {name: float(value) for name, value in points(found.x).items()}
        usable = start is not None and all(a <= start[name] <= b for name, (a, b) in self.ranges.items())
        return start if start is not None and usable and score(start) <= score(best) else best

    def _polish(self, point: Point) -> Point:
        """Scan each parameter by itself: over its whole range, and for an integer over its neighbours."""
        for name, ends in self.ranges.items():
            low, high = self._encode(name, ends)
            line = self._decode(name, np.linspace(low, high, _LINE))
            if name in self.integers:
                line = np.append(line, np.clip(point[name] + np.arange(-_LINE, _LINE), *ends))
            best = point | {name: float(line[np.argmin(self._score(point | {name: line}))])}
            point = min(point, best, key=self._score)
        return point


def _ordered(value: float | Real) -> Real:
    """An increasing function of any float that stays well below `_OUTSIDE`, and keeps 13 digits at every scale."""
    with np.errstate(divide="ignore"):
        return np.sign(value) * np.maximum(np.log(np.abs(value)) + 750, 0)


def _violation(condition: Condition, floats: Floats) -> Real:
    """0 where the condition holds, and otherwise a size that falls towards where it does."""
    holds, left, right = condition.test(floats)
    gap = np.where(holds, 0, 1e-9 + np.nan_to_num(np.abs(_ordered(left) - _ordered(right)), nan=3e3, posinf=3e3))
    return gap if condition.last_step is None else gap.max(axis=0)
