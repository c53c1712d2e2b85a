"""What each verdict means at the edges: equality, rounding, overflow, units and size."""

from fractions import Fraction

import numpy as np
import pytest
from known import CASES, TWO_TARGETS, arguments_of
from sympy import Rational

import boundkit as bk
from boundkit.engines.exact.budget import Budget
from boundkit.notation import E_A, L_S, E, L, Min, P, Sum, dist, e, eta, exp, k, l, log, norm, sqrt, t, w, w_S

SQUARES, GD, SGD = bk.losses.LeastSquares(), bk.GD(step=eta), bk.SGD(step=eta)
BOWL = bk.Problem([[1, 1]], [0], SQUARES, start=[1, 1])  # a step of GD multiplies w by 1 − 2η
HAIR = Rational(1, 10**12)


def checked(claim, problem, at, algorithm=GD, **options):
    return bk.check(bk.Theorem("claim", algorithm=algorithm, claim=claim), problem, at, workers=1, **options)


TIGHT = {
    "fractions": (L_S(w(t + 1)), 2 * (1 - 2 * eta) ** (2 * t)),
    "a square root": (norm(w(t + 1)), sqrt(2) * (1 - 2 * eta) ** t),
    "a sum of roots": (Sum(dist(w(k + 1), w(k)), (k, 1, t)), sqrt(2) * (1 - (1 - 2 * eta) ** t)),
    "e": (exp(L_S(w(t + 1))), e ** (2 * (1 - 2 * eta) ** (2 * t))),
}


@pytest.mark.parametrize("exact", [True, None, False])
@pytest.mark.parametrize("case", TIGHT)
def test_equality_holds_and_a_hair_more_is_violated(case, exact):
    lhs, rhs = TIGHT[case]
    claims = [lhs <= rhs, lhs >= rhs, lhs <= rhs * (1 - HAIR), lhs >= rhs * (1 + HAIR), lhs < rhs * (1 + HAIR)]
    verdicts = [checked(claim, BOWL, {"n": 1, "t": 5, "eta": 0.1}, exact=exact).verdict for claim in claims]
    assert verdicts == ["holds", "holds", "violated", "violated", "holds"]


@pytest.mark.parametrize("exact", [True, False])
def test_equality_between_expectations(exact):
    """One step of size 1/3 ends at distance 1/3 from 0, whichever target it draws."""
    at, mean = {"n": 3, "eta": "1/3"}, E(norm(w(2)))
    claims = [mean <= eta, mean < eta, mean <= eta * (1 - HAIR)]
    verdicts = [checked(claim, TWO_TARGETS, at, SGD, exact=exact, runs=128).verdict for claim in claims]
    assert verdicts == ["holds", "violated", "violated"]


def test_the_logistic_loss_is_exact_too():
    problem, lhs = bk.Problem([[1]], [1], bk.losses.Logistic()), L_S(w(2))
    rhs = log(1 + exp(-eta / 2))
    verdicts = [checked(lhs <= bound, problem, {"eta": 3}, exact=True).verdict for bound in (rhs, rhs * (1 - HAIR))]
    assert verdicts == ["holds", "violated"]


def test_balls_that_cannot_be_told_apart_do_not_refute_a_strict_claim():
    assert checked(L_S(w(1)) < L_S(w(1)) + exp(-1000 * t), BOWL, {"t": 5}, exact=True).verdict == "inconclusive"


@pytest.mark.parametrize("exact", [None, False])
@pytest.mark.parametrize("steps", [30, 100])
def test_rounding_that_a_run_magnifies_never_violates(steps, exact):
    """The start is the minimiser, so the true run stays there. The step is too long, so a run in floats leaves."""
    problem = bk.Problem([[3], [1]], ["0.1", "0.7"], SQUARES, start=["1/10"])
    result = checked(
        L_S(w(t)) - L_S(w_S) <= Rational(1, 100), problem, {"t": steps, "eta": 1}, sample=[0, 1], exact=exact
    )
    assert (result.verdict, result.lhs.value) == ("holds", 0)


@pytest.mark.parametrize(
    "claim",
    [E(L(w(t))) <= 1, E(L(w(t))) >= 1, E(Min(L(w(t)), 1)) <= 2, E(exp(-L(w(t)))) > 0, P(L(w(t)) > 1) <= 0.5],
    ids=str,
)
def test_a_run_that_overflows_decides_nothing(claim):
    result = checked(claim, TWO_TARGETS, {"n": 2, "t": 400, "eta": 50}, SGD, exact=False, runs=128)
    assert (result.verdict, "diverged" in result.reason) == ("inconclusive", True)


