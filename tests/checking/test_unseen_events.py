"""A rare choice that carries the mean is met or bounded, and a lack of spread alone stops no verdict."""

import tracemalloc

import numpy as np
import pytest
from measure import Measure, near
from sympy import Rational

import boundkit as bk
from boundkit.checking.statistics import sampling
from boundkit.notation import E_A, L_S, P_A, E, dist, eta, norm, t, w, w_S, worst

SQUARES, SQUARE = bk.losses.LeastSquares(), norm(w(t + 1)) ** 2


class Batched(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        return bk.State(w=s.w - self.step * f.grad(s.w, f.draw(2)))


class Reshuffled(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        return bk.State(w=s.w - self.step * f.grad(s.w, f.draw(reshuffle=True)))


class Kicked(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        return bk.State(w=s.w - self.step * f.grad(s.w, f.draw()) + 10**6 * f.coin(1e-6))


def sampled(method, claim, problem, at, **options):
    options |= {} if claim.has(E) else {"sample": range(problem.size)}
    return bk.check(
        bk.Theorem("claim", algorithm=method(eta), claim=claim), problem, at, exact=False, workers=1, **options
    )


def targets(*values, start=0):
    y = np.concatenate(values)
    return bk.Problem(np.ones((len(y), 1)), y, SQUARES, start=[start])


OUTLIER = targets(np.tile([1.0, -1.0], 1000)[1:], [1e5])  # the mean of y² is 5e6 + 1, to seven digits


@pytest.mark.parametrize("mean", [E, E_A])
def test_an_outlier_is_met_at_the_step_that_the_claim_reads(mean):
    """A step of size 1 lands on the target that it draws."""
    result = sampled(bk.SGD, mean(SQUARE) >= 10**5, OUTLIER, {"n": 2000, "t": 50, "eta": 1}, runs=1024)
    assert (result.verdict, near(result.rhs, 5e6)) == ("holds", True)


def test_an_outlier_is_met_in_a_batch():
    result = sampled(Batched, E_A(SQUARE) <= 10**5, OUTLIER, {"t": 50, "eta": 1}, runs=2048)
    assert (result.verdict, near(result.lhs, 2.5e6)) == ("violated", True)


def test_an_outlier_whose_loss_is_like_the_others():
    problem = targets(np.full(1999, 1000.0), [-1000.0])
    result = sampled(bk.SGD, E_A(dist(w(t + 1), w(t)) ** 2) <= 100, problem, {"t": 9, "eta": 1}, runs=2048)
    assert (result.verdict, near(result.lhs, 2 * 1999 / 2000**2 * 2000**2)) == ("violated", True)


def test_a_permutation_needs_enough_runs_to_meet_an_outlier():
    result = sampled(Reshuffled, E_A(SQUARE) <= 10**5, OUTLIER, {"t": 50, "eta": 1}, runs=256)
    assert (result.verdict, result.more_runs > 10_000) == ("inconclusive", True)


def test_a_coin_with_a_small_chance_comes_up():
    result = sampled(Kicked, E_A(SQUARE) <= 1000, targets([1.0, -1.0]), {"t": 20, "eta": 1}, runs=2048)
    assert (result.verdict, near(result.lhs, 1e6 + 1)) == ("violated", True)


@pytest.mark.parametrize("runs", [32, 1024])
def test_runs_that_all_end_at_zero_may_hide_a_huge_mean(runs):
    """One row sends w to 0 and the other multiplies it by −8, so the mean of w² is 32^t."""
    problem = bk.Problem([[1], [3]], [0, 0], SQUARES, start=[1])
    side = Measure(E_A(SQUARE), bk.SGD(eta), problem, {"t": 40, "eta": 1}, [0, 1]).by_sampling(runs)
    assert side.value == 0
    assert side.high >= 32.0**40


def test_a_coordinate_that_is_never_drawn():
    """A step sends its coordinate to 0, so the mean is 12·(11/12)^t = 3.3e-7, and nearly every run gives 0."""
    problem, at = bk.Problem(np.eye(12), np.zeros(12), SQUARES, start=np.ones(12)), {"t": 200, "eta": 12}
    side = Measure(E_A(SQUARE), bk.RCD(eta), problem, at, range(12)).by_sampling(512)
    assert side.value == 0
    assert 12 * (11 / 12) ** 200 < side.high < 1e-2


@pytest.mark.parametrize("steps", [300, 1000, 3000])
def test_saga_that_has_converged_holds(steps):
    random = np.random.default_rng(0)
    problem = bk.Problem(random.normal(size=(8, 2)), random.normal(size=8), SQUARES, ridge=0.5, normalize=True)
    for error in (dist(w(t + 1), w_S) ** 2, L_S(w(t + 1)) - L_S(w_S)):
        assert sampled(bk.SAGA, E_A(error) <= 1e-8, problem, {"t": steps, "eta": 0.2}, runs=256).verdict == "holds"


def test_a_huber_loss_on_raw_data_holds():
    problem = bk.Problem.from_dataset("diabetes", bk.losses.Huber(1))
    assert bk.check("vr-6.2", problem, exact=False, runs=128, workers=1).verdict == "holds"


def test_memory_does_not_grow_with_the_runs(monkeypatch):
    monkeypatch.setattr(sampling, "_KEPT", 512)
    monkeypatch.setattr(sampling, "_WAVE", 4)
    claim, problem = E_A(SQUARE) + P_A(SQUARE > 1) + worst(SQUARE) >= Rational(1, 2), targets([0.0, 2.0])

    def peak(runs):
        tracemalloc.start()
        try:
            result = sampled(bk.SGD, claim, problem, {"t": 1, "eta": 1}, runs=runs)
            assert (result.runs, result.rhs.value) == (runs, pytest.approx(2 + 1 / 2 + 4, abs=10 / runs**0.5))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    _, few, many = map(peak, (64, 8_000, 100_000))
    assert many < 1.5 * few
