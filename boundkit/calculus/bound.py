"""A theorem's right side and its conditions, with values put in."""

from __future__ import annotations

import graphlib
import math
import warnings
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import sympy as sp
from flint import arb

from boundkit import limits
from boundkit.arithmetic.exact import Number, to_float
from boundkit.binding.constants import derived_constants, valid_ranges
from boundkit.binding.values import read_sweep
from boundkit.calculus.quantities import QUANTITIES, Quantities
from boundkit.calculus.sums import closed
from boundkit.errors import InputError, LimitError, unknown
from boundkit.notation import operators as op
from boundkit.notation.evaluator import free_names, needed_names
from boundkit.notation.parameters import Indexed, Parameter, d, j, n
from boundkit.notation.parsing import Typed, read_value
from boundkit.notation.structure import on_sample, with_distinct_indices
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem

if TYPE_CHECKING:
    from boundkit.problems.problem import Problem


class Bound:
    """`values` maps each name that has one to a formula, a list with a member for each step or term, or an array.

    An array is a sweep, and `shape` is that of all the sweeps together.
    """

    def __init__(
        self, theorem: Theorem | str, problem: Problem | None, given: Mapping[str, Typed], side: sp.Expr | None = None
    ) -> None:
        self.theorem = statement = catalogue.theorem(theorem)
        self.side = statement.rhs if side is None else side
        self.formulas = sp.Tuple(self.side, *statement.where)
        self.quantities, self.symbols, self.varying = _names(self.formulas, (d, n, *statement.parameters.values()))
        self.values = {name: self._read(name, value) for name, value in given.items()}
        self.validity: list[sp.Rel] = []  # what the given constants must meet on the problem
        if problem is not None:
            self._take(problem)
        self.lists = frozenset(name for name in self.varying & given.keys() if self._is_list(name, given[name]))
        self.values |= {name: self.values[name].tolist() for name in self.lists}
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
        return _plain(formula, self.quantities, self.lists, self.steps)

    def missing(self, formula: sp.Basic) -> list[str]:
        """The names that a plain formula needs, and that have no value."""
        return sorted(needed_names(formula, self.values) - self.values.keys())

    def variable(self, name: str) -> Parameter:
        """The parameter that is to run to a limit."""
        symbols = {**self.theorem.parameters, n.name: n}
        if not isinstance(name, str) or name not in symbols:
            raise unknown(f"parameter of {self.theorem.id}:", str(name), symbols)
        if name in self.values:
            raise InputError(f"{name} varies here, so {name} takes no value. Give the others as formulas in {name}.")
        unmeasured = set(self.missing(self.formula)) - symbols.keys() - self.quantities.fixed.keys()
        for part in sp.ordered(op.unnamed(self.side).atoms(op.Measurement) if unmeasured and name != n.name else ()):
            if symbols[name] in part.free_symbols:
                raise InputError(f"The bound of {self.theorem.id} holds {part}, which itself changes with {name}.")
        return symbols[name]

    def sweeps(self, formula: sp.Basic) -> list[str]:
        return [name for name in needed_names(formula, self.values) if isinstance(self.values.get(name), np.ndarray)]

    def at(self, place: tuple[int, ...]) -> dict[str, sp.Expr]:
        """The values at one place of the sweeps."""
        swept = {name: value for name, value in self.values.items() if isinstance(value, np.ndarray)}
        return self.values | {name: np.broadcast_to(value, self.shape).item(place) for name, value in swept.items()}

    def _take(self, problem: Problem) -> None:
        """d, the constants, and the quantities that the problem decides, unless they are given."""
        if not hasattr(problem, "constants"):
            raise InputError(f"Expected a bk.Problem, not {str(problem)[:60]}. Give values by name, as in n=1000.")
        # What depends on the sample is known only when the sample is the whole data set.
        count = int(value) if isinstance(value := self.values.get("n"), sp.Integer) else None
        whole_set = count == problem.size and not self.formulas.has(op.E) and problem.p.min() == problem.p.max()
        sample = np.arange(problem.size) if whole_set else None
        ranges = [valid for _, valid in valid_ranges(self.theorem, problem, sample, count)]
        ranges += [sp.Eq(each, problem.d) for each in self.theorem.parameters.values() if each.name == "d"]
        self.validity = [each for each in ranges if each.lhs.name in self.values]
        found = {"d": problem.d, **derived_constants(self.theorem, problem, sample, count)}
        for name, measurement in sorted(self.quantities.fixed.items()):
            if name not in self.values and (whole_set or not on_sample(measurement)):
                from boundkit.binding.measuring import measure

                found[name] = _certain(name, *measure([measurement], problem, sample))
        self.values |= {name: read_value(value) for name, value in found.items() if name not in self.values}

    def _read(self, name: str, value: Typed) -> sp.Expr:
        if name not in self.symbols:
            raise unknown(f"parameter of {self.theorem.id}:", name, self.symbols)
        return read_sweep(name, value, self.symbols | ({j.name: j} if name in self.varying else {}))

    def _is_list(self, name: str, typed: Typed) -> bool:
        value = self.values[name]
        if not isinstance(value, np.ndarray) or value.ndim != 1:
            return False
        if isinstance(typed, list | tuple | str) or name not in self.theorem.parameters:
            return True
        if one_a_step := isinstance(steps := self.values.get("t"), sp.Expr) and steps == len(value):
            remedy = "Give the steps as a list, or a sweep as a column of shape (k, 1)."
            warnings.warn(f"{name} has t members, so it is read as the steps, not as a sweep. {remedy}", stacklevel=5)
        return one_a_step

    def _refuse_circles(self) -> None:
        uses = {name: free_names(value) for name, value in self.values.items() if isinstance(value, sp.Basic)}
        try:
            graphlib.TopologicalSorter(uses).prepare()
        except graphlib.CycleError as error:
            circle = " and ".join(sorted(set(error.args[1])))
            raise InputError(f"The formulas for {circle} go in a circle. Give a number to one of them.") from None

    def _shape(self) -> tuple[int, ...]:
        shapes = {name: value.shape for name, value in sorted(self.values.items()) if isinstance(value, np.ndarray)}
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
def _names(
    formulas: sp.Tuple, parameters: tuple[sp.Symbol, ...]
) -> tuple[Quantities, dict[str, sp.Symbol], frozenset[str]]:
    """The measurements' names, the symbols that may be given a value, and the names of those that may vary."""
    numeric = sp.Tuple(*map(quantities := Quantities(formulas), formulas))
    symbols = {each.name: each for each in (*(numeric.free_symbols - {j}), *parameters)}
    return quantities, QUANTITIES | symbols, frozenset(each.args[0].name for each in numeric.atoms(Indexed))


@lru_cache(maxsize=1024)
def _plain(
    formula: sp.Basic, quantities: Quantities, lists: frozenset[str], steps: tuple[tuple[str, sp.Expr], ...]
) -> sp.Basic:
    def member(symbol: sp.Symbol, index: sp.Expr) -> sp.Expr:
        return Indexed(symbol, index) if symbol.name in lists else dict(steps).get(symbol.name, symbol).subs(j, index)

    numeric = quantities(formula)
    for name in free_names(numeric.replace(Indexed, lambda _, index: sp.Dummy())) & {*lists, *dict(steps)}:
        raise InputError(f"{name} is also used as one number here, so it cannot be a sequence.")
    return closed(with_distinct_indices(numeric).replace(Indexed, member))


def _certain(name: str, number: Number) -> float:
    """An infimum that is only bracketed is no value."""
    if isinstance(number, arb) and not number.rad() <= 1e-6 * (abs(number.mid()) + 1e-3):
        raise InputError(f"The problem gives only the range {number.str(3, more=True)} for {name}. Give it a value.")
    return to_float(number)
