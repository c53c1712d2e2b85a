"""The experiments of the two papers: their data, their losses, their step sizes and their lengths."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from boundkit.methods.library.rcd import RCD
from boundkit.methods.library.saga import SAGA
from boundkit.methods.library.sgd import SGD
from boundkit.methods.library.svrg import SVRG
from boundkit.methods.optimizer import Optimizer
from boundkit.notation import eta, m
from boundkit.problems.losses.base import Loss
from boundkit.problems.losses.kinds import LeastSquares, Logistic

RUNS = 100
TRAINING_SHARE = 0.8


@dataclass(frozen=True)
class Source:
    """One of the papers' data sets. The first of `files`, `stand_ins` and `built_in` that is at hand serves."""

    name: str
    files: tuple[str, ...]
    built_in: str
    stand_ins: tuple[str, ...] = ()


@dataclass(frozen=True)
class Curve:
    label: str
    algorithm: Optimizer
    step: float
    inner: float = 1  # SVRG's m, as a multiple of n
    theorem: str | None = None  # bounds the squared distance


@dataclass(frozen=True)
class Panel:
    source: Source
    curves: tuple[Curve, ...]
    heading: str = ""


@dataclass(frozen=True)
class Experiment:
    """An epoch is n steps, for every algorithm. SVRG's full gradients are not counted."""

    title: str
    loss: Loss
    epochs: int
    panels: tuple[Panel, ...]
    axis: Literal["epochs", "steps"] = "epochs"
    bands: bool = True  # of one standard deviation


_MNIST = Source("MNIST", ("mnist", "mnist.scale"), "digits", stand_ins=("mnist_5k",))
_A9A = Source("a9a", ("a9a",), "breast_cancer")
_W6A = Source("w6a", ("w6a",), "digits", stand_ins=("w8a",))
_MUSHROOMS = Source("mushrooms", ("mushrooms",), "breast_cancer")
_IONOSPHERE = Source("ionosphere", ("ionosphere", "ionosphere_scale"), "breast_cancer")
_SVMGUIDE3 = Source("svmguide3", ("svmguide3",), "diabetes")
SOURCES = _MNIST, _A9A, _W6A, _MUSHROOMS, _IONOSPHERE, _SVMGUIDE3

_SVRG, _SAGA, _SGD, _RCD = SVRG(step=eta, inner=m, option=1), SAGA(step=eta), SGD(step=eta), RCD(step=eta)
_LOOPS = {"0.01n": 0.01, "0.1n": 0.1, "n": 1, "10n": 10}

EXPERIMENTS = {
    "vr-fig1": Experiment(
        'Figure 1 of "Learning Theory of the SVRG": the step size',
        Logistic(),
        epochs=8,
        panels=tuple(
            Panel(_MNIST, tuple(Curve(f"η = {step}", algorithm, step) for step in (0.01, 0.05, 0.25, 1)), heading)
            for heading, algorithm in (("SVRG", _SVRG), ("SAGA", _SAGA), ("SGD", _SGD))
        ),
    ),
    "vr-fig2": Experiment(
        'Figure 2 of "Learning Theory of the SVRG": the length of the inner loop, at η = 0.1',
        Logistic(),
        epochs=10,
        panels=tuple(
            Panel(source, tuple(Curve(f"m = {label}", _SVRG, 0.1, inner) for label, inner in _LOOPS.items()), "SVRG")
            for source in (_A9A, _W6A)
        ),
        bands=False,
    ),
    "vr-fig3": Experiment(
        'Figure 3 of "Learning Theory of the SVRG": the bounds, at η = 0.1',
        Logistic(),
        epochs=100,
        panels=(
            Panel(_MUSHROOMS, (Curve("measured", _SVRG, 0.1, theorem="vr-4.1"),), "SVRG"),
            Panel(_MUSHROOMS, (Curve("measured", _SAGA, 0.1, theorem="vr-6.1"),), "SAGA"),
        ),
    ),
    "rcd-fig1": Experiment(
        'Figure 1 of "Stability and Generalization for Randomized Coordinate Descent": RCD and SGD, at η = 0.01',
        LeastSquares(),
        epochs=10,  # the paper's text gives no length
        panels=tuple(
            Panel(source, (Curve("RCD", _RCD, 0.01), Curve("SGD", _SGD, 0.01)))
            for source in (_IONOSPHERE, _SVMGUIDE3, _MNIST)
        ),
        axis="steps",
    ),
}
