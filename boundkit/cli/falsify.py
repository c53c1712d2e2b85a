"""`boundkit falsify`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from boundkit.cli import common


def command(
    theorem: common.TheoremName,
    seconds: Annotated[float, typer.Option("--seconds", metavar="N", help="How long to search at most.")] = 60,
    loss: common.LossName = None,
    save: Annotated[Path | None, typer.Option("--save", metavar="FILE", help="Write the witness here.")] = None,
    seed: common.Seed = 0,
    workers: common.Workers = None,
    scheduler: common.Scheduler = None,
    as_json: common.Json = False,
) -> None:
    """Hunt for a counterexample. Ctrl-C reports the best so far."""
    from boundkit.search.falsify.hunt import falsify

    statement, only = common.theorem(theorem), None if loss is None else common.named_loss(loss)
    with common.executor(scheduler) as executor, common.progress() as progress:
        found = falsify(statement, seconds, seed, workers, executor, loss=only, progress=progress)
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
