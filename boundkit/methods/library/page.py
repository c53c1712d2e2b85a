"""PAGE, the probabilistic gradient estimator."""

import boundkit as bk
from boundkit.methods.language import Oracle, Value


class PAGE(bk.Method):
    """w_{j+1} = w_j − ηg_j. With the given chance g_{j+1} = ∇L_S(w_{j+1}), as g_1 is ∇L_S(w_1).

    Otherwise g_{j+1} = g_j + the mean of ∇ℓ(w_{j+1}; z) − ∇ℓ(w_j; z) over a batch.
    """

    step: bk.Scalar
    chance: bk.Scalar
    batch: bk.Scalar = 1

    def start(self, f: Oracle, w: Value) -> bk.State:
        return bk.State(w=w, g=f.grad(w))

    def advance(self, f: Oracle, s: bk.State) -> bk.State:
        w, batch = s.w - self.step * s.g, f.draw(self.batch)
        g = bk.cond(f.coin(self.chance), lambda: f.grad(w), lambda: s.g + f.grad(w, batch) - f.grad(s.w, batch))
        return bk.State(w=w, g=g)
