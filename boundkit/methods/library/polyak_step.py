"""The gradient or subgradient method with Polyak's step size."""

import boundkit as bk
from boundkit.methods.language import Oracle


class PolyakStep(bk.Method):
    """w ← w − (L_S(w) − optimum)/‖g‖²·g, for g = ∇L_S(w). Where g is 0, w rests."""

    optimum: bk.Scalar

    def advance(self, f: Oracle, s: bk.State) -> bk.State:
        g = f.grad(s.w)
        square = bk.dot(g, g)
        return bk.State(w=s.w - bk.where(square > 0, (f.value(s.w) - self.optimum) / square, 0) * g)
