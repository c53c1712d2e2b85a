"""A problem: a loss, and a distribution on finitely many examples."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import TypedDict, Unpack

import numpy as np

from boundkit.arithmetic.arrays import FloatArray
from boundkit.arithmetic.exact import rational, to_float
from boundkit.errors import InputError, LimitError, unknown
from boundkit.files import require_path
from boundkit.problems import proximal
from boundkit.problems.constants.derived import Constants
from boundkit.problems.data import arrays, datafiles, datasets
from boundkit.problems.data.arrays import Bounds, Real, Reals, Rows
from boundkit.problems.examples import Examples, Penalty, Term
from boundkit.problems.frozen import FrozenList
from boundkit.problems.losses.base import Loss
from boundkit.problems.losses.kinds import NAMED
from boundkit.problems.losses.table import PROGRAM
from boundkit.problems.objective import Data, ExactData
from boundkit.problems.regularisers import Regulariser


class Settings(TypedDict, total=False):
    ridge: Real
    p: Reals | None
    start: Reals | None
    box: Bounds | None
    regulariser: Regulariser | None


class Options(Settings, total=False):
    split_classes: bool


class Problem(Examples):
    """The distribution that gives example z, the row `X[z]` with the target `y[z]`, the probability `p[z]`.

    Every example's loss includes ridge·‖w‖²/2. `box=(lower, upper)` is the domain over which gradients are bounded.
    The risks include the regulariser, and the gradients do not. A problem never changes; `replace` gives another.
    """

    editable = "name", "notes"
    remedy = "problem.replace(...) gives a copy with another ridge, p, start, box or regulariser."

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
        regulariser: Regulariser | None = None,
    ) -> None:
        self.name, self.notes = "", self._read_rows(X, y, loss, normalize, split_classes)
        self._settle(ridge=ridge, p=p, start=start, box=box, regulariser=regulariser)

    @classmethod
    def from_terms(
        cls,
        examples: Sequence[Sequence[Term]],
        ridge: Real = 0,
        p: Reals | None = None,
        start: Reals | None = None,
        box: Bounds | None = None,
        *,
        regulariser: Regulariser | None = None,
    ) -> Problem:
        """A problem whose examples are weighted sums of terms. `X` and `y` then have one row for each term."""
        self = cls.__new__(cls)
        self.name, self.notes = "", []
        self._read_terms(examples)
        self._settle(ridge=ridge, p=p, start=start, box=box, regulariser=regulariser)
        self.seal()
        return self

    @classmethod
    def from_file(
        cls, path: str | os.PathLike[str], loss: Loss, normalize: bool = False, **options: Unpack[Options]
    ) -> Problem:
        """The uniform distribution on the rows of a LIBSVM or `.npz` file. `options` are those of `Problem`."""
        return cls._named(require_path(path).name, *datafiles.read(Path(path)), loss, normalize, options)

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

    def _settle(self, **settings: Unpack[Settings]) -> None:
        if "ridge" in settings:
            self.ridge = arrays.number("ridge", settings["ridge"])
            if self.ridge < 0:
                raise InputError(f"The ridge must not be negative, and is {float(self.ridge):g}.")
        if "p" in settings:
            self._p = None if settings["p"] is None else FrozenList(arrays.probabilities(settings["p"], self.size))
            self._shares = np.full(self.size, 1 / self.size) if self._p is None else np.array([*map(to_float, self._p)])
        if "start" in settings:
            start = np.zeros(self.d) if settings["start"] is None else settings["start"]
            self._start = arrays.vector("start", start, self.d, "columns")
        if "box" in settings:
            self.box = None if settings["box"] is None else arrays.corners(settings["box"], self.d)
        if "regulariser" in settings:
            self.regulariser = _require_regulariser(settings["regulariser"], self.d)

    def replace(self, **settings: Unpack[Settings]) -> Problem:
        """The same examples with another `ridge`, `p`, `start`, `box` or `regulariser`."""
        if strange := settings.keys() - Settings.__annotations__.keys():
            raise unknown("setting", min(strange), Settings.__annotations__)
        other = self._unsealed()
        other._settle(**settings)
        other.seal()
        return other

    def with_box(self, box: Bounds | None) -> Problem:
        """The same problem on another box, or on none."""
        return self.replace(box=box)

    def with_penalties(self, penalties: Sequence[Penalty]) -> Problem:
        """A copy in which one more example, of weight 1, takes the regulariser's place. `p` then sums to 2."""
        other = self._unsealed()
        other._add_example(penalties)
        other.regulariser = None
        other._p, other._shares = FrozenList([*self.exact_p, Fraction(1)]), np.append(self._shares, 1.0)
        return other

    def term_by_term(self) -> Problem:
        """A copy in which each term is an example, with the probability of the example that it came from."""
        other, counts = self._unsealed(), np.diff(self._first).tolist()
        other._first, other._shares = np.arange(len(self.y) + 1), np.repeat(self._shares, counts)
        other._p = FrozenList(each for each, count in zip(self.exact_p, counts, strict=True) for _ in range(count))
        return other

    def _unsealed(self) -> Problem:
        other = type(self).__new__(type(self))
        vars(other).update(self.__getstate__())
        vars(other).pop("_sealed", None)
        other.notes = [*self.notes]
        return other

    @cached_property
    def p(self) -> FloatArray:
        return arrays.read_only(self._shares)

    @cached_property
    def start(self) -> FloatArray:
        return arrays.read_only(self._start.floats)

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
        from boundkit.problems.minimisers.existence import require_minimiser
        from boundkit.problems.minimisers.finding import minimise

        require_minimiser(self, self.p, "w_star")
        point, error = minimise(self, self.p)
        if error == np.inf:
            raise LimitError(
                "Floats cannot locate w_star: the risk is too nearly flat. Add a ridge, or rescale the data."
            )
        return point

    @cached_property
    def data(self) -> Data:
        """The problem as compiled code takes it."""
        rows = [loss.table for loss in self.losses]
        table = np.zeros((len(rows), max(map(len, rows)) + 1))
        for at, row in enumerate(rows):
            table[at, : len(row)] = row
        if any(row[0] == PROGRAM for row in rows):
            from boundkit.problems.measures import address_of_programs

            table[:, -1] = address_of_programs()
        layout = self._rows.indptr.astype(np.int64), self._rows.indices.astype(np.uint32), self._rows.data
        regulariser = self.regulariser.table(self.d) if self.regulariser else proximal.NONE
        return Data(
            self._first,
            *layout,
            self._targets.floats,
            self._scales.floats,
            self._shape,
            table,
            float(self.ridge),
            regulariser,
        )

    @cached_property
    def checksum(self) -> str:
        """Of the rows, the targets and the probabilities."""
        digest = hashlib.sha256()
        for each in (*self.data[:7], self.p):
            digest.update(np.ascontiguousarray(each).data)
        return digest.hexdigest()

    @cached_property
    def magnitudes(self) -> tuple[FloatArray, FloatArray]:
        """Each example's curvature at most, and its loss at the start: rough sizes, in floats."""
        from boundkit.problems.measures import losses

        steepest = np.array([loss.profile.stiffness for loss in self.losses])
        squares = self.row_totals(self.data.entries**2) * self.data.scales * steepest[self._shape]
        at_start = losses(self.data, np.arange(self.size)[None], self.start[None, None]).ravel()
        return np.add.reduceat(squares, self._first[:-1]) + self.data.ridge, abs(at_start)

    @cached_property
    def cancellation(self) -> float:
        """How far off a risk in floats may be, however small that risk is."""
        penalty = self.regulariser.penalty if self.regulariser else None
        of_penalty = self.d * penalty.cancellation[0] if penalty else 0.0
        return self._largest_total([loss.cancellation[0] for loss in self.losses]) + of_penalty

    @cached_property
    def exact_data(self) -> ExactData:
        """The problem in fractions."""
        entries = [rational(entry) for term in range(len(self.y)) for entry in self.row(term).values()]
        targets, scales = ([*map(rational, each.exact())] for each in (self._targets, self._scales))
        layout = self.rows.indptr.tolist(), self.rows.indices.tolist(), entries
        return ExactData(
            self._first.tolist(),
            *layout,
            targets,
            scales,
            self._shape.tolist(),
            self.losses,
            rational(self.ridge),
            self.regulariser,
        )

    @property
    def exact_p(self) -> list[Fraction]:
        return self._p or [Fraction(1, self.size)] * self.size

    @property
    def exact_start(self) -> list[Fraction]:
        return self._start.exact()

    def __getstate__(self) -> dict[str, object]:
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(Problem, name, None), cached_property)
        }

    def __str__(self) -> str:
        names = {kind: name for name, kind in NAMED.items()}
        parts = [f"{self.name or 'examples'} {self.size}×{self.d}"]
        parts += dict.fromkeys(names.get(type(loss), type(loss).__name__.lower()) for loss in self.losses)
        parts += ["unit rows"] * self.normalized + [f"ridge {float(self.ridge):g}"] * bool(self.ridge)
        return ", ".join(parts + ["box"] * bool(self.box) + [str(self.regulariser)] * bool(self.regulariser))

    def __repr__(self) -> str:
        return f"<Problem: {self}>"


def _require_regulariser(regulariser: Regulariser | None, d: int) -> Regulariser | None:
    if regulariser is not None:
        if not isinstance(regulariser, Regulariser):
            raise InputError(f"{regulariser!r:.60} is not a regulariser. Write one such as bk.regularisers.L1(0.1).")
        regulariser.limits(d)
    return regulariser
