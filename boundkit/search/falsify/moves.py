"""How candidates are drawn, and the ways from one to the next."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from random import Random
from typing import TypeVar

from boundkit.notation.parameters import d, j
from boundkit.notation.parsing import read_value
from boundkit.search.space.candidates import Candidate, Space, genome, is_size
from boundkit.search.space.families import AS_GIVEN, Family
from boundkit.search.space.scales import Key, Number, Numbers, Scale, short

T = TypeVar("T")
Direction = Mapping[Key, float]  # the logarithm of a factor for some numbers

_N, _LENGTH, _RIDGE, _RARITY = ("at", "n"), ("length",), ("ridge",), ("rarity",)
_IN_STEP = 0.35  # how often n and the run grow together, as for a fixed number of passes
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

    def fresh(self) -> Candidate:
        space, random = self._space, self.random
        if space.origin and random.random() < 0.5:
            return self._grown(self.at_origin(keeping=random.random()))
        return self._grown(self.drawn(space.families.draw(self.pick)))

    def swept(self, candidate: Candidate) -> Candidate:
        """The same problem, with its parameters drawn afresh."""
        kept = {key: each for key, each in candidate.numbers.items() if key[0] != "at" or self.random.random() < 0.2}
        return self._grown(self.drawn(candidate.family, kept))

    def surveyed(self, candidate: Candidate) -> Candidate:
        """Another problem, with the same parameters."""
        kept = {key: each for key, each in candidate.numbers.items() if key[0] == "at"}
        other = self.drawn(self._space.families.draw(self.pick), kept)
        is_slow = all(kept["at", name] < 0.1 for name in self._space.steps)
        return self._slowed(other) if is_slow and self.random.random() < 0.5 else other

    def tamed(self, candidate: Candidate) -> Candidate:
        """One like it that exact arithmetic may reach. Runs mostly merge at the longest step."""
        space, random = self._space, self.random
        alone = not (space.samples.given or space.families.paired) and random.random() < 0.6  # then n costs nothing
        family = candidate.family.tamed(alone)
        if not (space.samples.given or space.families.by_coordinate):  # every sample is enumerated
            family = family.having(
                d=1 if random.random() < 0.7 else family.d, examples=min(family.examples, 2), probing=0
            )
        tame = self.recast(candidate, family, keeping=random.uniform(0.5, 1))
        longest: dict[Key, Number] = {("at", name): 1000 for name in space.steps if space.is_limited(name)}
        sizes = (key for key in self._sizes(tame) if key[-1] != "n" or not (alone or space.samples.given))
        return self._dialled(tame.having({key: min(tame.numbers[key], 24) for key in sizes} | longest))

    def _grown(self, candidate: Candidate) -> Candidate:
        """Its sizes are small. Mostly one of them, or two, become up to thousands. Terms in 1/n hide a lot."""
        random = self.random
        if _N in self._sizes(candidate) and self._space.mentions_n and random.random() < 0.35:
            candidate = self.along(candidate, {_N: random.triangular(2, 10, 7)})
        for _ in range(self.pick({0: 7, 1: 10, 2: 3})):
            if sizes := self._sizes(candidate):
                size, large = self.pick(sizes), random.triangular(3, 9, 8.5)
                by = large - math.log(max(candidate.numbers[size], 1))
                candidate = self.along(candidate, self.growth(candidate, max(by, 0), size))
        return self._dialled(self._slowed(candidate) if random.random() < 0.25 else candidate)

    def _slowed(self, candidate: Candidate) -> Candidate:
        """With the shortest steps at which a long run still converges. There a bias stands out from the noise."""
        steps = math.prod(candidate.numbers[key] for key, weight in self._sizes(candidate).items() if weight > 1)
        size = short(math.exp(self.random.uniform(2, 4.5)) / max(steps, 1), 2)
        return candidate.having({("at", name): size for name in self._space.steps if steps > 200})

    def _dialled(self, candidate: Candidate) -> Candidate:
        """A proof mostly sets a free constant to about 1/t or 1/n."""
        for key in (("at", name) for name in self._space.dials if name not in self._space.idle_dials):
            if (sizes := self._sizes(candidate)) and candidate.numbers[key] > 0 and self.random.random() < 0.6:
                number = max(candidate.numbers[self.pick(sizes)], 1) * self.random.uniform(0.7, 3)
                candidate = self.along(candidate, {key: -math.log(number * candidate.numbers[key])})
        return candidate

    def at_origin(self, keeping: float = 1) -> Candidate:
        """The user's problem, with this share of the values that came with it."""
        space, origin = self._space, self._space.origin
        assert origin is not None
        problem, values = origin.problem, {"n": float(origin.problem.size)}
        numbers: dict[Key, Number] = {("inherited",): 1}
        for name, given in origin.at.items():
            read = read_value(given, {**space.theorem.parameters, "d": d, "j": j})
            members = [float(each) for each in (read if isinstance(read, tuple) else [read]) if each.is_number]
            if name not in space.theorem.parameters:  # a free point
                numbers |= {(name, at): Fraction(str(each)) for at, each in enumerate(members)}
            elif members:
                values[name] = max(members)
        numbers |= space.numbers_of(values, problem)
        family = Family(("your own",) * 2, problem.d, problem.size, own=AS_GIVEN)
        return self.drawn(
            family, {key: each for key, each in sorted(numbers.items()) if self.random.random() < keeping}
        )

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
        return {key: weights.get(str(key[-1]), 2) for key, each in candidate.numbers.items() if is_size(key, each)}

    def growth(
        self, candidate: Candidate, by: float, size: Key | None = None, pace: float | None = None, together: bool = True
    ) -> Direction:
        """One size grows. A bias shows only if the steps shrink meanwhile, and a rare event if its chance does."""
        if not (sizes := self._sizes(candidate)):
            return {}
        size, pace = size or self.pick(sizes), self.random.choice(_PACES) if pace is None else pace
        reals = [key for key in candidate.numbers if key[0] == "at" and not is_size(key, candidate.numbers[key])]
        steps = [key for key in reals if key[1] in self._space.steps]
        direction: dict[Key, float] = {
            key: -by * pace for key in steps if size[-1] not in ("n", "rarity") or self.random.random() < 0.3
        }
        direction |= {
            key: -by
            for key in reals
            if key not in steps and self.random.random() < (0.5 if key[1] in self._space.dials else 0.15)
        }
        if together and _N in sizes and self._space.mentions_n and self.random.random() < _IN_STEP:
            direction[_N if size != _N else self._longest(candidate, besides=_N)] = by
        if _N in (size, *direction) and self._space.constants.anchored and _LENGTH in candidate.numbers:
            direction[_LENGTH] = -by * self.random.choice([0, 0.5, 0.5])
        if size != _N and _RIDGE in candidate.numbers and not pace and self.random.random() < 0.6:
            direction[_RIDGE] = -by  # so that the run takes no more time constants than before
        return direction | {size: by}

    def extrapolations(self, candidate: Candidate) -> list[Direction]:
        """The ways in which n and the longest run may grow, alone and together, and one way for any size."""
        if not (sizes := self._sizes(candidate)):
            return []
        longest = self._longest(candidate)
        paces = (0, 0.5, 0.95) if self._space.steps and longest != _N else (0,)
        ways = [self.growth(candidate, 1.4, longest, pace, together=False) for pace in paces]
        if _N in sizes and self._space.mentions_n and longest != _N:
            ways = [{_N: 2}, *ways, *({**each, _N: 1.4} for each in ways[::2])]
            if _RARITY in sizes:  # an example that a sample just about misses, and a run that grows as n²
                ways.insert(0, {_N: 0.7, _RARITY: 0.7, longest: 1.4})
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
        scales, numbers = self._movable(candidate), candidate.numbers
        keys = [key for key, on in scales.items() if numbers[key] and on.times and not is_size(key, numbers[key])]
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
