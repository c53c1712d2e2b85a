import pytest
import sympy as sp

import boundkit as bk
from boundkit.notation import L_S, E, Max, Min, alpha, alpha_coord, ceiling, d, e, eta, exp, gamma, log, n, sqrt, t, w

third = sp.Rational(1, 3)


def own(bound, *where):
    return bk.Theorem("own", algorithm=bk.SGD(step=eta), where=where, claim=E(L_S(w(t + 1))) <= bound)


@pytest.mark.parametrize(
    ("id", "order"),
    [
        *((id, 1 / sqrt(n)) for id in ("vr-5.4", "vr-6.4", "rcd-7", "rcd-7-repaired", "rcd-9a", "rcd-9a-repaired")),
        *((id, 1 / n) for id in ("rcd-9b", "rcd-9b-repaired", "rcd-10-repaired")),
        ("vr-B.4", sqrt(log(n)) / n),
        ("rcd-11", log(n) ** third / n**third),
    ],
)
def test_the_papers_rates(id, order):
    found = bk.rate(id)
    assert found.order == order
    assert found.attained
    assert found.failed == ()


@pytest.mark.parametrize(("id", "power"), [("rcd-7", 0), ("rcd-9a", 0.25), ("rcd-9b", 0.5), ("rcd-11", 1 / 3)])
def test_the_papers_powers_of_d(id, power):
    leading = bk.rate(id).leading
    assert float(sp.cancel(leading.subs(d, 4096) / leading.subs(d, 1))) == pytest.approx(4096**power)


def test_theorem_10_prints_a_negative_number_of_steps():
    found = bk.rate("rcd-10")
    assert found.failed == (t >= 1,)
    assert found.attained is False
    assert "does not give" in str(found)


@pytest.mark.slow
def test_corollary_b9_needs_the_constant_in_its_number_of_steps():
    found = bk.rate("vr-B.9")  # at t = n·log n, (1 − 1/(2n))^t is n^(−1/2)
    assert (found.order, found.attained, found.failed) == (log(n) ** (2 * third) / n, True, ())
    assert found.literal.order == 1 / sqrt(n)
    assert "t = n*log(n) gives the order 1/sqrt(n), not the announced rate" in str(found)


def test_the_leading_constant():
    found = bk.rate("vr-6.1", t="n", eta="1/sqrt(n)", train_risk=1, initial_risk=2)
    assert found.leading == 72 * e * alpha / n
    assert (found.failed, found.provided, found.announced) == ((), (), None)


def test_the_leading_term_is_what_evaluate_approaches():
    at = {"alpha": 2, "mu": 0.5, "initial_risk": 3, "train_risk": 1, "t": "5*n", "eta": "1/(2*mu*n + 12*alpha)"}
    leading = float(bk.rate("vr-B.6", **at).leading.subs(n, 10**9))
    assert bk.evaluate("vr-B.6", n=10**9, **at) / leading == pytest.approx(1)


def test_conditions_for_large_n():
    assert bk.rate("vr-6.1", t="n", eta="log(n)").failed == (eta <= 1 / (2 * alpha),)
    assert bk.rate("rcd-9b").provided == (eta <= 2 / alpha_coord, 8 * e * alpha**2 * eta**2 < 1)
    assert not bk.rate("vr-B.4", t="ceil(log2(mu*n))").failed
    assert bk.rate("vr-B.4", t="floor(log2(mu*n))").failed
    assert bk.rate(own(eta, eta < 1 / n), eta="1/n").failed
    assert not bk.rate(own(eta, eta < 1 / n), eta="1/(n + 1)").failed


@pytest.mark.parametrize(
    ("bound", "leading"),
    [
        (sqrt(n + 1) - sqrt(n), 1 / (2 * sqrt(n))),
        (e - (1 + 1 / n) ** n, e / (2 * n)),
        ((1 - 1 / sqrt(n)) ** n, exp(-sqrt(n)) / sqrt(e)),
        (log(log(n)) / log(n) + 1 / n, log(log(n)) / log(n)),
        (Max(1 / n, 1 / sqrt(n)) * Min(2, n), 2 / sqrt(n)),
        (ceiling(1 / n) + ceiling(2 + 1 / n) + ceiling(sqrt(n)) / sqrt(n), 5),
        (sp.Piecewise((n, n < 100), (1 / n, True)), 1 / n),
    ],
)
def test_own_bounds(bound, leading):
    assert sp.simplify(bk.rate(own(bound)).leading / leading) == 1


def test_a_condition_decides_a_sign():
    assert bk.rate(own(1 / n + eta**n, eta < 1)).order == 1 / n
    with pytest.raises(bk.InputError, match=r"depends on the sign.*eta"):
        bk.rate(own(1 / n + eta**n))


@pytest.mark.parametrize(
    ("schedule", "message"),
    [
        ({"n": 10}, "n takes no value"),
        ({"eta": "1/j"}, "one formula in n"),
        ({"eta": [1, 2]}, "one formula in n"),
        ({"t": "N"}, "Unknown name"),
        ({"eta": -1}, "eta > 0"),
        ({"eta": "sin(n)"}, "cannot find the order of a sin"),
    ],
)
def test_bad_schedules(schedule, message):
    with pytest.raises(bk.InputError, match=message):
        bk.rate("rcd-2a", **schedule)


def test_a_huge_constant_exponent_is_refused():
    with pytest.raises(bk.LimitError, match="exponent"):
        bk.rate("rcd-10-repaired", t=10**12, eta=0.1, mu=1, d=1)


def test_a_bound_with_no_n_has_order_1_in_n_and_points_to_t():
    found = bk.rate(own(1 / t))
    assert (found.variable, found.order) == ("n", 1)
    assert "--in t" in str(found)
    assert bk.rate("vr-3.5").order == 1


def test_an_announced_rate_in_t_is_the_default():
    found = bk.rate(own(1 / (eta * t) + eta).replace(rate=bk.Rate(1 / sqrt(t), choice={"eta": 1 / sqrt(t)})))
    assert (found.variable, found.attained) == ("t", True)


def test_a_rate_in_t():
    found = bk.rate(own(3 * (1 - eta * gamma) ** t), "t")
    assert (found.variable, found.order, found.leading) == ("t", (1 - eta * gamma) ** t, 3 * (1 - eta * gamma) ** t)
    assert bk.rate(own(1 / (eta * t) + eta), "t", eta="1/sqrt(t)").leading == 2 / sqrt(t)
    assert bk.rate(own(1 / t), t="n**2").order == 1 / n**2


def test_a_floor_comes_with_the_term_that_falls():
    found = bk.rate(own(t * (1 - eta) ** t + eta / n), "t")
    assert (found.order, found.leading, found.excess) == (1, eta / n, t * (1 - eta) ** t)


def test_any_parameter_may_grow_or_fall_to_0():
    theorem = own(gamma**2 * eta + gamma * eta**2 / n, eta <= 1)
    assert bk.rate(theorem, "gamma").leading == eta * gamma**2
    assert bk.rate(theorem, "1/eta").order == eta
    assert bk.rate(theorem, "eta").failed == (eta <= 1,)


def test_an_announced_rate_is_about_its_own_variable():
    found = bk.rate("rcd-7-repaired", "t")
    assert (found.order, found.announced, found.schedule) == (t, None, {})


def test_a_bound_on_one_step_has_no_rate_in_t():
    with pytest.raises(bk.InputError, match=r"holds L_S\(w\(t\)\), which itself changes with t"):
        bk.rate(own(E(L_S(w(t))) / t), "t")
