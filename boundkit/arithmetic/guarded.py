"""Exact numbers for code that cannot be looked into. They refuse floats, and comparisons that they cannot decide."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from numbers import Integral
from typing import NoReturn

import numpy as np
from flint import arb, fmpq

from boundkit.arithmetic.exact import Number, Undecided, power, sign

_FUNCTIONS = {"exp", "expm1", "log", "log1p", "sin", "cos", "tan", "sinh", "cosh", "tanh"}


def unguarded(value: object) -> Number:
    """The exact number. A float passes only if it is the decimal that was typed, as 0.5 is and 0.1 is not."""
    if isinstance(value, np.ndarray) and not value.ndim:
        value = value[()]
    if isinstance(value, Guarded):
        return value.number
    if isinstance(value, Integral | np.bool_):
        return fmpq(int(value))
    if isinstance(value, Fraction) or (isinstance(value, float) and Fraction(f"{value:.12g}") == value):
        return fmpq(*value.as_integer_ratio())
    raise TypeError(f"{value!r:.40} is not an exact number")


def _binary(operation: Callable[[Number, Number], object], reflected: bool = False) -> Callable[..., object]:
    def apply(self: Guarded, other: object) -> object:
        if isinstance(other, list | tuple) or (isinstance(other, np.ndarray) and other.ndim):
            return NotImplemented
        result = operation(*(self.number, unguarded(other))[:: -1 if reflected else 1])
        return result if isinstance(result, bool) else Guarded(result, self.counts and _counts(other))

    return apply


def _arithmetic(operation: Callable[[Number, Number], Number], reflected: bool = False) -> Callable[..., object]:
    exactly = _binary(operation, reflected)

    def apply(self: Guarded, other: object) -> object:
        if isinstance(other, float) and not self.counts and not isinstance(self.number, arb):
            raise TypeError(f"a fraction meets the float {other}")
        return exactly(self, other)

    return apply


def _counts(value: object) -> bool:
    return value.counts if isinstance(value, Guarded) else isinstance(value, Integral | float)


def _quotient(a: Number, b: Number) -> Number:
    if b == 0:
        raise ZeroDivisionError
    return a / b


def _floor(number: Number) -> fmpq:
    whole = number.floor() if isinstance(number, fmpq) else arb(number).floor().unique_fmpz()
    if whole is None:
        raise Undecided
    return fmpq(whole)


def _comparison(holds: Callable[[int, int], bool]) -> Callable[..., object]:
    return _binary(lambda a, b: holds(sign(a - b), 0))


def _on_bits(operation: Callable[[int, int], int], reflected: bool = False) -> Callable[..., object]:
    return _binary(lambda a, b: fmpq(operation(Guarded(a).__index__(), Guarded(b).__index__())), reflected)


class Guarded:
    """A fraction or a ball. One that `counts` comes from whole numbers alone, such as the time, and may meet 0.5."""

    __slots__ = ("counts", "number")

    def __init__(self, number: Number, counts: bool = False) -> None:
        self.number, self.counts = number, counts

    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(operator.mul)
    __sub__, __rsub__ = (_arithmetic(operator.sub, side) for side in (False, True))
    __truediv__, __rtruediv__ = (_arithmetic(_quotient, side) for side in (False, True))
    __pow__, __rpow__ = (_binary(power, side) for side in (False, True))
    __floordiv__, __rfloordiv__ = (_binary(lambda a, b: _floor(_quotient(a, b)), side) for side in (False, True))
    __mod__, __rmod__ = (_binary(lambda a, b: a - b * _floor(_quotient(a, b)), side) for side in (False, True))
    __lt__, __le__, __gt__, __ge__ = map(_comparison, (operator.lt, operator.le, operator.gt, operator.ge))
    __eq__, __ne__ = map(_comparison, (operator.eq, operator.ne))  # type: ignore[assignment]
    __and__ = __rand__ = _on_bits(operator.and_)
    __or__ = __ror__ = _on_bits(operator.or_)
    __xor__ = __rxor__ = _on_bits(operator.xor)
    __lshift__, __rlshift__ = (_on_bits(operator.lshift, side) for side in (False, True))
    __rshift__, __rrshift__ = (_on_bits(operator.rshift, side) for side in (False, True))

    def __neg__(self) -> Guarded:
        return Guarded(-self.number, self.counts)

    def __pos__(self) -> Guarded:
        return self

    def __abs__(self) -> Guarded:
        return Guarded(abs(self.number), self.counts)

    def __bool__(self) -> bool:
        return bool(sign(self.number))

    def __floor__(self) -> int:
        return int(_floor(self.number).p)

    def __ceil__(self) -> int:
        return -int(_floor(-self.number).p)

    def __int__(self) -> int:
        return self.__floor__() if sign(self.number) >= 0 else self.__ceil__()

    def __index__(self) -> int:
        if not isinstance(self.number, fmpq) or self.number.q != 1:
            raise TypeError("an index is not a whole number")
        return int(self.number.p)

    def __hash__(self) -> int:
        return hash(self.number)

    def __float__(self) -> NoReturn:
        raise TypeError("a number is turned into a float")

    def sqrt(self) -> Guarded:
        return Guarded(power(self.number, fmpq(1, 2)))

    def conjugate(self) -> Guarded:
        return self

    def __getattr__(self, name: str) -> Callable[[], Guarded]:
        """numpy applies a function to an object by calling the method of its name."""
        if name not in _FUNCTIONS:
            raise AttributeError(f"`{name}` has no exact form")
        return lambda: Guarded(getattr(arb(self.number), name)())
