"""A program's operations on fractions and balls.

What has no value is a NaN ball, which `where` may yet discard. A comparison that the balls cannot decide is the ball
that holds both 0 and 1.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import ClassVar

import numpy as np
from flint import arb, fmpq

from boundkit.arithmetic.arrays import ExactArray
from boundkit.arithmetic.exact import Number, Undecided, power, rational, sign
from boundkit.engines.exact.steps import Choice, Lane
from boundkit.errors import StepError
from boundkit.methods.interpreting import Interpreter
from boundkit.methods.program import ELEMENTWISE, Operation, Program
from boundkit.problems import objective

Entry = Number | ExactArray | Choice

_RING: Mapping[str, Callable[..., Entry]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "neg": operator.neg,
    "abs": abs,
}
_COMPARISONS = {"less": operator.lt, "at_most": operator.le, "equal": operator.eq}


def is_lost(number: Number) -> bool:
    return isinstance(number, arb) and not number.is_finite()


class ExactInterpreter(Interpreter[Entry]):
    """`given(name, label)` gives an input. `fault` says why some value, not always one that is used, does not exist."""

    def __init__(self, program: Program, given: Callable[[str, str], Entry], d: int, lane: Lane) -> None:
        super().__init__(program)
        self._given, self._d, self._lane, self.fault = given, d, lane, ""

    def apply(self, operation: Operation, operands: Sequence[Entry]) -> Entry:
        name = operation.name
        if name in _RING:
            return _RING[name](*operands)
        if not operands:
            return (
                _constant(operation.label) if name == "constant" else self._defined(self._given, name, operation.label)
            )
        if name in ELEMENTWISE:
            if operation.kind == "number":
                return self._on_numbers(name, *operands)
            return np.frompyfunc(lambda *numbers: self._on_numbers(name, *numbers), len(operands), 1)(*operands)
        return self._RULES[name](self, *operands)

    def is_true(self, condition: Number) -> bool:
        if is_lost(condition) and self.fault:
            raise StepError(self.fault)
        return bool(sign(condition))

    def table(self, row_at: Callable[[Entry], Entry]) -> ExactArray:
        return np.array([row_at(position) for position in range(self._lane.n)], dtype=object)

    def _defined(self, function: Callable[..., Entry], *arguments: object) -> Entry:
        try:
            return function(*arguments)
        except ZeroDivisionError:
            return self._undefined("divides by zero")

    def _undefined(self, fault: str) -> arb:
        self.fault = fault
        return arb.nan()

    def _on_numbers(self, name: str, a: Number, *others: Number) -> Number:
        if name == "where":
            return _chosen(a, *others)
        if any(map(is_lost, (a, *others))):
            return arb.nan()
        b = others[0] if others else fmpq(1, 2)
        if name in _COMPARISONS:
            try:
                return fmpq(_COMPARISONS[name](sign(a - b), 0))
            except Undecided:
                return arb(0).union(arb(1))
        if name in ("sqrt", "pow"):
            if not (isinstance(b, fmpq) and b.q == 1) and a < 0:
                return self._undefined("takes a root of a negative number")
            return self._defined(power, a, b)
        if name == "floor":
            return _floor(a)
        if b == 0:
            return self._undefined("divides by zero")
        return a / b if name == "div" else a - b * _floor(a / b)

    def _grad(self, w: ExactArray, drawn: Choice | None = None) -> ExactArray:
        data, point = self._lane.data, self._lane.note(w)
        if drawn is None:
            return objective.mean_gradient(data, self._lane.weights, point)
        rows, gradient = self._rows(drawn), point * data.ridge
        for row in rows:
            objective.add_gradient(data, point, row, fmpq(1, len(rows)), gradient)
        return gradient

    def _value(self, w: ExactArray, drawn: Choice | None = None) -> Number:
        data, point = self._lane.data, self._lane.note(w)
        if drawn is None:
            return objective.mean_loss(data, self._lane.weights, point)
        fits = [objective.fit(data, point, row) for row in self._rows(drawn)]
        return objective.ridge_part(data, point) + sum(fits) / len(fits)

    def _partial(self, w: ExactArray, column: int) -> ExactArray:
        along = np.full(self._d, fmpq(0))
        along[column] = self._grad(w)[column]
        return along

    def _prox(self, w: ExactArray, step: Number) -> ExactArray:
        objective.prox(self._lane.data, w, step, nearest := w.copy())
        return nearest

    def _rows(self, drawn: Choice) -> list[int]:
        return [self._lane.rows[position] for position in (drawn if isinstance(drawn, tuple) else [drawn])]

    _RULES: ClassVar[Mapping[str, Callable[..., Entry]]] = {
        "grad": _grad,
        "value": _value,
        "partial": _partial,
        "prox": _prox,
        "dot": lambda self, a, b: (a * b).sum(),
        "fill": lambda self, number: np.full(self._d, number, dtype=object),
        "row": lambda self, table, position: table[position],
        "set": lambda self, table, position, row: np.vstack([table[:position], row, table[position + 1 :]]),
        "as_number": lambda self, index: fmpq(index),
        "as_position": lambda self, number: _index(number, "position", self._lane.n),
        "as_coordinate": lambda self, number: _index(number, "coordinate", self._d),
    }


@lru_cache(maxsize=1024)
def _constant(label: str) -> fmpq:
    return rational(Fraction(label))


def _chosen(condition: Number, a: Number, b: Number) -> Number:
    try:
        return a if sign(condition) else b
    except Undecided:
        return arb.nan() if is_lost(condition) else arb(a).union(arb(b))


def _floor(number: Number) -> Number:
    if isinstance(number, fmpq):
        return fmpq(number.floor())
    ball = arb(number).floor()
    return ball if (whole := ball.unique_fmpz()) is None else fmpq(whole)


def _index(number: Number, kind: str, size: int) -> int:
    whole = _floor(number)
    if sign(number - whole) or not 0 <= whole < size:
        raise StepError(f"uses a {kind} that is not one of the whole numbers from 0 to {size - 1}")
    return int(whole.p)
