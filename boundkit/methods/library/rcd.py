"""Randomized coordinate descent: equation (2) of "Stability and Generalization for Randomized Coordinate Descent"."""

from boundkit.methods.language import Oracle, State
from boundkit.methods.legacy.built_in import BuiltIn, MatrixRCD
from boundkit.methods.method import Scalar


class RCD(BuiltIn, MatrixRCD):
    """w ← w − η_j ∇_c L_S(w) e_c, for a uniform coordinate c."""

    step: Scalar

    def advance(self, f: Oracle, s: State) -> State:
        return State(w=s.w - self.step * f.partial(s.w, f.coordinate()))
