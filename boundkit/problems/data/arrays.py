"""Reads the rows, targets and vectors that users pass, and says what is wrong with them."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple, Self, TypeAlias

import numpy as np
import scipy.sparse
import sympy as sp
from numpy.typing import NDArray

from boundkit import limits
from boundkit.arithmetic.arrays import FloatArray, IntArray
from boundkit.arithmetic.exact import to_float
from boundkit.errors import InputError, LimitError
from boundkit.notation.parsing import as_float, fraction
from boundkit.problems.frozen import FrozenList

Real: TypeAlias = float | Fraction | str | sp.Expr  # a number as a user may write it
Reals: TypeAlias = Sequence[Real] | NDArray[np.generic]
Rows: TypeAlias = Sequence[Reals] | NDArray[np.generic] | scipy.sparse.sparray | scipy.sparse.spmatrix
Bounds: TypeAlias = Sequence[Real | Reals]  # the lower and the upper corner, or two numbers

_EXACT_INTEGERS = 2**53  # floats hold every integer up to this one


class Numbers:
    """A vector in floats whose members are also known exactly. A float stands for the decimal that was typed."""

    def __init__(self, floats: FloatArray, fractions: list[Fraction] | None = None) -> None:
        self.floats, self.fractions = floats, fractions

    def __getitem__(self, at: int) -> Fraction:
        return self.fractions[at] if self.fractions else fraction(float(self.floats[at]))

    def exact(self, first: int = 0, last: int | None = None) -> list[Fraction]:
        return self.fractions[first:last] if self.fractions else [*map(fraction, self.floats[first:last].tolist())]

    def extended(self, more: Sequence[Fraction]) -> "Numbers":
        """These numbers, and then those."""
        decimal = not self.fractions and all(each == fraction(float(each)) for each in more)
        return Numbers(np.append(self.floats, np.array(more, dtype=float)), None if decimal else [*self.exact(), *more])


class Compressed(NamedTuple):
    """Rows in CSR form. To make scipy's own array takes longer than a run on a small problem."""

    data: FloatArray
    indices: IntArray
    indptr: IntArray
    shape: tuple[int, int]

    @classmethod
    def of(cls, rows: scipy.sparse.csr_array) -> Self:
        return cls(rows.data, rows.indices, rows.indptr, rows.shape)

    def to_scipy(self) -> scipy.sparse.csr_array:
        return scipy.sparse.csr_array(self[:3], shape=self.shape)

    def to_dense(self) -> FloatArray:
        dense = np.zeros(self.shape)
        dense[np.arange(len(dense)).repeat(self.indptr[1:] - self.indptr[:-1]), self.indices] = self.data
        return dense


def number(name: str, given: Real) -> Fraction:
    """One number, within the range of floats."""
    try:
        value = fraction(given)
        as_float(value)
    except LimitError as error:
        raise LimitError(f"{name}: {error}") from None
    except InputError:
        raise InputError(f"{name}: {given!r:.60} is not a finite rational number.") from None
    return value


def flag(name: str, given: bool | None) -> bool:
    if not isinstance(given, int | np.bool_ | np.integer | None) or given not in (False, True, None):
        raise InputError(f"{name} is True or False, not {given!r:.60}.")
    return bool(given)


def read_only(array: FloatArray) -> FloatArray:
    """A view that cannot be written to."""
    view = array.view()
    view.flags.writeable = False
    return view


def vector(name: str, given: Reals, length: int, unit: str) -> Numbers:
    array = _array(name, given)
    if array.shape not in ((length,), (length, 1)):
        raise InputError(f"{name} needs one number for each of the {length} {unit}, and has the shape {array.shape}.")
    numbers = _numbers(name, array)
    if not numbers.fractions and not (finite := np.isfinite(numbers.floats)).all():
        raise InputError(f"{name}[{finite.argmin()}] is NaN or infinite.")
    return numbers


