"""Tests a bound's conditions at the values that are given."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import sympy as sp

from boundkit import limits
from boundkit.arithmetic.arrays import BoolArray
from boundkit.arithmetic.floats import Floats, Real, related
from boundkit.binding.relations import Failure, failure
from boundkit.calculus.bound import Bound
from boundkit.calculus.quantities import RISKS
from boundkit.errors import ConditionError
from boundkit.notation.evaluator import free_names
from boundkit.notation.parameters import Indexed, Parameter, j, t
from boundkit.notation.printing import text
from boundkit.notation.structure import index_conditions, is_whole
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

    def test(self, floats: Floats) -> tuple[BoolArray, Real, Real]:
        """Where in a sweep the condition holds, and its two sides. The steps, if any, are on a new first axis."""
        if self.last_step is None:
            left, right = map(floats, self.sides)
            return related(left, self.relation.rel_op, right), left, right
        last = floats.whole(self.last_step)
        steps = floats.span(j.name, 1, int(np.max(last, initial=1)), sp.Tuple(self.sides, self.last_step))
        left, right = (floats.at({j.name: steps}, side) for side in self.sides)
        return related(left, self.relation.rel_op, right) | (steps > last), left, right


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
        elif failed := _failure(bound, condition):
            relation, found = condition.relation, f"its sides are {failed.left} and {failed.right}"
            if condition.is_integrality or (relation.lhs.is_Symbol and relation.rhs.is_Integer):
                found = f"here {failed.at[0]}" if failed.at else f"it is {failed.left}"
            elif failed.at:
                found = f"at {', '.join(failed.at)} {found}"
            needs = f"an integer {relation.lhs}" if condition.is_integrality else text(relation)
            raise ConditionError(f"{bound.theorem.id} needs {needs}, but {found}. {condition.remedy}".strip())
    return [each for each in untested if each in bound.theorem.where]


def _integrality(bound: Bound) -> Iterator[Condition]:
    for name, value in bound.values.items():
        symbol = bound.symbols[name]
        if symbol.is_integer and not (
            value.is_integer if isinstance(value, sp.Basic) else np.asarray(value).dtype.kind in "iu"
        ):
            member = symbol[j] if name in bound.sequences else symbol
            remedy = "Round it with ceil(...)." if isinstance(value, sp.Basic) and not value.is_Rational else ""
            yield _condition(bound, is_whole(member), remedy)
    for each in index_conditions(bound.quantities(bound.formulas)):
        if isinstance(each, sp.Eq):
            yield _condition(bound, each, "It is a limit of a sum.")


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


def _failure(bound: Bound, condition: Condition) -> Failure | None:
    relation, last = condition.relation.func(*condition.sides, evaluate=False), condition.last_step
    if not bound.sweeps(condition.needs):
        count = 0 if last is None else int(Floats(bound.values).whole(last))
        limits.require("The number of terms that have no closed form", count, limits.SUM_TERMS)
        return failure(relation, bound.values, None if last is None else range(1, count + 1))
    with np.errstate(all="ignore"):
        if (holds := condition.test(Floats(bound.values))[0]).all():
            return None
        holds = np.broadcast_to(holds, np.broadcast_shapes(holds.shape, (1, *bound.shape)))
        step, *place = map(int, np.unravel_index(np.argmin(holds), holds.shape))
        return Failure.of(relation, bound.at(tuple(place)) | ({} if last is None else {j.name: step + 1}))
