"""Turns a candidate into a witness with exact numbers, and checks it: exactly, or on runs that the search never saw."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial

import numpy as np

from boundkit.arithmetic.exact import Undecided
from boundkit.binding.instance import Instance
from boundkit.binding.setting import Setting
from boundkit.checking.check import result_of
from boundkit.checking.decide import Policy, decide
from boundkit.engines.sampled.observing import effort, observe
from boundkit.errors import ConditionError, LimitError, NotExact, StepError
from boundkit.search.space.candidates import Candidate, Space
from boundkit.search.space.scales import short
from boundkit.search.space.settings import exact_hull, exact_setting
from boundkit.witnesses.witness import Witness

_SAMPLING_PER_UNIT = 5_000  # multiplications that take about as long as one unit of exact work
_FEWEST_RUNS, _MOST_RUNS = 256, 1 << 16


def confirm(space: Space, candidate: Candidate, work: float, seed: int | None) -> Witness | None:
    """The witness with its result, or None if no exact values meet the conditions.

    `work` is in units of exact work. Without a `seed` it samples nothing.
    """
    try:
        problem = space.families.problem(*candidate)
        setting, instance = exact_setting(space, problem, candidate.numbers, partial(_hull, work=work))
        one_run = max(sum(effort(instance, scope).work for scope in instance.plan.scopes), 1)
        runs = 2 ** int(math.log2(min(max(work * _SAMPLING_PER_UNIT / one_run, _FEWEST_RUNS), _MOST_RUNS)))
        outcome = decide(setting, instance, Policy(work, 0 if seed is None else runs, seed=seed or 0))
    except (ConditionError, LimitError, StepError, Undecided):
        return None
    return Witness.of(space.theorem, setting.problem, result_of(setting, outcome, 0 if outcome.exact else seed or 0))


def refutes(witness: Witness | None) -> bool:
    """What is not random refutes only when it is exact."""
    return witness is not None and witness.result.verdict == "violated" and witness.result.runs != 1


def casts_doubt(witness: Witness) -> bool:
    """Whether the sides lie clearly the wrong way round, which may fall short of a refutation."""
    lhs, rhs = witness.result.lhs, witness.result.rhs
    return lhs.low - rhs.high > 1e-6 * abs(lhs.low)


def _hull(setting: Setting, instance: Instance, work: float) -> list[list[Fraction]]:
    """Where the runs are too many to enumerate, a wide box around some. No violation on it can be confirmed."""
    try:
        return exact_hull(setting, instance, work)
    except (LimitError, NotExact):
        hulls = [observe(instance, scope, _FEWEST_RUNS, (0,), True).hull for scope in instance.plan.scopes]
    seen = np.array(hulls).reshape(-1, instance.problem.d)
    if not np.isfinite(seen).all():
        raise ConditionError("The runs diverge.")
    return [[*map(short, corner + side * np.ptp(seen, axis=0) / 8)] for corner in seen for side in (-1, 1)]
