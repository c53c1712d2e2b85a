"""No tolerance decides a verdict, no constant is used outside its box, and what `check` chooses says something."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sympy as sp

import boundkit as bk
from boundkit.losses import Huber, LeastSquares, Logistic
from boundkit.notation import (
    E_A,
    G2,
    L_S,
    L,
    Max,
    Min,
    R,
    Sum,
    alpha,
    average,
    dist,
    eta,
    gamma,
    grad,
    grad_norm,
    j,
    k,
    log,
    m,
    n,
    norm,
    p,
    sqrt,
    t,
    u,
    v,
    w,
    w_ref,
    w_S,
    w_star,
)  # fmt: skip

TINY = sp.Rational(1, 10**999)
PARABOLA = bk.Problem([[1]], [0], LeastSquares(), start=[1])
LOGISTIC = bk.Problem([[1], [2]], [1, -1], Logistic(), ridge=1)


def check(claim, problem=PARABOLA, at=None, method=None, assumes=(), **how):
    theorem = bk.Theorem("mine", algorithm=method, assumes=assumes, claim=claim)
    return bk.check(theorem, problem, at, workers=1, **how)


class TestTies:
    def test_a_false_rate_is_refuted_however_small_its_sides(self):
        """Each step shrinks the distance by about 1/130, and 1/1000 is claimed."""
        problem = bk.Problem([[1]], [1], Logistic(), ridge=1)
        result = check(dist(w(t + 1), w_S) <= 1 / 1000**t, problem, {"t": 400, "eta": 0.8}, bk.GD(eta), sample=[0])
        assert (result.verdict, result.exact) == ("violated", True)

    @pytest.mark.parametrize(("gap", "verdict"), [(TINY, "violated"), (0, "holds"), (-TINY, "holds")])
    def test_a_gap_far_below_the_sides_decides(self, gap, verdict):
        assert check(L(w(1)) + gap <= log(2), LOGISTIC, exact=True).verdict == verdict

    def test_a_gap_past_every_precision_is_inconclusive(self):
        result = check(L(w(1)) + 2**-m <= log(2), LOGISTIC, {"m": 10**5}, exact=True)
        assert result.verdict == "inconclusive"
        assert "could not be proved equal" in result.reason

    def test_a_tight_irrational_bound_holds_and_its_strict_form_does_not(self):
        """On the row (1, 1), far out, Huber's slope is √2 along the diagonal."""
        problem, at = bk.Problem([[1, 1]], [0], Huber(1)), {"u": [5, 5], "v": [2, 2]}
        for relation, verdict in ((sp.Le, "holds"), (sp.Lt, "violated")):
            claim = relation(L(u) - L(v), G2 * dist(u, v))
            assert check(claim, problem, at, assumes=[bk.Lipschitz(G2)]).verdict == verdict

    def test_a_tight_rate_at_an_irrational_step_holds(self):
        claim, at = norm(w(t + 1)) <= (1 - eta) ** t, {"t": 20, "eta": "1/sqrt(2)"}
        assert check(claim, PARABOLA, at, bk.GD(eta), sample=[0], exact=True).verdict == "holds"

    def test_threads_keep_their_own_precision(self):
        def verdict(steps):
            risk = L_S(w(t + 1))
            claim = E_A(risk) * log(9) <= E_A(2 * risk * log(3))
            return check(claim, LOGISTIC, {"t": steps, "eta": 0.5}, bk.SGD(eta), sample=[0, 1], exact=True).verdict

        with ThreadPoolExecutor(3) as pool:
            assert set(pool.map(verdict, [2, 3, 4] * 3)) == {"holds"}


@pytest.mark.parametrize("exact", [True, False])
class TestBox:
    """The gradient is at most 2 on the box, and the minimiser is 1."""

    PROBLEM = bk.Problem([[1]], [1], LeastSquares(), box=(-1, 0.5))

    @pytest.mark.parametrize(
        "measured",
        [L(w_star), dist(w(1), w_S), L_S(w_ref), L(3 * u), grad_norm(u - grad(u)), L_S(average(2 * w(k), (k, 3, 4)))],
        ids=str,
    )
    def test_every_measured_point_must_lie_in_the_box(self, measured, exact):
        at = {"eta": 0.2} | ({"u": [0.25]} if measured.has(u) else {})
        result = check(measured <= 9 * G2, self.PROBLEM, at, bk.GD(eta), [bk.Lipschitz(G2)], sample=[0], exact=exact)
        assert result.verdict == "inapplicable"
        assert "outside" in result.reason

    def test_a_radius_is_about_the_iterates_alone(self, exact):
        assert check(norm(w_star) <= 2 * R, self.PROBLEM, assumes=[bk.Bounded(R)], exact=exact).verdict == "holds"


