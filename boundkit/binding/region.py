"""Chooses parameters inside a theorem's conditions, as near as possible to wanted or usual ones. It works in floats."""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache, partial, reduce

import numpy as np
import sympy as sp

from boundkit.arithmetic.arrays import BoolArray, FloatArray
from boundkit.arithmetic.exact import to_float
from boundkit.arithmetic.floats import Floats, real
from boundkit.binding.plan import with_constant_steps
from boundkit.binding.values import is_sequence
from boundkit.errors import InputError
from boundkit.notation import operators as op
from boundkit.notation.evaluator import Given, Values, free_names
from boundkit.notation.parameters import j
from boundkit.notation.parsing import read_value
from boundkit.notation.structure import index_conditions, rebuilt, with_distinct_indices
from boundkit.problems.problem import Problem
from boundkit.statements.theorem import Theorem

_FACTORS = 2.0 ** np.array([side * size for size in np.arange(0.25, 40, 0.25) for side in (-1, 1)])
_NEIGHBOURS = np.array([side * size for size in range(1, 100) for side in (1, -1)])  # of an index that must be whole
_FRACTIONS = np.linspace(0, 1, 257)

Inside = Callable[[Mapping[str, FloatArray]], BoolArray]  # of each candidate, given the values in which they differ


class _Test:
    """One condition. One on j must hold at the first step and the last."""

    def __init__(self, relation: sp.Rel, definitions: Mapping[str, sp.Basic]) -> None:
        self._relation, self._per_step = relation.rel_op, "j" in free_names(relation)
        self._sides = relation.args if isinstance(relation, sp.Eq | sp.Ne) else (relation.lts, relation.gts)
        self._alike = relation.lhs == relation.rhs  # as `eta[j + 1] <= eta[j]` is for a constant step
        self.names = {*free_names(relation), *["t"] * self._per_step}  # all that it depends on
        for _ in definitions:
            self.names.update(*[free_names(each) for name, each in definitions.items() if name in self.names])

    def is_met(self, evaluate: Floats, margin: float) -> BoolArray | bool:
        """With a `margin`, it must have that share to spare."""
        values = evaluate.values
        if not self._per_step or "j" in values:
            return self._holds(evaluate, margin)
        first, last = (self._holds(Floats({**values, "j": each}), margin) for each in (1, values.get("t", 1)))
        return first & last

    def _holds(self, evaluate: Floats, margin: float) -> BoolArray | bool:
        small, large = map(evaluate, self._sides)
        if self._relation in ("==", "!="):
            return (abs(small - large) - 1e-12 * abs(large) <= 0) == (self._relation == "==")
        if self._alike:
            return "=" in self._relation
        if "=" not in self._relation:
            return small + 1e-9 * abs(small) < large
        if not margin:
            return small - large <= 0
        return (small + margin * abs(small) <= large) | ((small == large) & (small % 1 == 0))


