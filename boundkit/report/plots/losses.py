"""A plot of the losses of a pointwise witness."""

from __future__ import annotations

import numpy as np
import sympy as sp
from matplotlib.axes import Axes

from boundkit.arithmetic.arrays import FloatArray
from boundkit.arithmetic.exact import precision
from boundkit.errors import InputError
from boundkit.proving.proof import spelled
from boundkit.report.plots import labels
from boundkit.report.plots.style import Picture
from boundkit.trusted.sized.setting import Setting
from boundkit.trusted.values import read_at
from boundkit.witnesses.pointwise.membership import sufficient_class
from boundkit.witnesses.pointwise.tables import Table
from boundkit.witnesses.pointwise.witness import PointwiseWitness
from boundkit.witnesses.witness import Witness

_PANELS = 4  # of a counterexample in two dimensions


def plot_losses(witness: Witness | None) -> Picture:
    if not isinstance(witness, PointwiseWitness) or witness.result.engine is None:
        raise InputError("There is nothing to plot: that takes worst cases, or a witness that is given by tables.")
    if witness.problem.d > 2:
        raise InputError(f"The loss has {witness.problem.d} dimensions, and a plot at most 2.")
    tables = witness.problem
    with precision():
        kind = sufficient_class(Setting(witness.theorem, read_at(witness.theorem, witness.at)))
    curvature = float(kind.mu or 0), None if kind.alpha is None else float(kind.alpha)
    functions = [
        (f"loss {at}" if tables.losses[1:] else "loss", each, *curvature) for at, each in enumerate(tables.losses, 1)
    ]
    functions += [("regulariser", tables.regulariser, 0.0, None)] if tables.regulariser else []
    points = np.array([tables.start, *(knot.x for _, table, *_ in functions for knot in table)], dtype=float)
    margin = np.ptp(points, axis=0).max() / 6 or 1
    sides = [
        np.linspace(low - margin, high + margin, 400 if tables.d == 1 else 60)
        for low, high in zip(points.min(0), points.max(0), strict=True)
    ]
    grid = np.stack(np.meshgrid(*sides), axis=-1)
    count = 1 if tables.d == 1 else min(len(functions), _PANELS)
    picture = Picture(6.4 if count == 1 else 3.4 * count + 0.6, 4.4)
    panels = picture.subplots(1, count, squeeze=False)[0]
    for at, (name, table, mu, alpha) in enumerate(functions if tables.d == 1 else functions[:count]):
        (_curve if tables.d == 1 else _contours)(
            panels[at % count], name, table, grid, _extended(table, mu, alpha, grid)
        )
    for axes in panels:
        _mark_run(axes, witness)
        _label(axes, witness)
    panels[0].legend(fontsize="small")
    ratio = "" if witness.result.ratio is None else f", lhs/rhs = {witness.result.ratio:.6g}"
    picture.caption(f"{witness.theorem.id}: {witness.result.verdict}{ratio}", [spelled(witness.result.at)])
    return picture


def _extended(table: Table, mu: float, alpha: float | None, grid: FloatArray) -> FloatArray:
    """In floats, one function of the class that has the table's values and gradients."""
    x, g, f = (np.array(column, dtype=float) for column in zip(*table, strict=True))
    slopes, values = g - mu * x, f - mu * (x * x).sum(axis=1) / 2  # of the convex f − μ‖x‖²/2
    conjugate = (slopes * x).sum(axis=1) - values
    if alpha is not None and alpha > mu:  # the conjugate is strongly convex: fill it in between the slopes
        steps = [
            np.linspace(low, high, 400 if len(slopes[0]) == 1 else 50)
            for low, high in zip(slopes.min(0), slopes.max(0), strict=True)
        ]
        between = np.vstack([slopes, np.stack(np.meshgrid(*steps), axis=-1).reshape(-1, len(steps))])
        change = between[:, None] - slopes
        conjugate = (conjugate + (change * x).sum(axis=2) + (change**2).sum(axis=2) / (2 * (alpha - mu))).max(axis=1)
        slopes = between
    return np.asarray((grid @ slopes.T - conjugate).max(axis=-1) + mu * (grid * grid).sum(axis=-1) / 2)


def _curve(axes: Axes, name: str, table: Table, grid: FloatArray, values: FloatArray) -> None:
    (line,) = axes.plot(grid[:, 0], values, label=name)
    axes.plot(
        [float(knot.x[0]) for knot in table],
        [float(knot.f) for knot in table],
        "o",
        color=line.get_color(),
        markersize=4,
    )


def _contours(axes: Axes, name: str, table: Table, grid: FloatArray, values: FloatArray) -> None:
    axes.clabel(axes.contour(grid[..., 0], grid[..., 1], values, 9, linewidths=0.7), fontsize="x-small")
    axes.plot(*np.array([knot.x for knot in table], dtype=float).T, ".", color="grey", label="given points")
    axes.set(title=name, aspect="equal")


def _label(axes: Axes, witness: PointwiseWitness) -> None:
    point = labels.formula(sp.Symbol("w"), witness.theorem.letters)
    if witness.problem.d == 1:
        axes.set(xlabel=point, ylabel="value")
    else:
        axes.set(xlabel=f"first coordinate of {point}", ylabel=f"second coordinate of {point}")


def _mark_run(axes: Axes, witness: PointwiseWitness) -> None:
    found = witness.exactly
    marks = [
        ("start", witness.problem.start, "s"),
        *(("minimiser", each, "*") for each in [*found.minimisers.values()][:1]),
    ]
    for label, point, marker in marks:
        if len(point) == 1:
            axes.axvline(
                float(point[0]), color="grey", linewidth=0.8, linestyle="--" if marker == "s" else ":", label=label
            )
        else:
            axes.plot(*map(float, point), marker, color="black", label=label)
    if witness.problem.d == 2 and found.path[1:]:
        axes.plot(*np.array(found.path, dtype=float).T, "-o", color="C3", markersize=3, label="the run")
