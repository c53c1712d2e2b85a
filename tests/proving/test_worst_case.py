"""`worst_case` against PEPit's values and closed forms, and what it refuses."""

import math
from fractions import Fraction

import pytest
import sympy as sp
from worst_cases import CASES, COORDINATES, GAP, GD, SMOOTH, START, TWO_POINTS

import boundkit as bk
from boundkit.notation import E_A, L_S, P_A, E, L, alpha, dist, eta, max_norm, mu, n, t, w, w_S

FIRST_OF_EACH = list(
    {case.theorem.id: case for case in reversed(CASES) if case.theorem.id != "stability-in-norm"}.values()
)


@pytest.mark.parametrize("case", FIRST_OF_EACH, ids=lambda case: case.name)
def test_the_bracket_holds_pepits_value_and_both_ends_check(case):
    found = bk.worst_case(case.theorem, case.at, seconds=120)
    assert case.value * (1 - 1e-4) <= found.low <= found.high <= case.value * (1 + 1e-6)
    assert found.high == (case.closed_form or found.high)
    assert found.witness.replay().ratio == pytest.approx(float(found.low))
    assert bk.verify(found.certificate, case.times(found.high)).verdict == "proved"
    assert bk.verify(found.certificate, case.times(found.low * Fraction(999, 1000))).verdict == "open"


def test_coordinates_are_bounded_by_blocks_and_refuted_in_that_many_dimensions():
    case = COORDINATES[-1]
    found = bk.worst_case(case.theorem, case.at)
    assert (found.high, found.verdict, found.witness.problem.d) == (Fraction(4, 3), "refuted", 2)


def test_a_claim_about_every_population_is_at_least_as_bad_as_on_two_examples():
    found = bk.worst_case(TWO_POINTS.theorem, TWO_POINTS.at, seconds=120)
    assert TWO_POINTS.value * (1 - 1e-4) <= found.low <= found.high < 1


def test_the_worst_case_of_gradient_descent_is_hubers_function_exactly():
    # Drori and Teboulle: the slope is 1/(2t + 1) all the way.
    found = bk.worst_case(GD, {"t": 3, "eta": 1, "alpha": 1})
    assert found.low == found.high == Fraction(1, 14)
    assert "The dimension is 1." in str(found)
    assert "The run visits 0, -1/7, -2/7 and -3/7." in str(found)


@pytest.mark.parametrize("scale", ["1e-6", "1e6"])
def test_the_scale_of_the_loss_changes_nothing(scale):
    unit, scaled = (
        bk.worst_case("vr-6.2", {"n": 2, "t": 2, "alpha": each, "eta": "1/(4*alpha)"}) for each in (1, scale)
    )
    assert (scaled.high, scaled.verdict) == (unit.high, "proved")
    assert scaled.low == pytest.approx(unit.low, rel=1e-4)


def test_a_parameter_may_be_left_out_only_if_it_does_not_matter():
    scale_free = GD.replace(claim=alpha * START >= GAP)
    assert bk.worst_case(scale_free, {"t": 1, "eta": 1}).at == {"t": 1, "eta": 1, "alpha": 1}
    for theorem, at, name in [
        (GD, {"t": 1, "eta": 1}, "alpha"),
        (scale_free, {"t": 1}, "eta"),
        (scale_free, {"eta": 1}, "t"),
        ("vr-6.2", {"t": 2, "eta": "1/4", "alpha": 1}, "n"),
    ]:
        with pytest.raises(bk.InputError, match=f"{name} matters"):
            bk.worst_case(theorem, at)


def test_a_ratio_with_no_bound_has_an_infinite_upper_end():
    # Convexity alone does not bring the iterate nearer to a minimiser by any multiple of the gap.
    found = bk.worst_case(
        GD.replace(claim=dist(w(t + 1), w_S) ** 2 <= L_S(w(1)) - L_S(w_S)), {"t": 1, "eta": 1, "alpha": 1}
    )
    assert (found.high, found.certificate, found.verdict) == (math.inf, None, "refuted")
    assert found.low > 100


