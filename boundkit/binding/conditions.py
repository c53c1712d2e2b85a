"""Tests a theorem's assumptions and conditions exactly. What fails raises `ConditionError`, with the numbers."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterator
from typing import Any

import numpy as np
import sympy as sp
from flint import arb, fmpq

from boundkit import limits
from boundkit.arithmetic.exact import Exact, Undecided, compare, rational, to_float
from boundkit.arithmetic.floats import Allowances, Floats
from boundkit.binding.instance import Instance
from boundkit.binding.region import region_of
from boundkit.checking.result import brief
from boundkit.engines.exact.measuring import Measuring
from boundkit.errors import ConditionError, InputError
from boundkit.methods.legacy.algorithm import Example
from boundkit.notation import operators as op
from boundkit.notation.evaluator import free_names
from boundkit.notation.parameters import Indexed, parameters_of
from boundkit.notation.parsing import read_value
from boundkit.notation.printing import text
from boundkit.problems.minimisers.finding import require_minimiser
from boundkit.problems.problem import Problem
from boundkit.statements.assumptions import Constant
from boundkit.statements.theorem import Theorem

_SMALL = 3_000  # entries of a problem whose risks are taken in fractions
_BLOCK, _TIGHTEST = 1 << 20, 300  # steps that floats look at together, and how many of them are then tested exactly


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
            from boundkit.engines.sampled.observing import observe

            found = observe(instance, instance.plan.scopes[0], 1, (0,))
            values[symbol.name] = arb(found.values[0, 0], found.errors[0, 0])
    return values


def _about(measurement: sp.Expr) -> Theorem:
    return Theorem("measurement", claim=sp.Le(measurement, 0, evaluate=False))


def require_conditions(instance: Instance, values: dict[str, Any], defined: Container[str]) -> None:
    """`values` are the instance's own, exactly. A condition on eta[j] is about every step up to t or the run's last.

    The equations that gave the `defined` parameters their values hold by construction.
    """
    theorem, floats = instance.theorem, instance.values
    for name, parameter in theorem.parameters.items():
        if parameter.is_integer and not (isinstance(values[name], fmpq) and values[name].q == 1):
            raise ConditionError(f"{name} must be a whole number, and is {floats[name]}.")
    sequences = {name for name, value in floats.items() if isinstance(value, list | sp.Basic)}
    met = [(symbol, formula) for symbol, formula in theorem.definitions.items() if symbol.name in defined]
    to_test = [each for each in theorem.conditions if not (isinstance(each, sp.Eq) and each.args in met)]
    relations = {each: region_of(theorem).named(each, sequences) for each in to_test}
    per_step = [each for each in relations if "j" not in theorem.parameters and _per_step(relations[each], sequences)]
    for condition, relation in relations.items():
        if condition not in per_step:
            _require(condition, relation, _evaluator(relation, values, floats))
    last = max(_steps_of_run(instance), int(floats.get("t", 1)))
    for condition in per_step:
        for step in _tightest_steps(relations[condition], floats, last):
            _require(condition, relations[condition], Exact({**values, "j": step}))


def _steps_of_run(instance: Instance) -> int:
    """Raises if there is no such run."""
    algorithm, scopes = instance.algorithm, instance.plan.scopes
    if algorithm.sees == "counts" and Example() in algorithm.draws(instance.sizes, 0):
        raise InputError(f'{type(algorithm).__name__} draws examples, so it sees more than "counts": write "rows".')
    for scope in scopes:
        instance.replaced(scope)
    steps = max(map(instance.horizon, scopes), default=0)
    limits.require("The number of steps", steps, limits.STEPS)
    return steps


def _per_step(relation: sp.Basic, sequences: Collection[str]) -> bool:
    """Whether it mentions j, or a sequence without an index."""
    bare = relation.replace(Indexed, lambda _, at: sp.Dummy() * at)
    return not free_names(bare).isdisjoint({"j", *sequences})


def _evaluator(relation: sp.Basic, values: dict[str, Any], floats: dict[str, Any]) -> Exact | Floats:
    """A long sum of steps takes too long in fractions, and floats can tell unless it is close."""
    if relation.has(Indexed) and relation.has(*op.RANGED):
        with np.errstate(all="ignore"):
            gap = Allowances(floats)(relation.lhs) - Allowances(floats)(relation.rhs)
        if np.all(abs(gap.value) > 8 * gap.error):
            return Floats(floats)
    return Exact(values)


def _tightest_steps(relation: sp.Rel, floats: dict[str, Any], last: int) -> Iterator[int]:
    """The steps at which floats leave the least room. `eta[j + 1]` ends one step early."""
    indices = [each.args[1] for each in relation.atoms(Indexed) if "j" in free_names(each)]
    shifts = [0] if relation.has(*op.RANGED) else [0, *map(Floats({**floats, "j": 0}).whole, indices)]
    end = last - max(shifts) + 1
    for first in range(1 - min(shifts), end, _BLOCK):
        steps = np.arange(first, min(first + _BLOCK, end))
        with np.errstate(all="ignore"):
            left, right = map(Floats({**floats, "j": steps}), relation.args)
            gap = np.broadcast_to(left - right, steps.shape)
        room = {"<": -gap, ">": gap, "=": -abs(gap), "!": abs(gap)}[relation.rel_op[0]]
        yield from np.sort(steps[np.argsort(np.nan_to_num(room, nan=-np.inf), kind="stable")[:_TIGHTEST]]).tolist()


def _require(condition: sp.Rel, relation: sp.Basic, evaluate: Exact | Floats) -> None:
    def number(formula: sp.Expr) -> float:
        value = evaluate.at({"j": 1, **evaluate.values}, formula)  # a sequence shows its first step
        return to_float(value) if isinstance(value, fmpq) else float(value)

    try:
        if evaluate(relation):
            return
    except (Undecided, ZeroDivisionError):
        raise ConditionError(f"The condition {text(condition)} has no certain value here.") from None
    left, right = map(number, relation.args)
    digits = 6 if f"{left:.6g}" != f"{right:.6g}" or left == right else 17
    symbols = sorted((each for each in parameters_of(condition) if each.name in evaluate.values), key=str)
    numbers = ", ".join(f"{each} = {number(each):.{digits}g}" for each in symbols)
    comparison = f"{left:.{digits}g} {condition.rel_op} {right:.{digits}g}"
    raise ConditionError(f"The condition {text(condition)} fails: {comparison} is false, with {numbers}.")


def require_minimisers(instance: Instance) -> None:
    problem = instance.problem
    for quantity in instance.plan.quantities:
        body = quantity.body if op.w_ref.name in instance.points else quantity.body.subs(op.w_ref, op.w_S)
        if body.has(op.w_star):
            require_minimiser(problem, problem.p, "w_star")
        if not body.has(op.w_S):
            continue
        if (
            instance.sample is None
            or not quantity.given_sample
            or any(each.has(op.w_S) for each in body.atoms(op.neighbour))
        ):
            require_minimiser(problem, None, "w_S")
        else:
            require_minimiser(problem, np.bincount(instance.sample, minlength=problem.size) / instance.n, "w_S")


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
