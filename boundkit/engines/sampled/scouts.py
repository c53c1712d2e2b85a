"""Runs that are made extreme on purpose, to learn what an event that no ordinary run met could do.

In its sample, or over a stretch of its steps, a scout takes a share of its draws from another law: one that floods the
run with a row, a coordinate or a side of a coin, one that avoids it, or one that favours the steps that contract least.
Its weight is about the chance of a run like it. Scouts widen intervals, and never enter an estimate.
"""

from __future__ import annotations

import numpy as np

from boundkit.arithmetic.arrays import BoolArray, FloatArray, IntArray
from boundkit.arithmetic.floats import Floats
from boundkit.binding.instance import Instance
from boundkit.binding.plan import Scope
from boundkit.engines.sampled.draws import Bias, Draws
from boundkit.engines.sampled.planting import chance_of, coordinate_slots, drawn, drawn_by_run, read_times
from boundkit.engines.sampled.rarity import Rarity, rare_rows, row_chances, sizes_of
from boundkit.methods.draws import Chance, Example, Uniform

_SAMPLE, _EXAMPLES = -2, -1  # sources of randomness. Any other is the slot of its draw.


class Scouts(Draws):
    def __init__(self, instance: Instance, scope: Scope, runs: int, seed: tuple[int, ...]) -> None:
        self._scope, random, horizon = scope, np.random.default_rng([*seed, 0, 1]), instance.horizon(scope)
        draws = instance.procedure.first_draws if horizon else []
        self._sources = [_EXAMPLES if draw == Example() else slot for slot, draw in enumerate(draws)]
        sources = dict.fromkeys([_SAMPLE] * (not scope.given_sample) + self._sources)
        chosen, all_at_once = random.integers(max(len(sources), 1), size=runs), random.random(runs) < 0.25
        self._stressed = {source: all_at_once | (chosen == at) for at, source in enumerate(sources)}
        rows = Rarity.of(row_chances(instance, scope), sizes_of(instance.problem).rows)
        self._favour, self._alternatives = _favours(rows, _growth(instance, horizon), runs, random)
        super().__init__(instance, scope, runs, seed)

    def weights(self) -> FloatArray:
        """A scout stands for the others that might have picked another row."""
        on_rows = self._stressed.get(_SAMPLE, False) | self._stressed.get(_EXAMPLES, False)
        return super().weights() * np.where(on_rows, self._alternatives, 1)

    def _examples(self) -> tuple[IntArray, IntArray, IntArray]:
        n, p, random = self._instance.n, self._instance.problem.p, self._random
        rare = rare_rows(self._instance.problem, p)
        push = _pushes(np.full(self.runs, n), random) * self._stressed[_SAMPLE][:, None]
        usual = 1 + (rare.tilt - 1) / (n + 1) if rare else 1
        ratios = (1 - push) * usual + push * _ratios(self._favour, p)
        law = ratios * p / (ratios @ p)[:, None]
        old, new, counts = (random.multinomial(count, law) for count in (1, 1, n - 1))
        every = counts + old + new * (self._scope.lanes == 2 or self._scope.on_ghost)
        self._density *= np.exp((every * np.log(np.where(every > 0, ratios, 1))).sum(axis=1))
        return old.argmax(axis=1), new.argmax(axis=1), counts

    def _biased(self, scope: Scope) -> Bias | None:
        if not self._sources:
            return None
        favour = np.take_along_axis(self._favour, self.samples[:, 0], axis=1)
        if scope.lanes == 2 and _EXAMPLES in self._sources:
            coupled = np.flatnonzero(self._random.random(self.runs) < 0.3)
            favour[coupled] = np.arange(self._instance.n) == self._replaced[coupled, None]
            self._alternatives[coupled] = 1
        return _Stress(self._instance, scope, [self._stressed[each] for each in self._sources], favour, self._random)


