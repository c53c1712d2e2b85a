"""Checks a certificate at one size.

It gives a multiplier to some facts of the model. The goal, less those multiples, must hold no function value, and be a
semidefinite form in the unknown vectors. Then the goal is a sum of terms that are not negative.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from flint import arb_mat, fmpq

from boundkit import limits
from boundkit.arithmetic.exact import Number, precision, to_float
from boundkit.errors import InputError, unknown
from boundkit.notation.structure import is_strict
from boundkit.statements.theorem import Theorem
from boundkit.trusted.certificate import Json, read_fraction
from boundkit.trusted.refusals import Unproved
from boundkit.trusted.sized.forms import ZERO, Form, Vector, as_form, total
from boundkit.trusted.sized.model import POSITIVE, Fact, Model
from boundkit.trusted.sized.question import Question, pose
from boundkit.trusted.sized.semidefinite import is_semidefinite, matrices
from boundkit.trusted.sized.setting import BITS
from boundkit.trusted.values import Value


class Multiplier(NamedTuple):
    fact: str
    pair: tuple[int, ...]  # two entries, if the fact is a family
    weight: fmpq | None  # None for whatever cancels the values, which may be irrational


class Body(NamedTuple):
    """The multipliers show lhs ≤ factor·rhs. With a factor below 1, those of the `bound` show rhs ≥ 0."""

    multipliers: list[Multiplier]
    factor: fmpq
    bound: list[Multiplier] | None


def check(theorem: Theorem, at: Mapping[str, Value], content: Mapping[str, Json]) -> None:
    body = read_body(content)
    with precision(BITS):
        steps_of(pose(theorem, at), body, strict=is_strict(theorem.claim))


def steps_of(question: Question, body: Body, strict: bool) -> list[tuple[Form, list[Multiplier]]]:
    """The goals that the body shows, and that together give the claim. Raises `Unproved` if there are none."""
    steps = [(question.goal(), body.multipliers)]
    try:
        show(question.model, *steps[0], strict)
    except Unproved:
        if body.factor == 1:
            raise
        steps = [(question.goal(body.factor), body.multipliers), (question.rhs, body.bound or [])]
        show(question.model, *steps[0], strict)
        if not 0 <= body.factor <= 1 or body.bound is None:
            raise Unproved(f"It shows only that lhs ≤ {to_float(body.factor):.10g}·rhs.") from None
        show(question.model, *steps[1], strict=False)
    return steps


def show(model: Model, goal: Form, multipliers: Sequence[Multiplier], strict: bool) -> None:
    """Raises `Unproved` unless the multipliers show that the goal is not negative, or if `strict` positive."""
    weighted = weigh(model, goal, multipliers)
    for (name, pair, _), (fact, weight) in zip(multipliers, weighted, strict=True):
        if not (fact.equality or weight >= 0):
            raise Unproved(f"The multiplier of {name!r}{f' at {pair}' if pair else ''} is negative.")
    spare = [weight for name, _, weight in multipliers if name == POSITIVE]
    if strict and not any(spare):
        raise Unproved("The claim is strict, and the certificate leaves no constant to spare.")
    remainder = as_form(total([goal, *(fact.form * -weight for fact, weight in weighted)]))
    if not all(is_semidefinite(matrix) for _, matrix in matrices(remainder)):
        raise Unproved("What remains of the claim after the certificate's inequalities is not a sum of squares.")


def weigh(model: Model, goal: Form, multipliers: Sequence[Multiplier]) -> list[tuple[Fact, Number]]:
    """Each fact with its multiplier. Raises `Unproved` unless the function values then cancel."""
    facts = [(fact_of(model, each.fact, each.pair), each.weight) for each in multipliers]
    rest = goal.values - sum((fact.form.values * weight for fact, weight in facts if weight is not None), ZERO)
    solved = iter(_cancelling([fact.form.values for fact, weight in facts if weight is None], rest))
    return [(fact, next(solved) if weight is None else weight) for fact, weight in facts]


def _cancelling(vectors: list[Vector], rest: Vector) -> list[Number]:
    """The weights with which the vectors sum to `rest`. The system must be regular, so that there are some."""
    axes = sorted({axis for each in (*vectors, rest) for axis in each.parts})
    if len(axes) == len(vectors) <= limits.UNKNOWN_VECTORS:
        entries = [[each.parts.get(axis, fmpq(0)) for each in vectors] for axis in axes]
        target = arb_mat(len(axes), 1, [rest.parts.get(axis, 0) for axis in axes])
        weights = arb_mat(entries).solve(target, nonstop=True).entries() if axes else []
        if all(each.is_finite() for each in weights):
            return list(weights)
    raise Unproved("The function values do not cancel.")


def fact_of(model: Model, name: str, pair: Sequence[int]) -> Fact:
    if not pair and name in model.facts:
        return model.facts[name]
    if pair and name in model.families and all(0 <= at < len(model.families[name].entries) for at in pair):
        rule, entries = model.families[name]
        return Fact(rule(entries[pair[0]], entries[pair[1]]))
    raise Unproved(f"The theorem gives no inequality {name[:100]!r}{f' at {pair}' if pair else ''}.")


def read_body(content: Mapping[str, Json]) -> Body:
    if strange := content.keys() - set(Body._fields):
        raise unknown("key", min(strange), Body._fields)
    bound = None if content.get("bound") is None else _read_multipliers(content["bound"])
    factor = read_fraction("The factor", content.get("factor", 1))
    return Body(_read_multipliers(content.get("multipliers")), factor, bound)


def _read_multipliers(rows: Json) -> list[Multiplier]:
    if not isinstance(rows, list):
        raise InputError(f"The multipliers must be a list, not {rows!r:.60}.")
    limits.require("The number of multipliers", len(rows), limits.MULTIPLIERS)
    found = []
    for row in rows:
        match row:
            case [str(name), weight]:
                pair: tuple[int, ...] = ()
            case [str(name), int(a), int(b), weight] if type(a) is type(b) is int:
                pair = (a, b)
            case _:
                raise InputError(f"A multiplier is [fact, weight] or [family, entry, entry, weight], not {row!r:.60}.")
        found.append(Multiplier(name, pair, None if weight is None else read_fraction("A multiplier", weight)))
    denominator = fmpq(1).q
    for weight in (each.weight for each in found if each.weight is not None):
        denominator = denominator.lcm(weight.q)
        digits = denominator.bit_length() * math.log10(2)
        limits.require("The number of digits in the multipliers' common denominator", digits, limits.CERTIFICATE_DIGITS)
    return found
