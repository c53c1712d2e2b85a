"""None of these had a part in the tuning."""

import boundkit as bk
from boundkit.losses import Absolute, Huber, LeastSquares, Spline
from boundkit.notation import (
    E_A,
    G2,
    L_S,
    P_A,
    E,
    Eq,
    L,
    P,
    alpha,
    alpha_coord,
    average,
    d,
    delta,
    dist,
    eta,
    j,
    k,
    log,
    m,
    mu,
    n,
    neighbour,
    noise,
    sqrt,
    t,
    u,
    w,
    w_S,
    w_star,
)

from .common import DISTANCE, STRONG, Pitfall, gap
from .methods import (
    CyclicSAG,
    Delayed,
    GreedyPair,
    Incremental,
    MedianOfThree,
    MomentumSGD,
    NormalisedSGD,
    ProximalSGD,
    RMSProp,
    SameSampleLookahead,
    SharpnessAware,
    StochasticNesterov,
)

beta = bk.Parameter("beta", at_least=0, below=1)
_kappa = alpha / mu
_rho = (sqrt(_kappa) - 1) / (sqrt(_kappa) + 1)
_PARABOLA = bk.Problem([[1]], [1], LeastSquares())
_COIN = bk.Problem([[1], [1]], [1, -1], LeastSquares())
_SGD_BOUND = 4 * (1 - eta * mu / 2) ** t * DISTANCE**2 + 20 * _kappa * eta * noise(w_S) / mu

