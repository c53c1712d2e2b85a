"""The examples of a problem: each is a weighted sum of terms, and each term a row, a target and a loss."""

import copy
from fractions import Fraction
from functools import cached_property

import numpy as np
import scipy.sparse

from boundkit.arithmetic.arrays import FloatArray, IntArray
from boundkit.problems.data import arrays
from boundkit.problems.data.unit_rows import unit_entries
from boundkit.problems.frozen import Frozen
from boundkit.problems.losses.kinds import Loss


class Examples(Frozen):
    """The part of a `Problem` that its probabilities, its start and its regulariser have no say in."""

    entries: arrays.Numbers  # the nonzero ones, as they were given
    losses: list[Loss]
    normalized: bool
    _rows: scipy.sparse.csr_array
    _sparse: bool
    _targets: arrays.Numbers
    _scales: arrays.Numbers  # each term's weight
    _shape: IntArray  # each term's place in `losses`
    _first: IntArray  # each example's first term, and then the number of terms

    @cached_property
    def size(self) -> int:
        return len(self._first) - 1

    @cached_property
    def d(self) -> int:
        return self._rows.shape[1]

    @cached_property
    def rows(self) -> scipy.sparse.csr_array:
        """Each term's row, in floats."""
        rows = copy.copy(self._rows)
        rows.data = arrays.read_only(rows.data)
        return rows

    @property
    def X(self) -> FloatArray | scipy.sparse.csr_matrix:
        """The rows as floats: sparse if they were given so."""
        return scipy.sparse.csr_matrix(self.rows) if self._sparse else self._dense

    @cached_property
    def _dense(self) -> FloatArray:
        return arrays.read_only(self.rows.toarray())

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

    def dense_rows(self, terms: IntArray) -> FloatArray:
        """Some rows, in floats."""
        return self.rows.toarray()[terms] if len(self.y) * self.d < 10_000 else self.rows[terms].toarray()

    def terms(self, example: int) -> list[tuple[dict[int, Fraction], Fraction, Loss, Fraction]]:
        """The row, the target, the loss and the weight of each term of an example, exactly."""
        return [(self.row(at), *self.term(at)) for at in range(self._first[example], self._first[example + 1])]

    def term(self, at: int) -> tuple[Fraction, Loss, Fraction]:
        """The target, the loss and the weight of one term, exactly."""
        return self._targets[at], self.losses[self._shape[at]], self._scales[at]
