"""SGD with a constant step converges linearly, up to the noise of the gradients at the minimiser."""

import boundkit as bk
from boundkit.notation import E_A, alpha, dist, eta, mu, noise, t, w, w_S

distance = E_A(dist(w(t + 1), w_S) ** 2)
decay, floor = (1 - eta * mu) ** t * dist(w(1), w_S) ** 2, eta * noise(w_S) / mu

theorem = bk.Theorem(
    "noise-at-optimum",
    algorithm=bk.SGD(step=eta),
    assumes=[bk.Convex(), bk.Smooth(alpha), bk.StronglyConvex(mu, of="risk")],
    where=[eta <= 1 / (2 * alpha)],
    claim=distance <= decay + 2 * floor,
)

wrong = theorem.replace(id="noise-at-optimum-quartered", claim=distance <= decay + floor / 2)


def on_real_data():
    problem = bk.Problem.from_dataset("breast_cancer", bk.losses.Logistic(), normalize=True, ridge=0.01)
    return bk.check(theorem, problem, {"t": 1000, "eta": 0.5}, sample=range(problem.size))
