"""What a general certificate holds. It is all hints: `check.py` derives each obligation, and believes none of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import sympy as sp

from boundkit import limits
from boundkit.errors import InputError, unknown
from boundkit.files import JSON, fields, typed
from boundkit.notation.parameters import Parameter
from boundkit.trusted.certificate import Json
from boundkit.trusted.general.language import read, write

T = TypeVar("T")
Limit: TypeAlias = "tuple[Parameter, sp.Expr, sp.Expr]"
# The ways to prove a lemma, and the derivations that each takes.
PARTS = {"direct": 1, "squares": 1, "mean square": 1, "induction": 2}


@dataclass(frozen=True)
class Use:
    """A fact that a rule yields, times a weight. With no weight it is a bound on the parameters."""

    rule: str
    of: tuple[sp.Basic, ...] = ()
    times: sp.Expr | None = None
    world: int | None = None  # in this one outcome of the step
    over: tuple[Limit, ...] = ()  # summed over these ranges, outermost first


@dataclass(frozen=True)
class Derivation:
    """The goal, less these facts, is a sum of squares."""

    uses: tuple[Use, ...] = ()
    origins: tuple[sp.Expr, ...] = ()  # numbers of steps, after which the next steps are computed
    coupled: bool = False


@dataclass(frozen=True)
class Lemma:
    """`small` ≤ `large` for all indices in the ranges. Induction is on the last index."""

    ranges: tuple[Limit, ...]
    small: sp.Expr
    large: sp.Expr
    by: str
    derivations: tuple[Derivation, ...] = ()


@dataclass(frozen=True)
class Arrangement:
    """How the conditions become a domain."""

    order: tuple[str, ...] = ()  # of the parameters, from the ground floor up
    ignored: tuple[str, ...] = ()
    derived: tuple[tuple[sp.Expr, bool], ...] = ()  # formulas that are ≥ 0, or if strict > 0
    roots: tuple[tuple[sp.Expr, Parameter], ...] = ()  # a radicand, and the parameter that its root replaces


@dataclass(frozen=True)
class Chain:
    """Lemmas, each from those before it, and then the claim: one derivation, or two for an absolute value."""

    arrangement: Arrangement
    lemmas: tuple[Lemma, ...]
    conclusion: tuple[Derivation, ...]


@dataclass(frozen=True)
class Split:
    question: sp.Expr
    nonnegative: Argument
    negative: Argument


Argument: TypeAlias = "Chain | Split"


def to_json(argument: Argument) -> dict[str, Json]:
    if isinstance(argument, Split):
        cases = {"nonnegative": to_json(argument.nonnegative), "negative": to_json(argument.negative)}
        return {"split": write(argument.question), **cases}
    plan = argument.arrangement
    return {
        "order": [*plan.order],
        "ignored": [*plan.ignored],
        "derived": [[write(formula), strict] for formula, strict in plan.derived],
        "roots": [[write(each) for each in pair] for pair in plan.roots],
        "lemmas": [
            {
                "for": _limits_json(lemma.ranges),
                "small": write(lemma.small),
                "large": write(lemma.large),
                "by": lemma.by,
                "derivations": [*map(_derivation_json, lemma.derivations)],
            }
            for lemma in argument.lemmas
        ],
        "conclusion": [*map(_derivation_json, argument.conclusion)],
    }


def _limits_json(ranges: tuple[Limit, ...]) -> Json:
    return [[write(each) for each in limit] for limit in ranges]


def _derivation_json(derivation: Derivation) -> Json:
    uses: list[Json] = []
    for use in derivation.uses:
        times = None if use.times is None else write(use.times)
        given = {"times": times, "world": use.world, "over": _limits_json(use.over) or None}
        extra = {key: each for key, each in given.items() if each is not None}
        uses.append({"rule": use.rule, "of": [*map(write, use.of)], **extra})
    return {"origins": [*map(write, derivation.origins)], "coupled": derivation.coupled, "uses": uses}


class Reader:
    """Raises `InputError` for whatever is not of the format."""

    def __init__(self, parameters: dict[str, Parameter]) -> None:
        self.parameters, self.formulas = parameters, 0

    def argument(self, content: JSON, depth: int = 0) -> Argument:
        if isinstance(content, dict) and "split" in content:
            limits.require("The depth of the cases of a proof", depth + 1, limits.PROOF_CHOICES)
            question, *cases = fields("A split", content, ("split", "nonnegative", "negative"))
            return Split(self._number(question), *(self.argument(each, depth + 1) for each in cases))
        names = "order", "ignored", "derived", "roots", "lemmas", "conclusion"
        order, ignored, derived, roots, lemmas, conclusion = fields("A general proof", content, names)
        arrangement = Arrangement(
            _each(order, lambda name: typed("A parameter's name", name, str)),
            _each(ignored, lambda text: typed("A condition", text, str)),
            tuple((self._number(a), typed("Strictness", b, bool)) for a, b in _each(derived, _pair)),
            tuple((self._number(a), self._symbol(b)) for a, b in _each(roots, _pair)),
        )
        return Chain(arrangement, _each(lemmas, self._lemma), _each(conclusion, self._derivation))

    def _lemma(self, content: JSON) -> Lemma:
        ranges, small, large, by, parts = fields("A lemma", content, ("for", "small", "large", "by", "derivations"))
        if (way := typed("The way to prove a lemma", by, str)) not in PARTS:
            raise unknown("way to prove a lemma", way, PARTS)
        sides = self._number(small), self._number(large)
        lemma = Lemma(_each(ranges, self._limit), *sides, way, _each(parts, self._derivation))
        if len(lemma.derivations) != PARTS[way] or (way == "induction" and not lemma.ranges):
            raise InputError("Induction takes a range and two derivations, and any other lemma one derivation.")
        return lemma

    def _derivation(self, content: JSON) -> Derivation:
        origins, coupled, uses = fields("A derivation", content, ("origins", "coupled", "uses"))
        return Derivation(_each(uses, self._use), _each(origins, self._number), typed('"coupled"', coupled, bool))

    def _use(self, content: JSON) -> Use:
        filled = {"times": None, "world": None, "over": [], **typed("The use of a rule", content, dict)}
        rule, of, times, world, over = fields("The use of a rule", filled, ("rule", "of", "times", "world", "over"))
        return Use(
            typed("A rule", rule, str),
            _each(of, self._formula),
            None if times is None else self._number(times),
            None if world is None else typed("A world", world, int),
            _each(over, self._limit),
        )

    def _limit(self, content: JSON) -> Limit:
        if len(parts := typed("A range", content, list)) != 3 or not (place := self._symbol(parts[0])).is_integer:
            raise InputError(f'A range is of the form ["k", "1", "t"], not {content!r:.60}.')
        return place, self._number(parts[1]), self._number(parts[2])

    def _symbol(self, content: JSON) -> Parameter:
        if not isinstance(symbol := self._formula(content), Parameter):
            raise InputError(f"A name is needed, not {content!r:.60}.")
        return symbol

    def _number(self, content: JSON) -> sp.Expr:
        if not isinstance(formula := self._formula(content), sp.Expr):
            raise InputError(f"A number is needed, not {content!r:.60}.")
        return formula

    def _formula(self, content: JSON) -> sp.Basic:
        self.formulas += 1
        limits.require("The number of formulas in a proof", self.formulas, limits.PROOF_FORMULAS)
        return read(typed("A formula", content, str), self.parameters)


def _each(content: JSON, convert: Callable[[JSON], T]) -> tuple[T, ...]:
    return tuple(map(convert, typed("This part of a proof", content, list)))


def _pair(content: JSON) -> tuple[JSON, JSON]:
    if len(pair := typed("A pair", content, list)) != 2:
        raise InputError(f"A pair is needed, not {content!r:.60}.")
    return pair[0], pair[1]
