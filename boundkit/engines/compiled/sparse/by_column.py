"""RCD at the cost of one column. Tests hold each kernel to the emitted one."""

from __future__ import annotations

from boundkit.arithmetic.arrays import FloatArray, IntArray
from boundkit.engines.compiled.kernels import Block, Kernel, Run
from boundkit.problems.losses.table import SLOPE, derivatives
from boundkit.problems.objective import Data, prediction

Columns = tuple[IntArray, IntArray, FloatArray]  # the rows in CSC form


def _predictions_begin(data: Data, run: Run, by_column: Columns, block: Block) -> None:
    """Keeps each term's share of the risk, and its prediction."""
    for lane in range(len(run.states)):
        weights, kept = run.weights[lane], run.extras[lane * len(run.extras) // 2 :]
        for z in range(len(weights)):
            for term in range(data.first[z], data.first[z + 1] if weights[z] != 0 else 0):
                kept[2 * term] = weights[z] * data.scales[term]
                kept[2 * term + 1] = prediction(data, run.states[lane, 0], term)


def _predictions_proceed(data: Data, run: Run, by_column: Columns, block: Block, first: int, last: int) -> None:
    indptr, terms, entries = by_column
    for lane in range(len(run.states)):
        w, kept = run.states[lane, 0], run.extras[lane * len(run.extras) // 2 :]
        for at in range(first, last):
            column = block.choices[at, 0]
            partial = data.ridge * w[column]
            for entry in range(indptr[column], indptr[column + 1]):
                term = terms[entry]
                if kept[2 * term] != 0:
                    slope = derivatives(data.losses, data.shape[term], kept[2 * term + 1], data.targets[term], SLOPE)[1]
                    partial += kept[2 * term] * slope * entries[entry]
            move = -block.steps[at] * partial
            w[column] += move
            for entry in range(indptr[column], indptr[column + 1]):
                kept[2 * terms[entry] + 1] += move * entries[entry]


def _gram_begin(data: Data, run: Run, shared: tuple[()], block: Block) -> None:
    """For least squares, keeps the gradient and then the rows of the Hessian."""
    d = run.states.shape[2]
    for lane in range(len(run.states)):
        w, weights, kept = run.states[lane, 0], run.weights[lane], run.extras[lane * len(run.extras) // 2 :]
        for z in range(len(weights)):
            if weights[z] != 0:
                start, end = data.indptr[z], data.indptr[z + 1]
                residual = prediction(data, w, z) - data.targets[z]
                _add(data.entries[start:end], data.columns[start:end], weights[z] * residual, kept)
                for entry in range(start, end):  # the upper triangle, for a row's columns are in order
                    row = kept[d * (1 + data.columns[entry]) :]
                    _add(data.entries[entry:end], data.columns[entry:end], weights[z] * data.entries[entry], row)
        for column in range(d):
            kept[column] += data.ridge * w[column]
            kept[d * (1 + column) + column] += data.ridge
            for other in range(column):
                kept[d * (1 + column) + other] = kept[d * (1 + other) + column]


def _add(entries: FloatArray, columns: IntArray, factor: float, vector: FloatArray) -> None:
    for at in range(len(entries)):
        vector[columns[at]] += factor * entries[at]


def _gram_proceed(data: Data, run: Run, shared: tuple[()], block: Block, first: int, last: int) -> None:
    d = run.states.shape[2]
    for lane in range(len(run.states)):
        w, kept = run.states[lane, 0], run.extras[lane * len(run.extras) // 2 :]
        for at in range(first, last):
            column = block.choices[at, 0]
            move, row = -block.steps[at] * kept[column], kept[d * (1 + column) :]
            w[column] += move
            for other in range(d):
                kept[other] += move * row[other]


ON_PREDICTIONS = Kernel(_predictions_begin, _predictions_proceed)
ON_GRAM = Kernel(_gram_begin, _gram_proceed)
