"""What a method is written in: its state, the oracle, and a few functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from boundkit.errors import InputError, unknown
from boundkit.methods.program import Kind
from boundkit.methods.values import Operand, Value, as_vector, elementwise, numeric, of_kind, record, tape, traced

T = TypeVar("T")


class State:
    """What a method remembers, by name: numbers, vectors and tables, or tuples of them. `w` is the iterate."""

    def __init__(self, /, **parts: Operand | tuple[Operand, ...]) -> None:
        vars(self).update(parts)

    def __getattr__(self, name: str) -> Value:
        raise AttributeError(f"{unknown('part of the state', name, vars(self))} `start` says which parts there are.")

    if not TYPE_CHECKING:

        def __setattr__(self, name: str, _: object) -> None:
            raise InputError(f"A state never changes. Return a new one: bk.State({name}=..., ...).")


class Oracle:
    """All that a method can ask of its sample, and of chance."""

    @property
    def n(self) -> Value:
        """The sample size."""
        return record("n", "number")

    @property
    def d(self) -> Value:
        """The dimension."""
        return record("d", "number")

    @property
    def j(self) -> Value:
        """The number of this step, from 1. It is 1 in `start`."""
        return record("j", "number")

    def grad(self, w: Value, i: Operand | None = None) -> Value:
        """The gradient at w: of the example or the batch i, or else of the whole sample."""
        return record("grad", "vector", of_kind("vector", w, "The point of f.grad"), *_examples(i))

    def value(self, w: Value, i: Operand | None = None) -> Value:
        """The loss at w, likewise. Neither includes a regulariser."""
        return record("value", "number", of_kind("vector", w, "The point of f.value"), *_examples(i))

    def partial(self, w: Value, c: Operand) -> Value:
        """The sample's gradient at w, with every coordinate but c set to 0."""
        point = of_kind("vector", w, "The point of f.partial")
        return record("partial", "vector", point, of_kind("coordinate", c, "The second argument of f.partial"))

    def prox(self, w: Value, step: Operand) -> Value:
        """The point that minimises step·R(u) + ‖u − w‖²/2 for the regulariser R. Without one, w itself."""
        point = of_kind("vector", w, "The point of f.prox")
        return record("prox", "vector", point, of_kind("number", step, "The step of f.prox"))

    def draw(self, size: Operand | None = None, *, reshuffle: bool = False) -> Value:
        """A uniform position; or `size` of them, with replacement; or the next of each epoch's fresh permutation."""
        if reshuffle and (size is not None or "bk.cond" in tape().within):
            raise InputError("f.draw(reshuffle=True) gives one position at every step: no size, and not in bk.cond.")
        if size is None:
            return _drawn("reshuffled" if reshuffle else "draw", "position")
        return _drawn("batch", "batch", of_kind("number", size, "The size of a batch"))

    def coordinate(self) -> Value:
        """A uniform coordinate."""
        return _drawn("coordinate", "coordinate")

    def coin(self, chance: Operand) -> Value:
        """True with this probability."""
        return _drawn("coin", "number", of_kind("number", chance, "The chance of f.coin"))

    def table(self, row_at: Callable[[Value], Operand]) -> Value:
        """The table that has the vector `row_at(i)` for each position i of the sample."""
        each = record("each", "position", label=str(len(tape().operations)))
        with tape().inside("f.table"):
            return record("table", "table", each, as_vector(_called(row_at, "f.table(lambda i: ...)", each)))


def _examples(given: Operand | None) -> list[Value]:
    if given is None:
        return []
    value = traced(given)
    return [value if value.kind == "batch" else of_kind("position", value, "An example")]


def _drawn(name: str, kind: Kind, *operands: Value) -> Value:
    if "start" in tape().within:
        raise InputError("`start` draws nothing. Draw in the first step instead: bk.cond(f.j == 1, ...).")
    if "f.table" in tape().within:
        raise InputError("The rows of a table draw nothing. Draw before f.table, once for all rows.")
    return record(name, kind, *operands, label=str(len(tape().operations)))


def _called(function: Callable[..., T], usage: str, *arguments: Value) -> T:
    if not callable(function):
        raise InputError(f"A function is needed here: write {usage}.")
    return function(*arguments)


def dot(a: Value, b: Value) -> Value:
    """The inner product of two vectors."""
    return traced(a) @ b


def sqrt(a: Operand) -> Value:
    """The square root, of each coordinate."""
    return elementwise("sqrt", a)


def where(condition: Operand, a: Operand, b: Operand) -> Value:
    """For each coordinate, a where the condition holds and b elsewhere. What is not chosen may divide by 0."""
    return elementwise("where", condition, a, b)


def cond(condition: Operand, then: Callable[[], T], otherwise: Callable[[], T]) -> T:
    """What `then` returns if the condition holds, and else what `otherwise` does. A run computes only that one."""
    test = numeric(condition)
    if test.kind != "number":
        raise InputError("bk.cond takes one condition. For a condition on each coordinate, write bk.where(c, a, b).")
    with tape().inside("bk.cond"):
        first, second = (_called(each, "bk.cond(c, lambda: a, lambda: b)") for each in (then, otherwise))
    return _chosen(test, first, second)  # type: ignore[return-value]


def _chosen(test: Value, a: object, b: object) -> Value | State | tuple[object, ...]:
    if isinstance(a, State) and isinstance(b, State) and vars(a).keys() == vars(b).keys():
        return State(**{name: _chosen(test, part, vars(b)[name]) for name, part in vars(a).items()})
    if isinstance(a, tuple | list) and isinstance(b, tuple | list) and len(a) == len(b):
        return tuple(_chosen(test, *pair) for pair in zip(a, b, strict=True))
    if isinstance(a, State | tuple | list) or isinstance(b, State | tuple | list):
        raise InputError("The two functions of bk.cond must return the same shape: values, or tuples of one length.")
    first, second = traced(a), traced(b)
    if first.kind != second.kind or first.kind == "batch":
        first, second = map(as_vector if "vector" in (first.kind, second.kind) else numeric, (first, second))
    return first if first.place == second.place else record("cond", first.kind, test, first, second)
