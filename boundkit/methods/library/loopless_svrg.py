"""Loopless SVRG."""

import boundkit as bk
from boundkit.methods.language import Oracle, Value
from boundkit.notation import n


class LooplessSVRG(bk.Method):
    """w ← w − η(∇ℓ(w; z) − ∇ℓ(a; z) + ∇L_S(a)). With the given chance, the anchor a becomes the old w."""

    step: bk.Scalar
    chance: bk.Scalar = 1 / n

    def start(self, f: Oracle, w: Value) -> bk.State:
        return bk.State(w=w, anchor=w, full=f.grad(w))

    def advance(self, f: Oracle, s: bk.State) -> bk.State:
        i = f.draw()
        g = f.grad(s.w, i) - f.grad(s.anchor, i) + s.full
        anchor, full = bk.cond(f.coin(self.chance), lambda: (s.w, f.grad(s.w)), lambda: (s.anchor, s.full))
        return bk.State(w=s.w - self.step * g, anchor=anchor, full=full)
