"""`worst_case`: how large lhs/rhs can be at one size."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Literal

from flint import fmpq

from boundkit.arithmetic.exact import ends, power
from boundkit.errors import ConditionError, LimitError
from boundkit.files import JSON
from boundkit.notation.parsing import Plain, Typed, write_value
from boundkit.notation.printing.escape import markdown_text, printable
from boundkit.proving.effort import Effort, OutOfTime, Progress
from boundkit.proving.proof import plainly, spelled
from boundkit.proving.sized.certifying import NotRounded, certificate_of, shown
from boundkit.proving.sized.chart import Key, decimal, simplest
from boundkit.proving.sized.completing import completions
from boundkit.proving.sized.posing import with_scales, working
from boundkit.proving.sized.quadratics import quadratics, value_of
from boundkit.proving.sized.refuting import ratio_of, stages
from boundkit.proving.sized.relaxation import Relaxation
from boundkit.proving.verify import verify
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem
from boundkit.trusted.certificate import Certificate
from boundkit.trusted.refusals import OutOfReach, Unproved
from boundkit.trusted.sized.question import Question
from boundkit.trusted.values import Value, read_at
from boundkit.witnesses.pointwise.witness import PointwiseWitness

_CLOSE = Fraction(1, 10**4)  # a witness this near to the worst case ends the search


@dataclass(frozen=True)
class WorstCase:
    """The least c ≥ 0 with lhs ≤ c·rhs, for every loss, start and dimension, lies from `low` to `high`."""

    theorem: Theorem
    at: dict[str, Plain]
    low: Fraction
    high: Fraction | float  # infinite where no bound was shown
    certificate: Certificate | None = field(default=None, repr=False)  # proves `high`
    witness: PointwiseWitness | None = field(default=None, repr=False)  # attains `low`; without one, that is 0
    reason: str = ""  # why the two are apart, if they are

    @cached_property
    def verdict(self) -> Literal["proved", "refuted", "open"]:
        """Of the claim at this size: "proved", "refuted" or "open"."""
        if self.witness is not None and self.witness.result.verdict == "violated":
            return "refuted"
        return verify(self.certificate, self.theorem).verdict if self.certificate and self.high <= 1 else "open"

    def to_json(self) -> dict[str, JSON]:
        return {
            "theorem": self.theorem.id,
            "verdict": self.verdict,
            "at": {name: write_value(value) for name, value in self.at.items()},
            "low": str(self.low),
            "high": str(self.high),
            "reason": self.reason,
            "certificate": None if self.certificate is None else self.certificate.to_json(),
            "witness": None if self.witness is None else self.witness.to_json(),
        }

    def summary(self) -> str:
        if self.low == self.high:
            bracket = f"is exactly {self.low}" + f" ≈ {float(self.low):.8g}" * (self.low.denominator > 1)
        else:
            bracket = f"lies from {outward(self.low, -1)} to {outward(self.high, 1)}"
        head = f"{self.theorem.id} at {spelled(self.at)}" if self.at else self.theorem.id
        return f"{head}: {self.verdict}. The largest lhs/rhs {bracket}. {self.reason}".strip()

    def __str__(self) -> str:
        return printable("\n\n".join(str(each) for each in (self.summary(), self.witness) if each))

    def _repr_markdown_(self) -> str:
        return markdown_text(self.summary()) + ("" if self.witness is None else f"\n\n{self.witness._repr_markdown_()}")


def worst_case(
    theorem: Theorem | str,
    at: Mapping[str, Typed] | None = None,
    seconds: float = 60,
    *,
    progress: Progress | None = None,
) -> WorstCase:
    """Bracket the supremum of lhs/rhs at these parameters, over every loss that the assumptions allow."""
    statement, effort = catalogue.theorem(theorem), Effort(seconds, progress)
    values, question = require_reach(statement, at)
    with working():
        relaxation = Relaxation(question)
        high, certificate, above = _from_above(statement, values, relaxation, effort.share(0.7))
    low, witness, below = _from_below(statement, values, high, relaxation.keys, effort)
    reason = "" if low >= high * (1 - _CLOSE) else above or below
    return WorstCase(statement, plainly(values), low, high, certificate, witness, reason)


def require_reach(theorem: Theorem, at: Mapping[str, Typed] | None) -> tuple[dict[str, Value], Question]:
    """The values, with those that only set a scale, and the question. Raises `InputError` if it is out of reach."""
    catalogue.with_claim(theorem, "bound")
    with working():
        return with_scales(theorem, read_at(theorem, at))


def _from_above(
    theorem: Theorem, at: Mapping[str, Value], relaxation: Relaxation, effort: Effort
) -> tuple[Fraction | float, Certificate | None, str]:
    """`high`, its certificate, and what stood in the way."""
    question, estimate, reason = relaxation.question, math.nan, ""
    try:
        for ratio, _ in relaxation.ratios(effort.share(0.6)):
            estimate = ratio  # the latest stands if the time runs out
    except OutOfTime as error:
        reason = str(error)
    failure = "The solver found no multiple of the bound that follows from the assumptions' inequalities."
    for factor in _factors(relaxation, estimate):
        try:
            multipliers, bound = shown(relaxation, question.goal(factor), effort, grow=math.isnan(estimate)), None
        except OutOfTime as error:
            return math.inf, None, str(error)
        except Unproved as error:
            failure = str(error) if isinstance(error, NotRounded) else failure
            continue
        if factor < 1:
            with suppress(Unproved):
                bound = shown(relaxation, question.rhs, effort)
        return ends(factor)[0], certificate_of(theorem, at, multipliers, factor, bound), reason
    return math.inf, None, reason or failure


def _factors(relaxation: Relaxation, estimate: float) -> Iterator[fmpq]:
    """Guesses at the worst case itself, and then ever more above the estimate."""
    if math.isnan(estimate):
        yield from map(fmpq, (0, 1))
        return
    question, chart, guesses = relaxation.question, relaxation.chart, []
    for case in quadratics(question.model):
        lhs, rhs = value_of(question.lhs, case), value_of(question.rhs, case)
        ratio = power(abs(lhs) / rhs, fmpq(1, question.power)) if rhs > 0 else None
        if isinstance(ratio, fmpq) and abs(float(ratio) - estimate) <= 1e-6 * estimate + 1e-10:
            guesses.append(ratio)
    if (short := simplest(estimate, 1e-7 * estimate + 1e-10)).p * short.q < 10**5:
        guesses.append(short)
    yield from dict.fromkeys(guesses)
    unit = float((chart.size(question.lhs) or 1) / (chart.size(question.rhs) or 1)) ** (1 / question.power)
    for slack in (2e-7, 1e-5, 1e-3, 0.1):
        value = max(estimate * (1 + slack), 1e-3 * slack * unit)
        yield decimal(value, 2 - math.floor(math.log10(value * slack)))


def _from_below(
    theorem: Theorem, at: Mapping[str, Value], high: Fraction | float, hints: list[Key], effort: Effort
) -> tuple[Fraction, PointwiseWitness | None, str]:
    """`low`, its witness, and what stood in the way."""
    low, best, reason = Fraction(0), None, "No loss was found that comes nearer to the upper end."
    try:
        with working():
            for stage in (
                each
                for values in islice(completions(theorem, at), 1)
                for each in stages(theorem, values, effort, hints)
            ):
                for witness in stage.witnesses(effort, to_refute=False):
                    ratio = ratio_of(witness)
                    # Where the bound is not positive there is no ratio, and a violation is still worth keeping.
                    if (best is None and witness.exactly.violated) if ratio is None else ratio > low:
                        low, best = ratio or low, witness
                    if low >= high * (1 - _CLOSE):
                        return low, best, ""
                    if ratio is not None and ratio >= stage.aim:
                        break
    except (OutOfReach, OutOfTime, ConditionError, LimitError) as error:
        reason = str(error)
    return low, best, reason


def outward(value: Fraction | float, side: int) -> str:
    """Eight digits, rounded down (−1) or up (1)."""
    if not isinstance(value, Fraction):
        return "infinity"
    rounding = ROUND_FLOOR if side < 0 else ROUND_CEILING
    rounded = Context(8, rounding).divide(value.numerator, value.denominator)
    return f"{float(rounded):.8g}" if abs(rounded.adjusted()) < 300 else f"{rounded:g}"
