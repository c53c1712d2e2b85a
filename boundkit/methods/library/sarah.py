"""SARAH, the stochastic recursive gradient method."""

import boundkit as bk
from boundkit.methods.language import Oracle, Value


class SARAH(bk.Method):
    """w_{j+1} = w_j − ηv_j, with v_j = v_{j−1} + ∇ℓ(w_j; z) − ∇ℓ(w_{j−1}; z).

    The first of every `inner` steps takes v_j = ∇L_S(w_j) instead. An epoch goes on from the last iterate.
    """

    step: bk.Scalar
    inner: bk.Scalar

    def start(self, f: Oracle, w: Value) -> bk.State:
        return bk.State(w=w, previous=w, v=0)

    def advance(self, f: Oracle, s: bk.State) -> bk.State:
        i, fresh = f.draw(), (f.j - 1) % self.inner == 0
        v = bk.cond(fresh, lambda: f.grad(s.w), lambda: s.v + f.grad(s.w, i) - f.grad(s.previous, i))
        return bk.State(w=s.w - self.step * v, previous=s.w, v=v)
