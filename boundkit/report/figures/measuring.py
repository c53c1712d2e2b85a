"""Repeats an experiment, and gives the numbers of its figure as JSON."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from boundkit.arithmetic.arrays import FloatArray
from boundkit.calculus.evaluate import evaluate
from boundkit.parallel.executors import run_all
from boundkit.report.figures.coupled import Coupling, Repetition
from boundkit.report.figures.data import DataSet
from boundkit.report.figures.numbers import FORMAT, VERSION, CurveNumbers, FigureNumbers, PanelNumbers, Spread
from boundkit.report.figures.papers import EXPERIMENTS, TRAINING_SHARE, Panel, Source
from boundkit.report.plots.scales import evenly

QUICK_RUNS, QUICK_ROWS = 5, 800
_POINTS = 100  # on a curve
_ROUND = 10  # repetitions for each worker, between two reports of progress


@dataclass(frozen=True)
class Effort:
    runs: int
    quick: bool
    seed: int
    workers: int
    executor: Executor | None


def measure(
    name: str, data: dict[Source, DataSet], effort: Effort, advance: Callable[[int, str], None]
) -> FigureNumbers:
    """The numbers of a figure. `advance(count, label)` is told of the repetitions as they end."""
    experiment = EXPERIMENTS[name]

    def measured(panel: Panel) -> PanelNumbers:
        found, curves = data[panel.source], []
        n = int(TRAINING_SHARE * found.problem.size)
        n = min(n, QUICK_ROWS) if effort.quick else n
        steps = evenly(experiment.epochs * n, _POINTS)
        title = f"{panel.heading}, {found.name}" if panel.heading else found.name
        for curve in panel.curves:
            coupling, repetitions = Coupling(found.problem, curve, n, steps), []
            for tasks in _rounds(effort):
                repetitions += run_all(Coupling.repeat, coupling, tasks, effort.workers, effort.executor)
                advance(len(tasks), f"{name}: {title}, {curve.label}")
            curves.append(_summary(coupling, repetitions))
        return PanelNumbers(
            title=title,
            problem=str(found.problem),
            notes=found.problem.notes,
            n=n,
            steps=steps.tolist(),
            epochs=(steps / n).tolist(),
            curves=curves,
        )

    return FigureNumbers(
        format=FORMAT,
        version=VERSION,
        figure=name,
        title=experiment.title,
        runs=effort.runs,
        quick=effort.quick,
        seed=effort.seed,
        panels=[*map(measured, experiment.panels)],
    )


def _rounds(effort: Effort) -> list[list[tuple[int, int]]]:
    """A repetition's seed is its number, so the rounds change no result. An executor gets all of them at once."""
    tasks = [(effort.seed, number) for number in range(effort.runs)]
    size = effort.runs if effort.executor else _ROUND * effort.workers
    return [tasks[first : first + size] for first in range(0, effort.runs, size)]


def _summary(coupling: Coupling, repetitions: list[Repetition]) -> CurveNumbers:
    curve, distances = coupling.curve, np.array([each.distances for each in repetitions])
    summary: CurveNumbers = {
        "label": curve.label,
        "algorithm": type(curve.algorithm).__name__,
        "at": coupling.parameters(int(coupling.steps[-1])),
        "final_risk": float(np.mean([each.final_risk for each in repetitions])),
        "distance": _spread(distances),
    }
    if curve.theorem is None:
        return summary
    train_risks = np.mean([each.train_risks for each in repetitions], axis=0)
    bound = [
        float(evaluate(curve.theorem, coupling.problem, digits=None, train_risk=risk, **coupling.parameters(steps)))
        for steps, risk in zip(coupling.steps, train_risks, strict=True)
    ]
    return summary | {
        "squared_distance": _spread(distances**2),
        "theorem": curve.theorem,
        "train_risk": train_risks.tolist(),
        "bound": bound,
        "ratio": ((distances**2).mean(axis=0) / bound).tolist(),
    }


def _spread(values: FloatArray) -> Spread:
    return {"mean": values.mean(axis=0).tolist(), "sd": values.std(axis=0, ddof=1).tolist()}
