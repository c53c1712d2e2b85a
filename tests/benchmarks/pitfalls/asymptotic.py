"""Held out as well, and written last. Most have the wrong order, and fail only at a size in the thousands."""

import boundkit as bk
from boundkit.losses import Absolute, Huber, LeastSquares, Spline
from boundkit.notation import (
    E_A,
    G2,
    L_S,
    E,
    Eq,
    L,
    Sum,
    alpha,
    average,
    d,
    dist,
    eta,
    grad_norm,
    inner,
    j,
    k,
    least,
    m,
    mu,
    n,
    neighbour,
    noise,
    norm,
    sqrt,
    t,
    w,
    w_S,
    w_star,
)

from .common import COIN, CONVEX, DISTANCE, KAPPA, LAST, PARABOLA, STRONG, Pitfall, gap
from .methods import (
    Dropout,
    ForwardDifference,
    LineSearch,
    ProxFirst,
    RMSProp,
    Signum,
    SmoothedSGD,
    Sparsified,
    StochasticNesterov,
    UnevenClients,
)

_ERROR, _MEAN = dist(LAST, w_S) ** 2, average(w(k), (k, 1, t))
_REGRET = 10 * d * G2 * (DISTANCE**2 / (eta * t) + eta)
_LOPSIDED = bk.Problem([[9], [1]], [0, 1], Absolute())


def _slope(height):
    """From the start 0 it falls at this rate, up to the minimiser 1."""
    return bk.Problem([[1]], [1], Huber(height))


