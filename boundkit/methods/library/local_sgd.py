"""Local SGD."""

import boundkit as bk
from boundkit.methods.language import Oracle, Value


class LocalSGD(bk.Method):
    """Each worker takes its own SGD step on the one sample, and every `period` steps they all move to their mean.

    w is that mean at every step, whether or not the workers then meet.
    """

    step: bk.Scalar
    period: bk.Scalar
    workers: int = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.workers, int) or self.workers < 1:
            raise bk.InputError(f"LocalSGD's workers are a whole number from 1, not {self.workers}.")

    def start(self, f: Oracle, w: Value) -> bk.State:
        return bk.State(w=w, local=(w,) * self.workers)

    def advance(self, f: Oracle, s: bk.State) -> bk.State:
        local = [x - self.step * f.grad(x, f.draw()) for x in s.local]
        w = sum(local[1:], local[0]) / self.workers
        return bk.State(w=w, local=tuple(bk.where(f.j % self.period == 0, w, x) for x in local))
