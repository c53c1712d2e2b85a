"""Turns a candidate into a witness with exact numbers, and checks it: exactly, or on runs that the search never saw."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from boundkit.arithmetic.exact import Undecided
from boundkit.binding.constants import derived_constants
from boundkit.binding.instance import Instance
from boundkit.binding.region import region_of
from boundkit.binding.setting import Setting
from boundkit.checking.check import check, result_of
from boundkit.checking.decide import Policy, Unanswered, decide
from boundkit.checking.result import Result
from boundkit.engines.sampled.observing import effort
from boundkit.errors import ConditionError, InputError
from boundkit.notation.parsing import read_value
from boundkit.problems.problem import Problem
from boundkit.search.space.candidates import Candidate, Space
from boundkit.search.space.hull import exact_hull
from boundkit.witnesses.witness import Witness

_SAMPLING_PER_UNIT = 5_000  # multiplications that take about as long as one unit of exact work
_FEWEST_RUNS, _MOST_RUNS = 256, 1 << 16


def confirm(space: Space, candidate: Candidate, allowed: float, seed: int) -> Witness | None:
    """A witness whose result is "holds" or "violated", or None. `allowed` is in units of exact work."""
    try:
        rough = space.instance(candidate)
        problem = rough.problem
        if space.needs_box(problem):
            problem = problem.with_box(_smallest_box(space, candidate, rough, allowed))
        setting, instance = _exact_setting(space, problem, candidate, rough)
    except (InputError, Undecided, TypeError):  # the last: an algorithm that runs on floats alone has no exact box
        return None
    outcome = decide(setting, instance, Policy(allowed, runs=0))
    if isinstance(outcome, Unanswered):
        return _sampled(setting, instance, allowed, seed)
    return _if_decided(setting, result_of(setting, outcome, 0))


def _sampled(setting: Setting, instance: Instance, allowed: float, seed: int) -> Witness | None:
    scopes = instance.plan.scopes
    settled = all(instance.settled(each, scope) for scope in scopes for each in scope.quantities)
    affordable = allowed * _SAMPLING_PER_UNIT // max(sum(effort(instance, scope).work for scope in scopes), 1)
    if not settled and affordable < _FEWEST_RUNS:
        return None
    runs = 1 if settled else 2 ** int(math.log2(min(affordable, _MOST_RUNS)))
    where = setting.problem, setting.reported(), setting.sample, setting.ghost
    result = check(setting.theorem, *where, exact=False, runs=runs, seed=seed, workers=1)
    # What is not random refutes only when it is exact.
    return None if settled and result.verdict == "violated" else _if_decided(setting, result)


def _if_decided(setting: Setting, result: Result) -> Witness | None:
    return Witness.of(setting.theorem, setting.problem, result) if result.verdict in ("holds", "violated") else None


def _exact_setting(space: Space, problem: Problem, candidate: Candidate, rough: Instance) -> tuple[Setting, Instance]:
    """The parameters as the shortest fractions that meet the conditions exactly."""
    theorem = space.theorem
    derived = derived_constants(theorem, problem)
    at = {name: value * read_value(space.slack(name, candidate.numbers)) for name, value in derived.items()}
    for rounding in _roundings():
        for name in region_of(theorem).free:
            value = rough.values[name]
            exactly: Any = int if theorem.parameters[name].is_integer else rounding
            at[name] = [*map(exactly, value)] if isinstance(value, list) else exactly(value)
        setting = Setting(theorem, problem, {**at, **rough.points}, rough.sample, rough.ghost)
        try:
            return setting, setting.instance(0)
        except ConditionError:
            continue
    raise ConditionError("No fractions near these parameters meet the conditions.")


def _roundings() -> Iterator[Callable[[float], Fraction]]:
    def toward(direction: Callable[[float], int], digits: int) -> Callable[[float], Fraction]:
        def rounded(value: float) -> Fraction:
            typed = Fraction(repr(value))
            unit = Fraction(10) ** (math.floor(math.log10(abs(value) or 1)) + 1 - digits)
            return direction(typed / unit) * unit  # type: ignore[arg-type]

        return rounded

    def simple(value: float) -> Fraction:
        """A value on a boundary such as 1/(2α) is a short fraction, up to rounding."""
        near = Fraction(value).limit_denominator(10_000)
        return near if math.isclose(near, value, rel_tol=1e-10) else toward(math.floor, 5)(value)

    yield simple
    for digits in (5, 9):
        yield from (toward(math.floor, digits), toward(math.ceil, digits))


def _smallest_box(space: Space, candidate: Candidate, rough: Instance, allowed: float) -> list[list[Any]]:
    """The exact hull of every run, rounded outward to short numbers."""
    wide = rough.problem.with_box((-1, 1))  # it only gives the constants some values
    low, high = exact_hull(_exact_setting(space, wide, candidate, rough)[0], allowed)
    unit = Fraction(10) ** (math.floor(math.log10(max(b - a for a, b in zip(low, high, strict=True)) or 1)) - 3)
    return [
        [each if each.denominator <= 100 else outward(each / unit) * unit for each in corner]
        for outward, corner in ((math.floor, low), (math.ceil, high))
    ]
