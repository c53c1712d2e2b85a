"""Finds the data for an experiment, and prepares it as the papers do: unit rows, and labels ±1."""

import os
from dataclasses import dataclass
from pathlib import Path

from boundkit.errors import InputError
from boundkit.files import require_path
from boundkit.problems.losses.base import Loss
from boundkit.problems.problem import Problem
from boundkit.report.figures.papers import SOURCES, Source

_ENDINGS = ("", ".txt", ".gz", ".bz2", ".npz")


@dataclass(frozen=True)
class DataSet:
    problem: Problem
    name: str  # says so if it is not the paper's own


def files_in(folder: str | os.PathLike[str]) -> dict[str, Path]:
    """The files of the papers' data sets in a folder, by their names without an ending."""
    try:
        present = {name.lower(): name for name in sorted(os.listdir(require_path(folder)))}
    except OSError as error:
        raise InputError(f"Cannot read the data folder {folder}: {error.strerror}.") from error
    names = [name for source in SOURCES for name in (*source.files, *source.stand_ins)]
    found = {name: Path(folder, present[name + end]) for name in names for end in _ENDINGS if name + end in present}
    if not found:
        raise InputError(
            f"{folder} holds none of the papers' data sets. Name the files {', '.join(names)}, "
            f"with no ending or one of {', '.join(_ENDINGS[1:])}."
        )
    return found


def load(source: Source, loss: Loss, files: dict[str, Path]) -> DataSet:
    name = next((each for each in (*source.files, *source.stand_ins) if each in files), None)
    if name is None:
        problem = Problem.from_dataset(source.built_in, loss, normalize=True, split_classes=True)
        return DataSet(problem, f"built-in {source.built_in} in place of {source.name}")
    problem = Problem.from_file(files[name], loss, normalize=True, split_classes=True)
    if problem.size < 2:
        raise InputError(f"{files[name]} has one row. Replacing an example takes at least two.")
    return DataSet(problem, name if name in source.files else f"{name} in place of {source.name}")
