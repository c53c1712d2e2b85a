from fractions import Fraction
from math import e, exp, fsum, prod, sqrt

import mpmath
import numpy as np
import pytest
import sympy as sp

import boundkit as bk
from boundkit.notation import (
    L_S,
    E,
    L,
    Product,
    Sum,
    alpha,
    ceiling,
    dist,
    eta,
    j,
    k,
    l,
    log,
    m,
    n,
    p,
    t,
    w,
    w_S,
    w_star,
)

SAGA = {"n": 1000, "t": 5000, "eta": 0.1, "alpha": 0.25, "train_risk": 0.3, "initial_risk": 0.69}
SHORT = {"first": "initial_risk", "best": "best_risk", "far": "initial_distance"}
REFERENCE = [  # computed in fractions by a program that has nothing in common with boundkit
    ("vr-5.1", "n=3 m=3 t=2 eta=1/4 alpha=1 first=1/2 best=1/2 far=sqrt(0)", 0),
    ("vr-5.1", "n=3 m=3 t=2 eta=1/4 alpha=1 first=1/2 best=1/3 far=sqrt(4/9)", 0.1898148148148148),
    ("vr-5.1", "n=2 m=2 t=3 eta=2/5 alpha=1 first=1/16 best=0 far=sqrt(25/64)", 0.2451171875),
    ("vr-6.2", "n=3 t=5 eta=1/4 alpha=1 first=1/2 best=1/3 far=sqrt(4/9)", 0.2277777777777778),
    ("vr-6.2", "n=2 t=6 eta=2/5 alpha=1 first=1/16 best=0 far=sqrt(25/64)", 0.2451171875),
    (
        "vr-B.5",
        "n=3 m=24 t=3 eta=1/10 alpha=1 mu=81/100 first=41/25 best=361/843 far=sqrt(204304/78961)",
        0.9663316850048758,
    ),
    (
        "vr-B.5",
        "n=2 m=30 t=3 eta=1/10 alpha=5/4 mu=1 first=457/200 best=395/336 far=sqrt(13565/7056)",
        0.6711213991769547,
    ),
    ("rcd-2a-repaired", "n=3 t=3 eta=2 alpha=1 G1=7/10 d=2", 1.4),
    ("rcd-3", "n=16 t=20 i=1 eta=1 alpha_coord=1 mu_coord=1 G1=2", 0.5),
    ("rcd-4", "n=16 t=2 i=1 eta=16 alpha_coord=1 G1=2 d=2", 26.62741699796952),
    ("rcd-4-repaired", "n=16 t=2 i=1 eta=16 alpha=2 G1=2 d=2", 49.25483399593904),
    ("rcd-5", "n=2 t=2 i=1 eta=2 alpha_coord=1 G2=sqrt(2) G_coord=1", 5.656854249492381),
    ("rcd-5-repaired", "n=2 t=2 i=1 eta=2 alpha=2 alpha_coord=1 G2=sqrt(2) G_coord=1", 13.65685424949238),
    ("rcd-6a", "n=1 t=2 eta=2 alpha_coord=1 d=1 first=1/2 best=0 far=sqrt(1)", 0.375),
    ("rcd-6b", "n=1 t=1 eta=2 alpha_coord=1 mu=1 d=1 first=1/2 best=0 far=sqrt(1) train_risk=1/2", -0.5),
    ("rcd-7", "n=49 t=3 eta=2 alpha_coord=1 G1=1 G2=1 d=1 first=1/2 best=0 far=sqrt(1)", 0.4948979591836735),
    ("rcd-8", "n=100 t=4 eta=2 gamma=1 alpha=1 alpha_coord=1 d=1 first=1/2 best=0 far=sqrt(1)", 0.4728581458245256),
    (
        "rcd-10",
        "n=400 t=2 eta=1 alpha_coord=1 mu_coord=1 G1=2 G2=sqrt(2) d=2 first=1/10 best=0 far=sqrt(1/2)",
        0.0532842712474619,
    ),
]


def saga(n=1000, t=5000, eta=0.1, alpha=0.25, train_risk=0.3, initial_risk=0.69):
    return 8 * e * alpha * (4 + t / n) / n * eta**2 * t * train_risk + 16 * e * alpha * eta**2 * initial_risk


def own(bound, *where):
    return bk.Theorem("own", algorithm=bk.SGD(step=eta), where=where, claim=E(L_S(w(t + 1))) <= bound)


