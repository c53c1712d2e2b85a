"""The losses, and the symbols that a `Formula` is written in."""

from boundkit.problems.losses.base import r, y, z
from boundkit.problems.losses.kinds import Absolute, GemanMcClure, Hinge, Huber, LeastSquares, Logistic, SmoothedHinge
from boundkit.problems.losses.spline import Spline
from boundkit.problems.losses.typed import Formula

__all__ = [
    "Absolute", "Formula", "GemanMcClure", "Hinge", "Huber", "LeastSquares", "Logistic", "SmoothedHinge", "Spline",
    "r", "y", "z",
]  # fmt: skip
