"""SGD with gradient clipping."""

import boundkit as bk
from boundkit.methods.language import Oracle


class ClippedSGD(bk.Method):
    """w ← w − η·min(1, c/‖g‖)·g, for g = ∇ℓ(w; z) and the threshold c."""

    step: bk.Scalar
    threshold: bk.Scalar

    def advance(self, f: Oracle, s: bk.State) -> bk.State:
        g = f.grad(s.w, f.draw())
        length = bk.sqrt(bk.dot(g, g))
        return bk.State(w=s.w - self.step * bk.where(length > self.threshold, self.threshold / length, 1) * g)
