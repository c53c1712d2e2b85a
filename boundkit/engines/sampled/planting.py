"""Makes rare choices happen at the steps that matter most.

In half of the runs, one choice of one step is replaced by a rare one: an outsized row or coordinate, the replaced
example, or the unlikely side of a coin. Each run is weighted by the likelihood ratio of that mixture, at most 2.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np

from boundkit.arithmetic.arrays import FloatArray, IntArray
from boundkit.binding.instance import Instance
from boundkit.binding.plan import Scope
from boundkit.engines.sampled.rarity import RARE, rare_coordinates, rare_rows, row_chances
from boundkit.methods.draws import Chance, Draw, Example, Uniform

_LONGEST = 1 << 18  # steps in a window


class Event(Protocol):
    """A rare outcome of the draws in `slots`, which one in about `odds` meets by itself."""

    slots: list[int]
    odds: float

    def forced(self, runs: IntArray, places: IntArray, draws: Sequence[Draw]) -> IntArray:
        """The outcome for these runs, at these places among the steps that `draws` is about."""

    def ratio(self, choices: IntArray, draws: Sequence[Draw]) -> FloatArray:
        """How much likelier these choices, by (run, step, slot), are when they are forced."""


@dataclass
class _Replaced:
    slots: list[int]
    odds: float
    positions: IntArray

    def forced(self, runs: IntArray, places: IntArray, draws: Sequence[Draw]) -> IntArray:
        return self.positions[runs]

    def ratio(self, choices: IntArray, draws: Sequence[Draw]) -> FloatArray:
        return self.odds * (choices == self.positions[:, None, None])


class _Outsized:
    """A position or a coordinate, in proportion to `tilts`. They are by (run, outcome), and all runs may share them."""

    def __init__(self, slots: list[int], tilts: FloatArray, levels: FloatArray) -> None:
        self.slots, self.odds, self._levels = slots, float(tilts.shape[1]), levels
        self._tilts = tilts / tilts.mean(axis=1, keepdims=True)

    def forced(self, runs: IntArray, places: IntArray, draws: Sequence[Draw]) -> IntArray:
        return drawn_by_run(self._tilts[runs] if len(self._tilts) > 1 else self._tilts, self._levels[runs, None])[:, 0]

    def ratio(self, choices: IntArray, draws: Sequence[Draw]) -> FloatArray:
        return self._tilts.take(choices + self._tilts.shape[1] * np.arange(len(self._tilts))[:, None, None])


@dataclass
class _Coin:
    slots: list[int]
    odds: float

    def forced(self, runs: IntArray, places: IntArray, draws: Sequence[Draw]) -> IntArray:
        side, _ = self._unlikely(draws)
        return side[places if len(side) > 1 else 0 * places]

    def ratio(self, choices: IntArray, draws: Sequence[Draw]) -> FloatArray:
        side, chance = self._unlikely(draws)
        return (choices == side[:, None]) / chance[:, None]

    def _unlikely(self, draws: Sequence[Draw]) -> tuple[IntArray, FloatArray]:
        """At each step, the less likely side that can come up, and its chance."""
        heads = np.ravel(chance_of(draws[self.slots[0]]))
        side = (heads == 1) | ((heads > 0) & (heads <= 0.5))
        return side.astype(np.int64), np.where(side, heads, 1 - heads)


class Planting:
    def __init__(self, instance: Instance, scope: Scope, events: list[Event], runs: int, random: np.random.Generator):
        self._procedure, self._events = instance.procedure, events
        window = int(min(max(each.odds for each in events), _LONGEST))
        self._steps, self._chances = _steps_that_matter(read_times(instance, scope), window)
        self._event = random.integers(2 * len(events), size=runs)  # past the last, nothing is planted
        self._step = self._steps[drawn(random, self._chances, runs)]
        self._slot = random.random(runs)

    def redraw(self, choices: IntArray, times: IntArray, random: np.random.Generator) -> FloatArray:
        """Plants what falls among these steps, and gives their part of each run's evidence."""
        within = slice(*self._steps.searchsorted([times[0], times[-1] + 1]))
        steps, evidence = self._steps[within], np.zeros(len(choices))
        if not len(steps):
            return evidence
        draws, due = self._procedure.draws(steps), (self._step >= times[0]) & (self._step <= times[-1])
        for at, event in enumerate(self._events):
            runs = np.flatnonzero(due & (self._event == at))
            slots = np.take(event.slots, (self._slot[runs] * len(event.slots)).astype(int))
            choices[runs, self._step[runs] - times[0], slots] = event.forced(
                runs, steps.searchsorted(self._step[runs]), draws
            )
        made = choices.take(steps - times[0], axis=1)
        for event in self._events:
            own = made if len(event.slots) == made.shape[2] else made[..., event.slots]
            evidence += np.einsum("rts,t->r", event.ratio(own, draws), self._chances[within]) / len(event.slots)
        return evidence / len(self._events)

    def weights(self, evidence: FloatArray) -> FloatArray:
        return 2 / (1 + evidence)


