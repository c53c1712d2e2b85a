"""Vectors that are combinations of unknown ones, and numbers that are linear in their inner products."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from flint import fmpq

from boundkit.arithmetic.exact import Number

# An unknown, as its block and its serial number. Unknowns of different blocks are orthogonal. A vector of R^d has one
# in block 0, or one in each of the blocks 0 to d − 1 if coordinates matter.
Axis: TypeAlias = tuple[int, int]
LENGTHS = -1  # the block of the number 1 and of square roots, which may be multiplied by one another
VALUES = -2  # the block of function values, which are never multiplied
_NOUGHT = fmpq(0)


class Vector:
    """A combination of unknowns. A coefficient is a fraction, or a ball around an irrational number."""

    def __init__(self, parts: dict[Axis, Number]) -> None:
        self.parts = parts

    def __add__(self, other: Vector) -> Vector:
        if not other.parts:
            return self
        parts = dict(self.parts)
        for axis, coefficient in other.parts.items():
            total = parts[axis] = parts[axis] + coefficient if axis in parts else coefficient
            if total == _NOUGHT:  # never true of a ball that merely holds 0
                del parts[axis]
        return Vector(parts)

    def __mul__(self, factor: Number | int) -> Vector:
        if factor == 1:
            return self
        return ZERO if factor == 0 else Vector({axis: each * factor for axis, each in self.parts.items()})

    def __sub__(self, other: Vector) -> Vector:
        return self + Vector({axis: -each for axis, each in other.parts.items()})

    def along(self, block: int) -> Vector:
        return Vector({axis: each for axis, each in self.parts.items() if axis[0] == block})

    @cached_property
    def key(self) -> Hashable:
        """Equal for two vectors only if they are certainly equal. Equal balls may stand for different numbers."""
        if all(isinstance(each, fmpq) for each in self.parts.values()):
            return frozenset((axis, int(each.p), int(each.q)) for axis, each in self.parts.items())
        return self


ZERO, ONE = Vector({}), Vector({(LENGTHS, 0): fmpq(1)})


@dataclass(frozen=True)
class Form:
    """A combination of function values, plus the sum of c·⟨u, v⟩ over the products (c, u, v)."""

    values: Vector = ZERO
    products: tuple[tuple[Number, Vector, Vector], ...] = ()

    def __add__(self, other: Quantity | int) -> Form:
        other = as_form(other)
        return Form(self.values + other.values, self.products + other.products)

    def __mul__(self, factor: Number | int) -> Form:
        return Form(self.values * factor, tuple((c * factor, u, v) for c, u, v in self.products if not factor == 0))  # noqa: SIM201

    def __sub__(self, other: Quantity | int) -> Form:
        return self + other * -1

    def as_length(self) -> Vector | None:
        """The same number as a combination of 1 and square roots, if it is one."""
        if self.values.parts or any(v is not ONE for _, _, v in self.products):
            return None
        return sum((u * c for c, u, _ in self.products), ZERO)


Quantity: TypeAlias = "Number | Form"


def dot(u: Vector, v: Vector) -> Form:
    return Form(ZERO, ((fmpq(1), u, v),) if u.parts and v.parts else ())


def square(u: Vector) -> Form:
    return dot(u, u)


def as_form(quantity: Quantity | int) -> Form:
    return quantity if isinstance(quantity, Form) else square(ONE) * quantity


def total(terms: Iterable[Quantity]) -> Quantity:
    """The sum: a plain number if every term is one."""
    listed = list(terms)
    forms = [each for each in listed if isinstance(each, Form)]
    constant = sum((each for each in listed if not isinstance(each, Form)), fmpq(0))
    if not forms:
        return constant
    products = tuple(product for each in forms for product in each.products)
    return Form(sum((each.values for each in forms), ZERO), products) + constant
