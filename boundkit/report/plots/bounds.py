"""A plot of bounds against a parameter."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import sympy as sp
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from boundkit import limits
from boundkit.arithmetic.arrays import BoolArray, FloatArray
from boundkit.binding.values import read_sweep
from boundkit.calculus.bound import Bound
from boundkit.calculus.evaluate import admit, value_of
from boundkit.errors import ConditionError, InputError
from boundkit.notation.printing.numbers import shown
from boundkit.problems.data.arrays import Real, Reals
from boundkit.problems.problem import Problem
from boundkit.report.plots import labels, scales, sides
from boundkit.report.plots.style import LINES, Picture, finish
from boundkit.statements.theorem import Theorem

_SMOOTH = 50  # points of a line that is spaced here


def plot_bound(
    theorem: labels.Several,
    name: str,
    grid: Reals,
    /,
    problem: Problem | None = None,
    *,
    log: bool | None = None,
    **values: Real | Reals,
) -> Figure:
    """The bound as the parameter `name` takes the values of `grid`. The other arguments are those of `evaluate`.

    `theorem` may be a list, or a dict from names for the legend. The axis is logarithmic if the grid is so spaced;
    `log=True` spaces the points so between the grid's ends. A line stops where a condition fails, and a note says why.
    """
    theorems = labels.named(theorem)
    values.pop("digits", None)  # `evaluate` takes it, and a plot is of floats
    if not isinstance(name, str):
        raise InputError(f'The axis of a plot is the name of a parameter, such as "eta", not {name!r:.60}.')
    if name in values:
        raise InputError(f"{name} is the axis of the plot. Leave {name}= out.")
    whole = any(name in each.parameters and each.parameters[name].is_integer for each in theorems.values())
    places = _places(name, grid, bool(log), whole)
    lines = {
        label: _line(each, [*theorems.values()], problem, values, name, places) for label, each in theorems.items()
    }
    if all(len(failures) == len(places) for _, failures in lines.values()):
        raise next(iter(lines.values()))[1][0]

    picture = Picture(7, 5)
    axes, x, alone = picture.subplots(), np.array(places, dtype=float), len(theorems) == 1
    log = scales.is_geometric(x) if log is None else log
    title, notes = labels.title_and_warnings(theorems)
    notes += [] if problem is None else [f"{problem}."]
    if values:
        held = (f"{key} = {value if isinstance(value, str) else shown(value)}" for key, value in values.items())
        notes.append(f"{', '.join(held)}.")
    for place, (label, (bounds, failures)) in enumerate(lines.items()):
        legend = sides.bound_label(theorems[label]) if alone else labels.plain(label)
        axes.plot(x, bounds, linestyle=LINES[place % len(LINES)], marker=".", markersize=3, label=legend)
        notes += map(str, failures[:1])
        if failures and alone:
            _shade(axes, x, np.isnan(bounds), log)
    kinds = {sides.bound_label(each) for each in theorems.values()}
    quantity = labels.shared([(getattr(each, sides.measured_side(each)), each) for each in theorems.values()])
    kind = kinds.pop() if len(kinds) == 1 else "bound"
    finish(axes, labels.parameter(name, theorems.values()), f"{kind} on {quantity}" if quantity else kind, log, whole)
    picture.caption(title, notes)
    return picture


def _line(
    theorem: Theorem,
    among: Sequence[Theorem],
    problem: Problem | None,
    values: Mapping[str, Real | Reals],
    name: str,
    places: Sequence[float],
) -> tuple[list[float], list[ConditionError]]:
    """The bound at each place, and the failures of its conditions."""

    def bound(statement: Theorem, given: Mapping[str, Real | Reals], on: Problem | None = None) -> Bound:
        return Bound(statement, on, given, side=statement.lhs if sides.bounds_from_below(statement) else None)

    heights, failures = [], []
    for place in places:
        own = sides.own_values(theorem, among, {**values, name: place}, lambda each: bound(each, {}).symbols)
        try:
            admit(there := bound(theorem, own, problem))
            heights.append(_number(value_of(there, there.formula)))
        except ConditionError as error:
            heights.append(math.nan)
            failures.append(error)
    return heights, failures


def _shade(axes: Axes, x: FloatArray, outside: BoolArray, log: bool) -> None:
    """Shade each place where a condition fails, halfway to its neighbours."""
    halfway = np.sqrt(x[:-1]) * np.sqrt(x[1:]) if log else (x[:-1] + x[1:]) / 2
    edges = np.concatenate([x[:1], np.repeat(halfway, 2), x[-1:]])
    across = axes.get_xaxis_transform()
    axes.fill_between(
        edges, 0, 1, where=np.repeat(outside, 2).tolist(), color="0.9", transform=across, label="a condition fails"
    )


def _places(name: str, grid: Reals, log: bool, whole: bool) -> list[float]:
    numbers = read_sweep(name, grid, {})
    if np.ndim(numbers) != 1 or len(numbers) < 2:
        raise InputError(f"The grid of {name} is a list of at least two numbers, such as numpy.linspace(0.01, 1, 50).")
    limits.require("The number of points", len(numbers), limits.PLOT_POINTS)
    places = sorted(numbers.tolist())
    if log and places[0] <= 0:
        raise InputError(f"A logarithmic axis needs positive values, and the grid of {name} has {places[0]}.")
    return scales.geometrically(places[0], places[-1], max(len(places), _SMOOTH), whole) if log else places


def _number(bound: float | FloatArray | sp.Expr) -> float:
    if np.ndim(bound):
        raise InputError("A plot varies one parameter. Give each of the others one value.")
    if missing := sorted(map(str, getattr(bound, "free_symbols", ()))):
        raise InputError(f"For a plot, every name needs a value. Give {', '.join(missing)}.")
    return float(bound)
