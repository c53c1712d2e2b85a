"""Minimisers in floats, and whether they exist. Of several, the one nearest to the start."""

from __future__ import annotations

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import scipy.sparse
from scipy.optimize import brentq, linprog

from boundkit import limits
from boundkit.errors import ConditionError
from boundkit.problems.objective import Array

_PULL = 1e-9  # toward the start, relative to the curvature; it picks the nearest of several minimisers
_ITERATIONS = 200
_found: WeakKeyDictionary[Any, dict[tuple[str, bytes], Any]] = WeakKeyDictionary()


def require_minimiser(problem: Any, weights: Array | None, name: str) -> None:
    """Raise unless the risk under these weights has a minimiser. With None, every sample's risk must have one."""
    if not problem.constants.convex:
        raise ConditionError(f"{name} cannot be computed for a loss that is not convex.")
    limits.require(f"The number of columns for {name}", problem.d, limits.MINIMISER_COLUMNS)
    if problem.ridge or all(loss.profile.attains for loss in problem.losses):
        return
    alone = (np.eye(1, problem.size, at)[0] for at in np.flatnonzero(problem.p))
    if any(_remembered(problem, _escapes, each) for each in (alone if weights is None else [weights])):
        whose = "on n copies of one example" if weights is None else "on these examples"
        raise ConditionError(
            f"{name} does not exist: {whose} the risk keeps falling along a ray. "
            "Add a ridge, or use a loss that grows in both directions."
        )


def minimise(problem: Any, weights: Array) -> tuple[Array, float]:
    """The minimiser of the risk under these weights, and how far from it the true one may lie."""
    point, error = _remembered(problem, _minimise, weights)
    return point.copy(), error


def _remembered(problem: Any, function: Any, weights: Array) -> Any:
    memory, key = _found.setdefault(problem, {}), (function.__name__, weights.tobytes())
    if (found := memory.get(key)) is None:
        if len(memory) * problem.size > 10**6:
            memory.clear()
        found = memory[key] = function(problem, weights)
    return found


def _used_terms(problem: Any, weights: Array) -> tuple[Array, Array]:
    shares = np.repeat(weights, np.diff(problem.data.first)) * problem.data.scales
    terms = np.flatnonzero(shares)
    return terms, shares[terms]


def _escapes(problem: Any, weights: Array) -> bool:
    """Whether there is a direction along which no term rises, and one falls for ever."""
    terms, _ = _used_terms(problem, weights)
    profiles = [problem.losses[shape].profile for shape in problem.data.shape[terms]]
    if not all(each.attains or each.nonnegative for each in profiles):
        return True
    binary = np.array([loss.binary for loss in problem.losses])[problem.data.shape[terms]]
    rows = scipy.sparse.diags_array(np.where(binary, problem.y[terms], 1.0)) @ problem.rows[terms]
    lowest = np.array([0.0 if each.slope[0] < 0 else -1.0 for each in profiles])
    highest = np.array([0.0 if each.slope[1] > 0 else 1.0 for each in profiles])
    gain = np.array([not each.attains for each in profiles]) * (lowest + highest)
    sides = scipy.sparse.vstack([rows, -rows])
    best = linprog(-(gain @ rows), sides, np.concatenate([highest, -lowest]), bounds=(None, None), method="highs-ipm")
    return bool(best.status != 0 or best.fun < -0.5)


def _minimise(problem: Any, weights: Array) -> tuple[Array, float]:
    from boundkit.problems.measures import bends

    terms, shares = _used_terms(problem, weights)
    limits.require("The size of the rows for a minimiser", len(terms) * problem.d, limits.RUN_NUMBERS)
    rows = (problem.rows if len(terms) == len(problem.y) else problem.rows[terms]).toarray()
    data, start = problem.data, problem.start
    quadratic = all(loss.profile.curvature[0] == loss.profile.curvature[1] for loss in problem.losses)

    def gradient(point: Array, pull: float) -> tuple[Array, Array]:
        slopes, curvatures = bends(data, terms, rows @ point) * shares
        return slopes @ rows + data.ridge * point + pull * (point - start), curvatures

    def descend(point: Array, step: Array, pull: float) -> Array:
        def rate(length: float) -> float:
            return float(gradient(point + length * step, pull)[0] @ step)

        overshoots = not quadratic and rate(1) > 0 > rate(0)
        return step * brentq(rate, 0, 1, xtol=1e-300, rtol=1e-9, disp=False) if overshoots else step

    def small(step: Array, point: Array, share: float) -> bool:
        return bool(np.linalg.norm(step) <= share * (np.linalg.norm(point) + np.linalg.norm(start)))

    point = start.copy()
    steepest = np.array([min(float(loss.profile.curvature[1]), 1e6) for loss in problem.losses])[data.shape[terms]]
    scale = float((shares * steepest) @ (rows**2).sum(axis=1)) + data.ridge
    for _ in range(0 if quadratic or not scale else _ITERATIONS):
        slope, curvatures = gradient(point, _PULL * scale)
        hessian = (rows.T * curvatures) @ rows + (data.ridge + _PULL * scale) * np.eye(problem.d)
        step = np.linalg.solve(hessian, -slope)
        point += descend(point, step, _PULL * scale)
        if small(step, point, 1e-6):
            break

    # Without the pull, take Newton steps of least length.
    for _ in range(_ITERATIONS // 4):
        slope, curvatures = gradient(point, 0)
        root = np.vstack([rows * np.sqrt(np.maximum(curvatures, 0))[:, None], np.sqrt(data.ridge) * np.eye(problem.d)])
        _, sizes, axes = np.linalg.svd(root, full_matrices=False)
        kept = sizes > 1e-11 * sizes[0]
        step = -axes[kept].T @ (axes[kept] @ slope / sizes[kept] ** 2)
        point += descend(point, step, 0)
        if small(step, point, 1e-11):
            break
    forces = np.abs(bends(data, terms, rows @ point)[0] * shares) @ np.abs(rows).sum(axis=1)  # these cancel at the end
    reach = float(np.linalg.norm(point) + np.linalg.norm(start) + (forces / scale if scale else 0))
    if np.linalg.norm(slope) > 1e-7 * scale * reach:
        return point, np.inf
    return point, 10 * float(np.linalg.norm(step)) + reach * (1e-13 if quadratic or kept.all() else 1e-6)