@pytest.mark.parametrize(("id", "at", "expected"), REFERENCE)
def test_reference_values(id, at, expected):
    values = {SHORT.get(name, name): value for name, value in (pair.split("=") for pair in at.split())}
    assert bk.evaluate(id, **values) == pytest.approx(expected, rel=2e-15, abs=0)


def test_a_number_is_a_float():
    value = bk.evaluate("vr-6.1", **SAGA)
    assert type(value) is float
    assert value == pytest.approx(saga(), rel=1e-15)


def test_digits_leave_mpmath_alone():
    value = bk.evaluate("vr-6.1", digits=45, **SAGA)
    assert mpmath.mp.dps == 15
    assert abs(value - sp.Rational(2976, 10000) * sp.E).evalf(60) < 1e-45


def test_free_names_give_an_expression():
    value = bk.evaluate("vr-6.1", **{name: each for name, each in SAGA.items() if name != "eta"})
    assert sp.expand(value) == sp.Rational(2976, 100) * sp.E * eta**2


@pytest.mark.parametrize(
    "theorem", [each for each in bk.theorems("papers") if each.claim is not None], ids=lambda each: each.id
)
def test_every_bound_has_a_closed_form(theorem):
    value = bk.evaluate(theorem)
    assert value.free_symbols
    assert not value.has(sp.Sum, sp.Product)


def test_a_huge_power_beside_free_names_is_not_written_out():
    value = bk.evaluate("rcd-10", t=10**12, eta=1e-12, mu_coord=1, d=1, G1=1, G2=1, initial_risk=1)
    assert float(value.subs(n, 4)) == pytest.approx(1 + 1 / e)


def test_arrays_broadcast():
    steps, sizes = np.linspace(0.01, 2, 7)[:, None], np.array([10, 100, 1000])
    assert bk.evaluate("vr-6.1", **SAGA | {"eta": steps, "n": sizes}) == pytest.approx(
        saga(eta=steps, n=sizes), rel=1e-14
    )


def test_an_array_that_the_bound_lacks_still_shapes_the_result():
    assert bk.evaluate("rcd-3", G1=1, n=4, mu_coord=1, t=[1, 2]).tolist() == [1, 1]


def test_arrays_with_digits():
    assert [*map(str, bk.evaluate(own(1 / t), t=[3, 7], digits=20))] == ["0." + "3" * 20, "0.14285714285714285714"]


def test_formulas_and_sympy_symbols_as_values():
    expected = saga(n=400, t=400, eta=0.05)
    assert bk.evaluate("vr-6.1", **SAGA | {"n": 400, "t": "n", "eta": "1/sqrt(n)"}) == pytest.approx(expected)
    assert bk.evaluate("vr-6.1", **SAGA | {"n": 400, "t": sp.Symbol("n"), "eta": n**-0.5}) == pytest.approx(expected)


@pytest.mark.parametrize("kind", [list, np.array])
def test_one_risk_for_each_term(kind):
    at = {"n": 3, "t": 3, "eta": 0.05, "alpha": 1, "mu": 1, "initial_risk": 2, "train_risk": kind([3.0, 5.0, 7.0])}
    q = 1 + 1 / 3 - 0.05
    assert bk.evaluate("vr-B.6", **at) == pytest.approx(0.05**2 * (56 / 3 * (3 * q**2 + 5 * q + 7) + 64 * q**3))


def test_the_terms_of_a_double_sum_are_in_the_order_of_the_run():
    point = w((l - 1) * m + k + 1)
    theorem = own(Sum(10**l * 2**k * E(L_S(point)), (k, 0, m - 1), (l, 1, t)))
    assert bk.evaluate(theorem, m=2, t=2, train_risk=[1, 2, 3, 4]) == 10 + 40 + 300 + 800


def test_a_list_of_risks_gives_the_bound_along_the_run():
    risks = np.array([0.3, 0.2, 0.1])
    expected = [saga(t=steps, train_risk=risks[:steps].mean()) for steps in (1, 2, 3)]
    assert bk.evaluate("vr-6.1", **SAGA | {"t": [1, 2, 3], "train_risk": risks}) == pytest.approx(expected)


def test_risks_inside_one_expectation_are_split():
    at = {"n": 2, "d": 1, "t": 2, "p": 1, "alpha": 1, "eta": [1, 0.5], "train_risk": [3, 5], "ghost_risk": 1}
    assert bk.evaluate("rcd-2b", **at) == 2 * (2 * 4 + 0.25 * 6)