def rare_events(
    instance: Instance, scope: Scope, samples: IntArray, replaced: IntArray, random: np.random.Generator
) -> list[Event]:
    """What is worth planting in runs on these samples, which are by (run, position)."""
    problem, n, horizon, draws = instance.problem, instance.n, instance.horizon(scope), instance.procedure.first_draws
    events: list[Event] = []
    if horizon and (slots := [at for at, draw in enumerate(draws) if isinstance(draw, Example)]):
        if scope.lanes == 2 and (n > RARE or horizon * len(slots) < n):
            events.append(_Replaced(slots, n, replaced))
        if n > 1 and (rows := rare_rows(problem, row_chances(instance, scope))):
            tilts = rows.tilt[samples[:1] if scope.given_sample else samples]
            events.append(_Outsized(slots, tilts, random.random(len(samples))))
    if horizon and any(kind is Chance or problem.d > RARE for kind in {*map(type, draws)} - {Example}):
        draws = [*instance.procedure.draws(np.linspace(0, horizon - 1, min(horizon, 7)).astype(np.int64))]
        if (slots := coordinate_slots(instance, draws)) and (coordinates := rare_coordinates(problem)):
            events.append(_Outsized(slots, coordinates.tilt[None], random.random(len(samples))))
        for slot, heads in ((at, chance_of(draw)) for at, draw in enumerate(draws) if isinstance(draw, Chance)):
            unlikely = np.minimum(heads, 1 - heads)
            if (least := np.min(unlikely, where=unlikely > 0, initial=1)) * RARE < 1:
                events.append(_Coin([slot], float(1 / least)))
    return events


def coordinate_slots(instance: Instance, draws: Sequence[Draw]) -> list[int]:
    """Which of the draws, asked for an array of times, always have one outcome for each coordinate."""
    sizes = {at: draw.size for at, draw in enumerate(draws) if isinstance(draw, Uniform)}
    return [at for at, size in sizes.items() if not np.ndim(size) and size == instance.problem.d]


def chance_of(coin: Draw) -> FloatArray:
    assert isinstance(coin, Chance)
    return np.minimum(1 / np.asarray(coin.one_in, dtype=float), 1)


def read_times(instance: Instance, scope: Scope) -> tuple[int, ...]:
    """The last few times after the start at which the claim looks at single points, or at which its ranges end."""
    times = {instance.places[each][0] for each in scope.points}
    return tuple(sorted(times.union(map(instance.steps, scope.quantities)) - {0})[-8:])


def drawn(random: np.random.Generator, p: FloatArray, shape: int | tuple[int, int]) -> IntArray:
    """`random.choice`, without its checks."""
    totals = p.cumsum()
    return (totals / totals[-1]).searchsorted(random.random(shape), side="right")


def drawn_by_run(weights: FloatArray, levels: FloatArray) -> IntArray:
    """By (run, draw), outcomes in proportion to `weights[run]`, at these uniform levels. All may share one row."""
    totals, runs = weights.cumsum(axis=1), np.arange(len(weights))[:, None]
    found = (totals / totals[:, -1:] + 2 * runs).ravel().searchsorted(levels * (1 - 1e-10) + 2 * runs, side="right")
    return found - runs * weights.shape[1]


@lru_cache(maxsize=64)
def _steps_that_matter(reads: tuple[int, ...], window: int) -> tuple[IntArray, FloatArray]:
    """Steps, and the chance that each is the planted one. It is highest just before a read, and at the start."""
    steps, chances = [], []
    for read in reads:
        ages = np.arange(min(read, window))
        fading = 1 / (ages + 1) / (1 / (ages + 1)).sum()
        steps += [read - 1 - ages, ages]
        chances += [fading / 2 + 1 / (3 * len(ages)), fading / 6]
    distinct, places = np.unique(np.concatenate(steps), return_inverse=True)
    return distinct, np.bincount(places, np.concatenate(chances)) / len(reads)
