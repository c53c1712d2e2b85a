"""Random instances of a theorem: a problem, parameters, samples and points, to all of which it applies."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import cycle, islice
from typing import Any

import sympy as sp
from hypothesis import reject
from hypothesis import strategies as st

from boundkit.arithmetic.exact import Undecided
from boundkit.binding.instance import Instance
from boundkit.binding.setting import Setting
from boundkit.errors import ConditionError, InputError, LimitError
from boundkit.notation import operators as op
from boundkit.notation.parameters import d
from boundkit.problems.losses.kinds import Loss
from boundkit.problems.problem import Problem
from boundkit.search.space.hull import exact_hull
from boundkit.search.space.strategies_losses import among
from boundkit.search.space.strategies_problems import DIMENSIONS, POSITIONS, problems_for, vectors
from boundkit.search.space.strategies_values import Wish, candidates, wishes
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem

EXACT_WORK = 10_000  # for one instance
_LONGEST_RUN = 4_096  # steps
_WIDEST = 64  # columns, where the conditions rule out fewer
_BOXES = 4  # that are tried, where the conditions depend on the box


def instances(
    theorem: Theorem | str,
    *,
    loss: Loss | st.SearchStrategy[Loss] | None = None,
    problems: st.SearchStrategy[Problem] | None = None,
) -> st.SearchStrategy[dict[str, Any]]:
    """Arguments for `check(theorem, **instance)` that meet the theorem's assumptions and conditions.

    `loss` is one loss or a strategy for losses. `problems` is a strategy that takes the place of the built-in problems.
    """
    statement = catalogue.theorem(theorem)
    if statement.claim is None:
        raise InputError(f"{statement.id} is for display only: it has no explicit constants to check.")
    if problems is None:
        minimised = any(each.has(op.w_S, op.w_star) for each in (statement.claim, *statement.where))
        fewest = 2 if statement.claim.has(op.neighbour) else 1  # with one example, the neighbour is the same run
        problems = problems_for(statement.assumes, loss, _dimensions(statement), minimised, fewest)
    elif loss is not None or not isinstance(problems, st.SearchStrategy):
        raise InputError("`problems` is a strategy for whole problems, such as st.just(problem), and takes no `loss`.")

    @st.composite
    def instance(draw: st.DrawFn) -> dict[str, Any]:  # with no arguments, for Hypothesis prints them in each error
        return _instance(draw, statement, draw(problems))

    return instance()


def _dimensions(theorem: Theorem) -> list[int]:
    about_d = [each for each in theorem.where if each.free_symbols == {d} and not each.has(op.Measurement)]
    allowed = (size for size in range(1, _WIDEST + 1) if all(each.subs(d, size) is sp.true for each in about_d))
    return list(islice(allowed, len(DIMENSIONS))) or list(DIMENSIONS)


def _instance(draw: st.DrawFn, theorem: Theorem, problem: Problem) -> dict[str, Any]:
    if not isinstance(problem, Problem):
        raise InputError(f"`problems` must give a bk.Problem, not {type(problem).__name__}.")
    boxed = problem.box is not None and any(each.on_box for each in theorem.assumes)
    # Only an exact check can tell that no run leaves a box, or confirm a worst case.
    wish = draw(wishes(theorem, small=boxed or theorem.claim.has(op.worst)))
    points = {
        point.name: draw(vectors(POSITIONS, problem.d, max(problem.d, *DIMENSIONS)))
        for point in op.FREE_POINTS
        if theorem.claim.has(point) and (point != op.w_ref or draw(among("1 0")) or not _has_minimisers(problem))
    }
    rows = st.lists(st.integers(0, problem.size - 1), min_size=1, max_size=6)
    try:
        setting, instance = _first_valid(theorem, problem, wish, points)
        patterns = [
            None if needed is None else [(row + shift) % problem.size for row in draw(rows)]
            for shift, needed in enumerate((instance.sample, instance.ghost))  # the simplest S′ differs from S
        ]
        if boxed:
            setting, instance = _fitted_box(theorem, problem, wish, points, patterns)
    except (ConditionError, LimitError, Undecided):
        reject()
    sample, ghost = _samples(patterns, instance.n)
    return {"problem": setting.problem, "at": _at(setting), "sample": sample, "ghost": ghost}


def _has_minimisers(problem: Problem) -> bool:
    return problem.constants.convex and bool(problem.ridge or all(each.profile.attains for each in problem.losses))


def _at(setting: Setting) -> dict[str, Any]:
    """Without what the statement itself defines."""
    defined = {symbol.name for symbol in setting.theorem.definitions}
    return {name: value for name, value in setting.reported().items() if name not in defined}


def _samples(patterns: Sequence[list[int] | None], n: int) -> list[list[int] | None]:
    return [None if each is None else list(islice(cycle(each), n)) for each in patterns]


def _first_valid(theorem: Theorem, problem: Problem, wish: Wish, points: Mapping[str, Any]) -> tuple[Setting, Instance]:
    """The first candidate that passes the same exact test as in `check`."""
    for at in candidates(theorem, problem, wish):
        try:
            setting = Setting(theorem, problem, {**at, **points}, None, None)
        except InputError:  # a sequence, for a theorem that takes one step size
            continue
        try:
            instance = setting.instance(0)
        except ConditionError:
            continue
        if all(instance.horizon(scope) <= _LONGEST_RUN for scope in instance.plan.scopes):
            return setting, instance
    raise ConditionError("No parameters near the wish meet the conditions.")


def _fitted_box(
    theorem: Theorem, problem: Problem, wish: Wish, points: Mapping[str, Any], patterns: Sequence[list[int] | None]
) -> tuple[Setting, Instance]:
    """On a box that just holds every run. A new box has new constants, which may call for other parameters."""
    followed = None
    for _ in range(_BOXES):
        setting, instance = _first_valid(theorem, problem, wish, points)
        if _what_runs(setting) == followed:
            return setting, instance
        followed = _what_runs(setting)
        problem = problem.with_box(_hull(Setting(theorem, problem, _at(setting), *_samples(patterns, instance.n))))
    raise ConditionError("The runs outgrow each box.")


def _what_runs(setting: Setting) -> dict[str, Any]:
    """The values that can change the runs."""
    theorem = setting.theorem
    arguments = theorem.algorithm.arguments.values() if theorem.algorithm else ()
    idle = {
        symbol.name
        for symbol in theorem.constants
        if not any(each.has(symbol) for each in (*arguments, *theorem.definitions.values()))
    }
    return {name: value for name, value in setting.values.items() if name not in idle}


def _hull(setting: Setting) -> tuple[list[Fraction], list[Fraction]]:
    """The corners of a box that holds every run and free point, in quarters, and has some width."""
    lower, upper = exact_hull(setting, EXACT_WORK)
    quarters = [(math.floor(4 * low), math.ceil(4 * high)) for low, high in zip(lower, upper, strict=True)]
    return [Fraction(low, 4) for low, _ in quarters], [Fraction(max(high, low + 1), 4) for low, high in quarters]
