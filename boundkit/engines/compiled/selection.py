"""Picks the form in which an algorithm runs on a problem."""

from __future__ import annotations

import numpy as np

from boundkit.binding.instance import Instance
from boundkit.engines.compiled.kernels import Layout, plain_form
from boundkit.engines.compiled.sparse import by_column
from boundkit.engines.compiled.sparse.by_row import saga_form, svrg_form
from boundkit.methods.legacy.algorithm import Example
from boundkit.methods.library.rcd import RCD
from boundkit.methods.library.saga import SAGA, TABLE
from boundkit.methods.library.sgd import SGD
from boundkit.methods.library.svrg import SVRG
from boundkit.problems.losses.kinds import LeastSquares

_GRAM_COLUMNS = 2_000


def layout_for(instance: Instance, steps: int) -> Layout:
    """The fastest form that fits. A subclass of a built-in algorithm may differ from it, so it runs as written."""
    kind = type(instance.algorithm)
    if kind is RCD:
        return _coordinate_layout(instance, steps)
    return _sparse_layout(instance) if kind in (SAGA, SVRG, SGD) else plain_layout(instance)


def plain_layout(instance: Instance) -> Layout:
    algorithm, sizes = instance.algorithm, instance.sizes
    gradients = _every_row(instance) if algorithm.sees == "counts" else _one_row(instance)
    fields = tuple(float(value) for name, value in sizes.items() if name not in ("n", "d"))
    kind: type = type(algorithm)
    cost = (100 + 4 * sizes["d"] + gradients) * max([*algorithm.draws(sizes, 0)].count(Example()), 1)
    return Layout(plain_form(kind), cost, algorithm.rows(sizes), shared=fields)


def _sparse_layout(instance: Instance) -> Layout:
    problem, sizes, kind = instance.problem, instance.sizes, type(instance.algorithm)
    terms, cost = len(problem.y), _one_row(instance) + problem.d * bool(problem.ridge)
    width = 1 if terms == problem.size else int(np.diff(problem.data.first).max())
    shared, extra = (width, len(problem.data.entries) // terms), width + terms
    if kind is SAGA:
        rows = TABLE + instance.n * bool(problem.ridge)
        return Layout(saga_form(problem.plain), cost, rows, extra + instance.n * width, shared, problem.d)
    if kind is SGD:
        return Layout(svrg_form(problem.plain), cost, 2, extra, (*shared, 0, 0), problem.d)
    cost += (_every_row(instance) + 4 * problem.d) // sizes["inner"]
    return Layout(svrg_form(problem.plain), cost, 2, extra, (*shared, sizes["inner"] + 1, sizes["option"]), problem.d)


def _coordinate_layout(instance: Instance, steps: int) -> Layout:
    problem, d = instance.problem, instance.problem.d
    on_margins = 20 + 8 * len(problem.data.entries) // d
    quadratic = problem.plain and problem.losses == [LeastSquares()]
    if quadratic and d <= min(steps // 4, on_margins // 8, _GRAM_COLUMNS):
        return Layout(by_column.ON_GRAM, 10 + d, 1, d * (d + 1))
    return Layout(by_column.ON_MARGINS, on_margins, 1, 2 * len(problem.y), problem.columns)


def _one_row(instance: Instance) -> int:
    problem = instance.problem
    return (20 * len(problem.y) + 2 * len(problem.data.entries)) // problem.size


def _every_row(instance: Instance) -> int:
    return instance.problem.size + _one_row(instance) * min(instance.n, instance.problem.size)
