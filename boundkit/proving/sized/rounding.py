"""From a solver's multipliers to fractions with which everything cancels that must."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import TypeAlias

import numpy as np
import scipy.linalg as la
from flint import fmpq, fmpq_mat

from boundkit.arithmetic.arrays import FloatArray
from boundkit.arithmetic.exact import Number
from boundkit.proving.sized.chart import UNIT, Chart, Key, Row, decimal, simplest
from boundkit.proving.sized.relaxation import Solution
from boundkit.trusted.sized.check import Multiplier
from boundkit.trusted.sized.forms import VALUES, ZERO, Form, Vector
from boundkit.trusted.sized.model import POSITIVE

Column: TypeAlias = Mapping[tuple[int, ...], Number]  # the coefficient of one unknown in each equation


def with_slack(chart: Chart, goal: Form, row: Row, solution: Solution, strict: bool) -> Iterator[list[Multiplier]]:
    """Where the remainder is definite, any nearby multipliers do. `row` is the goal, negated."""
    room, weights = -solution.iterate.bound, solution.iterate.weights[1:]
    spare = []
    if strict:
        if chart.place[UNIT] not in solution.reduction.kept:
            return
        spare = [Multiplier(POSITIVE, (), simplest(room / 2, room / 4) * row.scale)]
    fewest = math.ceil(-math.log10(room / math.sqrt(len(weights) + 1))) + 1
    face = _Face(chart, goal, row, solution, [])
    for support in _supports(solution):
        for found in face.near(support, sorted({min(fewest, 17), 17})):
            yield [*found, *spare]


def tight(chart: Chart, goal: Form, row: Row, solution: Solution, known: list[Vector]) -> Iterator[list[Multiplier]]:
    """With no slack, the remainder vanishes on every worst case: those that are `known`, or else the solver's."""
    supports = _supports(solution)[::-1]
    for kernel in chain([known] if known else [], _ranges(chart, solution)):
        face = _Face(chart, goal, row, solution, kernel)
        for support in supports:
            yield from face.near(support, (3, 13))


def _supports(solution: Solution) -> list[tuple[int, ...]]:
    """Guesses at the facts whose multiplier is not 0, the largest first."""
    sdp, at = solution.reduction.sdp, solution.iterate
    slack, weights = abs(sdp.apply(at.gram) + sdp.B @ at.values - sdp.floor)[1:], at.weights[1:]
    guesses = (np.flatnonzero(sdp.equality[1:] | (weights > cut * slack)) for cut in (0, 1e-3, 1e3, 1))
    return list(dict.fromkeys(tuple(each.tolist()) for each in guesses))


def _ranges(chart: Chart, solution: Solution) -> Iterator[list[Vector]]:
    """Bases in small fractions for the range of G, at the ranks where its spectrum has the widest gaps."""
    spectrum, directions = np.linalg.eigh(solution.iterate.gram)
    axes, seen = [chart.vectors[at] for at in solution.reduction.kept], []
    if not axes:
        yield []
        return
    logs = np.log(np.maximum([*spectrum[::-1], 1e-9 * spectrum[-1]], 1e-14))
    for rank in np.argsort(np.diff(logs))[:2] + 1:
        basis = directions[:, -rank:]
        basis = basis @ la.inv(basis[la.qr(basis.T, pivoting=True)[2][:rank]])
        for tolerance in (1e-4, 1e-6, 1e-8):
            rounded = [[simplest(each, tolerance) for each in column] for column in basis.T]
            if rounded not in seen:
                seen.append(rounded)
                yield [
                    Vector({a: c * chart.units[a] for a, c in zip(axes, each, strict=True) if c}) for each in rounded
                ]


