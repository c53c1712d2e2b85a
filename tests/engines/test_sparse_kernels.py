"""Every sparse kernel gives the iterates of the algorithm as it is written, when both make the same choices."""

from unittest import mock

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

import boundkit as bk
from boundkit.arithmetic.allowances import Rounded
from boundkit.binding.instance import Instance
from boundkit.engines.compiled import selection
from boundkit.engines.compiled.kernels import KernelPlan
from boundkit.engines.compiled.selection import fastest_plan, plan_as_written
from boundkit.engines.compiled.sparse import by_column
from boundkit.engines.sampled import stand_ins
from boundkit.engines.sampled.draws import Draws
from boundkit.engines.sampled.observing import observe
from boundkit.engines.sampled.rounding import Rounding
from boundkit.engines.sampled.trace import Trace
from boundkit.notation import E_A, L_S, E, L, L_ghost, Sum, average, dist, eta, j, k, l, m, neighbour, norm, t, w, x

LOSSES = [
    bk.losses.LeastSquares(),
    bk.losses.Huber(0.3),
    bk.losses.Logistic(),
    bk.losses.SmoothedHinge(),
    bk.losses.GemanMcClure(),
]
ALGORITHMS = {
    "saga": bk.SAGA(step=eta),
    "svrg-1": bk.SVRG(step=eta, inner=m, option=1),
    "svrg-2": bk.SVRG(step=eta, inner=m, option=2),
    "sgd": bk.SGD(step=eta / j),
    "rcd": bk.RCD(step=eta / j),
}
seeded = settings(max_examples=40, deadline=None, derandomize=True, database=None)