def test_a_diverging_run_never_holds_in_exact_arithmetic():
    results = [checked(claim, BOWL, {"n": 1, "t": 400, "eta": 50}) for claim in (L_S(w(t)) <= 1, L_S(w(t)) >= 1)]
    assert [(each.verdict, each.exact) for each in results] == [("violated", True), ("inconclusive", True)]
    assert all("diverge" in each.reason for each in results)


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("bound", [log(t - 5), 1 / (t - 4), sqrt(t - 5)], ids=str)
def test_a_bound_with_no_value_decides_nothing(bound, exact):
    assert checked(L_S(w(t)) <= bound, BOWL, {"t": 4}, exact=exact).verdict in ("inconclusive", "inapplicable")


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("name", ["vr-4.1", "vr-5.1", "vr-6.1", "vr-6.2"])
def test_the_units_of_the_loss_change_no_verdict_and_no_ratio(name, exact):
    def in_units(root):
        X, y = np.array([[1, 0], [Fraction(3, 5), Fraction(4, 5)]]) * root, np.array([1, Fraction(-1, 2)]) * root
        at = {"n": 3, "t": 2, "eta": Fraction(2, 5) / root**2} | ({"m": 2} if name < "vr-6" else {})
        sample = [0, 1, 1] if name in ("vr-5.1", "vr-6.2") else None
        problem = bk.Problem(X, y, bk.losses.Huber(Fraction(root, 2)), start=[0.5, -1])
        return bk.check(name, problem, at, sample, exact=exact, runs=256, workers=1)

    plain, *scaled = map(in_units, (Fraction(1), Fraction(10**4), Fraction(1, 10**4)))
    assert [(each.verdict, each.ratio) for each in scaled] == [("holds", pytest.approx(plain.ratio, rel=1e-9))] * 2


def test_a_long_run_with_few_distinct_states_is_exact():
    arguments = arguments_of(next(each for each in CASES if each["theorem"] == "rcd-3"))
    result = bk.check(**arguments | {"at": arguments["at"] | {"t": 60}}, exact=True)  # 2⁶⁰ paths
    assert (result.verdict, result.exact, result.rhs.value) == ("violated", True, 0.5)


HUBER = bk.Problem([[1, 0], [0.6, 0.8], [-0.3, 0.5]], [1, -0.5, 0.2], bk.losses.Huber(0.5))
LONG_BOUND = bk.Theorem("long", claim=L(w(1)) <= Sum(1 / (k + l), (k, 1, t), (l, 1, t)))


@pytest.mark.parametrize(
    ("theorem", "problem", "at"),
    [
        ("vr-6.1", HUBER, {"n": 1000, "t": 1000}),
        ("vr-6.1", HUBER, {"n": 4, "t": 60}),
        ("vr-6.2", HUBER, {"n": 5, "t": 40}),
        ("vr-4.1", HUBER, {"n": 3, "m": 30, "t": 3}),
        ("rcd-2a", HUBER, {"n": 5, "t": 10**9}),
        ("rcd-5", HUBER, {"n": 5, "t": 60}),
        ("vr-6.2", TWO_TARGETS, {"n": 10**5, "t": 5}),
        ("vr-6.1", TWO_TARGETS, {"n": 20, "t": 10**5}),
        (LONG_BOUND, HUBER, {"t": 10**6}),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_is_too_large_is_refused_after_little_work(theorem, problem, at, monkeypatch):
    spent, spend = [], Budget.spend
    monkeypatch.setattr(Budget, "spend", lambda budget, work: (spend(budget, work), spent.append(work)))
    with pytest.raises(bk.LimitError):
        bk.check(theorem, problem, at, exact=True)
    assert sum(spent) < 200_000  # some two seconds


@pytest.mark.parametrize(
    "at", [{"n": 1e18}, {"t": 1e15}, {"eta": "9**9**9"}, {"m": 10**9, "t": 10**9}, {"eta": "1e-400"}]
)
def test_what_is_past_the_limits_is_refused(at):
    with pytest.raises(bk.LimitError):
        bk.check("vr-4.1", HUBER, at)


def test_the_engine_follows_the_problem():
    theorem = bk.Theorem("claim", algorithm=SGD, claim=E_A(L(w(t))) <= 10)
    cases = [(HUBER, 3), (TWO_TARGETS, 100), (HUBER, 100)]
    engines = [bk.check(theorem, problem, {"t": steps}, sample=[0, 1], workers=1).engine for problem, steps in cases]
    assert engines == ["enumeration", "moments", "sampling"]