@pytest.mark.parametrize("count", [1, 5, 3000])
def test_step_sequences(count):
    steps = [0.5 / index for index in range(1, count + 1)]
    expected = fsum(step * prod(1 + later / 2 for later in steps[at + 1 :]) for at, step in enumerate(steps))
    at = {"n": 1, "d": 4, "G1": 2, "alpha_coord": 1, "t": count}
    for given in (steps, "0.5/j"):
        assert bk.evaluate("rcd-4", eta=given, **at) == pytest.approx(expected, rel=1e-12)
    with pytest.warns(UserWarning, match="eta has t members"):
        assert bk.evaluate("rcd-4", eta=np.array(steps), **at) == pytest.approx(expected, rel=1e-12)


def test_a_shared_constant_takes_the_value_that_both_assumptions_allow():
    """The row (3, 4) is 25-smooth, and 16-smooth along each coordinate."""
    assumes = [bk.Smooth(alpha), bk.CoordinateSmooth(alpha)]
    theorem, problem = (
        bk.Theorem("mine", assumes=assumes, claim=L(w(1)) <= alpha),
        bk.Problem([[3, 4]], [1], bk.losses.LeastSquares()),
    )
    assert bk.evaluate(theorem, problem) == bk.check(theorem, problem).rhs.value == 25
    with pytest.raises(bk.ConditionError, match="alpha >= 25"):
        bk.evaluate(theorem, problem, alpha=20)


@pytest.mark.parametrize(
    ("bound", "names"),
    [
        (L_S(w(t)) - L_S(w(t + 1)), ["L_S(w(t))", "L_S(w(t + 1))"]),
        (L(w_star) - L_S(w_S), ["L(w_star)", "L_S(w_S)"]),
        (dist(w(1), w_S) - dist(w_star, w(1)), ["dist(w(1), w_S)", "dist(w(1), w_star)"]),
        (
            Sum(L_S(w(k)), (k, 1, t)) - Sum(L_S(w(k)), (k, 2, t + 1)),
            ["L_S(w(k)) for k from 1", "L_S(w(k)) for k from 2"],
        ),
    ],
    ids=str,
)
def test_different_measurements_have_different_names(bound, names):
    theorem = bk.Theorem("mine", algorithm=bk.GD(eta), claim=L(w(t)) <= bound)
    assert bk.evaluate(theorem, t=1, **dict(zip(names, (5, 2), strict=True))) == 3


def test_an_array_of_another_length_than_t_sweeps_a_constant_step():
    assert bk.evaluate("rcd-2a", n=1, d=2, G1=1, t=10, eta=np.array([0.1, 0.2])) == pytest.approx([1, 2])


def test_a_short_list_beside_free_names_is_exact():
    assert bk.evaluate("rcd-2a", d=1, G1=1, t=2, eta=[0.2, 0.1]) == sp.Rational(3, 5) / n


def test_shares():
    first = 16 * e * 0.25 * 0.01 * 0.69 / saga()
    assert [*bk.shares("vr-6.1", **SAGA).values()] == pytest.approx([first, 1 - first])
    at = {"n": 1, "t": 1, "eta": 0.25, "alpha": 1, "initial_risk": 12, "best_risk": 0, "initial_distance": 1}
    assert sorted(bk.shares("vr-6.2", **at).values()) == [0.25, 0.75]
    assert [*bk.shares("vr-6.1", **SAGA | {"train_risk": 0, "initial_risk": 0}).values()] == [0, 0]


def test_own_parameters_and_other_measurements():
    beta = bk.Parameter("beta", at_least=0, below=1)
    assert bk.evaluate(own(eta / (1 - beta)), eta=1, beta=0.75) == 4
    with pytest.raises(bk.ConditionError, match="beta < 1"):
        bk.evaluate(own(eta / (1 - beta)), eta=1, beta=1)
    assert bk.evaluate("vr-3.3", alpha=2, **{"L_S(u)": 3}) == 12


