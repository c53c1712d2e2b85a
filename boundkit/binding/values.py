"""Reads what the user gives: the values of parameters, free points, and samples."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np
import sympy as sp

from boundkit.arithmetic.arrays import IntArray
from boundkit.errors import InputError, unknown
from boundkit.notation import operators as op
from boundkit.notation.evaluator import free_names
from boundkit.notation.parameters import Indexed, d, j
from boundkit.notation.parsing import Typed, is_list, read_value
from boundkit.statements.theorem import Theorem

if TYPE_CHECKING:
    from boundkit.problems.problem import Problem

Rows = Sequence[int] | IntArray  # a sample, as row numbers from 0


@contextmanager
def naming(name: str) -> Iterator[None]:
    """A context whose errors say which name they are about."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None


def read_formula(value: Typed, names: Mapping[str, sp.Symbol]) -> sp.Expr:
    """A formula in `names`, or a tuple of numbers. A symbol of the user's own stands for the parameter of its name."""
    read = read_value(value, names)
    if isinstance(read, tuple):
        if not all(each.is_number for each in read):
            raise InputError("A list holds numbers, not formulas: one number for each step.")
        return read
    for each in sorted({each.name for each in read.free_symbols} - names.keys()):
        raise unknown("name", each, names)
    return read.xreplace({each: names[each.name] for each in read.free_symbols})


def read_sweep(name: str, value: Typed, names: Mapping[str, sp.Symbol]) -> sp.Expr:
    """A formula in `names`, or a numpy array of numbers."""
    with naming(name):
        if not is_list(value) and not isinstance(value := read_formula(value, names), tuple):
            return value
        try:
            array = np.asarray(value)
        except ValueError:
            raise InputError("The rows of an array must have the same length.") from None
        if array.size == 0:
            raise InputError("The list is empty.")
        if array.dtype.kind in "iu" or (array.dtype == float and np.isfinite(array).all()):
            return array
        return np.array(read_formula(array.ravel(), names), dtype=object).reshape(array.shape)


def free_points(theorem: Theorem) -> set[str]:
    """The names of the points that `at` may give."""
    return {each.name for each in theorem.claim.atoms(op.Point) if each in op.FREE_POINTS}


def read_point(name: str, value: Typed, problem: Problem) -> list[Fraction]:
    from boundkit.problems.data import arrays

    listed = read_value(value)
    return arrays.vector(name, listed if isinstance(listed, tuple) else [listed], problem.d, "columns").exact()


def read_parameter(name: str, value: Typed, theorem: Theorem) -> sp.Expr:
    """A sympy number or formula, or a tuple for a list of steps."""
    known = {**theorem.parameters, "d": d}
    read = read_formula(value, {**known, "j": j})
    if is_sequence(read, theorem) and not takes_sequence(known[name], theorem):
        raise InputError(f"{theorem.id} takes one number here, not a sequence.")
    return read


def is_sequence(value: sp.Expr, theorem: Theorem) -> bool:
    if isinstance(value, sp.Basic):
        return "j" in free_names(value) and "j" not in theorem.parameters
    return isinstance(value, tuple)


def takes_sequence(parameter: sp.Symbol, theorem: Theorem) -> bool:
    """Whether it is part of a field that may vary, and stands nowhere as one number."""
    algorithm = theorem.algorithm
    if algorithm is None or not algorithm.takes_sequences or "j" in theorem.parameters:
        return False
    if parameter.is_integer or parameter in theorem.constants:
        return False
    varying = algorithm.varying
    others = [formula for name, formula in algorithm.arguments.items() if name not in varying]
    others += [theorem.claim.replace(Indexed, lambda *_: sp.Dummy()), *theorem.definitions.values()]
    return any(each.has(parameter) for each in varying.values()) and not any(each.has(parameter) for each in others)


def read_rows(name: str, rows: Rows | None, problem: Problem) -> IntArray | None:
    if rows is None:
        return None
    array = np.asarray(rows if np.iterable(rows) and not any(map(np.iterable, rows)) else [])
    if array.ndim == 1 and array.size and array.dtype.kind in "iu" and 0 <= array.min() <= array.max() < problem.size:
        return array.astype(np.int64)
    raise InputError(f"`{name}` is a list of row numbers from 0 to {problem.size - 1}.")
