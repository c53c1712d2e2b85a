"""The losses that users choose from."""

from fractions import Fraction
from functools import cached_property

import numpy as np
import sympy as sp
from flint import arb, fmpq

from boundkit.arithmetic.exact import Exact, Number
from boundkit.arithmetic.floats import Allowances
from boundkit.errors import InputError, unknown
from boundkit.notation.parsing import parse
from boundkit.problems.data import arrays
from boundkit.problems.data.arrays import Real
from boundkit.problems.losses import table as loss_table
from boundkit.problems.losses.base import Argument, Loss, Profile, r, y, z
from boundkit.problems.losses.formulas import Declared, in_one_variable, profile_of
from boundkit.problems.losses.spline import Spline

_LONGEST_FRACTION = 1_000  # bits; a formula multiplies the length of a fraction at every step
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
        self.knots, self.curvatures = [-self.tau, self.tau], [_ZERO, _ONE, _ZERO]
        self.centre = self.offset = _ZERO
        # A search builds very many of these, so nothing is left to derive.
        self.profile = Profile((_ZERO, _ONE), (-self.tau, self.tau), True, attains=True, rises=(True, True))


class SmoothedHinge(Spline):
    """1/2 − r up to the margin r = 0, then (1 − r)²/2 up to 1, then 0."""

    stored = ()

    def __init__(self) -> None:
        super().__init__([0, 1], [0, 1, 0], centre=1, binary=True)


class Formula(Loss):
    """A user's own loss: a sympy expression or a text in the residual r, or in the prediction z and the target y.

    Its constants are derived. Where sympy cannot do that, declare them: `curvature` and `slope` are the lowest and the
    highest values of φ″ and φ′. A result that rests on a declaration says so.
    """

    def __init__(
        self,
        expression: str | sp.Expr,
        *,
        curvature: Declared = None,
        slope: Declared = None,
        nonnegative: bool | None = None,
    ) -> None:
        if isinstance(expression, str):
            expression = parse(expression, {"r": r, "z": z, "y": y})
        self.expression, self.binary = in_one_variable(expression)
        self.profile = profile_of(self.expression, curvature, slope, nonnegative)

    def arguments(self) -> dict[str, Argument]:
        declared = {name: getattr(self.profile, name) for name in self.profile.declared}
        return {"expression": self.expression.xreplace({r: y * z} if self.binary else {}), **declared}

    @cached_property
    def cancellation(self) -> float:
        with np.errstate(all="ignore"):
            errors = Allowances({r.name: np.linspace(-1, 1, 5)})(self.expression).error
        return 4 * float(np.max(errors, where=np.isfinite(errors), initial=0))

    @cached_property
    def derivatives(self) -> list[sp.Expr]:
        return [self.expression, self.expression.diff(r), self.expression.diff(r, 2)]

    def derivative(self, order: int, at: Number) -> Number:
        if isinstance(at, fmpq) and at.height_bits() > _LONGEST_FRACTION:
            at = arb(at)
        return Exact({r.name: at})(self.derivatives[order])

    @cached_property
    def table(self) -> list[float]:
        return loss_table.program_row(self.binary, self.derivatives)


class _FixedFormula(Formula):
    """A formula whose constants are known."""

    cancellation = 0.0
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


NAMED: dict[str, type[Loss]] = {
    "least-squares": LeastSquares,
    "huber": Huber,
    "logistic": Logistic,
    "smoothed-hinge": SmoothedHinge,
    "geman-mcclure": GemanMcClure,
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
