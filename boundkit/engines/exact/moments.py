"""The law of a run as its second moments. That is exact when every step is affine, and every measurement quadratic.

Neither is assumed. The algorithm and the claim run on polynomials, which refuse anything else.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import count
from typing import NoReturn, TypeVar

import numpy as np
from flint import fmpq, fmpq_mat, fmpz, fmpz_mat

from boundkit.arithmetic.arrays import ExactArray
from boundkit.arithmetic.exact import Number
from boundkit.engines.exact.enumerated import Branch, Change, entries
from boundkit.engines.exact.measuring import State

T = TypeVar("T")


class NotQuadratic(Exception):
    """The second moments do not determine the result."""


class Polynomial:
    """Of degree at most 2. A monomial is a sorted pair of variables, and variable 0 is the constant 1."""

    def __init__(self, terms: dict[tuple[int, int], Number]) -> None:
        self.terms = terms

    def __add__(self, other: Polynomial | Number) -> Polynomial:
        if isinstance(other, np.ndarray):
            return NotImplemented
        terms = dict(self.terms)
        for monomial, coefficient in _terms(other).items():
            terms[monomial] = terms.get(monomial, 0) + coefficient
        return Polynomial(terms)

    def __mul__(self, other: Polynomial | Number) -> Polynomial:
        if isinstance(other, np.ndarray):
            return NotImplemented
        terms: dict[tuple[int, int], Number] = defaultdict(int)
        for left, a in self.terms.items():
            for right, b in _terms(other).items():
                _, third, *pair = sorted(left + right)
                if third and not _is_zero(a * b):
                    raise NotQuadratic
                terms[pair[0], pair[1]] += a * b
        return Polynomial({monomial: value for monomial, value in terms.items() if not _is_zero(value)})

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Polynomial:
        return self * -1

    def __sub__(self, other: Polynomial | Number) -> Polynomial:
        return self + -other

    def __rsub__(self, other: Polynomial | Number) -> Polynomial:
        return -self + other

    def __truediv__(self, other: Polynomial | Number) -> Polynomial:
        return self * (fmpq(1) / other)

    def __pow__(self, exponent: int) -> Polynomial:
        return self if exponent == 1 else self * self if exponent == 2 else self._refuse()

    def _refuse(self, *_: object) -> NoReturn:
        raise NotQuadratic

    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = _refuse
    __bool__ = __abs__ = __rtruediv__ = __float__ = _refuse


def _is_zero(value: Number) -> bool:
    return bool(value == 0)  # a ball around 0 is neither equal nor unequal to it


def _terms(value: Polynomial | Number) -> dict[tuple[int, int], Number]:
    return value.terms if isinstance(value, Polynomial) else {(0, 0): value}


class Moments:
    """E[ssᵀ] for s = (1, the state), as an integer matrix over one denominator."""

    name = "moments"

    def __init__(self, state: State) -> None:
        column, scale = _as_matrix(state, 1).numer_denom()
        self._matrix, self._denominator = column * column.transpose(), scale**2
        self._template = _variables_like(state)
        self._steps: dict[Hashable, tuple[list[fmpz_mat], list[fmpz], State]] = {}

    def __len__(self) -> int:
        return 1

    def expectation(self, function: Callable[[State], Number]) -> Number:
        terms = _terms(self._attempt(function, self._template))
        total = sum((value * fmpq(self._matrix[monomial]) for monomial, value in terms.items()), fmpq(0))
        return total / self._denominator

    def change(self, change: Change) -> None:
        self.step([(fmpq(1), change)], None)

    def step(self, branches: Sequence[Branch], kind: Hashable) -> None:
        """Steps of the same `kind` have the same branches, though not the same chances. None is like no other."""
        if not all(isinstance(chance, fmpq) for chance, _ in branches):
            raise NotQuadratic
        key = self._key(kind)
        if kind is None or key not in self._steps:
            states = [_variables_like(self._template) for _ in branches]
            for state, (_, change) in zip(states, branches, strict=True):
                self._attempt(change, state)
            maps = [_as_matrix(state, self._matrix.nrows()).numer_denom() for state in states]
            self._steps[key] = (
                [matrix for matrix, _ in maps],
                [scale**2 for _, scale in maps],
                _variables_like(states[0]),
            )
        matrices, scales, self._template = self._steps[key]
        shares = fmpq_mat([[chance / scale for (chance, _), scale in zip(branches, scales, strict=True)]])
        factors, denominator = shares.numer_denom()
        parts = [
            matrix * factor * self._matrix * matrix.transpose()
            for matrix, factor in zip(matrices, factors.entries(), strict=True)
        ]
        self._matrix, self._denominator = sum(parts[1:], parts[0]), self._denominator * denominator

    def step_work(self, branches: int, update: float, kind: Hashable) -> float:
        size, words = self._matrix.nrows(), self._denominator.bit_length() / 64
        building = 0 if kind is not None and self._key(kind) in self._steps else 6 * update + size * size / 10
        return branches * (1 + building + size**3 * (1 + words / 8) / 2_000)

    def _key(self, kind: Hashable) -> Hashable:
        return kind, tuple((register, np.shape(value)) for register, value in self._template.registers.items())

    @staticmethod
    def _attempt(function: Callable[[State], T], state: State) -> T:
        try:
            return function(state)
        except (TypeError, AttributeError) as error:  # flint and numpy refuse a polynomial
            raise NotQuadratic from error


def _variables_like(state: State) -> State:
    numbers = count(1)

    def like(part: Number | ExactArray) -> Number | ExactArray:
        return np.frompyfunc(lambda _: Polynomial({(0, next(numbers)): fmpq(1)}), 1, 1)(np.zeros(np.shape(part)))

    return State([*map(like, state.lanes)], {register: like(value) for register, value in state.registers.items()})


def _as_matrix(state: State, width: int) -> fmpq_mat:
    """The affine map whose rows are 1 and the entries of the state."""
    rows = [1, *(entry for part in (*state.lanes, *state.registers.values()) for entry in entries(part))]
    matrix = fmpq_mat(len(rows), width)
    for row, entry in enumerate(rows):
        for (first, second), value in _terms(entry).items():
            if first or not isinstance(value, int | fmpq):
                raise NotQuadratic
            matrix[row, second] = value
    return matrix