@st.composite
def problems(draw, losses=LOSSES, most_terms=3):
    """Some entries, rows and columns are zero. At the step 1/2, a ridge of 2 wipes out the iterate."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    size, d, width = draw(st.integers(1, 5)), draw(st.integers(1, 5)), draw(st.sampled_from([1, most_terms]))
    options = {"ridge": draw(st.sampled_from([0, 0, 0.1, 1.9, 2])), "start": random.normal(size=d)}

    repeats = draw(st.booleans())

    def row():
        return random.uniform(-0.5, 0.5, 1 if repeats else d) * (random.random(d) < 0.7)

    def term():
        return bk.Term(row(), random.choice([-1, 1]), draw(st.sampled_from(losses)), random.uniform(0.1, 0.5))

    if width == 1:
        rows = [row() for _ in range(size)]
        return bk.Problem(rows, random.choice([-1, 1], size), loss=draw(st.sampled_from(losses)), **options)
    return bk.Problem.from_terms([[term() for _ in range(random.integers(width) + 1)] for _ in range(size)], **options)


def instance_of(algorithm, problem, coupled, **values):
    claim = E(dist(w(t + 1), neighbour(w(t + 1)) if coupled else w(1))) <= 1
    return Instance(bk.Theorem("form", algorithm=algorithm, claim=claim), problem, {"eta": 0.5, **values})


def assert_agree(instance, plan, stride):
    (scope,) = instance.plan.scopes
    horizon = instance.horizon(scope)
    draws, times = Draws(instance, scope, 3, (0,)), np.arange(horizon % stride, horizon + 1, stride)
    rows = [0, 1] if isinstance(instance.algorithm, bk.SVRG) else [0]
    fast, plain = (Trace(instance, draws, each, horizon) for each in (plan, plan_as_written(instance)))
    expected = plain.records(times, rows)
    tolerance = 1e-11 * max(abs(expected).max(), 1)
    np.testing.assert_allclose(fast.records(times, rows), expected, rtol=0, atol=tolerance)
    total = fast.total(times, 0, scope.lanes)
    np.testing.assert_allclose(total.points[0, :, :, 0], expected[0].sum(axis=2), rtol=0, atol=tolerance * len(times))
    np.testing.assert_allclose(total.sizes[0, :, :, 0], abs(expected[0]).max(axis=3).sum(axis=2), atol=100 * tolerance)
    if not isinstance(instance.algorithm, bk.RCD):
        np.testing.assert_allclose(fast.losses(times), plain.losses(times), rtol=1e-9, atol=1e-12)


sizes = {"n": st.integers(1, 6), "steps": st.integers(1, 70), "stride": st.sampled_from([1, 3, 70])}


@pytest.mark.parametrize("name", ALGORITHMS)
@seeded
@given(problem=problems(), coupled=st.booleans(), large=st.booleans(), inner=st.sampled_from([1, 2, 5, 40]), **sizes)
def test_the_chosen_kernel_is_the_emitted_one(name, problem, coupled, large, inner, n, steps, stride):
    epochs = max(steps // inner, 1) if name.startswith("svrg") else steps
    instance = instance_of(ALGORITHMS[name], problem, coupled, n=n, t=epochs, m=inner)
    with mock.patch.object(selection, "_LARGE", 1 if large else np.inf):
        plan = fastest_plan(instance, 0)
    assert plan.kernel != plan_as_written(instance).kernel
    assert_agree(instance, plan, stride)


@seeded
@given(problem=problems([bk.losses.LeastSquares()], most_terms=1), coupled=st.booleans(), **sizes)
def test_rcd_on_the_gram_matrix_is_the_plain_one(problem, coupled, n, steps, stride):
    instance = instance_of(ALGORITHMS["rcd"], problem, coupled, n=n, t=steps)
    assert_agree(instance, KernelPlan(by_column.ON_GRAM, 1, 1, problem.d * (problem.d + 1)), stride)


def many_rows(loss, ridge=0, one_hot=False):
    random = np.random.default_rng(0)
    rows = scipy.sparse.random_array((400, 12), density=0.4, rng=random)
    return bk.Problem(
        rows.ceil() if one_hot else rows, random.choice([-1, 1], 400), loss=loss, ridge=ridge, normalize=True
    )


@pytest.mark.parametrize(("ridge", "one_hot"), [(0, False), (0, True), (0.01, True)])
@pytest.mark.parametrize("name", ALGORITHMS)
def test_the_kernels_agree_over_a_long_run_on_many_rows(name, ridge, one_hot, monkeypatch):
    monkeypatch.setattr(selection, "_LARGE", 1)
    problem = many_rows(bk.losses.LeastSquares() if name == "rcd" else bk.losses.Logistic(), ridge, one_hot)
    instance = instance_of(ALGORITHMS[name], problem, True, n=300, m=500, t=4 if name.startswith("svrg") else 2000)
    plan = fastest_plan(instance, 2000)
    assert (plan.kernel == by_column.ON_GRAM) == (name == "rcd")
    assert name == "rcd" or (len(plan.data.entries) == problem.size) == one_hot
    assert_agree(instance, plan, 700)


class Standing(bk.SGD):
    """It takes the gradient at the position 4, and does not move."""

    @staticmethod
    def update(f, state, choice, time, step):
        state[0, 0] += 0 * bk.gradient(f, state[0], i=4)[0]


def observed_standing(n):
    instance = instance_of(Standing(step=eta), many_rows(bk.losses.Logistic()), False, n=n, t=5)
    return observe(instance, instance.plan.scopes[0], 4, (0,)).values


def test_a_subclass_runs_as_it_is_written():
    assert not observed_standing(n=5).any()


def test_a_position_past_the_sample_is_refused():
    with pytest.raises(bk.InputError, match=r"Standing.*out of bounds"):
        observed_standing(n=4)


def values_of(body, algorithm, runs=400):
    theorem = bk.Theorem("sum", algorithm=algorithm, claim=E_A(body) <= 1)
    problem, values = many_rows(bk.losses.Huber(0.5)), {"eta": 0.5, "n": 50, "t": 300}
    instance = Instance(theorem, problem, values, np.arange(50), np.arange(100, 150))
    return observe(instance, instance.plan.scopes[0], runs, (0,)).values[0]


@pytest.mark.parametrize(
    ("algorithm", "term"),
    [
        (bk.SAGA(step=eta), L_S(w(k)) / k),
        (bk.SAGA(step=eta), L_S(w(k))),
        (bk.RCD(step=eta), L_S(w(k))),
        (bk.RCD(step=eta), L_S(w(k)) + 2 * L_ghost(w(k + 1))),
        (bk.SGD(step=eta), L(w(k)) * dist(w(k), w(1))),
    ],
)
def test_one_example_stands_in_for_a_risk_without_bias(algorithm, term, monkeypatch):
    estimates = values_of(Sum(term, (k, 1, t)), algorithm)
    monkeypatch.setattr(stand_ins, "_LONG_SUM", np.inf)
    errors = estimates - values_of(Sum(term, (k, 1, t)), algorithm)
    assert 0 < abs(errors.mean()) < 4 * errors.std() / np.sqrt(len(errors)) < 0.02 * estimates.mean()


@pytest.mark.parametrize("loss", [bk.losses.Logistic(), bk.losses.Spline([], [-1])])
def test_the_allowance_for_a_sum_of_risks_covers_those_of_its_terms(loss):
    rounding, point = Rounding(many_rows(loss)), Rounded(np.ones((3, 1, 12)), np.full((3, 1, 1), 1e-12))
    risks = np.random.default_rng(0).lognormal(0, 3, (3, 500, 1)) * (1 if loss.profile.nonnegative else -1)
    at_once, by_term = rounding.total_risk(risks, point, 500), rounding.risk(risks, point).total()
    np.testing.assert_array_equal(at_once.value, by_term.value)
    assert (at_once.error >= by_term.error * (1 - 1e-12)).all()


@pytest.mark.parametrize("body", [Sum(L_S(w(k)) ** 2, (k, 1, t)), Sum(L(w(k)), (k, 1, t)) ** 2])
def test_nothing_stands_in_for_a_risk_that_does_not_enter_linearly(body, monkeypatch):
    found = values_of(body, bk.SGD(step=eta), runs=2)
    monkeypatch.setattr(stand_ins, "_LONG_SUM", np.inf)
    assert (found == values_of(body, bk.SGD(step=eta), runs=2)).all()


@pytest.mark.parametrize("point", [w(k), w(t + 1 - k), w(t), neighbour(w(k))])
def test_the_kernel_takes_the_same_average_as_the_evaluator(point):
    added_up, term_by_term = (values_of(norm(average(c * point, (k, 1, t))), bk.SAGA(step=eta), 3) for c in (1, 2))
    np.testing.assert_allclose(2 * added_up, term_by_term, rtol=1e-12)


def test_a_long_average_over_two_indices_takes_each_iterate_once():
    """On w²/2 from 1, SVRG's inner iterates are the powers of 1 − η."""
    claim = E(norm(average(x(l + 1, k), (k, 0, m - 1), (l, 1, t)))) <= 1
    theorem = bk.Theorem("average", algorithm=ALGORITHMS["svrg-1"], claim=claim)
    problem = bk.Problem([[1]], [0], loss=bk.losses.LeastSquares(), start=[1])
    instance = Instance(theorem, problem, {"n": 1, "eta": 1e-4, "m": 7000, "t": 3})
    expected = (1 - (1 - 1e-4) ** 21_000) / 1e-4 / 21_000
    assert observe(instance, instance.plan.scopes[0], 1, (0,)).values[0, 0] == pytest.approx(expected, rel=1e-9)
