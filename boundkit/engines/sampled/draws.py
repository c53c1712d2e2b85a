"""The randomness of a batch of runs: the samples, the replaced example, and the algorithm's choices.

Some events are rare and decide the result: a row of small probability or of huge size in the sample, or one of few
positions where S and S′ differ. Some runs are made to meet them, and every run carries the likelihood ratio of that
mixture as its weight. `planting` does the same for the steps.
"""

from __future__ import annotations

from functools import lru_cache
from itertools import groupby
from typing import Protocol

import numpy as np

from boundkit.arithmetic.arrays import BoolArray, FloatArray, IntArray
from boundkit.binding.instance import Instance
from boundkit.binding.plan import Scope
from boundkit.engines.sampled.planting import Planting, drawn, drawn_by_run, rare_events
from boundkit.engines.sampled.rarity import rare_rows
from boundkit.methods.draws import Chance, Draw, Example

_BLOCK = 1 << 18  # choices drawn at once
_MANY = 100  # rows, from which it is quicker to draw examples than counts
_entropy = lru_cache(maxsize=64)(np.random.SeedSequence)  # a search gives all candidates the same seed


class Bias(Protocol):
    """A change to the law of the steps' choices."""

    def redraw(self, choices: IntArray, times: IntArray, random: np.random.Generator) -> FloatArray:
        """Changes the choices of these steps in place, and gives their part of each run's evidence."""

    def weights(self, evidence: FloatArray) -> FloatArray:
        """What makes up for the change, given the sum of the evidence over all steps."""


