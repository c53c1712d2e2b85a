"""The ways from one candidate to the next."""

from __future__ import annotations

import math
from collections.abc import Mapping
from random import Random
from typing import TypeVar

from boundkit.search.space.candidates import Candidate, Space, genome
from boundkit.search.space.families import Family
from boundkit.search.space.scales import Key, Numbers, Scale

T = TypeVar("T")
Direction = Mapping[Key, float]  # the logarithm of a factor for some numbers

N, _LENGTH, _RIDGE, RARITY = ("at", "n"), ("length",), ("ridge",), ("rarity",)
_IN_STEP = 0.35  # how often n and the run grow together
_PACES = (0, 0, 0.5, 0.5, 0.8, 1)  # as a size grows by a factor, the steps shrink by such a power of it


class Moves:
    def __init__(self, space: Space, seed: tuple[int, ...]) -> None:
        self._space, self.random = space, Random(repr(seed))

    def pick(self, options: Mapping[T, float]) -> T:
        return self.random.choices([*options], [*options.values()])[0]

    def drawn(self, family: Family, kept: Numbers | None = None) -> Candidate:
        """With the `kept` numbers, and the others at random."""
        kept, scales = kept or {}, genome(self._space, family).items()
        return Candidate(
            family, {key: on.near(kept[key]) if key in kept else on.at(self.random.random()) for key, on in scales}
        )

    def recast(self, candidate: Candidate, family: Family, keeping: float = 1) -> Candidate:
        """In another family, with this share of the numbers that mean the same there."""
        same_losses, origin = family.shapes == candidate.family.shapes, self._space.origin
        numbers = {**(origin.numbers if origin and family.own else {}), **candidate.numbers}
        kept = (key for key in numbers if (same_losses or key[0] != "loss") and self.random.random() < keeping)
        return self.drawn(family, {key: numbers[key] for key in kept})

    def along(self, candidate: Candidate, direction: Direction, length: float = 1) -> Candidate:
        scales, moved = genome(self._space, candidate.family), {}
        for key, slope in direction.items():
            if times := scales[key].times:
                moved[key] = times(candidate.numbers[key], math.exp(min(max(slope * length, -20), 20)))
        return candidate.having(moved)

    def between(self, first: Candidate, last: Candidate) -> Direction:
        """The change in each number that kept its sign."""
        ratios = {key: each / old for key, each in last.numbers.items() if (old := first.numbers.get(key))}
        return {key: math.log(each) for key, each in ratios.items() if each > 0}

    def _movable(self, candidate: Candidate) -> dict[Key, Scale]:
        """A score sets the idle dials itself."""
        idle = {("at", name) for name in self._space.idle_dials}
        return {key: each for key, each in genome(self._space, candidate.family).items() if key not in idle}

    def _sizes(self, candidate: Candidate) -> dict[Key, float]:
        """Each with how often it should grow. Copies of one example change little."""
        family = candidate.family
        weights = {
            "i": 0.1,
            "columns": 0.2,
            "rarity": 0.5,
            "n": 1 if family.examples > 1 or family.probing or self._space.mentions_n else 0.05,
        }
        return {key: weights.get(str(key[-1]), 2) for key in candidate.sizes}

    def growth(self, candidate: Candidate, by: float, size: Key | None = None) -> Direction:
        """One size grows, with the steps at some pace. n and the run may grow together, as for a number of passes."""
        if not (sizes := self._sizes(candidate)):
            return {}
        size = size or self.pick(sizes)
        direction = self._paced(candidate, by, size, self.random.choice(_PACES))
        if N in sizes and self._space.mentions_n and self.random.random() < _IN_STEP:
            direction[N if size != N else self._longest(candidate, besides=N)] = by
        if N in direction and self._space.constants.anchored and _LENGTH in candidate.numbers:
            direction[_LENGTH] = -by * self.random.choice([0, 0.5, 0.5])  # which keeps μn
        return direction

    def _paced(self, candidate: Candidate, by: float, size: Key, pace: float) -> dict[Key, float]:
        """A bias shows only if the steps shrink as the run grows, and a rare event if its chance does."""
        random, space = self.random, self._space
        reals = [key for key in candidate.numbers if key[0] == "at" and key not in candidate.sizes]
        steps = [key for key in reals if key[1] in space.steps]
        direction = {key: -by * pace for key in steps if size not in (N, RARITY) or random.random() < 0.3}
        others = (key for key in reals if key not in steps)
        direction |= {key: -by for key in others if random.random() < (0.5 if key[1] in space.dials else 0.15)}
        if size != N and _RIDGE in candidate.numbers and not pace and random.random() < 0.6:
            direction[_RIDGE] = -by  # so that the run takes no more time constants than before
        return direction | {size: by}

    def extrapolations(self, candidate: Candidate) -> list[Direction]:
        """The ways in which n and the longest run may grow, alone and together, and one way for any size."""
        if not (sizes := self._sizes(candidate)):
            return []
        longest = self._longest(candidate)
        paces = (0, 0.5, 0.95) if self._space.steps and longest != N else (0,)
        ways = [self._paced(candidate, 1.4, longest, pace) for pace in paces]
        if N in sizes and self._space.mentions_n and longest != N:
            ways = [{N: 2}, *ways, *({**each, N: 1.4} for each in ways[::2])]
            if RARITY in sizes:  # an example that a sample just about misses, and a run that grows as n²
                ways.insert(0, {N: 0.7, RARITY: 0.7, longest: 1.4})
        return [*ways, self.growth(candidate, 1.4)]

    def direction(self, candidate: Candidate) -> Direction:
        """Mostly one number or two. Two that change by the same factor, or by its inverse, follow a ridge."""
        random = self.random
        if random.random() < 0.25:
            return self.growth(candidate, random.choice([0.7, 1.4, 2.8]))
        scales = self._movable(candidate)
        keys = {key: 1 + (key[0] == "at") for key, each in scales.items() if candidate.numbers[key] and each.times}
        size = random.choice([0.1, 0.3, 0.7, 1.5, 3]) * random.uniform(0.7, 1.3)
        count = self.pick({1: 6, 2: 3, 3: 1}) if keys else 0
        return {self.pick(keys): size * random.choice([-1, 1]) for _ in range(count)}

    def kick(self, candidate: Candidate) -> Candidate:
        """One number that is no size, by a large factor."""
        scales, numbers, sizes = self._movable(candidate), candidate.numbers, candidate.sizes
        keys = [key for key, on in scales.items() if numbers[key] and on.times and key not in sizes]
        by = self.random.uniform(1, 9) * self.random.choice([-1, -1, 1])
        return self.along(candidate, {self.random.choice(keys): by} if keys else {})

    def nudge(self, candidate: Candidate) -> Direction:
        """Its longest run grows by a few per cent."""
        return {self._longest(candidate): 0.03} if self._sizes(candidate) else {}

    def _longest(self, candidate: Candidate, besides: Key = ()) -> Key:
        sizes = self._sizes(candidate)
        return max(sizes, key=lambda key: (key != besides, sizes[key], candidate.numbers[key]))

    def jump(self, candidate: Candidate) -> Candidate:
        """To a related family, or to another value of one number: that crosses flat stretches."""
        space, random = self._space, self.random
        scales = {key: each for key, each in self._movable(candidate).items() if len(each.simple) > 1}
        if random.random() < 0.35 or not scales:
            return self.recast(candidate, space.families.relative(candidate.family, self.pick))
        key = self.pick({key: 1 + (key[0] == "at") for key in scales})
        drawn, simple = scales[key].at(random.random()), random.choice(scales[key].simple[:4])
        return candidate.having({key: drawn if random.random() < 0.7 else simple})
