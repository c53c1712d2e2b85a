"""The risk on one sample, as an algorithm sees it. Every function runs compiled on floats and plain on fractions."""

from __future__ import annotations

from typing import Any, NamedTuple

from boundkit.jit.marks import compiled_as
from boundkit.problems.losses import table

Array = Any


class Data(NamedTuple):
    """A problem as flat arrays. Example z is the sum of the terms `first[z]` to `first[z + 1] − 1`, plus the ridge."""

    first: Array
    indptr: Array  # with `columns` and `entries`: each term's row, in CSR form
    columns: Array
    entries: Array
    targets: Array
    scales: Array
    shape: Array  # each term's place in `losses`
    losses: Any  # a table of floats when compiled, and otherwise `Loss` objects
    ridge: Any


def mean_gradient(data: Data, weights: Array, w: Array) -> Array:
    result = w * data.ridge
    for z in range(len(weights)):
        if weights[z] != 0:
            add_gradient(data, w, z, weights[z], result)
    return result


def add_gradient(data: Data, w: Array, z: int, weight: Any, result: Array) -> None:
    """Add `weight` times the gradient of example z, without its ridge."""
    for term in range(data.first[z], data.first[z + 1]):
        factor = (
            weight * data.scales[term] * slope(data.losses, data.shape[term], margin(data, w, term), data.targets[term])
        )
        for at in range(data.indptr[term], data.indptr[term + 1]):
            result[data.columns[at]] += factor * data.entries[at]


def risk(data: Data, weights: Array, w: Array) -> Any:
    return mean_loss(data, weights, w)


def mean_loss(data: Data, weights: Array, w: Array) -> Any:
    total = penalty(data, w)
    for z in range(len(weights)):
        if weights[z] != 0:
            total += weights[z] * fit(data, w, z)
    return total


def fit(data: Data, w: Array, z: int) -> Any:
    """The loss on example z, without its ridge."""
    total = data.ridge * 0
    for term in range(data.first[z], data.first[z + 1]):
        total += data.scales[term] * height(data.losses, data.shape[term], margin(data, w, term), data.targets[term])
    return total


def penalty(data: Data, w: Array) -> Any:
    total = data.ridge * 0
    if data.ridge != 0:
        for entry in w:
            total += entry * entry
    return data.ridge * total / 2


def margin(data: Data, w: Array, term: int) -> Any:
    total = data.ridge * 0
    for at in range(data.indptr[term], data.indptr[term + 1]):
        total += data.entries[at] * w[data.columns[at]]
    return total


def prox(data: Data, w: Array, step: Any, out: Array) -> None:
    """Writes the proximal point to `out`. No problem has a regulariser, so it is w."""
    for column in range(len(w)):
        out[column] = w[column]


@compiled_as(table.height)
def height(losses: Any, shape: int, z: Any, y: Any) -> Any:
    return losses[shape].exact(0, z, y)


@compiled_as(table.slope)
def slope(losses: Any, shape: int, z: Any, y: Any) -> Any:
    return losses[shape].exact(1, z, y)
