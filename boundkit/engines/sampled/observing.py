"""The sampling engine: the value of every quantity of a scope in each of a batch of compiled runs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import sympy as sp

from boundkit import limits
from boundkit.arithmetic.arrays import FloatArray
from boundkit.arithmetic.floats import EPSILON
from boundkit.binding.instance import Instance
from boundkit.binding.plan import Quantity, Scope
from boundkit.engines.compiled.selection import fastest_plan
from boundkit.engines.sampled.batch import Batch
from boundkit.engines.sampled.draws import Draws
from boundkit.engines.sampled.stand_ins import can_draw_risks, can_reuse_step_loss, terms_in
from boundkit.engines.sampled.trace import Trace, TraceMaker
from boundkit.notation import operators as op


@dataclass(frozen=True)
class Observations:
    """`values` and their rounding `errors` have the axes (quantity, run). A pool of runs may stand as one."""

    values: FloatArray
    errors: FloatArray
    weights: FloatArray
    hull: FloatArray | None  # the lowest and the highest value of each coordinate
    runs: int
    heaviest: float  # the largest weight of a single run
    largest_step: float

    @staticmethod
    def join(parts: Sequence[Observations]) -> Observations:
        hulls = np.array([part.hull for part in parts])
        hull = None if parts[0].hull is None else np.array([hulls[:, 0].min(axis=0), hulls[:, 1].max(axis=0)])
        values, errors, weights = (
            np.concatenate([getattr(part, name) for part in parts], axis=-1) for name in ("values", "errors", "weights")
        )
        heaviest, step = max(part.heaviest for part in parts), max(part.largest_step for part in parts)
        return Observations(values, errors, weights, hull, sum(part.runs for part in parts), heaviest, step)

    def pooled(self, size: int, scope: Scope) -> Observations:
        """With every `size` runs as one: their weighted mean, or their largest value for a worst case."""
        if size == 1:
            return self
        firsts = np.arange(0, len(self.weights), size)
        weights = np.add.reduceat(self.weights, firsts)
        shares = self.weights / np.repeat(weights, size)[: len(self.weights)]
        worst = np.array([[each.kind == "worst"] for each in scope.quantities])
        with np.errstate(all="ignore"):
            values, errors = (
                np.where(
                    worst, np.maximum.reduceat(each, firsts, axis=1), np.add.reduceat(each * shares, firsts, axis=1)
                )
                for each in (self.values, self.errors + size * EPSILON * abs(self.values))
            )
        return replace(self, values=values, errors=errors, weights=weights)


@dataclass(frozen=True)
class Cost:
    """What one run takes."""

    work: int  # roughly, multiplications
    memory: int  # numbers


def effort(instance: Instance, scope: Scope) -> Cost:
    problem, steps = instance.problem, instance.horizon(scope)
    limits.require("The number of steps", steps, limits.STEPS)
    plan = fastest_plan(instance, steps)
    listed = 0 if instance.procedure.sees == "counts" else instance.n
    lane = plan.rows * problem.d + listed + 2 * problem.size
    memory = scope.lanes * lane + 2 * plan.extra + 4 * plan.cells
    limits.require("The count of numbers in one run's state", memory, limits.RUN_NUMBERS)
    in_ranges = sum(_range_work(instance, scope, each, part) for each in scope.quantities for part in each.ranges)
    return Cost(1_000 + 10 * memory + 4 * problem.nonzeros + steps * plan.cost * scope.lanes + in_ranges, memory)


def _range_work(instance: Instance, scope: Scope, quantity: Quantity, node: sp.Expr) -> int:
    problem, entries = instance.problem, len(instance.problem.data.entries)
    about = instance, scope, quantity, node.function, node.limits, instance.values
    if isinstance(node.function, op.Iterate) or can_reuse_step_loss(*about):
        each_term = 10 + 3 * problem.d * isinstance(node.function, op.Iterate)
    else:
        risk = 100 + entries // problem.size if can_draw_risks(*about) else entries + 20 * problem.size
        each_term = 50 + 6 * problem.d + risk * len(node.function.atoms(op.Measurement))
    return terms_in(node.limits, instance.values) * each_term


def observe(
    instance: Instance,
    scope: Scope,
    runs: int,
    seed: tuple[int, ...],
    with_hull: bool = False,
    draws: type[Draws] = Draws,
    trace: TraceMaker = Trace,
) -> Observations:
    """The quantities in one batch of runs. Overflow shows as values that are not finite, or as infinite errors."""
    _keep_freed_memory()
    values, errors = np.empty((2, len(scope.quantities), runs))
    with np.errstate(all="ignore"):
        batch = Batch(instance, scope, draws(instance, scope, runs, seed), trace)
        # Ranges come first: they take the runs past the single points.
        for at, quantity in sorted(enumerate(scope.quantities), key=lambda each: not each[1].ranges):
            found = batch.measure(quantity)
            values[at], errors[at] = found.value.ravel(), found.error.ravel()
        errors[np.isnan(errors)] = np.inf
        weights, hull = batch.draws.weights(), batch.hull() if with_hull else None
    return Observations(values, errors, weights, hull, runs, float(weights.max()), batch.trace.largest_step)


@cache
def _keep_freed_memory() -> None:
    """glibc hands free memory back to the system, unless it is less than twice the largest block freed so far.

    Fetching it again, page by page, would cost more than the arithmetic on a batch's arrays. This block is not touched.
    """
    np.empty(30 << 20, dtype=np.uint8)
