"""What plain functions say to the compiler. Importing this does not import numba."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from boundkit.arithmetic.arrays import FloatArray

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


def scratch(size: int) -> FloatArray:
    """Room for this many floats until the caller returns. Compiled code takes it from the stack."""
    return np.empty(size)
