"""Reads what the user gives to a check: the values in `at`, and the samples."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import numpy as np
import sympy as sp

from boundkit.errors import InputError, unknown
from boundkit.notation import operators as op
from boundkit.notation.evaluator import free_names
from boundkit.notation.parameters import Indexed, d, j
from boundkit.notation.parsing import read_value
from boundkit.problems.data import arrays
from boundkit.problems.objective import Array
from boundkit.problems.problem import Problem
from boundkit.statements.theorem import Theorem


def free_points(theorem: Theorem) -> set[str]:
    """The names of the points that `at` may give."""
    return {each.name for each in theorem.claim.atoms(op.Point) if each in op.FREE_POINTS}


def read_point(name: str, value: Any, problem: Problem) -> list[Fraction]:
    listed = read_value(value)
    return arrays.vector(name, listed if isinstance(listed, tuple) else [listed], problem.d, "columns").exact()


def read_parameter(name: str, value: Any, theorem: Theorem) -> Any:
    """A sympy number or formula, or a tuple for a list of steps."""
    known = {**theorem.parameters, "d": d}
    read = read_value(value, {**known, "j": j})
    if isinstance(read, tuple):
        if not all(each.is_number for each in read):
            raise InputError("A list of steps holds one number for each step.")
    elif strange := free_names(read) - {*known, "j"}:
        raise unknown("name", min(strange), known)
    else:  # a formula that was read from a file has symbols of its own
        read = read.xreplace({each: known.get(each.name, j) for each in read.free_symbols})
    if is_sequence(read, theorem) and not _takes_sequence(known[name], theorem):
        raise InputError(f"{theorem.id} takes one number here, not a sequence.")
    return read


def is_sequence(value: Any, theorem: Theorem) -> bool:
    if isinstance(value, sp.Basic):
        return "j" in free_names(value) and "j" not in theorem.parameters
    return isinstance(value, tuple)


def _takes_sequence(parameter: sp.Symbol, theorem: Theorem) -> bool:
    """Whether it is part of the step size, and stands nowhere as one number."""
    algorithm = theorem.algorithm
    if algorithm is None or not algorithm.takes_sequences or "j" in theorem.parameters:
        return False
    if parameter.is_integer or parameter in theorem.constants:
        return False
    step, *others = algorithm.arguments.values()
    others += [theorem.claim.replace(Indexed, lambda *_: sp.Dummy()), *theorem.definitions.values()]
    return bool(step.has(parameter)) and not any(each.has(parameter) for each in others)


def read_rows(name: str, rows: Any, problem: Problem) -> Array | None:
    if rows is None:
        return None
    flat = np.iterable(rows) and not any(map(np.iterable, rows))
    array = np.asarray(rows if flat else [])
    if (
        array.ndim != 1
        or array.dtype.kind not in "iu"
        or not array.size
        or not 0 <= array.min() <= array.max() < problem.size
    ):
        raise InputError(f"`{name}` is a list of row numbers from 0 to {problem.size - 1}.")
    return array.astype(np.int64)
