"""Turns a candidate into a witness with exact numbers, and checks it: exactly, or on runs that the search never saw."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from boundkit.arithmetic.exact import Undecided
from boundkit.binding.instance import Instance
from boundkit.binding.setting import Setting
from boundkit.checking.check import result_of
from boundkit.checking.decide import Policy, decide
from boundkit.engines.sampled.observing import effort, observe
from boundkit.errors import ConditionError, LimitError, NotExact, StepError
from boundkit.search.falsify.scoring import corners
from boundkit.search.space.candidates import Candidate, Space
from boundkit.search.space.scales import short
from boundkit.search.space.settings import Hull, exact_hull, exact_setting
from boundkit.witnesses.witness import Witness

_SAMPLING_PER_UNIT = 5_000  # multiplications that take about as long as one unit of exact work
PROBING_RUNS, _MOST_RUNS = 256, 1 << 16


def confirm(space: Space, candidate: Candidate, work: float, seed: int | None) -> Witness | None:
    """The witness with its result, or None if it has no exact values or box. Without a `seed` it samples nothing.

    `work` is in units of exact work.
    """

    def policy(instance: Instance) -> Policy:
        one_run = max(sum(effort(instance, scope).work for scope in instance.plan.scopes), 1)
        runs = 2 ** int(math.log2(min(max(work * _SAMPLING_PER_UNIT / one_run, 1), _MOST_RUNS)))
        return Policy(work, 0) if seed is None else Policy(work, runs, seed=seed)

    return _witness(space, candidate, partial(exact_hull, work=work), policy)


def probe(space: Space, candidate: Candidate, seed: int) -> Witness | None:
    """The same for what is too large to confirm: on some fresh runs, and on a wide box around such runs."""
    return _witness(space, candidate, _sampled_hull, lambda _: Policy(runs=PROBING_RUNS, seed=seed))


def _witness(space: Space, candidate: Candidate, hull: Hull, policy: Callable[[Instance], Policy]) -> Witness | None:
    try:
        setting, instance = exact_setting(space, space.families.problem(*candidate), candidate.numbers, hull)
        outcome = decide(setting, instance, chosen := policy(instance))
    except (ConditionError, LimitError, NotExact, StepError, Undecided):
        return None
    return Witness.of(space.theorem, setting.problem, result_of(setting, outcome, 0 if outcome.exact else chosen.seed))


def refutes(witness: Witness | None) -> bool:
    """What is not random refutes only when it is exact."""
    return witness is not None and witness.result.verdict == "violated" and witness.result.runs != 1


def casts_doubt(witness: Witness) -> bool:
    """Whether the sides lie clearly the wrong way round, which may fall short of a refutation."""
    lhs, rhs = witness.result.lhs, witness.result.rhs
    return lhs.low - rhs.high > 1e-6 * abs(lhs.low)


def _sampled_hull(setting: Setting, instance: Instance) -> list[list[Fraction]]:
    lower, upper = corners([observe(instance, each, PROBING_RUNS, (0,), True) for each in instance.plan.scopes])
    return [[*map(short, corner + side * (upper - lower) / 8)] for corner, side in ((lower, -1), (upper, 1))]
