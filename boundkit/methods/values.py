"""The placeholders that a method computes with. Each operation on one is written onto a tape."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Real
from typing import NoReturn, TypeAlias

import sympy as sp

from boundkit import limits
from boundkit.errors import InputError
from boundkit.methods.program import Kind, Operation
from boundkit.notation.parameters import decimals

_current: ContextVar[Tape] = ContextVar("tape")
_REFLECTED = {
    **{"add": "radd", "subtract": "rsub", "multiply": "rmul", "divide": "rtruediv", "power": "rpow"},
    **{"less": "gt", "less_equal": "ge", "greater": "lt", "greater_equal": "le", "equal": "eq", "not_equal": "ne"},
}
_INSTEAD = {
    "sqrt": "bk.sqrt(x)",
    "norm": "bk.sqrt(bk.dot(x, x))",
    "where": "bk.where(c, a, b)",
    **dict.fromkeys(("dot", "inner", "vdot", "matmul"), "bk.dot(a, b)"),
    **dict.fromkeys(("maximum", "max", "fmax"), "bk.where(a > b, a, b)"),
    **dict.fromkeys(("minimum", "min", "fmin", "clip"), "bk.where(a < b, a, b)"),
    **dict.fromkeys(("zeros_like", "zeros"), "0 * w"),
    **dict.fromkeys(("absolute", "fabs"), "abs(x)"),
    "sign": "bk.where(x > 0, 1, bk.where(x < 0, -1, 0))",
    "sum": "bk.dot(x, 0 * x + 1), or bk.dot(x, x) for a sum of squares",
    "copy": "the value itself, which never changes",
}
_LANGUAGE = "+ - * / ** %, abs, bk.sqrt, bk.dot and bk.where; a function of j, such as log(j), can be a field"


class Tape:
    """The operations so far, each once."""

    def __init__(self) -> None:
        self.operations: dict[Operation, int] = {}
        self.within: list[str] = []  # the functions whose bodies are being traced: "start", "bk.cond" or "f.table"

    @contextmanager
    def recording(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    @contextmanager
    def inside(self, function: str) -> Iterator[None]:
        self.within.append(function)
        yield
        self.within.pop()


def tape() -> Tape:
    if (found := _current.get(None)) is None:
        raise InputError("This belongs in a method's `start` or `advance`. A claim or a field uses boundkit.notation.")
    return found


def record(name: str, kind: Kind, *operands: Value, label: str = "") -> Value:
    operations = tape().operations
    limits.require("The number of operations in a method", len(operations), limits.EXPRESSION_NODES)
    operation = Operation(name, kind, tuple(each.place for each in operands), label)
    return Value(operations.setdefault(operation, len(operations)), kind)


def traced(given: Operand) -> Value:
    """A placeholder as it is, and a literal as the decimal that was typed."""
    if isinstance(given, Value):
        if given.tape is not tape():
            raise InputError("This value was kept from another call. What a method remembers goes in its bk.State.")
        return given
    if not isinstance(given, Real | sp.Expr):
        raise InputError(f"A step computes with numbers and the values of f and s, not with {given!r:.60}.")
    number = given if isinstance(given, int) else decimals(given)
    if not isinstance(number, int | sp.Rational):
        raise InputError(f"{given} is not a fraction. Make it a field, as in `step: bk.Scalar`, and read `self.step`.")
    return record("constant", "number", label=str(number + 0))


def numeric(given: Operand) -> Value:
    """A number or a vector."""
    value = traced(given)
    if value.kind in ("table", "batch"):
        remedy = "take one row with table[i]" if value.kind == "table" else "pass it to f.grad or f.value"
        raise InputError(f"A {value.kind} takes no part in arithmetic: {remedy}.")
    return value if value.kind in ("number", "vector") else record("as_number", "number", value)


def of_kind(kind: Kind, given: Operand, what: str) -> Value:
    """The value, which must be of this kind. A number may serve as a position or a coordinate."""
    value = numeric(given) if kind == "number" else traced(given)
    if value.kind == "number" and kind in ("position", "coordinate"):
        return record(f"as_{kind}", kind, value)
    if value.kind != kind:
        raise InputError(f"{what} must be a {kind}, and is a {value.kind}.")
    return value


def as_vector(given: Operand) -> Value:
    value = numeric(given)
    return value if value.kind == "vector" else record("fill", "vector", value)


def elementwise(name: str, *given: Operand) -> Value:
    operands = [*map(numeric, given)]
    return record(name, "vector" if any(each.kind == "vector" for each in operands) else "number", *operands)


def _operator(name: str) -> Callable[[Value, Operand], Value]:
    return lambda a, b: elementwise(name, a, b)


def _reflected(name: str) -> Callable[[Value, Operand], Value]:
    return lambda a, b: elementwise(name, b, a)


def _refusal(message: str) -> Callable[..., NoReturn]:
    def refuse(*_: object, **__: object) -> NoReturn:
        raise InputError(message)

    return refuse


def _numpy_refusal(name: str) -> InputError:
    return InputError(f"numpy's `{name}` cannot take a value of the run. Write {_INSTEAD.get(name, _LANGUAGE)}.")


class Value:
    """A number, a vector, a table or a draw, whose value is known only during a run."""

    __slots__ = ("kind", "place", "tape")
    _op_priority = 100.0  # so that a sympy number on the left gives way

    def __init__(self, place: int, kind: Kind) -> None:
        self.place, self.kind, self.tape = place, kind, tape()

    __add__, __sub__, __mul__, __truediv__ = _operator("add"), _operator("sub"), _operator("mul"), _operator("div")
    __radd__, __rsub__, __rmul__ = _reflected("add"), _reflected("sub"), _reflected("mul")
    __pow__, __mod__ = _operator("pow"), _operator("mod")
    __rtruediv__, __rpow__, __rmod__ = _reflected("div"), _reflected("pow"), _reflected("mod")
    __lt__, __le__, __gt__, __ge__ = _operator("less"), _operator("at_most"), _reflected("less"), _reflected("at_most")

    def __eq__(self, other: Operand) -> Value:  # type: ignore[override]
        return elementwise("equal", self, other)

    def __ne__(self, other: Operand) -> Value:  # type: ignore[override]
        return elementwise("where", self == other, 0, 1)

    def __floordiv__(self, other: Operand) -> Value:
        return elementwise("floor", self / other)

    def __rfloordiv__(self, other: Operand) -> Value:
        return elementwise("floor", other / self)

    def __matmul__(self, other: Value) -> Value:
        return record("dot", "number", *(of_kind("vector", each, "Each side of bk.dot") for each in (self, other)))

    def __neg__(self) -> Value:
        return elementwise("neg", self)

    def __pos__(self) -> Value:
        return self

    def __abs__(self) -> Value:
        return elementwise("abs", self)

    def __invert__(self) -> Value:
        return elementwise("where", self, 0, 1)

    def __and__(self, other: Operand) -> Value:
        return elementwise("where", self, other, 0)

    def __or__(self, other: Operand) -> Value:
        return elementwise("where", self, 1, other)

    __rand__, __ror__ = __and__, __or__

    def __getitem__(self, position: Operand) -> Value:
        if self.kind != "table":
            raise InputError(f"A {self.kind} has no [ ]. For one coordinate of a gradient, write f.partial(w, c).")
        return record("row", "vector", self, of_kind("position", position, "A table's index"))

    def set(self, position: Operand, row: Operand) -> Value:
        """This table with one row replaced."""
        table = of_kind("table", self, "The value before `.set`")
        return record("set", "table", table, of_kind("position", position, "A table's index"), as_vector(row))

    __bool__ = _refusal(
        "Python's if, and, or, not, min and max cannot look at a value of the run. Write bk.where(condition, a, b) or "
        "bk.cond(condition, lambda: a, lambda: b), and join conditions with & | ~."
    )
    __float__ = __complex__ = __round__ = __floor__ = __ceil__ = __trunc__ = _refusal(
        f"float() and the functions of `math` cannot take a value of the run. Write {_LANGUAGE}."
    )
    __int__ = __index__ = _refusal(
        "int(), range() and a list's index cannot take a value of the run. Write f.draw(b) for a batch, x // 1 to "
        "round down, and bk.cond(f.j % m == 0, ...) for an epoch. A field that counts a loop is declared `int`."
    )
    __len__ = _refusal("A value of the run cannot be looped over. Write bk.dot(a, b), or f.d for its length.")
    __setitem__ = _refusal("A value never changes. Write table.set(i, v), or w - step * f.partial(w, c).")
    __array__ = _refusal(f"numpy cannot take a value of the run. Write {_LANGUAGE}.")

    def __iter__(self) -> Iterator[Value]:
        return self.__len__()

    def __array_function__(self, function: Callable[..., object], *_: object) -> NoReturn:
        raise _numpy_refusal(function.__name__)

    def __array_ufunc__(
        self, function: Callable[..., object], how: str, first: Operand, *_: object, **__: object
    ) -> Value:
        """numpy's own numbers come this way when they stand left of an operator."""
        if function.__name__ not in _REFLECTED or how != "__call__" or isinstance(first, Value):
            raise _numpy_refusal(function.__name__)
        number = first.item() if getattr(first, "shape", None) == () else first  # type: ignore[union-attr]
        return getattr(self, f"__{_REFLECTED[function.__name__]}__")(number)

    def __getattr__(self, name: str) -> NoReturn:
        remedy = f" Write {_INSTEAD[name]}." if name in _INSTEAD else ""
        raise AttributeError(f"A value of the run has no `.{name}`.{remedy}")

    def __repr__(self) -> str:
        return f"<a {self.kind} of the run>"


Operand: TypeAlias = Value | float | sp.Expr
