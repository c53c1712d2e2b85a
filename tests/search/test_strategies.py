import math
from fractions import Fraction

import pytest
import sympy as sp
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

import boundkit as bk
from boundkit.binding.setting import Setting
from boundkit.notation import (
    E_A,
    G2,
    L_S,
    E,
    Eq,
    L,
    alpha,
    d,
    dist,
    eta,
    j,
    mu,
    n,
    neighbour,
    noise,
    sigma,
    t,
    w,
    w_S,
    w_star,
)
from boundkit.strategies import instances, losses, problems

GRID = [Fraction(each, 4) for each in (-400, -41, -9, -4, -3, -1, 0, 1, 2, 5, 9, 43, 400)]
GENERATING = settings(database=None, deadline=None, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
CHECKABLE = [each for each in bk.theorems("papers") if each.claim is not None]


def drawn(strategy, count):
    found = []

    @seed(0)
    @settings(GENERATING, max_examples=count)
    @given(strategy)
    def collect(value):
        found.append(value)

    collect()
    return found


def values(loss, order):
    """From the loss's formula, so that the test does not rest on its derived constants."""
    function = sp.lambdify(bk.losses.r, loss.expression.diff(bk.losses.r, order), "math")
    return [function(float(each)) for each in GRID]


def test_convex_losses_are_convex_and_nonnegative_and_go_beyond_the_named_ones():
    found = drawn(losses(), 40)
    assert all(min(values(loss, 2)) >= 0 and min(values(loss, 0)) >= 0 for loss in found)
    assert max(len(loss.knots) for loss in found if type(loss) is bk.losses.Spline) >= 4


def test_strongly_convex_losses_bend_everywhere():
    assert all(min(values(loss, 2)) > 0 for loss in drawn(losses(strongly_convex=True), 20))


@pytest.mark.parametrize("convex", [True, False])
def test_lipschitz_losses_have_bounded_slopes(convex):
    found = drawn(losses(convex=convex, lipschitz=True), 30)
    assert all(max(map(abs, loss.profile.slope)) < 100 for loss in found)


def test_nonconvex_losses_are_not_convex_yet_nonnegative():
    assert all(loss.profile.curvature[0] < 0 <= min(values(loss, 0)) for loss in drawn(losses(convex=False), 30))


def test_losses_may_be_negative_only_when_that_is_allowed():
    assert any(min(values(loss, 0)) < 0 for loss in drawn(losses(nonnegative=False), 40))


def test_problems_meet_their_assumptions_with_a_ridge_or_a_box():
    found = drawn(problems([bk.Nonnegative(), bk.StronglyConvex(mu), bk.Lipschitz(G2)]), 60)
    assert all(each.constants.strong_convexity > 0 and each.box and each.constants.nonnegative for each in found)
    assert {bool(each.ridge) for each in found} == {False, True}
    assert {each.d for each in found} == {1, 2, 3, 4}
    assert any(len(each.y) > each.size for each in found)


def test_problems_that_need_not_be_convex_sometimes_are_not():
    assert {bool(each.constants.convex) for each in drawn(problems(), 60)} == {False, True}


@pytest.mark.parametrize("theorem", CHECKABLE, ids=lambda theorem: theorem.id)
def test_every_instance_meets_the_assumptions_and_conditions(theorem):
    for instance in drawn(instances(theorem), 3):
        setting = Setting(theorem, **instance)
        assert setting.instance(0).theorem is theorem  # it raises where the theorem does not apply
        assert setting.chosen == []


def test_a_closed_boundary_is_met_exactly():
    products = [each["at"]["eta"] * each["at"]["alpha"] for each in drawn(instances("vr-6.1"), 40)]
    assert max(products) == Fraction(1, 2) > min(products)


def test_an_open_boundary_is_approached():
    products = [each["at"]["eta"] * each["at"]["alpha"] for each in drawn(instances("vr-6.2"), 40)]
    assert 0.49 < max(products) < Fraction(1, 2)


def test_an_irrational_boundary_is_met_exactly():
    theorem = bk.theorem("vr-6.1").replace(where=[2 * t * (alpha * eta) ** 2 <= 1])
    found = [each["at"] for each in drawn(instances(theorem), 20)]
    assert any(2 * at["t"] * (at["alpha"] * at["eta"]) ** 2 == 1 and isinstance(at["eta"], sp.Mul) for at in found)


@pytest.mark.parametrize(("condition", "order"), [(eta[j + 1] <= eta[j], -1), (eta[j + 1] >= eta[j], 1)])
def test_step_sequences_keep_the_order_that_is_asked_for(condition, order):
    theorem = bk.theorem("rcd-6a").replace(where=[eta[j] <= 1 / alpha, condition])
    steps = [each["at"]["eta"] for each in drawn(instances(theorem), 60)]
    varying = [each for each in steps if isinstance(each, list) and len(set(each)) > 1]
    assert varying
    assert all(each == sorted(each)[::order] for each in varying)


def test_samples_and_points_are_given_where_the_claim_has_them():
    assert all(len(each["sample"]) == len(each["ghost"]) == each["at"]["n"] for each in drawn(instances("rcd-2b"), 10))
    assert all(each["sample"] is None for each in drawn(instances("vr-6.1"), 10))
    assert all(len(each["at"]["v"]) == each["problem"].d for each in drawn(instances("vr-3.4"), 10))
    assert {"w_ref" in each["at"] for each in drawn(instances("rcd-6a"), 20)} == {False, True}


@pytest.mark.parametrize("where", [[eta[j] <= 1 / alpha], [eta[j] <= 1 / alpha, eta[j] <= 1 / G2]])
def test_the_box_holds_every_run(where):
    theorem = bk.theorem("rcd-3-repaired").replace(where=where)
    for instance in drawn(instances(theorem), 15):
        assert instance["problem"].box is not None
        assert bk.check(theorem, **instance, exact=True).verdict == "holds"


def test_a_corollary_defines_its_own_parameters():
    for instance in drawn(instances("vr-6.4"), 10):
        assert instance["at"].keys() == {"n", "alpha"}
        assert instance["at"]["n"] * instance["problem"].risk(instance["problem"].start) >= 1 - 1e-12


def test_conditions_on_the_dimension_are_met():
    theorem = bk.theorem("vr-3.3").replace(where=[d >= 7])
    assert {each["problem"].d for each in drawn(instances(theorem), 30)} == {7, 8, 9, 10}


class TwoExamples(bk.Assumption):
    def holds(self, problem):
        return problem.size == 2


def test_a_users_parameters_and_assumptions():
    beta, b, c = (
        bk.Parameter("beta", at_least=0, below=1),
        bk.Parameter("b", integer=True, at_most=n),
        bk.Parameter("c"),
    )
    theorem = bk.Theorem(
        "mine",
        algorithm=bk.SGD(step=eta),
        assumes=[bk.Smooth(alpha), TwoExamples()],
        where=[alpha * eta <= 1 - beta, Eq(c, b / n)],
        claim=E(dist(w(t), neighbour(w(t)))) <= c * L(w(1)),
    )
    found = drawn(instances(theorem), 60)
    assert {each["problem"].size for each in found} == {2}
    at = [each["at"] for each in found if not isinstance(each["at"]["eta"], list)]
    assert min(each["beta"] for each in at) == 0
    assert max(each["b"] - each["n"] for each in at) == 0
    assert max(each["alpha"] * each["eta"] + each["beta"] for each in at) == 1
    assert any(each["alpha"] * each["eta"] + each["beta"] == 1 for each in at if each["beta"])


def test_a_loss_with_no_minimiser_gets_a_ridge():
    theorem = bk.Theorem("mine", algorithm=bk.GD(step=eta), assumes=[bk.Convex()], claim=L_S(w_S) <= E_A(L_S(w(t))))
    for instance in drawn(instances(theorem, loss=bk.losses.Logistic()), 10):
        assert instance["problem"].losses == [bk.losses.Logistic()]
        assert instance["problem"].ridge > 0


def test_kinks_come_where_smoothness_is_not_asked_for():
    assert not any(loss.kinks for loss in drawn(losses(), 40))
    assert {bool(loss.kinks) for loss in drawn(losses(smooth=False), 40)} == {False, True}
    assert {each.kinked for each in drawn(problems([bk.Convex()]), 20)} == {False, True}


def test_a_regulariser_comes_only_where_it_is_allowed_and_is_finite_at_the_start():
    found = drawn(problems([bk.Composite()]), 60)
    assert {type(each.regulariser).__name__ for each in found} == {"NoneType", "L1", "Box", "Ball", "Separable"}
    assert all(math.isfinite(each.risk(each.start)) for each in found)
    assert not any(each.regulariser for each in drawn(problems(), 20))


@pytest.mark.parametrize(
    "assumption",
    [
        *(bk.Convex(of="risk"), bk.Smooth(alpha, of="risk"), bk.StronglyConvex(mu, of="risk")),
        *(bk.PolyakLojasiewicz(mu), bk.BoundedVariance(sigma), bk.Quadratic(), bk.Interpolating()),
    ],
    ids=lambda each: type(each).__name__,
)
def test_an_assumption_about_the_sample_is_met_by_construction(assumption, monkeypatch):
    monkeypatch.setattr("boundkit.search.space.strategies.reject", lambda: pytest.fail("A draw was dropped."))
    theorem = bk.Theorem("mine", assumes=[assumption], claim=noise(w(1)) >= -1)
    assert {bk.check(theorem, **each).verdict for each in drawn(instances(theorem), 20)} == {"holds"}


def test_the_polyak_lojasiewicz_inequality_is_met_without_strong_convexity_too():
    found = drawn(problems([bk.PolyakLojasiewicz(mu)]), 30)
    assert any(each.size > 1 and not each.constants.strong_convexity for each in found)


def test_a_users_assumption_about_the_sample_is_met_by_drawing_again():
    class Mixed(bk.Assumption):
        def holds_on(self, problem, sample):
            return len({*sample}) > 1

    theorem = bk.Theorem("mine", assumes=[Mixed()], claim=noise(w(1)) >= 0)
    assert all(len({*each["sample"]}) > 1 for each in drawn(instances(theorem), 5))


def test_the_box_holds_the_minimisers_that_the_claim_measures():
    theorem = bk.Theorem("mine", assumes=[bk.Lipschitz(G2)], claim=L(w_S) - L(w_star) <= G2 * dist(w_S, w_star))
    for instance in drawn(instances(theorem, loss=bk.losses.LeastSquares()), 12):
        assert bk.check(theorem, **instance, exact=True).verdict == "holds"


def test_a_users_problems_are_taken_as_they_are():
    problem = bk.Problem([[1], [2]], [1, -1], loss=bk.losses.LeastSquares())
    assert all(each["problem"] is problem for each in drawn(instances("vr-6.1", problems=st.just(problem)), 5))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: losses(strongly_convex=True, lipschitz=True), "only on a box"),
        (lambda: problems(bk.Convex()), "list of assumptions"),
        (lambda: problems(loss="huber"), "neither a loss nor a strategy"),
        (lambda: instances("rcd-11"), "display only"),
        (lambda: instances("vr-6.1", problems=[]), "strategy for whole problems"),
        (lambda: drawn(instances("vr-6.1", problems=losses()), 1), "must give a bk.Problem"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(bk.InputError, match=message):
        call()
