"""The stochastic average gradient method."""

import boundkit as bk
from boundkit.methods.language import Oracle, Value


class SAG(bk.Method):
    """table[i] ← ∇ℓ(w; z_i), and then w ← w − η·(the table's mean). The table starts at 0."""

    step: bk.Scalar

    def start(self, f: Oracle, w: Value) -> bk.State:
        return bk.State(w=w, mean=0, table=f.table(lambda i: 0))

    def advance(self, f: Oracle, s: bk.State) -> bk.State:
        i = f.draw()
        g = f.grad(s.w, i)
        mean = s.mean + (g - s.table[i]) / f.n
        return bk.State(w=s.w - self.step * mean, mean=mean, table=s.table.set(i, g))
