"""Finds a certificate that lhs ≤ factor·rhs at one size."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice

import numpy as np
from flint import fmpq

from boundkit.proving.effort import Effort
from boundkit.proving.sized import rounding
from boundkit.proving.sized.quadratics import quadratics, value_of
from boundkit.proving.sized.relaxation import Relaxation, error_of
from boundkit.proving.sized.sdp import Iterate, Unbounded
from boundkit.statements.theorem import Theorem
from boundkit.trusted.certificate import Certificate, Json
from boundkit.trusted.refusals import Unproved
from boundkit.trusted.sized.check import Multiplier, show
from boundkit.trusted.sized.forms import Form
from boundkit.trusted.values import Value

_TIGHT = 1e-8  # an optimum that may be 0


class NotImplied(Unproved):
    """The facts allow a case in which the goal is negative."""


class NotRounded(Unproved):
    """The solver's answer could not be made exact."""

    def __init__(self, is_tight: bool, is_rational: bool) -> None:
        seen = "is tight to some eight digits" if is_tight else "holds"
        cause = "" if is_rational else " It has irrational numbers here; fractions near them are easier."
        super().__init__(f"In floats the claim {seen}, but no exact multipliers were found.{cause}")
        self.is_tight = is_tight


def proposals(
    relaxation: Relaxation, goal: Form, strict: bool, effort: Effort, grow: bool = True
) -> Iterator[list[Multiplier]]:
    """Multipliers that pass in floats. When they run out, it raises `Unproved` with the reason."""
    chart, question = relaxation.chart, relaxation.question
    scale = max(chart.size(goal), chart.size(question.lhs)) or fmpq(1)
    row, bound = chart.row_of(goal * -1, scale), None
    if not goal.values.parts and not strict and np.linalg.eigvalsh(row.matrix).max() < 1e-14:
        yield []
    with suppress(Unbounded):
        for accuracy in (_TIGHT / 10, 0):  # the first is enough unless there is very little slack
            for solution in islice(relaxation.rounds(row, partial(_is_decided, accuracy), effort), None if grow else 1):
                bound = solution.iterate.bound if solution.iterate.dual_error < 1e-6 else None
                if bound is not None and bound < -solution.iterate.dual_error:
                    yield from rounding.with_slack(chart, goal, row, solution, strict)
                if bound is not None and abs(bound) < _TIGHT and not strict:
                    known = [each.direction for each in quadratics(question.model) if value_of(goal, each) == 0]
                    for proposal in rounding.tight(chart, goal, row, solution, known):
                        effort.tick("rounding the multipliers")
                        yield proposal
            if bound is None or bound > _TIGHT:
                break
    if bound is None or bound > _TIGHT:
        raise NotImplied("The inequalities of the assumptions do not imply the claim at this size.")
    raise NotRounded(bound > -_TIGHT, chart.is_rational)


def _is_decided(accuracy: float, at: Iterate) -> bool:
    if error_of(at) < accuracy:
        return True
    if at.bound < 0:
        return bool(20 * (len(at.gram) + 1) * at.dual_error < -at.bound)
    return at.primal > _TIGHT and error_of(at) < 1e-4 * at.primal


def shown(relaxation: Relaxation, goal: Form, effort: Effort, grow: bool = True) -> list[Multiplier]:
    """The first proposal that the checker's own test passes. Raises `Unproved`."""
    for proposal in proposals(relaxation, goal, False, effort, grow):
        with suppress(Unproved):
            show(relaxation.question.model, goal, proposal, strict=False)
            return proposal
    raise AssertionError("`proposals` ends by raising")


def certificate_of(
    theorem: Theorem,
    at: Mapping[str, Value],
    multipliers: list[Multiplier],
    factor: fmpq | None = None,
    bound: list[Multiplier] | None = None,
) -> Certificate:
    def rows(listed: list[Multiplier]) -> Json:
        return [[name, *pair, None if weight is None else str(weight)] for name, pair, weight in listed]

    body = {"factor": str(factor)} if factor is not None and factor != 1 else {}
    parts = {"multipliers": rows(multipliers), **({} if bound is None else {"bound": rows(bound)})}
    return Certificate.of(theorem, "sized", at, {**body, **parts})
