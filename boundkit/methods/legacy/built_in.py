"""The five built-in methods are each an `Algorithm` too, for the subclasses that inherit or replace an `update`."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING

from boundkit.errors import ConditionError
from boundkit.methods.draws import Chance, Draw, Example, Uniform
from boundkit.methods.legacy.algorithm import Algorithm, Sample, Sizes, Times, full_gradient, gradient, partial
from boundkit.methods.method import Method
from boundkit.notation.operators import w

if TYPE_CHECKING:
    from boundkit.arithmetic.arrays import FloatArray, IntArray

_MATRIX_MEMBERS = {"update", "draws", "rows", "locate", "phase", "settled", "sees", "randomized"}


class _Start:
    """The two protocols give `start` different arguments. A traced instance gets its own, all else the static one."""

    def __init__(self, traced: Callable[..., object]) -> None:
        self._traced = traced

    def __get__(self, instance: BuiltIn | None, owner: type[BuiltIn]) -> Callable[..., object]:
        if instance is not None and owner._is_traced():
            return self._traced.__get__(instance)
        starts = (vars(each).get("start") for each in owner.__mro__)
        return next(each.__func__ for each in starts if isinstance(each, staticmethod))


class BuiltIn(Method, Algorithm):
    """A subclass is traced unless it has a member of `Algorithm`'s that is nearer than `advance`."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if BuiltIn in cls.__bases__:
            cls.start = _Start(vars(cls).get("start", Method.start))  # type: ignore[assignment]

    @classmethod
    def _is_traced(cls) -> bool:
        for members in map(vars, cls.__mro__):
            if "advance" in members:
                break
            start = members.get("start")
            in_place = callable(start) and len(inspect.signature(start).parameters) == 2
            if in_place or members.keys() & _MATRIX_MEMBERS:
                return False
        return True


def _all_alike(self: Algorithm, sizes: Sizes, time: int) -> Hashable:
    return 0


class MatrixGD(Algorithm):
    sees, randomized, phase = "counts", False, _all_alike

    def draws(self, sizes: Sizes, time: Times) -> Sequence[Draw]:
        return []

    @staticmethod
    def update(f: Sample, state: FloatArray, choice: IntArray, time: int, eta: float) -> None:
        state[0] -= eta * full_gradient(f, state[0])


class MatrixSGD(Algorithm):
    sees, phase = "rows", _all_alike

    def draws(self, sizes: Sizes, time: Times) -> Sequence[Draw]:
        return [Example()]

    @staticmethod
    def update(f: Sample, state: FloatArray, choice: IntArray, time: int, eta: float) -> None:
        state[0] -= eta * gradient(f, state[0], choice[0])

    def settled(self, points: set[type], sizes: Sizes, one_row: bool) -> bool:
        return one_row


class MatrixRCD(Algorithm):
    sees, phase = "counts", _all_alike

    def draws(self, sizes: Sizes, time: Times) -> Sequence[Draw]:
        return [Uniform(int(sizes["d"]))]

    @staticmethod
    def update(f: Sample, state: FloatArray, choice: IntArray, time: int, eta: float) -> None:
        state[0, choice[0]] -= eta * partial(f, state[0], choice[0])

    def settled(self, points: set[type], sizes: Sizes, one_row: bool) -> bool:
        return sizes["d"] == 1


class MatrixSAGA(Algorithm):
    """The rows are the iterate, the table's mean, and the table."""

    sees, phase = "positions", _all_alike

    def rows(self, sizes: Sizes) -> int:
        return 2 + int(sizes["n"])

    def draws(self, sizes: Sizes, time: Times) -> Sequence[Draw]:
        return [Example()]

    @staticmethod
    def start(f: Sample, state: FloatArray) -> None:
        for i in range(f.n):
            state[2 + i] += gradient(f, state[0], i)
            state[1] += state[2 + i] / f.n

    @staticmethod
    def update(f: Sample, state: FloatArray, choice: IntArray, time: int, eta: float) -> None:
        change = gradient(f, state[0], choice[0]) - state[2 + choice[0]]
        state[0] -= eta * (change + state[1])
        state[1] += change / f.n
        state[2 + choice[0]] += change


ITERATE, NEXT_REFERENCE, REFERENCE, MEAN = range(4)


class MatrixSVRG(Algorithm):
    sees = "rows"

    def rows(self, sizes: Sizes) -> int:
        return 4

    def draws(self, sizes: Sizes, time: Times) -> Sequence[Draw]:
        inner_step = time % _ticks(sizes)
        return [Example(), Chance(inner_step + (inner_step == 0))]

    @staticmethod
    def start(f: Sample, state: FloatArray) -> None:
        _copy(state[ITERATE], state[NEXT_REFERENCE])

    @staticmethod
    def update(
        f: Sample, state: FloatArray, choice: IntArray, time: int, eta: float, inner: float, option: float
    ) -> None:
        if time % (int(inner) + 1) == 0:
            _copy(state[NEXT_REFERENCE], state[REFERENCE])
            _copy(full_gradient(f, state[REFERENCE]), state[MEAN])
            if option == 2:
                _copy(state[REFERENCE], state[ITERATE])
            return
        i, keep = choice[0], choice[1]
        if keep:
            _copy(state[ITERATE], state[NEXT_REFERENCE])
        state[ITERATE] -= eta * (gradient(f, state[ITERATE], i) - gradient(f, state[REFERENCE], i) + state[MEAN])

    def locate(self, point: type, index: Sequence[Times], sizes: Sizes) -> tuple[Times, int]:
        return time_in_epochs(point, index, sizes), NEXT_REFERENCE if point is w else ITERATE

    def phase(self, sizes: Sizes, time: int) -> Hashable:
        return time % _ticks(sizes) == 0

    def settled(self, points: set[type], sizes: Sizes, one_row: bool) -> bool:
        # The correction cancels with one row, and in a step from the reference point.
        if sizes["inner"] == 1:
            return one_row or sizes["option"] == 2
        return one_row and sizes["option"] == 1 and w not in points


def time_in_epochs(point: type, index: Sequence[Times], sizes: Sizes) -> Times:
    """After how many steps a run in epochs holds w(t) or x(l, k). It is negative if the run never does."""
    ticks = _ticks(sizes)
    if point is w:
        return (index[0] - 1) * ticks
    l, k = index
    return ((k >= 0) & (k < ticks)) * ((l - 2) * ticks + 2 + k) - 1


def _ticks(sizes: Sizes) -> int:
    if sizes["inner"] < 1 or sizes["inner"] % 1:
        raise ConditionError(f"SVRG's inner loop takes a whole number of steps, not {sizes['inner']}.")
    return int(sizes["inner"]) + 1


def _copy(source: FloatArray, target: FloatArray) -> None:
    for column in range(len(source)):  # numba takes seconds longer to compile `target[:] = source`
        target[column] = source[column]