class Region:
    """A theorem's conditions. What they measure of the problem, such as L(w(1)), becomes a named value."""

    def __init__(self, theorem: Theorem) -> None:
        self.theorem = theorem
        self.definitions = {symbol.name: self.named(formula) for symbol, formula in theorem.definitions.items()}
        self.free = [
            name
            for name, each in theorem.parameters.items()
            if each not in theorem.constants and name not in (*self.definitions, "d")
        ]
        indices = dict.fromkeys(index_conditions(op.unnamed(theorem.claim)) if theorem.claim is not None else ())
        self._whole = [each for each in indices if isinstance(each, sp.Eq)]
        self._tests = [_Test(each, self.definitions) for each in (*map(self.named, theorem.conditions), *self._whole)]
        self._indices = [
            _Test(each, self.definitions) for each in indices if each not in self._whole and each.free_symbols
        ]
        self._reluctance = {name: self._reluctance_of(name) for name in theorem.parameters}

    def named(self, formula: sp.Basic, sequences: Collection[str] = ()) -> sp.Basic:
        """With a symbol for each measurement, and with constant steps apart from these sequences."""
        if isinstance(formula, sp.Rel):
            return rebuilt(formula, lambda side: self.named(side, sequences))
        numeric = op.unnamed(formula).xreplace(self.theorem.measurements)
        return with_distinct_indices(with_constant_steps(numeric, sequences))

    def completed(self, values: Values) -> dict[str, Given]:
        """With the defined parameters filled in."""
        lazily = Floats({**self.definitions, **values})
        return {**values, **{name: lazily(sp.Symbol(name)) for name in self.definitions if name not in values}}

    def nearest(self, fixed: Values, wanted: Mapping[str, float], short: bool = False) -> dict[str, float] | None:
        """Values for the names in `wanted`: on the boundary if `wanted` lies outside, or else `short` decimals.

        Short ones meet the conditions with a share to spare, and give the claim points that exist, and no empty range.
        """
        point = {name: float(self._snap(name, real(value), short)) for name, value in wanted.items()}
        values = {**self.definitions, **fixed, **point}
        tests, margin = (self._tests + self._indices, 1e-9) if short else (self._tests, 0)
        formulas = {name for name, value in fixed.items() if isinstance(value, sp.Basic)}  # they may hold any name

        def inside(tests: Sequence[_Test], changes: Mapping[str, FloatArray]) -> BoolArray:
            evaluate = Floats({**values, **changes})
            everywhere = np.ones(len(next(iter(changes.values()))), dtype=bool)
            return reduce(operator.and_, (each.is_met(evaluate, margin) for each in tests), everywhere)

        with np.errstate(all="ignore"):
            evaluate = Floats(values)
            if not (failing := [each for each in tests if not each.is_met(evaluate, margin)]):
                return point
            for name in sorted(point, key=self._reluctance.__getitem__):
                moved = [each for each in tests if not each.names.isdisjoint({name, *formulas})]
                if all(each in moved for each in failing):
                    found = self._along(name, point[name], partial(inside, moved), short)
                    if found is not None:
                        return {**point, name: found}
            return self._around(point, partial(inside, tests), short)

    def _along(self, name: str, start: float, inside: Inside, short: bool) -> float | None:
        """The nearest value of one parameter that is inside."""
        whole = self.theorem.parameters[name].is_integer
        line = np.append(start + _NEIGHBOURS, start * _FACTORS) if whole and self._whole else start * _FACTORS
        found = inside({name: (line := self._snap(name, line, short))})
        if not found[first := found.argmax()]:
            return None
        good, bad = line[first], start
        for _ in range(1 if short else 5):
            if whole and abs(good - bad) <= 1:
                break
            line = self._snap(name, bad + (good - bad) * _FRACTIONS, short)
            line[-1] = good
            first = inside({name: line}).argmax()
            good, bad = line[first], line[max(int(first) - 1, 0)]
        return float(good)

    def _around(self, point: Mapping[str, float], inside: Inside, short: bool) -> dict[str, float] | None:
        """The nearest of a cloud of points that is inside."""
        for spread in (0.5, 1.5, 4, 8) if len(point) > 1 else ():
            moves = _scatter(len(point)) * spread
            cloud = {
                name: self._snap(name, point[name] * np.exp(move), short)
                for name, move in zip(point, moves, strict=True)
            }
            if (found := inside(cloud)).any():
                best = np.where(found, (moves**2).sum(axis=0), np.inf).argmin()
                return {name: float(values[best]) for name, values in cloud.items()}
        return None

    def _reluctance_of(self, name: str) -> int:
        """The step size gives way first, and the sizes last."""
        if self.theorem.parameters[name].is_integer:
            return 3 if name == "n" else 2
        return 0 if self.theorem.algorithm and name in free_names(self.theorem.algorithm.step_formula) else 1

    def _snap(self, name: str, values: FloatArray, short: bool) -> FloatArray:
        if self.theorem.parameters[name].is_integer:
            return np.rint(values)
        return np.vectorize(lambda value: float(f"{value:.2g}"))(values) if short else values


region_of = lru_cache(maxsize=256)(Region)


def choose(
    names: Sequence[str], given: Mapping[str, sp.Expr], start: Values, theorem: Theorem, problem: Problem, attempt: int
) -> tuple[dict[str, sp.Expr], bool]:
    """The values, and whether they meet the conditions. A later attempt has larger sizes, and less of the rest.

    `start` holds the values of the theorem's measurements.
    """
    fixed: dict[str, Given] = {"d": problem.d}
    fixed |= {name: to_float(value) for name, value in start.items()}
    for name, value in given.items():
        if is_sequence(value, theorem):  # its largest step, or its first, stands for it
            value = max(value) if isinstance(value, tuple) else value.subs(j, 1)
        fixed[name] = float(value) if value.is_number else value
    usual = {name: _usual(name, fixed, theorem, problem) for name in names}
    wanted = {
        name: value + attempt if theorem.parameters[name].is_integer else value / 3 ** (attempt**2)
        for name, value in usual.items()
    }
    try:
        found = region_of(theorem).nearest(fixed, wanted, short=True)
    except (RecursionError, InputError):  # such as formulas in each other: the exact test says what is wrong
        found = None
    return {name: read_value(float(f"{value:.12g}")) for name, value in (found or wanted).items()}, found is not None


def usual_n(problem: Problem) -> int:
    return min(max(problem.size, 4), 1_000)


def _usual(name: str, fixed: Values, theorem: Theorem, problem: Problem) -> float:
    parameter, algorithm = theorem.parameters[name], theorem.algorithm
    numbers = {name: value for name, value in fixed.items() if isinstance(value, float)}
    n = numbers.get("n", usual_n(problem))
    usual = {"n": n, "delta": 0.1, **dict.fromkeys("ijkl", 1), **(algorithm.typical(int(n)) if algorithm else {})}
    usual["p"] = 1 / max(numbers.get("t", usual.get("t", 1)), 1)
    if name in usual:
        return float(usual[name])
    ends = [float(limit) for _, limit in parameter.limits if limit.is_number]
    if parameter.is_integer:
        return max([*ends[:1], 2])
    if len(ends) == 2:
        return sum(ends) / 2
    if algorithm is not None and algorithm.step_formula.has(parameter):
        return float(f"{1 / (4 * float(problem.constants.smoothness or 1)):.2g}")
    return 1.0


@lru_cache(maxsize=16)
def _scatter(dimension: int) -> FloatArray:
    return np.random.default_rng(0).standard_normal((dimension, 2048))
