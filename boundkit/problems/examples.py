"""The examples of a problem: each is a weighted sum of terms, and each term a row, a target and a loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from types import UnionType

import numpy as np
import scipy.sparse

from boundkit.arithmetic.arrays import FloatArray, IntArray
from boundkit.errors import InputError
from boundkit.problems.data import arrays
from boundkit.problems.data.arrays import Compressed, Real, Reals, Rows
from boundkit.problems.data.unit_rows import unit_entries, unit_rows
from boundkit.problems.frozen import Frozen, FrozenList
from boundkit.problems.losses.base import Loss

Penalty = tuple[int, int, Fraction, Loss]  # a column, a sign, a target and the loss of sign·w[column] − target


@dataclass(frozen=True)
class Term:
    """`weight` times the loss of the row x at the target y."""

    x: Reals
    y: Real
    loss: Loss
    weight: Real = 1


class Examples(Frozen):
    """The part of a `Problem` that its probabilities, its start and its regulariser have no say in."""

    entries: arrays.Numbers  # the nonzero ones, as they were given
    losses: list[Loss]
    normalized: bool
    _rows: Compressed
    _sparse: bool
    _targets: arrays.Numbers
    _scales: arrays.Numbers  # each term's weight
    _shape: IntArray  # each term's place in `losses`
    _first: IntArray  # each example's first term, and then the number of terms

    def _read_rows(self, X: Rows, y: Reals, loss: Loss, normalize: bool, split_classes: bool) -> list[str]:
        """Makes each row an example. What comes back tells the user how the labels were changed."""
        normalize, split_classes = arrays.flag("`normalize`", normalize), arrays.flag("`split_classes`", split_classes)
        self._rows, self.entries = arrays.matrix(X)
        self._sparse, self.normalized = scipy.sparse.issparse(X), normalize
        count, notes = self._rows.shape[0], []
        self._targets = arrays.vector("y", y, count, "rows")
        self.losses = FrozenList([_require_loss(loss)])
        if loss.binary or split_classes:
            labels, note = arrays.signs(self._targets.floats, split_classes)
            self._targets, notes = arrays.Numbers(labels), [note] if note else []
        if normalize:
            self._rows = Compressed.of(unit_rows(self._rows.to_scipy()))  # `entries` stay as they were given
        self._scales, self._shape = arrays.Numbers(np.ones(count)), np.zeros(count, dtype=np.int64)
        self._first = np.arange(count + 1)
        return notes

    def _read_terms(self, examples: Sequence[Sequence[Term]]) -> None:
        if not _is_list_of(examples, list | tuple) or not all(_is_list_of(each, Term) for each in examples):
            raise InputError("Give a list of examples, and each example as a list of at least one bk.Term.")
        terms = [term for example in examples for term in example]
        self._rows, self.entries = arrays.matrix([term.x for term in terms])
        self._sparse = self.normalized = False
        self._targets = arrays.vector("y", [term.y for term in terms], len(terms), "terms")
        self._scales = arrays.vector("weight", [term.weight for term in terms], len(terms), "terms")
        if self._scales.floats.min() <= 0:
            raise InputError("A term's weight must be positive.")
        if any(_require_loss(term.loss).binary and abs(self._targets[at]) != 1 for at, term in enumerate(terms)):
            raise InputError("A term with a binary loss needs the label -1 or +1.")
        self.losses = FrozenList(dict.fromkeys(term.loss for term in terms))
        self._shape = np.array([self.losses.index(term.loss) for term in terms])
        self._first = np.array([0, *accumulate(map(len, examples))])

    def _add_example(self, penalties: Sequence[Penalty]) -> None:
        """Only for a fresh copy: what was derived from the old examples would be stale."""
        columns, signs, targets, losses = zip(*penalties, strict=True)
        count, d = len(penalties), self._rows.shape[1]
        added = scipy.sparse.csr_array((np.array(signs, dtype=float), columns, np.arange(count + 1)), (count, d))
        self._rows = Compressed.of(scipy.sparse.vstack([self._rows.to_scipy(), added], format="csr"))
        self.entries = self.entries.extended([*map(Fraction, signs)])
        self._targets, self._scales = self._targets.extended(targets), self._scales.extended([Fraction(1)] * count)
        self.losses = FrozenList(dict.fromkeys([*self.losses, *losses]))
        self._shape = np.append(self._shape, [*map(self.losses.index, losses)])
        self._first = np.append(self._first, self._first[-1] + count)

    @cached_property
    def size(self) -> int:
        return len(self._first) - 1

    @cached_property
    def d(self) -> int:
        return self._rows.shape[1]

    @cached_property
    def rows(self) -> scipy.sparse.csr_array:
        """Each term's row, in floats."""
        rows = self._rows.to_scipy()
        rows.data = arrays.read_only(rows.data)
        return rows

    @property
    def nonzeros(self) -> int:
        return len(self._rows.data)

    @property
    def X(self) -> FloatArray | scipy.sparse.csr_matrix:
        """The rows as floats: sparse if they were given so."""
        return scipy.sparse.csr_matrix(self.rows) if self._sparse else self._dense

    @cached_property
    def _dense(self) -> FloatArray:
        return arrays.read_only(self._rows.to_dense())

    @cached_property
    def y(self) -> FloatArray:
        return arrays.read_only(self._targets.floats)

    @cached_property
    def kinked(self) -> bool:
        """Whether some loss has a kink."""
        return any(loss.kinks for loss in self.losses)

    @cached_property
    def plain(self) -> bool:
        """Whether every example is one term of weight 1, with the same loss."""
        unweighted = (self._scales.floats == 1).all() and all(each == 1 for each in self._scales.fractions or ())
        return self.size == len(self.y) and len(self.losses) == 1 and bool(unweighted)

    @cached_property
    def columns(self) -> tuple[IntArray, IntArray, FloatArray]:
        """The same entries in CSC form."""
        rows = self._rows
        order = rows.indices.argsort(kind="stable")
        ends = rows.indices[order].searchsorted(np.arange(self.d + 1))
        return ends, rows.indptr.searchsorted(order, side="right") - 1, rows.data[order]

    def row_totals(self, numbers: FloatArray) -> FloatArray:
        """Given a number for each entry, their sum in each term's row."""
        ends, totals = self._rows.indptr, np.zeros(len(self._shape))
        used = ends[:-1] < ends[1:]
        totals[used] = np.add.reduceat(numbers, ends[:-1][used])
        return totals

    @cached_property
    def one_norms(self) -> FloatArray:
        """Of each term's row."""
        return self.row_totals(abs(self._rows.data))

    @cached_property
    def precision(self) -> float:
        """The relative error of a term's value and slope in floats."""
        return max(loss.precision for loss in self.losses)

    def _largest_total(self, of_losses: list[float], by_row: bool = False) -> float:
        """The most that these numbers come to over the terms of an example; `by_row`, times the rows' 1-norms."""
        if not any(of_losses):
            return 0.0
        sizes = np.array(of_losses)[self._shape] * self._scales.floats * (self.one_norms if by_row else 1)
        return float(np.add.reduceat(sizes, self._first[:-1]).max())

    @cached_property
    def slope_cancellation(self) -> float:
        """How far off the norm of a gradient in floats may be, however small it is."""
        return self._largest_total([loss.cancellation[1] for loss in self.losses], by_row=True)

    @cached_property
    def kink_slope(self) -> float:
        """How far the kinks of an example's loss can change its gradient."""
        return self._largest_total([loss.profile.jump for loss in self.losses], by_row=True)

    def row(self, term: int, as_given: bool = False) -> dict[int, Fraction]:
        """The entries of one row by column, exactly. `as_given` leaves out the scaling to length 1."""
        first, last = self._rows.indptr[term : term + 2].tolist()
        columns, entries = self._rows.indices[first:last].tolist(), self.entries.exact(first, last)
        return dict(zip(columns, unit_entries(entries) if self.normalized and not as_given else entries, strict=True))

    @property
    def small(self) -> bool:
        """Whether sparse rows cost more than they save."""
        return len(self._shape) * self.d < 10_000

    @property
    def matrix(self) -> FloatArray | scipy.sparse.csr_array:
        """The rows in the form that is quicker to multiply."""
        return self._dense if self.small else self.rows

    def dense_rows(self, terms: IntArray) -> FloatArray:
        """Some rows, in floats."""
        return self._dense[terms] if self.small else self.rows[terms].toarray()

    def terms(self, example: int) -> list[tuple[dict[int, Fraction], Fraction, Loss, Fraction]]:
        """The row, the target, the loss and the weight of each term of an example, exactly."""
        return [(self.row(at), *self.term(at)) for at in range(self._first[example], self._first[example + 1])]

    def term(self, at: int) -> tuple[Fraction, Loss, Fraction]:
        """The target, the loss and the weight of one term, exactly."""
        return self._targets[at], self.losses[self._shape[at]], self._scales[at]


def _require_loss(loss: Loss) -> Loss:
    if not isinstance(loss, Loss):
        raise InputError(f"{loss!r} is not a loss. Write one such as loss=bk.losses.Logistic().")
    return loss


def _is_list_of(given: object, kind: type | UnionType) -> bool:
    return isinstance(given, list | tuple) and bool(given) and all(isinstance(each, kind) for each in given)
