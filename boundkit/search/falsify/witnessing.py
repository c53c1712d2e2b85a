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
from boundkit.errors import ConditionError, InputError, LimitError, NotExact, StepError
from boundkit.search.falsify.scoring import corners, is_settled, largest_values
from boundkit.search.space.candidates import Candidate, Space
from boundkit.search.space.settings import Hull, exact_hull, exact_setting
from boundkit.witnesses.witness import Witness

_SAMPLING_PER_UNIT = 3_000  # multiplications for each unit of exact work that is allowed
_RUNS_TO_REFUTE, _BOXED_RUNS, _MOST_RUNS = 128, 256, 1 << 16


def confirm(space: Space, candidate: Candidate, work: float, seed: int | None) -> Witness | None:
    """The witness with its result, or None if it has no exact values or box. Without a `seed` it samples nothing.

    `work` is in units of exact work.
    """

    def hull(setting: Setting, instance: Instance) -> list[list[Fraction]]:
        long = is_settled(instance) and instance.last_step > 100  # one exact run is dear enough
        return _sampled_hull(instance, 1, 1e-6) if long else exact_hull(setting, instance, work)

    return _witness(space, candidate, hull, partial(_policy, work=work, seed=seed))


def probe(space: Space, candidate: Candidate, work: float, seed: int) -> Witness | None:
    """The same by sampling alone, with at most so many multiplications. A box is a wide one around some runs."""

    def runs(instance: Instance) -> int:
        if (most := min(work / _one_run(instance), _BOXED_RUNS if instance.boxed else _MOST_RUNS)) < 1:
            raise LimitError("No time is left for one run.")
        return 1 << int(math.log2(most))

    def hull(setting: Setting, instance: Instance) -> list[list[Fraction]]:
        return _sampled_hull(instance, runs(instance), 1 / 8)

    return _witness(space, candidate, hull, lambda instance: Policy(runs=runs(instance), seed=seed))


def as_given(space: Space, work: float, seed: int) -> Witness | None:
    """The user's own witness under this theorem, unless that does not apply to it, or it lies outside the ranges."""
    assert space.origin is not None
    origin = space.origin
    samples = [*[origin.sample, origin.ghost][: len(space.samples.given)], None, None][:2]
    try:
        setting = Setting(space.theorem, origin.problem, origin.at, *samples)
        values = {**largest_values(instance := setting.instance(seed)), "d": origin.problem.d}
    except InputError:
        return None
    if not all(name in values and each.holds(values[name]) for name, each in space.ranges.items()):
        return None
    return _decided(setting, instance, _policy(instance, work, seed))


def _policy(instance: Instance, work: float, seed: int | None) -> Policy:
    if seed is None:
        return Policy(work, 0)
    runs = work * _SAMPLING_PER_UNIT / _one_run(instance)
    runs = max(runs, min(20 * runs, _RUNS_TO_REFUTE), 1)
    return Policy(work, 2 ** int(math.log2(min(runs, _MOST_RUNS))), seed=seed)


def _one_run(instance: Instance) -> int:
    return max(sum(effort(instance, scope).work for scope in instance.plan.scopes), 1)


def _witness(space: Space, candidate: Candidate, hull: Hull, policy: Callable[[Instance], Policy]) -> Witness | None:
    try:
        setting, instance = exact_setting(space, space.problem(candidate), candidate.numbers, hull)
        return _decided(setting, instance, policy(instance))
    except (ConditionError, LimitError, NotExact, StepError, Undecided):
        return None


def _decided(setting: Setting, instance: Instance, policy: Policy) -> Witness:
    outcome = decide(setting, instance, policy)
    return Witness.of(
        setting.theorem, setting.problem, result_of(setting, outcome, 0 if outcome.exact else policy.seed)
    )


def _sampled_hull(instance: Instance, runs: int, room: float) -> list[list[Fraction]]:
    lower, upper = corners([observe(instance, each, runs, (0,), True) for each in instance.plan.scopes])
    spare = room * (upper - lower)
    return [[*map(_near, corner, corner + side * spare)] for corner, side in ((lower, -1), (upper, 1))]


def _near(value: float, widened: float) -> Fraction:
    """A corner that is a short fraction, as a start or a constraint is, needs no room."""
    simple = Fraction(value).limit_denominator(100)
    return simple if float(simple) == value else Fraction(widened)
