"""Sampled intervals cover, and what the runs may have missed gives no false certainty."""

import numpy as np
import pytest
from known import CASES, TWO_TARGETS, arguments_of
from measure import Measure, near
from sympy import Piecewise, Rational

import boundkit as bk
from boundkit.checking.statistics.intervals import Runs
from boundkit.notation import E_A, L_S, P_A, E, L, Max, Sum, dist, eta, k, neighbour, norm, t, w, worst

SQUARES, SGD = bk.losses.LeastSquares(), bk.SGD(step=eta)
DRIFT = dist(w(t + 1), neighbour(w(t + 1))) ** 2


def sampled(claim, problem, at, **options):
    return bk.check(bk.Theorem("claim", algorithm=SGD, claim=claim), problem, at, exact=False, workers=1, **options)


@pytest.mark.parametrize(
    ("draw", "mean"),
    [
        (lambda random: random.normal(size=8), 0),
        (lambda random: random.chisquare(1, size=16), 1),
        (lambda random: random.lognormal(size=32), np.exp(0.5)),
        (lambda random: random.lognormal(0, 1.5, size=128), np.exp(1.125)),
    ],
    ids=["normal", "chi-squared", "lognormal", "wide lognormal"],
)
def test_intervals_cover_skewed_values_with_few_runs(draw, mean):
    random = np.random.default_rng(0)
    draws = (draw(random) for _ in range(2000))
    runs = (Runs(each, 0 * each, 0 * each + 1 / len(each), 1 / len(each)) for each in draws)
    intervals = np.array([each.interval(0.002) for each in runs])
    assert ((intervals[:, 0] <= mean) & (mean <= intervals[:, 1])).mean() >= 0.996


@pytest.mark.slow
def test_the_intervals_of_a_check_cover_and_are_not_much_too_wide():
    case = next(each for each in CASES if each["theorem"] == "vr-6.1")
    arguments = arguments_of(case)
    results = [bk.check(**arguments, exact=False, runs=256, seed=seed, workers=1) for seed in range(200)]
    for name in ("lhs", "rhs"):
        values, lows, highs = np.array(
            [[getattr(getattr(each, name), end) for end in ("value", "low", "high")] for each in results]
        ).T
        assert ((lows <= float(case[name])) & (float(case[name]) <= highs)).sum() >= 195
        assert 2 * 2.58 < (highs - lows).mean() / values.std() < 2 * 4


def test_a_run_that_seldom_touches_the_replaced_example():
    """One step meets it with chance 1/n. It differs half of the time, and then moves the point by 2η."""
    result = sampled(E(DRIFT) <= Rational(1, 10**6), TWO_TARGETS, {"n": 10_000, "t": 1, "eta": 0.5}, runs=512)
    assert near(result.lhs, 0.5 / 10_000)
    assert (result.verdict, result.lhs.low > 0) == ("violated", True)


def test_samples_that_differ_in_one_position():
    """That position is the replaced one with chance 1/n, and is drawn with chance 1/n."""
    given = {"sample": [0] * 5000, "ghost": [0] * 4999 + [1]}
    result = sampled(E_A(DRIFT) <= Rational(1, 10**9), TWO_TARGETS, {"t": 1, "eta": 0.5}, runs=512, **given)
    assert near(result.lhs, 1 / 5000**2)
    assert result.verdict == "violated"


RARE_ROW = bk.Problem([[1], [1], [1]], [1, -1, 10**7], SQUARES, p=["0.4999995", "0.4999995", "0.000001"])
AFTER_ONE_STEP = (1 - 1e-6 + 1e-6 * 1e14) / 4  # the mean of (ηy)²


def test_a_rare_row_is_planted():
    result = sampled(E(norm(w(t)) ** 2) <= 10, RARE_ROW, {"n": 3, "t": 2, "eta": 0.5})
    assert (result.verdict, near(result.lhs, AFTER_ONE_STEP)) == ("violated", True)


@pytest.mark.slow
@pytest.mark.parametrize("mean", [E, E_A])
def test_a_rare_row_is_drawn_from_a_large_sample(mean):
    given = {"sample": [0, 1] * 9_999 + [0, 2]} if mean is E_A else {}
    result = sampled(mean(norm(w(t)) ** 2) <= 10, RARE_ROW, {"n": 20_000, "t": 2, "eta": 0.5}, runs=2048, **given)
    assert result.verdict == "violated"
    assert near(result.lhs, (19_999 + 1e14) / 80_000 if given else AFTER_ONE_STEP)


@pytest.mark.parametrize(("steps", "runs"), [(8, 128), (24, 4096), (39, 4096)])
def test_a_mean_that_rare_runs_carry(steps, runs):
    """Each step multiplies w by 0.91 or by 0.0975, so most runs end far below the mean."""
    problem = bk.Problem([["3/10"], ["19/20"]], [0, 0], SQUARES, start=[1])
    mean, square = Rational(91**2 * 100**2 + 975**2, 2 * 10**8) ** t, E_A(norm(w(t + 1)) ** 2)
    for seed in range(5):
        how = {"sample": [0, 1], "runs": runs, "seed": seed}
        assert sampled(square <= mean / 100, problem, {"t": steps, "eta": 1}, **how).verdict != "holds"
        assert sampled(square >= mean, problem, {"t": steps, "eta": 1}, **how).verdict != "violated"


