"""A bound on minibatch SGD with its own parameters, assumption, loss and method."""

import sympy

import boundkit as bk
from boundkit.losses import r
from boundkit.notation import E_A, L_S, alpha, average, dist, eta, k, t, w, w_S

b = bk.Parameter("b", integer=True, at_most=32)
sigma = bk.Parameter("sigma")

pseudo_huber = bk.losses.Formula(sympy.sqrt(1 + r**2) - 1)


class Noise(bk.Constant):
    """Over any sample, the standard deviation of the gradient is at most sigma."""

    words = "of gradient noise at most {}"
    remedy = "Use a loss of bounded slope, or give the problem a box."
    on_box = True

    def derive(self, problem):
        return problem.constants.gradient_bound(2)  # a variance is at most the largest squared norm


class Minibatch(bk.Method):
    """Steps along the mean gradient of `batch` examples, drawn with replacement."""

    step: bk.Scalar
    batch: bk.Scalar

    def advance(self, f, s):
        return bk.State(w=s.w - self.step * f.grad(s.w, f.draw(self.batch)))


gap = E_A(L_S(average(w(k + 1), (k, 1, t)))) - L_S(w_S)
descent, noise = dist(w(1), w_S) ** 2 / (2 * eta * t), eta * sigma**2

draft = bk.Theorem(
    "minibatch-draft",
    algorithm=Minibatch(step=eta, batch=b),
    assumes=[bk.Convex(), bk.Smooth(alpha), Noise(sigma)],
    where=[eta <= 1 / alpha],
    claim=gap <= (descent + noise) / b,
)

mended = draft.replace(id="minibatch", claim=gap <= descent + noise / b)