class TestChoices:
    @pytest.mark.parametrize(
        "claim",
        [
            L_S(average(w(k), (k, t / 7, t))) <= 1,
            L_S(w(t - 100)) <= 1,
            L_S(average(w(k), (k, 50, t))) <= 1,
            L_S(w(t)) <= 1 + 1 / (t - 4) ** 2,
            L_S(w(t)) <= 1 + 1 / (1 - gamma) ** 2,
        ],
        ids=str,
    )
    def test_its_own_choice_leaves_a_statement_applicable(self, claim):
        assert check(claim, method=bk.GD(eta)).verdict == "holds"

    def test_t_leaves_room_for_the_next_step_in_a_list(self):
        result = check(L_S(w(t)) <= eta[t + 1] + 1, at={"eta": [0.5, 0.25, 0.1]}, method=bk.GD(eta))
        assert (result.verdict, result.at["t"]) == ("holds", 2)

    def test_free_points_are_apart_from_the_start_and_inside_the_box(self):
        problem = bk.Problem([[1, 2]], [0], LeastSquares(), box=(0, 0.01))
        result = check(L(u) - L(v) <= G2 * dist(u, v), problem, assumes=[bk.Lipschitz(G2)])
        assert result.verdict == "holds"
        assert result.lhs.value != 0

    @pytest.mark.parametrize("targets", [[0, 0], [1, -1]])
    def test_a_free_point_is_moved_off_a_start_where_the_gradient_is_zero(self, targets):
        problem = bk.Problem([[1, 2], [1, 2]], targets, LeastSquares())
        assert bk.check("vr-3.3", problem, sample=[0, 1]).lhs.value > 0

    def test_an_index_is_moved_off_the_start(self):
        assert check(dist(w(j), w(1)) <= (j - 1) * eta, method=bk.GD(eta)).rhs.value > 0

    def test_two_sides_of_zero_are_pointed_out(self):
        claim, assumes = grad_norm(u) ** 2 <= 2 * alpha * L_S(u), [bk.Smooth(alpha)]
        assert "Both sides are 0" in str(check(claim, at={"u": [0]}, assumes=assumes))
        assert "Both sides are 0" not in str(check(claim, assumes=assumes))

    def test_a_minimum_over_a_free_index_is_refused(self):
        for arguments in ([L(w(k))], [L(w(k)), (k, 1, t)]):
            with pytest.raises(bk.InputError, match=r"write least\(L\(w\(k\)\), \(k, 1, t\)\)"):
                Min(*arguments)
        with pytest.raises(bk.InputError, match="write -least"):
            Max(L(w(k)))
        assert Min(*[eta]) == eta
        assert isinstance(Min(eta, k), Min)


class TestValues:
    @pytest.mark.parametrize("steps", ["log2(n)", "ceil(log2(n))", "floor(log(n^2)/log(4))", "sqrt(n)*sqrt(9/8)"])
    @pytest.mark.parametrize("exact", [True, False])
    def test_a_value_that_is_exactly_whole(self, steps, exact):
        """w(3) = 1/4."""
        result = check(L_S(w(t)) <= 1, at={"n": 8, "eta": 0.5, "t": steps}, method=bk.GD(eta), exact=exact)
        assert result.lhs.value == pytest.approx(1 / 32)

    def test_a_long_decimal_as_an_exponent(self):
        result = check(L(w(1)) <= t**p, at={"t": 2, "p": 1 / 30000}, exact=True)
        assert result.rhs.value == pytest.approx(2 ** (1 / 30000), rel=1e-15)

    @pytest.mark.parametrize("name", ["lambda", "in", "ϵ"])
    def test_any_name_can_stand_in_a_formula(self, name):
        result = check(L(w(1)) <= bk.Parameter(name) + eta, at={name: 2, "eta": f"1/(2*{name})"})
        assert result.rhs.value == 2.25
        assert bk.Result.from_json(json.loads(json.dumps(result.to_json()))).rhs == result.rhs

    @pytest.mark.parametrize("exact", [True, False])
    def test_an_index_may_be_used_twice(self, exact):
        """1 + 3 + 6, and 1 + 2."""
        bound = Sum(Sum(k, (k, 1, k)), (k, 1, 3)) + Sum(k, (k, 1, k))
        assert check(L(w(1)) <= bound, at={"k": 2}, exact=exact).rhs.value == 13
        assert bk.evaluate(bk.Theorem("mine", claim=L(w(1)) <= bound), k=2 if exact else np.array([2])) == 13

    @pytest.mark.parametrize("bound", [Sum(k, (k, t / 2, t)), Sum(Sum(j, (j, 1, k / 2)), (k, 1, t))], ids=str)
    @pytest.mark.parametrize("steps", [5, np.array([4, 5])], ids=str)
    def test_the_limits_of_a_sum_are_whole(self, bound, steps):
        with pytest.raises(bk.ConditionError, match=r"integer|whole"):
            bk.evaluate(bk.Theorem("mine", claim=L(w(1)) <= bound), t=steps)

    @pytest.mark.parametrize("bound", [Sum(1 / k, (k, 1, m)), Sum(1 / (j + k), (j, 1, k), (k, 1, sqrt(m)))], ids=str)
    def test_a_sum_that_would_take_hours_is_refused(self, bound):
        with pytest.raises(bk.LimitError, match="terms"):
            check(L(w(1)) <= bound, at={"m": 10**14})

    def test_a_list_that_mentions_a_parameter_is_told_so(self):
        with pytest.raises(bk.InputError, match="not formulas"):
            bk.evaluate("rcd-4", n=4, eta=["1/n", "2/n"])

    def test_a_case_that_has_no_truth_has_no_value(self):
        count = Sum(sp.Piecewise((1, L_S(w(k)) >= 1), (0, True)), (k, 1, t))
        result = check(count <= t / 2, at={"t": 3000, "eta": 5}, method=bk.GD(eta), sample=[0], exact=False)
        assert result.verdict != "holds"
        theorem = bk.Theorem("mine", claim=L(w(1)) <= sp.Piecewise((1, log(n - 3) > 0), (2, True)))
        with pytest.raises(bk.ConditionError, match="not a real number"):
            bk.evaluate(theorem, n=np.array([2, 5]))


@pytest.mark.parametrize(
    "edit", [{"notes": None}, {"verdict": "proved"}, {"at": []}, {"lhs": 3}, {"runs": "many"}, {"problem": 1}], ids=str
)
def test_an_edited_result_is_refused(edit):
    content = json.loads(json.dumps(check(L(w(1)) <= 1).to_json()))
    with pytest.raises(bk.InputError, match="not a whole result"):
        bk.Result.from_json(content | edit)
