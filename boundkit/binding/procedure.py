"""An algorithm with values for its fields: what each step draws, and where the state holds the points of a claim."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from boundkit import limits
from boundkit.arithmetic.arrays import BoolArray, FloatArray, IntArray
from boundkit.arithmetic.floats import Floats, real, snapped
from boundkit.binding.clock import read_clock
from boundkit.errors import ConditionError, InputError
from boundkit.jit.snapshots import Snapshot
from boundkit.methods.analysis import analysis_of
from boundkit.methods.draws import Chance, Draw, Example, Uniform
from boundkit.methods.layout import Layout
from boundkit.methods.legacy.algorithm import Algorithm, Times
from boundkit.methods.legacy.built_in import time_in_epochs
from boundkit.methods.method import is_built_in
from boundkit.methods.program import Places, Program
from boundkit.notation.operators import Part, w, x

if TYPE_CHECKING:
    from boundkit.binding.instance import Instance

_STRETCH = 1 << 20  # steps that are looked at together
_layout = lru_cache(maxsize=256)(Layout)


class Opaque:
    """An `Algorithm`, which is taken at its word."""

    def __init__(self, instance: Instance, algorithm: Algorithm) -> None:
        self.algorithm, self._sizes, self.sees = algorithm, instance.sizes, algorithm.sees
        self.rows, self.first_draws = int(algorithm.rows(self._sizes)), [*self.draws(0)]
        if self.sees == "counts" and Example() in self.first_draws:
            raise InputError(f'{type(algorithm).__name__} draws examples, so it sees more than "counts": write "rows".')

    @property
    def makes_own_draws(self) -> bool:
        """Whether its code calls a random module, which no engine can follow."""
        return Snapshot(type(self.algorithm).start, type(self.algorithm).update).uses_randomness

    def draws(self, time: Times) -> Sequence[Draw]:
        """The random choices of the step that follows `time` steps."""
        return self.algorithm.draws(self._sizes, time)

    def locate(self, point: type, index: Sequence[Times]) -> tuple[Times, int]:
        """After how many steps, and in which row, the state holds this point. A negative time means never."""
        time, row = self.algorithm.locate(point, index, self._sizes)
        if not 0 <= row < self.rows:
            raise InputError(f"{type(self.algorithm).__name__} has {self.rows} rows, and a point in row {row}.")
        return time, row

    def is_deterministic(self, points: set[type], one_row: bool) -> bool:
        """Whether the random choices cannot move these points. With `one_row`, all examples are the same."""
        return self.algorithm.settled(points, self._sizes, one_row) and not self.makes_own_draws


class Traced:
    """A program, of which the same is derived."""

    def __init__(self, instance: Instance, program: Program) -> None:
        self._instance, self.analysis = instance, analysis_of(program)
        self.program, self.fields, self.sees = self.analysis.program, instance.algorithm.arguments, self.analysis.sees
        self._in_epochs = x in instance.algorithm.points
        self.layout = _layout(self.program, ("x", "w") if self._in_epochs else ("w",))
        self.rows = self.layout.rows(instance.n)

    @cached_property
    def first_draws(self) -> list[Draw]:
        return [*self.draws(0)]

    def draws(self, time: Times) -> Sequence[Draw]:
        """A batch takes as many choices as it ever needs. A permutation is made by swaps, one at each step."""
        found: list[Draw] = []
        for at, width in zip(self.program.draws, self.widths, strict=True):
            name, _, operands, _ = self.program.operations[at]
            if name == "coin":
                (chance,) = self.clock(operands, time)
                self._require((chance >= 0) & (chance <= 1), chance, "a coin's chance lies between 0 and 1")
                found.append(Chance(np.divide(1, chance, out=np.full(chance.shape, np.inf), where=chance > 0)[()]))
            elif name == "reshuffled":
                found.append(Uniform(self._instance.n - time % self._instance.n))
            else:
                found += [Uniform(self._instance.problem.d) if name == "coordinate" else Example()] * width
        return found

    @cached_property
    def widths(self) -> list[int]:
        """How many of a step's choices each draw takes."""
        draws = (self.program.operations[at] for at in self.program.draws)
        return [self._largest_batch(each.operands) if each.name == "batch" else 1 for each in draws]

    def clock(self, roots: Places, time: Times) -> list[FloatArray]:
        """These numbers in the step that follows `time` steps. One past the last is taken only for the loss it sees."""
        instance = self._instance
        j = np.minimum(time + 1.0, max(instance.last_step, 1)) if isinstance(time, np.ndarray) else time + 1
        sizes, evaluate = {"n": instance.n, "d": instance.problem.d, "j": j}, Floats({**instance.values, "j": j})

        def given(name: str, label: str) -> FloatArray:
            return snapped(evaluate(self.fields[label])) if name == "field" else real(sizes[name])

        return read_clock(self.program, roots, given)

    def locate(self, point: type, index: Sequence[Times]) -> tuple[Times, int]:
        """A table's rows follow the one that is given."""
        part, point = (point.part, w) if issubclass(point, Part) else ("w" if point is w else "x", point)
        time = time_in_epochs(point, index, self._instance.sizes) if self._in_epochs else index[0] - 1
        return time, self.layout.row(part, self._instance.n)

    def is_deterministic(self, points: set[type], one_row: bool) -> bool:
        instance, algorithm = self._instance, self._instance.algorithm
        if isinstance(algorithm, Algorithm) and is_built_in(algorithm) and points <= {w, x}:
            return algorithm.settled(points, instance.sizes, one_row)  # it knows what cancels
        alike = instance.n == 1 or (one_row and self.sees == "rows")
        idle = {"position": alike, "batch": alike, "coordinate": instance.problem.d == 1, "number": False}
        return all(idle[self.program.operations[at].kind] for at in self.program.draws)

    def _largest_batch(self, size: Places) -> int:
        largest = 1.0
        for first in range(0, steps := max(self._instance.last_step, 1), _STRETCH):
            times: IntArray = np.arange(first, min(first + _STRETCH, steps))
            sizes = snapped(self.clock(size, times)[0])
            self._require((sizes >= 1) & (sizes % 1 == 0), sizes, "a batch's size is a whole number from 1")
            largest = max(largest, np.max(sizes))
            if not np.ndim(sizes):
                break
        limits.require("The size of a batch", largest, limits.BATCH)
        return int(largest)

    def _require(self, met: BoolArray, values: FloatArray, rule: str) -> None:
        if not met.all():
            value = np.ravel(values)[np.argmin(met)]
            raise ConditionError(f"In {type(self._instance.algorithm).__name__}, {rule}, and here it is {value:g}.")


Procedure = Opaque | Traced
