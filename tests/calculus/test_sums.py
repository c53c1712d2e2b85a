"""Sums and products, closed or not, against loops in fractions."""

from fractions import Fraction
from math import prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boundkit as bk
from boundkit.notation import L_S, E, Product, Sum, eta, j, k, m, p, t, w

TERMS = [
    lambda k, j, p: p,
    lambda k, j, p: k * j + p,
    lambda k, j, p: p ** (j - k),
    lambda k, j, p: (1 - p) ** k * (2**k + j),
    lambda k, j, p: k * p**k,
    lambda k, j, p: p / (k + j),
]
RANGES = [
    lambda j, t, m: (0, m - 1),
    lambda j, t, m: (j + 1, t),
    lambda j, t, m: (1, j),
    lambda j, t, m: (j, 2 * j - m),
]


@settings(max_examples=70, derandomize=True, deadline=None)
@given(
    term=st.sampled_from(TERMS),
    ends=st.sampled_from(RANGES),
    kind=st.sampled_from([(Sum, sum), (Product, prod)]),
    first=st.integers(1, 3),
    inner=st.integers(1, 4),
    ratio=st.sampled_from([Fraction(1, 3), Fraction(1), Fraction(5, 2)]),
)
def test_nested_ranges(term, ends, kind, first, inner, ratio):
    def by_loops(steps):
        ranges = ((outer, *ends(outer, steps, inner)) for outer in range(first, steps + 1))
        return float(sum(kind[1](term(at, outer, ratio) for at in range(a, b + 1)) for outer, a, b in ranges))

    bound = Sum(kind[0](term(k, j, p), (k, *ends(j, t, m))), (j, first, t)) + 1 / (m * p)
    theorem = bk.Theorem("own", algorithm=bk.SGD(step=eta), claim=E(L_S(w(t))) <= bound)
    expected = [by_loops(steps) + float(1 / (inner * ratio)) for steps in range(1, 6)]
    assert [bk.evaluate(theorem, t=steps, m=inner, p=ratio) for steps in (1, 4)] == pytest.approx(expected[::3])
    assert bk.evaluate(theorem, t=np.arange(1, 6), m=inner, p=ratio) == pytest.approx(expected)
