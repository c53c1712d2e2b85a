"""`boundkit reproduce`."""

from pathlib import Path
from typing import Annotated

import typer

from boundkit.cli import common
from boundkit.report.figures.numbers import CurveNumbers, FigureNumbers


def command(
    figures: Annotated[
        list[str] | None,
        typer.Argument(metavar="FIGURE", help="vr-fig1, vr-fig2, vr-fig3 or rcd-fig1; all by default."),
    ] = None,
    data: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="The papers' data files; built-in data by default.")
    ] = None,
    out: Annotated[str, typer.Option(metavar="FOLDER", help="Where the pictures and their numbers go.")] = "figures",
    runs: Annotated[int | None, typer.Option(metavar="N", min=2, help="For each curve; the papers take 100.")] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Few runs, on small samples.")] = False,
    seed: common.Seed = 0,
    workers: common.Workers = None,
    scheduler: common.Scheduler = None,
    as_json: common.Json = False,
) -> None:
    """Reproduce the papers' figures.

    Each figure is a PNG picture, with its numbers beside it in a JSON file.
    """
    from boundkit.report.figures.reproduce import reproduce

    with common.executor(scheduler) as executor, common.progress() as progress:
        results = reproduce(
            *figures or (),
            data=data,
            out=out,
            runs=runs,
            quick=quick,
            seed=seed,
            workers=workers,
            executor=executor,
            progress=progress,
        )
    if as_json:
        common.out_json(results)
    else:
        common.out("\n\n".join(_summary(numbers, out) for numbers in results))


def _summary(numbers: FigureNumbers, out: str) -> str:
    """Where the figure is, and where each of its curves ends."""
    path = Path(out, numbers["figure"])
    lines = [f"{path}.png and {path}.json: means of {numbers['runs']:,} runs, at the last step"]
    for panel in numbers["panels"]:
        lines += [f"  {panel['title']}", *(f"    {curve['label']:<10}  {_end(curve)}" for curve in panel["curves"])]
    return "\n".join(lines)


def _end(curve: CurveNumbers) -> str:
    if "bound" not in curve:
        return f"distance {curve['distance']['mean'][-1]:.3g}"
    squared, bound, ratio = curve["squared_distance"]["mean"][-1], curve["bound"][-1], curve["ratio"][-1]
    return f"squared distance {squared:.3g}, bound of {curve['theorem']} {bound:.3g}, ratio {ratio:.2g}"
