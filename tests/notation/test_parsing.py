import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import boundkit as bk
from boundkit.notation import gamma, j, n
from boundkit.notation.parsing import FUNCTIONS, fraction, read_value, write_value

NAMES = {"n": n, "j": j, "gamma": gamma}
TENTH = sp.Rational(1, 10)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        *((each, TENTH) for each in (0.1, "0.1", " 1/10\n", "1E-1", ".1", Fraction(1, 10), Decimal("0.1"))),
        *((each, TENTH) for each in (np.float64(0.1), np.float32(0.1), np.array(0.1), sp.Float(0.1))),
        *((each, 1000) for each in (1e3, "1e3", "1_000", "10^3", np.int16(1000))),
        ("0.1000000000000000000001", TENTH + sp.Rational(1, 10**22)),
        ("−2", -2),
        ("gamma/sqrt(n)", gamma / sp.sqrt(n)),
        ("0.5**j * e", sp.E / 2**j),
        ("0.1, 2", (TENTH, 2)),
        (np.array([0.1, 2]), (TENTH, 2)),
        (range(1, 3), (1, 2)),
    ],
)
def test_a_value_is_what_was_typed(given, expected):
    value = read_value(given, NAMES)
    assert value == expected or value.equals(expected)
    assert read_value(write_value(value), NAMES) == value


@pytest.mark.parametrize(
    ("given", "words"),
    [
        *((each, "Cannot read") for each in ("", "1 2", "0x10", "1j", "n.real", "'1'", "1 < 2", "True", "[[1]]", "5%")),
        *((each, "finite") for each in ("1/0", "log(0)", "sqrt(-1)", float("nan"), float("inf"), sp.oo)),
        *((each, "Unknown name") for each in ("E", "N", "S", "nan", "inf")),
        *((each, "not a rational number") for each in (None, True, 1j, {})),
        *((each, "not other lists") for each in ([[1]], ["1,2"], np.eye(2))),
        ("gama", "Did you mean 'gamma'"),
        ("__import__('os')", "Unknown function"),
        ("[]", "at least one number"),
    ],
)
def test_what_is_not_a_value_is_refused(given, words):
    with pytest.raises(bk.InputError, match=re.escape(words)):
        read_value(given, NAMES)


@pytest.mark.parametrize(
    "given",
    [
        *("9**9**9", "1e999999999", "1e-999999999", "1e600*1e600", "exp(exp(exp(9)))", "2**(9**9*n)"),
        *("exp(n + 9**9*log(9))", "((9**(900*n))**900)**(900/n)", "1" * 2000, "+".join("n" * 1500), "1," * 60_000),
        *(10**5000, Fraction(1, 10**5000), range(10**30)),
    ],
    ids=lambda _: "",
)
def test_what_is_too_large_is_refused_before_it_is_computed(given):
    with pytest.raises(bk.LimitError):
        read_value(given, NAMES)


def test_a_fraction_must_be_rational():
    assert fraction("sqrt(9/4)") == Fraction(3, 2)
    with pytest.raises(bk.InputError, match=r"sqrt\(2\) is not a rational number"):
        fraction("sqrt(2)")


formulas = st.recursive(
    st.sampled_from(["0", "1", "2", "-1", "9", "0.1", "0.123456789", "1e300", "1e-300", "n", "j", "e"]),
    lambda inner: (
        st.builds("({}){}({})".format, inner, st.sampled_from(["+", "-", "*", "/", "**"]), inner)
        | st.builds(
            "{}({})".format, st.sampled_from(sorted(FUNCTIONS)), inner | st.builds("{},{}".format, inner, inner)
        )
    ),
    max_leaves=5,
)


@settings(max_examples=600, derandomize=True, deadline=None)
@given(formulas | st.text("0123456789.,e+-*/^()[] nj_", max_size=12) | st.text(max_size=8))
def test_any_text_is_refused_or_is_a_finite_value_that_can_be_written(text):
    try:
        value = read_value(text, NAMES)
    except bk.InputError:
        return
    for member in value if isinstance(value, tuple) else [value]:
        assert member.free_symbols <= {n, j}
        assert member.free_symbols or member.is_real
        assert isinstance(write_value(member), int | str)
