"""The risk on one sample, as an algorithm sees it. Every function runs compiled on floats and plain on fractions."""

from __future__ import annotations

from typing import Any, NamedTuple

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


class Objective(NamedTuple):
    """A sample of n examples."""

    data: Data
    n: int
    sample: Array  # their row numbers; empty for an algorithm that sees only counts
    weights: Array  # the share of each row of the problem


def gradient(f: Objective, w: Array, i: int) -> Array:
    """∇ℓ(w; z_i), for the position i in 0..n−1."""
    result = w * f.data.ridge
    add_gradient(f.data, w, f.sample[i], 1, result)
    return result


def full_gradient(f: Objective, w: Array) -> Array:
    """∇L_S(w)."""
    return mean_gradient(f.data, f.weights, w)


def partial(f: Objective, w: Array, column: int) -> Any:
    """One coordinate of ∇L_S(w), counted from 0."""
    return full_gradient(f, w)[column]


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


# Compiled code gets the functions of `loss_table` in place of these two.


def height(losses: Any, shape: int, z: Any, y: Any) -> Any:
    return losses[shape].exact(0, z, y)


def slope(losses: Any, shape: int, z: Any, y: Any) -> Any:
    return losses[shape].exact(1, z, y)
