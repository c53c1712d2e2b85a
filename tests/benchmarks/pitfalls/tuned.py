"""Those on which the search was tuned."""

import boundkit as bk
from boundkit.losses import Absolute, LeastSquares, Spline
from boundkit.notation import (
    E_A,
    G2,
    L_S,
    P_A,
    Eq,
    Sum,
    alpha,
    average,
    d,
    delta,
    dist,
    eta,
    grad_norm,
    j,
    k,
    log,
    max_norm,
    mu,
    n,
    neighbour,
    sigma,
    sqrt,
    t,
    w,
    w_S,
)

from .common import DISTANCE, STRONG, Pitfall, gap

beta1, beta2 = (bk.Parameter(name, at_least=0, below=1) for name in ("beta1", "beta2"))
c = bk.Parameter("c")


class OnlineAdam(bk.Method):
    """Kept in the cube of side 2, and on the examples in turn."""

    step: bk.Scalar
    beta1: bk.Scalar
    beta2: bk.Scalar

    def start(self, f, w):
        return bk.State(w=w, m=0, v=0)

    def advance(self, f, s):
        g = f.grad(s.w, (f.j - 1) % f.n)
        m, v = self.beta1 * s.m + (1 - self.beta1) * g, self.beta2 * s.v + (1 - self.beta2) * g * g
        w = s.w - self.step * bk.where(v > 0, m / bk.sqrt(v), 0)
        return bk.State(w=bk.where(w > 1, 1, bk.where(w < -1, -1, w)), m=m, v=v)


