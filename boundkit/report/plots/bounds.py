"""Plots for any theorem: its two sides along a run, and its bound against a parameter."""

import math
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from typing import TypedDict, Unpack

import numpy as np
import sympy as sp
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from boundkit import limits
from boundkit.arithmetic.arrays import BoolArray, FloatArray
from boundkit.binding.values import read_sweep
from boundkit.calculus.evaluate import evaluate
from boundkit.checking.check import check, require_count
from boundkit.checking.result import Result, brief
from boundkit.errors import ConditionError, InputError
from boundkit.notation.operators import Scalar
from boundkit.notation.printing import text
from boundkit.notation.printing.numbers import shown
from boundkit.notation.structure import moves
from boundkit.problems.data.arrays import Real, Reals
from boundkit.problems.problem import Problem
from boundkit.report.figures.measuring import evenly
from boundkit.report.plots.style import Picture, banded
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem

_WIDE = 100  # an axis whose values span this factor is logarithmic


class CheckOptions(TypedDict, total=False):
    sample: Sequence[int] | None
    ghost: Sequence[int] | None
    exact: bool | None
    runs: int | None
    seed: int
    workers: int | None
    executor: Executor | None


def plot_run(
    theorem: Theorem | str,
    problem: Problem,
    at: Mapping[str, Real | Reals] | None = None,
    points: int = 10,
    **options: Unpack[CheckOptions],
) -> Figure:
    """The measured quantity and its bound, in their 99% bands, at `points` values of t up to the one in `at`.

    Each point is one `check`, which takes `options`. What `at` leaves out is chosen for the last t, and then held.
    """
    statement = catalogue.theorem(theorem)
    if statement.claim is not None and "t" not in statement.parameters:
        raise InputError(f"{statement.id} does not depend on t, so it has no run to follow. Use plot_bound.")
    require_count("points", points, least=2)
    limits.require("The number of points", points, limits.PLOT_POINTS)
    last = check(statement, problem, at, **options)
    if last.verdict == "inapplicable":
        raise ConditionError(last.reason)
    held = {**(at or {}), **{name: last.at[name] for name in last.chosen}}
    times = evenly(_length(last), points).tolist()
    results = {t: check(statement, problem, {**held, "t": t}, **options) for t in times[:-1]} | {times[-1]: last}

    picture = Picture(7, 5)
    axes = picture.subplots()
    measured, bound = ("rhs", "lhs") if _bounds_from_below(statement) else ("lhs", "rhs")
    for side, label, line in ((bound, _bound_label(statement), ".--C1"), (measured, "measured", ".-C0")):
        found = (getattr(each, side) for each in results.values())
        value, low, high = np.array([(each.value, each.low, each.high) for each in found]).T
        banded(axes, times, value, low, high, label, line)
    if broken := {t: getattr(each, measured).value for t, each in results.items() if each.verdict == "violated"}:
        axes.plot([*broken], [*broken.values()], "x", color="red", markersize=9, label="violated")
    _finish(axes, "t")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    values = ", ".join(f"{name} = {brief(value)}" for name, value in last.at.items())
    notes = [
        f"Measured: {text(getattr(statement, measured))}.",
        f"{last.problem}. At the end, {values}.",
        *_remarks(results),
    ]
    return _captioned(picture, statement, notes)


def plot_bound(
    theorem: Theorem | str, name: str, grid: Reals, /, problem: Problem | None = None, **values: Real | Reals
) -> Figure:
    """The bound as the parameter `name` takes the values of `grid`. The other arguments are those of `evaluate`.

    The line stops where a condition fails, and a note names the condition.
    """
    statement = catalogue.theorem(theorem)
    values.pop("digits", None)  # a plot is of floats
    if not isinstance(name, str):
        raise InputError(f'The axis of a plot is the name of a parameter, such as "eta", not {name!r:.60}.')
    if name in values:
        raise InputError(f"{name} is the axis of the plot. Leave {name}= out.")
    # `evaluate` gives the larger side.
    drawn = statement.replace(claim=statement.rhs <= statement.lhs) if _bounds_from_below(statement) else statement
    places, bounds, failures = _places(name, grid), [], []
    for place in places:
        try:
            bounds.append(_number(evaluate(drawn, problem, digits=None, **{name: place}, **values)))
        except ConditionError as error:
            bounds.append(math.nan)
            failures.append(error)
    if len(failures) == len(places):
        raise failures[0]

    picture = Picture(7, 5)
    axes = picture.subplots()
    x, outside = np.array(places, dtype=float), np.isnan(bounds)
    axes.set_xscale(_scale(x))
    axes.plot(x, bounds, marker=".", markersize=4, label=_bound_label(statement))
    notes = [] if problem is None else [f"{problem}."]
    if values:
        held = (f"{key} = {value if isinstance(value, str) else shown(value)}" for key, value in values.items())
        notes.append(f"{', '.join(held)}.")
    if failures:
        _shade(axes, x, outside)
        notes.append(str(failures[0]))
    _finish(axes, name)
    return _captioned(picture, statement, notes)


