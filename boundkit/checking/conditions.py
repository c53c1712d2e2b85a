"""Tests a theorem's assumptions and conditions exactly. What fails raises `ConditionError`, with the numbers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy as sp
from flint import arb, fmpq

from boundkit.checking.choosing import region_of
from boundkit.checking.result import brief
from boundkit.engines.instance import Instance
from boundkit.engines.measuring import Measuring
from boundkit.errors import ConditionError
from boundkit.notation import operators as op
from boundkit.notation.evaluator import free_names
from boundkit.notation.exact import Exact, Undecided, compare, rational, to_float
from boundkit.notation.floats import Floats
from boundkit.notation.parameters import Indexed, parameters_of
from boundkit.notation.parsing import read_value
from boundkit.notation.printing import text
from boundkit.problems.minimisers import require_minimiser
from boundkit.problems.problem import Problem
from boundkit.statements.assumptions import Constant
from boundkit.statements.theorem import Theorem

_SMALL = 3_000  # entries of a problem whose risks are taken in fractions


def derived_constants(theorem: Theorem, problem: Problem) -> dict[str, sp.Expr]:
    """The value of each constant, once every assumption is found to hold."""
    values: dict[str, sp.Expr] = {}
    for assumption in theorem.assumes:
        if not assumption.holds(problem):
            whatever = f", for any {assumption.symbol}" if isinstance(assumption, Constant) else ""
            words = f"The assumption that each example's loss is {assumption.describe()} fails{whatever}."
            raise ConditionError(f"{words} {assumption.remedy}".strip())
        if isinstance(assumption, Constant):
            value, name = read_value(assumption.derive(problem)), assumption.symbol.name
            values[name] = (max if assumption.larger_is_valid else min)(value, values.get(name, value))
    return values


def require_constants(theorem: Theorem, problem: Problem, values: dict[str, Any]) -> None:
    """A constant that the user gives must be valid for the problem."""
    for assumption in (each for each in theorem.assumes if isinstance(each, Constant)):
        name, derived = assumption.symbol.name, read_value(assumption.derive(problem))
        sign = compare(Exact(values)(assumption.symbol), Exact({})(derived))
        if sign == (-1 if assumption.larger_is_valid else 1):
            raise ConditionError(
                f"{name} = {to_float(values[name]):.12g} is not valid here. For each example's loss to be "
                f"{assumption.describe()}, {name} must be at {'least' if sign < 0 else 'most'} {brief(derived)}."
            )


def measured(theorem: Theorem, problem: Problem) -> dict[str, Any]:
    """The values of what the conditions measure of the problem, such as L(w(1))."""
    values = {}
    for measurement, symbol in region_of(theorem).measurements.items():
        if measurement.has(op.w_star):
            require_minimiser(problem, problem.p, "w_star")
        instance = Instance(_about(measurement), problem, {})
        if problem.rows.nnz <= _SMALL:
            values[symbol.name] = Measuring(instance, {})(measurement)
        else:
            from boundkit.engines.sampled import observe

            found = observe(instance, instance.plan.scopes[0], 1, (0,))
            values[symbol.name] = arb(found.values[0, 0], found.errors[0, 0])
    return values


def _about(measurement: sp.Expr) -> Theorem:
    return Theorem("measurement", claim=sp.Le(measurement, 0, evaluate=False))


def require_conditions(theorem: Theorem, values: dict[str, Any], floats: dict[str, Any]) -> None:
    region = region_of(theorem)
    for name, parameter in theorem.parameters.items():
        if parameter.is_integer and not (isinstance(values[name], fmpq) and values[name].q == 1):
            raise ConditionError(f"{name} must be a whole number, and is {floats[name]}.")
    for condition in theorem.conditions:
        relation = region.named(condition)
        for bound in _steps_to_test(theorem, relation, floats):
            evaluate = Exact({"j": 1, **values, **bound})
            try:
                met = evaluate(relation)
            except (Undecided, ZeroDivisionError):
                raise ConditionError(f"The condition {text(condition)} has no certain value here.") from None
            if not met:
                raise ConditionError(_failure(condition, relation, evaluate, bound))


def _steps_to_test(theorem: Theorem, relation: sp.Rel, floats: dict[str, Any]) -> Iterator[dict[str, int]]:
    """For a condition on every step j from 1 to t: the steps at which floats leave the least room."""
    sequences = {name for name, value in floats.items() if isinstance(value, list | sp.Basic)}
    bare = free_names(relation.replace(Indexed, lambda name, at: sp.Dummy() * (at if name.name in sequences else 1)))
    if "j" in theorem.parameters or not bare & {"j", *sequences}:
        yield {}
        return
    shifts = [
        Floats({**floats, "j": 0}).whole(each.args[1]) for each in relation.atoms(Indexed) if "j" in free_names(each)
    ]
    first, last = 1 - min([0, *shifts]), int(floats.get("t", 1)) - max([0, *shifts])
    for low in range(first, last + 1, 1 << 20):
        numbers = np.arange(low, min(low + (1 << 20), last + 1))
        evaluate = Floats({**floats, "j": numbers})
        with np.errstate(all="ignore"):
            room = (evaluate(relation.lhs) - evaluate(relation.rhs)) * (
                -1 if "<" in relation.rel_op else 1
            ) + 0 * numbers
        tightest = np.argsort(
            np.nan_to_num(-abs(room) if relation.rel_op == "==" else room, nan=-np.inf), kind="stable"
        )
        yield from ({"j": int(each)} for each in np.sort(numbers[tightest[:300]]))


def _failure(condition: sp.Rel, relation: sp.Rel, evaluate: Exact, bound: dict[str, int]) -> str:
    left, right = (to_float(evaluate(side)) for side in relation.args)
    digits = 6 if f"{left:.6g}" != f"{right:.6g}" or left == right else 17
    symbols = sorted(parameters_of(condition), key=str)
    numbers = [
        f"{each} = {to_float(evaluate(each)):.{digits}g}"
        for each in symbols
        if each.name != "j" or bound or not condition.has(Indexed)
    ]
    return f"The condition {text(condition)} fails: {left:.{digits}g} {condition.rel_op} {right:.{digits}g} is false, with {', '.join(numbers)}."


def require_minimisers(instance: Instance) -> None:
    problem = instance.problem
    for scope in instance.plan.scopes:
        for body in (each.body for each in scope.quantities):
            if body.has(op.w_star):
                require_minimiser(problem, problem.p, "w_star")
            if body.has(op.w_S) or (body.has(op.w_ref) and op.w_ref.name not in instance.points):
                one_sample = (
                    instance.sample is not None
                    and scope.given_sample
                    and not any(each.has(op.w_S) for each in body.atoms(op.neighbour))
                )
                require_minimiser(
                    problem,
                    np.bincount(instance.sample, minlength=problem.size) / instance.n if one_sample else None,
                    "w_S",
                )


def require_inside_box(instance: Instance, hull: Any) -> None:
    """`hull` holds the lowest and the highest value that each coordinate takes: exact numbers, or floats."""
    assert instance.problem.box is not None
    points = [[*map(rational, each)] for name, each in instance.points.items() if name != op.w_ref.name]
    for at, (low, high) in enumerate(zip(*instance.problem.box, strict=True)):
        for value in (each[at] for each in (*hull, *points)):
            if isinstance(value, float):
                outside = max(low - value, value - high) > 1e-9 * max(-low, high)
            else:
                outside = compare(value, rational(low)) < 0 or compare(value, rational(high)) > 0
            if outside:
                where = f"coordinate {at + 1} reaches {float(value):.6g}, outside [{brief(low)}, {brief(high)}]"
                raise ConditionError(f"A run leaves the box: {where}.")
