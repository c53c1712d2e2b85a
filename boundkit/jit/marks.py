"""What plain functions say to the compiler. Importing this does not import numba."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from boundkit.arithmetic.arrays import FloatArray

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., object])


def allocating(function: Function) -> Function:
    """It may make arrays, as may all that it calls."""
    vars(function)["allocating"] = True
    return function


def compiled_as(stand_in: Callable[..., object]) -> Callable[[Function], Function]:
    """Compiled code calls `stand_in` in its place."""

    def mark(function: Function) -> Function:
        vars(function)["stand_in"] = stand_in
        return function

    return mark


def call_at(address: int, arguments: tuple[object, ...]) -> float:
    """Calls what `address_of` compiled for just these types. Any integer is passed in 64 bits."""
    raise NotImplementedError("only compiled code calls an address")


def reference(value: T) -> Sequence[T]:
    """A pointer to the value, which lasts until the caller returns. It is cheaper to pass than a tuple of arrays."""
    return [value]


def scratch(size: int) -> FloatArray:
    """Room for this many floats until the caller returns. Compiled code takes it from the stack."""
    return np.empty(size)
