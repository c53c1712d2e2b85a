"""A bound on minibatch SGD with its own parameters, assumption, loss and algorithm. docs/tutorial.md explains it."""

from dataclasses import dataclass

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


@dataclass(frozen=True)
class Minibatch(bk.Algorithm):
    """Steps along the mean gradient of `batch` examples, drawn with replacement."""

    batch: object

    sees = "rows"  # the order of the sample plays no part

    def draws(self, sizes, time):
        return [bk.Example()] * sizes["batch"]

    @staticmethod
    def update(f, state, choice, time, step, batch):
        point, before = state[0], state[0].copy()
        for position in choice:
            point -= step / batch * bk.gradient(f, before, position)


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