def _bounds_from_below(statement: Theorem) -> bool:
    """Whether the larger side is the measured one: it alone is measured, or both are and the claim starts with it."""
    if statement.claim is None:
        return False
    smaller, larger = ((moves(side), side.has(Scalar)) for side in (statement.lhs, statement.rhs))
    return smaller < larger or (smaller == larger and ">" in statement.claim.rel_op)


def _bound_label(statement: Theorem) -> str:
    return "lower bound" if _bounds_from_below(statement) else "bound"


def _shade(axes: Axes, x: FloatArray, outside: BoolArray) -> None:
    """Shade each place where a condition fails, halfway to its neighbours."""
    halfway = np.sqrt(x[:-1]) * np.sqrt(x[1:]) if axes.get_xscale() == "log" else (x[:-1] + x[1:]) / 2
    edges = np.concatenate([x[:1], np.repeat(halfway, 2), x[-1:]])
    across = axes.get_xaxis_transform()
    axes.fill_between(
        edges, 0, 1, where=np.repeat(outside, 2).tolist(), color="0.9", transform=across, label="a condition fails"
    )


def _length(result: Result) -> int:
    if not isinstance(length := result.at.get("t"), int):
        raise InputError("A plot along the run needs its length as a number, as in at={'t': 100}.")
    return length


def _places(name: str, grid: Reals) -> list[float]:
    numbers = read_sweep(name, grid, {})
    if np.ndim(numbers) != 1 or len(numbers) < 2:
        raise InputError(f"The grid of {name} is a list of at least two numbers, such as numpy.linspace(0.01, 1, 50).")
    limits.require("The number of points", len(numbers), limits.PLOT_POINTS)
    return sorted(numbers.tolist())


def _number(bound: float | FloatArray | sp.Expr) -> float:
    if np.ndim(bound):
        raise InputError("A plot varies one parameter. Give each of the others one value.")
    if missing := sorted(map(str, getattr(bound, "free_symbols", ()))):
        raise InputError(f"For a plot, every name needs a value. Give {', '.join(missing)}.")
    return float(bound)


def _scale(values: FloatArray) -> str:
    finite = values[np.isfinite(values)]
    return "log" if finite.size and 0 < finite.min() <= finite.max() / _WIDE else "linear"


def _finish(axes: Axes, name: str) -> None:
    axes.set_yscale(_scale(np.concatenate([np.array(line.get_ydata(), dtype=float) for line in axes.lines])))
    axes.set_xlabel(name, parse_math=False)
    axes.grid(alpha=0.3)
    axes.legend(fontsize="small")


def _captioned(picture: Picture, statement: Theorem, notes: list[str]) -> Picture:
    """The picture under the statement's title, with a warning if that is false."""
    title = f"{statement.id}: {statement.title}" if statement.title else statement.id
    if statement.witness is not None:
        repair = catalogue.repair_of(statement)
        remedy = f" Its repair is {repair.id}." if repair else ""
        title, notes = (
            f"{title} (false as printed)",
            [f"A stored counterexample refutes {statement.id}.{remedy}", *notes],
        )
    picture.caption(title, notes)
    return picture


def _remarks(results: dict[int, Result]) -> list[str]:
    """How the points were found, and why any is missing or undecided."""
    sampled = any(each.runs for each in results.values())
    remarks = ["Bands are 99% intervals, for each t alone." if sampled else "The values are exact."]
    for verdict in ("inapplicable", "inconclusive"):
        if times := [t for t, each in results.items() if each.verdict == verdict]:
            first = times[0]
            remarks.append(f"{len(times)} of {len(results)} points {verdict}; at t = {first}: {results[first].reason}")
    return remarks