def test_runs_that_all_give_zero_are_no_narrow_interval():
    """L_S(w_1) exceeds 10 only if four fifths of the sample are the second row."""
    problem = bk.Problem([[1], [1], [1]], [0, 5, 0], SQUARES, p=["1/4", "1/2", "1/4"])
    result = sampled(E(Max(L_S(w(1)) - 10, 0)) <= 0, problem, {"n": 2000, "eta": 1})
    assert (result.verdict, result.lhs.low, result.lhs.high > 1e-9) == ("inconclusive", 0, True)


@pytest.mark.parametrize("runs", [1, 2, 4, 16])
def test_a_few_runs_never_refute_a_true_claim(runs):
    problem = bk.Problem([[1], [1], [1]], [0, "1/1000", 5], SQUARES, p=[0.45, 0.45, 0.1])
    for seed in range(5):
        result = sampled(E(L_S(w(t))) >= L(w(1)) / 2, problem, {"n": 1, "t": 1, "eta": 1}, runs=runs, seed=seed)
        assert result.verdict != "violated"


def test_a_squared_distance_is_never_below_zero():
    lows = [
        sampled(E(DRIFT) <= 1, TWO_TARGETS, {"n": 20, "t": 20, "eta": 0.9}, runs=32, seed=seed).lhs.low
        for seed in range(5)
    ]
    assert min(lows) == 0


def test_sides_that_move_together_are_told_apart():
    result = sampled(E(L_S(w(t))) <= E(L_S(w(t)) + L(w(t)) / 1000), TWO_TARGETS, {"n": 3, "t": 5, "eta": 0.5}, runs=256)
    assert (result.verdict, result.rhs.low < result.lhs.high) == ("holds", True)


def test_a_bound_that_dwarfs_the_spread_holds():
    assert sampled(E(DRIFT) <= 10**30, TWO_TARGETS, {"n": 20, "t": 40, "eta": 0.5}, runs=64).verdict == "holds"


def test_close_sides_ask_for_more_runs():
    """A step of size 1 lands on either target, so the mean is 1/2."""
    problem = bk.Problem([[1], [1]], [0, 1], SQUARES)
    result = sampled(E_A(norm(w(2))) <= 0.501, problem, {"eta": 1}, sample=[0, 1], runs=128)
    assert result.verdict == "inconclusive"
    assert result.more_runs >= 128


@pytest.mark.parametrize(
    "true_claim",
    [
        lambda mean: 2 ** (100 * mean) >= 2**50,
        lambda mean: Piecewise((1, mean > Rational(1, 2)), (0, True)) <= 0,
        lambda mean: (mean - Rational(1, 2) + Rational(1, 10**6)) ** -2 >= 10**11,
        lambda mean: (mean - Rational(1, 2)) ** 4 <= 0,
    ],
)
def test_noise_is_carried_through_any_function(true_claim):
    """A step of size 1 lands on either target, so the mean is 1/2."""
    problem = bk.Problem([[1], [1]], [0, 1], SQUARES)
    for seed in range(4):
        result = sampled(true_claim(E_A(norm(w(2)) ** 2)), problem, {"eta": 1}, sample=[0, 1], runs=256, seed=seed)
        assert result.verdict != "violated"


def test_a_sampled_worst_case_is_a_lower_bound():
    """Thirty steps towards the same target get within 2^−30 of it, and no sampled run does."""
    at, farthest = {"t": 31, "eta": 0.5}, worst(norm(w(t)))
    verdicts = [
        sampled(claim, TWO_TARGETS, at, sample=[0, 1], runs=64).verdict
        for claim in (farthest <= 2, (farthest - 1) ** 2 <= Rational(1, 10**12), farthest <= 0.5, farthest >= 0.5)
    ]
    assert verdicts == ["inconclusive", "inconclusive", "violated", "holds"]


def test_an_event_that_no_run_met_may_still_happen():
    how = {"at": {"t": 31, "eta": 0.5}, "sample": [0, 1], "runs": 1024}
    chance = P_A(norm(w(t)) > 1 - Rational(1, 2**29))
    assert sampled(chance <= Rational(1, 20), TWO_TARGETS, **how).verdict == "holds"
    assert sampled(chance <= Rational(1, 10**12), TWO_TARGETS, **how).verdict == "inconclusive"


def test_one_example_a_step_stands_in_for_a_long_sum_of_risks():
    """With unit inputs, the mean and the variance of w follow a recursion in one dimension."""
    y, step, length = np.linspace(-1, 3, 21), 0.1, 300
    mean = square = total = 0
    for _ in range(length):
        total += (square - 2 * mean * y.mean() + (y**2).mean()) / 2
        square = (1 - step) ** 2 * square + 2 * (1 - step) * step * mean * y.mean() + step**2 * (y**2).mean()
        mean += step * (y.mean() - mean)
    problem = bk.Problem(np.ones((21, 1)), y, SQUARES)
    measure = Measure(Sum(E_A(L_S(w(k))), (k, 1, t)), SGD, problem, {"t": length, "eta": step}, range(21))
    side = measure.by_sampling(runs=512)
    assert near(side, total)
    assert side.high - side.low < total / 20
