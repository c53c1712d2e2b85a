"""Reproduces the papers' figures: a picture, and its numbers beside it."""

import json
import os
from collections.abc import Callable
from concurrent.futures import Executor
from pathlib import Path

from boundkit import limits
from boundkit.checking.check import require_count
from boundkit.errors import unknown
from boundkit.files import require_writable, write_whole
from boundkit.parallel.executors import worker_count
from boundkit.report.figures.data import files_in, load
from boundkit.report.figures.drawing import draw
from boundkit.report.figures.measuring import QUICK_RUNS, Effort, measure
from boundkit.report.figures.numbers import FigureNumbers
from boundkit.report.figures.papers import EXPERIMENTS, RUNS


def reproduce(
    *figures: str,
    data: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] = "figures",
    runs: int | None = None,
    quick: bool = False,
    seed: int = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[int, int, str], None] | None = None,
) -> list[FigureNumbers]:
    """Write NAME.png and NAME.json into `out` for these figures, or for all four, and return their numbers.

    `data` is a folder of the papers' data files. Built-in data stands in for the others, and the picture says so.
    `quick` takes few runs on small samples. `progress(done, total, label)` is told as the runs end.
    """
    for name in figures:
        if not isinstance(name, str) or name not in EXPERIMENTS:
            raise unknown("figure", str(name), EXPERIMENTS)
    runs = (QUICK_RUNS if quick else RUNS) if runs is None else runs
    require_count("runs", runs, least=2)
    require_count("seed", seed, least=0)
    limits.require("The number of runs of a figure", runs, limits.FIGURE_RUNS)
    effort = Effort(int(runs), bool(quick), int(seed), worker_count(workers), executor)

    # A bad data file or output folder shows before the long work starts.
    files, chosen = {} if data is None else files_in(data), {name: EXPERIMENTS[name] for name in figures or EXPERIMENTS}
    loaded = {
        name: {
            source: load(source, each.loss, files) for source in dict.fromkeys(panel.source for panel in each.panels)
        }
        for name, each in chosen.items()
    }
    require_writable(out)

    done, total = 0, effort.runs * sum(len(panel.curves) for each in chosen.values() for panel in each.panels)

    def advance(count: int, label: str) -> None:
        nonlocal done
        done += count
        if progress:
            progress(done, total, label)

    results = []
    for name in chosen:
        numbers = measure(name, loaded[name], effort, advance)
        write_whole(Path(out, f"{name}.json"), json.dumps(numbers, allow_nan=False) + "\n")
        write_whole(Path(out, f"{name}.png"), draw(numbers).png())
        results.append(numbers)
    return results
