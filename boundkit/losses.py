"""The losses, and the symbols that a `Formula` is written in."""

from boundkit.problems.losses.base import r, y, z
from boundkit.problems.losses.kinds import Formula, GemanMcClure, Huber, LeastSquares, Logistic, SmoothedHinge, Spline

__all__ = ["Formula", "GemanMcClure", "Huber", "LeastSquares", "Logistic", "SmoothedHinge", "Spline", "r", "y", "z"]
