"""Each step of SAGA contracts a Lyapunov function of the iterate and the table of gradients."""

import boundkit as bk
from boundkit.notation import E_A, Max, alpha, dist, eta, grad, i, mean, mu, n, state, t, w, w_S


def lyapunov(time):
    staleness = mean(dist(state("table")(time)[i], grad(w_S, i)) ** 2)
    return E_A(dist(w(time), w_S) ** 2 + 4 * n * eta**2 * staleness)


theorem = bk.Theorem(
    "saga-lyapunov",
    algorithm=bk.SAGA(step=eta),
    assumes=[bk.Convex(), bk.Smooth(alpha), bk.StronglyConvex(mu, of="risk")],
    where=[eta <= 1 / (6 * alpha)],
    claim=lyapunov(t + 1) <= Max(1 - eta * mu, 1 - 1 / (2 * n)) * lyapunov(t),
)

wrong = theorem.replace(id="saga-lyapunov-without-n", claim=lyapunov(t + 1) <= (1 - eta * mu) * lyapunov(t))


def on_real_data():
    problem = bk.Problem.from_dataset("breast_cancer", bk.losses.Logistic(), normalize=True, ridge=0.01)
    return bk.check(theorem, problem, {"t": 100, "eta": 0.5}, sample=range(problem.size))
