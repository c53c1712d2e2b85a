"""A theorem's right side and its conditions, with values put in."""

from __future__ import annotations

import graphlib
import math
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp

from boundkit import limits
from boundkit.calculus import values as reading
from boundkit.calculus.arithmetic import Arithmetic, Floats, Precise
from boundkit.calculus.quantities import QUANTITIES, in_quantities
from boundkit.calculus.sums import closed
from boundkit.errors import InputError, LimitError, unknown
from boundkit.notation.evaluator import free_names
from boundkit.notation.parameters import Indexed, d, j, n
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem

if TYPE_CHECKING:
    from boundkit.problems.problem import Problem

_QUICK_TERMS = 2_000  # unless digits are asked for, mpmath leaves longer sums to floats


class Bound:
    """`values` maps each name that has one to a formula or an array.

    A name in `lists` has one value for each step or term. Any other array is a sweep, and `shape` is theirs.
    """

    def __init__(
        self, theorem: Theorem | str, problem: Problem | None, given: Mapping[str, Any], side: sp.Expr | None = None
    ) -> None:
        self.theorem = statement = catalogue.theorem(theorem)
        self.side = statement.rhs if side is None else side
        original = sp.Tuple(self.side, *statement.where)
        self.symbols, self.varying = _names(original, (d, n, *statement.parameters.values()))
        self.values = {name: self._read(name, value) for name, value in given.items()}
        self.validity = [] if problem is None else reading.problem_conditions(statement, problem, given)
        if problem is not None:
            self.values |= reading.from_problem(statement, problem, self.values, original)

        self.lists = frozenset(name for name in self.varying & given.keys() if self._is_list(name, given[name]))
        in_j = [name for name in sorted(self.varying & given.keys()) if isinstance(self.values[name], sp.Basic)]
        self.steps = tuple((name, self.values[name]) for name in in_j if self.values[name].has(j))
        self.sequences = self.lists | dict(self.steps).keys()
        self.defined = {each.name: formula for each, formula in statement.definitions.items() if each.name not in given}
        formulas = {name: value for name, value in self.values.items() if isinstance(value, sp.Basic)} | self.defined
        self.values |= {name: self.plain(value) for name, value in formulas.items() if name not in dict(self.steps)}
        self._refuse_circles()
        self.formula = self.plain(self.side)
        self.shape = self._shape()

    def plain(self, formula: sp.Basic) -> sp.Basic:
        """A formula of the theorem in numbers alone, with its sums closed where they can be."""
        return _plain(formula, self.lists, self.steps)

    def names(self, formula: sp.Basic) -> set[str]:
        """Every name that a plain formula depends on, also through the formulas in `values`."""
        direct = free_names(formula)
        inner = (self.values.get(name) for name in direct)
        return set(direct).union(*(self.names(each) for each in inner if isinstance(each, sp.Basic)))

    def missing(self, formula: sp.Basic) -> list[str]:
        """The names that a plain formula needs, and that have no value."""
        return sorted(self.names(formula) - self.values.keys())

    def sweeps(self, formula: sp.Basic) -> list[str]:
        return [name for name in self.names(formula) - self.lists if isinstance(self.values.get(name), np.ndarray)]

    def arithmetics(self, formula: sp.Basic) -> list[Arithmetic]:
        """The arithmetics for a formula when no digits are asked for. Use the first that is not past its limit."""
        floats = Floats(self.values, self.shape)
        return [floats] if self.sweeps(formula) else [self.precise(15, _QUICK_TERMS), floats]

    def precise(self, digits: int, most_terms: int = limits.PRECISE_TERMS) -> Precise:
        """An arithmetic with enough digits to tell the given numbers from their neighbours."""
        return Precise(self.values, self.shape, digits + 60 + 2 * self._longest_number, most_terms)

    @cached_property
    def _longest_number(self) -> int:
        formulas = (each for each in (self.formula, *self.values.values()) if isinstance(each, sp.Basic))
        largest = max((max(abs(q.p), q.q) for each in formulas for q in each.atoms(sp.Rational)), default=1)
        return math.ceil(math.log10(largest))

    def _read(self, name: str, value: Any) -> Any:
        if name not in self.symbols:
            raise unknown(f"parameter of {self.theorem.id}:", name, self.symbols)
        return reading.read(name, value, self.symbols | ({j.name: j} if name in self.varying else {}))

    def _is_list(self, name: str, typed: Any) -> bool:
        value = self.values[name]
        if not isinstance(value, np.ndarray) or value.ndim != 1:
            return False
        steps = self.values.get("t")
        one_a_step = isinstance(steps, sp.Expr) and steps == len(value)
        return isinstance(typed, list | tuple | str) or name not in self.theorem.parameters or one_a_step

    def _refuse_circles(self) -> None:
        uses = {name: free_names(value) for name, value in self.values.items() if isinstance(value, sp.Basic)}
        try:
            graphlib.TopologicalSorter(uses).prepare()
        except graphlib.CycleError as error:
            circle = " and ".join(sorted(set(error.args[1])))
            raise InputError(f"The formulas for {circle} go in a circle. Give a number to one of them.") from None

    def _shape(self) -> tuple[int, ...]:
        swept = self.values.keys() - self.lists
        shapes = {name: self.values[name].shape for name in sorted(swept) if isinstance(self.values[name], np.ndarray)}
        sizes = np.ones(max(map(len, shapes.values()), default=0), dtype=object)
        for shape in shapes.values():
            own = np.array((1,) * (len(sizes) - len(shape)) + shape, dtype=object)
            if any((own != sizes) & (own != 1) & (sizes != 1)):
                listed = ", ".join(f"{name} has shape {each}" for name, each in shapes.items())
                raise InputError(f"The arrays do not broadcast together: {listed}.")
            sizes = np.maximum(sizes, own)
        if math.prod(sizes) > limits.SWEEP_VALUES:
            raise LimitError(f"The arrays make {math.prod(sizes):,} values, and the limit is {limits.SWEEP_VALUES:,}.")
        return tuple(sizes)


@lru_cache(maxsize=256)
def _names(formulas: sp.Tuple, parameters: tuple[sp.Symbol, ...]) -> tuple[dict[str, sp.Symbol], frozenset[str]]:
    """The symbols that may be given a value, and the names of those that may vary along the run."""
    numeric = sp.Tuple(*map(in_quantities, formulas))
    symbols = {each.name: each for each in (*(numeric.free_symbols - {j}), *parameters)}
    return QUANTITIES | symbols, frozenset(each.args[0].name for each in numeric.atoms(Indexed))


@lru_cache(maxsize=1024)
def _plain(formula: sp.Basic, lists: frozenset[str], steps: tuple[tuple[str, sp.Expr], ...]) -> sp.Basic:
    def member(symbol: sp.Symbol, index: sp.Expr) -> sp.Expr:
        return Indexed(symbol, index) if symbol.name in lists else dict(steps).get(symbol.name, symbol).subs(j, index)

    numeric = in_quantities(formula)
    for name in free_names(numeric.replace(Indexed, lambda _, index: sp.Dummy())) & {*lists, *dict(steps)}:
        raise InputError(f"{name} is also used as one number here, so it cannot be a sequence.")
    return closed(numeric.replace(Indexed, member))
