"""A problem: a loss, and a distribution on finitely many examples."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from types import UnionType
from typing import TypedDict, Unpack

import numpy as np
import scipy.sparse

from boundkit.arithmetic.arrays import FloatArray, IntArray
from boundkit.arithmetic.exact import rational
from boundkit.errors import InputError, LimitError
from boundkit.problems.constants.derived import Constants
from boundkit.problems.data import arrays, datafiles, datasets
from boundkit.problems.data.arrays import Bounds, Real, Reals, Rows
from boundkit.problems.data.unit_rows import unit_entries, unit_rows
from boundkit.problems.losses.kinds import NAMED, Loss
from boundkit.problems.objective import Data, ExactData

_DERIVED = ("X", "columns", "constants", "data", "exact_data", "magnitudes", "plain")


@dataclass(frozen=True)
class Term:
    """`weight` times the loss of the row x at the target y."""

    x: Reals
    y: Real
    loss: Loss
    weight: Real = 1


class Options(TypedDict, total=False):
    ridge: Real
    p: Reals | None
    start: Reals | None
    box: Bounds | None
    split_classes: bool


class Problem:
    """The distribution that gives example z, the row `X[z]` with the target `y[z]`, the probability `p[z]`.

    Every example's loss includes ridge·‖w‖²/2. `box=(lower, upper)` is the domain over which gradients are bounded.
    """

    def __init__(
        self,
        X: Rows,
        y: Reals,
        loss: Loss,
        ridge: Real = 0,
        p: Reals | None = None,
        start: Reals | None = None,
        box: Bounds | None = None,
        *,
        normalize: bool = False,
        split_classes: bool = False,
    ) -> None:
        self.rows, self.entries = arrays.matrix(X)
        self._sparse, self.normalized, self.name = scipy.sparse.issparse(X), normalize, ""
        terms = self.rows.shape[0]
        self._targets = arrays.vector("y", y, terms, "rows")
        self.losses, self.notes = [_require_loss(loss)], []
        if loss.binary or split_classes:
            labels, note = arrays.signs(self._targets.floats, split_classes)
            self._targets, self.notes = arrays.Numbers(labels), [note] if note else []
        if normalize:
            self.rows = unit_rows(self.rows)  # `entries` stay as they were given
        self._scales, self._shape = arrays.Numbers(np.ones(terms)), np.zeros(terms, dtype=np.int64)
        self._first = np.arange(terms + 1)
        self._finish(ridge, p, start, box)

    @classmethod
    def from_terms(
        cls,
        examples: Sequence[Sequence[Term]],
        ridge: Real = 0,
        p: Reals | None = None,
        start: Reals | None = None,
        box: Bounds | None = None,
    ) -> Problem:
        """A problem whose examples are weighted sums of terms. `X` and `y` then have one row for each term."""
        if not _is_list_of(examples, list | tuple) or not all(_is_list_of(each, Term) for each in examples):
            raise InputError("Give a list of examples, and each example as a list of at least one bk.Term.")
        terms = [term for example in examples for term in example]
        self = cls.__new__(cls)
        self.rows, self.entries = arrays.matrix([term.x for term in terms])
        self._sparse, self.normalized, self.name, self.notes = False, False, "", []
        self._targets = arrays.vector("y", [term.y for term in terms], len(terms), "terms")
        self._scales = arrays.vector("weight", [term.weight for term in terms], len(terms), "terms")
        if self._scales.floats.min() <= 0:
            raise InputError("A term's weight must be positive.")
        if any(_require_loss(term.loss).binary and abs(self._targets[at]) != 1 for at, term in enumerate(terms)):
            raise InputError("A term with a binary loss needs the label -1 or +1.")
        self.losses = list(dict.fromkeys(term.loss for term in terms))
        self._shape = np.array([self.losses.index(term.loss) for term in terms])
        self._first = np.cumsum([0, *map(len, examples)])
        self._finish(ridge, p, start, box)
        return self

    @classmethod
    def from_file(
        cls, path: str | os.PathLike[str], loss: Loss, normalize: bool = False, **options: Unpack[Options]
    ) -> Problem:
        """The uniform distribution on the rows of a LIBSVM or `.npz` file. `options` are those of `Problem`."""
        return cls._named(Path(path).name, *datafiles.read(Path(path)), loss, normalize, options)

    @classmethod
    def from_dataset(cls, name: str, loss: Loss, normalize: bool = False, **options: Unpack[Options]) -> Problem:
        """The same for the built-in data: "breast_cancer", "diabetes" or "digits"."""
        return cls._named(name, *datasets.load(name), loss, normalize, options)

    @classmethod
    def _named(cls, name: str, X: Rows, y: Reals, loss: Loss, normalize: bool, options: Options) -> Problem:
        try:
            problem = cls(X, y, loss, normalize=normalize, **options)
        except InputError as error:
            raise type(error)(f"{name}: {error}") from None
        problem.name = name
        return problem

    def _finish(self, ridge: Real, p: Reals | None, start: Reals | None, box: Bounds | None) -> None:
        self.size, self.d = len(self._first) - 1, self.rows.shape[1]
        self.ridge = arrays.number("ridge", ridge)
        if self.ridge < 0:
            raise InputError(f"The ridge must not be negative, and is {float(self.ridge):g}.")
        self._p = None if p is None else arrays.probabilities(p, self.size)
        self.p = np.full(self.size, 1 / self.size) if self._p is None else np.array(self._p, dtype=float)
        self._start = arrays.vector("start", np.zeros(self.d) if start is None else start, self.d, "columns")
        self.start = self._start.floats
        self.box = None if box is None else arrays.corners(box, self.d)

    @cached_property
    def X(self) -> FloatArray | scipy.sparse.csr_matrix:
        """The rows as floats: sparse if they were given so."""
        return scipy.sparse.csr_matrix(self.rows) if self._sparse else self.rows.toarray()

    @property
    def y(self) -> FloatArray:
        return self._targets.floats

    @cached_property
    def plain(self) -> bool:
        """Whether every example is one term of weight 1, with the same loss."""
        unweighted = (self._scales.floats == 1).all() and all(each == 1 for each in self._scales.fractions or ())
        return self.size == len(self.y) and len(self.losses) == 1 and bool(unweighted)

    @cached_property
    def constants(self) -> Constants:
        return Constants(self)

    def risk(self, point: Reals) -> float:
        """The population risk at a point."""
        from boundkit.problems.measures import risks

        coordinates = arrays.vector("The point", point, self.d, "columns").floats
        return float(risks(self.data, self.p[None], coordinates[None, None])[0, 0, 0])

    def minimiser(self) -> FloatArray:
        """w*: of the minimisers of the population risk, the nearest to the start."""
        from boundkit.problems.minimisers.finding import minimise, require_minimiser

        require_minimiser(self, self.p, "w_star")
        point, error = minimise(self, self.p)
        if error == np.inf:
            raise LimitError(
                "Floats cannot locate w_star: the risk is too nearly flat. Add a ridge, or rescale the data."
            )
        return point

    def with_box(self, box: Bounds | None) -> Problem:
        """The same problem on another box, or on none."""
        other = type(self).__new__(type(self))
        vars(other).update(self.__getstate__(), box=None if box is None else arrays.corners(box, self.d))
        return other

    @cached_property
    def data(self) -> Data:
        """The problem as compiled code takes it."""
        table = np.zeros((len(self.losses), max(len(loss.table) for loss in self.losses)))
        for row, loss in zip(table, self.losses, strict=True):
            row[: len(loss.table)] = loss.table
        layout = self.rows.indptr.astype(np.int64), self.rows.indices.astype(np.uint32), self.rows.data
        return Data(self._first, *layout, self.y, self._scales.floats, self._shape, table, float(self.ridge))

    @cached_property
    def checksum(self) -> str:
        """Of the rows, the targets and the probabilities."""
        return hashlib.sha256(b"".join(each.tobytes() for each in (*self.data[:-2], self.p))).hexdigest()

    @cached_property
    def columns(self) -> tuple[IntArray, IntArray, FloatArray]:
        """The same entries in CSC form."""
        by_column = self.rows.tocsc()
        return by_column.indptr.astype(np.int64), by_column.indices.astype(np.int64), by_column.data

    @cached_property
    def magnitudes(self) -> tuple[FloatArray, FloatArray]:
        """Each example's curvature at most, and its loss at the start: rough sizes, in floats."""
        from boundkit.problems.measures import losses

        steepest = np.nan_to_num([float(loss.profile.steepest) for loss in self.losses], posinf=1e6)
        owners = np.repeat(np.arange(len(self.y)), np.diff(self.rows.indptr))
        squares = np.bincount(owners, self.data.entries**2, len(self.y)) * self.data.scales * steepest[self._shape]
        at_start = losses(self.data, np.arange(self.size)[None], self.start[None, None]).ravel()
        return np.add.reduceat(squares, self._first[:-1]) + self.data.ridge, abs(at_start)

    @cached_property
    def cancellation(self) -> float:
        """How far off a risk in floats may be, however small that risk is."""
        errors = np.array([loss.cancellation for loss in self.losses])[self._shape] * self._scales.floats
        return float(np.add.reduceat(errors, self._first[:-1]).max())

    @cached_property
    def exact_data(self) -> ExactData:
        """The problem in fractions."""
        entries = [rational(entry) for term in range(len(self.y)) for entry in self.row(term).values()]
        targets, scales = ([*map(rational, each.exact())] for each in (self._targets, self._scales))
        layout = self.rows.indptr.tolist(), self.rows.indices.tolist(), entries
        return ExactData(
            self._first.tolist(), *layout, targets, scales, self._shape.tolist(), self.losses, rational(self.ridge)
        )

    @property
    def exact_p(self) -> list[Fraction]:
        return self._p or [Fraction(1, self.size)] * self.size

    @property
    def exact_start(self) -> list[Fraction]:
        return self._start.exact()

    def row(self, term: int) -> dict[int, Fraction]:
        """The entries of one row by column, exactly."""
        first, last = self.rows.indptr[term : term + 2].tolist()
        columns, entries = self.rows.indices[first:last].tolist(), self.entries.exact(first, last)
        return dict(zip(columns, unit_entries(entries) if self.normalized else entries, strict=True))

    def dense_rows(self, terms: IntArray) -> FloatArray:
        """Some rows, in floats."""
        return self.rows.toarray()[terms] if len(self.y) * self.d < 10_000 else self.rows[terms].toarray()

    def terms(self, example: int) -> list[tuple[dict[int, Fraction], Fraction, Loss, Fraction]]:
        """The row, the target, the loss and the weight of each term of an example, exactly."""
        places = range(self._first[example], self._first[example + 1])
        return [(self.row(at), self._targets[at], self.losses[self._shape[at]], self._scales[at]) for at in places]

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name not in _DERIVED}

    def __str__(self) -> str:
        names = {kind: name for name, kind in NAMED.items()}
        parts = [f"{self.name or 'examples'} {self.size}×{self.d}"]
        parts += dict.fromkeys(names.get(type(loss), type(loss).__name__.lower()) for loss in self.losses)
        parts += ["unit rows"] * self.normalized + [f"ridge {float(self.ridge):g}"] * bool(self.ridge)
        return ", ".join(parts + ["box"] * bool(self.box))

    def __repr__(self) -> str:
        return f"<Problem: {self}>"


def _require_loss(loss: Loss) -> Loss:
    if not isinstance(loss, Loss):
        raise InputError(f"{loss!r} is not a loss. Write one such as loss=bk.losses.Logistic().")
    return loss


def _is_list_of(given: object, kind: type | UnionType) -> bool:
    return isinstance(given, list | tuple) and bool(given) and all(isinstance(each, kind) for each in given)