PITFALLS = [
    Pitfall(  # a fixed momentum averages too few gradients to find their mean's sign
        bk.Theorem(
            "momentum-mends-the-sign",
            algorithm=Signum(step=eta),
            assumes=[bk.Convex(), bk.Lipschitz(G2)],
            claim=E_A(gap(_MEAN)) <= _REGRET,
        ),
        bk.Problem([[40], [1]], [0, 1], Absolute()),
        {"eta": 0.0003, "t": 100_000},
        [0] + [1] * 19,
    ),
    Pitfall(  # the second moment forgets a rare large gradient before it comes again
        bk.Theorem(
            "adam-converges-in-the-mean",
            algorithm=bk.methods.Adam(step=eta, beta1=0, beta2=0.5),
            assumes=[bk.Convex(), bk.Lipschitz(G2)],
            claim=E_A(gap(_MEAN)) <= _REGRET,
        ),
        _LOPSIDED,
        {"eta": 0.001, "t": 30_000},
        [0, 1, 1, 1],
    ),
    Pitfall(  # it stops where the gradient is small, and not where it is 0
        bk.Theorem(
            "small-entries-need-no-sending",
            algorithm=Sparsified(step=1 / alpha, threshold=mu * DISTANCE / 30),
            assumes=STRONG,
            claim=10 * KAPPA * d * DISTANCE**2 / t >= _ERROR,
        ),
        PARABOLA,
        {"alpha": 2, "t": 30_000},
        [0],
    ),
    Pitfall(  # the steps have a finite sum
        bk.Theorem(
            "steps-may-decay-geometrically",
            algorithm=bk.GD(step=0.99**j / alpha),
            assumes=CONVEX,
            claim=gap(LAST) <= 10 * alpha * DISTANCE**2 / t,
        ),
        _slope(0.005),
        {"t": 5000},
        [0],
    ),
    Pitfall(  # they add up only to log t
        bk.Theorem(
            "harmonic-steps-give-the-root-rate",
            algorithm=bk.GD(step=1 / (alpha * j)),
            assumes=CONVEX,
            claim=gap(LAST) <= 3 * alpha * DISTANCE**2 / sqrt(t),
        ),
        _slope(0.045),
        {"t": 30_000},
        [0],
    ),
    Pitfall(  # growing momentum piles up the noise
        bk.Theorem(
            "acceleration-keeps-the-noise-floor",
            algorithm=StochasticNesterov(step=eta, momentum=(j - 1) / (j + 2)),
            assumes=CONVEX,
            where=[eta <= 1 / (2 * alpha)],
            claim=E_A(gap(LAST)) <= 10 * DISTANCE**2 / (eta * t**2) + 100 * eta * noise(w_S),
        ),
        COIN,
        {"eta": 0.0002, "t": 5000},
        [0, 1],
    ),
    Pitfall(  # it grows on the way down from a hilltop
        bk.Theorem(
            "gradients-never-grow-much",
            algorithm=bk.GD(step=eta),
            assumes=[bk.Nonnegative(), bk.Smooth(alpha)],
            where=[eta <= 1 / (100 * alpha)],
            claim=grad_norm(LAST) <= 1000 * grad_norm(w(1)),
        ),
        bk.Problem([[1]], [0], Spline([-2, -1, 1, 2], [0, 1, -1, 1, 0], offset=1), start=[0.0001]),
        {"eta": 0.01, "t": 800},
        [0],
    ),
    Pitfall(  # each example that it has seen is fitted a little
        bk.Theorem(
            "one-pass-does-not-overfit",
            algorithm=bk.SGD(step=eta),
            assumes=[*CONVEX, bk.Lipschitz(G2)],
            where=[eta <= 1 / alpha, t <= n],
            claim=E(L(LAST) - L_S(LAST)) <= 50 * G2**2 * eta * t / n**2,
        ),
        bk.Problem([[1], [1]], [1000, -1000], Huber(1)),
        {"eta": 1, "n": 200, "t": 200},
    ),
    Pitfall(  # each dimension adds its own L/n
        bk.Theorem(
            "least-squares-is-free-of-the-dimension",
            assumes=[bk.Nonnegative(), bk.Quadratic(), bk.Convex()],
            where=[n >= 100],
            claim=E(L(w_S)) - L(w_star) <= 2 * L(w_star) / n,
        ),
        bk.Problem([[1, 0, 0], [0, 1, 0], [0, 0, 1]] * 2, [1, 1, 1, -1, -1, -1], LeastSquares()),
        {"n": 100},
    ),
    Pitfall(  # the variance is that at the reference point, however long the epoch
        bk.Theorem(
            "one-epoch-is-enough",
            algorithm=bk.SVRG(step=1 / (10 * alpha), inner=m),
            assumes=STRONG,
            claim=E_A(gap(w(2))) <= 20 * KAPPA * gap(w(1)) / m,
        ),
        bk.Problem([[1], [0.5]], [1, 0.5], LeastSquares()),
        {"m": 30_000},
        [0, 1],
    ),
    Pitfall(  # its table acts as a momentum of 1 − 1/n
        bk.Theorem(
            "sag-does-not-overshoot",
            algorithm=bk.methods.SAG(step=1 / (16 * alpha)),
            assumes=STRONG,
            claim=E_A(inner(LAST - w_S, w_S - w(1))) <= 0.8 * DISTANCE**2 + noise(w_S) / mu**2,
        ),
        PARABOLA,
        {"t": 890},
        [0] * 5000,
    ),
    Pitfall(  # a fixed momentum only lengthens the step
        bk.Theorem(
            "any-momentum-accelerates",
            algorithm=bk.methods.HeavyBall(step=1 / (10 * alpha), momentum=0.9),
            assumes=CONVEX,
            claim=gap(LAST) <= 1000 * alpha * DISTANCE**2 / t**2,
        ),
        _slope(0.0001),
        {"t": 5000},
        [0],
    ),
    Pitfall(  # without restarts it keeps only the linear rate of gradient descent
        bk.Theorem(
            "nesterov-adapts-to-strong-convexity",
            algorithm=bk.methods.Nesterov(step=1 / alpha),
            assumes=STRONG,
            claim=gap(LAST) <= 100 * (1 - sqrt(mu / alpha) / 2) ** t * alpha * DISTANCE**2,
        ),
        PARABOLA,
        {"alpha": 100, "t": 1000},
        [0],
    ),
    Pitfall(  # it adds a ridge
        bk.Theorem(
            "dropout-is-unbiased",
            algorithm=Dropout(step=eta),
            assumes=STRONG,
            where=[eta <= 1 / (2 * alpha)],
            claim=E_A(_ERROR) <= (1 - eta * mu) ** t * DISTANCE**2 + 10 * KAPPA * eta * alpha * norm(w_S) ** 2,
        ),
        PARABOLA,
        {"eta": 0.0005, "t": 20_000},
        [0],
    ),
    Pitfall(  # it settles half a width away
        bk.Theorem(
            "a-difference-is-a-derivative",
            algorithm=ForwardDifference(step=1 / alpha, width=DISTANCE / 10),
            assumes=STRONG,
            where=[Eq(d, 1), DISTANCE > 0],
            claim=10 * KAPPA * DISTANCE**2 / t >= _ERROR,
        ),
        PARABOLA,
        {"t": 5000},
        [0],
    ),
    Pitfall(  # it minimises a weighted risk
        bk.Theorem(
            "participation-may-be-uneven",
            algorithm=UnevenClients(step=eta),
            assumes=STRONG,
            where=[Eq(n, 2), eta <= 1 / (2 * alpha)],
            claim=E_A(_ERROR) <= 2 * (1 - eta * mu) ** t * DISTANCE**2 + 20 * eta * noise(w_S) / mu,
        ),
        COIN,
        {"eta": 0.0005, "t": 10_000},
        [0, 1],
    ),
    Pitfall(  # sooner or later the rare example comes
        bk.Theorem(
            "all-iterates-are-as-near-as-the-last",
            algorithm=bk.SGD(step=eta),
            assumes=STRONG,
            where=[eta <= 1 / (2 * alpha)],
            claim=E_A(-least(-(dist(w(k), w_S) ** 2), (k, 1, t))) <= 4 * DISTANCE**2 + 100 * eta * noise(w_S) / mu,
        ),
        bk.Problem([[1], [1]], [999, -1], LeastSquares()),
        {"eta": 0.5, "t": 3000},
        [0] + [1] * 999,
    ),
    Pitfall(  # only the point between its two halves converges to the minimiser
        bk.Theorem(
            "the-prox-may-come-first",
            algorithm=ProxFirst(step=eta),
            assumes=[bk.Composite(), *STRONG],
            where=[eta <= 1 / (50 * alpha)],
            claim=10 * (DISTANCE + grad_norm(w_S) / mu) ** 2 / (eta * mu * t) ** 2 >= _ERROR,
        ),
        PARABOLA.replace(regulariser=bk.regularisers.L1(1)),
        {"eta": 0.02, "t": 10_000},
        [0],
    ),
    Pitfall(  # its window does not grow
        bk.Theorem(
            "a-moving-average-is-an-average",
            algorithm=SmoothedSGD(step=1 / (2 * alpha)),
            assumes=[*STRONG, bk.Quadratic()],
            claim=E_A(_ERROR) <= 100 * KAPPA * (DISTANCE**2 + noise(w_S) / mu**2) / t,
        ),
        COIN,
        {"t": 60_000},
        [0, 1],
    ),
    Pitfall(  # from a soft side it leaps far up a steep one
        bk.Theorem(
            "polyak-descends",
            algorithm=bk.methods.PolyakStep(optimum=L_S(w_S)),
            assumes=STRONG,
            claim=gap(LAST) <= 10 * gap(w(t)),
        ),
        bk.Problem.from_terms([[bk.Term([1, 0], 1, LeastSquares()), bk.Term([0, 30], "1/30", LeastSquares())]]),
        {"t": 1},
        [0],
    ),
    Pitfall(  # it zigzags at the rate of gradient descent
        bk.Theorem(
            "a-line-search-accelerates",
            algorithm=LineSearch(step=1 / alpha),
            assumes=[*STRONG, bk.Quadratic()],
            claim=gap(LAST) <= 100 * (1 - sqrt(mu / alpha)) ** t * gap(w(1)),
        ),
        bk.Problem.from_terms([[bk.Term([1, 0], 1, LeastSquares()), bk.Term([0, 10], 0.1, LeastSquares())]]),
        {"t": 100},
        [0],
    ),
    Pitfall(  # the examples may agree at the start, and nowhere else
        bk.Theorem(
            "the-first-noise-bounds-the-rest",
            algorithm=bk.SGD(step=eta),
            assumes=[bk.Nonnegative(), bk.Smooth(alpha)],
            where=[eta <= 1 / (10 * alpha)],
            claim=Sum(E_A(grad_norm(w(k)) ** 2), (k, 1, t)) / t
            <= 10 * L_S(w(1)) / (eta * t) + 10 * alpha * eta * noise(w(1)),
        ),
        bk.Problem([[1], [0.5]], [1, 2], LeastSquares()),
        {"eta": 0.1, "t": 30_000},
        [0, 1],
    ),
    Pitfall(  # where the gradient nearly vanishes, one example decides a step of full length
        bk.Theorem(
            "adaptive-steps-are-stable",
            algorithm=RMSProp(step=eta),
            assumes=[*CONVEX, bk.Lipschitz(G2)],
            claim=E_A(dist(LAST, neighbour(LAST))) <= 200 * d * eta * t / n,
        ),
        bk.Problem([[1], [1]], [10, -10], Huber(1)),
        {"eta": 1, "t": 1},
        [0, 1] * 200,
        [1, 0] * 200,
    ),
    Pitfall(  # its square has the rate 1/n
        bk.Theorem(
            "the-minimiser-has-a-fast-rate",
            assumes=[bk.Nonnegative(), *STRONG],
            claim=E(dist(w_S, w_star)) <= 100 * sqrt(alpha * L(w_star)) / (mu * n),
        ),
        COIN,
        {"n": 30_000},
    ),
]
