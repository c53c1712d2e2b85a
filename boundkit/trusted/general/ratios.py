"""Rational functions with rational coefficients. `Symbols` says what each variable stands for."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cached_property, lru_cache
from itertools import compress, count
from math import comb

import sympy as sp
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from boundkit import limits
from boundkit.arithmetic.exact import as_sympy

RING = fmpq_mpoly_ctx.get(("x", limits.PROOF_SYMBOLS), "lex")
VARIABLES = RING.gens()
_UNIT = RING.constant(1)
_REMEMBERED = 20_000  # results of each operation: a proof meets the same few coefficients again and again


class Ratio:
    """A quotient of polynomials in lowest terms, with a monic denominator."""

    def __init__(self, top: fmpq_mpoly | fmpq | int, bottom: fmpq_mpoly = _UNIT, is_reduced: bool = False) -> None:
        if not isinstance(top, fmpq_mpoly):
            top = RING.constant(top)
        if bottom is not _UNIT:
            top, bottom = (top, bottom) if is_reduced else _cancelled(top, bottom)
            if (lead := bottom.leading_coefficient()) != 1:
                top, bottom = top / lead, bottom / lead
        if (terms := len(top) + len(bottom)) > limits.PROOF_TERMS:
            limits.require("The number of terms in a coefficient of the proof", terms, limits.PROOF_TERMS)
        self.top, self.bottom = top, bottom

    def __add__(self, other: Ratio | int) -> Ratio:
        return _sum(self, _lifted(other))

    def __mul__(self, other: Ratio | int) -> Ratio:
        return other if self is ONE and isinstance(other, Ratio) else _product(self, _lifted(other))

    def __truediv__(self, other: Ratio | int) -> Ratio:
        """The caller answers for the divisor's never being 0."""
        other = _lifted(other)
        if not other:
            raise ZeroDivisionError
        return self * other._inverse

    @cached_property
    def _inverse(self) -> Ratio:
        return Ratio(self.bottom, self.top, is_reduced=True)

    def __pow__(self, power: int) -> Ratio:
        degree = max(self.top.total_degree(), self.bottom.total_degree(), 1)
        limits.require("The degree of a coefficient of the proof", int(degree) * power, limits.PROOF_DEGREE)
        terms = comb(max(len(self.top), len(self.bottom)) + power - 1, power)
        limits.require("The number of terms in a power of the proof", terms, 100 * limits.PROOF_TERMS)
        digits = max(each.height_bits() for each in (*self.top.coeffs(), *self.bottom.coeffs())) * power // 4
        limits.require("The number of digits in a power of the proof", digits, limits.CERTIFICATE_DIGITS)
        return Ratio(self.top**power, self.bottom**power, is_reduced=True)

    def __neg__(self) -> Ratio:
        return self * -1

    def __sub__(self, other: Ratio | int) -> Ratio:
        return self + -other

    def __rsub__(self, other: int) -> Ratio:
        return -self + other

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ratio) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return self.name

    @cached_property
    def name(self) -> str:
        return f"({self.top})/({1 if self.bottom.is_one() else self.bottom})"

    @cached_property
    def variables(self) -> frozenset[int]:
        return variables_of(self.top) | variables_of(self.bottom)

    @property
    def integer(self) -> int | None:
        """Its value, if it is a constant whole number."""
        if not self:
            return 0
        if not (self.bottom.is_one() and self.top.is_constant()):
            return None
        value = self.top.leading_coefficient()
        return int(value.p) if value.q == 1 else None

    def separated(self, varying: frozenset[int]) -> list[tuple[Ratio, Ratio]]:
        """Pairs (a, b) with Σ a·b equal to this. No a holds a varying variable; b is a monomial over a divisor."""
        if not self.variables & varying:
            return [(self, ONE)]
        divisor = _UNIT
        for factor, power in factored(self.bottom)[1]:
            if variables_of(factor) & varying:
                divisor *= factor**power
        groups: dict[tuple[int, ...], dict[tuple[int, ...], fmpq]] = {}
        for powers, coefficient in self.top.terms():
            moving = tuple(int(power) * (at in varying) for at, power in enumerate(powers))
            groups.setdefault(moving, {})[tuple(a - b for a, b in zip(powers, moving, strict=True))] = coefficient
        return [
            (Ratio(RING.from_dict(rest), self.bottom / divisor), Ratio(RING.from_dict({moving: 1}), divisor))
            for moving, rest in groups.items()
        ]


