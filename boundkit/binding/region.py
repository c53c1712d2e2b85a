"""Chooses parameters inside a theorem's conditions, as near as possible to wanted or usual ones. It works in floats."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

import numpy as np
import sympy as sp

from boundkit.arithmetic.arrays import BoolArray, FloatArray
from boundkit.arithmetic.exact import to_float
from boundkit.arithmetic.floats import Floats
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
        self._relations = [*map(self.named, theorem.conditions), *self._whole]
        self._indices = [each for each in indices if each not in self._whole and each.free_symbols]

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

    def contains(self, values: Values, margin: float = 0) -> BoolArray:
        """For each candidate, whether it meets the conditions.

        With a `margin` it must have that share to spare, and give the claim points that exist, and no empty range.
        """
        inside = np.asarray(True)
        with np.errstate(all="ignore"):
            values = self.completed(values)
            for relation in self._relations + self._indices * bool(margin):
                per_step = "j" in free_names(relation) and "j" not in values
                for bound in ({"j": 1}, {"j": values.get("t", 1)}) if per_step else ({},):
                    inside = inside & _meets(relation, Floats({**values, **bound}), margin)
        return inside

    def nearest(self, fixed: Values, wanted: Mapping[str, float], short: bool = False) -> dict[str, float] | None:
        """Values for the names in `wanted`: on the boundary if `wanted` lies outside, or else `short` decimals."""
        margin = 1e-9 if short else 0
        point = {name: float(self._snap(name, np.asarray(value, float), short)) for name, value in wanted.items()}

        def inside(changes: Mapping[str, FloatArray]) -> BoolArray:
            count = len(next(iter(changes.values())))
            return np.broadcast_to(self.contains({**fixed, **point, **changes}, margin), count)

        if self.contains({**fixed, **point}, margin):
            return point
        for name in sorted(point, key=self._reluctance):
            near = point[name] + _NEIGHBOURS[: None if self._whole and self._reluctance(name) > 1 else 0]
            line = self._snap(name, np.append(near, point[name] * _FACTORS), short)
            if not (found := inside({name: line})).any():
                continue
            good, bad = line[found.argmax()], point[name]
            for _ in range(1 if short else 5):
                line = self._snap(name, bad + (good - bad) * _FRACTIONS, short)
                line[-1] = good
                first = int(inside({name: line}).argmax())
                good, bad = line[first], line[max(first - 1, 0)]
            return {**point, name: float(good)}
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

    def _reluctance(self, name: str) -> int:
        """The step size gives way first, and the sizes last."""
        if self.theorem.parameters[name].is_integer:
            return 3 if name == "n" else 2
        return 0 if self.theorem.algorithm and name in free_names(self.theorem.algorithm.step_formula) else 1

    def _snap(self, name: str, values: FloatArray, short: bool) -> FloatArray:
        if self.theorem.parameters[name].is_integer:
            return np.round(values)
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


def _meets(relation: sp.Rel, evaluate: Floats, margin: float) -> BoolArray | bool:
    if isinstance(relation, sp.Eq | sp.Ne):
        equal = np.isclose(evaluate(relation.lhs), evaluate(relation.rhs), rtol=1e-12, atol=0)
        return equal == isinstance(relation, sp.Eq)
    if relation.lhs == relation.rhs:  # as `eta[j + 1] <= eta[j]` is for a constant step
        return "=" in relation.rel_op
    small, large = evaluate(relation.lts), evaluate(relation.gts)
    if "=" not in relation.rel_op:
        return small + 1e-9 * abs(small) < large
    return (small + margin * abs(small) <= large) | ((small == large) & (small % 1 == 0))


@lru_cache(maxsize=16)
def _scatter(dimension: int) -> FloatArray:
    return np.random.default_rng(0).standard_normal((dimension, 2048))
