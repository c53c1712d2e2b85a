"""The three engines agree on random small problems and claims."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from measure import Measure, near

import boundkit as bk
from boundkit.engines.exact.moments import NotQuadratic
from boundkit.notation import (
    E_A,
    L_S,
    E,
    L,
    L_ghost,
    Sum,
    average,
    dist,
    eta,
    grad,
    grad_norm,
    inner,
    k,
    m,
    neighbour,
    t,
    w,
    w_S,
    w_star,
)

ALGORITHMS = [bk.GD(eta), bk.SGD(eta), bk.RCD(eta), bk.SAGA(eta), bk.SVRG(eta, m), bk.SVRG(eta, m, option=2)]
ENTRIES = st.sampled_from(["1", "-1/2", "3/4", "0", "1/3", "-1"])


@st.composite
def problems(draw, loss):
    rows, d = draw(st.sampled_from([2, 3, 1])), draw(st.sampled_from([2, 1]))
    vectors = st.lists(ENTRIES, min_size=d, max_size=d)
    odds = draw(st.lists(st.integers(1, 3), min_size=rows, max_size=rows))
    p = [f"{each}/{sum(odds)}" for each in odds]
    X, y = [draw(vectors) for _ in odds], [f"{row} + {draw(ENTRIES)}" for row in range(rows)]
    return bk.Problem(X, y, loss, ridge=draw(st.sampled_from([0, "1/5"])), p=p, start=draw(vectors))


def quadratics(iterate, fixed):
    moving = st.sampled_from([iterate, neighbour(iterate), grad(iterate), iterate - 2 * w(t + 1)])
    points = moving | st.sampled_from(fixed)
    return st.one_of(
        st.builds(lambda a, b: dist(a, b) ** 2, moving, points),
        st.builds(lambda risk, a: risk(a), st.sampled_from([L, L_S, L_ghost]), moving),
        st.builds(inner, moving, points),
        st.builds(lambda a: grad_norm(a) ** 2, moving),
    )


@st.composite
def measures(draw, loss, fixed):
    problem, n, on_given = draw(problems(loss)), draw(st.sampled_from([2, 1])), draw(st.booleans())
    mean, algorithm = E_A if on_given else E, draw(st.sampled_from(ALGORITHMS))
    single = draw(quadratics(draw(st.sampled_from([w(t + 1), average(w(k), (k, 1, t + 1))])), fixed))
    expression = mean(single + Sum(draw(quadratics(w(k), fixed)) / k, (k, 1, t)))
    at = {"n": n, "m": 2, "t": draw(st.integers(1, 2 if isinstance(algorithm, bk.SVRG) else 3)), "eta": "2/5"}
    rows = st.lists(st.integers(0, problem.size - 1), min_size=n, max_size=n)
    return Measure(expression, algorithm, problem, at, *([draw(rows), draw(rows)] if on_given else []))


def assert_sampled(measure, exact):
    """Runs that are all alike give no interval, and must then have the exact value."""
    side = measure.by_sampling(runs=512)
    assert near(side, exact) or side.value == pytest.approx(exact, rel=1e-9, abs=1e-12)


@settings(max_examples=50, deadline=None, derandomize=True, database=None)
@given(measures(bk.losses.LeastSquares(), [w(1), w_S, w_star]))
def test_on_least_squares(measure):
    exact = measure.by_enumeration()
    assert measure.by_moments() == exact
    assert_sampled(measure, exact)


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(st.sampled_from([bk.losses.Huber("1/2"), bk.losses.GemanMcClure()]).flatmap(lambda loss: measures(loss, [w(1)])))
def test_on_other_losses(measure):
    assert_sampled(measure, measure.by_enumeration())


@pytest.mark.parametrize(
    ("loss", "body"),
    [
        (bk.losses.Huber(1), L(w(t))),
        (bk.losses.LeastSquares(), dist(w(t), w(1))),
        (bk.losses.LeastSquares(), L(w(t)) * L(w(2))),
    ],
)
def test_the_moments_refuse_what_they_do_not_determine(loss, body):
    measure = Measure(E(body), bk.SGD(eta), bk.Problem([[1], [2]], [1, -1], loss), {"n": 2, "t": 3, "eta": 0.1})
    with pytest.raises(NotQuadratic):
        measure.by_moments()
