"""A plot of a claim's two sides along a run."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from typing import TypedDict, Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from boundkit import limits
from boundkit.checking.check import check, require_count
from boundkit.checking.result import Result
from boundkit.errors import ConditionError, InputError
from boundkit.notation.printing import text
from boundkit.notation.printing.numbers import brief
from boundkit.problems.data.arrays import Real, Reals
from boundkit.problems.problem import Problem
from boundkit.report.plots import labels, scales, sides
from boundkit.report.plots.style import Picture, banded, finish
from boundkit.statements.theorem import Theorem


class CheckOptions(TypedDict, total=False):
    sample: Sequence[int] | None
    ghost: Sequence[int] | None
    exact: bool | None
    runs: int | None
    seed: int
    workers: int | None
    executor: Executor | None


def plot_run(
    theorem: labels.Several,
    problem: Problem,
    at: Mapping[str, Real | Reals] | None = None,
    points: int = 10,
    *,
    log: bool = False,
    **options: Unpack[CheckOptions],
) -> Figure:
    """The measured quantity and its bound, in their 99% bands, at `points` values of t up to the one in `at`.

    `theorem` may be a list, or a dict from names for the legend. With `log`, t and its points are logarithmic.
    Each point is one `check`, which takes `options`. What `at` leaves out is chosen for the last t, and then held.
    """
    theorems = labels.named(theorem)
    require_count("points", points, least=2)
    limits.require("The number of points", points, limits.PLOT_POINTS)
    for each in theorems.values():
        if each.claim is not None and "t" not in each.parameters:
            raise InputError(f"{each.id} does not depend on t, so it has no run to follow. Use plot_bound.")
    runs = {}
    for name, each in theorems.items():
        own = sides.own_values(each, theorems.values(), at or {}, lambda one: one.parameters)
        runs[name] = _along(each, problem, own, points, log, options)

    picture = Picture(7, 5)
    axes, alone = picture.subplots(), len(theorems) == 1
    for place, (name, results) in enumerate(runs.items()):
        _draw(axes, theorems[name], results, "" if alone else f"{labels.plain(name)}: ", place if not alone else None)
    _mark_violations(axes, theorems, runs)
    measured = {name: getattr(each, sides.measured_side(each)) for name, each in theorems.items()}
    quantity = labels.shared([(measured[name], each) for name, each in theorems.items()])
    finish(axes, labels.parameter("t", theorems.values()), quantity or "measured quantity and bound", log, whole=True)

    title, notes = labels.title_and_warnings(theorems)
    for name, results in runs.items():
        last, lead = results[max(results)], "" if alone else f"{name}: "
        values = ", ".join(f"{key} = {brief(value)}" for key, value in last.at.items())
        notes += [] if quantity else [f"{lead}Measured: {text(measured[name])}."]
        notes += [f"{lead}At the end, {values}.", *(lead + each for each in _gaps(results))]
    sampled = any(each.runs for results in runs.values() for each in results.values())
    how = "Bands are 99% intervals, for each t alone." if sampled else "The values are exact."
    picture.caption(title, [*notes, f"{last.problem}. {how}"])
    return picture


def _along(
    theorem: Theorem, problem: Problem, at: Mapping[str, Real | Reals], points: int, log: bool, options: CheckOptions
) -> dict[int, Result]:
    last = check(theorem, problem, at, **options)
    if last.verdict == "inapplicable":
        raise ConditionError(last.reason)
    if not isinstance(length := last.at.get("t"), int):
        raise InputError("A plot along the run needs its length as a number, as in at={'t': 100}.")
    held = {**at, **{name: last.at[name] for name in last.chosen}}
    times = [*map(int, scales.geometrically(1, length, points, whole=True) if log else scales.evenly(length, points))]
    return {t: check(theorem, problem, {**held, "t": t}, **options) for t in times[:-1]} | {length: last}


def _draw(axes: Axes, theorem: Theorem, results: Mapping[int, Result], lead: str, colour: int | None) -> None:
    """The bound is dashed. One of several theorems has one colour for both sides."""
    measured = sides.measured_side(theorem)
    bound = "lhs" if measured == "rhs" else "rhs"
    for side, label, line, usual in ((bound, sides.bound_label(theorem), ".--", 1), (measured, "measured", ".-", 0)):
        found = (getattr(each, side) for each in results.values())
        value, low, high = np.array([(each.value, each.low, each.high) for each in found]).T
        banded(axes, [*results], value, low, high, lead + label, f"{line}C{usual if colour is None else colour % 10}")


def _mark_violations(axes: Axes, theorems: Mapping[str, Theorem], runs: Mapping[str, Mapping[int, Result]]) -> None:
    broken = [
        (t, getattr(each, sides.measured_side(theorems[name])).value)
        for name, results in runs.items()
        for t, each in results.items()
        if each.verdict == "violated"
    ]
    if broken:
        axes.plot(*np.transpose(broken), "x", color="red", markersize=9, label="violated")


def _gaps(results: Mapping[int, Result]) -> list[str]:
    """Why any point is missing or undecided."""
    remarks = []
    for verdict in ("inapplicable", "inconclusive"):
        if times := [t for t, each in results.items() if each.verdict == verdict]:
            first = times[0]
            remarks.append(f"{len(times)} of {len(results)} points {verdict}; at t = {first}: {results[first].reason}")
    return remarks
