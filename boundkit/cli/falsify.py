"""`boundkit falsify`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from boundkit.cli import common
from boundkit.errors import InputError


def command(
    theorem: common.TheoremName,
    ranges: Annotated[
        list[str] | None, typer.Argument(metavar="NAME=RANGE", help="Where to search, such as t=1000..100000 or n=3.")
    ] = None,
    seconds: Annotated[float, typer.Option("--seconds", metavar="N", help="How long to search at most.")] = 60,
    start: Annotated[Path | None, typer.Option(metavar="WITNESS", help="Begin from this witness file.")] = None,
    data: common.Data = None,
    loss: common.LossName = None,
    normalize: common.Normalize = False,
    ridge: common.Ridge = None,
    regulariser: common.RegulariserName = None,
    box: common.Box = None,
    split_classes: common.SplitClasses = False,
    save: Annotated[Path | None, typer.Option("--save", metavar="FILE", help="Write the witness here.")] = None,
    seed: common.Seed = 0,
    workers: common.Workers = None,
    scheduler: common.Scheduler = None,
    as_json: common.Json = False,
) -> None:
    """Hunt for a counterexample. Ctrl-C reports the best so far.

    With --data or --start, the search begins from your own problem.
    """
    from boundkit.search.falsify.hunt import falsify

    statement, only = common.theorem(theorem), None if loss is None else common.named_loss(loss)
    if start is not None and data is not None:
        raise InputError("A search begins from one problem: give --start or --data, not both.")
    problem = common.problem(data, data and loss, normalize, ridge, regulariser, box, split_classes)
    begin, within = problem or start, common.values(ranges)
    with common.executor(scheduler) as executor, common.progress() as progress:
        found = falsify(
            statement, seconds, seed, workers, executor, loss=only, start=begin, ranges=within, progress=progress
        )
    if as_json:
        common.out_json(found.to_json())
    else:
        common.out(found)
    if save is not None:
        common.say(
            f"Wrote {found.witness.save(save)}." if found.witness else f"There is no witness to write to {save}."
        )
    if found.interrupted and found.witness is None:
        raise typer.Exit(130)
    if found.trouble:
        raise ConnectionError(found.trouble)
    common.finish(found.verdict)
