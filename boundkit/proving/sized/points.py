"""From a worst case in floats to points, gradients and values in short fractions, in as few dimensions as will do."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import scipy.linalg as la
from flint import fmpq
from scipy.optimize import minimize

from boundkit.arithmetic.arrays import FloatArray
from boundkit.proving.effort import Effort
from boundkit.proving.sized.chart import UNIT, Chart, Key, Row, decimal, simplest
from boundkit.proving.sized.quadratics import Case, value_of
from boundkit.proving.sized.relaxation import Relaxation, Solution, error_of
from boundkit.proving.sized.rounding import Column, solve_near
from boundkit.proving.sized.sdp import SDP, Iterate, Reduction, Unbounded
from boundkit.trusted.sized.forms import LENGTHS, ZERO, Form, Vector
from boundkit.trusted.sized.model import POSITIVE

_LOCAL_FACTS, _LOCAL_UNKNOWNS = 350, 100  # up to which a local search in few dimensions is quick
_PLACES = (1, 2, 3, 4, 6, 8, 11, 15)


@dataclass(frozen=True)
class Placement:
    """For each dimension, that coordinate of every unknown vector; and the unknown values."""

    columns: list[Vector]
    values: Vector


def on_the_edge(chart: Chart, solution: Solution) -> Iterator[Placement]:
    """The worst case itself, if it lies on a line and its points are short fractions. The values follow exactly."""
    factor, values = _normalised(chart, _factor(chart, solution.gram, 1), solution.values)
    singles: list[Key] = [(name, ()) for name in chart.model.facts if name != POSITIVE]
    if not np.isfinite(factor).all() or chart.below(-1e-4, factor @ factor.T, values):
        return
    tight = chart.below(1e-6, factor @ factor.T, values)
    tight += [key for key in singles if abs(chart.row(key).at(factor @ factor.T, values)) < 1e-6]
    forms, seen = [chart.fact(key).form for key in tight], []
    for tolerance in (1e-3, 1e-5, 1e-7):
        line = [simplest(each, tolerance) for each in factor[:, 0]]
        if line in seen:
            continue
        seen.append(line)
        (direction,) = _placed(chart, [line], []).columns
        case, rows = Case(direction + _roots(chart, line), ZERO), [*enumerate(forms)]
        target: Column = {(at,): -value_of(Form(ZERO, form.products), case) for at, form in rows}
        columns: list[Column] = [
            {(at,): c * chart.units[a] for at, form in rows if (c := form.values.parts.get(a))} for a in chart.values
        ]
        found = solve_near(columns, target, values, 3, np.ones(len(columns)))
        if found is not None:
            yield _placed(chart, [line], found)


def inside(relaxation: Relaxation, objective: Row, effort: Effort) -> Iterator[Placement]:
    """Cases in which the objective is positive, and each fact is so by enough to survive rounding."""
    chart = relaxation.chart
    with suppress(Unbounded):
        *_, best = relaxation.rounds(objective, lambda at: error_of(at) < 1e-5 * abs(at.primal), effort, margin=0)
        if not best.iterate.primal > 1e-13:
            return
        for factor, values in _local(chart, objective, best, effort):
            yield from _rounded(chart, objective, factor, values)
        if chart.model.coordinates:
            return
        margin = best.iterate.primal / (2 * (1 + abs(best.iterate.weights).sum()))
        for room in (margin, margin / 30):
            *_, found = relaxation.rounds(objective, lambda at: error_of(at) < room / 1e3, effort, margin=room)  # noqa: B023
            for rank in range(1, len(found.reduction.kept) + 1):
                effort.tick("rounding a counterexample")
                factor = _factor(chart, found.gram, rank)
                if _is_inside(chart, objective, factor, found.values):
                    yield from _rounded(chart, objective, factor, found.values)
                    break


def _local(chart: Chart, objective: Row, best: Solution, effort: Effort) -> Iterator[tuple[FloatArray, FloatArray]]:
    """In one, two and three dimensions, where the least of the facts and the objective is locally largest."""
    coordinates, families = chart.model.coordinates, chart.model.families.values()
    if sum(len(each.entries) ** 2 for each in families) > _LOCAL_FACTS * (coordinates or 1):
        return
    keys = [key for key in chart.every_key() if not key[0].startswith("roots")]
    reduction, rng = Reduction(chart, keys, objective, None, 0, for_proof=False), np.random.default_rng(0)
    # A coordinate is one number, so there the rank is 1, and other starts take the place of other ranks.
    starts = [(1, 0.01), (1, 0.3), (1, 1), (1, 1)] if coordinates else [(1, 0.01), (2, 0.01), (3, 0.01)]
    for rank, noise in starts:
        if len(reduction.kept) * rank + len(reduction.sdp.c) > _LOCAL_UNKNOWNS:
            return
        effort.tick(f"looking for a counterexample in {coordinates or rank} dimensions")
        start = _factor(chart, best.gram, rank)[reduction.kept]
        part, values = _climb(reduction.sdp, start + noise * rng.normal(size=start.shape) / np.sqrt(start.size))
        factor = np.zeros((len(chart.vectors), rank))
        factor[reduction.kept] = part
        yield factor, reduction.lift(Iterate(part @ part.T, values, values, 0, 0, 0))[1]


def _climb(sdp: SDP, start: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The unknowns are a factor of G, then F, then the margin."""
    size, bounded = start.size, np.append(~sdp.equality, True)

    def rows(z: FloatArray) -> FloatArray:
        factor, values = z[:size].reshape(start.shape), z[size:-1]
        gram = factor @ factor.T
        facts, objective = sdp.apply(gram) + sdp.B @ values - sdp.floor, (sdp.C * gram).sum() + sdp.c @ values
        return np.append(facts, objective) - bounded * z[-1]

    def slopes(z: FloatArray) -> FloatArray:
        factor = z[:size].reshape(start.shape)
        terms = sum(a[:, :, None] * (b @ factor)[:, None, :] for a, b in ((sdp.left, sdp.right), (sdp.right, sdp.left)))
        by_factor = np.vstack([sdp.owner @ np.reshape(terms, (-1, size)), 2 * (sdp.C @ factor).ravel()])
        return np.hstack([by_factor, np.vstack([sdp.B, sdp.c]), -1.0 * bounded[:, None]])

    constraints = [
        {"type": kind, "fun": lambda z, some=some: rows(z)[some], "jac": lambda z, some=some: slopes(z)[some]}
        for kind, some in (("ineq", bounded), ("eq", ~bounded))
    ]
    first = np.concatenate([start.ravel(), np.zeros(len(sdp.c) + 1)])
    downhill = -np.eye(len(first))[-1]
    options = {"maxiter": 80, "ftol": 1e-13}
    with np.errstate(all="ignore"):
        z = minimize(
            lambda z: -z[-1], first, jac=lambda z: downhill, method="SLSQP", constraints=constraints, options=options
        ).x
    return z[:size].reshape(start.shape), z[size:-1]


