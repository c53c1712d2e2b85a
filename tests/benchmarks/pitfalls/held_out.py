"""The search was not tuned on these."""

import boundkit as bk
from boundkit.losses import Absolute, Huber, LeastSquares
from boundkit.notation import (
    E_A,
    G2,
    L_S,
    P_A,
    E,
    L,
    Sum,
    alpha,
    alpha_coord,
    d,
    delta,
    dist,
    eta,
    grad_norm,
    i,
    k,
    least,
    log,
    m,
    mu,
    n,
    neighbour,
    noise,
    p,
    sqrt,
    t,
    w,
    w_S,
)

from .common import COIN, CONVEX, DISTANCE, LAST, PARABOLA, STRONG, Pitfall, gap
from .methods import CyclicCoordinates, Extragradient, Optimistic, TwoSteps

b, c = bk.Parameter("b", integer=True, at_least=1), bk.Parameter("c")
_ONE_STEEP = bk.Problem([[1], [0]], [1, 0], LeastSquares())
_FAR_TARGETS = bk.Problem([[1], [1]], [1000, -1000], Huber(1))

PITFALLS = [
    Pitfall(  # it is stable only below 2/(3α)
        bk.Theorem(
            "optimism-bears-the-usual-step",
            algorithm=Optimistic(step=eta),
            assumes=CONVEX,
            where=[eta <= 3 / (4 * alpha)],
            claim=dist(LAST, w_S) <= 100 * DISTANCE,
        ),
        PARABOLA,
        {"eta": 0.75, "t": 80},
        [0],
    ),
    Pitfall(  # at 1/α its two half steps cancel
        bk.Theorem(
            "extragradient-keeps-the-rate",
            algorithm=Extragradient(step=eta),
            assumes=CONVEX,
            where=[eta <= 1 / alpha],
            claim=gap(LAST) <= 50 * DISTANCE**2 / (eta * t),
        ),
        PARABOLA,
        {"eta": 1, "t": 101},
        [0],
    ),
    Pitfall(  # the noise of an epoch is as large as the gap at its reference point
        bk.Theorem(
            "svrg-bears-the-step-of-descent",
            algorithm=bk.SVRG(step=eta, inner=m),
            assumes=CONVEX,
            where=[eta <= 1.9 / alpha],
            claim=E_A(gap(LAST)) <= 20 * gap(w(1)),
        ),
        _ONE_STEEP,
        {"eta": 1.9, "m": 12, "t": 4},
        [0, 1],
    ),
    Pitfall(  # a steep example's stale gradient overshoots, in the mean square
        bk.Theorem(
            "saga-bears-the-step-of-descent",
            algorithm=bk.SAGA(step=eta),
            assumes=CONVEX,
            where=[eta <= 1 / alpha],
            claim=E_A(dist(LAST, w_S) ** 2) <= 100 * DISTANCE**2,
        ),
        _ONE_STEEP,
        {"eta": 1, "t": 90},
        [0, 1, 1, 1],
    ),
    Pitfall(  # its floor grows with n
        bk.Theorem(
            "reshuffling-has-a-cubic-floor",
            algorithm=bk.methods.ReshuffledSGD(step=eta),
            assumes=STRONG,
            where=[eta <= 1 / alpha],
            claim=E_A(dist(w(t * n + 1), w_S) ** 2)
            <= (1 - eta * mu) ** (t * n) * DISTANCE**2 + 20 * alpha**2 * eta**3 * noise(w_S) / mu,
        ),
        COIN,
        {"eta": 0.01, "t": 3},
        [0, 1] * 50,
    ),
    Pitfall(  # the bound of the best iterate
        bk.Theorem(
            "last-subgradient-step-is-as-good",
            algorithm=bk.GD(step=eta),
            assumes=[bk.Convex(), bk.Lipschitz(G2)],
            claim=gap(LAST) <= DISTANCE**2 / (2 * eta * t) + 3 * eta * G2**2 / 4,
        ),
        bk.Problem([[1]], [0.1], Absolute()),
        {"eta": 1, "t": 1},
        [0],
    ),
    Pitfall(  # far away it moves a fixed length in each step
        bk.Theorem(
            "clipping-keeps-the-linear-rate",
            algorithm=bk.methods.ClippedSGD(step=eta, threshold=c),
            assumes=[*STRONG, bk.Interpolating()],
            where=[eta <= 1 / alpha, c >= alpha * DISTANCE / 10],
            claim=E_A(dist(LAST, w_S) ** 2) <= 100 * (1 - eta * mu) ** t * DISTANCE**2,
        ),
        PARABOLA,
        {"eta": 1, "c": 0.1, "t": 1},
        [0],
    ),
    Pitfall(  # with strongly coupled coordinates, a fixed order is slower than a random one
        bk.Theorem(
            "cyclic-coordinates-are-as-fast",
            algorithm=CyclicCoordinates(step=1 / alpha_coord),
            assumes=[bk.StronglyConvex(mu), bk.CoordinateSmooth(alpha_coord)],
            claim=gap(LAST) <= (1 - mu / (d * alpha_coord)) ** t * gap(w(1)),
        ),
        bk.Problem([[0, 0]], [0], LeastSquares(), ridge=1, start=[0, 1]),
        {"t": 1},
        [0],
    ),
    Pitfall(  # the gap grows with t, not with its root
        bk.Theorem(
            "overfitting-is-a-random-walk",
            algorithm=bk.SGD(step=eta),
            assumes=[*CONVEX, bk.Lipschitz(G2)],
            where=[eta <= 1 / alpha],
            claim=E(L(LAST) - L_S(LAST)) <= 10 * G2**2 * eta * sqrt(t) / n,
        ),
        _FAR_TARGETS,
        {"eta": 1, "n": 1, "t": 200},
    ),
    Pitfall(  # μ, not α, holds the two runs together
        bk.Theorem(
            "smoothness-makes-it-stable",
            algorithm=bk.GD(step=eta),
            assumes=[*STRONG, bk.Lipschitz(G2)],
            where=[eta <= 1 / alpha],
            claim=E_A(dist(LAST, neighbour(LAST, i))) <= 20 * G2 / (alpha * n),
        ),
        _FAR_TARGETS.replace(ridge=0.01, box=(-100, 100)),
        {"eta": 0.5, "t": 100, "i": 1},
        [0],
        [1],
    ),
    Pitfall(  # with a mere lower bound, the steps stay long
        bk.Theorem(
            "polyak-needs-only-a-lower-bound",
            algorithm=bk.methods.PolyakStep(optimum=0),
            assumes=[bk.Nonnegative(), bk.Convex(), bk.Lipschitz(G2)],
            claim=least(gap(w(k)), (k, 1, t)) <= 10 * G2 * DISTANCE / sqrt(t),
        ),
        bk.Problem([[1], [0]], [0, 1], Absolute(), start=[1]),
        {"t": 500},
        [0, 1],
    ),
    Pitfall(  # the gradient mapping vanishes, and the gradient does not
        bk.Theorem(
            "proximal-gradients-vanish",
            algorithm=bk.methods.ProximalGradient(step=1 / alpha),
            assumes=[bk.Composite(), *CONVEX],
            claim=grad_norm(LAST) <= 10 * alpha * DISTANCE / t,
        ),
        PARABOLA.replace(regulariser=bk.regularisers.L1(0.5)),
        {"t": 11},
        [0],
    ),
    Pitfall(  # between full gradients the estimate dies out, and the run stalls
        bk.Theorem(
            "page-needs-no-full-gradients",
            algorithm=bk.methods.PAGE(step=eta, chance=p),
            assumes=CONVEX,
            where=[eta <= 1 / alpha, p <= 1],
            claim=Sum(E_A(grad_norm(w(k)) ** 2), (k, 1, t)) <= 20 * gap(w(1)) / eta,
        ),
        _ONE_STEEP,
        {"eta": 1, "p": 0.001, "t": 200},
        [0, 1],
    ),
    Pitfall(  # with chance (1 − 1/d)^t a coordinate is never drawn
        bk.Theorem(
            "coordinates-concentrate",
            algorithm=bk.RCD(step=1 / alpha_coord),
            assumes=[bk.StronglyConvex(mu), bk.CoordinateSmooth(alpha_coord)],
            where=[delta <= 0.1],
            claim=P_A(gap(LAST) > 10 * log(1 / delta) * (1 - mu / (d * alpha_coord)) ** t * gap(w(1))) <= delta,
        ),
        bk.Problem([[0, 0]], [0], LeastSquares(), ridge=1, start=[0, 1]),
        {"t": 8, "delta": 0.002},
        [0],
    ),
    Pitfall(  # that factor is for batches without replacement
        bk.Theorem(
            "a-full-batch-has-no-noise",
            algorithm=bk.methods.MinibatchSGD(step=eta, batch=b),
            assumes=STRONG,
            where=[eta <= 1 / (2 * alpha), b <= n - 1],
            claim=E_A(dist(LAST, w_S) ** 2)
            <= (1 - eta * mu) ** t * DISTANCE**2 + 2 * eta * noise(w_S) * (n - b) / (mu * b * (n - 1)),
        ),
        COIN,
        {"eta": 0.5, "b": 9, "t": 1},
        [0, 1] * 5,
    ),
    Pitfall(  # the table renews itself only at the rate 1/n
        bk.Theorem(
            "saga-has-the-rate-of-descent",
            algorithm=bk.SAGA(step=1 / (3 * alpha)),
            assumes=STRONG,
            claim=E_A(dist(LAST, w_S) ** 2) <= 100 * (1 - mu / (6 * alpha)) ** t * DISTANCE**2,
        ),
        PARABOLA,
        {"t": 100},
        [0] * 50,
    ),
    Pitfall(  # its step is set by the first gradients, not by α
        bk.Theorem(
            "adagrad-adapts-to-the-curvature",
            algorithm=bk.methods.AdaGrad(step=eta),
            assumes=[*STRONG, bk.Interpolating()],
            where=[eta >= DISTANCE / 10],
            claim=E_A(dist(LAST, w_S) ** 2) <= 100 * (1 - mu / (4 * alpha)) ** t * DISTANCE**2,
        ),
        PARABOLA,
        {"eta": 0.1, "t": 30},
        [0],
    ),
    Pitfall(  # the factors multiply, and the steps do not average
        bk.Theorem(
            "only-the-mean-step-matters",
            algorithm=TwoSteps(step=eta, other=c / alpha),
            assumes=CONVEX,
            where=[eta * alpha + c <= 3],
            claim=dist(LAST, w_S) <= 100 * DISTANCE,
        ),
        PARABOLA,
        {"eta": 0.1, "c": 2.9, "t": 30},
        [0],
    ),
    Pitfall(  # over many passes the drift adds up, and its square grows as the square of their number
        bk.Theorem(
            "svrg-drifts-as-a-random-walk",
            algorithm=bk.SVRG(step=eta, inner=m),
            assumes=[bk.Nonnegative(), *CONVEX],
            where=[eta <= 1 / (2 * alpha)],
            claim=E(dist(LAST, neighbour(LAST)) ** 2) <= 500 * alpha * eta**2 * m * t * L(w(1)) / n,
        ),
        COIN,
        {"eta": 0.0001, "n": 1, "m": 400, "t": 1},
    ),
    Pitfall(  # only gradient descent stays in the span of the rows
        bk.Theorem(
            "coordinates-find-the-nearest-solution",
            algorithm=bk.RCD(step=1 / alpha),
            assumes=[*CONVEX, bk.PolyakLojasiewicz(mu)],
            claim=E_A(dist(LAST, w_S) ** 2) <= 100 * alpha / mu * (1 - mu / (d * alpha)) ** t * DISTANCE**2,
        ),
        bk.Problem([[1, 1]], [1], LeastSquares()),
        {"t": 12},
        [0],
    ),
]
