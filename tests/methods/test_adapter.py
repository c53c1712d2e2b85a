"""Nothing that a `bk.Algorithm` does in floats or in machine integers may decide a verdict."""

import math
import random
import types
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
import pytest

import boundkit as bk
from boundkit.notation import E_A, L_S, eta, m, norm, t, w

DAMPING, WEIGHTS = 1, np.ones(1)
settings = types.ModuleType("settings")
settings.damping = 1


def deterministic(update, rows=1):
    members = {"randomized": False, "sees": "counts", "update": staticmethod(update)}
    members |= {"draws": lambda self, sizes, time: [], "rows": lambda self, sizes: rows}
    return dataclass(frozen=True)(type("Mine", (bk.Algorithm,), members))(eta)


def squares(targets=(1,), d=1):
    return bk.Problem([[1] * d] * len(targets), targets, loss=bk.losses.LeastSquares())


LOGISTIC = bk.Problem([[1]], [1], loss=bk.losses.Logistic())  # its gradient at 0 is −1/2


def length(algorithm, problem, steps=1, step=1, bound=100, exact=True):
    theorem = bk.Theorem("case", algorithm=algorithm, claim=norm(w(t + 1)) <= bound)
    return bk.check(theorem, problem, {"t": steps, "eta": step}, sample=range(problem.size), exact=exact, workers=1)


def test_a_comparison_that_balls_cannot_decide_takes_no_branch():
    def update(f, state, choice, time, step):
        state[0, 0] += 0 if bk.full_gradient(f, state[0])[0] == 0 else step

    level = bk.Problem([["1/3"], ["1/3"]], [1, -1], loss=bk.losses.Logistic())
    assert length(deterministic(update), level, bound=0.5).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("factor", "expected"),
    [
        (lambda f, time: 1 / (time + 10), 0.05),
        (lambda f, time: f.n / 3, 1 / 6),
        (lambda f, time: 2 ** -(time + 1), 0.25),
        (lambda f, time: 0.5, 0.25),
        (lambda f, time: np.sqrt(time + 4), 1),
    ],
)
def test_whole_numbers_divide_exactly(factor, expected):
    def update(f, state, choice, time, step):
        state[0] -= step * bk.full_gradient(f, state[0]) * factor(f, time)

    bound = Fraction(expected).limit_denominator(100)
    result = length(deterministic(update), LOGISTIC, bound=bound + Fraction(1, 10**40))
    assert (result.verdict, result.lhs.value) == ("holds", pytest.approx(expected))
    assert length(deterministic(update), LOGISTIC, bound=bound - Fraction(1, 10**40)).verdict == "violated"


def _stores_a_float(f, state, choice, time, step):
    state[0, 0] = 0.1


def _compares_with_a_float(f, state, choice, time, step):
    state[0, 0] += step >= 0.1


def _leaves_for_floats(f, state, choice, time, step):
    state[0, 0] += int(math.sqrt(step))


def _rounds_a_ball(f, state, choice, time, step):
    state[0] -= bk.full_gradient(f, state[0]) * 0.1


def _draws_for_itself(f, state, choice, time, step):
    state[0, 0] += random.randrange(2)


@pytest.mark.parametrize(
    "update", [_stores_a_float, _compares_with_a_float, _leaves_for_floats, _rounds_a_ball, _draws_for_itself]
)
def test_an_exact_run_refuses_what_is_not_exact(update):
    with pytest.raises(bk.InputError, match="does not run on fractions"):
        length(deterministic(update), LOGISTIC)


def test_a_fraction_equals_the_float_zero():
    def update(f, state, choice, time, step):
        state[0, 0] += step * int(bk.full_gradient(f, state[0])[0] != 0.0)

    assert length(deterministic(update), squares([0])).lhs.fraction == "0"


def test_a_fault_of_the_step_is_blamed_on_the_step():
    def divides(f, state, choice, time, step):
        g = bk.full_gradient(f, state[0])
        state[0] -= step * g / (g * g).sum()

    def forgets_rows(f, state, choice, time, step):
        state[1] += step

    assert length(deterministic(divides), squares(), steps=2).reason == "Mine divides by zero in step 2."
    with pytest.raises(bk.InputError, match=r"wrong index in step 1.*`rows` gives 1"):
        length(deterministic(forgets_rows), squares())


