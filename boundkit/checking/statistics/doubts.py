"""What can overturn a sampled verdict: a run outside the box, and rounding that the runs magnify."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from boundkit.binding.conditions import require_inside_box
from boundkit.binding.instance import Instance
from boundkit.checking.statistics.sampling import Judgement
from boundkit.problems.problem import Problem

_NUDGE = 2.0**-46  # of the start, relative to the size of the problem
_RUNS = 256  # that are repeated from the nudged start


def recheck_for_rounding(
    instance: Instance, judged: Judgement, sample: Callable[[Instance, int], Judgement]
) -> Judgement:
    """The judgement, or "inconclusive" if rounding may have decided it. `sample` must repeat its random choices."""
    if instance.boxed:
        require_inside_box(instance, judged.hull)
        if judged.verdict == "violated":
            reason = "The runs break the claim, but only an exact check can tell that no run leaves the box."
            return replace(judged, verdict="inconclusive", reason=reason)
    if judged.verdict == "violated" or (judged.verdict == "holds" and judged.runs == 1):
        runs = min(judged.runs, _RUNS)
        plain = judged if runs == judged.runs else sample(instance, runs)
        nudged = sample(replace(instance, problem=_nudged(instance.problem)), runs)
        if not abs(nudged.gap - plain.gap) <= abs(judged.gap) / 4:
            reason = "The runs magnify rounding: a change in the last digits of the start moves the sides."
            return replace(judged, verdict="inconclusive", reason=reason, tie=True)
    return judged


def _nudged(problem: Problem) -> Problem:
    curvatures, losses = problem.magnitudes
    distance = np.sqrt(losses.max() / curvatures.max()) if curvatures.any() else 0

    return problem.replace(
        start=problem.start + _NUDGE * (abs(problem.start).max() + distance) * np.cos(np.arange(problem.d))
    )
