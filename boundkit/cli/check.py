"""`boundkit check`."""

from typing import Annotated

import typer

from boundkit.cli import common
from boundkit.errors import InputError


def command(
    name: common.TheoremName,
    values: common.Values = None,
    data: common.Data = None,
    loss: common.LossName = None,
    normalize: common.Normalize = False,
    ridge: common.Ridge = None,
    regulariser: common.RegulariserName = None,
    box: common.Box = None,
    split_classes: common.SplitClasses = False,
    sample: Annotated[str | None, typer.Option(metavar="ROWS", help="S as row numbers from 0, such as 0,0,1.")] = None,
    ghost: Annotated[str | None, typer.Option(metavar="ROWS", help="The ghost sample, likewise.")] = None,
    exact: Annotated[
        bool | None,
        typer.Option("--exact/--sampled", help="By default, exact where that is cheap.", show_default=False),
    ] = None,
    runs: Annotated[int | None, typer.Option(metavar="N", min=1, help="By default, until the runs decide.")] = None,
    seed: common.Seed = 0,
    workers: common.Workers = None,
    scheduler: common.Scheduler = None,
    as_json: common.Json = False,
) -> None:
    """Check a statement on a problem.

    A parameter with no value is chosen inside the conditions, and reported.
    """
    from boundkit.checking.check import check

    theorem, at = common.theorem(name), common.values(values)
    rows = _rows("--sample", sample), _rows("--ghost", ghost)
    problem = common.problem(data, loss, normalize, ridge, regulariser, box, split_classes)
    if problem is None:
        raise InputError("A check needs a problem, such as --data breast_cancer --loss logistic --normalize.")
    with common.executor(scheduler) as executor, common.waiting(f"Checking {theorem.id} on {problem}"):
        result = check(
            theorem, problem, at, *rows, exact=exact, runs=runs, seed=seed, workers=workers, executor=executor
        )
    common.conclude(result, as_json)


def _rows(option: str, typed: str | None) -> list[int] | None:
    try:
        return None if typed is None else [int(row) for row in typed.split(",")]
    except ValueError:
        raise InputError(
            f"Cannot read {option} {str(typed)[:60]!r}. Write row numbers, as in {option} 0,0,1."
        ) from None