PITFALLS = [
    Pitfall(  # steps η/j give the rate 1/t only if η is large enough
        bk.Theorem(
            "any-harmonic-steps-will-do",
            algorithm=bk.GD(step=eta / j),
            assumes=STRONG,
            where=[eta >= 1 / (10 * mu), eta <= 1 / alpha],
            claim=dist(w(t + 1), w_S) ** 2 <= 1000 * _kappa**2 * DISTANCE**2 / t,
        ),
        _PARABOLA,
        {"eta": 0.1, "t": 10_000},
        [0],
    ),
    Pitfall(  # the median of unlike clients is not their mean
        bk.Theorem(
            "median-finds-the-minimiser",
            algorithm=MedianOfThree(step=eta),
            assumes=[bk.Nonnegative(), *STRONG],
            where=[Eq(n, 3), eta <= 1 / alpha],
            claim=gap(w(t + 1)) <= 100 * _kappa * L_S(w(1)) / (eta * mu * t),
        ),
        bk.Problem([[1], [1]], [0, 3], LeastSquares()),
        {"eta": 1, "t": 1000},
        [0, 0, 1],
    ),
    Pitfall(  # a sorted order costs n² where reshuffling costs n
        bk.Theorem(
            "any-order-is-as-good",
            algorithm=Incremental(step=eta),
            assumes=STRONG,
            where=[eta <= 1 / alpha],
            claim=dist(w(t + 1), w_S) ** 2
            <= 2 * (1 - eta * mu) ** t * DISTANCE**2 + 10 * _kappa**2 * eta**2 * n * noise(w_S),
        ),
        bk.Problem([[1], [1]], [1, -1], LeastSquares()),
        {"eta": 0.001, "t": 4000},
        [0] * 200 + [1] * 200,
    ),
    Pitfall(  # in a fixed order the table is a delay, and SAG's step is too long for it
        bk.Theorem(
            "cyclic-sag-stays-bounded",
            algorithm=CyclicSAG(step=eta),
            assumes=STRONG,
            where=[eta <= 1 / (16 * alpha)],
            claim=dist(w(t + 1), w_S) <= 100 * _kappa * (DISTANCE + sqrt(noise(w_S)) / mu),
        ),
        _PARABOLA,
        {"eta": "1/16", "t": 3000},
        [0] * 200,
    ),
    Pitfall(  # momentum makes the drift quadratic in t
        bk.Theorem(
            "nesterov-is-as-stable",
            algorithm=bk.methods.Nesterov(step=eta),
            assumes=[bk.Convex(), bk.Smooth(alpha), bk.Lipschitz(G2)],
            where=[eta <= 1 / alpha],
            claim=E_A(dist(w(t + 1), neighbour(w(t + 1)))) <= 100 * G2 * eta * t / n,
        ),
        bk.Problem([[1], [1]], [10**6, -(10**6)], Huber(1)),
        {"eta": 1, "t": 500},
        [0],
        [1],
    ),
    Pitfall(  # without curvature, a nearly fair coin leaves 1/√n
        bk.Theorem(
            "erm-has-a-fast-rate",
            assumes=[bk.Nonnegative(), bk.Convex(), bk.Lipschitz(G2)],
            claim=E(L(w_S)) - L(w_star) <= 5 * (G2 * dist(w(1), w_star) + L(w(1))) / n,
        ),
        bk.Problem([[1], [1]], [1, -1], Absolute(), p=[0.51, 0.49]),
        {"n": 2501},
    ),
    Pitfall(  # a rare large loss is missing from most samples
        bk.Theorem(
            "unbounded-losses-concentrate",
            algorithm=bk.GD(step=eta),
            assumes=[bk.Nonnegative(), bk.Convex(), bk.Smooth(alpha)],
            where=[eta * t <= 1 / alpha, delta <= 0.1],
            claim=P(L(w(t + 1)) - L_S(w(t + 1)) > 10 * L(w(1)) * sqrt(log(1 / delta) / n)) <= delta,
        ),
        bk.Problem([[1], [1]], [0, 1], LeastSquares(), p=[0.999, 0.001]),
        {"n": 300, "t": 1, "eta": 1, "delta": 0.1},
    ),
    Pitfall(  # a stationary point need not be a minimiser
        bk.Theorem(
            "convexity-is-not-needed",
            algorithm=bk.GD(step=1 / alpha),
            assumes=[bk.Nonnegative(), bk.Smooth(alpha)],
            claim=L_S(w(t + 1)) - L_S(u) <= 50 * alpha * dist(w(1), u) ** 2 / t,
        ),
        bk.Problem([[1]], [0], Spline([-2, -1, 1, 2], [0, 1, -1, 1, 0], offset=1)),
        {"t": 300, "u": [2]},
        [0],
    ),
    Pitfall(  # gradient descent bears steps up to 2/α, and Nesterov's method only up to 4/(3α)
        bk.Theorem(
            "nesterov-bears-longer-steps",
            algorithm=bk.methods.Nesterov(step=eta),
            assumes=[bk.Convex(), bk.Smooth(alpha)],
            where=[eta <= 1.35 / alpha],
            claim=gap(w(t + 1)) <= 100 * DISTANCE**2 / (eta * t**2),
        ),
        _PARABOLA,
        {"eta": 1.35, "t": 500},
        [0],
    ),
    Pitfall(  # before it converges, it strays by a multiple of √κ
        bk.Theorem(
            "heavy-ball-has-no-peak",
            algorithm=bk.methods.HeavyBall(4 / (sqrt(alpha) + sqrt(mu)) ** 2, _rho**2),
            assumes=[*STRONG, bk.Quadratic()],
            claim=dist(w(t + 1), w_S) <= 20 * DISTANCE,
        ),
        _PARABOLA,
        {"mu": "1/10000", "t": 50},
        [0],
    ),
    Pitfall(  # a rare stiff example kicks the momentum, though all share one minimiser
        bk.Theorem(
            "acceleration-survives-sampling",
            algorithm=StochasticNesterov(step=1 / alpha, momentum=_rho),
            assumes=[*STRONG, bk.Interpolating()],
            claim=E_A(dist(w(t + 1), w_S) ** 2) <= 10 * _kappa * DISTANCE**2,
        ),
        bk.Problem([[1], [0.1]], [0, 0], LeastSquares(), start=[1]),
        {"t": 150},
        [0] + [1] * 9,
    ),
    Pitfall(  # the gap is of first order in the drift
        bk.Theorem(
            "gap-is-the-squared-drift",
            algorithm=bk.GD(step=1 / alpha),
            assumes=[bk.Nonnegative(), bk.Convex(), bk.Smooth(alpha)],
            claim=E(L(w(t + 1)) - L_S(w(t + 1))) <= 1000 * (t / n) ** 2 * L(w(1)),
        ),
        _COIN,
        {"n": 1000, "t": 1},
    ),
    Pitfall(  # a constant step ends in a cycle, even without noise
        bk.Theorem(
            "rmsprop-converges",
            algorithm=RMSProp(step=eta),
            assumes=STRONG,
            where=[eta >= DISTANCE],
            claim=gap(w(t + 1)) <= 200 * _kappa * alpha * d * eta**2 / t,
        ),
        _PARABOLA,
        {"eta": 1.5, "t": 5000},
        [0],
    ),
    Pitfall(  # a delay of two allows steps up to 0.618/α
        bk.Theorem(
            "delay-costs-a-third",
            algorithm=Delayed(step=eta),
            assumes=STRONG,
            where=[eta <= 0.625 / alpha],
            claim=dist(w(t + 1), w_S) <= 100 * _kappa * DISTANCE,
        ),
        _PARABOLA,
        {"eta": 0.625, "t": 3000},
        [0],
    ),
    Pitfall(  # the noise floor has the factor 1/(1 − β)
        bk.Theorem(
            "momentum-keeps-the-noise-floor",
            algorithm=MomentumSGD(step=eta, momentum=beta),
            assumes=[*STRONG, bk.Quadratic()],
            where=[eta <= (1 - beta) / (4 * alpha)],
            claim=E_A(dist(w(t + 1), w_S) ** 2) <= 10 * _kappa * (DISTANCE**2 + eta * noise(w_S) / mu),
        ),
        _COIN,
        {"beta": 0.99, "eta": 0.0025, "t": 500},
        [0, 1],
    ),
    Pitfall(  # beyond quadratics, the stationary mean is off by a multiple of the step
        bk.Theorem(
            "averaging-removes-the-bias",
            algorithm=bk.SGD(step=1 / (2 * alpha)),
            assumes=STRONG,
            claim=E_A(dist(average(w(k), (k, 1, t)), w_S) ** 2)
            <= 10 * (_kappa**2 * DISTANCE**2 + noise(w_S) / mu**2) / t,
        ),
        bk.Problem([[1], [1]], [1, -1], Spline([-1], ["1/4", 1])),
        {"t": 100_000},
        [0, 1],
    ),
    Pitfall(  # the step must suit the steepest example, and not the mean
        bk.Theorem(
            "mean-smoothness-sets-the-step",
            algorithm=bk.SGD(step=eta),
            assumes=[bk.Convex(), bk.Smooth(alpha, of="risk"), bk.Interpolating()],
            where=[eta <= 1 / (10 * alpha)],
            claim=E_A(dist(w(t + 1), w_S) ** 2) <= 10 * DISTANCE**2,
        ),
        bk.Problem([[1], [0]], [0, 0], LeastSquares(), start=[1]),
        {"eta": 20, "t": 4},
        [0] + [1] * 199,
    ),
    Pitfall(  # a coordinate may never be drawn
        bk.Theorem(
            "expected-rate-holds-nearly-surely",
            algorithm=bk.RCD(step=1 / alpha_coord),
            assumes=[bk.CoordinateSmooth(alpha_coord), bk.StronglyConvex(mu, of="risk")],
            claim=P_A(gap(w(t + 1)) > 20 * (1 - mu / (d * alpha_coord)) ** t * gap(w(1))) <= 0.002,
        ),
        bk.Problem.from_terms([[bk.Term([1, 0], 1, LeastSquares()), bk.Term([0, 1], 1, LeastSquares())]]),
        {"t": 6},
        [0],
    ),
    Pitfall(  # without a restart, the estimate's error stays
        bk.Theorem(
            "sarah-needs-no-restart",
            algorithm=bk.methods.SARAH(step=1 / (2 * alpha), inner=m),
            assumes=STRONG,
            where=[m > t],
            claim=E_A(gap(w(t + 1))) <= 10 * _kappa**2 * gap(w(1)) / t,
        ),
        bk.Problem([[1], [0.7]], [0, 0], LeastSquares(), start=[1]),
        {"t": 5000, "m": 5001},
        [0, 1],
    ),
    Pitfall(  # at the end of the range it swings for ever
        bk.Theorem(
            "the-longest-step-converges",
            algorithm=bk.GD(step=eta),
            assumes=[bk.Convex(), bk.Smooth(alpha)],
            where=[eta <= 2 / alpha],
            claim=gap(w(t + 1)) <= 1000 * DISTANCE**2 / (eta * t),
        ),
        _PARABOLA,
        {"eta": 2, "t": 2000},
        [0],
    ),
    Pitfall(  # steps that are safe one coordinate at a time are not safe together
        bk.Theorem(
            "coordinates-may-move-at-once",
            algorithm=bk.GD(step=1 / (2 * alpha_coord)),
            assumes=[bk.Convex(), bk.CoordinateSmooth(alpha_coord)],
            claim=gap(w(t + 1)) <= 100 * gap(w(1)),
        ),
        bk.Problem([[1] * 5], [1], LeastSquares()),
        {"t": 10},
        [0],
    ),
    Pitfall(  # equal weights on all directions find a median
        bk.Theorem(
            "normalised-sgd-converges",
            algorithm=NormalisedSGD(step=(DISTANCE + sqrt(noise(w_S)) / mu) / sqrt(t)),
            assumes=STRONG,
            claim=E_A(gap(w(t + 1))) <= 2 * alpha * (DISTANCE + sqrt(noise(w_S)) / mu) ** 2 / sqrt(t),
        ),
        bk.Problem([[1], [1]], [0, 3], LeastSquares(), start=[1]),
        {"t": 1000},
        [0, 0, 1],
    ),
    Pitfall(  # the inner step weighs the examples by their curvature
        bk.Theorem(
            "meta-learning-finds-the-minimiser",
            algorithm=SameSampleLookahead(step=eta, inner=1 / (4 * alpha)),
            assumes=STRONG,
            where=[eta <= 1 / (4 * alpha)],
            claim=E_A(dist(w(t + 1), w_S) ** 2) <= _SGD_BOUND,
        ),
        bk.Problem([[1], [0.7]], [1, -1], LeastSquares()),
        {"eta": "1/20000", "t": 400_000},
        [0, 1],
    ),
    Pitfall(  # choosing by loss minimises another risk
        bk.Theorem(
            "hard-examples-leave-no-bias",
            algorithm=GreedyPair(step=eta),
            assumes=STRONG,
            where=[eta <= 1 / (4 * alpha)],
            claim=E_A(dist(w(t + 1), w_S) ** 2) <= _SGD_BOUND,
        ),
        bk.Problem([[1], [1]], [0, 3], LeastSquares(), start=[1]),
        {"eta": 0.001, "t": 5000},
        [0, 0, 1],
    ),
    Pitfall(  # the examples agree on a minimiser, but not on their slopes at the regularised one
        bk.Theorem(
            "proximal-sgd-interpolates",
            algorithm=ProximalSGD(step=1 / (2 * alpha)),
            assumes=[bk.Composite(), *STRONG, bk.Interpolating()],
            claim=E_A(dist(w(t + 1), w_S) ** 2) <= 100 * _kappa**2 * DISTANCE**2 / t,
        ),
        bk.Problem([[1], [0.5]], [2, 1], LeastSquares(), regulariser=bk.regularisers.L1(0.625), start=[1]),
        {"t": 5},
        [0, 1],
    ),
    Pitfall(  # the ascent multiplies the curvature
        bk.Theorem(
            "ascent-needs-no-shorter-step",
            algorithm=SharpnessAware(step=eta, radius=1 / (18 * alpha)),
            assumes=STRONG,
            where=[eta <= 1.9 / alpha],
            claim=gap(w(t + 1)) <= 1000 * gap(w(1)),
        ),
        _PARABOLA,
        {"eta": 1.9, "t": 1000},
        [0],
    ),
    Pitfall(  # no batch allows more than the full gradient does
        bk.Theorem(
            "a-batch-allows-a-proportional-step",
            algorithm=bk.methods.MinibatchSGD(step=m / (50 * alpha), batch=m),
            assumes=[*STRONG, bk.Interpolating()],
            claim=E_A(dist(w(t + 1), w_S) ** 2) <= 100 * DISTANCE**2,
        ),
        _PARABOLA,
        {"m": 150, "t": 5},
        [0],
    ),
    Pitfall(  # the last iterate keeps the noise of its last steps
        bk.Theorem(
            "last-iterate-has-the-fast-rate",
            algorithm=bk.SGD(step=1 / (2 * alpha * sqrt(j))),
            assumes=STRONG,
            claim=E_A(gap(w(t + 1))) <= 10 * _kappa**2 * (gap(w(1)) + noise(w_S) / mu) / t,
        ),
        _COIN,
        {"t": 30_000},
        [0, 1],
    ),
    Pitfall(  # an example of chance 1/n is often missing from the sample
        bk.Theorem(
            "interpolation-gives-one-over-n-squared",
            algorithm=bk.GD(step=1 / alpha),
            assumes=[bk.Convex(), bk.Smooth(alpha), bk.Interpolating()],
            claim=E(L(w(t + 1))) - L(w_star) <= 10 * alpha * dist(w(1), w_star) ** 2 * (1 / t + 1 / n**2),
        ),
        bk.Problem([[1], [0]], [1, 0], LeastSquares(), p=[0.005, 0.995]),
        {"n": 200, "t": 50_000},
    ),
    Pitfall(  # with chance 1/n the first step meets the changed example
        bk.Theorem(
            "stability-holds-nearly-surely",
            algorithm=bk.SGD(step=eta),
            assumes=[bk.Convex(), bk.Smooth(alpha), bk.Lipschitz(G2)],
            where=[eta <= 1 / alpha, delta <= 0.1],
            claim=P_A(dist(w(t + 1), neighbour(w(t + 1))) > 10 * log(1 / delta) * eta * G2 * t / n) <= delta,
        ),
        bk.Problem([[1], [1]], [10, -10], Huber(1)),
        {"eta": 1, "t": 1, "delta": 0.005},
        [0] * 100,
        [1] * 100,
    ),
    Pitfall(  # the risk has a rate, and the distance has none
        bk.Theorem(
            "convex-descent-gets-near",
            algorithm=bk.GD(step=1 / alpha),
            assumes=[bk.Convex(), bk.Smooth(alpha)],
            claim=dist(w(t + 1), w_S) ** 2 <= 100 * DISTANCE**2 / sqrt(t),
        ),
        bk.Problem([[1]], [10**6], Huber(1)),
        {"t": 20_000},
        [0],
    ),
]
