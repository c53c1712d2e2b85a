"""What the runs cannot tell by themselves: whether they are enough, and whether rounding steered them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np
import sympy as sp

from boundkit.arithmetic.arrays import FloatArray
from boundkit.binding.instance import Instance
from boundkit.binding.plan import Scope
from boundkit.engines.sampled.nudging import Midway, Nudged
from boundkit.engines.sampled.observing import Observations
from boundkit.engines.sampled.planting import coordinate_slots
from boundkit.engines.sampled.rarity import rare_coordinates, rare_rows, row_chances
from boundkit.engines.sampled.trace import TraceMaker
from boundkit.methods.draws import Chance, Uniform
from boundkit.methods.method import is_built_in
from boundkit.notation.operators import Measurement

FEWEST_RUNS = 8
_MEETINGS = 8  # how often the runs should meet the rarest choice, on average
_MARGIN = 4  # rounding may move a number by this many times what a nudge does


def fewest_runs(instance: Instance, scope: Scope, flat: bool = False) -> int:
    """How many runs it takes to meet the choices that are not planted. If the runs are `flat`, any may matter."""
    steps, draws = instance.horizon(scope), instance.procedure.first_draws
    sizes = {slot: float(draw.size) for slot, draw in enumerate(draws) if isinstance(draw, Uniform) and steps}
    if not sizes:
        return FEWEST_RUNS
    odds = [size / steps for size in sizes.values()]
    # Nothing is known of what the other draws mean. They may pick examples, as a permutation does.
    if others := sizes.keys() - coordinate_slots(instance, instance.procedure.draws(np.arange(2))):
        rows = rare_rows(instance.problem, row_chances(instance, scope))
        if rows and rows.decisive_chance:
            odds.append(min(1 / rows.decisive_chance, 6 * instance.n))  # about one sample in 6 has it planted
        odds += [sizes[slot] for slot in others if flat]
    return max(int(_MEETINGS * max(odds)), FEWEST_RUNS)


def rare_events_decide(instance: Instance, scope: Scope) -> bool:
    """Whether a few rows or coordinates outweigh all the others, or a coin hardly ever falls on one side."""
    draws = instance.procedure.first_draws
    found = [rare_rows(instance.problem, row_chances(instance, scope))]
    found += [rare_coordinates(instance.problem)] if Uniform(instance.problem.d) in draws else []
    coins = (draw.one_in for draw in draws if isinstance(draw, Chance))
    return any(each.decisive_chance for each in found if each) or any(10 < each < math.inf for each in coins)


@lru_cache(maxsize=1024)
def is_clipped(body: sp.Basic) -> bool:
    """Whether it can be constant on all usual runs, however much they differ."""
    return any(
        each.has(Measurement) for each in body.atoms(sp.Piecewise, sp.Max, sp.Min, sp.sign, sp.floor, sp.ceiling)
    )


def is_jumpy(instance: Instance) -> bool:
    """Whether a gradient may jump, or change at any rate."""
    return any(loss.profile.steepest == math.inf for loss in instance.problem.losses)


def may_magnify(instance: Instance, observed: Observations) -> bool:
    """Whether the runs may be other than short gradient steps on a smooth convex loss, which never magnify an error."""
    problem = instance.problem
    convex = all(loss.profile.curvature[0] >= 0 for loss in problem.losses)
    short = observed.largest_step * problem.magnitudes[0].max() <= 1 + 1e-9
    return not (is_built_in(instance.algorithm) and convex and short) or is_jumpy(instance)


def nudges(ways: Sequence[int]) -> list[TraceMaker]:
    """Each way is tried by itself, and against its opposite."""
    return [partial(kind, way=way) for way in ways for kind in (Nudged, Midway)]


def magnified_rounding(scope: Scope, plain: Observations, nudged: Sequence[Observations]) -> FloatArray:
    """For each quantity, how far rounding may move it, by what nudges did to runs with the same choices."""
    shares, worst = plain.weights / plain.weights.sum(), [each.kind == "worst" for each in scope.quantities]
    with np.errstate(all="ignore"):
        changes = np.array([each.values for each in nudged]) - plain.values
        means = changes @ shares
        noise = np.hypot.reduce(shares * (changes - means[..., None]), axis=-1, initial=0)
        moved = np.where(worst, abs(changes).max(axis=-1), abs(means) + noise).max(axis=0)
        return np.nan_to_num(_MARGIN * moved, nan=math.inf, posinf=math.inf)
