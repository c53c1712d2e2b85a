"""Picks the kernel in which an algorithm runs on a problem."""

from __future__ import annotations

import numpy as np

from boundkit.binding.instance import Instance
from boundkit.binding.procedure import Traced
from boundkit.engines.compiled.kernels import KernelPlan
from boundkit.engines.compiled.opaque import opaque_kernel
from boundkit.engines.compiled.sparse import by_column
from boundkit.engines.compiled.sparse.by_row import TABLE, WAITING, saga_kernel, svrg_kernel
from boundkit.engines.compiled.sparse.cells import packed
from boundkit.engines.compiled.traced import traced_plan
from boundkit.methods.draws import Example
from boundkit.methods.library.rcd import RCD
from boundkit.methods.library.saga import SAGA
from boundkit.methods.library.sgd import SGD
from boundkit.methods.library.svrg import SVRG
from boundkit.problems.losses.kinds import LeastSquares

_GRAM_COLUMNS, _SQUARES = 2_000, LeastSquares()
_LARGE = 40_000  # entries


def fastest_plan(instance: Instance, steps: int) -> KernelPlan:
    """A subclass of a built-in method may differ from it, so it runs as written."""
    kind = type(instance.algorithm)
    if any(each.on_state for each in instance.plan.scopes):  # the sparse kernels keep the state in forms of their own
        return plan_as_written(instance)
    if kind is RCD:
        return _by_column(instance, steps)
    return _by_row(instance) if kind in (SAGA, SVRG, SGD) else plan_as_written(instance)


def plan_as_written(instance: Instance) -> KernelPlan:
    procedure, n, d = instance.procedure, instance.n, instance.problem.d
    gradients = _every_row(instance) if procedure.sees == "counts" else _one_row(instance)
    cost = (100 + 4 * d + gradients) * max([*map(type, procedure.first_draws)].count(Example), 1)
    if not isinstance(procedure, Traced):
        fields = tuple(float(value) for name, value in instance.sizes.items() if name not in ("n", "d"))
        return KernelPlan(opaque_kernel(procedure.algorithm), cost, procedure.rows, shared=fields)
    passes = procedure.analysis.passes * (procedure.sees != "counts")
    return traced_plan(procedure, instance.problem, n, cost + passes * _every_row(instance))


def _by_row(instance: Instance) -> KernelPlan:
    problem, sizes, kind = instance.problem, instance.sizes, type(instance.algorithm)
    terms, cost = len(problem.y), _one_row(instance) + problem.d * bool(problem.ridge)
    width = 1 if terms == problem.size else int(np.diff(problem.data.first).max())
    shared, extra = (width, problem.nonzeros // terms), width + terms + WAITING // 2
    # A kernel for plain examples is worth the time to compile only on large data.
    plain = problem.nonzeros >= _LARGE and problem.plain
    data = packed(problem) if plain else None
    if kind is SAGA:
        rows = TABLE + instance.n * bool(problem.ridge)
        return KernelPlan(saga_kernel(plain), cost, rows, extra + instance.n * width, shared, problem.d, data=data)
    ticks, option = (0, 0) if kind is SGD else (int(sizes["inner"]) + 1, sizes["option"])
    cost += (_every_row(instance) + 4 * problem.d) // (ticks - 1) if ticks else 0
    return KernelPlan(svrg_kernel(plain), cost, 2, extra, (*shared, ticks, option), problem.d, data=data)


def _by_column(instance: Instance, steps: int) -> KernelPlan:
    problem, d = instance.problem, instance.problem.d
    on_predictions = 20 + 8 * problem.nonzeros // d
    if d <= min(steps // 4, on_predictions // 8, _GRAM_COLUMNS) and problem.plain and problem.losses[0] == _SQUARES:
        return KernelPlan(by_column.ON_GRAM, 10 + d, 1, d * (d + 1))
    return KernelPlan(by_column.ON_PREDICTIONS, on_predictions, 1, 2 * len(problem.y), problem.columns)


def _one_row(instance: Instance) -> int:
    problem = instance.problem
    return (20 * len(problem.y) + 2 * problem.nonzeros) // problem.size


def _every_row(instance: Instance) -> int:
    return instance.problem.size + _one_row(instance) * min(instance.n, instance.problem.size)
