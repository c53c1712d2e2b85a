"""Values for the parameters that a check leaves open: usual ones, moved inside the conditions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import sympy as sp

from boundkit.arithmetic.exact import to_float
from boundkit.binding.conditions import measured
from boundkit.binding.region import region_of
from boundkit.binding.values import is_sequence
from boundkit.notation.parameters import j
from boundkit.notation.parsing import read_value
from boundkit.problems.problem import Problem
from boundkit.statements.theorem import Theorem


def choose(
    names: Sequence[str], given: Mapping[str, Any], theorem: Theorem, problem: Problem
) -> tuple[dict[str, sp.Expr], bool]:
    """The values, and whether they were found to meet the conditions."""
    fixed: dict[str, Any] = {"d": problem.d}
    fixed |= {name: to_float(value) for name, value in measured(theorem, problem).items()}
    for name, value in given.items():
        if is_sequence(value, theorem):  # its largest step, or its first, stands for it
            value = max(value) if isinstance(value, tuple) else value.subs(j, 1)
        fixed[name] = float(value) if value.is_number else value
    wanted = {name: _usual(name, fixed, theorem, problem) for name in names}
    try:
        found = region_of(theorem).nearest(fixed, wanted, short=True)
    except RecursionError:  # formulas that refer to each other, which are reported when they are evaluated
        found = None
    return {name: read_value(float(f"{value:.12g}")) for name, value in (found or wanted).items()}, found is not None


def _usual(name: str, fixed: Mapping[str, Any], theorem: Theorem, problem: Problem) -> float:
    parameter, algorithm = theorem.parameters[name], theorem.algorithm
    numbers = {name: value for name, value in fixed.items() if isinstance(value, float)}
    n = numbers.get("n", min(max(problem.size, 4), 1_000))
    usual = {"n": n, "delta": 0.1, **dict.fromkeys("ijkl", 1), **(algorithm.typical(n) if algorithm else {})}
    usual["p"] = 1 / max(numbers.get("t", usual.get("t", 1)), 1)
    if name in usual:
        return float(usual[name])
    ends = [float(limit) for _, limit in parameter.limits if limit.is_number]
    if parameter.is_integer:
        return max([*ends[:1], 2])
    if len(ends) == 2:
        return sum(ends) / 2
    if algorithm is not None and algorithm.step_size.has(parameter):
        return float(f"{1 / (4 * float(problem.constants.smoothness or 1)):.2g}")
    return 1.0
