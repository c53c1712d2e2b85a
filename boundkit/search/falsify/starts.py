"""The candidates that climbs start from."""

from __future__ import annotations

import math
from fractions import Fraction

from boundkit.notation.parameters import d, j
from boundkit.notation.parsing import read_value
from boundkit.search.falsify.moves import RARITY, Moves, N
from boundkit.search.space.candidates import Candidate
from boundkit.search.space.families import AS_GIVEN, Family
from boundkit.search.space.scales import Key, Number, short


class Starts(Moves):
    def fresh(self) -> Candidate:
        space, random = self._space, self.random
        if space.origin and random.random() < 0.5:
            return self._grown(self.at_origin(keeping=random.random()))
        drawn = self.drawn(space.families.draw(self.pick))
        return self._in_passes(drawn) if space.mentions_n and random.random() < 0.12 else self._grown(drawn)

    def at_rest(self) -> Candidate:
        """A long run from the minimiser, with short steps. The left side is then all sampling error, noise or bias.

        Elsewhere the term for the start, which mostly is tight, hides that.
        """
        families, random = self._space.families, self.random
        candidate = self.drawn(families.at_rest(self.pick))
        if runs := self._lengths(candidate):
            steps = random.uniform(8, 10)
            candidate = self.along(self.along(candidate, dict.fromkeys(runs, -20)), {random.choice(runs): steps})
            size = short(math.exp(random.uniform(0.5, 3) - steps), 2)
            candidate = candidate.having({("at", name): size for name in self._space.steps})
        if self._space.mentions_n and N in candidate.sizes:
            candidate = self.along(candidate, {N: random.uniform(5, 9) - math.log(candidate.sizes[N])})
        return self._dialled(candidate)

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
            columns = 1 if random.random() < 0.7 else family.d
            family = family.having(d=columns, examples=min(family.examples, 2), probing=0)
        tame = self.recast(candidate, family, keeping=random.uniform(0.5, 1))
        sizes = (key for key in self._sizes(tame) if key[-1] != "n" or not (alone or space.samples.given))
        return self._dialled(tame.having({key: min(tame.numbers[key], 24) for key in sizes} | self._longest_steps()))

    def _grown(self, candidate: Candidate) -> Candidate:
        """Its sizes are small. Mostly one of them, or two, become up to thousands. Terms in 1/n hide a lot."""
        random = self.random
        if N in self._sizes(candidate) and self._space.mentions_n and random.random() < 0.35:
            candidate = self.along(candidate, {N: random.triangular(2, 10, 7)})
        for _ in range(self.pick({0: 7, 1: 10, 2: 3})):
            if sizes := self._sizes(candidate):
                size, large = self.pick(sizes), random.triangular(3, 9, 8.5)
                by = large - math.log(max(candidate.numbers[size], 1))
                candidate = self.along(candidate, self.growth(candidate, max(by, 0), size))
        if self._space.mentions_n and {N, RARITY} <= (now := candidate.sizes).keys() and random.random() < 0.6:
            candidate = self.along(candidate, {RARITY: math.log(now[N] / now[RARITY])})  # a sample just about misses it
        return self._dialled(self._slowed(candidate) if random.random() < 0.25 else candidate)

    def _in_passes(self, candidate: Candidate) -> Candidate:
        """As a method is mostly used: about one pass over a thousand examples, at the longest step."""
        if not (runs := self._lengths(candidate)) or N not in candidate.sizes:
            return self._grown(candidate)
        n, longest = round(math.exp(self.random.uniform(6, 8))), self.random.choice(runs)
        short_runs = self.along(candidate, dict.fromkeys(runs, -20))
        by = math.log(n * self.random.uniform(0.4, 1.5))
        grown = self.along(short_runs, {longest: by, N: math.log(n / candidate.sizes[N])})
        return self._dialled(grown.having(self._longest_steps()))

    def _lengths(self, candidate: Candidate) -> list[Key]:
        """The sizes that may make the run longer."""
        return [key for key, weight in self._sizes(candidate).items() if weight > 1]

    def _longest_steps(self) -> dict[Key, Number]:
        return {("at", name): 1000 for name in self._space.steps if self._space.is_limited(name)}

    def _slowed(self, candidate: Candidate) -> Candidate:
        """With the shortest steps at which a long run still converges. There a bias stands out from the noise."""
        steps = math.prod(candidate.numbers[key] for key in self._lengths(candidate))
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
