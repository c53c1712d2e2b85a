"""A plot of true worst cases against a parameter, beside their bounds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import sympy as sp
from matplotlib.axes import Axes

from boundkit.errors import InputError
from boundkit.notation import operators as op
from boundkit.notation.printing import text
from boundkit.proving.proof import spelled
from boundkit.proving.sized.worst import WorstCase
from boundkit.report.plots import labels, scales
from boundkit.report.plots.losses import plot_losses
from boundkit.report.plots.style import Picture, finish
from boundkit.trusted.sized.setting import Setting, measures
from boundkit.trusted.values import read_at
from boundkit.witnesses.witness import Witness

Cases = Sequence[WorstCase]
_WIDE = 10  # worst cases that span this factor have a logarithmic axis


def plot_worst(found: Cases | Sequence[Cases] | Mapping[str, Cases] | WorstCase | Witness) -> Picture:
    """Of several worst cases, their values beside the bound. Of one, or of its witness, the loss that attains it.

    Each theorem among the cases has its own lines. A dict gives their names in the legend.
    """
    if isinstance(found, Mapping):
        return _beside_the_bounds({str(name): _listed(cases) for name, cases in found.items()})
    if not isinstance(found, Sequence):
        return plot_losses(found.witness if isinstance(found, WorstCase) else found)
    if len(found) == 1 and not isinstance(found[0], Sequence):
        return plot_worst(found[0])
    cases = [case for each in found for case in _listed(each if isinstance(each, Sequence) else [each])]
    theorems = [
        case.theorem for place, case in enumerate(cases) if all(case.theorem != c.theorem for c in cases[:place])
    ]
    groups = ([case for case in cases if case.theorem == each] for each in theorems)
    return _beside_the_bounds(dict(zip(labels.distinct_names(theorems), groups, strict=True)))


def _listed(cases: Cases) -> Cases:
    if not (isinstance(cases, Sequence) and cases and all(isinstance(each, WorstCase) for each in cases)):
        raise InputError("There is nothing to plot: that takes the results of worst_case.")
    return cases


def _beside_the_bounds(groups: Mapping[str, Cases]) -> Picture:
    varying = {
        key for cases in groups.values() for each in cases for key in each.at if each.at[key] != cases[0].at.get(key)
    }
    name = next(iter(varying), "")
    for cases in groups.values() or [[]]:
        if len(varying) != 1 or any(
            each.theorem != cases[0].theorem or isinstance(each.at.get(name, []), list) for each in cases
        ):
            raise InputError("A plot takes worst cases that, for each theorem, differ in one number.")
    theorems = [cases[0].theorem for cases in groups.values()]
    # A bound is a number times a unit, such as a squared distance. With no common unit, ratios are drawn.
    units = {_unit(each.rhs) for each in theorems}
    unit = units.pop()
    as_ratios = bool(units) or name in {each.name for each in unit.free_symbols}

    picture = Picture(6.4, 4.6)
    axes, alone = picture.subplots(), len(groups) == 1
    for place, (label, cases) in enumerate(groups.items()):
        _draw(
            axes, cases, name, None if as_ratios else unit, None if alone else (labels.plain(label), f"C{place % 10}")
        )
    measured = labels.shared([(each.lhs / unit, each) for each in theorems])
    quantity = "left side / bound" if as_ratios else measured or "left side"
    x = np.concatenate([np.array(line.get_xdata(), dtype=float) for line in axes.lines])
    finish(axes, labels.parameter(name, theorems), quantity, scales.is_geometric(x), bool((x % 1 == 0).all()), _WIDE)
    if axes.get_yscale() == "linear":
        axes.set_ylim(bottom=min(0, axes.dataLim.ymin))

    notes = [] if alone else ["Dashed: the bound. Solid: the worst case, proved from above. Dots: attained by a loss."]
    notes += [f"In units of {text(unit)}."] * (not (as_ratios or measured) and unit != 1)
    held = {
        label: spelled({key: at for key, at in cases[0].at.items() if key != name}) for label, cases in groups.items()
    }
    notes += {*held.values()} if len({*held.values()}) == 1 else [f"{label}: {at}" for label, at in held.items()]
    picture.caption(f"{theorems[0].id}: the true worst case" if alone else "", filter(None, notes))
    return picture


def _unit(bound: sp.Expr) -> sp.Expr:
    return sp.Mul(*filter(measures, sp.Mul.make_args(op.unnamed(bound))))


def _draw(axes: Axes, cases: Cases, name: str, unit: sp.Expr | None, one_of_several: tuple[str, str] | None) -> None:
    theorem, cases = cases[0].theorem, sorted(cases, key=lambda each: float(sp.sympify(each.at[name])))
    x = [float(sp.sympify(each.at[name])) for each in cases]
    number = sp.S.One if unit is None else op.unnamed(theorem.rhs) / unit
    bound = np.array([float(Setting(theorem, read_at(theorem, each.at)).number(number)) for each in cases])
    low, high = (bound * [float(getattr(each, end)) for each in cases] for end in ("low", "high"))
    names, colours = ("the bound", "worst case: proved from above", "attained by a loss"), ("black", "C0", "C1")
    if one_of_several:
        label, colour = one_of_several
        names, colours = ("", label, ""), ("black" if unit is None else colour, colour, colour)
    lines = (bound, "--"), (np.where(np.isfinite(high), high, np.nan), "-"), (np.where(low > 0, low, np.nan), "o")
    for (y, style), label, colour in zip(lines, names, colours, strict=True):
        axes.plot(x, y, style, color=colour, markersize=4, label=label)
