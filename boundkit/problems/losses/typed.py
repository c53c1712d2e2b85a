"""A loss that a user types."""

import math
from fractions import Fraction
from functools import cached_property, reduce

import sympy as sp
from flint import arb, fmpq

from boundkit.arithmetic.exact import Exact, Number
from boundkit.notation.parsing import parse
from boundkit.problems.losses import programs
from boundkit.problems.losses import table as loss_table
from boundkit.problems.losses.base import Argument, Loss, r, y, z
from boundkit.problems.losses.profiles import Declared, in_one_variable, profile_of
from boundkit.problems.losses.ranges import pieces, range_of
from boundkit.problems.losses.spline import Spline, spline_of

_LONGEST_FRACTION = 1_000  # bits; a formula multiplies the length of a fraction at every step


class Formula(Loss):
    """A user's own loss: a sympy expression or a text in the residual r, or in the prediction z and the target y.

    Its constants are derived. Where sympy cannot do that, declare them: `curvature` and `slope` are the lowest and the
    highest values of φ″, between the kinks, and of φ′.
    A result that rests on a declaration says so.
    """

    precision = programs.PRECISION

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
        facts = {"curvature": self.profile.bends, "slope": self.profile.slope, "nonnegative": self.profile.nonnegative}
        expression = self.expression.xreplace({r: y * z} if self.binary else {})
        return {"expression": expression, **{name: facts[name] for name in self.profile.declared}}

    @cached_property
    def spline(self) -> Spline | None:
        return spline_of(pieces(self.expression), self.binary)

    @cached_property
    def lowest(self) -> Fraction | float:
        derived = self.spline.lowest if self.spline else (range_of(self.expression) or (-math.inf,))[0]
        return max(derived, Fraction(0)) if self.profile.nonnegative else derived

    @cached_property
    def _cases(self) -> list[tuple[list[sp.Expr], sp.Interval]]:
        """φ, φ′ and φ″ on each interval."""
        return [([formula.diff(r, order) for order in range(3)], part) for formula, part in pieces(self.expression)]

    def derivative(self, order: int, at: Number) -> Number:
        """On a ball, a ball that holds the values of every case that it meets."""
        if self.spline:
            return self.spline.derivative(order, at)
        if isinstance(at, fmpq) and at.height_bits() > _LONGEST_FRACTION:
            at = arb(at)
        exact = Exact({r.name: at})
        for kink in self.kinks if order == 1 else ():
            if at == exact(kink.at):
                return exact(kink.slope)
        values = [
            exact(derivatives[order])
            for derivatives, part in self._cases
            if not (part.inf.is_finite and at < exact(part.inf)) and not (part.sup.is_finite and at > exact(part.sup))
        ]
        return reduce(lambda a, b: a if a == b else arb(a).union(arb(b)), values)

    @cached_property
    def cancellation(self) -> tuple[float, float]:
        if self.spline:
            return self.spline.cancellation
        value, slope = (
            max(
                programs.cancellation(programs.postfix(derivatives[order]), float(part.inf), float(part.sup))
                for derivatives, part in self._cases
            )
            for order in (0, 1)
        )
        return value, slope

    @cached_property
    def table(self) -> list[float]:
        if self.spline:
            return self.spline.table
        knots, at_kinks = [part.end for _, part in self._cases[:-1]], {each.at: each.slope for each in self.kinks}
        code = [[*map(programs.postfix, derivatives)] for derivatives, _ in self._cases]
        slopes = [float(at_kinks.get(knot, math.nan)) for knot in knots]
        return loss_table.program_row(self.binary, [*map(float, knots)], code, slopes, self.cancellation)
