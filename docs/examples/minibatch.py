"""A wrong bound on minibatch SGD, and the mended one. docs/tutorial.md explains them."""

import boundkit as bk
from boundkit.notation import E_A, L_S, alpha, average, dist, eta, k, sigma, t, w, w_S

b = bk.Parameter("b", integer=True)


class Minibatch(bk.Method):
    step: bk.Scalar
    batch: bk.Scalar

    def advance(self, f, s):
        return bk.State(w=s.w - self.step * f.grad(s.w, f.draw(self.batch)))


gap = E_A(L_S(average(w(k + 1), (k, 1, t)))) - L_S(w_S)
descent, noise = dist(w(1), w_S) ** 2 / (2 * eta * t), eta * sigma**2

draft = bk.Theorem(
    "draft",
    algorithm=Minibatch(step=eta, batch=b),
    assumes=[bk.Convex(), bk.Smooth(alpha), bk.BoundedVariance(sigma)],
    where=[eta <= 1 / alpha],
    claim=gap <= (descent + noise) / b,
)

mended = draft.replace(id="mended", claim=gap <= descent + noise / b)
