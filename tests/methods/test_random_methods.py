"""Random methods from the whole language. The exact run, the compiled run and a plain Python run must agree."""

import random
from types import SimpleNamespace

import numeric
import numpy as np
import plain
import pytest
from measure import Measure, problem_of

import boundkit as bk
from boundkit.engines.compiled import kernels, traced
from boundkit.engines.sampled import trace
from boundkit.engines.sampled.draws import Draws
from boundkit.engines.sampled.observing import observe
from boundkit.jit import marks
from boundkit.notation import E_A, L, eta, j, t, w

STEPS, SAMPLE = 3, [1, 0]
DRAWS = ["position", "batch", "reshuffled", "coordinate", "coin"]


class Writer:
    """Writes one step at random. The same seed gives the same step, in the language `say` of boundkit or of numpy."""

    def __init__(self, seed, say, f, fields, vectors, numbers=(), tables=(), draws=()):
        self.random, self.say, self.f = random.Random(seed), say, f
        self.vectors, self.tables = [*vectors], [*tables]
        self.numbers = [*numbers, fields.step, fields.other, 1 / f.n, f.d / 7, f.j / 3, 0.3]
        self.positions, self.batches = [(f.j - 1) % f.n][: self.random.random() < 0.2], []
        self.coordinates, self.truths = [f.j % f.d], [f.j % 2 == 0, f.j // 2 >= 1]
        for kind in draws:
            self.draw(kind)

    def draw(self, kind):
        if kind == "coin":
            self.truths += [self.f.coin(1 / (1 + self.f.j))] * 3
        elif kind == "coordinate":
            self.coordinates = [self.f.coordinate()]
        elif kind == "batch":
            self.batches.append(self.f.draw(1 + self.f.j % 2))
        else:
            self.positions += [self.f.draw(reshuffle=kind == "reshuffled")] * 2

    def one(self, *options):
        return self.random.choice(options)()

    def pick(self, values):
        return values[self.random.randrange(len(values))]

    def lazily(self, write, depth):
        """A function that writes the same whether or not it is called, and whatever it is given."""
        seed = self.random.random()

        def function(*position):
            outer = self.random, self.positions
            self.random, self.positions = random.Random(seed), [*self.positions, *position * 3]
            value = write(depth - 1)
            self.random, self.positions = outer
            return value

        return function

    def either(self, write, depth):
        return self.say.cond(self.truth(depth - 1), self.lazily(write, depth), self.lazily(write, depth))

    def examples(self):
        return self.pick([None, *self.positions, *self.batches, *self.batches])

    def truth(self, depth):
        if depth <= 0:
            return self.pick(self.truths)
        return self.one(
            lambda: self.truth(0),
            lambda: self.number(depth - 1) < 0.4123,
            lambda: self.number(depth - 1) >= self.number(depth - 1) + 0.0171,
            lambda: self.truth(depth - 1) != 0,
            lambda: (self.truth(depth - 1) == 1) & (self.truth(depth - 1) == 1),
            lambda: (self.truth(depth - 1) == 0) | (self.truth(depth - 1) == 1),
        )

    def number(self, depth):
        if depth <= 0:
            return self.pick(self.numbers)
        number, vector, say = (lambda: self.number(depth - 1)), (lambda: self.vector(depth - 1)), self.say
        return self.one(
            lambda: number() - number() * number(),
            lambda: say.sqrt(1 + number() ** 2) / (2 + abs(number())),
            lambda: 0.9**self.f.j + (number() + 0.0137) % 0.7 + (number() + 0.0137) // 0.9,
            lambda: say.dot(vector(), vector()) / 4,
            lambda: self.f.value(vector(), self.examples()) / 4,
            lambda: say.where(self.truth(depth - 1), number(), -number()),
            lambda: self.either(self.number, depth),
            lambda: self.pick([0, *self.positions]) * 0.25 + number(),
        )

    def vector(self, depth):
        if depth <= 0:
            return self.pick(self.vectors)
        number, vector, say = (lambda: self.number(depth - 1)), (lambda: self.vector(depth - 1)), self.say
        return self.one(
            lambda: vector() - number() * vector(),
            lambda: vector() * vector() / say.sqrt(1 + vector() ** 2),
            lambda: self.f.grad(vector(), self.examples()),
            lambda: self.f.grad(vector(), self.examples()),
            lambda: self.f.partial(vector(), self.pick(self.coordinates)),
            lambda: self.f.prox(vector(), number()),
            lambda: say.where(vector() > 0.0731, abs(vector()), number()),
            lambda: self.either(self.vector, depth),
            lambda: self.table(depth - 1)[self.pick(self.positions or [0])],
            lambda: sum(self.either(lambda below: (self.vector(below), self.number(below)), depth)),
        )

    def table(self, depth):
        if depth <= 0 and self.tables:
            return self.pick(self.tables)
        return self.one(
            lambda: self.f.table(self.lazily(self.vector, min(depth, 2))),
            *[
                lambda: self.table(0),
                lambda: self.table(depth - 1).set(self.pick(self.positions or [1]), self.vector(depth - 1)),
                lambda: self.table(depth - 1).set(self.pick(self.positions or [0]), self.vector(depth - 1)),
                lambda: self.either(self.table, depth),
            ]
            * (depth > 0),
        )


def start(seed, say, fields, f, w):
    write = Writer(seed, say, f, fields, [w])
    return say.State(w=w, v=write.vector(2), c=write.number(1), a=write.table(1), b=write.table(0))


def advance(seed, say, fields, f, s):
    draws = random.Random(seed).sample(DRAWS, random.Random(seed).choice([0, 1, 2, 2]))
    write = Writer(-seed, say, f, fields, [s.w, s.v], [s.c], [s.a, s.b], draws)
    write.vectors.append(write.vector(1))
    # Every part and every draw moves the iterate, so that no mistake can hide.
    seen = (
        s.v + s.c + s.a[0] - s.b[1] + s.a[1] / 2 + s.b[0] / 3 + write.truths[-1] + f.partial(s.w, write.coordinates[0])
    )
    seen = seen + sum(f.grad(s.w, each) for each in (*write.positions, *write.batches))
    moved = s.w - fields.step * (write.vector(3) + seen)
    return say.State(w=moved, v=write.vector(2), c=write.number(2), a=write.table(2), b=write.table(2))


def case(seed):
    class Random(bk.Method):
        step: bk.Scalar
        other: bk.Scalar = 1 / (j + 1)

        def start(self, f, w):
            return start(seed, bk, self, f, w)

        def advance(self, f, s):
            return advance(seed, bk, self, f, s)

    generator = np.random.default_rng(seed)
    d = 5 if seed % 8 == 0 else 2
    X = generator.uniform(-0.7, 0.7, (2, d)).round(3) * [[1] * d, [seed % 2] + [1] * (d - 1)]
    f = plain.Plain(X, generator.normal(size=2).round(3), np.full(2, 0.5), generator.normal(size=d).round(3), 0.1, 0.8)

    def risk_after(choose):
        def fields(oracle):
            return SimpleNamespace(step=0.125, other=1 / (oracle.j + 1))

        begin, proceed = (lambda o, s, each=each: each(seed, numeric, fields(o), o, s) for each in (start, advance))
        return f.risk(numeric.run(begin, proceed, f, SAMPLE, STEPS, choose).w)

    return Measure(E_A(L(w(t + 1))), Random(eta), problem_of(f), {"t": STEPS, "eta": 0.125}, SAMPLE), risk_after


def assert_sampled_runs_agree(instance, risk_after):
    (scope,), runs = instance.plan.scopes, 4
    widths, expected = instance.procedure.widths, []
    for choices in Draws(instance, scope, runs, (0,)).choices(0):
        # A batch of 1 leaves the second of its two choices unused.
        used = [
            choice
            for step, drawn in enumerate(choices[:STEPS], 1)
            for width, slots in zip(widths, np.split(drawn, np.cumsum(widths)), strict=False)
            for choice in slots[: 1 + step % 2 if width > 1 else 1]
        ]
        expected.append(risk_after(lambda _, used=used: used.pop(0)))
    assert observe(instance, scope, runs, (0,)).values[0] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("seed", range(1, 25))
def test_the_exact_run_and_the_emitted_code_agree_with_plain_python(seed, monkeypatch):
    """Here the emitted code runs as Python, which is quicker than compiling it."""
    measure, risk_after = case(seed)
    expected = sum(chance * risk for chance, risk in numeric.every_outcome(risk_after))
    assert measure.by_enumeration() == pytest.approx(expected, rel=1e-9)
    monkeypatch.setattr(kernels, "compiled", lambda function: function)
    monkeypatch.setattr(trace, "driver", kernels.driver.__wrapped__)
    monkeypatch.setattr(traced, "_addresses", traced._addresses.__wrapped__)
    monkeypatch.setattr(traced, "address_of", lambda function, *kinds: function)
    monkeypatch.setattr(marks.call_at, "__code__", (lambda function, arguments: function(*arguments)).__code__)
    assert_sampled_runs_agree(measure.instance, risk_after)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [2, 5, 8])
def test_the_compiled_run_agrees_with_plain_python(seed):
    measure, risk_after = case(seed)
    assert_sampled_runs_agree(measure.instance, risk_after)
