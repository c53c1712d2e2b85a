"""Gradient descent."""

from boundkit.methods.language import Oracle, State
from boundkit.methods.legacy.built_in import BuiltIn, MatrixGD
from boundkit.methods.method import Scalar


class GD(BuiltIn, MatrixGD):
    """w ← w − η_j ∇L_S(w)."""

    step: Scalar

    def advance(self, f: Oracle, s: State) -> State:
        return State(w=s.w - self.step * f.grad(s.w))
