"""Random testing of a theorem: checks it on drawn instances, and shrinks the first that breaks it."""

from __future__ import annotations

import math
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import hypothesis
from hypothesis import strategies as st

from boundkit.checking.check import check, require_count, result_of
from boundkit.checking.exactly import decide
from boundkit.checking.result import Result
from boundkit.checking.setting import Setting
from boundkit.errors import ConditionError, InputError
from boundkit.problems.storage import problem_to_json
from boundkit.search.strategies_instances import EXACT_WORK, instances
from boundkit.search.witness import Witness
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem

_RUNS, _CONFIRMING_RUNS = 256, 4_096
_SHRINKING = 1_500  # draws that are spent on making a violation simpler


@dataclass
class Trial:
    """What random testing saw."""

    examples: int  # that were asked for
    drawn: int = 0  # the draws that gave no instance included
    verdicts: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)  # why an instance was left undecided
    violations: list[Witness] = field(default_factory=list)  # each simpler than the one before

    @property
    def largest(self) -> Witness:
        """A shrunk violation may be so slight that it looks like rounding. This one is the plainest."""
        return max(reversed(self.violations), key=lambda each: each.result.ratio or math.inf)

    @property
    def conclusive(self) -> bool:
        """Whether enough instances were decided for a pass to mean something."""
        return 2 * self.verdicts["holds"] >= max(min(self.examples, self.drawn), 1)

    def __str__(self) -> str:
        undecided = self.verdicts["inconclusive"]
        words = (
            f"Of {self.drawn} draws, {self.verdicts['holds'] + undecided} were applicable, "
            f"and {self.verdicts['holds']} conclusive."
        )
        return " ".join([words, *(f"For instance: {reason}" for reason, _ in self.reasons.most_common(1))])


class _Stop(BaseException):
    """Ends a run of Hypothesis, which takes any `Exception` for a failure and shrinks it."""


class _Violated(Exception):
    pass


def trial(
    theorem: Theorem,
    drawing: st.SearchStrategy[dict[str, Any]],
    examples: int,
    seed: int,
    seconds: float = math.inf,
    shrinking: int = _SHRINKING,
) -> Trial:
    """Check `examples` instances. Without `seconds`, the seed alone decides the outcome."""
    require_count("examples", examples, least=1)
    require_count("seed", seed, least=0)
    seen, deadline, last_draw = Trial(examples), time.monotonic() + seconds, math.inf
    checked: dict[str, Witness] = {}  # shrinking draws the same instance many times

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
        report_multiple_bugs=False,
    )
    @hypothesis.given(st.data())
    def holds(data: st.DataObject) -> None:
        nonlocal last_draw
        if seen.drawn >= last_draw or time.monotonic() > deadline:
            raise _Stop
        seen.drawn += 1
        instance = data.draw(drawing)
        key = repr({**instance, "problem": problem_to_json(instance["problem"])})
        if key not in checked:
            checked[key] = Witness.of(theorem, instance["problem"], _checked(theorem, instance, seed))
        result = checked[key].result
        seen.verdicts[result.verdict] += 1
        if result.verdict == "violated":
            seen.violations.append(checked[key])
            last_draw = min(last_draw, seen.drawn + shrinking)
            raise _Violated
        if result.verdict != "holds":
            seen.reasons[result.reason] += 1

    with suppress(_Stop, _Violated, hypothesis.errors.Unsatisfiable):
        holds()
    return seen


def random_test(
    theorem: Theorem | str, examples: int = 10**6, seconds: float = math.inf, seed: int = 0
) -> Witness | None:
    """The first violation within so many examples and seconds, unshrunk. It is the baseline for `falsify`."""
    statement = catalogue.theorem(theorem)
    return next(iter(trial(statement, instances(statement), examples, seed, seconds, shrinking=0).violations), None)


def _checked(theorem: Theorem, instance: dict[str, Any], seed: int) -> Result:
    """Like `check`, but with less patience. A sampled violation must come again on fresh runs."""
    setting = Setting(theorem, **instance)
    ready = setting.instance(seed)
    try:
        found = decide(setting, ready, EXACT_WORK)
    except ConditionError as error:
        return result_of(setting, {"verdict": "inapplicable", "reason": str(error)}, seed)
    except InputError:  # too large, or an algorithm that runs on floats alone
        found = {}
    if not found.get("exact"):
        from boundkit.checking.sampling import sample

        judged = sample(ready, _RUNS, seed, 1, None)
        if judged.verdict == "violated":
            return check(theorem, **instance, runs=_CONFIRMING_RUNS, seed=seed + 1, workers=1)
        found = {"verdict": judged.verdict, "reason": judged.reason}
    return result_of(setting, found, seed)
