"""SVRG: Algorithm 1 of "Learning Theory of the SVRG"."""

from boundkit.errors import InputError
from boundkit.methods.language import Oracle, State, cond, where
from boundkit.methods.legacy.built_in import BuiltIn, MatrixSVRG
from boundkit.methods.method import Scalar
from boundkit.methods.values import Value
from boundkit.notation import operators as op


class SVRG(BuiltIn, MatrixSVRG):
    """x ← x − η(∇ℓ(x; z) − ∇ℓ(w; z) + ∇L_S(w)), with a new reference point w after every `inner` steps.

    An epoch starts at the last inner iterate (option 1) or at the reference point (option 2). Inner step k keeps x as
    the next reference point with chance 1/k, which leaves each of x_0 to x_{m−1} equally likely without storing them.
    """

    step: Scalar
    inner: Scalar
    option: int = 1

    points = (op.w, op.x)
    takes_sequences = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.option not in (1, 2):
            raise InputError(f"SVRG's option is 1 or 2, not {self.option!r}.")

    def start(self, f: Oracle, w: Value) -> State:
        return State(x=w, w=w, reference=w, full=0 * w)

    def advance(self, f: Oracle, s: State) -> State:
        i, k = f.draw(), (f.j - 1) % (self.inner + 1)
        keep = f.coin(1 / where(k == 0, 1, k))

        def new_epoch() -> State:
            return State(x=s.w if self.option == 2 else s.x, w=s.w, reference=s.w, full=f.grad(s.w))

        def inner_step() -> State:
            g = f.grad(s.x, i) - f.grad(s.reference, i) + s.full
            return State(x=s.x - self.step * g, w=where(keep, s.x, s.w), reference=s.reference, full=s.full)

        return cond(k == 0, new_epoch, inner_step)

    def typical(self, n: int) -> dict[str, float]:
        return {"m": n, "t": 2}
