"""Draws one of the papers' figures from the numbers that are saved beside it."""

import numpy as np
from matplotlib.axes import Axes

from boundkit.report.figures.numbers import CurveNumbers, FigureNumbers, Spread
from boundkit.report.figures.papers import EXPERIMENTS
from boundkit.report.plots.style import Picture, banded


def draw(numbers: FigureNumbers) -> Picture:
    """A column for each panel. Under a panel with a bound stands the ratio to it."""
    experiment = EXPERIMENTS[numbers["figure"]]
    panels, axis = numbers["panels"], experiment.axis
    bounded = any("bound" in curve for panel in panels for curve in panel["curves"])
    picture = Picture(11, 6 if bounded else 4.2)
    one_problem = len({panel["problem"] for panel in panels}) == 1
    heights = [2, 1] if bounded else [1]
    grid = picture.subplots(
        len(heights),
        len(panels),
        sharex="col",
        sharey="row" if one_problem else False,
        height_ratios=heights,
        squeeze=False,
    )
    for panel, column in zip(panels, grid.T, strict=True):
        for curve in panel["curves"]:
            if bounded:
                _against_bound(column[0], column[1], panel[axis], curve)
            elif experiment.bands:
                _with_spread(column[0], panel[axis], curve["distance"], curve["label"])
            else:
                column[0].plot(panel[axis], curve["distance"]["mean"], label=curve["label"])
        column[0].set_title(f"{panel['title']}\nn = {panel['n']:,}", fontsize="medium")
        column[0].legend(fontsize="small")
        column[-1].set(xlabel=axis, xlim=(0, panel[axis][-1]))
        column[-1].locator_params(axis="x", nbins=5)
    for axes in grid.flat:
        axes.grid(alpha=0.3)
        if not bounded:
            axes.set_ylim(bottom=0)
    for axes, label in zip(
        grid[:, 0], ["squared distance", "measured / bound"] if bounded else ["distance"], strict=True
    ):
        axes.set_ylabel(label)
    note = (
        f"Mean{' ± one standard deviation' * experiment.bands} over {numbers['runs']:,} runs, seed {numbers['seed']}."
    )
    picture.caption(numbers["title"], [note + " Quick mode: smaller than the paper's experiment." * numbers["quick"]])
    return picture


def _with_spread(axes: Axes, x: list[float], spread: Spread, label: str) -> None:
    mean, deviation = np.array(spread["mean"]), np.array(spread["sd"])
    banded(axes, x, mean, mean - deviation, mean + deviation, label)


def _against_bound(above: Axes, below: Axes, x: list[float], curve: CurveNumbers) -> None:
    _with_spread(above, x, curve["squared_distance"], curve["label"])
    above.plot(x, curve["bound"], "--", label=f"bound of {curve['theorem']}")
    below.plot(x, curve["ratio"], color="black", label=f"{curve['ratio'][-1]:.2g} at the end")
    below.legend(fontsize="small")
    above.set_yscale("log")
