"""Assumptions, conditions, step sequences, boxes, and the parameters that are left open."""

from fractions import Fraction

import pytest
from known import TWO_TARGETS

import boundkit as bk
from boundkit.notation import E_A, G2, L_S, Sum, eta, j, norm, t, w

SQUARES = bk.losses.LeastSquares()
BOWL = bk.Problem([[1]], [0], SQUARES, start=[1])  # a step of GD multiplies w by 1 − η
PLANE = bk.Problem([[1, 0], [0.6, 0.8]], [1, -0.5], bk.losses.Huber(0.5))
SEPARABLE = bk.Problem([[1], [-1]], [1, -1], bk.losses.Logistic())


@pytest.mark.parametrize(
    ("theorem", "problem", "at", "words"),
    [
        ("vr-6.1", PLANE, {"eta": 3}, "3 <= 0.5 is false, with alpha = 1, eta = 3"),
        ("vr-6.1", PLANE, {"eta": "1/2 + 1e-15"}, "0.500000000000001"),
        ("vr-6.1", PLANE, {"eta": 0}, "eta > 0"),
        ("vr-6.1", PLANE, {"alpha": 0.9}, "alpha must be at least 1"),
        ("vr-6.1", PLANE, {"t": 2.5}, "whole number"),
        ("vr-6.1", PLANE, {"t": 0}, "t >= 1"),
        ("vr-6.1", PLANE, {"d": 3}, "2 columns"),
        ("vr-6.1", bk.Problem([[1]], [0], bk.losses.GemanMcClure()), {}, "convex fails"),
        ("vr-6.2", PLANE, {"eta": 0.1, "alpha": 5}, "0.1 < 0.1 is false"),
        ("vr-6.2", SEPARABLE, {}, "w_S does not exist"),
        ("vr-B.6", PLANE, {}, "Add a ridge"),
        ("vr-B.6", BOWL, {"mu": 2}, "mu must be at most 1"),
        ("rcd-2a", BOWL, {}, "give the problem a box"),
        ("rcd-4", PLANE, {"n": 3, "i": 4}, "i <= n"),
        ("rcd-6a", BOWL, {"eta": [1, 0.5, 0.6]}, "j = 2"),
        ("rcd-6a", BOWL, {"eta": [1, 0.5, -0.1]}, "eta > 0"),
        ("rcd-6a", BOWL, {"eta": [1, 0.5], "t": 3}, "eta[3] is needed"),
        ("rcd-2a", PLANE, {"eta": "j/1000", "t": 2001}, "j = 2001"),
        ("rcd-2a", PLANE, {"eta": "1 + 2*exp(-(j - 700)^2)", "t": 2000}, "j = 700"),
    ],
)
def test_the_reason_names_what_fails(theorem, problem, at, words):
    result = bk.check(theorem, problem, at)
    assert result.verdict == "inapplicable"
    assert words in result.reason


def test_a_float_is_the_decimal_that_was_typed():
    result = bk.check("vr-6.1", PLANE, {"eta": 0.1, "alpha": 5, "n": 2e0, "t": 2})
    assert (result.verdict, result.at) == ("holds", {"n": 2, "eta": Fraction(1, 10), "t": 2, "alpha": 5})


@pytest.mark.parametrize(
    ("theorem", "arguments", "words"),
    [
        ("vr-6.1", {"at": {"etta": 1}}, "Did you mean 'eta'"),
        ("vr-6.1", {"at": {"eta": "1/q"}}, "eta: Unknown name"),
        ("vr-6.1", {"at": {"eta": [0.1, 0.1]}}, "not a sequence"),
        ("vr-6.1", {"at": {"eta": "1/t", "t": "1/eta"}}, "in terms of each other"),
        ("vr-6.1", {"at": [1]}, "maps names"),
        ("vr-6.1", {"sample": [0, 1]}, "takes no `sample`"),
        ("vr-6.1", {"runs": 0}, "`runs`"),
        ("vr-6.1", {"seed": -1}, "`seed`"),
        ("vr-6.1", {"exact": "yes"}, "`exact`"),
        ("vr-6.2", {"sample": [0, 2]}, "from 0 to 1"),
        ("vr-6.2", {"sample": [0.5]}, "from 0 to 1"),
        ("vr-6.2", {"sample": [[0], [0, 1]]}, "from 0 to 1"),
        ("vr-6.2", {"sample": [0, 1], "at": {"n": 3}}, "n is 3"),
        ("rcd-6a", {"at": {"eta": [1, "1/t"]}}, "one number for each step"),
        ("rcd-6a", {"at": {"w_ref": [1]}}, "w_ref"),
        ("rcd-11", {}, "display only"),
    ],
)
def test_bad_input_is_refused(theorem, arguments, words):
    with pytest.raises(bk.InputError, match=words):
        bk.check(theorem, PLANE, **arguments)


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize(("step", "at"), [(eta, ["1/2", "1/3", "1/4"]), (eta, "1/(j + 1)"), (eta / (j + 1), 1)])
def test_a_sequence_is_a_list_or_a_formula(step, at, exact):
    """The factors j/(j + 1) multiply to 1/4."""
    theorem = bk.Theorem("steps", algorithm=bk.GD(step), claim=norm(w(t + 1)) <= Sum(step.subs(eta, eta[j]), (j, 1, t)))
    result = bk.check(theorem, BOWL, {"n": 1, "t": 3, "eta": at}, exact=exact)
    assert [result.lhs.value, result.rhs.value] == pytest.approx([1 / 4, 13 / 12], rel=1e-14)


