import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boundkit as bk
from boundkit.notation import L_S, E, eta, t, w

e = np.e
DATA = {"alpha": 0.25, "initial_risk": 0.69, "best_risk": 0.1, "initial_distance": 3}
scale = st.floats(-2, 2).map(lambda power: round(10**power, 4))
seeded = settings(max_examples=5, derandomize=True, deadline=None)


def own(bound, *where):
    return bk.Theorem("own", algorithm=bk.SGD(step=eta), where=where, claim=E(L_S(w(t + 1))) <= bound)


def assert_no_worse(theorem, over, fixed, grid):
    found = bk.tune(theorem, over=over, **fixed)
    assert found.value <= grid.min() * (1 + 1e-9)
    assert bk.evaluate(theorem, **fixed, **found.at) == found.value


@seeded
@given(alpha=scale, first=scale, far=scale, n=st.integers(1, 10**5))
def test_no_worse_than_a_grid_on_the_excess_risk_of_saga(alpha, first, far, n):
    steps = np.geomspace(1e-5, 0.4999, 150) / alpha
    eta, gamma, t = np.meshgrid(steps, np.geomspace(1e-3, 1e4, 100), np.arange(1, 101), sparse=True)
    opt = (far**2 + 4 * alpha * n * eta**2 * first) / (2 * np.minimum(1, 2 - 4 * alpha * eta) * eta * t)
    stab = 8 * e * alpha * eta**2 * ((4 + t / n) * t * (0.005 + opt) / n + 2 * first)
    grid = alpha / gamma * (0.005 + opt) + opt + (alpha + gamma) * stab / 2
    fixed = {"n": n, "alpha": alpha, "initial_risk": first, "best_risk": 0.005, "initial_distance": far}
    assert_no_worse("vr-6.3", {"eta": None, "gamma": None, "t": (1, 100)}, fixed, grid)


@seeded
@given(mu=st.sampled_from([0.05, 0.2, 1]), risk=scale, n=st.integers(3, 1000), t=st.integers(1, 9))
def test_no_worse_than_a_grid_between_two_coupled_conditions(mu, risk, n, t):
    m, c = np.meshgrid(np.arange(1, 1001), np.linspace(2.0001, 40, 1500), sparse=True)
    eta = c / (m * mu)
    risks = sum(risk / (c - 1) ** (t - l) for l in range(1, t + 1))
    grid = 8 * m * eta**2 / n * (2 / (c - 1) ** t + (4 + m * t / n) * risks)
    fixed = {"n": n, "t": t, "alpha": 1, "mu": mu, "initial_risk": 1, "train_risk": risk}
    assert_no_worse("vr-B.1", {"eta": None, "m": (1, 1000)}, fixed, grid[eta <= (n - 2) / (2 * (1 + c) * (n - 1))])


@seeded
@given(limit=scale, slope=scale, n=st.integers(1, 300), d=st.integers(1, 5))
def test_no_worse_than_a_grid_with_the_step_at_its_limit(limit, slope, n, d):
    eta, t = np.meshgrid(np.linspace(0.002, 1, 500) / limit, np.arange(1, 2001), sparse=True)
    grid = 4 * slope / (n * limit) + (1 - eta * limit / 100 / d) ** t + 0 * eta
    fixed = {"n": n, "d": d, "alpha": limit, "mu": f"{limit}/100", "G1": slope, "G2": 0.01, "initial_risk": 1}
    assert_no_worse("rcd-10-repaired", {"eta": None, "t": (1, 2000)}, fixed, grid)


def test_an_interior_minimum_and_an_integer():
    found = bk.tune(own(eta + 4 / eta + t / 10 + 15 / t))  # t = 12 gives 2.45, and 13 gives 2.4538
    assert found.at == {"eta": 2, "t": 12}
    assert type(found.at["t"]) is int
    assert found.value == pytest.approx(6.45)
    assert found.unbounded == ()


def test_a_boundary_is_met_exactly_or_approached():
    assert bk.tune(own(1 / eta, eta <= 0.3)).at == {"eta": 0.3}
    assert 0.3 - 1e-9 < bk.tune(own(1 / eta, eta < 0.3)).at["eta"] < 0.3
    assert 1 - 1e-9 < 3 * bk.tune(own(1 / eta, 3 * eta <= 1)).at["eta"] <= 1


def test_an_own_parameter_that_may_be_negative():
    beta = bk.Parameter("beta", above=-5, below=1)
    assert bk.tune(own(1 + (beta + 2) ** 2)).at == {"beta": -2}


def test_a_bound_that_falls_for_ever_is_reported():
    assert bk.tune("vr-6.3", n=1000, **DATA).unbounded == ("t",)
    assert "as eta goes to 0" in str(bk.tune("vr-6.1", n=10, t=10, train_risk=1, **DATA))


def test_a_condition_that_cannot_be_tested_is_reported():
    found = bk.tune("rcd-2b", n=10, d=1, t=2, eta=1, alpha=1, train_risk=1, ghost_risk=0)
    assert found.at["p"] == pytest.approx(2**0.5, rel=1e-5)  # of (1 + 1/p)(2 + p)
    assert found.untested == ("eta[j] <= 2/alpha_coord",)


@pytest.mark.parametrize(("target", "least"), [(100, 1), (0.5, 8), (1e-3, 4000), (3e-11, 133333333334)])
def test_the_smallest_n(target, least):
    assert bk.tune("rcd-3", smallest="n", target=target, G1=1, mu_coord=1).at == {"n": least}


def test_the_smallest_t_of_a_bound_that_rises_again():
    assert bk.tune(own(t / 1000 + 10 / t), smallest="t", target=0.25).at == {"t": 50}


def test_the_smallest_n_with_the_others_tuned():
    # The least of 2Tη/n + 1/(2Tη) is 2/√n.
    at = {"d": 1, "G1": 1, "G2": 1, "initial_distance": 1, "initial_risk": 0, "t": 100}
    found = bk.tune("rcd-7-repaired", smallest="n", target=0.03, **at)
    assert found.at["n"] == 4445
    assert found.value <= 0.03


@pytest.mark.parametrize(
    ("id", "options", "message"),
    [
        ("vr-6.3", {"n": 10, "over": "eta"}, "also needs gamma, t"),
        ("vr-6.3", {"n": 10, "over": ["etta"]}, "Did you mean 'eta'"),
        ("vr-6.3", {"n": 10, "over": ["n"]}, "already has a value"),
        ("vr-6.3", {"n": [10, 20]}, "n has several"),
        ("vr-6.4", {"n": 10}, "nothing to tune"),
        ("vr-6.2", {"n": 10, "eta": 1, "over": {"t": (5, 2)}}, "no value of its domain"),
        ("vr-6.2", {"n": 10, "smallest": "t"}, "go together"),
        ("vr-6.2", {"n": 10, "smallest": "eta", "target": 1}, "names an integer"),
        ("vr-6.3", {"n": 10, "smallest": "t", "target": 1e-6}, "No t brings the bound under 1e-06"),
        ("vr-B.1", {"n": 20, "t": 2, "m": 5, "mu": 0.1, "train_risk": 1}, "No values of eta"),
    ],
)
def test_bad_requests(id, options, message):
    with pytest.raises(bk.InputError, match=message):
        bk.tune(id, **DATA, **options)
