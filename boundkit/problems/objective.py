"""The risk on one sample, as an algorithm sees it. Every function runs compiled on floats and plain on fractions."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from flint import fmpq

from boundkit.arithmetic.arrays import ExactArray, FloatArray, IntArray
from boundkit.arithmetic.exact import Number
from boundkit.jit.marks import compiled_as
from boundkit.problems import proximal
from boundkit.problems.losses import table
from boundkit.problems.losses.base import Loss
from boundkit.problems.regularisers import Regulariser

Vector = TypeVar("Vector", FloatArray, ExactArray)


class Data(NamedTuple):
    """A problem as flat arrays. Example z is the sum of the terms `first[z]` to `first[z + 1] − 1`, plus the ridge."""

    first: IntArray
    indptr: IntArray  # with `columns` and `entries`: each term's row, in CSR form
    columns: IntArray
    entries: FloatArray
    targets: FloatArray
    scales: FloatArray
    shape: IntArray  # each term's row in `losses`
    losses: FloatArray
    ridge: float
    regulariser: FloatArray


class ExactData(NamedTuple):
    """The same in fractions."""

    first: list[int]
    indptr: list[int]
    columns: list[int]
    entries: list[fmpq]
    targets: list[fmpq]
    scales: list[fmpq]
    shape: list[int]
    losses: list[Loss]
    ridge: fmpq
    regulariser: Regulariser | None


def mean_gradient(data: Data | ExactData, weights: FloatArray | Sequence[fmpq], w: Vector) -> Vector:
    result = w * data.ridge
    for z in range(len(weights)):
        if weights[z] != 0:
            add_gradient(data, w, z, weights[z], result)
    return result


def add_gradient(data: Data | ExactData, w: Vector, z: int, weight: Number, result: Vector) -> None:
    """Add `weight` times the gradient of example z, without its ridge."""
    for term in range(data.first[z], data.first[z + 1]):
        tilt = slope(data.losses, data.shape[term], prediction(data, w, term), data.targets[term])
        factor = weight * data.scales[term] * tilt
        for at in range(data.indptr[term], data.indptr[term + 1]):
            result[data.columns[at]] += factor * data.entries[at]


def risk(data: Data | ExactData, weights: FloatArray | Sequence[fmpq], w: Vector) -> Number:
    """The mean loss and the regulariser."""
    return mean_loss(data, weights, w) + regularisation(data, w)


def regularisation(data: Data | ExactData, w: Vector) -> Number:
    """The regulariser at w. Outside its box or ball, floats give inf and exact numbers raise `ConditionError`."""
    return _value(data.regulariser, w)


def mean_loss(data: Data | ExactData, weights: FloatArray | Sequence[fmpq], w: Vector) -> Number:
    total = ridge_part(data, w)
    for z in range(len(weights)):
        if weights[z] != 0:
            total += weights[z] * fit(data, w, z)
    return total


def fit(data: Data | ExactData, w: Vector, z: int) -> Number:
    """The loss on example z, without its ridge."""
    total = data.ridge * 0
    for term in range(data.first[z], data.first[z + 1]):
        loss = height(data.losses, data.shape[term], prediction(data, w, term), data.targets[term])
        total += data.scales[term] * loss
    return total


def ridge_part(data: Data | ExactData, w: Vector) -> Number:
    total = data.ridge * 0
    if data.ridge != 0:
        for entry in w:
            total += entry * entry
    return data.ridge * total / 2


def prediction(data: Data | ExactData, w: Vector, term: int) -> Number:
    total = data.ridge * 0
    for at in range(data.indptr[term], data.indptr[term + 1]):
        total += data.entries[at] * w[data.columns[at]]
    return total


def prox(data: Data | ExactData, w: Vector, step: Number, out: Vector) -> None:
    """Write the regulariser's proximal map of w to `out`, which may be w."""
    _prox(data.regulariser, w, step, out)


@compiled_as(proximal.value)
def _value(regulariser: FloatArray | Regulariser | None, w: Vector) -> Number:
    return regulariser.value([*w]) if isinstance(regulariser, Regulariser) else fmpq(0)


@compiled_as(proximal.prox)
def _prox(regulariser: FloatArray | Regulariser | None, w: Vector, step: Number, out: Vector) -> None:
    out[:] = regulariser.prox([*w], step) if isinstance(regulariser, Regulariser) else w


@compiled_as(table.height)
def height(losses: FloatArray | list[Loss], shape: int, z: Number, y: Number) -> Number:
    return losses[shape].exact(0, z, y)


@compiled_as(table.slope)
def slope(losses: FloatArray | list[Loss], shape: int, z: Number, y: Number) -> Number:
    return losses[shape].exact(1, z, y)
