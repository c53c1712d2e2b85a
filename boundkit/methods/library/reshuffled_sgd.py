"""SGD with random reshuffling."""

import boundkit as bk
from boundkit.methods.language import Oracle


class ReshuffledSGD(bk.Method):
    """w ← w − η∇ℓ(w; z), for each example in turn, in a fresh order every n steps. Epoch l ends at w(l·n + 1)."""

    step: bk.Scalar

    def advance(self, f: Oracle, s: bk.State) -> bk.State:
        return bk.State(w=s.w - self.step * f.grad(s.w, f.draw(reshuffle=True)))
