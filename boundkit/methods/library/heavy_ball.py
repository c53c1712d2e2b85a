"""Polyak's heavy ball."""

import boundkit as bk
from boundkit.methods.language import Oracle, Value


class HeavyBall(bk.Method):
    """w_{j+1} = w_j − η∇L_S(w_j) + β(w_j − w_{j−1}), with w_0 = w_1."""

    step: bk.Scalar
    momentum: bk.Scalar

    def start(self, f: Oracle, w: Value) -> bk.State:
        return bk.State(w=w, previous=w)

    def advance(self, f: Oracle, s: bk.State) -> bk.State:
        return bk.State(w=s.w - self.step * f.grad(s.w) + self.momentum * (s.w - s.previous), previous=s.w)
