"""Real numbers as polynomials in roots, exponentials, logarithms and unknowns, with fractions as coefficients.

Every rule here is an identity, so a polynomial that cancels is 0. One that does not cancel may be 0 all the same.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction

from flint import arb, fmpq, fmpz

Exponent = int | Fraction
Monomial = tuple[tuple[int, Exponent], ...]  # atoms by their numbers, each with its exponent
Polynomial = dict[Monomial, fmpq]

_WORK = 40_000  # operations on terms, for one algebra
_BITS = 200_000  # of a power of a fraction


class TooLong(ArithmeticError):
    """The algebra has done all the work that it may."""


@dataclass(frozen=True)
class Atom:
    ball: arb
    value: Polynomial | None = None  # of an atom that is there for its roots and its inverse
    logarithm: Polynomial | None = None  # of an exponential
    exponential: Polynomial | None = None  # of a logarithm


def constant(number: fmpq | fmpz | Exponent) -> Polynomial:
    return {(): fmpq(number.numerator, number.denominator)} if number else {}


def name_of(number: Polynomial) -> Hashable:
    return frozenset((monomial, int(factor.p), int(factor.q)) for monomial, factor in number.items())


class Algebra:
    """Roots and logarithms of the `fractions` are written in common factors, so that √8 is 2√2."""

    def __init__(self, fractions: Iterable[fmpq]) -> None:
        self._atoms: list[Atom] = []
        self._numbers: dict[Hashable, int] = {}
        self._work = 0
        self._factors = self._coprime({abs(whole) for each in fractions for whole in (each.p, each.q)})

    def unknown(self, name: Hashable, ball: arb) -> Polynomial:
        return self._atom(name, Atom(ball))

    def sum(self, a: Polynomial, b: Polynomial, sign: int = 1) -> Polynomial:
        self._spend(len(a) // 200 + len(b))
        total = dict(a)
        for monomial, factor in b.items():
            if coefficient := total.pop(monomial, 0) + sign * factor:
                total[monomial] = coefficient
        return total

    def product(self, a: Polynomial, b: Polynomial) -> Polynomial:
        total: Polynomial = {}
        for first, x in a.items():
            for second, y in b.items():
                self._spend(1 + len(first) + len(second) + (x.height_bits() + y.height_bits()) // 1_000)
                exponents = dict(first)
                exponents |= {atom: exponents.get(atom, 0) + exponent for atom, exponent in second}
                total = self.sum(total, self._term(x * y, exponents))
        return total

    def power(self, base: Polynomial, exponent: fmpq) -> Polynomial:
        """Unless the exponent is whole, the base must not be negative."""
        if not base or not exponent:
            return constant(not exponent)
        factor, monomial = self._as_term(base, positive=exponent.q > 1)
        times = int(exponent.p) if exponent.q == 1 else Fraction(int(exponent.p), int(exponent.q))
        exponents = {atom: each * times for atom, each in monomial}
        if exponent.q == 1:
            return self._term(self._whole_power(factor, int(exponent.p)), exponents)
        for atom, each in self._factored(factor):
            exponents[atom] = exponents.get(atom, 0) + each * times
        return self._term(fmpq(1), exponents)

    def exp(self, argument: Polynomial) -> Polynomial:
        total = constant(1)
        for monomial, factor in argument.items():
            alone = {monomial: fmpq(1)}
            base = self._atoms[monomial[0][0]].exponential if [each for _, each in monomial] == [1] else None
            base = base or self._atom(("exp", monomial), Atom(self._ball(alone).exp(), logarithm=alone))
            total = self.product(total, self.power(base, factor))
        return total

    def log(self, argument: Polynomial) -> Polynomial:
        """The argument must be positive."""
        total: Polynomial = {}
        factor, monomial = self._as_term(argument, positive=True)
        for number, times in (*self._factored(factor), *monomial):
            atom = self._atoms[number]
            defined = Atom(atom.ball.log(), exponential=self._term(fmpq(1), {number: 1}))
            logarithm = atom.logarithm or self._atom(("log", number), defined)
            total = self.sum(total, self.product(constant(times), logarithm))
        return total

    def is_zero(self, number: Polynomial) -> bool:
        """Clears each denominator and each square root in turn, by multiplying with what is not 0."""
        for at, atom in reversed([*enumerate(self._atoms)]):
            if atom.value is None or atom.value.keys() == {()} or not number:
                continue
            self._spend(len(number))
            if (lowest := min(dict(monomial).get(at, 0) for monomial in number)) < 0:
                if atom.ball.contains(0):
                    return False
                number = self.product(number, {((at, -lowest),): fmpq(1)})
            conjugate = {key: -each if at in dict(key) else each for key, each in number.items()}
            if conjugate != number and not self._ball(conjugate).contains(0):
                number = self.product(number, conjugate)
        return not number

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _WORK:
            raise TooLong

    def _atom(self, name: Hashable, atom: Atom) -> Polynomial:
        return {((self._number(name, atom), 1),): fmpq(1)}

    def _number(self, name: Hashable, atom: Atom) -> int:
        if name not in self._numbers:
            self._numbers[name] = len(self._atoms)
            self._atoms.append(atom)
        return self._numbers[name]

    def _base(self, value: Polynomial) -> int:
        return self._number(name_of(value), Atom(self._ball(value), value))

    def _ball(self, number: Polynomial) -> arb:
        self._spend(sum(1 + 2 * len(monomial) for monomial in number))
        powers = (
            (factor, (self._atoms[at].ball ** constant(each)[()] for at, each in key)) for key, factor in number.items()
        )
        return sum((math.prod(balls, start=factor) for factor, balls in powers), arb(0))

    def _term(self, factor: fmpq, exponents: dict[int, Exponent]) -> Polynomial:
        """The product, with whole powers of the atoms that have a value multiplied out."""
        spilled: list[Polynomial] = []
        for at, exponent in exponents.items():
            if (value := self._atoms[at].value) is not None and (exponent >= 1 or value.keys() == {()}):
                exponents[at] -= (whole := math.floor(exponent))
                if value.keys() == {()}:
                    factor *= self._whole_power(value[()], whole)
                else:
                    self._spend(whole)
                    spilled += [value] * whole
        total = {tuple(sorted(each for each in exponents.items() if each[1])): factor}
        for value in spilled:
            total = self.product(total, value)
        return total

    def _whole_power(self, base: fmpq, exponent: int) -> fmpq:
        if abs(base) == 1:
            return base ** (exponent % 2)
        if base.height_bits() * abs(exponent) > _BITS:
            raise TooLong
        return base**exponent

    def _as_term(self, number: Polynomial, positive: bool) -> tuple[fmpq, Monomial]:
        """A fraction and a monomial whose product it is. If asked, no factor of the two is negative."""
        monomial = min(number)
        factor = number[monomial]
        if len(number) == 1 and (not positive or (factor > 0 and all(self._atoms[at].ball > 0 for at, _ in monomial))):
            return factor, monomial
        return abs(factor), ((self._base({key: each / abs(factor) for key, each in number.items()}), 1),)

    def _factored(self, number: fmpq) -> list[tuple[int, int]]:
        """Atoms, with the powers in which they make up a positive fraction."""
        found = []
        for whole, sign in ((number.p, 1), (number.q, -1)):
            self._spend(len(self._factors) // 10)
            for factor in self._factors:
                whole, times = _divided(whole, factor)
                found += [(self._base(constant(factor)), sign * times)] if times else []
            found += [(self._base(constant(whole)), sign)] if whole > 1 else []
        return found

    def _coprime(self, wholes: set[fmpz]) -> list[fmpz]:
        """Numbers without common factors, of whose powers the given ones are products. None is a square or a cube."""
        found: list[fmpz] = []
        waiting = sorted(wholes | {fmpz(each) for each in (2, 3, 5, 7)})
        while waiting:
            if (whole := waiting.pop()) <= 1:
                continue
            self._spend(1 + len(found) // 10 + whole.bit_length() // 100)
            if root := next((root for degree in (2, 3) if (root := whole.root(degree)) ** degree == whole), None):
                waiting.append(root)
            elif other := next((each for each in found if each.gcd(whole) > 1), None):
                found.remove(other)
                common = other.gcd(whole)
                waiting += [_divided(other, common)[0], _divided(whole, common)[0], common]
            else:
                found.append(whole)
        return found


def _divided(whole: fmpz, factor: fmpz) -> tuple[fmpz, int]:
    """What is left when the factor is divided out as often as it can be, and how often that is."""
    if whole % factor:
        return whole, 0
    rest, pairs = _divided(whole // factor, factor * factor)
    return (rest, 2 * pairs + 1) if rest % factor else (rest // factor, 2 * pairs + 2)
