"""Tests a theorem's assumptions and conditions exactly. What fails raises `ConditionError`, with the numbers."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from functools import lru_cache

import numpy as np
import sympy as sp
from flint import fmpq

from boundkit import limits
from boundkit.arithmetic.arrays import ExactArray
from boundkit.arithmetic.exact import Number, compare, rational
from boundkit.arithmetic.floats import Floats
from boundkit.binding.constants import subject, valid_ranges
from boundkit.binding.instance import Instance
from boundkit.binding.region import region_of
from boundkit.binding.relations import failure, require_few_terms
from boundkit.errors import ConditionError
from boundkit.notation import operators as op
from boundkit.notation.evaluator import Values, free_names
from boundkit.notation.parameters import Indexed
from boundkit.notation.printing import text
from boundkit.notation.printing.numbers import brief
from boundkit.problems.minimisers.existence import require_minimiser


def require_conditions(instance: Instance, values: Values, defined: Container[str], listed: int) -> None:
    """`values` are the instance's own, exactly. A condition on eta[j] is about every step up to t or the run's last.

    It is about the first `listed` steps in any case. The equations that gave the `defined` parameters their values
    hold by construction.
    """
    theorem, floats = instance.theorem, instance.values
    for assumption, valid in valid_ranges(theorem, instance.problem, instance.sample, instance.n):
        if failed := failure(valid, values):
            raise ConditionError(
                f"{failed.at[0]} is not valid here. For {subject(assumption)} to be {assumption.describe()}, "
                f"{valid.lhs} must be at {'least' if assumption.larger_is_valid else 'most'} {brief(valid.rhs)}."
            )
    for name, parameter in theorem.parameters.items():
        if parameter.is_integer and not (isinstance(value := values[name], fmpq) and value.q == 1):
            raise ConditionError(f"{name} must be a whole number, and is {floats[name]}.")
    sequences = {name for name, value in floats.items() if isinstance(value, list | sp.Basic)}
    met = [(symbol, formula) for symbol, formula in theorem.definitions.items() if symbol.name in defined]
    to_test = [each for each in theorem.conditions if not (isinstance(each, sp.Eq) and each.args in met)]
    relations = {each: region_of(theorem).named(each, sequences) for each in to_test}
    per_step = [each for each in relations if "j" not in theorem.parameters and _per_step(relations[each], sequences)]

    def require(condition: sp.Rel, steps: range | None = None) -> None:
        if failed := failure(relations[condition], values, steps):
            comparison = f"{failed.left} {condition.rel_op} {failed.right} is false"
            numbers = f", with {', '.join(failed.at)}" * bool(failed.at)
            raise ConditionError(f"The condition {text(condition)} fails: {comparison}{numbers}.")

    for condition in (each for each in relations if each not in per_step):
        require(condition)
    last = max(_steps_of_run(instance), instance.size("t"), listed)
    for condition in per_step:  # one on `eta[j + 1]` ends a step early
        indices = [each.args[1] for each in relations[condition].atoms(Indexed) if "j" in free_names(each)]
        shifts = [0] if condition.has(*op.RANGED) else [0, *map(Floats({**floats, "j": 0}).whole, indices)]
        require(condition, range(1 - min(shifts), last - max(shifts) + 1))


def _steps_of_run(instance: Instance) -> int:
    """Raises if there is no such run."""
    scopes = instance.plan.scopes
    _ = instance.procedure.first_draws  # raises for a chance or a batch size that makes no sense
    for scope in scopes:
        instance.replaced(scope)
    steps = max(map(instance.horizon, scopes), default=0)
    limits.require("The number of steps", steps, limits.STEPS)
    plan = instance.plan
    require_few_terms(sp.Tuple(plan.lhs, plan.rhs, *(each.body for each in plan.quantities)), instance.values, steps)
    return steps


def _per_step(relation: sp.Basic, sequences: Iterable[str]) -> bool:
    """Whether it mentions j, or a sequence without an index."""
    bare = relation.replace(Indexed, lambda _, at: sp.Dummy() * at)
    return not free_names(bare).isdisjoint({"j", *sequences})


def require_minimisers(instance: Instance) -> None:
    problem, sample = instance.problem, instance.sample
    for quantity in instance.plan.quantities:
        of_population, of_sample, of_neighbour = _minimisers_in(quantity.body, op.w_ref.name in instance.points)
        if of_population:
            require_minimiser(problem, problem.p, "w_star")
        if of_sample and (sample is None or not quantity.given_sample or of_neighbour):
            require_minimiser(problem, None, "w_S")
        elif of_sample and sample is not None:
            require_minimiser(problem, np.bincount(sample, minlength=problem.size) / instance.n, "w_S")


@lru_cache(maxsize=1024)
def _minimisers_in(body: sp.Basic, reference_is_given: bool) -> tuple[bool, bool, bool]:
    """Whether it needs w*, w_S, and the neighbour's w_S."""
    body = body if reference_is_given else body.subs(op.w_ref, op.w_S)
    return body.has(op.w_star), body.has(op.w_S), any(each.has(op.w_S) for each in body.atoms(op.neighbour))


def require_inside_box(instance: Instance, hull: Iterable[Sequence[Number | float] | ExactArray]) -> None:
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
                raise ConditionError(f"A run leaves the box, or a point of the claim lies outside it: {where}.")
