"""One step barely changes a potential, except in a rare event. Runs that miss it must not refute a contraction."""

from fractions import Fraction

import pytest

import boundkit as bk
from boundkit.notation import E_A, L_S, eta, t, w


def test_a_step_that_seldom_renews_a_stale_row():
    """After six passes a few of SAGA's 1,164 rows still date from the start, and they carry the potential."""
    problem = bk.Problem([[1]] * 3, [0, -5.44, -0.0108], bk.losses.LeastSquares(), ridge=0.11)
    at, sample = {"eta": 0.0066, "t": 7282}, [0] * 486 + [1] * 521 + [2] * 157
    result = bk.check("saga-contraction", problem, at, sample, runs=512, seed=1053152714)
    assert result.verdict == "inconclusive"
    assert "nearly cancel" in result.reason


def test_a_coin_that_seldom_renews_the_anchor():
    problem = bk.Problem([[0.0181]] * 2, [0.275, -0.769], bk.losses.Huber(0.0201), ridge=0.0001277679, start=[-4.94])
    at = {"eta": 365.99, "p": Fraction(11, 625000), "t": 5821}
    result = bk.check("loopless-svrg-linear", problem, at, [0] + [1] * 10, runs=128, seed=212526370)
    assert result.verdict == "inconclusive"
    assert "nearly cancel" in result.reason


@pytest.mark.parametrize(("runs", "verdict"), [(128, "inconclusive"), (4096, "violated")])
def test_enough_runs_still_refute_by_a_gap_of_one_percent(runs, verdict):
    """A step of 10⁻⁴ changes the risk by far less than 1%, so it does not fall by that much."""
    claim = E_A(L_S(w(t + 1))) <= 0.99 * E_A(L_S(w(t)))
    theorem = bk.Theorem("falls", algorithm=bk.SGD(step=eta), claim=claim)
    problem = bk.Problem([[1], [1], [0]], [1, -1, 0], bk.losses.LeastSquares(), start=[1])
    at = {"eta": [1] * 20 + [0.0001], "t": 21}
    assert bk.check(theorem, problem, at, [0, 1, 1, 2], runs=runs, exact=False).verdict == verdict
