"""Faster forms of the built-in algorithms. Tests hold each to the plain one."""

from __future__ import annotations

from typing import Any

import numpy as np

from boundkit.algorithms import saga, svrg
from boundkit.algorithms.rcd import RCD
from boundkit.algorithms.sgd import SGD
from boundkit.engines.instance import Instance
from boundkit.engines.kernels import Form, Layout, Stretch, plain_form
from boundkit.problems.compiler import prefetch
from boundkit.problems.loss_table import height, slope
from boundkit.problems.losses import LeastSquares
from boundkit.problems.objective import Array, Data, Objective, margin

_AHEAD = 4  # steps by which a row is fetched before its use
_SAGA_MEAN, _NEXT_REFERENCE, _SVRG_MEAN = saga.MEAN, svrg.NEXT_REFERENCE, svrg.MEAN


def layout_for(instance: Instance, steps: int) -> Layout:
    """The fastest form that fits."""
    problem, kind = instance.problem, type(instance.algorithm)
    (terms, d), entries = problem.rows.shape, problem.rows.nnz
    one_row, every_row = (
        40 + 4 * entries // problem.size,
        40 + problem.size + 2 * entries * min(instance.n, problem.size) // problem.size,
    )
    each_step = one_row + every_row // instance.sizes["inner"] if kind is svrg.SVRG else one_row
    if kind is RCD:
        if problem.plain and problem.losses == [LeastSquares()] and d <= min(steps // 4, 2_000):
            return Layout(_RCD_ON_GRAM, 10 + d, 1, d * (d + 1))
        return Layout(_RCD_ON_MARGINS, 20 + 8 * entries // d, 1, 2 * terms, problem.columns)
    if problem.plain and not problem.ridge:
        if kind is saga.SAGA:
            return Layout(_SPARSE_SAGA, each_step, 2, instance.n)
        if kind is svrg.SVRG:
            return Layout(_SPARSE_SVRG, each_step, 4, terms)
        if kind is SGD:
            return Layout(_SPARSE_SGD, each_step, 1)
    cost = 300 + 4 * d + (every_row if instance.algorithm.sees == "counts" else each_step)
    return Layout(plain_form(kind), cost, instance.algorithm.rows(instance.sizes))


# With one term and no ridge, a gradient is a multiple of a sparse row. The dense part of a step is deferred: the
# iterate is u − lag·mean, and is written out when the stretch ends, or before the lag can cost precision.


def _drawn_row(f: Objective, stretch: Stretch, at: int) -> int:
    """The row that this step uses. Rows that later steps use start to load."""
    data = f.data
    if at + 2 * _AHEAD < len(stretch.steps):
        prefetch(data.indptr, np.int64(f.sample[stretch.choices[at + 2 * _AHEAD, 0]]))
        first = data.indptr[f.sample[stretch.choices[at + _AHEAD, 0]]]
        for offset in (0, 8, 16):
            prefetch(data.entries, first + offset)
        for offset in (0, 16):
            prefetch(data.columns, first + offset)
    return f.sample[stretch.choices[at, 0]]


def _slope_at(data: Data, z: int, u: Array, mean: Array, lag: float, stretch: Stretch, at: int) -> float:
    on_u = on_mean = 0.0
    for entry in range(np.uint64(data.indptr[z]), np.uint64(data.indptr[z + 1])):
        on_u += data.entries[entry] * u[data.columns[entry]]
        on_mean += data.entries[entry] * mean[data.columns[entry]]
    prediction = on_u - lag * on_mean
    if len(stretch.losses):
        stretch.losses[at] = height(data.losses, 0, prediction, data.targets[z])
    return slope(data.losses, 0, prediction, data.targets[z])


def _add_row(data: Data, z: int, factor: float, vector: Array) -> None:
    for entry in range(np.uint64(data.indptr[z]), np.uint64(data.indptr[z + 1])):
        vector[data.columns[entry]] += factor * data.entries[entry]


def _write_out(u: Array, mean: Array, lag: float, target: Array) -> None:
    for column in range(len(u)):
        target[column] = u[column] - lag * mean[column]


def _nothing_to_prepare(f: Objective, state: Array, extra: Array, shared: Any) -> None:
    pass


def _sgd_proceed(f: Objective, state: Array, extra: Array, shared: Any, stretch: Stretch, parameters: Any) -> None:
    w = state[0]
    for at in range(len(stretch.steps)):
        z = _drawn_row(f, stretch, at)
        _add_row(f.data, z, -stretch.steps[at] * _slope_at(f.data, z, w, w, 0.0, stretch, at), w)


def _saga_begin(f: Objective, state: Array, table: Array, shared: Any) -> None:
    for i in range(f.n):
        z = f.sample[i]
        repeats = i > 0 and z == f.sample[i - 1]
        table[i] = table[i - 1] if repeats else slope(f.data.losses, 0, margin(f.data, state[0], z), f.data.targets[z])
        _add_row(f.data, z, table[i] / f.n, state[_SAGA_MEAN])


def _saga_proceed(f: Objective, state: Array, table: Array, shared: Any, stretch: Stretch, parameters: Any) -> None:
    data, u, mean = f.data, state[0], state[_SAGA_MEAN]
    eta, patience, deferred = stretch.steps[0], max(f.n, len(u)), 0
    for at in range(len(stretch.steps)):
        i, z = stretch.choices[at, 0], _drawn_row(f, stretch, at)
        new = _slope_at(data, z, u, mean, eta * deferred, stretch, at)
        change, table[i] = new - table[i], new
        deferred += 1
        to_mean = change / f.n
        to_u = eta * (deferred * to_mean - change)
        for entry in range(np.uint64(data.indptr[z]), np.uint64(data.indptr[z + 1])):
            u[data.columns[entry]] += to_u * data.entries[entry]
            mean[data.columns[entry]] += to_mean * data.entries[entry]
        if deferred == patience or at == len(stretch.steps) - 1:
            _write_out(u, mean, eta * deferred, u)
            deferred = 0


def _svrg_begin(f: Objective, state: Array, slopes: Array, shared: Any) -> None:
    _write_out(state[0], state[0], 0.0, state[_NEXT_REFERENCE])


def _svrg_proceed(f: Objective, state: Array, slopes: Array, shared: Any, stretch: Stretch, parameters: Any) -> None:
    data, u, mean, reference = f.data, state[0], state[_SVRG_MEAN], state[_NEXT_REFERENCE]
    eta, ticks, lag = stretch.steps[0], int(parameters[0]) + 1, 0.0
    tick = stretch.time % ticks
    for at in range(len(stretch.steps)):
        z = _drawn_row(f, stretch, at)
        new = _slope_at(data, z, u, mean, lag, stretch, at)
        if tick == 0:
            _write_out(reference if parameters[1] == 2 else u, mean, 0.0 if parameters[1] == 2 else lag, u)
            lag, mean[:] = 0.0, 0.0
            for z in range(len(f.weights)):
                if f.weights[z] != 0:
                    slopes[z] = slope(data.losses, 0, margin(data, reference, z), data.targets[z])
                    _add_row(data, z, f.weights[z] * slopes[z], mean)
        else:
            if stretch.choices[at, 1]:
                _write_out(u, mean, lag, reference)
            _add_row(data, z, -eta * (new - slopes[z]), u)
            lag += eta
        tick = tick + 1 if tick + 1 < ticks else 0
    _write_out(u, mean, lag, u)


def _margins_begin(f: Objective, state: Array, extra: Array, shared: Any) -> None:
    """Keeps each term's share of the risk, and its margin."""
    for z in range(len(f.weights)):
        for term in range(f.data.first[z], f.data.first[z + 1] if f.weights[z] != 0 else 0):
            extra[2 * term], extra[2 * term + 1] = f.weights[z] * f.data.scales[term], margin(f.data, state[0], term)


def _margins_proceed(f: Objective, state: Array, extra: Array, shared: Any, stretch: Stretch, parameters: Any) -> None:
    data, (indptr, terms, entries) = f.data, shared
    for at in range(len(stretch.steps)):
        column = stretch.choices[at, 0]
        partial = data.ridge * state[0, column]
        for entry in range(indptr[column], indptr[column + 1]):
            term = terms[entry]
            if extra[2 * term] != 0:
                rate = slope(data.losses, data.shape[term], extra[2 * term + 1], data.targets[term])
                partial += extra[2 * term] * rate * entries[entry]
        move = -stretch.steps[at] * partial
        state[0, column] += move
        for entry in range(indptr[column], indptr[column + 1]):
            extra[2 * terms[entry] + 1] += move * entries[entry]


def _gram_begin(f: Objective, state: Array, extra: Array, shared: Any) -> None:
    """Keeps the Hessian, and in a last row the gradient."""
    data, d = f.data, state.shape[1]
    gram = extra.reshape((d + 1, d))
    for z in range(len(f.weights)):
        if f.weights[z] != 0:
            _add_row(data, z, f.weights[z] * (margin(data, state[0], z) - data.targets[z]), gram[d])
            for entry in range(data.indptr[z], data.indptr[z + 1]):
                _add_row(data, z, f.weights[z] * data.entries[entry], gram[data.columns[entry]])
    for column in range(d):
        gram[column, column] += data.ridge
        gram[d, column] += data.ridge * state[0, column]


def _gram_proceed(f: Objective, state: Array, extra: Array, shared: Any, stretch: Stretch, parameters: Any) -> None:
    d = state.shape[1]
    gram = extra.reshape((d + 1, d))
    gradient = gram[d]
    for at in range(len(stretch.steps)):
        column = stretch.choices[at, 0]
        move, row = -stretch.steps[at] * gradient[column], gram[column]
        state[0, column] += move
        for other in range(d):
            gradient[other] += move * row[other]


_SPARSE_SGD = Form(_nothing_to_prepare, _sgd_proceed)
_SPARSE_SAGA = Form(_saga_begin, _saga_proceed)
_SPARSE_SVRG = Form(_svrg_begin, _svrg_proceed)
_RCD_ON_MARGINS = Form(_margins_begin, _margins_proceed)
_RCD_ON_GRAM = Form(_gram_begin, _gram_proceed)
