"""A measurement of the start may be a factor, or stand in a condition. This ties that number to the measurement."""

import sympy as sp

from boundkit.notation.operators import LENGTHS
from boundkit.trusted.general.frame import Frame
from boundkit.trusted.general.language import known
from boundkit.trusted.general.rules.fact import Fact, need, rule


@rule
def known_at_start(frame: Frame, measurement: sp.Expr) -> Fact:
    need(frame.scope.setting.is_known_at_start(measurement), "a measurement that has one value before the run")
    power = 2 if isinstance(measurement, LENGTHS) else 1
    return Fact(known(measurement) ** power - measurement**power, is_equation=True)