def test_a_list_of_steps_sets_t():
    assert bk.check("rcd-6a", BOWL, {"eta": [1, 0.5, 0.5]}).at["t"] == 3


def test_a_condition_on_the_steps_covers_a_run_that_goes_past_t():
    theorem = bk.Theorem("far", algorithm=bk.GD(eta), where=[eta[j] <= 2], claim=L_S(w(2 * t)) <= L_S(w(1)))
    assert "j = 7" in bk.check(theorem, BOWL, {"t": 4, "eta": "j/3"}).reason


@pytest.mark.parametrize("step", ["1/1000", "1/(100*sqrt(j))"])
def test_a_condition_may_sum_many_steps(step):
    theorem = bk.Theorem("sum", algorithm=bk.GD(eta), where=[Sum(eta[j] ** 2, (j, 1, t)) <= 1], claim=L_S(w(2)) <= 1)
    assert bk.check(theorem, BOWL, {"t": 10**6, "eta": step}).verdict == "holds"


def test_a_long_sum_of_steps_may_fail_its_condition():
    theorem = bk.Theorem("sum", algorithm=bk.GD(eta), where=[Sum(eta[j], (j, 1, t)) <= 14], claim=L_S(w(2)) <= 1)
    assert "14.3927 <= 14 is false" in bk.check(theorem, BOWL, {"t": 10**6, "eta": "1/j"}).reason  # log t + γ


def boxed(bound, box, **options):
    """Two steps of size 1/2 reach ±3/4 at most, and 1/2 on average."""
    theorem = bk.Theorem("box", algorithm=bk.SGD(eta), assumes=[bk.Lipschitz(G2)], claim=E_A(norm(w(3))) <= bound)
    return bk.check(theorem, TWO_TARGETS.with_box(box), {"eta": 0.5}, sample=[0, 1], workers=1, **options)


@pytest.mark.parametrize("exact", [True, False])
def test_a_run_may_touch_the_box_and_not_leave_it(exact):
    result = boxed(G2, (-0.75, 0.75), exact=exact)
    assert (result.verdict, result.at["G2"]) == ("holds", Fraction(7, 4))
    assert "reaches 0.75, outside [-0.75, 0.74]" in boxed(G2, (-0.75, 0.74), exact=exact).reason
    assert boxed(G2, (0.1, 1), exact=exact).verdict == "inapplicable"


def test_only_an_exact_check_refutes_on_a_box():
    verdicts = [boxed(G2 / 10, (-1, 1), exact=exact).verdict for exact in (True, None, False)]
    assert verdicts == ["violated", "violated", "inconclusive"]


ROOMY = bk.Problem([[1], ["9/10"]], [1, -1], SQUARES, start=[2], box=(-3, 3))


@pytest.mark.parametrize(
    "theorem", [each for each in bk.theorems("papers") if each.claim is not None], ids=lambda each: each.id
)
def test_what_is_left_open_is_chosen_inside_the_conditions(theorem):
    result = bk.check(theorem, ROOMY, runs=64, workers=1)
    assert result.verdict == "holds", result
    assert set(result.chosen) <= set(result.at)


def test_an_open_parameter_gives_way_to_a_given_one():
    result = bk.check("vr-B.5", ROOMY, {"eta": 0.01}, runs=64, workers=1)
    assert (result.verdict, result.at["eta"], set(result.chosen)) == ("holds", Fraction(1, 100), {"m", "n", "t"})
