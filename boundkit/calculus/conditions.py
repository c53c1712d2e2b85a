"""Tests a bound's conditions at the values that are given."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp

from boundkit.calculus.arithmetic import Arithmetic
from boundkit.calculus.bound import Bound
from boundkit.calculus.quantities import RISKS
from boundkit.calculus.values import shown
from boundkit.errors import ConditionError, LimitError
from boundkit.notation.evaluator import free_names
from boundkit.notation.parameters import Indexed, Parameter, j, t
from boundkit.notation.printing import text
from boundkit.statements.assumptions import Nonnegative


@dataclass(frozen=True)
class Condition:
    """A relation as the theorem writes it, and its two sides as plain formulas."""

    relation: sp.Rel
    sides: sp.Tuple
    last_step: sp.Expr | None = None  # of a condition on each step j
    remedy: str = ""

    @property
    def needs(self) -> sp.Tuple:
        """A formula in all the names that the test needs."""
        return self.sides if self.last_step is None else sp.Tuple(self.sides.subs(j, self.last_step), self.last_step)

    @property
    def is_integrality(self) -> bool:
        return isinstance(self.relation.rhs, sp.floor) and self.relation.rhs.args == (self.relation.lhs,)

    def test(self, arithmetic: Arithmetic) -> tuple[Any, Any, Any]:
        """Where the condition holds, and its two sides. The steps, if any, are on a new first axis."""
        if self.last_step is None:
            left, right = map(arithmetic, self.sides)
            return arithmetic.compare(left, self.relation.rel_op, right), left, right
        last = arithmetic.whole(self.last_step)
        if last.max() < 1:
            return np.ones((1,) * (arithmetic.axes + 1), dtype=bool), 0, 0
        with arithmetic.over(j.name, 1, int(last.max()), sp.Tuple(self.sides, self.last_step)) as steps:
            left, right = map(arithmetic, self.sides)
            return arithmetic.compare(left, self.relation.rel_op, right) | (steps > last), left, right


def conditions_of(bound: Bound) -> list[Condition]:
    """The domains and the conditions. Those on computed values come last, since they may need the others."""
    found = [*_integrality(bound), *(_condition(bound, relation, remedy) for relation, remedy in _relations(bound))]
    computed = {name for name, value in bound.values.items() if isinstance(value, sp.Basic) and value.free_symbols}
    return sorted(found, key=lambda each: bool(free_names(each.sides) & computed))


def require(bound: Bound) -> list[sp.Rel]:
    """Raise for the first condition that fails. Return the theorem's conditions that lack a value."""
    untested = []
    for condition in conditions_of(bound):
        if bound.missing(condition.needs):
            untested.append(condition.relation)
            continue
        *quick, floats = bound.arithmetics(condition.needs)
        with np.errstate(all="ignore"):
            for arithmetic in quick:
                with contextlib.suppress(LimitError):
                    _require(bound, condition, arithmetic)
                    break
            else:
                _require(bound, condition, floats)
    return [each for each in untested if each in bound.theorem.where]


def _integrality(bound: Bound) -> Iterator[Condition]:
    for name, value in bound.values.items():
        symbol = bound.symbols[name]
        evident = value.dtype.kind in "iu" if isinstance(value, np.ndarray) else value.is_integer
        if symbol.is_integer and not evident:
            member = symbol[j] if name in bound.sequences else symbol
            remedy = "Round it with ceil(...)." if isinstance(value, sp.Basic) and not value.is_Rational else ""
            yield _condition(bound, sp.Eq(member, sp.floor(member, evaluate=False), evaluate=False), remedy)


def _relations(bound: Bound) -> Iterator[tuple[sp.Rel, str]]:
    theorem = bound.theorem
    signed = () if Nonnegative() in theorem.assumes else RISKS
    for symbol in bound.symbols.values():
        if isinstance(symbol, Parameter) and symbol not in signed:
            yield from ((limit, "") for limit in _domain(symbol, symbol.name in bound.sequences))
    yield from ((each, f"Leave {each.lhs} out, and the problem gives it.") for each in bound.validity)
    for each in theorem.where:
        if not (isinstance(each, sp.Eq) and each.lhs in theorem.definitions):
            yield each, ""
        elif each.lhs.name not in bound.defined:
            yield each, f"Leave {each.lhs} out, and it is computed."


@lru_cache(maxsize=1024)
def _domain(symbol: Parameter, sequence: bool) -> list[sp.Rel]:
    return [each.func(symbol[j] if sequence else symbol, each.rhs, evaluate=False) for each in symbol.domain]


def _condition(bound: Bound, relation: sp.Rel, remedy: str) -> Condition:
    sides = sp.Tuple(*map(bound.plain, relation.args))
    members = [each for each in relation.atoms(Indexed) if each.args[1].has(j)]
    if not members or j.name not in free_names(sides):
        return Condition(relation, sides, remedy=remedy)
    lengths = [len(bound.values[name]) for name in free_names(sides) & bound.lists]
    ahead = max(shift if (shift := each.args[1] - j).is_Integer else 0 for each in members)
    return Condition(relation, sides, sp.sympify(min(lengths) if lengths else t) - ahead, remedy)


def _require(bound: Bound, condition: Condition, arithmetic: Arithmetic) -> None:
    holds, *sides = condition.test(arithmetic)
    if holds.all():
        return
    place = np.unravel_index(np.argmin(holds), holds.shape)
    relation, per_step = condition.relation, condition.last_step is not None
    left, right = (np.broadcast_to(side, holds.shape)[place] for side in sides)
    digits = next((each for each in (6, 17, 60) if abs(left - right) * 10 ** (each - 2) > abs(right)), 6)
    at = [f"j = {place[0] + 1}"] if per_step else []
    for name in sorted(free_names(condition.sides) - bound.lists - ({j.name} if per_step else set())):
        value = np.broadcast_to(arithmetic(bound.symbols[name]), holds.shape)[place]
        at.append(f"{name} = {shown(value, digits)}")
    found = f"its sides are {shown(left, digits)} and {shown(right, digits)}"
    if condition.is_integrality or (relation.lhs.is_Symbol and relation.rhs.is_Integer):
        found = f"here {at[0]}"
    elif at:
        found = f"at {', '.join(at)} {found}"
    needs = f"an integer {relation.lhs}" if condition.is_integrality else text(relation)
    raise ConditionError(f"{bound.theorem.id} needs {needs}, but {found}. {condition.remedy}".strip())
