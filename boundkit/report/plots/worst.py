"""Plots of the true worst case: against a parameter, and as the loss that attains it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import sympy as sp
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from boundkit.arithmetic.arrays import FloatArray
from boundkit.arithmetic.exact import precision
from boundkit.errors import InputError
from boundkit.notation import operators as op
from boundkit.notation.printing import text
from boundkit.proving.proof import spelled
from boundkit.proving.sized.worst import WorstCase
from boundkit.report.plots.style import Picture
from boundkit.trusted.sized.setting import Setting, measures
from boundkit.trusted.values import read_at
from boundkit.witnesses.pointwise.membership import sufficient_class
from boundkit.witnesses.pointwise.tables import Table
from boundkit.witnesses.pointwise.witness import PointwiseWitness
from boundkit.witnesses.witness import Witness

_PANELS = 4  # of a counterexample in two dimensions


def plot_worst(found: Sequence[WorstCase] | WorstCase | Witness) -> Picture:
    """Of several worst cases, their values beside the bound. Of one, or of its witness, the loss that attains it."""
    if isinstance(found, Sequence) and len(found) > 1 and all(isinstance(each, WorstCase) for each in found):
        return _beside_the_bound(found)
    one = found[0] if isinstance(found, Sequence) and found else found
    witness = one.witness if isinstance(one, WorstCase) else one
    if not isinstance(witness, PointwiseWitness) or witness.result.engine is None:
        raise InputError("There is nothing to plot: that takes worst cases, or a witness that is given by tables.")
    if witness.problem.d > 2:
        raise InputError(f"The loss has {witness.problem.d} dimensions, and a plot at most 2.")
    return _losses(witness)


def _beside_the_bound(cases: Sequence[WorstCase]) -> Picture:
    theorem, first = cases[0].theorem, cases[0].at
    varying = [name for name in first if any(each.at.get(name) != first[name] for each in cases)]
    if len(varying) != 1 or any(each.theorem != theorem or isinstance(each.at[varying[0]], list) for each in cases):
        raise InputError("A plot takes worst cases of one theorem that differ in one number.")
    (name,) = varying
    x = np.array([float(sp.sympify(each.at[name])) for each in cases])
    # The bound is a number times a unit, such as the squared distance, if that unit is the same throughout.
    factors = sp.Mul.make_args(op.unnamed(theorem.rhs))
    unit, number = (sp.Mul(*(each for each in factors if measures(each) == kind)) for kind in (True, False))
    if name in {each.name for each in unit.free_symbols}:
        unit, number = theorem.rhs, sp.S.One
    bound = np.array([float(Setting(theorem, read_at(theorem, each.at)).number(number)) for each in cases])
    low, high = (bound * [float(getattr(each, end)) for each in cases] for end in ("low", "high"))
    picture = Picture(6.4, 4.4)
    axes = picture.subplots()
    axes.plot(x, bound, "--", color="black", label="the bound")
    axes.plot(x, np.where(np.isfinite(high), high, np.nan), color="C0", label="worst case: proved from above")
    axes.plot(x, np.where(low > 0, low, np.nan), "o", color="C1", markersize=4, label="attained by a loss")
    shown = np.concatenate([bound, high[np.isfinite(high)], low[low > 0]])
    if shown.min() > 0 and shown.max() > 10 * shown.min():
        axes.set_yscale("log")
    else:
        axes.set_ylim(bottom=min(0, shown.min()))
    axes.xaxis.set_major_locator(MaxNLocator(integer=bool((x % 1 == 0).all())))
    axes.set_xlabel(name)
    axes.set_ylabel("lhs/rhs" if unit is theorem.rhs and number == 1 else "lhs", parse_math=False)
    axes.legend()
    notes = [f"In units of {text(unit)}."] * (unit != 1 and unit is not theorem.rhs)
    held = spelled({key: value for key, value in first.items() if key != name})
    picture.caption(f"{theorem.id}: the true worst case", [*notes, *[held] * bool(held)])
    return picture


def _losses(witness: PointwiseWitness) -> Picture:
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
    axes.set_xlabel("w")


def _contours(axes: Axes, name: str, table: Table, grid: FloatArray, values: FloatArray) -> None:
    axes.clabel(axes.contour(grid[..., 0], grid[..., 1], values, 9, linewidths=0.7), fontsize="x-small")
    axes.plot(*np.array([knot.x for knot in table], dtype=float).T, ".", color="grey", label="given points")
    axes.set(title=name, aspect="equal")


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
