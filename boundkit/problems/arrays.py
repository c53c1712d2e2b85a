"""Reads the rows, targets and vectors that users pass, and says what is wrong with them."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import scipy.sparse

from boundkit import limits
from boundkit.errors import InputError
from boundkit.notation.parsing import fraction


class Numbers:
    """A vector in floats whose members are also known exactly. A float stands for the decimal that was typed."""

    def __init__(self, name: str, given: Any) -> None:
        array = _array(name, given)
        self._exact = None
        if array.dtype == object:
            try:
                self._exact = [fraction(each) for each in array.ravel()]
                array = np.array(self._exact, dtype=float)
            except (InputError, OverflowError) as error:
                raise InputError(f"{name}: {error}") from None
        self.floats = np.array(array, dtype=float).ravel()
        if not np.isfinite(self.floats).all():
            raise InputError(f"{name} holds NaN or infinity.")

    def __len__(self) -> int:
        return len(self.floats)

    def __getitem__(self, at: int) -> Fraction:
        return self._exact[at] if self._exact else Fraction(repr(float(self.floats[at])))

    def exact(self) -> list[Fraction]:
        return [self[at] for at in range(len(self))]


def vector(name: str, given: Any, length: int, unit: str) -> Numbers:
    array = _array(name, given)
    if array.shape not in ((length,), (length, 1)):
        raise InputError(f"{name} needs one number for each of the {length} {unit}, and has the shape {array.shape}.")
    return Numbers(name, array)


def matrix(given: Any) -> tuple[scipy.sparse.csr_array, Numbers]:
    """The rows in CSR form, and their stored entries."""
    array = given if scipy.sparse.issparse(given) else _array("X", given)
    if array.ndim != 2 or 0 in array.shape:
        raise InputError(f"X needs one row for each example and at least one column, and has the shape {array.shape}.")
    limits.require("The number of columns", array.shape[1], limits.COLUMNS)
    if scipy.sparse.issparse(array):
        rows = scipy.sparse.csr_array(array, copy=True)
        rows.sum_duplicates()
        rows.eliminate_zeros()
        entries, layout = Numbers("X", rows.data), (rows.indices, rows.indptr)
    else:
        stored = array != 0
        entries = Numbers("X", array[stored])
        layout = np.nonzero(stored)[1], np.concatenate([[0], np.cumsum(stored.sum(axis=1))])
    return scipy.sparse.csr_array((entries.floats, *layout), shape=array.shape), entries


def signs(labels: Any, split_classes: bool) -> tuple[Any, str]:
    """Labels as ±1, and a note if that changed them. The lower half of the classes becomes −1."""
    classes = np.unique(labels)
    if set(classes) <= {-1, 1}:
        return labels, ""
    if len(classes) == 1:
        raise InputError(
            f"Every label is {classes[0]:g}, which could mean either class. Write the labels as -1 and +1."
        )
    if len(classes) > 2 and not split_classes:
        raise InputError(
            f"This loss needs two classes, and the labels have {len(classes)}. To give the lower half of them -1 and "
            "the upper half +1, pass --split-classes, or split_classes=True."
        )
    lower, upper = np.split(classes, [len(classes) // 2])
    return np.where(labels < upper[0], -1, 1), f"Labels: {_span(lower)} became -1, and {_span(upper)} became +1."


def _span(classes: Sequence[float]) -> str:
    return f"{classes[0]:g}" if len(classes) == 1 else f"{classes[0]:g} to {classes[-1]:g}"


def _array(name: str, given: Any) -> Any:
    try:
        array = np.asarray(given)
    except ValueError as error:
        raise InputError(f"The rows of {name} differ in length.") from error
    if array.dtype.kind == "U" or (array.dtype.kind == "i" and array.size and abs(array).max() > 2**53):
        return np.asarray(given, dtype=object)
    if array.dtype.kind == "f" and array.dtype.itemsize < 8:
        return array.astype(float)
    if array.dtype == object:  # a frame of mixed columns holds booleans
        return np.frompyfunc(lambda each: int(each) if isinstance(each, bool | np.bool_) else each, 1, 1)(array[None])[
            0, ...
        ]
    if not issubclass(array.dtype.type, numbers.Real | np.bool_):
        raise InputError(f"{name} must hold real numbers, not {array.dtype}.")
    return array
