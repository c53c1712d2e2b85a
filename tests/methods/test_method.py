"""Writing a `bk.Method`."""

import dataclasses
import inspect
import math
import pickle
import random

import numpy as np
import pytest
import sympy

import boundkit as bk
from boundkit.notation import E_A, G2, L_S, eta, j, m, norm, t, w

SCALE = 1
PARABOLA = bk.Problem([[1]], [0], loss=bk.losses.LeastSquares(), start=[1])  # w²/2, from 1
TWO_ROWS = bk.Problem([[1], [1]], [0, 2], loss=bk.losses.LeastSquares())


def method(advance, start=None, **fields):
    members = {"advance": advance, "__annotations__": dict.fromkeys(fields, bk.Scalar)}
    return type("Mine", (bk.Method,), members | ({"start": start} if start else {}))(**fields)


def length(algorithm, steps=1, exact=True, problem=PARABOLA, **at):
    theorem = bk.Theorem("mine", algorithm=algorithm, claim=E_A(norm(w(t + 1))) <= 100)
    return bk.check(theorem, problem, {"t": steps, **at}, sample=range(problem.size), exact=exact, workers=1)


class HeavyBall(bk.Method):
    step: bk.Scalar
    momentum: bk.Scalar = (j - 1) / (j + 2)

    def start(self, f, w):
        return bk.State(w=w, velocity=0)

    def advance(self, f, s):
        velocity = self.momentum * s.velocity - self.step * f.grad(s.w)
        return bk.State(w=s.w + velocity, velocity=velocity)


def test_fields_go_by_name_or_in_order_and_may_vary():
    assert HeavyBall(eta) == HeavyBall(step=eta) == pickle.loads(pickle.dumps(HeavyBall(eta)))
    # The velocities are −1/2 and −1/8 − 1/4.
    assert length(HeavyBall(eta), 2, eta=0.5).lhs.fraction == "1/8"
    beta = bk.Parameter("beta", at_least=0)
    assert length(HeavyBall(0.5, beta), 2, beta=[0, 0.25]).lhs.fraction == "1/8"
    with pytest.raises(dataclasses.FrozenInstanceError):
        HeavyBall(eta).step = 1


def test_a_decorator_does_no_harm_and_a_built_in_method_can_be_extended():
    @dataclasses.dataclass(frozen=True)
    class Twice(bk.SAGA):
        again: bool = True

        def advance(self, f, s):
            s = super().advance(f, s)
            return super().advance(f, s) if self.again else s

    assert [length(Twice(0.5, again)).lhs.fraction for again in (False, True)] == ["1/2", "1/4"]


@pytest.mark.parametrize("literal", [0.1, np.float64(0.1), 1 - 0.9, sympy.Rational(1, 10)])
def test_a_literal_is_the_decimal_that_was_typed(literal):
    assert length(method(lambda self, f, s: bk.State(w=literal * s.w))).lhs.fraction == "1/10"


def test_a_global_is_read_as_it_is_now(monkeypatch):
    algorithm = method(lambda self, f, s: bk.State(w=s.w / SCALE))
    assert length(algorithm).lhs.fraction == "1"
    monkeypatch.setitem(globals(), "SCALE", 4)
    assert length(algorithm).lhs.fraction == "1/4"


