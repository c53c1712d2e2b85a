"""Minibatch SGD."""

import boundkit as bk
from boundkit.methods.language import Oracle


class MinibatchSGD(bk.Method):
    """w ← w − η·(the mean gradient of `batch` examples, drawn with replacement)."""

    step: bk.Scalar
    batch: bk.Scalar

    def advance(self, f: Oracle, s: bk.State) -> bk.State:
        return bk.State(w=s.w - self.step * f.grad(s.w, f.draw(self.batch)))
