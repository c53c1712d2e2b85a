"""SAGA: Algorithm 2 of "Learning Theory of the SVRG"."""

from boundkit.methods.language import Oracle, State
from boundkit.methods.legacy.built_in import BuiltIn, MatrixSAGA
from boundkit.methods.method import Scalar
from boundkit.methods.values import Value


class SAGA(BuiltIn, MatrixSAGA):
    """w ← w − η(∇ℓ(w; z_i) − table[i] + the table's mean), and table[i] ← ∇ℓ(w; z_i) at the old w."""

    step: Scalar

    takes_sequences = False

    def start(self, f: Oracle, w: Value) -> State:
        return State(w=w, mean=f.grad(w), table=f.table(lambda i: f.grad(w, i)))

    def advance(self, f: Oracle, s: State) -> State:
        i = f.draw()
        g = f.grad(s.w, i)
        change = g - s.table[i]
        return State(w=s.w - self.step * (change + s.mean), mean=s.mean + change / f.n, table=s.table.set(i, g))
