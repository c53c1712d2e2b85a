"""The values that a theorem's assumptions give to its constants on one problem."""

from __future__ import annotations

from typing import TYPE_CHECKING

import sympy as sp

from boundkit.errors import ConditionError
from boundkit.notation.parsing import read_value
from boundkit.statements.assumptions import Constant
from boundkit.statements.theorem import Theorem

if TYPE_CHECKING:
    from boundkit.problems.problem import Problem


def valid_ranges(theorem: Theorem, problem: Problem) -> list[tuple[Constant, sp.Rel]]:
    """Each assumption that has a constant, with the values at which it holds. Raises if an assumption fails."""
    ranges = []
    for assumption in theorem.assumes:
        if not assumption.holds(problem):
            whatever = f", for any {assumption.symbol}" if isinstance(assumption, Constant) else ""
            words = f"The assumption that each example's loss is {assumption.describe()} fails{whatever}."
            raise ConditionError(f"{words} {assumption.remedy}".strip())
        if isinstance(assumption, Constant):
            relation, end = sp.Ge if assumption.larger_is_valid else sp.Le, read_value(assumption.derive(problem))
            ranges.append((assumption, relation(assumption.symbol, end, evaluate=False)))
    return ranges


def derived_constants(theorem: Theorem, problem: Problem) -> dict[str, sp.Expr]:
    """For each constant, the best value at which all its assumptions hold."""
    values: dict[str, sp.Expr] = {}
    for assumption, valid in valid_ranges(theorem, problem):
        name = assumption.symbol.name
        values[name] = (max if assumption.larger_is_valid else min)(valid.rhs, values.get(name, valid.rhs))
    return values
