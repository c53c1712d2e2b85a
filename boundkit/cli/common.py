"""What the commands share: their options, where their output goes, and their exit statuses."""

from __future__ import annotations

import json
import logging
import os
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar
from rich.text import Text

from boundkit.cli.trouble import BROKEN_PIPE, TROUBLE, write
from boundkit.errors import InputError
from boundkit.files import JSON, read_json
from boundkit.notation.printing.escape import printable
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem
from boundkit.statements.wording import falsity

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from boundkit.checking.result import Result
    from boundkit.problems.losses.base import Loss
    from boundkit.problems.problem import Problem
    from boundkit.problems.regularisers import Regulariser
    from boundkit.proving.effort import Progress
    from boundkit.trusted.certificate import Certificate
    from boundkit.witnesses.witness import Witness

STATUS = {"holds": 0, "survived": 0, "proved": 0, "violated": 1, "refuted": 1}
STATUS |= {"inapplicable": TROUBLE, "inconclusive": 3, "open": 3}
_LOG_SECONDS = 2


TheoremName = Annotated[str, typer.Argument(metavar="THEOREM", help="An id from `boundkit list`, or file.py:name.")]
_NAMES = "Ids, topics, `papers`, file.py or file.py:name. By default, the whole catalogue."
Names = Annotated[list[str] | None, typer.Argument(metavar="NAME", help=_NAMES)]
Values = Annotated[list[str] | None, typer.Argument(metavar="NAME=VALUE", help="Such as eta=0.1 or n=1e3.")]
Against = Annotated[
    str | None, typer.Option("--theorem", metavar="THEOREM", help="Check it against this id, file.py or file.py:name.")
]
Seconds = Annotated[float, typer.Option("--seconds", metavar="N", help="How long to work at most.")]
Latex = Annotated[bool, typer.Option("--latex", help="Write the argument out in LaTeX.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

Data = Annotated[str | None, typer.Option(metavar="FILE|NAME", help="A LIBSVM or .npz file, or a built-in data set.")]
_LOSSES = "A name such as logistic, hinge or huber:0.5, a formula in z and y, or file.py:name."
LossName = Annotated[str | None, typer.Option("--loss", metavar="LOSS", help=_LOSSES)]
Normalize = Annotated[bool, typer.Option("--normalize", help="Scale each row to unit length.")]
Ridge = Annotated[str | None, typer.Option(metavar="NUMBER", help="Add ridge*|w|^2/2 to the loss.")]
_REGULARISERS = "l1:0.1, box:-1,1, ball:2, a formula in one coordinate r, or file.py:name."
RegulariserName = Annotated[str | None, typer.Option("--regulariser", metavar="REGULARISER", help=_REGULARISERS)]
Box = Annotated[str | None, typer.Option(metavar="LOW,HIGH", help="Each coordinate's range, for Lipschitz constants.")]
SplitClasses = Annotated[bool, typer.Option("--split-classes", help="Make two classes of many, by halving the labels.")]

Seed = Annotated[int, typer.Option(metavar="N", help="The same seed gives the same result.", min=0)]
Workers = Annotated[int | None, typer.Option(metavar="N", help="How many cores to use; all by default.", min=1)]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]


def values(arguments: list[str] | None) -> dict[str, str]:
    """`name=value` arguments. The values stay text, for the library to read."""
    found: dict[str, str] = {}
    for argument in arguments or ():
        name, _, value = (part.strip() for part in argument.partition("="))
        if not name or not value:
            raise InputError(f"Cannot read the argument {argument[:60]!r}. Write name=value, as in eta=0.1.")
        if name in found:
            raise InputError(f"{name[:60]} is given twice. Give it once.")
        found[name] = value
    return found


def theorem(name: str) -> Theorem:
    """The theorem that the user named, with a notice on standard error if it is false as printed."""
    return note_if_false(catalogue.theorem(name), name)


def theorems(name: str) -> list[Theorem]:
    """Those that a name stands for, with that notice if there is just one."""
    found = catalogue.theorems(name)
    return found if found[1:] else [note_if_false(each, name) for each in found]


def note_if_false(found: Theorem, name: str) -> Theorem:
    """The theorem, after a notice if it has a witness."""
    if found.witness is not None:
        repair = catalogue.repair_of(found)
        mended = f" Its repair is {repair.id}." if repair else ""
        say(f"Note: {found.id} is {falsity(found)}; `boundkit replay {name}` checks its counterexample.{mended}")
    return found


def is_stored(source: str) -> bool:
    """Whether the argument is a certificate's or a witness's file, and not the name of a theorem."""
    if catalogue.is_in_file(source):
        return False
    return source.endswith(".json") or "/" in source or Path(source).is_file()


def against(name: str | None, stored: str) -> Theorem | None:
    """What `--theorem` names. Of a file with several theorems, it is the one whose id the stored file gives."""
    if name is None or not name.endswith(".py"):
        return None if name is None else catalogue.theorem(name)
    found = [each.theorem for each in catalogue.select(name).selected]
    content = read_json(stored)
    label = content.get("theorem") if isinstance(content, dict) else None
    return next((each for each in found if each.id == label), None) or catalogue.theorem(name)


def problem(
    data: str | None,
    loss: str | None,
    normalize: bool,
    ridge: str | None,
    regulariser: str | None,
    box: str | None,
    split_classes: bool,
) -> Problem | None:
    """The problem that the options describe, or None if none of them is given."""
    if data is None:
        if loss or normalize or ridge or regulariser or box or split_classes:
            raise InputError("The options that describe a problem need its data: add --data FILE.")
        return None
    from boundkit.problems.data import datasets
    from boundkit.problems.problem import Problem

    if loss is None:
        raise InputError("--data needs a loss: add one such as --loss logistic or --loss least-squares.")
    if box is not None and box.count(",") != 1:
        raise InputError(f"Cannot read --box {box[:60]!r}. Write LOW,HIGH, as in --box=-1,1.")
    if data not in datasets.NAMES and not os.path.lexists(data):
        raise InputError(f"There is no file {data}. The built-in data sets are {', '.join(datasets.NAMES)}.")
    read = Problem.from_dataset if data in datasets.NAMES and not Path(data).is_file() else Problem.from_file
    return read(
        data,
        loss=named_loss(loss),
        normalize=normalize,
        ridge=ridge or 0,
        regulariser=None if regulariser is None else _named_regulariser(regulariser),
        box=None if box is None else tuple(box.split(",")),
        split_classes=split_classes,
    )


def named_loss(name: str) -> Loss:
    """The loss that `--loss` gives."""
    from boundkit.problems.losses import kinds as losses

    return catalogue.from_file(name, losses.Loss) if ".py" in name else losses.by_name(name)


def _named_regulariser(name: str) -> Regulariser:
    from boundkit.problems.regularisers import Regulariser, by_name

    return catalogue.from_file(name, Regulariser) if ".py" in name else by_name(name)


@contextmanager
def executor(scheduler: str | None) -> Iterator[Executor | None]:
    """The cluster at this address, or None for the local cores."""
    from boundkit.parallel.executors import cluster

    logging.disable()  # Dask would log a lost cluster at length, and that reaches the command as one error
    try:
        with nullcontext() if scheduler is None else cluster(scheduler) as found:
            yield found
    finally:
        logging.disable(logging.NOTSET)


def out(words: object) -> None:
    """Print a result on standard output."""
    try:
        write(sys.stdout, printable(str(words).removesuffix("\n")))
    except BrokenPipeError:
        raise typer.Exit(BROKEN_PIPE) from None
    except OSError as error:
        raise OSError(f"Cannot write to standard output: {error.strerror or error}.") from error


def out_json(content: JSON | Sequence[Mapping[str, object]]) -> None:
    """Print a result as JSON on standard output."""
    out(json.dumps(content, indent=2, allow_nan=False))


def say(words: object) -> None:
    """Print a notice on standard error. One that cannot be written changes no verdict."""
    with suppress(OSError):
        write(sys.stderr, printable(str(words)))


def save(evidence: Certificate | Witness | None, path: Path | None, what: str) -> None:
    """Write the evidence if a path is given, and say so."""
    if path is not None:
        say(f"Wrote {evidence.save(path)}." if evidence else f"There is {what} to write to {path}.")


def finish(verdict: str) -> NoReturn:
    """End the command with the exit status of a verdict."""
    raise typer.Exit(STATUS[verdict])


def conclude(result: Result, as_json: bool, words: str | None = None) -> NoReturn:
    """Print the result of a check, and end with its status. Redirected, it still says why it does not apply."""
    if as_json:
        out_json(result.to_json())
    else:
        out(words or result)
    if result.verdict == "inapplicable" and (as_json or not sys.stdout.isatty()):
        say(f"Inapplicable: {result.reason}")
    finish(result.verdict)


def waiting(label: str) -> AbstractContextManager[object]:
    """A spinner on a terminal's standard error, for work of unknown length."""
    console = Console(stderr=True)
    return console.status(Text(printable(label))) if console.is_interactive else nullcontext()


@contextmanager
def progress() -> Iterator[Progress]:
    """Gives `update(done, total, label)`: a bar on a terminal's standard error, and a line now and then in a log."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    console = Console(stderr=True)
    bar = Bar(*columns, console=console, transient=True, redirect_stdout=False)
    task = bar.add_task("", total=None)
    logged = -float("inf")

    def update(done: float, total: float, label: str) -> None:
        nonlocal logged
        bar.update(task, completed=done, total=total, description=printable(label))
        if not console.is_interactive and time.monotonic() - logged >= _LOG_SECONDS:
            logged = time.monotonic()
            say(f"[{done:.0f}/{total:.0f}] {label}")

    with bar if console.is_interactive else nullcontext():
        yield update
