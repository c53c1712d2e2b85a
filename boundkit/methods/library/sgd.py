"""Stochastic gradient descent."""

from boundkit.methods.language import Oracle, State
from boundkit.methods.legacy.built_in import BuiltIn, MatrixSGD
from boundkit.methods.method import Scalar


class SGD(BuiltIn, MatrixSGD):
    """w ← w − η_j ∇ℓ(w; z), for an example z drawn with replacement."""

    step: Scalar

    def advance(self, f: Oracle, s: State) -> State:
        return State(w=s.w - self.step * f.grad(s.w, f.draw()))
