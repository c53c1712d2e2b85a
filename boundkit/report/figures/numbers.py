"""The numbers of a figure, as they are saved beside it."""

from typing import TypedDict

FORMAT, VERSION = "boundkit-figure", 1


class Spread(TypedDict):
    mean: list[float]
    sd: list[float]


class CurveNumbers(TypedDict, total=False):
    label: str
    algorithm: str
    at: dict[str, float]
    final_risk: float
    distance: Spread
    squared_distance: Spread  # this and the rest, for a curve with a theorem
    theorem: str
    train_risk: list[float]
    bound: list[float]
    ratio: list[float]


class PanelNumbers(TypedDict):
    title: str
    problem: str
    notes: list[str]
    n: int
    steps: list[float]
    epochs: list[float]
    curves: list[CurveNumbers]


class FigureNumbers(TypedDict):
    format: str
    version: int
    figure: str
    title: str
    runs: int
    quick: bool
    seed: int
    panels: list[PanelNumbers]