class _Face:
    """The multipliers for which the values cancel, and the remainder vanishes on a kernel."""

    def __init__(self, chart: Chart, goal: Form, row: Row, solution: Solution, kernel: list[Vector]) -> None:
        self._chart, self._goal, self._row, self._solution = chart, goal, row, solution
        flat = [chart.vectors[at] for at in solution.reduction.crossed]
        self._kernel = [each.along(block) for each in kernel for block in {axis[0] for axis in each.parts}]
        self._kernel += [Vector({axis: chart.units[axis]}) for axis in flat]
        self._columns: dict[Key, Column] = {}
        basis = np.zeros((len(chart.vectors), len(self._kernel)))
        for at, each in enumerate(self._kernel):
            basis[[chart.place[axis] for axis in each.parts], at] = [c / chart.units[a] for a, c in each.parts.items()]
        self._floats = np.array(
            [
                [*each.values, *(each.left.T @ (each.right @ basis) + each.right.T @ (each.left @ basis)).ravel()]
                for each in (row, *map(chart.row, solution.reduction.keys))
            ]
        )

    def near(self, support: Sequence[int], precisions: Sequence[int]) -> Iterator[list[Multiplier]]:
        """On the support, and near to the solver's, of which most are rounded to so many places."""
        chart, scale = self._chart, self._row.scale
        keys = [self._solution.reduction.keys[at] for at in support]
        rows, near = [*map(chart.row, keys)], self._solution.iterate.weights[1:][list(support)]
        free = np.array([each.equality for each in rows], dtype=float)
        if self._kernel:  # floats can tell quickly that there are none
            system = self._floats[1:][list(support)].T
            room = abs(near) + free
            step = la.lstsq(system * room, -self._floats[0] - system @ near, cond=1e-12, lapack_driver="gelsy")[0]
            near = near + room * step
            if abs(system @ near + self._floats[0]).max() > 1e-10 or not self._passes(support, near, free, 1e-10):
                return
        for key, each in zip(keys, rows, strict=True):
            if key not in self._columns:
                self._columns[key] = _equations(chart, chart.fact(key).form, each.scale, self._kernel)
        columns, target = [self._columns[key] for key in keys], _equations(chart, self._goal, scale, self._kernel)
        for places in precisions:
            if (solved := _with_blanks(columns, target, near, places, free)) is None:
                return
            floats = np.array(
                [guess if exact is None else float(exact) for exact, guess in zip(solved, near, strict=True)]
            )
            if self._passes(support, floats, free, 1e-13) and ((floats >= 0) | (free > 0)).all():
                weights = (
                    None if weight is None else weight * scale / each.scale
                    for weight, each in zip(solved, rows, strict=True)
                )
                yield [Multiplier(*key, weight) for key, weight in zip(keys, weights, strict=True) if weight != 0]

    def _passes(self, support: Sequence[int], near: FloatArray, free: FloatArray, tolerance: float) -> bool:
        weights, sdp = np.zeros(len(self._solution.iterate.weights)), self._solution.reduction.sdp
        weights[1:][list(support)] = near
        lowest = min(np.linalg.eigvalsh(-sdp.C - sdp.adjoint(weights)).min(initial=0), near[free == 0].min(initial=0))
        return bool(lowest >= -tolerance * max(1, abs(near).max(initial=0)))


def _equations(chart: Chart, form: Form, scale: fmpq, kernel: list[Vector]) -> Column:
    """The form's coefficients of the values, and its matrix times each vector of the kernel."""
    found: dict[tuple[int, ...], Number] = {
        axis: c * chart.units[axis] / scale for axis, c in form.values.parts.items()
    }
    for number, direction in enumerate(kernel):
        terms = (a * (c / scale * pairing(b, direction)) for c, u, v in form.products for a, b in ((u, v), (v, u)))
        image = sum(terms, ZERO).along(next(iter(direction.parts))[0])
        found |= {(number, *axis): c * chart.units[axis] for axis, c in image.parts.items()}
    return found


def pairing(u: Vector, v: Vector) -> Number:
    """The sum of the products of their coefficients."""
    short, long = sorted((u.parts, v.parts), key=len)
    return sum((c * long[axis] for axis, c in short.items() if axis in long), fmpq(0))


def _with_blanks(
    columns: Sequence[Column], target: Column, near: FloatArray, places: int, free: FloatArray
) -> list[fmpq | None] | None:
    """As `solve_near`. Where values have irrational coefficients, the checker solves for the weights that are None.

    Those must be of facts that take no part in the other equations, which no ball could meet exactly.
    """
    if _is_rational([*columns, target]):
        found = solve_near(columns, target, near, places, free)
        return None if found is None else [*found]
    apart = [at for at, column in enumerate(columns) if all(name[0] == VALUES for name in column)]
    left = {name for at in apart for name in columns[at]}
    *others, rest = ({name: c for name, c in each.items() if name not in left} for each in (*columns, target))
    if (weights := solve_near(others, rest, near, places, free)) is None:
        return None
    blanks = {apart[at] for at in _pivots([columns[at] for at in apart], (abs(near) + free)[apart])}
    return [None if at in blanks else weight for at, weight in enumerate(weights)]


def solve_near(
    columns: Sequence[Column], target: Column, near: FloatArray, places: int, free: FloatArray
) -> list[fmpq] | None:
    """Weights that sum the columns to the target, or None. They are `near`, rounded, and the largest or `free` ones
    then make up the difference."""
    if not _is_rational([*columns, target]):
        return None
    weights, rest = [decimal(each, places) for each in near], dict(target)
    for column, weight in zip(columns, weights, strict=True):
        for name, c in column.items():
            rest[name] = rest.get(name, 0) - c * weight
    order, lines = _pivots(columns, abs(near) + free), {name: at for at, name in enumerate(rest)}
    system = fmpq_mat(len(lines), len(order) + 1)
    for at, column in enumerate([*(columns[each] for each in order), rest]):
        for name, c in column.items():
            system[lines[name], at] = c
    (reduced, rank), lead = system.rref(), 0
    for line in range(rank):
        while not reduced[line, lead]:
            lead += 1
        if lead == len(order):
            return None
        weights[order[lead]] += reduced[line, len(order)]
    return weights


def _pivots(columns: Sequence[Column], sizes: FloatArray) -> list[int]:
    """As many columns as there are equations: independent ones first, and of those the ones with large sizes."""
    lines = {name: at for at, name in enumerate(dict.fromkeys(name for each in columns for name in each))}
    floats = np.zeros((len(lines), len(columns)))
    for at, column in enumerate(columns):
        floats[[lines[name] for name in column], at] = [*map(float, column.values())]
    return la.qr(floats * (sizes + 1e-30), mode="r", pivoting=True)[1][: len(lines)].tolist() if lines else []


def _is_rational(columns: Sequence[Column]) -> bool:
    return all(isinstance(c, fmpq) for each in columns for c in each.values())