class TestWithAProblem:
    problem = bk.Problem([[1], [2]], [1, 0], loss=bk.losses.LeastSquares())  # α = 4, L(0) = 1/4, w* = 1/5, L* = 1/5

    def test_constants_and_population_quantities(self):
        value = bk.evaluate("vr-6.1", self.problem, n=1000, t=5000, eta=0.1, train_risk=0.3)
        assert value == pytest.approx(saga(alpha=4, initial_risk=0.25))
        by_hand = {"d": 1, "alpha": 4, "initial_risk": 0.25, "best_risk": 0.2, "initial_distance": 0.2}
        at = {"n": 1000, "t": 10, "eta": 0.1}
        assert bk.evaluate("rcd-9b", self.problem, **at) == pytest.approx(bk.evaluate("rcd-9b", **at, **by_hand))

    def test_quantities_of_the_sample_need_the_whole_data_set(self):
        assert bk.evaluate("vr-6.2", self.problem, n=2, t=1, eta=0.05) == pytest.approx((0.04 + 0.08 * 0.05) / 0.1)
        free = bk.evaluate("vr-6.2", self.problem, n=5, t=1, eta=0.05).free_symbols
        assert {each.name for each in free} == {"initial_risk", "best_risk", "initial_distance"}

    @pytest.mark.parametrize(
        ("id", "at", "message"),
        [("vr-6.1", {"alpha": 3}, "alpha >= 4"), ("rcd-7", {}, "box"), ("rcd-8", {"d": 2}, "d = 1")],
    )
    def test_what_does_not_fit_it_is_refused(self, id, at, message):
        with pytest.raises(bk.ConditionError, match=message):
            bk.evaluate(id, self.problem, **at)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"eta": 3}, bk.ConditionError, r"eta <= 1/\(2\*alpha\).*alpha = 0.25, eta = 3 its sides are 3 and 2"),
        ({"eta": np.array([1, 2, 3.5])}, bk.ConditionError, "eta = 3.5"),
        ({"eta": "2 + 1e-30"}, bk.ConditionError, "2.000000000000000000000000000001"),
        ({"eta": 0}, bk.ConditionError, "eta > 0"),
        ({"n": 0}, bk.ConditionError, "n >= 1"),
        ({"train_risk": -1}, bk.ConditionError, "train_risk >= 0"),
        ({"t": "sqrt(n)"}, bk.ConditionError, "integer t.*ceil"),
        ({"t": np.array([1, 2.5])}, bk.ConditionError, "integer t.*2.5"),
        ({"etta": 1}, bk.InputError, "Did you mean 'eta'"),
        ({"eta": float("nan")}, bk.InputError, "eta: .*finite"),
        ({"eta": np.array([1, np.inf])}, bk.InputError, "eta: .*finite"),
        ({"eta": []}, bk.InputError, "empty"),
        ({"eta": [1, 2], "n": [1, 2, 3]}, bk.InputError, "broadcast"),
        ({"eta": "1/t", "t": "1/eta"}, bk.InputError, "circle"),
        ({"train_risk": [1, 2]}, bk.InputError, "2 values.*5,000 terms"),
        ({"digits": 0}, bk.InputError, "digits"),
        ({"digits": 10**9}, bk.LimitError, "digits"),
        ({"eta": "9**9**9"}, bk.LimitError, "digits"),
        ({"eta": np.ones((10**5, 1)), "n": np.ones(10**5)}, bk.LimitError, "10,000,000,000 values"),
    ],
)
def test_bad_values(changes, error, message):
    with pytest.raises(error, match=message):
        bk.evaluate("vr-6.1", **SAGA | changes)


@pytest.mark.parametrize(
    ("id", "at", "message"),
    [
        ("rcd-2a", {"eta": [1, 3], "t": 2, "alpha_coord": 1}, "j = 2"),
        ("rcd-2a", {"eta": "j", "t": 3, "alpha_coord": 1}, "j = 3"),
        ("rcd-2a", {"eta": [1, -1], "t": 2}, r"eta\[j\] > 0"),
        ("rcd-2a", {"eta": [1, 1], "t": 3}, r"eta\[3\] is needed"),
        ("rcd-6a", {"eta": [1, 2], "t": 2}, r"eta\[j \+ 1\] <= eta\[j\]"),
        ("rcd-3", {"n": 2, "i": 3}, "i <= n"),
        ("vr-6.4", {"n": 10, "t": 11}, "Leave t out"),
    ],
)
def test_failed_conditions(id, at, message):
    with pytest.raises(bk.ConditionError, match=message):
        bk.evaluate(id, **at)


def test_what_has_no_value_is_refused():
    with pytest.raises(bk.ConditionError, match="divides by 0"):
        bk.evaluate(own(1 / (1 - 10 * eta)), eta=0.1)
    with pytest.raises(bk.ConditionError, match="not a real number"):
        bk.evaluate(own(log(1 - eta)), eta=np.array([0.5, 2]))
    with pytest.raises(bk.LimitError, match="no closed form"):
        bk.evaluate(own(Sum(1 / sp.sqrt(j), (j, 1, t))), t=10**12)
    with pytest.raises(bk.LimitError, match="exponent"):
        bk.evaluate(own(2 ** (2**t)), t=10**12)
    with pytest.raises(bk.InputError, match="display only"):
        bk.evaluate("rcd-11")