@pytest.mark.parametrize(
    ("advance", "sees", "randomized"),
    [
        (lambda f, s: (f.draw(), f.grad(s.w))[1], "counts", False),
        (lambda f, s: f.partial(s.w, f.coordinate()) * f.coin(0.5), "counts", True),
        (lambda f, s: f.grad(s.w, f.draw(2)), "rows", True),
        (lambda f, s: f.grad(s.w, f.draw(reshuffle=True)), "positions", True),
        (lambda f, s: f.table(lambda i: f.grad(s.w, i))[f.draw()], "positions", True),
        (lambda f, s: f.grad(s.w, (f.j - 1) % f.n), "order", False),
        (lambda f, s: s.w * f.draw(), "order", True),
    ],
)
def test_what_a_method_sees_is_derived(advance, sees, randomized):
    algorithm = method(lambda self, f, s: bk.State(w=advance(f, s)))
    assert (algorithm.sees, algorithm.randomized) == (sees, randomized)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda f, s: s.w if bk.dot(s.w, s.w) > 1 else -s.w, "bk.where"),
        (lambda f, s: s.w if f.j == 1 else -s.w, "bk.cond"),
        (lambda f, s: s.w * max(f.j, 1), "bk.where"),
        (lambda f, s: s.w * float(f.j), "bk.sqrt"),
        (lambda f, s: s.w * math.sqrt(f.j), "bk.sqrt"),
        (lambda f, s: s.w / np.sqrt(f.j), r"bk.sqrt\(x\)"),
        (lambda f, s: s.w / np.linalg.norm(s.w), r"bk.sqrt\(bk.dot"),
        (lambda f, s: np.maximum(0, s.w), r"bk.where\(a > b"),
        (lambda f, s: np.array(s.w), "numpy cannot"),
        (lambda f, s: s.w * np.ones(1), "not with array"),
        (lambda f, s: s.w * (s.w * s.w).sum(), "bk.dot"),
        (lambda f, s: sum(f.grad(s.w, i) for i in range(f.n)), r"f.draw\(b\)"),
        (lambda f, s: s.w[0], "f.partial"),
        (lambda f, s: s.w * eta, "Make it a field"),
        (lambda f, s: s.v, "Unknown part of the state 'v'"),
        (lambda f, s: f.grad(1), "must be a vector"),
        (lambda f, s: f.grad(s.w, f.coordinate()), "must be a position"),
        (lambda f, s: bk.cond(s.w > 0, lambda: s.w, lambda: -s.w), "bk.where"),
        (lambda f, s: bk.cond(f.j > 1, s.w, s.w), "lambda"),
        (lambda f, s: bk.cond(f.j > 1, lambda: s.w, lambda: (s.w, s.w)), "same shape"),
        (lambda f, s: f.table(lambda i: f.grad(s.w, f.draw()))[0], "Draw before"),
    ],
)
def test_a_mistake_raises_at_its_own_line_and_says_what_to_write(mistake, words):
    algorithm = method(lambda self, f, s: bk.State(w=mistake(f, s)))
    with pytest.raises(bk.InputError, match=words) as caught:
        length(algorithm)
    line = inspect.getsourcelines(mistake)[1]
    assert f"test_method.py, line {line}:" in str(caught.value)
    assert line in [each.lineno + 1 for each in caught.traceback]


@pytest.mark.parametrize(
    ("advance", "start", "words"),
    [
        (lambda self, f, s: s.w, None, "must return a bk.State"),
        (lambda self, f, s: bk.State(w=s.w, v=s.w), None, "one lacks `v`"),
        (lambda self, f, s: s, lambda self, f, w: bk.State(w=2 * w), "given point"),
        (lambda self, f, s: s, lambda self, f, w: bk.State(w=w, g=f.grad(w, f.draw())), "first step"),
        (lambda self, f, s: bk.State(w=s.w * f.coin(f.value(s.w))), None, "known before the run"),
        (lambda self, f, s: bk.State(w=s.w * random.random()), None, "something else each time"),
        (lambda self, f, s: setattr(self, "last", s.w) or s, None, "sets an attribute"),
        (bk.Method.advance, None, "needs `def advance"),
    ],
)
def test_a_malformed_method_is_refused(advance, start, words):
    with pytest.raises(bk.InputError, match=words):
        length(method(advance, start))


def test_symmetry_cannot_be_declared():
    with pytest.raises(bk.InputError, match="cannot declare `sees`"):
        type("Mine", (bk.Method,), {"sees": "counts"})


@pytest.mark.parametrize("exact", [True, False])
def test_a_chance_and_a_batch_must_make_sense(exact):
    lazy = method(lambda self, f, s: bk.State(w=s.w * f.coin(self.chance)), chance=j / 2)
    batched = method(lambda self, f, s: bk.State(w=f.grad(s.w, f.draw(self.size))), size=m / 2)
    for result, words in ((length(lazy, 3, exact), "here it is 1.5"), (length(batched, 1, exact, m=3), "whole number")):
        assert (result.verdict, words in result.reason) == ("inapplicable", True)


def test_a_coin_that_never_comes_up_is_not_taken_for_one_that_always_does():
    def advance(self, f, s):
        return bk.State(w=bk.cond(f.coin(self.chance), lambda: s.w / 2, lambda: s.w))

    # The chances are 0, 1/2 and 1, so the steps multiply the mean of w² by 1, 5/8 and 1/4.
    theorem = bk.Theorem("mine", algorithm=method(advance, chance=(j - 1) / 2), claim=E_A(norm(w(4)) ** 2) <= 0.5)
    result = bk.check(theorem, PARABOLA, {"n": 1}, exact=True)
    assert (result.verdict, result.engine, result.lhs.fraction) == ("holds", "moments", "5/32")


