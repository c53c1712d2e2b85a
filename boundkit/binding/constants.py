"""The values that a theorem's assumptions give to its constants on one problem."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING

import sympy as sp

from boundkit import limits
from boundkit.binding.values import Rows
from boundkit.errors import ConditionError
from boundkit.notation.parsing import read_value
from boundkit.statements.assumptions import Assumption, Composite, Constant, OnRisk
from boundkit.statements.theorem import Theorem

if TYPE_CHECKING:
    from boundkit.problems.problem import Problem


def valid_ranges(
    theorem: Theorem, problem: Problem, sample: Rows | None = None, n: int | None = None
) -> list[tuple[Constant, sp.Rel]]:
    """Each assumption that has a constant, with the values at which it holds. Raises if an assumption fails.

    One about the sample is tested on `sample`, if the claim sees no other. Otherwise it must hold for every sample of
    n examples, or of any size.
    """
    return [
        (each, (sp.Ge if each.larger_is_valid else sp.Le)(each.symbol, value, evaluate=False))
        for each, value in _best_values(theorem, problem, sample, n)
    ]


def derived_constants(
    theorem: Theorem, problem: Problem, sample: Rows | None = None, n: int | None = None
) -> dict[str, sp.Expr]:
    """For each constant, the best value at which all its assumptions hold."""
    values: dict[str, sp.Expr] = {}
    for assumption, value in _best_values(theorem, problem, sample, n):
        name = assumption.symbol.name
        values[name] = _safest(assumption, [value, values[name]]) if name in values else value
    return values


def _best_values(
    theorem: Theorem, problem: Problem, sample: Rows | None, n: int | None
) -> list[tuple[Constant, sp.Expr]]:
    if problem.regulariser is not None and not any(isinstance(each, Composite) for each in theorem.assumes):
        raise ConditionError(f"The problem has a regulariser, and {theorem.id} allows none: it lacks bk.Composite().")
    sample, values = sample if theorem.sees_one_sample else None, []
    for assumption in theorem.assumes:
        found = _derived(assumption, problem, sample, n)
        if not (assumption.admits(found) if isinstance(assumption, Constant) else found):
            whatever = f", for any {assumption.symbol}" if isinstance(assumption, Constant) else ""
            where = " on some sample" * (assumption.of != "example" and sample is None)
            fails = "fails" if assumption.of == "example" else "fails or cannot be shown"
            words = f"The assumption that {subject(assumption)} is {assumption.describe()} {fails}{where}{whatever}."
            raise ConditionError(f"{words} {assumption.remedy}".strip())
        if isinstance(assumption, Constant):
            values.append((assumption, read_value(found)))
    return values


def subject(assumption: Assumption) -> str:
    return "each example's loss" if assumption.of == "example" else "the loss"


def _derived(assumption: Assumption, problem: Problem, sample: Rows | None, n: int | None) -> sp.Expr:
    """The assumption's constant or None; or, if it has no constant, whether it holds."""
    if assumption.of in ("example", "regulariser"):
        holds = assumption.holds(problem)
        return (assumption.derive(problem) if holds else None) if isinstance(assumption, Constant) else holds
    if isinstance(assumption, OnRisk):
        constants = problem.constants
        return assumption.on_risk(constants.of_every_risk(n) if sample is None else constants.of_risk(sample))
    samples = _every_sample(assumption, problem, n) if sample is None else [tuple(sorted(map(int, sample)))]
    if not isinstance(assumption, Constant):
        return all(assumption.holds_on(problem, each) for each in samples)
    values = [assumption.derive_on(problem, each) for each in samples]
    return None if any(each is None for each in values) else _safest(assumption, map(read_value, values))


def _safest(assumption: Constant, values: Iterable[sp.Expr]) -> sp.Expr:
    return (max if assumption.larger_is_valid else min)(values)


def _every_sample(assumption: Assumption, problem: Problem, n: int | None) -> Iterable[tuple[int, ...]]:
    rows = problem.p.nonzero()[0].tolist()
    if n is None or min(n, len(rows) - 1) > 20 or math.comb(n + len(rows) - 1, n) > limits.TESTED_SAMPLES:
        raise ConditionError(
            f"{type(assumption).__name__} must hold on every sample, and there are more than "
            f"{limits.TESTED_SAMPLES:,} to test. Lower n, or state the claim for a given sample."
        )
    return combinations_with_replacement(rows, n)
