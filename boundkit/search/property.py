"""Random testing of a theorem: checks it on drawn instances, and shrinks the first that breaks it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import Flaky, Unsatisfiable, UnsatisfiedAssumption

from boundkit.binding.setting import Setting
from boundkit.checking.check import check, result_of
from boundkit.checking.decide import Policy, decide
from boundkit.checking.result import Result
from boundkit.problems.storage import problem_to_json
from boundkit.search.space.strategies import EXACT_WORK, Arguments
from boundkit.statements.theorem import Theorem
from boundkit.witnesses.witness import Witness

_RUNS, _CONFIRMING_RUNS = 256, 4_096
_DRAWS = 3  # for each example that is asked for, at most
_SHRINKING = 1_500  # draws that are spent on making a violation simpler


@dataclass
class Trial:
    """What random testing saw."""

    examples: int  # conclusive instances that were asked for
    drawn: int = 0  # the draws that gave no instance included
    verdicts: Counter[str] = field(default_factory=Counter)
    reason: str = ""  # why the last undecided instance was so
    violations: list[Witness] = field(default_factory=list)  # in the order of shrinking, so the simplest is last

    @property
    def largest(self) -> Witness:
        """A shrunk violation may be so slight that it looks like rounding. This one is the plainest."""
        return max(reversed(self.violations), key=lambda each: each.result.ratio or math.inf)

    @property
    def enough(self) -> bool:
        """Whether a pass means something. Fewer draws than examples means that there are no more instances."""
        return 2 * self.verdicts["holds"] >= max(min(self.examples, self.drawn), 1)

    def __str__(self) -> str:
        conclusive = self.verdicts["holds"] + self.verdicts["violated"]
        applicable = conclusive + self.verdicts["inconclusive"]
        return f"Of {self.drawn} draws, {applicable} were applicable and {conclusive} conclusive. {self.reason}".strip()


class _Stop(BaseException):
    """Ends a run of Hypothesis, which takes any `Exception` for a failure and shrinks it."""


class _Violated(Exception):
    pass


def trial(
    theorem: Theorem,
    drawing: st.SearchStrategy[Arguments],
    examples: int,
    seed: int,
    in_time: Callable[[], bool] = lambda: True,
    shrinking: int = _SHRINKING,
) -> Trial:
    """Check instances until `examples` of them are conclusive, or until `in_time()` is false."""
    seen, last_draw = Trial(examples), _DRAWS * (examples + 10)
    checked: dict[str, Witness] = {}  # shrinking draws the same instance many times

    def holds(data: st.DataObject) -> None:
        nonlocal last_draw
        seen.drawn += 1
        instance = data.draw(drawing)
        key = repr({**instance, "problem": problem_to_json(instance["problem"])})
        if key not in checked:
            checked[key] = Witness.of(theorem, instance["problem"], _checked(theorem, instance, seed))
        result = checked[key].result
        seen.verdicts[result.verdict] += 1
        if result.verdict == "violated":
            last_draw = last_draw if seen.violations else seen.drawn + shrinking
            seen.violations.append(checked[key])
            raise _Violated
        if result.verdict != "holds":
            seen.reason = result.reason
            hypothesis.reject()

    _run(holds, lambda: seen.drawn < last_draw and in_time(), examples, seed)
    return seen


def _run(test: Callable[[st.DataObject], None], goes_on: Callable[[], bool], examples: int, seed: int) -> None:
    """Run Hypothesis while `goes_on()`. Any error but `_Violated` comes through at once, unshrunk."""
    errors: list[Exception] = []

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
    def guarded(data: st.DataObject) -> None:
        if not goes_on():
            raise _Stop
        try:
            test(data)
        except (_Violated, UnsatisfiedAssumption):
            raise
        except Exception as error:
            errors.append(error)
            raise _Stop from None

    try:
        with suppress(_Stop, _Violated, Unsatisfiable):
            guarded()
    except Flaky:  # Hypothesis may take a stop for a test that has changed its ways
        if goes_on() and not errors:
            raise
    if errors:
        raise errors[0]


def _checked(theorem: Theorem, instance: Arguments, seed: int) -> Result:
    """Like `check`, but with less patience. A sampled violation must come again on fresh runs."""
    setting = Setting(theorem, **instance)
    outcome = decide(setting, setting.instance(seed), Policy(EXACT_WORK, _RUNS, seed=seed))
    if outcome.verdict == "violated" and not outcome.exact:
        return check(theorem, **instance, runs=_CONFIRMING_RUNS, seed=seed + 1, workers=1)
    return result_of(setting, outcome, seed)