def each_way(theorem, name, value, **others):
    """The value for one number, for an array, to many digits, and with the number put in afterwards."""
    yield bk.evaluate(theorem, **{name: value}, **others)
    yield bk.evaluate(theorem, **{name: np.array([[value]])}, **others)[0, 0]
    yield float(bk.evaluate(theorem, digits=30, **{name: value}, **others))
    if value < 1000:
        free = bk.evaluate(theorem, **others)
        yield float(sp.sympify(free).subs(theorem.parameters[name], sp.Rational(str(value))).doit())


class TestTraps:
    @pytest.mark.parametrize("name", ["E", "N", "S"])
    def test_sympys_own_names_are_unknown(self, name):
        with pytest.raises(bk.InputError, match="Unknown name"):
            bk.evaluate("vr-6.3", eta=f"1/{name}")

    def test_gamma_is_the_parameter(self):
        assert bk.evaluate(own(eta * bk.notation.gamma), gamma=4, eta="1/gamma") == 1

    @pytest.mark.parametrize("step", [0.1, np.array([0.1]), "0.1"])
    def test_a_float_is_the_decimal_that_was_typed(self, step):
        assert bk.evaluate("vr-6.1", **SAGA | {"eta": step, "alpha": 5}) == pytest.approx(saga(alpha=5))
        with pytest.raises(bk.ConditionError):
            bk.evaluate("vr-6.2", eta=step, alpha=5)

    def test_fractions_stay_exact(self):
        odd = Fraction(314159265358979, 10**14 + 7)
        assert bk.evaluate(own(eta * t), eta=odd) == sp.Rational(odd) * t

    @pytest.mark.parametrize("base", [1 + 1 / t, (t + 1) / t])
    def test_a_power_of_a_number_near_one(self, base):
        assert [*each_way(own(base**t), "t", 10**17)] == pytest.approx([e] * 3, rel=1e-14)

    def test_integers_do_not_wrap(self):
        assert [*each_way(own(n**4), "n", 10**9)] == pytest.approx([1e36] * 3)

    def test_long_sums_have_closed_forms(self):
        assert bk.evaluate("vr-6.1", **SAGA | {"t": 10**12}) == pytest.approx(saga(t=10**12))
        assert [*each_way(own(Sum(j**2, (j, 1, t))), "t", 10**12)] == pytest.approx([1e36 / 3] * 3)
        at = {"n": 1, "d": 1, "G1": 0.5, "alpha_coord": 1, "eta": 1e-12}
        assert [*each_way(bk.theorem("rcd-4"), "t", 10**12, **at)] == pytest.approx([e - 1] * 3, rel=1e-11)

    @pytest.mark.parametrize("term", [2, j, 3**j, 1 / j])
    def test_reversed_ranges_are_empty(self, term):
        theorem = own(Sum(term, (j, 5, t)) + Product(term, (j, 5, t)))
        assert [*each_way(theorem, "t", 2)] == [1] * 4

    def test_a_geometric_sum_at_ratio_one(self):
        theorem = own(Sum((10 * p) ** j, (j, 1, t)))
        assert [*each_way(theorem, "p", 0.1, t=7)] == pytest.approx([7] * 4)
        assert [*each_way(theorem, "p", 0.1 + 1e-13, t=7)] == pytest.approx([7 + 28e-12] * 4, rel=1e-14)

    def test_a_branch_that_is_not_taken(self):
        theorem = own(sp.Piecewise((3, sp.Eq(p, 1)), (1 / (p - 1), True)))
        assert [*each_way(theorem, "p", 1)] == [3] * 4
        assert bk.evaluate(theorem, p=[1, 3]).tolist() == [3, 0.5]

    def test_a_tie_through_irrational_numbers_holds(self):
        assert bk.evaluate(own(t, t >= log(n, 2)), t=3, n=8) == 3
        assert [*each_way(own(ceiling(3 / eta / p)), "eta", 0.1, p=0.3)] == [100] * 4

    def test_a_value_past_the_range_of_floats(self):
        assert abs(bk.evaluate(own(2**t), t=2000) / 2**2000 - 1) < 1e-15
        both = bk.evaluate(own((1 + p) ** t / ((1 + p) ** t + 1)), p=1, t=np.array([1, 5000]))
        assert both == pytest.approx([2 / 3, 1])

    def test_terms_that_nearly_cancel(self):
        assert bk.evaluate(own(1 - sp.exp(-1 / n**8)), n=10**12) == pytest.approx(1e-96, rel=1e-14, abs=0)
        assert bk.evaluate(own(sp.exp(-sp.sqrt(n))), n=2) == pytest.approx(exp(-sqrt(2)))
