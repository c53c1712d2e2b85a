"""One repetition of a stability experiment: two runs with the same choices, on samples that differ in one example."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from boundkit.arithmetic.arrays import FloatArray, IntArray
from boundkit.binding.instance import Instance
from boundkit.engines.compiled.selection import fastest_plan
from boundkit.engines.sampled.draws import FairDraws
from boundkit.engines.sampled.trace import Trace
from boundkit.methods.optimizer import Optimizer
from boundkit.notation import E_A, dist, i, m, neighbour, t, w, x
from boundkit.problems.measures import risks
from boundkit.problems.problem import Problem
from boundkit.report.figures.papers import Curve
from boundkit.statements.theorem import Theorem


@dataclass(frozen=True)
class Repetition:
    distances: FloatArray  # after each number of steps
    train_risks: FloatArray  # with a theorem: estimates of the mean of L_S over the points before those steps
    final_risk: float  # L_S at the last point


@dataclass(frozen=True)
class Coupling:
    """A curve on samples of n rows, looked at after each of `steps`."""

    problem: Problem
    curve: Curve
    n: int
    steps: IntArray

    @property
    def inner(self) -> int:
        """How many steps make one of the theorems' t."""
        return max(round(self.curve.inner * self.n), 1) if x in self.curve.algorithm.points else 1

    def parameters(self, steps: int) -> dict[str, float]:
        """The theorems' parameters for a run of this many steps."""
        loop = {"m": self.inner} if x in self.curve.algorithm.points else {}
        return {"n": self.n, "eta": self.curve.step, "t": math.ceil(steps / self.inner), **loop}

    def repeat(self, seed: int, number: int) -> Repetition:
        """Every curve's repetition of this number has the same two samples."""
        sample, ghost = split(self.problem.size, self.n, np.random.default_rng([seed, 0, number]))
        values = {**self.parameters(self.steps[-1]), "i": 1}
        instance = Instance(_distance_of(self.curve.algorithm), self.problem, values, sample, ghost)
        (scope,) = instance.plan.scopes
        draws, horizon = FairDraws(instance, scope, 1, (seed, 1, number)), instance.horizon(scope)
        trace = Trace(instance, draws, fastest_plan(instance, horizon), horizon)

        distances, losses = [], []
        for done, until in zip([0, *self.steps], self.steps, strict=False):
            times = self._times(instance, np.arange(done + 1, until + 1))
            if self.curve.theorem:
                losses.append(trace.losses(times - 1).sum())
            points = trace.records(times[-1:], [0]).reshape(2, -1)
            distances.append(math.sqrt(np.square(points[0] - points[1]).sum()))
        final_risk = risks(self.problem.data, draws.shares[:, 0], points[None, :1]).item()
        return Repetition(np.array(distances), np.cumsum(losses) / self.steps[: len(losses)], final_risk)

    def _times(self, instance: Instance, steps: IntArray) -> IntArray:
        """When the engine has taken each of these steps. Its clock also ticks for SVRG's full gradients."""
        loops, within = np.divmod(steps - 1, self.inner)
        point, index = (x, [loops + 2, within + 1]) if x in instance.algorithm.points else (w, [steps + 1])
        return np.asarray(instance.procedure.locate(point, index)[0])


def split(size: int, n: int, random: np.random.Generator) -> tuple[IntArray, IntArray]:
    """n distinct rows in random order, and the same with the first replaced by a row that was held out."""
    rows = random.permutation(size)
    return rows[:n], np.concatenate([rows[n : n + 1], rows[1:n]])


@cache
def _distance_of(algorithm: Optimizer) -> Theorem:
    """Tells the engine what to run. The claim is never judged."""
    last = x(t + 1, m) if x in algorithm.points else w(t + 1)
    return Theorem("distance", algorithm=algorithm, claim=E_A(dist(last, neighbour(last, i))) <= 1)
