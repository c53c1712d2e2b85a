"""Random small claims whose true values are known."""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import brute_force as brute

import boundkit as bk
from boundkit.notation import E_A, L_S, P_A, E, P, dist, eta, max_norm, neighbour, norm, t, w

chance, c, scale = bk.Parameter("chance"), bk.Parameter("c", at_least=0), bk.Parameter("scale")


class Pairs(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        return bk.State(w=s.w - self.step * f.grad(s.w, f.draw(2)))


class Reshuffled(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        return bk.State(w=s.w - self.step * f.grad(s.w, f.draw(reshuffle=True)))


class Leaping(bk.Method):
    """Now and then it takes a step that is as long as it is rare."""

    step: bk.Scalar
    chance: bk.Scalar = chance

    def advance(self, f, s):
        g = f.grad(s.w, f.draw())
        return bk.State(w=s.w - self.step / bk.where(f.coin(self.chance), self.chance, 1) * g)


class Signed(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        g = f.grad(s.w, f.draw())
        return bk.State(w=s.w - self.step * bk.where(g > 0, 1, bk.where(g < 0, -1, 0)))


class Normalised(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        g = f.grad(s.w, f.draw())
        return bk.State(w=s.w - self.step * g / (0.01 + bk.dot(g, g)))


BUILT_IN = {each.__name__: each for each in (bk.SGD, bk.GD, bk.RCD, bk.SAGA)}
WRITTEN = {each.__name__: each for each in (Pairs, Reshuffled, Leaping, Signed, Normalised)}
LAST = w(t + 1)
# What is measured: in the notation, by brute force, and the power of the problem's scale that it has.
MEASURES = {
    "square": (norm(LAST) ** 2, lambda f, a: brute.dot(a, a), 2),
    "size": (max_norm(LAST), lambda f, a: max(map(abs, a)), 1),
    "risk": (L_S(LAST), lambda f, a: f.risk(a), 2),
    "event": (max_norm(LAST) > scale, lambda f, a: max(map(abs, a)) > 1, 0),
    "drift": (dist(LAST, neighbour(LAST)) ** 2, lambda f, a, b: brute.dot(*[brute.plus(a, -1, b)] * 2), 2),
}


@cache
def theorem(method, measure, given, at_most):
    body, _, power = MEASURES[measure]
    side = ((P_A if given else P) if measure == "event" else (E_A if given else E))(body)
    claim = side <= c * scale**power if at_most else side >= c * scale**power
    return bk.Theorem("case", algorithm=(BUILT_IN | WRITTEN)[method](eta), claim=claim)


@dataclass
class Case:
    """The measure's mean is `value` times a power of `scale`. The exact engines get a case that is `small`."""

    method: str
    measure: str
    problem: bk.Problem
    at: dict
    sample: list | None
    value: Fraction
    small: bool = True

    @property
    def truth(self):
        return self.value * self.at["scale"] ** MEASURES[self.measure][2]

    def check(self, bound, at_most, **how):
        statement = theorem(self.method, self.measure, self.sample is not None, at_most)
        at = {name: value for name, value in (self.at | {"c": bound}).items() if name in statement.parameters}
        return bk.check(statement, self.problem, at, self.sample, workers=1, **how)


def tenths(random, count, largest=15):
    return [Fraction(random.randint(-largest, largest), 10) for _ in range(count)]


def rough(number):
    """With two digits."""
    return Fraction(f"{number:.1e}")


def listed(random, method, targets=None, p=None, sample=None, threshold=None, size=1):
    """A case that brute force settles. Targets and start are multiplied by `size`."""
    rows, d = len(targets) if targets else random.randint(2, 3), 2 if method == "RCD" else random.randint(1, 2)
    X, y, start = [tenths(random, d) for _ in range(rows)], targets or tenths(random, rows), tenths(random, d)
    threshold = random.choice([math.inf, math.inf, Fraction(1, 2)]) if threshold is None else threshold
    p = p or [Fraction(1, rows)] * rows
    loss = bk.losses.LeastSquares() if threshold == math.inf else None
    loss = loss or (bk.losses.Huber(threshold * size) if threshold else bk.losses.Absolute())
    problem = bk.Problem(X, [each * size for each in y], loss, p=p, start=[each * size for each in start])
    step, rate = Fraction(random.randint(1, 12), 10), Fraction(1, 10 ** random.randint(1, 5))
    population, reference = brute.Sample([*zip(X, y, strict=True)], p, threshold), getattr(brute, method)(step, rate)
    measure = random.choice([each for each in MEASURES if each != "drift" or not sample])
    short = method in ("Pairs", "Leaping") or not sample
    steps, n = random.randint(1, 2 if short else 4), len(sample) if sample else random.randint(1, 2)
    if sample:
        counts = Counter(sample).items() if len(sample) > 10 else [(row, 1) for row in sample]
        f = brute.Sample(
            [population.examples[row] for row, _ in counts], [Fraction(k, n) for _, k in counts], threshold
        )
        value = brute.on_samples(reference, [f], tuple(start), steps, MEASURES[measure][1])
    else:
        lanes = 1 + (measure == "drift")
        value = brute.on_fresh_samples(reference, population, n, tuple(start), steps, MEASURES[measure][1], lanes)
    at = {"n": n, "t": steps, "eta": step, "chance": rate, "scale": size}
    return Case(method, measure, problem, at, sample, value, small=n < 500 and (method != "Pairs" or n < 10))


def some_sample(random):
    return random.choice([None, [0, 1], [0, 1, 1]])


def built_in(random):
    return listed(random, random.choice([*BUILT_IN]), sample=some_sample(random))


def written(random):
    return listed(random, random.choice([*WRITTEN]), sample=some_sample(random))


def kinks(random):
    """On a grid of tenths, runs land on kinks and on ties."""
    method = random.choice(["SGD", "GD", "Signed", "Reshuffled"])
    return listed(random, method, sample=some_sample(random), threshold=0)


def scales(random):
    method, size = random.choice([*BUILT_IN, "Pairs", "Leaping"]), Fraction(10) ** random.randint(-200, 200)
    threshold = None if 1e-140 < size < 1e140 else math.inf  # its square must be a float
    return listed(random, method, sample=some_sample(random), threshold=threshold, size=size)


def rare_rows(random):
    targets = [*tenths(random, 2), 10 ** random.randint(0, 6)]
    if random.random() < 0.5:
        rate = rough(10 ** -random.uniform(1, 7))
        return listed(random, random.choice([*BUILT_IN, *WRITTEN]), targets, [(1 - rate) / 2] * 2 + [rate])
    sample = [0, 1] * int(10 ** random.uniform(0.8, 3)) + [2]
    return listed(random, random.choice(["SGD", "SGD", "Pairs", "Normalised"]), targets, sample=sample)


def in_one_dimension(xs, ys, start, step, steps, fresh=False):
    """SGD on least squares. In one step, a fresh sample draws like a given one."""
    problem, n = bk.Problem([[x] for x in xs], ys, bk.losses.LeastSquares(), start=[start]), len(xs)
    f = brute.Sample([((x,), y) for x, y in zip(xs, ys, strict=True)], [Fraction(1, n)] * n)
    at, value = {"n": n, "t": steps, "eta": step, "scale": 1}, brute.square_after_sgd(f, start, step, steps)
    return Case("SGD", "square", problem, at, None if fresh else [*range(n)], value, small=n < 5 and steps < 30)


def heavy_data(random):
    """Lognormal rows and targets."""
    n, spread, steps = random.randint(12, 150), random.uniform(0.5, 3), random.choice([1, 3, 10, 30])
    xs = [rough(random.lognormvariate(0, spread / 8)) for _ in range(n)]
    ys = [rough(random.lognormvariate(0, spread)) * random.choice([-1, 1]) for _ in range(n)]
    return in_one_dimension(xs, ys, Fraction(1), Fraction(random.randint(1, 9), 10), steps, fresh=steps == 1)


def products(random):
    """Each step multiplies the error by a random factor, which may be 0 or above 1. Rare runs carry the mean."""
    if random.random() < 0.7:
        xs = [Fraction(random.randint(1, 16), 10) for _ in range(random.choice([2, 2, 3, 4, 12]))]
        return in_one_dimension(xs, [0] * len(xs), Fraction(1), Fraction(1), random.randint(5, 60))
    d = random.choice([2, 5, 12, 20])
    xs, start = [Fraction(random.choice([10, 10, 9, 5]), 10) for _ in range(d)], tenths(random, d)
    X = [[x * (row == column) for column in range(d)] for row, x in enumerate(xs)]
    problem = bk.Problem(X, [0] * d, bk.losses.LeastSquares(), start=start)
    at = {"t": d * random.randint(1, 8), "eta": d, "scale": 1}
    value = brute.square_after_rcd([x * x / d for x in xs], start, d, at["t"])
    return Case("RCD", "square", problem, at, [*range(d)], value, small=d == 2)


FAMILIES = [built_in, written, kinks, scales, rare_rows, heavy_data, products]
