"""The proximal gradient method. With a box or a ball it is projected gradient descent."""

import boundkit as bk
from boundkit.methods.language import Oracle


class ProximalGradient(bk.Method):
    """w ← prox_η(w − η∇L_S(w))."""

    step: bk.Scalar

    def advance(self, f: Oracle, s: bk.State) -> bk.State:
        return bk.State(w=f.prox(s.w - self.step * f.grad(s.w), self.step))
