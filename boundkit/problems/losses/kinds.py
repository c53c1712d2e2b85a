"""The losses that users choose from."""

from fractions import Fraction

import sympy as sp

from boundkit.arithmetic.floats import EPSILON
from boundkit.errors import InputError, unknown
from boundkit.problems.data import arrays
from boundkit.problems.data.arrays import Real
from boundkit.problems.frozen import FrozenList
from boundkit.problems.losses import table as loss_table
from boundkit.problems.losses.base import Loss, Profile, r
from boundkit.problems.losses.spline import Spline
from boundkit.problems.losses.typed import Formula

_ZERO, _ONE = Fraction(0), Fraction(1)


class LeastSquares(Spline):
    """r²/2."""

    stored = ()

    def __init__(self) -> None:
        super().__init__([], [1])


class Huber(Spline):
    """r²/2 up to |r| = tau, then linear."""

    stored = ("tau",)

    def __init__(self, tau: Real = 1) -> None:
        self.tau = arrays.number("Huber's threshold", tau)
        if self.tau <= 0:
            raise InputError(f"Huber's threshold must be positive, not {tau}.")
        self.knots, self.curvatures = FrozenList([-self.tau, self.tau]), FrozenList([_ZERO, _ONE, _ZERO])
        self.centre = self.offset = _ZERO
        # A search builds very many of these, so nothing is left to derive.
        self.profile = Profile((_ZERO, _ONE), (-self.tau, self.tau), True, attains=True, rises=(True, True))


class SmoothedHinge(Spline):
    """1/2 − r up to the margin r = 0, then (1 − r)²/2 up to 1, then 0."""

    stored = ()

    def __init__(self) -> None:
        super().__init__([0, 1], [0, 1, 0], centre=1, binary=True)


class Hinge(Spline):
    """max(0, 1 − r) at the margin r."""

    stored = ()

    def __init__(self) -> None:
        super().__init__([1], [0, 0], centre=1, binary=True, jumps=[1])


class Absolute(Spline):
    """|r|."""

    stored = ()

    def __init__(self) -> None:
        super().__init__([0], [0, 0], jumps=[2], slope=1)


class _FixedFormula(Formula):
    """A formula whose constants are known."""

    precision, cancellation, lowest, spline = EPSILON, (0.0, 0.0), _ZERO, None
    arguments = Loss.arguments

    def __init__(self) -> None:
        pass


class Logistic(_FixedFormula):
    """log(1 + exp(−r)) at the margin r."""

    binary = True
    expression = sp.log(1 + sp.exp(-r))
    profile = Profile(
        (Fraction(0), Fraction(1, 4)), (Fraction(-1), Fraction(0)), True, attains=False, rises=(True, False)
    )
    table = loss_table.LOGISTIC_ROW


class GemanMcClure(_FixedFormula):
    """r²/(2(1 + r²)): smooth, bounded and not convex."""

    _STEEPEST = Fraction("0.32475952641916449254")  # 3√3/16, rounded up
    expression = r**2 / (2 * (1 + r**2))
    profile = Profile((Fraction(-1, 4), Fraction(1)), (-_STEEPEST, _STEEPEST), True, attains=True, rises=(True, True))
    table = loss_table.GEMAN_MCCLURE_ROW


NAMED: dict[str, type[Loss]] = {
    "least-squares": LeastSquares,
    "huber": Huber,
    "logistic": Logistic,
    "smoothed-hinge": SmoothedHinge,
    "geman-mcclure": GemanMcClure,
    "hinge": Hinge,
    "absolute": Absolute,
}


def by_name(text: str) -> Loss:
    """A loss as the command line gives it: a name, `huber:0.5`, or a formula."""
    name, _, threshold = text.partition(":")
    key = "-".join(name.lower().replace("_", " ").split())
    if key == "huber" and threshold:
        return Huber(threshold)
    if key in NAMED and not threshold:
        return NAMED[key]()
    if threshold or key.replace("-", "").isalpha():
        raise unknown("loss", text, NAMED)
    return Formula(text)