@lru_cache(maxsize=_REMEMBERED)
def _sum(a: Ratio, b: Ratio) -> Ratio:
    if a.bottom == b.bottom:
        return Ratio(a.top + b.top, a.bottom)
    mine, theirs = _cancelled(a.bottom, b.bottom)
    top, shared = _cancelled(a.top * theirs + b.top * mine, a.bottom / mine)
    return Ratio(top, mine * theirs * shared, is_reduced=True)


@lru_cache(maxsize=_REMEMBERED)
def _product(x: Ratio, y: Ratio) -> Ratio:
    if not x or not y:
        return ZERO
    (a, d), (c, b) = _cancelled(x.top, y.bottom), _cancelled(y.top, x.bottom)
    return Ratio(a * c, b * d, is_reduced=True)


def _cancelled(a: fmpq_mpoly, b: fmpq_mpoly) -> tuple[fmpq_mpoly, fmpq_mpoly]:
    """Both without their common factor."""
    if b.is_constant() or (a.is_constant() and not a.is_zero()):
        return a, b
    if a == b:
        return _UNIT, _UNIT
    common = a.gcd(b)
    return (a, b) if common.is_one() else (a / common, b / common)


def _lifted(number: Ratio | int) -> Ratio:
    return number if isinstance(number, Ratio) else constant(number)


@lru_cache(maxsize=_REMEMBERED)
def constant(top: int, bottom: int = 1) -> Ratio:
    return Ratio(fmpq(top, bottom))


ZERO, ONE = constant(0), constant(1)
SYMBOLS = [Ratio(each) for each in VARIABLES]


def variables_of(polynomial: fmpq_mpoly) -> frozenset[int]:
    if polynomial.is_constant():
        return frozenset()
    return frozenset(compress(count(), polynomial.degrees()))


def factored(polynomial: fmpq_mpoly) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
    """A constant, and the irreducible factors with their powers."""
    return _factored(Ratio(polynomial))


@lru_cache(maxsize=_REMEMBERED)
def _factored(whole: Ratio) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
    lead, factors = whole.top.factor()
    return lead, factors


def coefficients(polynomial: fmpq_mpoly, variable: int) -> list[fmpq_mpoly]:
    """The coefficients of the powers of one variable, from the constant one up."""
    found = []
    while not polynomial.is_zero():
        polynomial, rest = divmod(polynomial, VARIABLES[variable])
        found.append(rest)
    return found


class Symbols:
    """Gives each quantity a variable of the ring: a parameter, an index, or a number such as η_k or qᵗ."""

    def __init__(self) -> None:
        self._variables: dict[Hashable, int] = {}
        self.meanings: list[sp.Expr] = []
        self.whole: set[int] = set()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._variables

    def variable(self, key: Hashable, meaning: Callable[[], sp.Expr], whole: bool = False) -> int:
        if key not in self._variables:
            meant = meaning()
            limits.require("The number of symbols in the proof", len(self.meanings) + 1, limits.PROOF_SYMBOLS)
            self._variables[key] = len(self.meanings)
            self.meanings.append(meant)
            if whole:
                self.whole.add(self._variables[key])
        return self._variables[key]

    def is_whole(self, number: Ratio) -> bool:
        """Whether it is a polynomial with whole coefficients in whole numbers."""
        whole = all(each.q == 1 for each in number.top.coeffs())
        return whole and number.bottom.is_one() and number.variables <= self.whole

    def formula(self, number: Ratio) -> sp.Expr:
        """The number in the notation, factored. Nothing is decided on the strength of this."""
        (above, tops), (below, bottoms) = factored(number.top), factored(number.bottom)
        factors = [self._written(factor) ** power for factor, power in tops]
        factors += [self._written(factor) ** -power for factor, power in bottoms]
        return sp.Mul(as_sympy(above / below), *factors)

    def _written(self, polynomial: fmpq_mpoly) -> sp.Expr:
        return sp.Add(
            *(
                sp.Mul(as_sympy(value), *(self.meanings[at] ** int(power) for at, power in enumerate(powers) if power))
                for powers, value in polynomial.terms()
            )
        )
