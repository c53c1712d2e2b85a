"""An enclosure holds the expression's value wherever its quantities lie in their intervals."""

from math import inf

import numpy as np
import pytest
import sympy as sp

from boundkit.arithmetic.intervals import Enclosure, Interval
from boundkit.notation import t

a, b = sp.symbols("a b", real=True)
EXPRESSIONS = [
    a * b - a, a**2, a**3, a**-1, a**-2, a**t, (a - b) ** (-t), sp.sqrt(a), 2**a, a**b, sp.log(a), sp.exp(-a * b),
    abs(a - 1), sp.cosh(a), sp.sin(3 * a), sp.cos(a + b), sp.floor(a), sp.Max(a, -b), sp.Min(a, b, 1),
    sp.Piecewise((a, (a > b) & (b > 0)), (5, (a < -1) | (t > 3)), (-b, True)),
]  # fmt: skip


def enclosed(expression, first, second=(0, 0)):
    with np.errstate(all="ignore"):
        return Enclosure({"t": 3.0}, {"a": Interval(*first), "b": Interval(*second)})(expression)


@pytest.mark.parametrize("expression", EXPRESSIONS, ids=str)
def test_it_holds_every_value(expression):
    random, function = np.random.default_rng(0), sp.lambdify([a, b], expression.subs(t, 3), "numpy")
    for spans in np.sort(random.uniform(-2, 3, (40, 2, 2))):
        found = enclosed(expression, *spans.tolist())
        with np.errstate(all="ignore"):
            values = function(*(random.uniform(*span, 50) for span in spans))
        assert not ((values < found.low) | (values > found.high)).any()


@pytest.mark.parametrize(
    ("expression", "span", "expected"),
    [
        (a**2, (-1, 2), (0, 4)),
        (1 / a, (0, 2), (0.5, inf)),
        (1 / a, (-1, 2), (-inf, inf)),
        (sp.sqrt(a), (-1, inf), (0, inf)),
        (sp.exp(-a), (0, inf), (0, 1)),
        (a * b, (1, inf), (0, 0)),
        (sp.Piecewise((1, a > 0), (2, True)), (1, 2), (1, 1)),
    ],
)
def test_it_is_no_wider_than_it_need_be(expression, span, expected):
    assert enclosed(expression, span).ends == pytest.approx(expected, rel=1e-14)
