"""Checks a general proof against a theorem.

A proof splits the parameters into cases. In each, it proves a chain of lemmas and then the claim. Every step has one
form: a goal that the checker derives, less weighted facts that the rules yield, is a sum of squares.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import sympy as sp

from boundkit.errors import InputError
from boundkit.statements.theorem import Theorem
from boundkit.trusted.certificate import Json
from boundkit.trusted.general.argument import Argument, Arrangement, Chain, Derivation, Reader, Split
from boundkit.trusted.general.language import write
from boundkit.trusted.general.obligations import Ledger, Obligation
from boundkit.trusted.general.premises import Case, described, scope_of
from boundkit.trusted.general.ratios import Ratio
from boundkit.trusted.general.setting import Setting
from boundkit.trusted.general.squares import as_squares
from boundkit.trusted.general.terms import Linear
from boundkit.trusted.refusals import Unproved
from boundkit.trusted.values import Value


class Shown(NamedTuple):
    """One derivation that was accepted."""

    obligation: Obligation
    remainder: Linear
    squares: list[tuple[Ratio, Linear]]


class ShownCase(NamedTuple):
    cases: Sequence[Case]
    chain: Chain
    lemmas: list[list[Shown]]
    conclusion: list[Shown]


def check(theorem: Theorem, at: dict[str, Value], body: dict[str, Json]) -> None:
    """Returns only if the theorem holds for all values of what `at` leaves out."""
    accepted(theorem, at, body)


def accepted(theorem: Theorem, at: Mapping[str, Value], body: dict[str, Json]) -> list[ShownCase]:
    setting = Setting(theorem, at)
    argument = Reader(setting.parameters).argument(body)
    with _step("the conditions"):
        if scope_of(setting, Arrangement()).region.domain.empty:
            raise Unproved("no values of the parameters meet them")
    return list(_cases(setting, argument, ()))


def _cases(setting: Setting, argument: Argument, cases: Sequence[Case]) -> Iterator[ShownCase]:
    if isinstance(argument, Split):
        yield from _cases(setting, argument.nonnegative, [*cases, (argument.question, False)])
        yield from _cases(setting, argument.negative, [*cases, (-argument.question, True)])
    else:
        yield check_chain(setting, argument, cases)


def check_chain(setting: Setting, chain: Chain, cases: Sequence[Case]) -> ShownCase:
    where = described(cases)
    with _step(f"the conditions{where}"):
        ledger = Ledger.of(scope_of(setting, chain.arrangement, cases))
    shown = ShownCase(cases, chain, [], [])
    if ledger.scope.region.domain.empty:
        return shown
    for number, lemma in enumerate(chain.lemmas, 1):
        shown.lemmas.append([])
        for part, derivation in enumerate(lemma.derivations):
            name = ("the start of ", "the step of ")[part] if lemma.by == "induction" else ""
            with _step(f"{name}lemma {number}{where}"):
                obligation = ledger.for_lemma(lemma, part, derivation)
                shown.lemmas[-1].append(derive(obligation, lemma.small, lemma.large, derivation))
        ledger = ledger.with_lemma(lemma)
    with _step(f"the conclusion{where}"):
        if len(goals := ledger.goals()) != len(chain.conclusion):
            raise Unproved(f"the claim takes {len(goals)} derivations")
        for (small, large), derivation in zip(goals, chain.conclusion, strict=True):
            shown.conclusion.append(derive(ledger.for_claim(derivation), small, large, derivation))
    return shown


def derive(obligation: Obligation, small: sp.Expr, large: sp.Expr, derivation: Derivation) -> Shown:
    region = obligation.frame.scope.region
    if region.domain.empty:
        return Shown(obligation, Linear(), [])
    taken = []
    for use in derivation.uses:
        try:
            taken.append(obligation.take(use))
        except Unproved as failure:
            raise Unproved(f"{use.rule[:60]}({', '.join(map(write, use.of))[:200]}): {failure}") from None
    remainder = obligation.goal(small, large) - Linear.sum(taken)
    return Shown(obligation, remainder, as_squares(remainder, region.domain))


@contextmanager
def _step(name: str) -> Iterator[None]:
    try:
        yield
    except Unproved as failure:
        raise Unproved(f"The proof fails in {name}: {failure}.") from None
    except InputError:
        raise
    except (TypeError, ValueError, AttributeError, ArithmeticError, RecursionError) as error:
        # A rule was given a formula of the wrong kind, such as a word for a point.
        raise Unproved(f"The proof fails in {name}: a formula has no meaning there ({error!s:.100}).") from error
