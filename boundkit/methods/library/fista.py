"""The fast proximal gradient method."""

import boundkit as bk
from boundkit.methods.language import Oracle, Value
from boundkit.notation import j


class FISTA(bk.Method):
    """w_{j+1} = prox_η(y_j − η∇L_S(y_j)) and y_{j+1} = w_{j+1} + β_j(w_{j+1} − w_j), with y_1 = w_1.

    The default β_j is (t_j − 1)/t_{j+1} for t_j = (j + 1)/2.
    """

    step: bk.Scalar
    momentum: bk.Scalar = (j - 1) / (j + 2)

    def start(self, f: Oracle, w: Value) -> bk.State:
        return bk.State(w=w, y=w)

    def advance(self, f: Oracle, s: bk.State) -> bk.State:
        w = f.prox(s.y - self.step * f.grad(s.y), self.step)
        return bk.State(w=w, y=w + self.momentum * (w - s.w))