def normalised(self, f, s):
    g = f.grad(s.w)
    return bk.State(w=s.w - bk.where(self.guard * abs(g) >= self.guard / 10**9, g / abs(g), 0))


def hidden(self, f, s):
    """The second step compares 0/0."""
    g = f.grad(s.w)
    return bk.State(w=bk.cond(bk.dot(g, g / g) > 0, lambda: s.w - g, lambda: s.w))


@pytest.mark.parametrize("exact", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_division_by_zero_gives_no_verdict_unless_it_is_guarded(exact):
    assert length(method(normalised, guard=1), 3, exact).lhs.value == 0
    for algorithm in (method(normalised, guard=0), method(hidden, guard=0)):
        result = length(algorithm, 3, exact)
        assert result.verdict == "inconclusive"
        assert not exact or result.reason.startswith("Mine divides by zero in step 2")


@pytest.mark.parametrize("assumes", [[], [bk.Lipschitz(G2)]])
def test_a_random_run_that_divides_by_a_ball_around_zero_is_inconclusive(assumes):
    def advance(self, f, s):
        return bk.State(w=s.w - f.grad(s.w, f.draw()) / (bk.sqrt(2 * f.j) ** 2 - 2 * f.j))

    theorem = bk.Theorem("mine", algorithm=method(advance), assumes=assumes, claim=E_A(norm(w(3))) <= 100)
    result = bk.check(theorem, TWO_ROWS.replace(box=(-9, 9)), sample=[0, 1], exact=True)
    assert result.verdict == "inconclusive"


def test_a_tie_between_balls_decides_no_branch_but_harms_no_maximum():
    def root(f):
        return bk.sqrt(2 * f.j) ** 2  # 2, as a ball

    jumps = method(lambda self, f, s: bk.State(w=bk.cond(root(f) < 2, lambda: s.w, lambda: 1000 * s.w)))
    joins = method(lambda self, f, s: bk.State(w=s.w * bk.where(root(f) < 2, root(f), 2)))
    assert length(jumps).verdict == "inconclusive"
    assert (length(joins).verdict, length(joins).lhs.value) == ("holds", pytest.approx(2))


@pytest.mark.parametrize("exact", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_rounding_does_not_move_a_schedule(exact):
    """In floats 3·0.1 exceeds 0.3, and 49·(1/49) falls short of 1."""
    algorithm = method(lambda self, f, s: bk.State(w=s.w + (f.j * 0.1 <= 0.3) + (f.j * self.rate) // 1), rate=1 / m)
    assert length(algorithm, 49, exact, m=49).lhs.value == 5


def test_an_epoch_of_reshuffling_meets_each_example_once():
    # From 0, steps of 1/2 towards 0 and 2 end at 1 or at 1/2.
    algorithm = method(lambda self, f, s: bk.State(w=s.w - f.grad(s.w, f.draw(reshuffle=True)) / 2))
    assert length(algorithm, 2, problem=TWO_ROWS).lhs.fraction == "3/4"


def test_a_large_batch_is_within_reach_and_a_linear_method_keeps_moments():
    # One full step leads to the batch's mean target, whose variance is 1/32.
    algorithm = method(lambda self, f, s: bk.State(w=s.w - f.grad(s.w, f.draw(32))))
    theorem = bk.Theorem("batch", algorithm=algorithm, claim=E_A(L_S(w(50))) <= 1)
    result = bk.check(theorem, TWO_ROWS, sample=[0, 1], exact=True)
    assert (result.lhs.fraction, result.engine) == ("33/64", "moments")


def test_a_box_must_hold_every_point_whose_gradient_is_taken():
    algorithm, G = method(lambda self, f, s: bk.State(w=s.w - f.grad(s.w + 99) / 100)), bk.notation.G2
    theorem = bk.Theorem("ahead", algorithm=algorithm, assumes=[bk.Lipschitz(G)], claim=norm(w(2) - w(1)) <= G / 100)
    assert bk.check(theorem, PARABOLA.with_box((-2, 2)), sample=[0], exact=True).verdict == "inapplicable"


@pytest.mark.parametrize("name", ["step_size", "lr", "rows", "draws", "inner"])
def test_a_field_may_have_any_usual_name(name):
    algorithm = method(lambda self, f, s: bk.State(w=s.w - getattr(self, name) * f.grad(s.w)), **{name: eta})
    assert length(algorithm, eta=0.25).lhs.fraction == "3/4"
