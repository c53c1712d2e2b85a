"""`boundkit worst`."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from boundkit import limits
from boundkit.cli import common
from boundkit.errors import InputError
from boundkit.files import write_whole

if TYPE_CHECKING:
    from boundkit.proving.sized.worst import WorstCase


def command(
    theorem: common.TheoremName,
    values: Annotated[
        list[str] | None, typer.Argument(metavar="NAME=VALUE", help="Such as eta=1/2. One may be a range: t=1..20.")
    ] = None,
    seconds: Annotated[float, typer.Option("--seconds", metavar="N", help="How long to work at each size.")] = 60,
    plot: Annotated[
        Path | None, typer.Option("--plot", metavar="FILE", help="Draw the range, or the worst loss, as a .png.")
    ] = None,
    certificate: Annotated[
        Path | None, typer.Option("--certificate", metavar="FILE", help="Write the proof of the upper end here.")
    ] = None,
    witness: Annotated[
        Path | None, typer.Option("--witness", metavar="FILE", help="Write the loss that attains the lower end here.")
    ] = None,
    as_json: common.Json = False,
) -> None:
    """Bracket the largest lhs/rhs over every loss, start and dimension."""
    from boundkit.proving.sized.worst import require_reach, worst_case

    statement, at = common.theorem(theorem), common.values(values)
    name, sizes = _range(at)
    if name and (certificate or witness):
        raise InputError("--certificate and --witness are for one size, not for a range.")
    if plot is not None and plot.suffix.lower() != ".png":
        raise InputError(f"--plot writes a PNG file: name it {plot.with_suffix('.png').name}.")
    if name:
        require_reach(statement, {**at, name: sizes[-1]})
    with common.progress() as progress:

        def case(label: str, values: Mapping[str, object]) -> WorstCase:
            return worst_case(statement, values, seconds, progress=lambda a, b, doing: progress(a, b, label + doing))

        cases = [case(f"{name}={size}: ", {**at, name: size}) for size in sizes] or [case("", at)]
    _show(cases, name, as_json)
    common.save(cases[0].certificate, certificate, "no certificate")
    common.save(cases[0].witness, witness, "no witness")
    if plot is not None:
        from boundkit.report.plots.worst import plot_worst

        common.say(f"Wrote {write_whole(plot, plot_worst(cases).png())}.")
    verdicts = {each.verdict for each in cases}
    common.finish(next(each for each in ("refuted", "open", "proved") if each in verdicts))


def _range(at: dict[str, str]) -> tuple[str, range]:
    """The parameter that is given as a range, if there is one, and its values."""
    ranges = [name for name, value in at.items() if ".." in value]
    if not ranges:
        return "", range(0)
    name, ends = ranges[0], re.fullmatch(r"([0-9]{1,18})\.\.([0-9]{1,18})", at[ranges[0]])
    if ranges[1:] or ends is None or int(ends[1]) > int(ends[2]):
        raise InputError("One parameter may be a range of whole numbers, from the smaller to the larger: t=1..20.")
    sizes = range(int(ends[1]), int(ends[2]) + 1)
    limits.require("The number of values in a range", len(sizes), limits.PLOT_POINTS)
    return name, sizes


def _show(cases: Sequence[WorstCase], name: str, as_json: bool) -> None:
    from boundkit.notation.printing import blocks
    from boundkit.report.tables import formats
    from boundkit.report.tables.worst import worst_cases

    if as_json:
        common.out_json([each.to_json() for each in cases] if name else cases[0].to_json())
    elif name:
        common.out(formats.text(worst_cases(cases, name)))
    else:
        witness = cases[0].witness
        common.out(blocks.text([blocks.Paragraph(cases[0].summary()), *(witness.blocks() if witness else [])]))