class SignSGD(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        g = f.grad(s.w, f.draw())
        return bk.State(w=s.w - self.step * ((g > 0) - (g < 0)))


class FedAvg(bk.Method):
    """Two clients, each with one example and two local steps."""

    step: bk.Scalar

    def advance(self, f, s):
        def local(client):
            middle = s.w - self.step * f.grad(s.w, client)
            return middle - self.step * f.grad(middle, client)

        return bk.State(w=(local(0) + local(1)) / 2)


class BarzilaiBorwein(bk.Method):
    step: bk.Scalar  # the first one

    def start(self, f, w):
        return bk.State(w=w, length=self.step)

    def advance(self, f, s):
        move = -s.length * f.grad(s.w)
        bend = bk.dot(move, f.grad(s.w + move) - f.grad(s.w))
        return bk.State(w=s.w + move, length=bk.where(bend > 0, bk.dot(move, move) / bend, s.length))


class StochasticPolyak(bk.Method):
    """Polyak's step on one example, capped, and scaled down by `step`."""

    step: bk.Scalar
    cap: bk.Scalar

    def advance(self, f, s):
        i = f.draw()
        g, value = f.grad(s.w, i), f.value(s.w, i)
        square = bk.dot(g, g)
        return bk.State(w=s.w - self.step * bk.where(value < self.cap * square, value / square, self.cap) * g)


_root = sqrt(alpha / mu)
_drift = dist(w(t + 1), neighbour(w(t + 1)))

PITFALLS = [
    Pitfall(  # a rare large gradient is scaled away, and the iterate goes to the wrong end
        bk.Theorem(
            "adam-regret",
            algorithm=OnlineAdam(step=eta / sqrt(j), beta1=beta1, beta2=beta2),
            assumes=[bk.Convex(), bk.Lipschitz(G2)],
            where=[beta1**2 <= sqrt(beta2), n <= 10, max_norm(w(1)) <= 1, max_norm(w_S) <= 1],
            claim=Sum(gap(w(k)), (k, 1, t))
            <= 4 * d * G2 * sqrt(t) * (1 / eta + eta / sqrt(1 - beta2)) / (1 - beta1) ** 2,
        ),
        bk.Problem([[4], [1]], [-4, 2], Absolute()),
        {"eta": 0.7, "beta1": 0, "beta2": 0, "t": 2000},
        [0, 1, 1],
    ),
    Pitfall(  # a cycle of three points
        bk.Theorem(
            "heavy-ball-converges",
            algorithm=bk.methods.HeavyBall(4 / (sqrt(alpha) + sqrt(mu)) ** 2, ((_root - 1) / (_root + 1)) ** 2),
            assumes=STRONG,
            where=[t >= 20 * alpha / mu],
            claim=dist(w(t + 1), w_S) <= DISTANCE / 100,
        ),
        bk.Problem([[1]], [0], Spline(knots=[1, 2], curvatures=[25, 1, 25]), start=[3.3]),
        {"t": 500},
        [0],
    ),
    Pitfall(  # signs follow the median of the gradients, not their mean
        bk.Theorem(
            "sign-sgd-converges",
            algorithm=SignSGD(step=eta),
            assumes=[bk.Convex(), bk.Lipschitz(G2)],
            claim=E_A(gap(average(w(k), (k, 1, t)))) <= 20 * d * G2 * (DISTANCE**2 / (eta * t) + eta),
        ),
        bk.Problem([[4], [1]], [0, 1], Absolute()),
        {"eta": 0.002, "t": 4000},
        [0, 1, 1],
    ),
    Pitfall(  # clipping skewed noise leaves a bias that no short step removes
        bk.Theorem(
            "clipping-is-unbiased",
            algorithm=bk.methods.ClippedSGD(step=eta, threshold=c),
            assumes=[*STRONG, bk.BoundedVariance(sigma)],
            where=[eta <= 1 / (2 * alpha), c >= sigma + alpha * DISTANCE],
            claim=E_A(dist(w(t + 1), w_S) ** 2) <= (1 - eta * mu) ** t * DISTANCE**2 + 20 * eta * sigma**2 / mu,
        ),
        bk.Problem([[1], [1]], [4, -1], LeastSquares()),
        {"eta": 0.001, "c": 2, "t": 4000},
        [0, 1, 1, 1, 1],
    ),
    Pitfall(  # a bounded variance gives 1/δ, not log(1/δ)
        bk.Theorem(
            "sgd-light-tail",
            algorithm=bk.SGD(step=eta),
            assumes=[*STRONG, bk.BoundedVariance(sigma)],
            where=[eta <= 1 / alpha],
            claim=P_A(dist(w(t + 1), w_S) > DISTANCE + 5 * sigma * sqrt(eta * log(2 / delta) / mu)) <= delta,
        ),
        bk.Problem([[1], [1]], [199, -1], LeastSquares()),
        {"eta": 1, "t": 1, "delta": 0.004},
        [0] + [1] * 199,
    ),
    Pitfall(  # clients that bend differently move the fixed point
        bk.Theorem(
            "fedavg-has-no-drift",
            algorithm=FedAvg(step=eta),
            assumes=[bk.Nonnegative(), *STRONG],
            where=[Eq(n, 2), eta <= 1 / (100 * alpha)],
            claim=gap(w(t + 1)) <= 10 * (1 - eta * mu) ** t * L_S(w(1)),
        ),
        bk.Problem([[2], [1]], [2, -4], LeastSquares()),
        {"eta": 0.0025, "t": 10_000},
        [0, 1],
    ),
    Pitfall(  # the secant method overshoots from one soft side to the other
        bk.Theorem(
            "barzilai-borwein-converges",
            algorithm=BarzilaiBorwein(step=1 / alpha),
            assumes=STRONG,
            where=[t >= 10],
            claim=dist(w(t + 1), w_S) <= DISTANCE / 2,
        ),
        bk.Problem([[1]], [0], Spline([-1, 1], ["1/100", 1, "1/100"]), start=[10]),
        {"t": 10},
        [0],
    ),
    Pitfall(  # steps that depend on the example weigh the examples wrongly
        bk.Theorem(
            "stochastic-polyak-is-unbiased",
            algorithm=StochasticPolyak(step=eta, cap=1 / mu),
            assumes=[bk.Nonnegative(), *STRONG],
            where=[eta <= 1],
            claim=E_A(gap(w(t + 1))) <= 10 * (alpha / mu) ** 2 * ((1 - eta * mu / (2 * alpha)) ** t + eta) * L_S(w(1)),
        ),
        bk.Problem([[2], [1]], [2, -4], LeastSquares()),
        {"eta": 0.001, "t": 70_000},
        [0, 1],
    ),
    Pitfall(  # two runs part on a hilltop
        bk.Theorem(
            "nonconvex-is-stable",
            algorithm=bk.GD(step=eta),
            assumes=[bk.Nonnegative(), bk.Smooth(alpha), bk.Lipschitz(G2)],
            where=[eta <= 1 / alpha],
            claim=E_A(_drift) <= 50 * G2 * eta * t / n,
        ),
        bk.Problem([[1], [1]], [0, 0.5], Spline([-2, -1, 1, 2], [0, 1, -1, 1, 0], offset=1)),
        {"eta": 1, "t": 12},
        [0] * 1000,
        [1] * 1000,
    ),
    Pitfall(  # at a kink, one step parts two runs however large n is
        bk.Theorem(
            "nonsmooth-is-stable",
            algorithm=bk.GD(step=eta),
            assumes=[bk.Convex(), bk.Lipschitz(G2)],
            claim=E_A(_drift) <= 500 * G2 * eta * t / n,
        ),
        bk.Problem([[1], [1]], [0, 1], Absolute()),
        {"eta": 1, "t": 2},
        [0] * 2000,
        [1] * 2000,
    ),
    Pitfall(  # it holds up to 1.75/α, and with equality on any straight stretch
        bk.Theorem(
            "loss-curve-is-convex",
            algorithm=bk.GD(step=eta),
            assumes=[bk.Nonnegative(), bk.Convex(), bk.Smooth(alpha)],
            where=[eta <= 1.8 / alpha],
            claim=2 * L_S(w(t + 1)) <= L_S(w(t)) + L_S(w(t + 2)),
        ),
        bk.Problem([[1]], [0], Spline([1], [1, 0]), start=[-1.8]),
        {"eta": 1.8, "t": 1},
        [0],
    ),
    Pitfall(  # momentum ripples, though only after many short steps
        bk.Theorem(
            "nesterov-descends",
            algorithm=bk.methods.Nesterov(step=eta),
            assumes=[bk.Nonnegative(), bk.Convex(), bk.Smooth(alpha)],
            where=[eta <= 1 / (10_000 * alpha)],
            claim=L_S(w(t + 1)) <= L_S(w(t)),
        ),
        bk.Problem([[1]], [1], LeastSquares()),
        {"eta": 0.0001, "t": 450},
        [0],
    ),
    Pitfall(  # the best gradient is small, but the run may leave a hilltop late
        bk.Theorem(
            "last-gradient-is-small",
            algorithm=bk.GD(step=1 / alpha),
            assumes=[bk.Nonnegative(), bk.Smooth(alpha)],
            claim=grad_norm(w(t + 1)) ** 2 <= 20 * alpha * L_S(w(1)) / t,
        ),
        bk.Problem([[1]], [0], Spline([-2, -1, 1, 2], [0, 1, -1, 1, 0], offset=1), start=[f"1/{2**40}"]),
        {"t": 40},
        [0],
    ),
]
