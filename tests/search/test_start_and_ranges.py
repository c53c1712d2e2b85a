"""Where the user tells `falsify` to look. The searches stop when they succeed, so a slow machine changes no outcome."""

import time
from fractions import Fraction
from itertools import count

import pytest
import sympy as sp

import boundkit as bk
from boundkit.losses import Formula, LeastSquares, Spline
from boundkit.notation import L_S, Eq, alpha, dist, eta, grad_norm, mu, t, u, w, w_S

AMPLE = 900
TOO_SMALL = bk.Theorem(
    "too-small", assumes=[bk.Nonnegative(), bk.Smooth(alpha)], claim=grad_norm(u) ** 2 <= alpha * L_S(u)
)
CONTRACTS = bk.Theorem(
    "contracts",
    algorithm=bk.GD(step=eta),
    assumes=[bk.StronglyConvex(mu), bk.Smooth(alpha)],
    claim=dist(w(t + 1), w_S) <= dist(w(1), w_S),
)
# Only an odd target breaks it, which no search would come upon.
ODD = bk.Problem([[1]], [123], LeastSquares())
NEEDLE = bk.Theorem(
    "needle",
    algorithm=bk.GD(step=eta),
    where=[t <= 50],
    claim=t <= 5 + 50 * sp.Min(sp.Abs(dist(w(1), w_S) - 123) * 10**6, 1),
)


def found(theorem, **options):
    return bk.falsify(theorem, AMPLE, workers=1, **options).witness


def test_a_search_begins_from_the_users_problem():
    witness = found(NEEDLE, start=ODD)
    assert (witness.problem.y.tolist(), witness.at["t"]) == ([123], 6)


def test_a_loss_that_the_search_does_not_know_comes_with_the_problem():
    loss = Formula("log(cosh(r))")
    assert found(TOO_SMALL, start=bk.Problem([[1, 2], [3, 4]], [5, 6], loss)).problem.losses == [loss]


def test_a_witness_of_another_theorem_is_checked_and_shrunk(tmp_path):
    other = bk.Witness(CONTRACTS, ODD, {"t": 40, "eta": "1/2", "n": 3, "alpha": 1}, (0, 0, 0))
    for start in (other, other.save(tmp_path / "other.json")):
        search = bk.falsify(NEEDLE, AMPLE, workers=1, start=start)
        assert (search.witness.at["t"], search.witness.at["n"], search.largest.theorem) == (6, 1, NEEDLE)


def test_a_start_that_will_not_do_is_refused(tmp_path):
    (tmp_path / "bad.json").write_text('{"format": "boundkit-witness", "version": 1}')
    concave = bk.Problem([[1]], [0], Spline([], [-1]))
    for start, words in [
        (3, "`start` is a"),
        (concave, "cannot start.*nonnegative"),
        (tmp_path / "bad.json", "well-formed"),
    ]:
        with pytest.raises(bk.InputError, match=words):
            bk.falsify(TOO_SMALL, start=start)


def test_a_range_holds_the_search_and_is_no_condition():
    witness = found(CONTRACTS, ranges={"t": (30, 40), "eta": "1/3", "d": 2, "alpha": "7..9"})
    assert (witness.at["t"], Fraction(witness.at["eta"]), witness.problem.d) == (30, Fraction(1, 3), 2)
    assert 7 <= Fraction(witness.at["alpha"]) <= 9
    assert (witness.theorem, witness.replay(workers=1).verdict) == (CONTRACTS, "violated")


def test_nothing_outside_a_range_refutes(monkeypatch):
    monkeypatch.setattr(time, "time", count().__next__)  # a second for each look at the clock, whatever the load
    search = bk.falsify(bk.Theorem("cap", claim=t <= 100), 300, workers=1, ranges={"t": (1, 100)})
    assert (search.witness, search.ratio) == (None, 1)


@pytest.mark.parametrize(
    ("ranges", "words"),
    [
        ({"tt": 3}, "Did you mean 't'"),
        ({"t": (5, 2)}, "No whole number"),
        ({"t": 2.5}, "No whole number"),
        ({"t": (1, 2, 3)}, "one number or two"),
        ({"eta": (-2, 0)}, "meets eta > 0"),
        ([1, 2], "maps names"),
    ],
)
def test_a_bad_range_is_named(ranges, words):
    with pytest.raises(bk.InputError, match=words):
        bk.falsify(CONTRACTS, ranges=ranges)


@pytest.mark.parametrize(
    ("parameter", "limit"),
    [
        (bk.Parameter("T", integer=True), 200_000),
        (bk.Parameter("k", integer=True, at_least=0), 5_000),
        (bk.Parameter("m", at_least=0, below=1), Fraction(9_999, 10_000)),
        (bk.Parameter("c"), 10**6),
    ],
    ids=str,
)
def test_a_parameter_of_ones_own_is_searched_over_its_domain(parameter, limit):
    value = Fraction(found(bk.Theorem("cap", claim=parameter <= limit)).at[parameter.name])
    assert value == limit + 1 if parameter.is_integer else value > limit


def test_a_constant_is_made_worse_to_meet_a_condition():
    at = found(CONTRACTS.replace(where=[Eq(alpha, 37 * mu)])).at
    assert Fraction(at["alpha"]) == 37 * Fraction(at["mu"])
