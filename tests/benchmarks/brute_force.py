"""Expectations in fractions, by listing every run. It uses nothing of boundkit, so it can judge the exact engines."""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import product


def plus(a, factor, b):
    return tuple(x + factor * y for x, y in zip(a, b, strict=True))


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def sign(x):
    return (x > 0) - (x < 0)


def uniform(outcomes):
    return [(Fraction(1, len(outcomes)), each) for each in outcomes]


@dataclass
class Sample:
    """Examples (x, y) with their shares. The loss is |r| if `threshold` is 0, and else Huber's."""

    examples: list
    shares: list
    threshold: Fraction | float = math.inf

    def grad(self, w, i=None):
        if i is None:
            parts = [[share * each for each in self.grad(w, i)] for share, i in self.draws()]
            return tuple(map(sum, zip(*parts, strict=True)))
        x, y = self.examples[i]
        r = dot(x, w) - y
        slope = max(min(r, self.threshold), -self.threshold) if self.threshold else sign(r)
        return tuple(slope * each for each in x)

    def risk(self, w):
        sizes, delta = (abs(dot(x, w) - y) for x, y in self.examples), self.threshold
        return dot(
            self.shares, [r if not delta else r * r / 2 if r <= delta else delta * (r - delta / 2) for r in sizes]
        )

    def draws(self):
        return [(share, i) for i, share in enumerate(self.shares)]


class SGD:
    """A state is a tuple that starts with w. `choices` are pairs of a chance and an outcome."""

    def __init__(self, step, chance):
        self.step, self.chance = step, chance

    def start(self, f, w):
        return (w,)

    def choices(self, f, state):
        return f.draws()

    def advance(self, f, state, i):
        return (plus(state[0], -self.step, f.grad(state[0], i)),)


class GD(SGD):
    def choices(self, f, state):
        return [(1, None)]


class RCD(SGD):
    def choices(self, f, state):
        return uniform(range(len(state[0])))

    def advance(self, f, state, c):
        return (plus(state[0], -self.step, [g * (at == c) for at, g in enumerate(f.grad(state[0]))]),)


class SAGA(SGD):
    def start(self, f, w):
        return w, tuple(f.grad(w, i) for _, i in f.draws())

    def advance(self, f, state, i):
        w, table = state
        g, mean = f.grad(w, i), [dot(f.shares, column) for column in zip(*table, strict=True)]
        return plus(w, -self.step, plus(plus(g, -1, table[i]), 1, mean)), (*table[:i], g, *table[i + 1 :])


class Pairs(SGD):
    def choices(self, f, state):
        return [(p * q, (i, j)) for (p, i), (q, j) in product(f.draws(), repeat=2)]

    def advance(self, f, state, pair):
        return (plus(state[0], -self.step / 2, plus(f.grad(state[0], pair[0]), 1, f.grad(state[0], pair[1]))),)


class Reshuffled(SGD):
    def start(self, f, w):
        return w, frozenset()

    def choices(self, f, state):
        return uniform([i for _, i in f.draws() if i not in state[1]])

    def advance(self, f, state, i):
        used = state[1] | {i}
        return *super().advance(f, state, i), used if len(used) < len(f.examples) else frozenset()


class Leaping(SGD):
    def choices(self, f, state):
        return [(p * q, (i, leap)) for p, i in f.draws() for q, leap in ((self.chance, True), (1 - self.chance, False))]

    def advance(self, f, state, choice):
        i, leap = choice
        return (plus(state[0], -self.step / (self.chance if leap else 1), f.grad(state[0], i)),)


class Signed(SGD):
    def advance(self, f, state, i):
        return (plus(state[0], -self.step, [*map(sign, f.grad(state[0], i))]),)


class Normalised(SGD):
    def advance(self, f, state, i):
        g = f.grad(state[0], i)
        return (plus(state[0], -self.step / (Fraction(1, 100) + dot(g, g)), g),)


def on_samples(method, samples, start, steps, measure):
    """The mean of measure(sample, *last points), for runs with the same choices on each of the samples."""
    law = {tuple(method.start(f, start) for f in samples): Fraction(1)}
    for _ in range(steps):
        law, before = Counter(), law
        for states, mass in before.items():
            for chance, choice in method.choices(samples[0], states[0]):
                law[tuple(method.advance(*each, choice) for each in zip(samples, states, strict=True))] += mass * chance
    return sum(mass * measure(samples[0], *(state[0] for state in states)) for states, mass in law.items())


def on_fresh_samples(method, population, n, start, steps, measure, lanes):
    """The same over every sample of n examples. In a second lane, the first is replaced by a fresh one."""
    total = 0
    for drawn in product(population.draws(), repeat=n + lanes - 1):
        examples = [population.examples[i] for _, i in drawn]
        samples = [examples[:n], examples[n:] + examples[1:n]][:lanes]
        samples = [Sample(each, [Fraction(1, n)] * n, population.threshold) for each in samples]
        total += math.prod(p for p, _ in drawn) * on_samples(method, samples, start, steps, measure)
    return total


def square_after_sgd(f, start, step, steps):
    """The mean of w² in one dimension, on least squares: each step is w ← aw + b."""
    maps = [(1 - step * x * x, step * x * y) for (x,), y in f.examples]
    a, b, aa, ab, bb = (
        dot(f.shares, each) for each in zip(*((a, b, a * a, a * b, b * b) for a, b in maps), strict=True)
    )
    mean, square = start, start * start
    for _ in range(steps):
        mean, square = a * mean + b, aa * square + 2 * ab * mean + bb
    return square


def square_after_rcd(curvatures, start, step, steps):
    """The mean of ‖w‖² on a sum of squares of coordinates."""
    chance = Fraction(1, len(start))
    return sum(
        w * w * (1 - chance + chance * (1 - step * c) ** 2) ** steps for c, w in zip(curvatures, start, strict=True)
    )