def matrix(given: Rows) -> tuple[Compressed, Numbers]:
    """The rows, and their nonzero entries."""
    array = given.copy() if isinstance(given, scipy.sparse.sparray | scipy.sparse.spmatrix) else _array("X", given)
    if array.ndim != 2 or 0 in array.shape:
        raise InputError(f"X needs one row for each example and at least one column, and has the shape {array.shape}.")
    limits.require("The number of rows", array.shape[0], limits.ROWS)
    limits.require("The number of columns", array.shape[1], limits.COLUMNS)
    if scipy.sparse.issparse(array):
        given_rows = scipy.sparse.csr_array(array)
        given_rows.sum_duplicates()
        given_rows.eliminate_zeros()
        entries, columns, ends = _numbers("X", _array("X", given_rows.data)), given_rows.indices, given_rows.indptr
    else:
        dense = _numbers("X", array)
        (places,) = dense.floats.nonzero()
        entries = Numbers(dense.floats[places], dense.fractions and [dense.fractions[at] for at in places])
        columns, ends = places % array.shape[1], places.searchsorted(np.arange(len(array) + 1) * array.shape[1])
    if not (finite := np.isfinite(entries.floats)).all():
        at = finite.argmin()
        raise InputError(f"X[{np.searchsorted(ends, at, 'right') - 1}, {columns[at]}] is NaN or infinite.")
    return Compressed(entries.floats, columns, ends, array.shape), entries


def probabilities(given: Reals, size: int) -> list[Fraction]:
    """Fractions that sum to 1 exactly."""
    p = vector("p", given, size, "examples").exact()
    total = sum(p)
    if min(p) < 0:
        raise InputError(f"p must not be negative, and holds {float(min(p)):g}.")
    if abs(to_float(total) - 1) > 1e-9:  # floats such as 1/3 sum to 1 only up to rounding
        raise InputError(f"p must sum to 1, and sums to {to_float(total):.10g}.")
    return p if total == 1 else [each / total for each in p]


def corners(box: Bounds, d: int) -> tuple[list[Fraction], list[Fraction]]:
    """The lower and the upper corner of a box."""
    if isinstance(box, str | dict | set) or not np.iterable(box) or len([*box]) != 2:
        raise InputError("A box is (lower, upper): two corners, or two numbers.")
    lower, upper = (
        vector("box", [*end], d, "columns").exact()
        if np.iterable(end) and not isinstance(end, str)
        else [number("box", end)] * d
        for end in box
    )
    if any(low > high for low, high in zip(lower, upper, strict=True)):
        raise InputError("The box's lower corner lies above its upper corner.")
    return FrozenList(lower), FrozenList(upper)


def signs(labels: FloatArray, split_classes: bool) -> tuple[FloatArray, str]:
    """Labels as ±1, and a note if that changed them. The lower half of the classes becomes −1."""
    if (abs(labels) == 1).all():
        return labels, ""
    classes = np.unique(labels)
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
    return np.where(labels < upper[0], -1.0, 1.0), f"Labels: {_span(lower)} became -1, and {_span(upper)} became +1."


def _span(classes: FloatArray) -> str:
    return f"{classes[0]:g}" if len(classes) == 1 else f"{classes[0]:g} to {classes[-1]:g}"


def _array(name: str, given: Rows | Reals) -> NDArray[np.generic]:
    """An array of real numbers, or of objects that are still to be read."""
    if isinstance(given, np.ndarray) and np.ma.is_masked(given):
        raise InputError(f"{name} has masked entries. Fill them in, or drop their rows.")
    try:
        array = np.asarray(given)
    except ValueError as error:
        raise InputError(f"The rows of {name} differ in length.") from error
    if array.dtype.kind not in "biufUO":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}.")
    long = array.dtype.kind in "iu" and array.size and max(-int(array.min()), array.max()) > _EXACT_INTEGERS
    return np.asarray(given, dtype=object) if long or array.dtype.kind == "U" else array


def _numbers(name: str, array: NDArray[np.generic]) -> Numbers:
    if array.dtype != object or all(map(_is_float, array.flat)):  # a frame of mixed columns holds objects
        return Numbers(array.astype(float, order="C").ravel())
    fractions = [number(name, float(each) if _is_float(each) else each) for each in array.flat]
    return Numbers(np.array([*map(to_float, fractions)]), fractions)


def _is_float(value: object) -> bool:
    return isinstance(value, float | np.bool_) or (isinstance(value, int) and abs(value) <= _EXACT_INTEGERS)