def _rounded(chart: Chart, objective: Row, factor: FloatArray, values: FloatArray) -> Iterator[Placement]:
    if not _is_inside(chart, objective, factor, values):
        return
    factor, values = _normalised(chart, factor, values)
    lengths = (chart.blocks == LENGTHS)[:, None]
    for places in _PLACES if np.isfinite(factor).all() else ():
        if _is_inside(chart, objective, np.where(lengths, factor, factor.round(places)), values.round(places + 1)):
            columns = [[decimal(each, places) for each in column] for column in factor.T]
            yield _placed(chart, columns, [decimal(each, places + 1) for each in values])


def _is_inside(chart: Chart, objective: Row, factor: FloatArray, values: FloatArray) -> bool:
    gram = factor @ factor.T
    singles = (chart.row((name, ())) for name, fact in chart.model.facts.items() if not fact.equality)
    if not objective.at(gram, values) > 0 or any(row.at(gram, values) < 0 for row in singles):
        return False
    return all(name.startswith("roots") for name, _ in chart.below(1e-15, gram, values))


def _factor(chart: Chart, gram: FloatArray, rank: int) -> FloatArray:
    """Its leading eigenvectors, in each block."""
    factor = np.zeros((len(gram), rank))
    for block in set(chart.blocks.tolist()):
        spectrum, directions = np.linalg.eigh(gram[np.ix_(*[chart.blocks == block] * 2)])
        leading = (directions * np.sqrt(np.maximum(spectrum, 0)))[:, ::-1][:, :rank]
        factor[chart.blocks == block, : leading.shape[1]] = leading
    return factor


def _normalised(chart: Chart, factor: FloatArray, values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Turned so that the first points lie along the first axes, and scaled so that 1, or else the first point, is 1."""
    roles = np.array([chart.model.axes[axis].role for axis in chart.vectors])
    order = [
        at for role in ("point", "gradient") for at in np.flatnonzero(roles == role) if abs(factor[at]).max() > 1e-5
    ]
    if not order:
        return factor, values
    turn, triangle = la.qr(factor[order].T)
    turned = factor @ turn * (-1 if triangle[0, 0] > 0 else 1)
    unit = np.linalg.norm(factor[chart.place[UNIT]])
    size = unit if chart.has_constants else abs(triangle[0, 0])
    with np.errstate(all="ignore"):
        turned[roles == "root"] = factor[roles == "root"] * (np.sign(factor[chart.place[UNIT], 0]) or 1)
        return turned / size, values / size**2


def _roots(chart: Chart, line: list[fmpq]) -> Vector:
    return Vector(
        {a: c * chart.units[a] for a, c in zip(chart.vectors, line, strict=True) if a[0] == LENGTHS and a != UNIT}
    )


def _placed(chart: Chart, columns: list[list[fmpq]], values: list[fmpq]) -> Placement:
    def in_units(axes: list[tuple[int, int]], numbers: list[fmpq]) -> Vector:
        return Vector({a: c * chart.units[a] for a, c in zip(axes, numbers, strict=False) if c and a[0] != LENGTHS})

    return Placement([in_units(chart.vectors, each) for each in columns], in_units(chart.values, values))