def test_a_promise_does_not_pass_through_a_mixin():
    class Decaying:
        @staticmethod
        def update(f, state, choice, time, step):
            state[0] -= step * bk.gradient(f, state[0], choice[0]) / (time + 1)

    class Mixed(Decaying, bk.SGD):
        pass

    # On (w − 1)²/2 the error shrinks by 1/2, 3/4 and 5/6.
    theorem = bk.Theorem("mixed", algorithm=Mixed(eta), claim=E_A(L_S(w(4))) <= 1)
    assert bk.check(theorem, squares([1, 1]), {"eta": 0.5}, sample=[0, 1], exact=True).lhs.fraction == "25/512"


def test_a_chance_is_exact():
    @dataclass(frozen=True)
    class Lazy(bk.Algorithm):
        odds: object

        def draws(self, sizes, time):
            return [bk.Chance(sizes["odds"] / 3)]

        @staticmethod
        def update(f, state, choice, time, step, odds):
            state[0, 0] += choice[0]

    theorem = bk.Theorem("lazy", algorithm=Lazy(1, m), claim=E_A(norm(w(2))) <= 3 / m)
    assert bk.check(theorem, squares(), {"m": 10}, sample=[0], exact=True).lhs.fraction == "3/10"


@pytest.mark.parametrize(
    "built_in", [bk.GD(eta), bk.SGD(eta), bk.RCD(eta), bk.SAGA(eta), bk.SVRG(eta, m), bk.SVRG(eta, m, 2)]
)
def test_each_built_in_method_is_its_matrix_form_fraction_for_fraction(built_in):
    kind = type(built_in)
    inherits = dataclass(frozen=True)(type("Inherits", (kind,), {"rows": kind.rows}))
    members = {name: staticmethod(getattr(kind, name)) for name in ("start", "update")}
    borrows = dataclass(frozen=True)(type("Borrows", (kind,), members))
    problem = bk.Problem([[1, 0], [1, 2]], [1, -1], loss=bk.losses.Huber(1), ridge=0.5, start=[1, 1])
    fields, found = built_in.arguments.values(), []
    for each in (replace(built_in), inherits(*fields), borrows(*fields)):
        theorem = bk.Theorem("form", algorithm=each, claim=E_A(L_S(w(3))) <= m)
        found.append((each.program is None, bk.check(theorem, problem, {"eta": 0.25, "m": 2}, [0, 1], exact=True).lhs))
    assert isinstance(built_in, bk.Algorithm)
    assert found == [(False, found[0][1]), (True, found[0][1]), (True, found[0][1])]


def _damping():
    return DAMPING * settings.damping * WEIGHTS[0]


@pytest.mark.slow
def test_compiled_code_reads_the_globals_as_they_are_now(monkeypatch):
    def update(f, state, choice, time, step):
        state[0, 0] += step / _damping()

    algorithm = deterministic(update)
    assert length(algorithm, squares(), exact=False).lhs.value == 1
    monkeypatch.setitem(globals(), "DAMPING", 2)
    monkeypatch.setattr(settings, "damping", 4)
    WEIGHTS[0] = 8
    assert length(algorithm, squares(), exact=False).lhs.value == 1 / 64


def _misbehaves(f, state, choice, time, step):
    """In the way that the step size picks."""
    if step == 1:
        state[0, 0] += 9**time / 10**time
    elif step == 2:
        state[0, 0] += 2**-time
    elif step == 3:
        state[0, 0] += (np.full(2, time) * 10**18).sum() + np.full(time, 10).prod()
    elif step == 4:
        state[0] -= bk.gradient(f, state[:, 0], 0)
    elif step == 5:
        state[0] -= bk.gradient(f, state[0], -1)
    else:
        state[time, 0] = 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "words"),
    [(1, "overflows"), (2, "not whole"), (3, "overflow"), (4, "d coordinates"), (5, "position"), (6, "out of bounds")],
)
def test_compiled_code_stops_at_an_overflow_or_a_wrong_index(step, words):
    algorithm = type("Ordered", (type(deterministic(_misbehaves)),), {"sees": "order"})(eta)
    with pytest.raises(bk.InputError, match=words):
        length(algorithm, squares(d=2), steps=40, step=step, exact=False)


def test_a_box_must_hold_every_point_whose_gradient_is_taken():
    def update(f, state, choice, time, step):
        state[0] -= step * bk.full_gradient(f, state[0] + 100)

    G = bk.notation.G2
    theorem = bk.Theorem(
        "ahead", algorithm=deterministic(update), assumes=[bk.Lipschitz(G)], claim=norm(w(2)) <= eta * G
    )
    assert bk.check(theorem, squares([0]).with_box((-2, 2)), {"eta": 0.01}, [0], exact=True).verdict == "inapplicable"