def test_steps_may_be_a_formula_in_j_and_the_witness_keeps_it(tmp_path):
    # For steps of at most 1/α the worst case is 1/(2 + 4·Σ steps), and 1 + 1/2 + 1/3 = 11/6.
    found = bk.worst_case(GD, {"t": 3, "alpha": 1, "eta": "1/j"})
    assert found.low == found.high == Fraction(3, 28)
    assert "eta = 1/j" in str(bk.Witness.load(found.witness.save(tmp_path / "witness.json"), GD))


def test_silver_steps_are_bounded_from_above():
    # Altschuler and Parrilo's schedule of length 3 has the worst case 1/(2 + 4·Σ steps).
    found = bk.worst_case(GD, {"t": 3, "alpha": 1, "eta": "sqrt(2),2,sqrt(2)"})
    assert found.high == pytest.approx(1 / (2 + 4 * (2 + 2 * math.sqrt(2))), rel=1e-6)
    assert bk.verify(found.certificate, GD).verdict == "proved"
    assert (found.low, found.witness) == (0, None)
    assert "irrational" in found.reason


class Normalised(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        g = f.grad(s.w)
        return bk.State(w=s.w - self.step * g / bk.sqrt(g * g + 1))


class Opaque(bk.GD):
    @staticmethod
    def update(f, state, choice, time, eta):
        state[0] += eta * bk.full_gradient(f, state[0])


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"algorithm": Normalised(eta)}, "`mul`"),
        ({"algorithm": Opaque(eta)}, "bk.Algorithm"),
        ({"claim": max_norm(w(t + 1)) <= 1}, "max_norm"),
        ({"claim": P_A(GAP > 1) <= 1}, "P_A"),
        ({"claim": GAP * START <= 1}, "out of reach"),
        ({"claim": E(dist(w(t + 1), w_S)) ** 2 <= L(w(1))}, "out of reach"),
        ({"claim": E(GAP) <= E_A(START)}, "mixes E"),
    ],
)
def test_what_is_out_of_reach_is_named(changes, named):
    theorem, at = GD.replace(**changes), {"t": 1, "eta": 1, "alpha": 1, "n": 2}
    with pytest.raises(bk.InputError, match=named):
        bk.worst_case(theorem, at)


def test_a_tree_that_is_too_large_is_refused_with_the_largest_that_would_do(monkeypatch):
    # The start, the minimiser, one gradient there, and two at each of the 2^(t+1) − 1 nodes: 17 at t = 2, 33 at t = 3.
    monkeypatch.setattr("boundkit.limits.UNKNOWN_VECTORS", 20)
    theorem = GD.replace(algorithm=bk.SGD(step=eta), claim=E_A(L_S(w(t)) + GAP) <= START)
    with pytest.raises(bk.LimitError, match="largest size that would do is t = 2"):
        bk.worst_case(theorem, {"n": 2, "t": 10**9, "eta": 1, "alpha": 1})


def test_it_reports_progress_and_stops_when_the_time_is_up():
    reports = []
    bk.worst_case(GD, {"t": 1, "eta": 1, "alpha": 1}, progress=lambda *report: reports.append(report))
    assert "solving for" in reports[0][2]
    found = bk.worst_case(GD, {"t": 9, "eta": 1, "alpha": 1}, seconds=1e-9)
    assert (found.high, found.verdict) == (math.inf, "open")
    assert "time ran out" in found.reason


@pytest.mark.parametrize(
    ("at", "message"),
    [
        ({"t": "3/2"}, "whole number"),
        ({"eta": -1}, "eta > 0 fails"),
        ({"d": 0}, "at least 1"),
        ({"eta": "1e400"}, "too large or too small"),
        ({"mu": "1e400"}, "No loss has"),
        ({"tt": 1}, "Did you mean 't'"),
        ({"t": [1, 2]}, "one number"),
        ({"eta": [1]}, r"eta\[2\] is needed"),
        ({"eta": "alpha", "alpha": "eta"}, "each other"),
        ({"mu": 2}, "No loss has"),
    ],
)
def test_bad_values_are_refused(at, message):
    theorem = GD.replace(assumes=[*SMOOTH, bk.StronglyConvex(mu)], where=[sp.Ge(n, 1)])
    with pytest.raises(bk.InputError, match=message):
        bk.worst_case(theorem, {"t": 2, "eta": 1, "alpha": 1, "mu": "1/2", **at})
