"""Neither rounding, underflow nor overflow decides a sampled verdict."""

from fractions import Fraction

import numpy as np
import pytest
from sympy import Rational

import boundkit as bk
from boundkit.notation import E_A, L_S, P_A, L, Max, Min, Sum, eta, grad_norm, k, m, norm, t, w

SQUARES, LAST = bk.losses.LeastSquares(), w(t + 1)


class Signed(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        g = f.grad(s.w)
        return bk.State(w=s.w - self.step * bk.where(g > 0, 1, bk.where(g < 0, -1, 0)))


class Counting(bk.Method):
    """It moves once its tenths add up to more than 0.3. In floats, three of them do."""

    step: bk.Scalar

    def start(self, f, w):
        return bk.State(w=w, total=0)

    def advance(self, f, s):
        return bk.State(w=s.w + self.step * (s.total + 0.1 > 0.3), total=s.total + 0.1)


def sampled(method, claim, problem, at, **options):
    """What the runs alone say: exact arithmetic may not step in."""
    theorem = bk.Theorem("claim", algorithm=method, claim=claim)
    result = bk.check(theorem, problem, at, range(problem.size), exact=False, workers=1, **options)
    return "inconclusive" if "exact arithmetic" in result.reason else result.verdict


@pytest.mark.parametrize("power", [-200, -170, -100, 100, 170, 200])
def test_a_norm_is_right_at_any_scale(power):
    """A step of size 1/2 halves the start (3, 4)·scale."""
    scale = Rational(10) ** power
    problem = bk.Problem(np.eye(2), [0, 0], SQUARES, start=[Fraction(each * scale) for each in (3, 4)])
    verdicts = [sampled(bk.GD(eta), norm(LAST) <= each * scale, problem, {"t": 1, "eta": 1}) for each in (2, 3)]
    assert verdicts == ["violated", "holds"]


@pytest.mark.parametrize("measure", [norm(LAST) ** 2, L_S(LAST), grad_norm(LAST) ** 2])
def test_what_underflows_is_not_zero(measure):
    """Each is some 1e-340."""
    problem = bk.Problem([[1]], [0], SQUARES, start=[1e-170])
    for claim in (measure * 10**200 >= Rational(1, 10**150), measure * 10**200 <= Rational(1, 10**150)):
        assert sampled(bk.GD(eta), claim, problem, {"t": 1, "eta": 0.5}) == "inconclusive"


def test_a_gradient_that_underflows_still_moves_the_run():
    """The gradient is −1e-400, so the step ends at 1e-150."""
    problem = bk.Problem([[1e-200]], [1e-200], SQUARES)
    assert sampled(bk.GD(eta), norm(LAST) <= 1e-160, problem, {"t": 1, "eta": 1e250}) == "inconclusive"


@pytest.mark.parametrize("side", [Min(L_S(LAST), 1), 1 / Max(L_S(LAST), 1), P_A(L_S(LAST) > 1), 1 / (1 + L_S(LAST))])
@pytest.mark.parametrize("steps", [200, 2000])
def test_overflow_hides_in_no_function(side, steps):
    """The risk overflows after some 150 steps, and the iterate after 300."""
    problem = bk.Problem([[1], [2]], [1, -1], SQUARES)
    assert sampled(bk.GD(eta), side <= Rational(1, 2), problem, {"t": steps, "eta": 5}) == "inconclusive"


@pytest.mark.parametrize("claim", [norm(LAST) <= Rational(1, 2), norm(LAST) >= Rational(1, 2)])
def test_a_branch_on_a_gradient_that_is_zero(claim):
    """The run stays at 0. In floats the gradient is not 0, and every nudge sends the run to ±1 as well."""
    problem = bk.Problem([[1], [1], [1]], ["0.1", "0.2", "-0.3"], SQUARES)
    assert sampled(Signed(eta), claim, problem, {"t": 1, "eta": 1}) == "inconclusive"


def test_a_branch_on_a_number_that_ignores_the_problem():
    problem, claim = bk.Problem([[1]], [1], SQUARES), norm(LAST) <= Rational(1, 2)
    verdicts = [sampled(Counting(eta), claim, problem, {"t": steps, "eta": 1}) for steps in (2, 3)]
    assert verdicts == ["holds", "inconclusive"]


def test_an_unstable_point_that_floats_leave_for_a_cycle():
    """The run stays at 0, which repels. In floats it ends in a cycle of length 2, far from 0."""
    problem = bk.Problem([[1], [1], [1]], ["0.1", "0.2", "-0.3"], bk.losses.Huber(1))
    assert sampled(bk.GD(eta), norm(LAST) <= Rational(1, 10), problem, {"t": 200, "eta": 4}) == "inconclusive"


@pytest.mark.parametrize("method", [Signed(eta), bk.methods.Adam(eta)])
def test_a_method_that_magnifies_rounding_holds_far_below_its_bound(method):
    problem = bk.Problem([[1], [1], [1]], ["0.1", "0.2", "0.3"], SQUARES, start=[1])
    assert sampled(method, E_A(L_S(LAST)) <= Rational(1, 10), problem, {"t": 500, "eta": 0.05}, runs=64) == "holds"


@pytest.mark.parametrize(
    ("side", "value"),
    [
        (Sum(Sum(k, (k, 1, k)), (k, 1, 3)), 10),
        (Sum(k, (k, 1, 2), (k, 1, 3)), 9),
        (Sum(k * Sum(k, (k, 1, k)), (k, 1, 3)), 25),
    ],
)
def test_an_inner_index_hides_an_outer_one(side, value):
    result = bk.check(bk.Theorem("claim", claim=L(w(1)) <= side), bk.Problem([[1]], [1], SQUARES), exact=False)
    assert result.rhs.value == value


def test_a_sum_that_would_take_days_is_refused():
    theorem = bk.Theorem("claim", claim=L(w(1)) <= Sum(1 / (k + 1), (k, 1, m)))
    with pytest.raises(bk.LimitError, match="number of terms"):
        bk.check(theorem, bk.Problem([[1]], [1], SQUARES), {"m": 10**15}, exact=False)
