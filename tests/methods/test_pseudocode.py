"""Each algorithm against a plain transcription of its paper's pseudocode."""

from functools import partial
from itertools import product

import numpy as np
import plain
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from measure import Measure, problem_of

import boundkit as bk
from boundkit.engines.sampled.draws import Draws
from boundkit.engines.sampled.observing import observe
from boundkit.notation import E_A, L, eta, m, neighbour, t, w, x

ALGORITHMS = {
    "GD": (bk.GD(step=eta), plain.gd),
    "SGD": (bk.SGD(step=eta), plain.sgd),
    "RCD": (bk.RCD(step=eta), plain.rcd),
    "SAGA": (bk.SAGA(step=eta), plain.saga),
    "SVRG-1": (bk.SVRG(step=eta, inner=m, option=1), partial(plain.svrg, option=1)),
    "SVRG-2": (bk.SVRG(step=eta, inner=m, option=2), partial(plain.svrg, option=2)),
}


def random_problem(random, rows, d, ridge, threshold):
    X = random.normal(size=(rows, d)).round(2) * (random.random((rows, d)) < 0.8)
    y, start = random.normal(size=rows).round(2), random.normal(size=d).round(2)
    return plain.Plain(X, y, np.full(rows, 1 / rows), start, ridge, threshold)


def as_the_paper_chooses(algorithm, drawn, steps, inner):
    """SVRG spends one tick on an epoch's start, and keeps the last inner iterate whose coin came up."""
    if not isinstance(algorithm, bk.SVRG):
        return drawn[:steps, 0] if drawn.size else None
    epochs = drawn[: steps * (inner + 1)].reshape(steps, inner + 1, 2)[:, 1:]
    return [(*epoch[:, 0], np.flatnonzero(epoch[:, 1])[-1]) for epoch in epochs]


@pytest.mark.parametrize("name", ALGORITHMS)
@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(
    seed=st.integers(0, 2**32),
    sizes=st.tuples(st.integers(2, 5), st.integers(1, 4), st.integers(1, 6), st.integers(1, 20), st.integers(1, 4)),
    ridge=st.sampled_from([0, 0.3]),
    threshold=st.sampled_from([0.5, np.inf]),
)
def test_compiled_runs_follow_the_pseudocode(name, seed, sizes, ridge, threshold):
    (algorithm, pseudocode), (rows, d, n, length, inner) = ALGORITHMS[name], sizes
    random = np.random.default_rng(seed)
    f = random_problem(random, rows, d, ridge, threshold)
    steps = random.uniform(0.01, 0.1, length if algorithm.takes_sequences else 1).round(3).tolist()
    at = {"t": length, "m": inner, "eta": steps if algorithm.takes_sequences else steps[0]}
    last, index = (x(t + 1, m), (length + 1, inner)) if "SVRG" in name else (w(t + 1), length + 1)
    expression = E_A(L(last - 2 * neighbour(w(t + 1))))
    instance = Measure(expression, algorithm, problem_of(f), at, *random.integers(rows, size=(2, n))).instance
    (scope,), runs = instance.plan.scopes, 3
    draws = Draws(instance, scope, runs, (seed,))

    expected = []
    for run in range(runs):
        choices = as_the_paper_chooses(algorithm, draws.choices(0)[run], length, inner)
        samples = draws.samples[run]
        if algorithm.sees == "counts":
            samples = [np.repeat(range(rows), np.round(n * share).astype(int)) for share in draws.shares[run]]
        first, second = (pseudocode(f, S, np.resize(steps, length), choices) for S in samples)
        expected.append(f.risk(first[index] - 2 * second[length + 1]))
    assert observe(instance, scope, runs, (seed,)).values[0] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("inner", [1, 3])
@pytest.mark.parametrize("name", ["SVRG-1", "SVRG-2"])
def test_the_reference_point_is_uniform_on_the_inner_iterates(name, inner):
    algorithm, pseudocode = ALGORITHMS[name]
    f, S = random_problem(np.random.default_rng(1), 2, 2, 0, 0.5), (0, 1)
    options = list(product(*[range(2)] * inner, range(inner)))
    listed = plain.outcomes(f, pseudocode, [0.3] * 2, options, 2, (S, S))
    measure = Measure(E_A(L(w(3))), algorithm, problem_of(f), {"m": inner, "eta": 0.3}, S)
    assert measure.by_enumeration() == pytest.approx(plain.expectation(listed, lambda o: f.risk(o.w[3])), rel=1e-12)


@pytest.mark.parametrize(("name", "inner", "rows"), list(product(["SVRG-1", "SVRG-2"], [1, 2], [(0, 0), (0, 1)])))
def test_a_run_counts_as_certain_only_if_no_choice_moves_it(name, inner, rows):
    algorithm, pseudocode = ALGORITHMS[name]
    f = random_problem(np.random.default_rng(1), 2, 2, 0, np.inf)
    listed = plain.outcomes(f, pseudocode, [0.3] * 2, list(product(*[range(2)] * inner, range(inner))), 2, (rows, rows))
    for point, index in ((x(3, m), (3, inner)), (w(3), 3)):
        instance = Measure(E_A(L(point)), algorithm, problem_of(f), {"m": inner, "eta": 0.3}, rows).instance
        (scope,) = instance.plan.scopes
        varies = np.ptp([f.risk(outcome.w[index]) for _, outcome in listed]) > 1e-12
        assert not (varies and instance.settled(scope.quantities[0], scope))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: bk.SVRG(step=eta, inner=m, option=3), "1 or 2"),
        (lambda: bk.SGD(step="0.1"), "a parameter or a number"),
        (lambda: bk.SAGA(step=eta / bk.notation.j), "same at every step"),
        (lambda: bk.Algorithm(step=eta), "needs the method"),
    ],
)
def test_a_malformed_algorithm_is_refused(make, words):
    with pytest.raises(bk.InputError, match=words):
        make()
