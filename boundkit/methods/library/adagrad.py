"""Diagonal AdaGrad."""

import boundkit as bk
from boundkit.methods.language import Oracle, Value


class AdaGrad(bk.Method):
    """v ← v + g² and w ← w − ηg/(√v + ε) in each coordinate, for g = ∇ℓ(w; z). While v is 0, the coordinate rests."""

    step: bk.Scalar
    eps: bk.Scalar = 0

    def start(self, f: Oracle, w: Value) -> bk.State:
        return bk.State(w=w, v=0)

    def advance(self, f: Oracle, s: bk.State) -> bk.State:
        g = f.grad(s.w, f.draw())
        v = s.v + g * g
        return bk.State(w=s.w - self.step * bk.where(v > 0, g / (bk.sqrt(v) + self.eps), 0), v=v)
