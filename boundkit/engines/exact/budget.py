"""What an exact answer costs, in units of some ten microseconds. It is a count, so that every machine decides alike."""

from __future__ import annotations

from functools import lru_cache

import sympy as sp
from flint import ctx

from boundkit.binding.instance import Instance
from boundkit.binding.plan import Scope
from boundkit.binding.procedure import Traced
from boundkit.engines.exact.samples import Sample, sample_count
from boundkit.engines.exact.timeline import Job
from boundkit.errors import LimitError
from boundkit.methods.draws import Example
from boundkit.notation import operators as op
from boundkit.problems.losses.spline import Spline


class Budget:
    def __init__(self, allowed: float) -> None:
        self.allowed, self.spent = allowed, 0.0

    def spend(self, work: float) -> None:
        self.foresee(work)
        self.spent += work

    def foresee(self, work: float) -> None:
        """Refuse now if this much more work will not fit."""
        if self.spent + work > self.allowed:
            raise LimitError(
                "This is too large for an exact answer. Lower n, t or the number of rows, or let it be sampled."
            )


class Prices:
    """The work of each part of a walk."""

    def __init__(self, instance: Instance) -> None:
        self._instance, self._problem = instance, instance.problem
        problem = instance.problem
        in_fractions = all(isinstance(each, Spline) for each in problem.losses)
        terms, entries = len(problem.y) / problem.size, problem.nonzeros / problem.size
        self._example = (1 + entries / 8) * terms * (1 if in_fractions else 3)
        # Each unit row has a long denominator of its own, and all of them meet in the minimiser.
        longer = max(problem.size * problem.d / 10, 1) if problem.normalized and in_fractions else 1
        self._minimiser = 10 + problem.d**2 * problem.size / 10 * longer
        self._enclosed = not all(loss.spline for loss in problem.losses)
        self.reading = problem.nonzeros * (4 if problem.normalized else 1) + problem.d + problem.size

    def least(self, scope: Scope) -> float:
        """Of a whole scope, if its runs always merge again."""
        instance = self._instance
        procedure = instance.procedure
        by_position = procedure.sees in ("order", "positions")
        listed = instance.n if by_position or scope.given_sample else 0
        branches = instance.n if by_position and Example() in procedure.first_draws else 1
        step = max(branches * procedure.rows * self._problem.d / 5, 3)
        return sample_count(instance, scope) * (20 + listed / 4 + instance.horizon(scope) * step)

    def update(self, scope: Scope, sample: Sample) -> float:
        """Of one step from one state."""
        procedure = self._instance.procedure
        drawn = 0 if procedure.sees == "counts" else max(len(procedure.first_draws), 2)
        passes = procedure.analysis.passes if isinstance(procedure, Traced) else not drawn
        examples = drawn + passes * len(sample.groups)
        return scope.lanes * (1.5 + examples * self._example + self._problem.d / 4)

    def enclosure(self, rows: int) -> float:
        """Of some ten Newton steps on balls, which certify the minimiser of a risk on these rows that is no spline."""
        return self._enclosed * (rows + 2 * self._problem.d) * self._problem.d**2 * (1 + ctx.prec / 256)

    def job(self, job: Job) -> float:
        """Of one job on one state."""
        problem = self._problem
        population, on_sample, single, minimisers = _looks_at(job.factors[-1][0])
        examples = population * problem.size + on_sample * min(self._instance.n, problem.size) + single
        return 2 + problem.d / 4 + examples * self._example + minimisers * self._minimiser


def still_to_come(work: float, counts: list[int], steps: int) -> float:
    """The work of the remaining steps, if the number of states stays, or multiplies with no sign of slowing."""
    if len(counts) > 3 and counts[-1] > 500:
        growth, earlier = counts[-1] / counts[-2], counts[-3] / counts[-4]
        if growth > 1.5 and growth > 0.97 * earlier > 1.4:
            return work * growth ** min(steps - 1, 30)
    return work * steps


@lru_cache(maxsize=1024)
def _looks_at(node: sp.Basic) -> list[int]:
    """How often the expression takes the whole population, the sample, one example, and a minimiser."""
    kinds = (
        [op.L],
        [op.L_S, op.L_ghost, op.grad, op.grad_norm, op.noise, *op.PER_EXAMPLE],
        [op.loss],
        [op.Point, op.infimum],
    )
    return [len(node.atoms(*each)) for each in kinds]
