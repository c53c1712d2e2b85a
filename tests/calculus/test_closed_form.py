import numpy as np
import pytest
import sympy as sp

import boundkit as bk
from boundkit.notation import L_S, E, Max, Min, eta, exp, gamma, log, sqrt, t, w

A, B, D, G = map(bk.Parameter, "ABDG")
SUBGRADIENT = D**2 / (2 * eta * t) + eta * G**2 / 2


def own(bound, *where):
    return bk.Theorem("own", algorithm=bk.SGD(step=eta), where=where, claim=E(L_S(w(t + 1))) <= bound)


def test_the_step_of_the_subgradient_method():
    found = bk.tune(own(SUBGRADIENT), over="eta")
    assert (found.at, found.value, found.provided) == ({"eta": D / (G * sqrt(t))}, D * G / sqrt(t), ())
    assert str(found) == "eta = D/(G*sqrt(t))\nbound = D*G/sqrt(t)"


def test_a_condition_clips_the_step():
    found = bk.tune(own(SUBGRADIENT, eta <= 1 / A), over="eta", D=1, G=1)
    assert found.at == {"eta": Min(1 / A, 1 / sqrt(t))}
    assert [found.value.subs({A: 4, t: steps}) for steps in (4, 64)] == [sp.Rational(5, 8), sp.Rational(1, 8)]
    assert bk.tune(own(D / eta, eta**2 <= 4, eta <= 3), over="eta").at == {"eta": 2}
    assert bk.tune(own(SUBGRADIENT), over={"eta": (1, 2)}, D=1, G=1).at == {"eta": Max(1, Min(2, 1 / sqrt(t)))}


def test_a_strict_condition_is_a_proviso():
    assert bk.tune(own(eta + A**2 / eta, eta < B), over="eta").provided == (sp.Lt(A, B, evaluate=False),)


def test_two_parameters():
    found = bk.tune(own(A**2 / eta + eta * (gamma + 1 / gamma) / 2), over=["eta", "gamma"])
    assert (found.at, found.value) == ({"eta": A, "gamma": 1}, 2 * A)


@pytest.mark.parametrize(
    ("bound", "where"),
    [
        (A / eta + B * eta**2, []),
        (A / sqrt(eta) + B * eta, [eta <= 1 / B]),
        (A / eta + B * log(eta) + eta, []),
        (A / (eta * (1 - B * eta)), [eta < 1 / B]),
        ((A + B * eta**2) / (eta * (1 - B * eta)), [eta < 1 / B]),
        (A * (1 - eta / 4) ** t + B * eta / 9, [eta <= 4]),
        (A * (1 - eta / 4) ** 30 + B * eta / 9, [eta <= 1]),
        (A * exp(-eta * t) + B * eta / 9, []),
        (B * eta**2 - A * eta, [eta >= A / 3]),
    ],
    ids=str,
)
def test_no_point_of_a_grid_is_lower(bound, where):
    found, grid = bk.tune(own(bound, *where), over="eta"), np.geomspace(1e-4, 100, 100_001)
    for at in ({A: 3, B: 2, t: 7}, {A: 1, B: sp.Rational(1, 5), t: 40}):
        assert all(each.subs(at) for each in found.provided)
        best = found.at["eta"].subs(at)
        assert all(each.subs(at).subs(eta, best) for each in where)
        inside = grid[np.all([grid > 0, *(sp.lambdify(eta, each.subs(at))(grid) for each in where)], axis=0)]
        lowest = sp.lambdify(eta, bound.subs(at))(inside).min()
        assert float(found.value.subs(at)) == pytest.approx(float(bound.subs(at).subs(eta, best)))
        assert lowest - 1e-3 <= float(found.value.subs(at)) <= lowest + 1e-12


@pytest.mark.parametrize(
    ("bound", "where", "reason"),
    [
        (A / eta, [], "keeps falling as eta grows"),
        (A * eta, [], "keeps falling as eta falls"),
        (A / eta, [eta < 1], "a strict condition stops eta"),
        (A * eta - eta**2, [], "no formula was found"),  # its stationary point is a maximum
        (A / (1 - eta) + eta, [], "the sign of 1 - eta is not known"),
        (A / eta + eta + eta**5 + B * eta**7, [], "no formula was found"),
        (Max(A / eta, eta), [], "has no derivative"),
        (A * sp.Mul(*(eta + B**power + 1 / eta for power in range(20))), [], "too involved"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_it_says_why_there_is_none(bound, where, reason):
    with pytest.raises(bk.InputError, match=f"No closed form in eta: .*{reason}"):
        bk.tune(own(bound, *where), over="eta")
