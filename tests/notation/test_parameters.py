import copy
import pickle
import re

import pytest
import sympy as sp

import boundkit as bk
from boundkit.notation import E, L, alpha, average, delta, dist, eta, i, j, k, l, n, named, t, w, x
from boundkit.notation.parameters import decimals


def test_domains():
    assert [str(each.domain) for each in (n, eta, delta, i)] == [
        "(n >= 1,)",
        "(eta > 0,)",
        "(delta > 0, delta < 1)",
        "(i >= 1, i <= n)",
    ]
    assert str(bk.Parameter("beta", at_least=0, at_most=0.9).domain) == "(beta >= 0, beta <= 9/10)"


def test_a_condition_on_a_domain_stays_visible():
    assert str(eta > 0) == "eta > 0"


def test_a_parameter_is_its_name_and_its_domain():
    batch = bk.Parameter("b", integer=True, at_most=n)
    assert batch == pickle.loads(pickle.dumps(batch)) == copy.deepcopy(batch) != bk.Parameter("b", integer=True)
    assert bk.Parameter("eta") == eta


def test_floats_in_a_formula_are_what_was_typed():
    assert decimals(0.1 * eta) == eta / 10
    assert decimals(1 / 3 * eta) == eta / 3
    assert decimals(0.1 * eta * 3) == 3 * eta / 10
    assert decimals(0.333333333333 * eta) == sp.Rational(333333333333, 10**12) * eta
    assert decimals((1 - 1e-15) * eta) == (1 - sp.Rational(1, 10**15)) * eta
    assert decimals(sp.Float("1e400")) == 10**400


def test_bound_indices_and_names_are_not_free():
    assert average(x(l, k), (k, 0, l), (l, 1, t)).free_symbols == {t}
    assert named("rho", eta[j] * alpha).free_symbols == {eta, j, alpha}


@pytest.mark.parametrize(
    ("write", "words"),
    [
        (lambda: bk.Parameter("step size"), "one word"),
        (lambda: bk.Parameter("beta", below=0), "No value of beta meets beta > 0 and beta < 0"),
        (lambda: bk.Parameter("beta", at_least=1, below=1), "No value of beta"),
        (lambda: bk.Parameter("b", at_most="n"), "'n' is not a number or a formula"),
        (lambda: w[t], "round brackets. Write w(t)"),
        (lambda: E[L(w(t))], "round brackets. Write E(L(w(t)))"),
        (lambda: w(t, k), "Write w(t)"),
        (lambda: x(k), "Write x(l, k)"),
        (lambda: dist(w(t)), "Write dist(w(t), w_S)"),
        (lambda: L("w(t)"), "Write L(w(t))"),
        (lambda: average(w(k)), "write average(w(k), (k, 1, t))"),
        (lambda: named(eta, "rho"), "its name first"),
    ],
)
def test_a_slip_says_what_to_write(write, words):
    with pytest.raises(bk.InputError, match=re.escape(words)):
        write()
