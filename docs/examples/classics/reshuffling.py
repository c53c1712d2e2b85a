"""After t epochs of random reshuffling the noise enters with the square of the step, where SGD has the step itself."""

import boundkit as bk
from boundkit.notation import E_A, alpha, dist, eta, mu, n, noise, t, w, w_S

distance = E_A(dist(w(n * t + 1), w_S) ** 2)
decay, floor = (1 - eta * mu) ** (n * t) * dist(w(1), w_S) ** 2, eta**2 * alpha * noise(w_S) / (2 * mu)

theorem = bk.Theorem(
    "reshuffling",
    algorithm=bk.methods.ReshuffledSGD(step=eta),
    assumes=[bk.StronglyConvex(mu), bk.Smooth(alpha)],
    where=[eta <= 1 / alpha],
    claim=distance <= decay + n * floor,
)

wrong = theorem.replace(id="reshuffling-without-n", claim=distance <= decay + floor)


def on_real_data():
    problem = bk.Problem.from_dataset("breast_cancer", bk.losses.Logistic(), normalize=True, ridge=0.1)
    return bk.check(theorem, problem, {"t": 5, "eta": 0.02}, sample=range(problem.size))
