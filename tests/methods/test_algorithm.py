"""A user's own algorithms, parameters and assumptions."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np
import plain
import pytest
from measure import Measure, near, problem_of

import boundkit as bk
from boundkit.notation import L_S, E, L, dist, eta, n, neighbour, t, w

beta, b = bk.Parameter("beta", at_least=0, below=1), bk.Parameter("b", integer=True, at_most=n)
F = plain.Plain(np.array([[1, 0.2], [0.6, -0.8]]), np.array([1, -0.5]), np.array([0.3, 0.7]), np.array([0.5, -1]), 0.1)
AT = {"n": 2, "t": 3, "eta": 0.4, "beta": 0.5, "b": 2}


@dataclass(frozen=True)
class HeavyBall(bk.SGD):
    momentum: object

    def rows(self, sizes):
        return 2

    @staticmethod
    def update(f, state, choice, time, step, momentum):
        state[1] = momentum * state[1] * time / (time + 1) - step * bk.gradient(f, state[0], choice[0])
        state[0] += state[1]


def heavy_ball(f, S, steps, choices):
    w = {0: f.start, 1: f.start}
    for j, (step, i) in enumerate(zip(steps, choices, strict=True), 1):
        w[j + 1] = w[j] - step * f.gradient(w[j], S[i]) + 0.5 * (j - 1) / j * (w[j] - w[j - 1])
    return w


@dataclass(frozen=True)
class Minibatch(bk.Algorithm):
    batch: object
    sees = "rows"

    def draws(self, sizes, time):
        return [bk.Example()] * sizes["batch"]

    @staticmethod
    def update(f, state, choice, time, step, batch):
        total = state[0] * 0
        for i in choice:
            total += bk.gradient(f, state[0], i)
        state[0] -= step * total / batch


def minibatch(f, S, steps, choices):
    w = {1: f.start}
    for j, (step, batch) in enumerate(zip(steps, choices, strict=True), 1):
        w[j + 1] = w[j] - step * f.full_gradient(w[j], [S[i] for i in batch])
    return w


@dataclass(frozen=True)
class Cyclic(bk.Algorithm):
    randomized = False

    def draws(self, sizes, time):
        return []

    @staticmethod
    def update(f, state, choice, time, step):
        state[0] -= step * bk.gradient(f, state[0], time % f.n)


def cyclic(f, S, steps, choices):
    return plain.sgd(f, S, steps, [time % len(S) for time in range(len(steps))])


@dataclass(frozen=True)
class Damped(bk.SGD):
    @staticmethod
    def update(f, state, choice, time, step):
        g = bk.gradient(f, state[0], choice[0])
        state[0] -= step * g / (1 + (g * g).sum())


def damped(f, S, steps, choices):
    w = {1: f.start}
    for j, (step, i) in enumerate(zip(steps, choices, strict=True), 1):
        g = f.gradient(w[j], S[i])
        w[j + 1] = w[j] - step * g / (1 + g @ g)
    return w


@pytest.mark.parametrize(
    ("algorithm", "pseudocode", "options", "affine"),
    [
        (HeavyBall(eta, beta), heavy_ball, range(2), True),
        (Minibatch(eta, b), minibatch, list(product(range(2), repeat=2)), True),
        (Cyclic(eta), cyclic, [None], True),
        (Damped(eta), damped, range(2), False),
    ],
    ids=["heavy ball", "minibatch", "cyclic", "nonlinear"],
)
def test_every_engine_runs_it(algorithm, pseudocode, options, affine):
    listed = plain.outcomes(F, pseudocode, [0.4] * 3, options, n=2)
    expected = plain.expectation(listed, lambda o: sum((o.w[4] - o.other[4]) ** 2) + F.risk(o.w[3], o.S))
    expression = E(dist(w(t + 1), neighbour(w(t + 1))) ** 2 + L_S(w(t)))
    measure = Measure(expression, algorithm, problem_of(F), AT)
    assert measure.by_enumeration() == pytest.approx(expected, rel=1e-12)
    assert near(measure.by_sampling(), expected)
    at = {name: AT[name] for name in measure.instance.theorem.parameters}
    result = bk.check(measure.instance.theorem, problem_of(F), at, exact=True)
    assert result.lhs.value == pytest.approx(expected, rel=1e-12)
    assert affine or result.engine == "enumeration"
    assert not affine or measure.by_moments() == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("exact", [True, False])
def test_the_order_of_a_given_sample_matters_to_a_cyclic_algorithm(exact):
    theorem = bk.Theorem("cyclic", algorithm=Cyclic(eta), claim=L(w(t + 1)) <= 10)
    for S in ([0, 1, 1], [1, 1, 0]):
        result = bk.check(theorem, problem_of(F), {"t": 3, "eta": 0.4}, sample=S, exact=exact)
        assert result.lhs.value == pytest.approx(F.risk(cyclic(F, S, [0.4] * 3, None)[4]), rel=1e-12)
        assert result.verdict == "holds"


@pytest.mark.parametrize(
    ("algorithm", "at", "words"),
    [
        (HeavyBall(eta, beta), {"beta": 1}, "beta < 1"),
        (Minibatch(eta, b), {"b": 3}, "b <= n"),
        (Minibatch(eta, b), {"b": 1.5}, "whole number"),
    ],
)
def test_a_parameter_keeps_to_its_domain(algorithm, at, words):
    theorem = bk.Theorem("own", algorithm=algorithm, claim=E(L(w(t))) <= 10)
    result = bk.check(theorem, problem_of(F), {"n": 2, **at})
    assert (result.verdict, words in result.reason) == ("inapplicable", True)
    assert bk.check(theorem, problem_of(F), {"n": 2}).verdict == "holds"


def test_an_assumption_is_tested_and_gives_its_constant():
    class Centred(bk.Assumption):
        words, remedy = "centred", "Subtract the mean."

        def holds(self, problem):
            return problem.y.sum() == 0

    class LargestTarget(bk.Constant):
        def derive(self, problem):
            return abs(problem.y).max()

    Y = bk.Parameter("Y")
    theorem = bk.Theorem("own", assumes=[Centred(), LargestTarget(Y)], claim=L(w(1)) <= Y**2 / 2)
    centred, shifted = (bk.Problem([[1], [1]], y, bk.losses.LeastSquares()) for y in ([0.3, -0.3], [1, 0]))
    result = bk.check(theorem, centred)
    assert (result.verdict, result.at, result.ratio) == ("holds", {"Y": Fraction(3, 10)}, 1)
    assert "must be at least 0.3" in bk.check(theorem, centred, {"Y": 0.2}).reason
    assert bk.check(theorem, shifted).reason.endswith("centred fails. Subtract the mean.")


def test_a_float_literal_is_refused_by_the_exact_engines():
    @dataclass(frozen=True)
    class Halved(bk.GD):
        @staticmethod
        def update(f, state, choice, time, step):
            state[0] -= 0.5 * step * bk.full_gradient(f, state[0])

    theorem = bk.Theorem("halved", algorithm=Halved(eta), claim=E(L(w(t))) <= 10)
    with pytest.raises(bk.InputError, match="no float literal"):
        bk.check(theorem, problem_of(F), {"n": 2, "t": 2}, exact=True)


def test_an_algorithm_that_draws_examples_cannot_see_counts_alone():
    class Careless(bk.SGD):
        sees = "counts"

    with pytest.raises(bk.InputError, match="draws examples"):
        bk.check(bk.Theorem("careless", algorithm=Careless(eta), claim=E(L(w(t))) <= 10), problem_of(F))
