"""The named numbers of a claim, each with its domain."""

from __future__ import annotations

from fractions import Fraction
from itertools import product
from typing import TypeAlias

import sympy as sp

from boundkit.errors import InputError

Formula: TypeAlias = "sp.Expr | Fraction | float"

_RELATIONS = {"above": sp.Gt, "at_least": sp.Ge, "below": sp.Lt, "at_most": sp.Le}


class Parameter(sp.Symbol):
    """A number that a theorem is stated for.

    With no lower limit it is positive, or from 1 if it is an integer. A limit may mention other parameters:
    `Parameter("beta", at_least=0, below=1)`, `Parameter("b", integer=True, at_most=n)`.
    """

    __slots__ = ("limits",)
    __iter__ = None  # `__getitem__` alone would make it an endless iterable
    limits: tuple[tuple[str, sp.Expr], ...]

    def __new__(
        cls,
        name: str,
        *,
        integer: bool = False,
        above: Formula | None = None,
        at_least: Formula | None = None,
        below: Formula | None = None,
        at_most: Formula | None = None,
    ) -> Parameter:
        if not isinstance(name, str) or not name.isidentifier():
            raise InputError(f"A parameter's name is one word, such as 'beta', not {name!r}.")
        if above is None and at_least is None:
            above, at_least = (None, 1) if integer else (0, None)
        # Told of a sign, sympy would turn a condition such as `eta > 0` into True.
        self = sp.Symbol.__xnew__(cls, name, **({"integer": True} if integer else {"real": True}))
        given = zip(_RELATIONS, (above, at_least, below, at_most), strict=True)
        self.limits = tuple((kind, decimals(limit)) for kind, limit in given if limit is not None)
        lower = [(kind, limit) for kind, limit in self.limits if kind in ("above", "at_least")]
        for (floor, low), (ceiling, high) in product(lower, self.limits[len(lower) :]):
            if (low <= high if (floor, ceiling) == ("at_least", "at_most") else low < high) is sp.false:
                domain = " and ".join(map(str, self.domain))
                raise InputError(f"No value of {name} meets {domain}. Give both of its limits.")
        return self

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, sp.Expr | bool]]:
        return (self.name,), {"integer": bool(self.is_integer), **dict(self.limits)}

    def _hashable_content(self) -> tuple[str | sp.Basic, ...]:
        return (*super()._hashable_content(), *(part for limit in self.limits for part in limit))

    def __getitem__(self, index: sp.Expr | int) -> Indexed:
        """The member of a step sequence: `eta[j]`."""
        return Indexed(self, index)

    @property
    def domain(self) -> tuple[sp.Rel, ...]:
        """The limits, as conditions."""
        return tuple(_RELATIONS[kind](self, limit, evaluate=False) for kind, limit in self.limits)


class Indexed(sp.Function):
    """`eta[j]`: a parameter that may take another value at each step."""

    nargs = 2
    is_real = True

    def _sympystr(self, printer: sp.StrPrinter) -> str:
        return "{}[{}]".format(*map(printer.doprint, self.args))


def decimals(expression: Formula) -> sp.Expr:
    """The expression with each float read as the number that was typed."""
    try:
        parsed = sp.sympify(expression, strict=True)
    except sp.SympifyError:
        raise InputError(f"{expression!r:.60} is not a number or a formula in the notation.") from None
    return parsed.xreplace({number: _as_typed(number) for number in parsed.atoms(sp.Float)})


def _as_typed(number: sp.Float) -> sp.Rational:
    """Python makes a long float of `1/3` or `0.1*3` before sympy sees it, and that would spoil a tight claim."""
    if number._prec > 53 or not 1e-300 < abs(number) < 1e300:
        return sp.Rational(str(number))
    decimal = Fraction(repr(float(number)))
    short = decimal.limit_denominator(10_000)
    computed = float(f"{float(number):.15g}") != float(number) and abs(short - decimal) < abs(decimal) * 4e-16
    return sp.Rational(*(short if computed else decimal).as_integer_ratio())


def parameters_of(*expressions: sp.Basic) -> set[Parameter]:
    """The parameters that are free in any of the expressions."""
    return {symbol for each in expressions for symbol in each.free_symbols if isinstance(symbol, Parameter)}


n, d, m, t, j, l = (Parameter(name, integer=True) for name in "ndmtjl")
i = Parameter("i", integer=True, at_most=n)
k = Parameter("k", integer=True, at_least=0)
eta, gamma, p = (Parameter(name) for name in ("eta", "gamma", "p"))
delta = Parameter("delta", below=1)
alpha, mu, alpha_coord, mu_coord = (Parameter(name) for name in ("alpha", "mu", "alpha_coord", "mu_coord"))
sigma = Parameter("sigma", at_least=0)
G1, G2, G_coord, R = (Parameter(name) for name in ("G1", "G2", "G_coord", "R"))
