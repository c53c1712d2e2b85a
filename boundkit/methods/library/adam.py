"""Adam."""

import boundkit as bk
from boundkit.methods.language import Oracle, Value


class Adam(bk.Method):
    """m ← β₁m + (1 − β₁)g, v ← β₂v + (1 − β₂)g², and w ← w − ηm̂/(√v̂ + ε) in each coordinate, for g = ∇ℓ(w; z).

    m̂ = m/(1 − c₁) and v̂ = v/(1 − c₂), where c₁ and c₂ are the products of the β₁ and the β₂ so far.
    """

    step: bk.Scalar
    beta1: bk.Scalar = 0.9
    beta2: bk.Scalar = 0.999
    eps: bk.Scalar = 1e-8

    def start(self, f: Oracle, w: Value) -> bk.State:
        return bk.State(w=w, m=0, v=0, c1=1, c2=1)

    def advance(self, f: Oracle, s: bk.State) -> bk.State:
        g = f.grad(s.w, f.draw())
        m = self.beta1 * s.m + (1 - self.beta1) * g
        v = self.beta2 * s.v + (1 - self.beta2) * g * g
        c1, c2 = self.beta1 * s.c1, self.beta2 * s.c2
        w = s.w - self.step * (m / (1 - c1)) / (bk.sqrt(v / (1 - c2)) + self.eps)
        return bk.State(w=w, m=m, v=v, c1=c1, c2=c2)
