"""The value of one expression, from each of the engines."""

import numpy as np

import boundkit as bk
from boundkit import limits
from boundkit.binding.setting import Setting
from boundkit.checking.exactly import decide_exactly
from boundkit.checking.statistics.sampling import sample as sampled
from boundkit.engines.exact.enumerated import Outcomes
from boundkit.engines.exact.moments import Moments


def problem_of(f):
    """The `bk.Problem` for a `plain.Plain`."""
    loss = bk.losses.Huber(f.threshold) if np.isfinite(f.threshold) else bk.losses.LeastSquares()
    return bk.Problem(f.X, f.y, loss, ridge=f.ridge, p=f.p, start=f.start)


class Measure:
    def __init__(self, expression, algorithm, problem, at, sample=None, ghost=None):
        theorem = bk.Theorem("measure", algorithm=algorithm, claim=expression <= 10**6)
        at = {name: value for name, value in at.items() if name in theorem.parameters}
        self._setting = Setting(theorem, problem, at, sample, ghost)
        self.instance = self._setting.instance(0)

    def by_enumeration(self):
        return decide_exactly(self._setting, self.instance, limits.EXACT_WORK, [Outcomes]).lhs.value

    def by_moments(self):
        return decide_exactly(self._setting, self.instance, limits.EXACT_WORK, [Moments]).lhs.value

    def by_sampling(self, runs=2048, seed=0):
        return sampled(self.instance, runs, seed, 1, None).lhs


def near(side, value):
    """Within twice the 99% interval, so that hundreds of comparisons pass on any seed. It must be bounded."""
    slack = 1e-10 * abs(value)
    return 2 * side.low - side.value - slack <= value <= 2 * side.high - side.value + slack < np.inf
