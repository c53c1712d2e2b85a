import re

import pytest
import sympy as sp

import boundkit as bk
from boundkit import notation

NAMES = {**vars(notation), "bk": bk, "sp": sp}


def define(claim="E(L(w(t))) <= 1", algorithm="bk.SAGA(step=eta)", where="[]", assumes="[bk.Smooth(alpha)]"):
    parts = {"claim": claim, "algorithm": algorithm, "where": where, "assumes": assumes}
    return bk.Theorem("draft", **{name: eval(source, NAMES) for name, source in parts.items()})


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("None", "one inequality"),
        ("'E(L(w(t))) <= 1'", "one inequality"),
        ("E(L(w(t))) == 1", "one inequality"),
        ("E(L(w(t))) <= sp.Symbol('c')", "declare it: bk.Parameter('c')"),
        ("E(L(w(t))) <= sp.Symbol('n')", "Import it from boundkit.notation"),
        ("E(L(w(t))) <= sp.gamma(t)", "gamma(t) is not in the notation"),
        ("E(L(w(t))) <= sp.oo", "finite real numbers"),
        ("E(L(w(t))) <= 1/mu", "add bk.StronglyConvex(mu)"),
        ("L(w(t)) <= 1", "L(w(t)) is random, and stands outside any expectation: put it in E(...)"),
        ("E(L(w(t))) <= L_S(w_S)", "L_S(w_S) is random"),
        ("E(L(w(t))) <= L(w_ref)", "L(w_ref) is random"),
        ("E(L(w(t)) - E_A(L(w(t)))) <= 1", "holds another expectation"),
        ("E(L(x(t, 0))) <= 1", "SAGA has no inner iterate x(t, 0): write w(k)"),
        ("E(L(w(0))) <= 1", "the start is w(1)"),
        ("E(L(w(1.5))) <= 1", "whole numbers"),
        ("E(L(w(L(w(1))))) <= 1", "parameters alone"),
        ("E(L(w(t))) <= eta[L(w(1))]", "parameters alone"),
        ("E(w(t)) <= 1", "write dist(a, b) or L(a)"),
        ("E((w(t) - w_S)**2) <= 1", "write dist(a, b) or L(a)"),
        ("E(abs(w(t) - w_S)) <= 1", "write dist(a, b) or L(a)"),
        ("E(L(t)) <= 1", "a point is needed"),
        ("E(L(w(t) + 1)) <= 1", "a point is needed"),
        ("E(neighbour(L(w(t)))) <= 1", "a point is needed"),
        ("E(L(Product(w(k), (k, 1, t)))) <= 1", "multiplies points"),
        ("average(E(L(w(k))), (k, 1, t)) <= 1", "write Sum(..., (k, 1, t))/t"),
        ("E(L(w(t))) <= Sum(eta, (eta, 1, t))", "write each range as (k, 1, t)"),
        ("E(L(w(t))) <= Sum(1/k**2, (k, 1, sp.oo))", "finite real numbers"),
        ("P(L(w(t))) <= 1", "P and P_A take an inequality"),
        ("E(L(w(t)) > 1) <= 1", "P and P_A take an inequality"),
        ("E(loss(w(t))) <= 1", "Elsewhere write L(point)"),
        ("E(dist(neighbour(w(t)), neighbour(w(t), i))) <= 1", "one neighbour"),
        ("E(L(neighbour(neighbour(w(t))))) <= 1", "no neighbour of its own"),
        ("E(L(w(t))) <= bk.Parameter('eta', below=1)", "same name"),
        ("E(L(w(t))) <= bk.Parameter('u')", "u is a point"),
        ("E(L(w(t))) <= bk.Parameter('b', below=sp.Symbol('c'))", "Unknown symbol c"),
    ],
)
def test_a_malformed_claim_says_what_to_write(claim, words):
    with pytest.raises(bk.InputError, match=f"^draft: .*{re.escape(words)}"):
        define(claim)


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"algorithm": "None"}, "needs an algorithm"),
        ({"algorithm": "bk.SAGA"}, "bk.SAGA(step=eta)"),
        ({"where": "eta <= 1"}, "Write where=[...]"),
        ({"where": "[eta == 1]"}, "Eq(a, b)"),
        ({"where": "[eta <= L_S(w(1))]"}, "depends on the sample or the run"),
        ({"assumes": "[bk.Convex]"}, "bk.Convex()"),
        ({"assumes": "[bk.Smooth(1)]"}, "Numbers go in `at`"),
    ],
)
def test_other_malformed_parts(parts, words):
    with pytest.raises(bk.InputError, match=re.escape(words)):
        define(**parts)


@pytest.mark.parametrize(
    ("claim", "algorithm", "parameters"),
    [
        ("L_S(w(t)) <= L_S(w_S) + 1/t", "bk.GD(step=1/alpha)", "alpha n t"),
        ("E_A(L_S(w(t))) <= L_S(w_ref) + Sum(eta[j], (j, 1, t))", "bk.RCD(step=eta)", "alpha eta n t"),
        ("E(L(w(t))) <= L(w_star) + dist(w(1), w_star)", "bk.SGD(step=gamma/sqrt(j))", "alpha gamma n t"),
        ("P(L(average(x(2, k), (k, 0, m))) > 1) <= delta", "bk.SVRG(step=eta, inner=m)", "alpha delta eta m n"),
        ("worst(loss(w(t)) - loss(neighbour(w(t), i))) <= 1", "bk.SGD(step=1)", "alpha i n t"),
        ("L(u) <= L(v) + alpha*norm(u - v/2)", "None", "alpha"),
    ],
)
def test_well_formed_claims(claim, algorithm, parameters):
    assert list(define(claim, algorithm).parameters) == parameters.split()