class Draws:
    """`samples` and `shares` have the axes (run, lane); `ghost` holds the shares of S′."""

    def __init__(self, instance: Instance, scope: Scope, runs: int, seed: tuple[int, ...]) -> None:
        self._instance, self._seed, self.runs = instance, seed, runs
        self._random = random = _generator(*seed, 0)
        self._density = np.ones(runs)
        n, sees = instance.n, instance.procedure.sees
        if scope.index is not None:
            self._replaced = np.full(runs, instance.replaced(scope))
        else:
            self._replaced = random.integers(n, size=runs)
        counts, old, new = (self._given if scope.given_sample else self._fresh)(scope)
        every = np.arange(runs)
        counts = counts[:, None].repeat(scope.lanes, axis=1)
        self.samples = self._sample[:, None].astype(np.int32, copy=False).repeat(scope.lanes, axis=1)
        if scope.lanes == 2:
            counts[every, 1, old] -= 1
            counts[every, 1, new] += 1
            if sees != "counts":
                self.samples[every, 1, self._replaced] = new
        self.shares = counts / n

        self.block_length = max(_BLOCK // (runs * max(len(instance.procedure.first_draws), 1)), 16)
        self._horizon, self._counted, self._evidence = instance.horizon(scope), 0, np.zeros(runs)
        self._last: tuple[int, IntArray] = -1, np.zeros(0, dtype=np.int64)
        self._bias = self._biased(scope)

    def weights(self) -> FloatArray:
        """How much each run counts."""
        if self._bias is None:
            return 1 / self._density
        while self._counted * self.block_length < self._horizon:
            self.choices(self._counted)
        return self._bias.weights(self._evidence) / self._density

    def choices(self, block: int) -> IntArray:
        """The choices of one block of steps, by (run, step, draw). The same block is the same every time."""
        if self._last[0] == block:
            return self._last[1]
        first = block * self.block_length
        # One more step than the horizon, for the loss at the last iterate.
        shape = self.runs, max(min(self.block_length, self._horizon + 1 - first), 0)
        if not (width := len(self._instance.procedure.first_draws)):
            return np.empty((*shape, 0), dtype=np.int64)
        random, times = _generator(*self._seed, 1 + block), np.arange(first, first + shape[1])
        alike = ([*same] for _, same in groupby(self._instance.procedure.draws(times), id))  # as a batch's examples are
        made = [self._made(same[0], random, (len(same), *shape)).transpose(1, 2, 0) for same in alike]
        choices = np.concatenate(made, axis=2, out=np.empty((*shape, width), np.int64)) if width > 1 else made[0]
        choices = choices.astype(np.int64, copy=False)
        if self._bias is not None:
            evidence = self._bias.redraw(choices, times, random)
            if block == self._counted:
                self._evidence, self._counted = self._evidence + evidence, block + 1
        self._last = block, choices
        return choices

    def _made(self, draw: Draw, random: np.random.Generator, shape: tuple[int, ...]) -> IntArray | BoolArray:
        if isinstance(draw, Chance):
            return random.random(shape) < 1 / draw.one_in
        return random.integers(self._instance.n if isinstance(draw, Example) else draw.size, size=shape)

    def examples(self, shares: FloatArray, count: int) -> IntArray:
        """Rows drawn by these shares, by (run, index), independently of all that the runs do."""
        return drawn_by_run(shares, self._random.random((self.runs, count)))

    def _biased(self, scope: Scope) -> Bias | None:
        events = rare_events(self._instance, scope, self.samples[:, 0], self._replaced, self._random)
        return Planting(self._instance, scope, events, self.runs, self._random) if events else None

    def _given(self, scope: Scope) -> tuple[IntArray, IntArray, IntArray]:
        instance, runs = self._instance, self.runs
        sample = np.zeros(instance.n, dtype=int) if instance.sample is None else instance.sample
        ghost = sample if instance.ghost is None else instance.ghost
        differ = np.flatnonzero(sample != ghost)
        if scope.lanes == 2 and scope.index is None and 0 < len(differ) < instance.n / 4:
            planted = self._random.random(runs) < 0.5
            self._replaced[planted] = self._random.choice(differ, planted.sum())
            self._density *= (1 + (sample != ghost)[self._replaced] * instance.n / len(differ)) / 2
        self._sample = np.tile(sample[: 0 if instance.procedure.sees == "counts" else None], (runs, 1))
        self.ghost = np.bincount(ghost, minlength=instance.problem.size)[None] / instance.n
        counts = np.tile(np.bincount(sample, minlength=instance.problem.size), (runs, 1))
        return counts, sample[self._replaced], ghost[self._replaced]

    def _examples(self) -> tuple[IntArray, IntArray, IntArray]:
        """The rows of z_i and z′_i, and how often each row occurs in the rest of S. One of three may be planted."""
        random, runs, n, p = self._random, self.runs, self._instance.n, self._instance.problem.p
        old, new, other = singles = drawn(random, p, (3, runs))
        if rare := rare_rows(self._instance.problem, p):
            which, tilt = random.integers(4, size=runs), rare.tilt
            planted = np.flatnonzero(which < 3)
            singles[which[planted], planted] = drawn(random, tilt * p, len(planted))
        counts = _counts(random, p, max(n - 2, 0), runs)
        counts[np.arange(runs), other] += n > 1
        if rare:
            self._density *= (1 + tilt[old] + tilt[new] + (counts @ tilt / (n - 1) if n > 1 else 1)) / 4
        return old, new, counts

    def _fresh(self, scope: Scope) -> tuple[IntArray, IntArray, IntArray]:
        instance, random, runs = self._instance, self._random, self.runs
        n, p, every = instance.n, instance.problem.p, np.arange(runs)
        old, new, counts = self._examples()
        self._sample = np.zeros((runs, 0), dtype=np.int32)
        if instance.procedure.sees != "counts":
            rows = np.arange(len(p), dtype=np.int32)[None].repeat(runs, axis=0)
            rest = rows.repeat(counts.ravel()).reshape(runs, n - 1)
            if instance.procedure.sees == "order":
                rest = random.permuted(rest, axis=1)
            else:
                self._replaced[:] = 0
            self._sample = np.concatenate([old[:, None].astype(np.int32), rest], axis=1)
            self._sample[every, 0], self._sample[every, self._replaced] = self._sample[every, self._replaced], old
        counts[every, old] += 1
        if scope.on_ghost:
            self.ghost = _counts(random, p, n - 1, runs) / n
            self.ghost[every, new] += 1 / n
        return counts, old, new


class FairDraws(Draws):
    """The steps draw as the method says, so that a single run needs no weight."""

    def _biased(self, scope: Scope) -> None:
        return None


def _generator(*seed: int) -> np.random.Generator:
    return np.random.Generator(np.random.PCG64(_entropy(seed)))


def _counts(random: np.random.Generator, p: FloatArray, n: int, runs: int) -> IntArray:
    """How often each row occurs among n, by (run, row)."""
    if len(p) < _MANY or n > 4 * len(p) or np.ptp(p):
        return random.multinomial(n, p, size=runs)
    places = random.integers(len(p), size=(runs, n)) + len(p) * np.arange(runs)[:, None]
    return np.bincount(places.ravel(), minlength=runs * len(p)).reshape(runs, -1)
