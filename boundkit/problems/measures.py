"""Risks and gradients of many points at once, compiled."""

import numba
import numpy as np
from numpy.typing import NDArray

from boundkit.arithmetic.arrays import FloatArray, IntArray
from boundkit.jit.compiler import address_of, compiled
from boundkit.problems.losses.table import CURVATURE, FROM_THE_LEFT, SLOPE, derivatives, of_program
from boundkit.problems.objective import Data, add_gradient, fit, ridge_part, risk


def risks(data: Data, weights: FloatArray, points: FloatArray) -> FloatArray:
    """The risk at `points[run, index]` under `weights[run]`. Either may have one run, which all share."""
    out = np.empty((max(len(weights), len(points)), points.shape[1], 1))
    compiled(_risks)(data, *_plain(weights, points), out)
    return out


def gradients(data: Data, weights: FloatArray, points: FloatArray) -> FloatArray:
    """The gradient of the same, without the regulariser."""
    out = points * np.full((max(len(weights), len(points)), 1, 1), data.ridge)
    compiled(_gradients)(data, *_plain(weights, points, out))
    return out


def losses(data: Data, examples: IntArray, points: FloatArray) -> FloatArray:
    """The loss at `points[run, index]` on `examples[run, index]`. Either may have length 1 along either axis."""
    out = np.empty((*np.broadcast(examples, points[..., 0]).shape, 1))
    compiled(_losses)(data, *_plain(examples, points), out)
    return out


def example_gradients(data: Data, examples: IntArray, points: FloatArray) -> FloatArray:
    """The gradient of the same."""
    out = np.multiply(points, np.full((*examples.shape, 1), data.ridge), order="C")
    compiled(_example_gradients)(data, *_plain(examples, points, out))
    return out


def bends(data: Data, terms: IntArray, predictions: FloatArray) -> FloatArray:
    """The slope and the curvature of each of these terms. A kink has the slope on its left."""
    out = np.empty((2, len(terms)))
    compiled(_bends)(data, terms, predictions, out)
    return out


def address_of_programs() -> int:
    """Of the compiled code that runs a loss given by a formula. A float holds it exactly."""
    return address_of(of_program, numba.float64[:, ::1], numba.int64, numba.float64, numba.int64)


def _plain(*arrays: NDArray[np.number]) -> list[NDArray[np.number]]:
    """numba compiles anew for another layout, and for an array that is read-only."""
    return [each if each.flags.c_contiguous and each.flags.writeable else each.copy() for each in arrays]


def _risks(data: Data, weights: FloatArray, points: FloatArray, out: FloatArray) -> None:
    for run in range(out.shape[0]):
        share, path = weights[run % len(weights)], points[run % len(points)]
        for at in range(out.shape[1]):
            out[run, at, 0] = risk(data, share, path[at])


def _gradients(data: Data, weights: FloatArray, points: FloatArray, out: FloatArray) -> None:
    for run in range(out.shape[0]):
        share = weights[run % len(weights)]
        for at in range(out.shape[1]):
            for z in range(len(share)):
                if share[z] != 0:
                    add_gradient(data, points[run % len(points), at], z, share[z], out[run, at])


def _losses(data: Data, examples: IntArray, points: FloatArray, out: FloatArray) -> None:
    for run in range(out.shape[0]):
        path, drawn = points[run % len(points)], examples[run % len(examples)]
        for at in range(out.shape[1]):
            point = path[at if len(path) > 1 else 0]
            out[run, at, 0] = ridge_part(data, point) + fit(data, point, drawn[at if len(drawn) > 1 else 0])


def _example_gradients(data: Data, examples: IntArray, points: FloatArray, out: FloatArray) -> None:
    for run in range(out.shape[0]):
        path, drawn = points[run % len(points)], examples[run % len(examples)]
        for at in range(out.shape[1]):
            add_gradient(data, path[at if len(path) > 1 else 0], drawn[at if len(drawn) > 1 else 0], 1.0, out[run, at])


def _bends(data: Data, terms: IntArray, predictions: FloatArray, out: FloatArray) -> None:
    for at in range(len(terms)):
        shape, target = data.shape[terms[at]], data.targets[terms[at]]
        _, out[0, at], out[1, at] = derivatives(
            data.losses, shape, predictions[at], target, SLOPE | CURVATURE | FROM_THE_LEFT
        )