class _Stress:
    """Pushes the draws of a stretch of steps. `stressed` says for each slot in which runs, and `favour` to where."""

    def __init__(
        self,
        instance: Instance,
        scope: Scope,
        stressed: list[BoolArray],
        favour: FloatArray,
        random: np.random.Generator,
    ) -> None:
        self._procedure, self._stressed, runs, d = instance.procedure, stressed, len(favour), instance.problem.d
        read, kind = random.choice(read_times(instance, scope), runs), random.integers(6, size=runs)
        length = np.where(kind < 3, read, (read + 1.0) ** random.random(runs)).astype(np.int64)
        self._first = np.where(kind == 3, 0, read - length)[:, None]
        self._end, self._push = self._first + length[:, None], _pushes(length, random)
        # The favourite of a draw that has no table: a side of a coin, or a share of the way through a range.
        self._level = random.random((runs, 1)) * (random.random((runs, 1)) < 0.75)
        self._tables: dict[int, FloatArray] = {}
        self._alternatives = np.ones(runs)
        if slots := [at for at, draw in enumerate(self._procedure.first_draws) if draw == Example()]:
            self._tables |= dict.fromkeys(slots, _ratios(favour, np.full(instance.n, 1 / instance.n)))
        for slot in coordinate_slots(instance, self._procedure.draws(np.arange(2))):
            coordinates = Rarity.of(np.full(d, 1 / d), sizes_of(instance.problem).coordinates)
            favour, alternatives = _favours(coordinates, 1 / coordinates.tilt, runs, random)
            self._tables[slot] = _ratios(favour, coordinates.p)
            self._alternatives = np.where(stressed[slot], alternatives, self._alternatives)

    def redraw(self, choices: IntArray, times: IntArray, random: np.random.Generator) -> FloatArray:
        """Draws some of these steps anew, and gives the logarithm of how much likelier that makes each run."""
        evidence, pushes = np.zeros(len(choices)), self._push * ((times >= self._first) & (times < self._end))
        for slot, draw in enumerate(self._procedure.draws(times)):
            if slot in self._tables:
                favoured = drawn_by_run(self._tables[slot], random.random(pushes.shape))
            elif isinstance(draw, Chance):
                heads = chance_of(draw)
                favoured = np.where((heads > 0) & (heads < 1), self._level > 0.4, heads).astype(np.int64)
                chance = np.where(favoured, heads, 1 - heads)
            else:
                assert isinstance(draw, Uniform)
                favoured, chance = (self._level * draw.size).astype(np.int64), 1 / np.asarray(draw.size)
            push = pushes * self._stressed[slot][:, None]
            choices[..., slot] = made = np.where(random.random(push.shape) < push, favoured, choices[..., slot])
            ratio = (
                np.take_along_axis(self._tables[slot], made, 1) if slot in self._tables else (made == favoured) / chance
            )
            evidence += np.log(1 - push + push * ratio).sum(axis=1)
        return evidence

    def weights(self, evidence: FloatArray) -> FloatArray:
        return np.exp(-evidence) * self._alternatives


def _growth(instance: Instance, horizon: int) -> FloatArray:
    """For each row, the factor by which a gradient step on it multiplies an error along the row."""
    step = Floats({**instance.values, "j": horizon})(instance.algorithm.step_formula) if horizon else 0
    return abs(1 - step * instance.problem.magnitudes[0])


def _favours(
    rarity: Rarity, growth: FloatArray, runs: int, random: np.random.Generator
) -> tuple[FloatArray, FloatArray]:
    """How much each scout favours each outcome, and one in how many scouts picks the same single outcome."""
    chances, kind = rarity.tilt * rarity.p, random.integers(6, size=(runs, 1))
    target, sizes = drawn(random, chances, (runs, 1)), rarity.ratios[random.integers(len(rarity.ratios), size=runs)]
    single, larger = np.arange(len(chances)) == target, sizes >= np.take_along_axis(sizes, target, axis=1)
    relative = np.nan_to_num(np.minimum(growth, 1e100) / np.minimum(growth, 1e100).max())
    graded = relative ** random.choice([0.5, 1, 2, 2], (runs, 1))
    favour = np.select([kind == 0, kind == 1, kind == 2, kind == 3], [single, ~single, larger, ~larger], graded)
    return favour, np.where(kind < 2, 1 / chances[target], 1).ravel()


def _ratios(favour: FloatArray, p: FloatArray) -> FloatArray:
    """By (run, outcome), how much likelier the favour makes it. A run that favours nothing possible stays fair."""
    totals = (favour @ p)[:, None]
    return np.where(totals > 0, favour / totals, 1)


def _pushes(draws: IntArray, random: np.random.Generator) -> FloatArray:
    """By (run, 1), the share of the draws that are pushed. The more there are, the less it may take."""
    gentle = (draws + 1.0) ** -(random.random(len(draws)) ** 2)
    return np.where(random.random(len(draws)) < 0.5, 1, gentle)[:, None]
