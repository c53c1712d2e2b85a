"""Lemmas with unknown coefficients. An attempt has the checker derive their obligations, and solves for the rest."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import sympy as sp

from boundkit.errors import InputError
from boundkit.proving.effort import Effort
from boundkit.proving.general.offers import Bundle, Offers, rarity, use
from boundkit.proving.general.scenes import values_at, views_of
from boundkit.proving.general.solving import Infeasible, Solver
from boundkit.proving.general.system import Block, Offer, System, steady
from boundkit.statements.assumptions import CoordinateSmooth, Lipschitz, LipschitzL1, Smooth
from boundkit.trusted.general.argument import Derivation, Lemma, Limit, Use
from boundkit.trusted.general.check import derive
from boundkit.trusted.general.language import write
from boundkit.trusted.general.obligations import Ledger, Obligation
from boundkit.trusted.general.ratios import VARIABLES, ZERO, Ratio
from boundkit.trusted.general.terms import CONSTANT, Atom, Linear
from boundkit.trusted.refusals import Unproved

_SCALES = (Smooth, CoordinateSmooth), (Lipschitz, LipschitzL1)  # the first constant of each pair sets a unit
Sides = tuple[sp.Expr, sp.Expr]


@dataclass(frozen=True)
class Task:
    """The derivation's uses are taken as they are. Only they may cite a draft that has unknowns."""

    name: str
    derivation: Derivation
    offered: tuple[Bundle, ...] = ()


@dataclass(frozen=True)
class Draft:
    """Both sides are sums of pieces: one as it stands, under CONSTANT, and one for each steady unknown."""

    ranges: tuple[Limit, ...]
    by: str  # or "claim"
    pieces: Mapping[Atom, Sides]
    tasks: tuple[Task, ...]

    def lemma(self, values: Mapping[Atom, sp.Expr], derivations: Sequence[Derivation] = ()) -> Lemma:
        small, large = (
            sp.Add(*(values.get(key, 0) * each[side] for key, each in self.pieces.items())) for side in (0, 1)
        )
        return Lemma(self.ranges, small, large, self.by, tuple(derivations))


@dataclass(frozen=True)
class Plan:
    name: str
    drafts: Sequence[Draft]
    thorough: bool = False  # offer more facts
    is_dense: bool = False  # most terms of its potential are likely to be needed
    views: int = 2  # steps at which each scene tests one choice of the unknowns


@dataclass(frozen=True)
class _Built:
    task: Task
    obligation: Obligation
    goal: dict[Atom, Linear]
    bundles: list[Bundle]
    offers: list[Offer]


class Attempt:
    """Raises `Unproved` at once if the plan has no solution at some sample values of the parameters.

    `cites` are the numbers of the ledger's lemmas that its derivations are offered.
    """

    def __init__(self, ledger: Ledger, cites: Sequence[int], plan: Plan, effort: Effort) -> None:
        self.ledger, self.cites, self.plan, self.built = ledger, cites, plan, list[_Built]()
        for draft in plan.drafts:
            lemma = draft.lemma({CONSTANT: sp.S.One})
            for part, task in enumerate(draft.tasks):
                effort.tick(f"setting up {plan.name}")
                self.built.append(self._build(_obligation(ledger, lemma, part, task.derivation), draft, task))
            ledger = ledger.with_lemma(lemma)
        scope, random = self.ledger.scope, np.random.default_rng(0)
        domains = [each.obligation.frame.scope.region.domain for each in self.built]
        meanings = scope.region.symbols.meanings
        scales = [scope.setting.assumed.constants(a) + scope.setting.assumed.constants(b) for a, b in _SCALES]
        units = frozenset(meanings.index(each[0]) for each in scales if each and each[0] in meanings)
        usual = [scope.number(alpha - mu) for mu, alpha in scope.setting.curvatures]
        self.views = views_of(scope.region.domain, domains, units, usual, plan.views, random)
        blocks = [
            Block.of({} if domain.empty else each.goal, each.offers, domain, view)
            for each, domain, view in zip(self.built, domains, self.views, strict=True)
        ]
        count = len({key for draft in plan.drafts for key in draft.pieces}) - 1
        system = System(blocks, [Linear.of(steady(at)) for at in range(count)], scope.region.domain.variables)
        try:
            self._solutions = Solver(system, effort, random, plan.is_dense).solutions()
        except Infeasible as failure:
            raise Unproved(self._explained(failure)) from None

    def _build(self, obligation: Obligation, draft: Draft, task: Task) -> _Built:
        frame, scope = obligation.frame, obligation.frame.scope
        if scope.region.domain.empty:
            return _Built(task, obligation, {}, [], [])
        for bound in (each for each in task.derivation.uses if each.times is None):
            obligation.take(bound)
        goal = {key: obligation.goal(*sides) for key, sides in draft.pieces.items()}
        formulas = [side for sides in draft.pieces.values() for side in sides]
        if obligation.stepping:
            formulas += [each.subs(draft.ranges[-1][0], draft.ranges[-1][0] + 1) for each in formulas]
        for each in (each for each in task.derivation.uses if each.times is not None):
            scope.require(scope.number(each.times), f"the rate {write(each.times)}")
            _, there = obligation.cited(scope, each)
            cited = draft if each.rule == "hypothesis" else self.plan.drafts[each.of[0] - len(self.ledger.lemmas) - 1]
            for key, (small, large) in cited.pieces.items():
                goal[key] = goal.get(key, Linear()) - frame.within(there).form(large - small) * scope.number(each.times)
                formulas.append(_instance(large - small, cited.ranges, each))
        built = _Built(task, obligation, goal, [], [])
        for bundle in task.offered:
            _offer(built, bundle)
        for bundle in self._citations(built) if not obligation.by_squares else ():
            if _offer(built, bundle):
                lemma = self.ledger.lemmas[bundle[0].of[0] - 1]
                formulas.append(_instance(lemma.large - lemma.small, lemma.ranges, bundle[0]))
        is_citing = any(each.rule == "lemma" for bundle in built.bundles for each in bundle)
        forms = [*goal.values(), *(each.form for each in built.offers)]
        for bundle in Offers(frame, formulas, task.derivation.origins, forms).bundles(self.plan.thorough):
            _offer(built, bundle, is_citing)
        return built

    def _citations(self, built: _Built) -> Iterator[Bundle]:
        """Each lemma that was proved before this plan, at the indices where it is about a state that the goal is."""
        obligation, scope = built.obligation, built.obligation.frame.scope
        symbols = [*scope.indices] or [each for each in scope.setting.theorem.parameters.values() if each.name == "t"]
        times = {each for form in built.goal.values() for each in _times(form)}
        for number in reversed(self.cites):
            ranges = self.ledger.lemmas[number - 1].ranges
            for values in product([each + shift for each in symbols for shift in (0, 1, 2, -1)], repeat=len(ranges)):
                with suppress(Unproved, InputError):
                    bundle = use("lemma", number, *values)
                    is_last = not scope.indices and list(values) == symbols[: len(ranges)]
                    if is_last or not times.isdisjoint(_times(obligation.take(*bundle))):
                        yield bundle

    def _explained(self, failure: Infeasible) -> str:
        block = failure.block if failure.block is not None else 0
        what = "its parts together have" if failure.block is None else f"{self.built[block].task.name} has"
        if failure.scene is None:
            return f"{what} a term that no fact cancels"
        scope, point = self.ledger.scope, self.views[block].points[failure.scene, 0]
        blocks = self.built if failure.block is None else [self.built[block]]
        forms = (form for each in blocks for form in (*each.goal.values(), *(offer.form for offer in each.offers)))
        used = {at for form in forms for _, weight in form for at in weight.variables}
        known = scope if failure.block is None else self.built[block].obligation.frame.scope
        values = (
            f"{write(scope.region.symbols.meanings[at])} = {values_at(Ratio(VARIABLES[at]), point):.3g}"
            for at in sorted(known.region.domain.variables & used)
        )
        return f"{what} no solution at {', '.join(values)}".removesuffix(" at ")

    def next(self) -> list[Lemma] | None:
        """One more try. The lemmas that come back have passed the checker."""
        try:
            system = next(self._solutions, None)
        except Infeasible:
            return None
        if system is None:
            return None
        formula = self.ledger.scope.formula
        values = {steady(at): formula(row.terms.get(CONSTANT, ZERO)) for at, row in enumerate(system.coefficients)}
        derivations = iter(_derivation(*each) for each in zip(self.built, system.blocks, strict=True))
        values[CONSTANT] = sp.S.One
        lemmas = [draft.lemma(values, [next(derivations) for _ in draft.tasks]) for draft in self.plan.drafts]
        return lemmas if are_accepted(self.ledger, lemmas) else None


def are_accepted(ledger: Ledger, lemmas: Sequence[Lemma]) -> bool:
    """Whether the checker takes each of these after the ledger's."""
    try:
        for lemma in lemmas:
            for part, each in enumerate(lemma.derivations):
                derive(_obligation(ledger, lemma, part, each), lemma.small, lemma.large, each)
            ledger = ledger.with_lemma(lemma)
    except (Unproved, InputError):
        return False
    return True


def _obligation(ledger: Ledger, lemma: Lemma, part: int, derivation: Derivation) -> Obligation:
    return ledger.for_claim(derivation) if lemma.by == "claim" else ledger.for_lemma(lemma, part, derivation)


def _instance(number: sp.Expr, ranges: Sequence[Limit], cited: Use) -> sp.Expr:
    values = cited.of if cited.rule == "hypothesis" else cited.of[1:]
    return number.subs(
        list(zip((each[0] for each in ranges[len(ranges) - len(values) :]), values, strict=True)), simultaneous=True
    )


def _times(held: Atom | Linear | Ratio | str) -> Iterator[Ratio | Atom | Linear | str]:
    """The numbers of steps of the unknown states in it, outside any sum."""
    if isinstance(held, Atom) and held.kind == "state":
        yield held.parts[1]
    elif isinstance(held, Linear) or (isinstance(held, Atom) and held.kind != "sum"):
        yield from (time for each in (held.terms if isinstance(held, Linear) else held.parts) for time in _times(each))


def _offer(built: _Built, bundle: Bundle, is_citing: bool = False) -> bool:
    """Add the facts, unless a rule refuses them or they say nothing new."""
    try:
        form = Linear.sum(map(built.obligation.take, bundle))
    except (Unproved, InputError):
        return False
    offer = Offer(form, built.obligation.facts[bundle[0].rule, bundle[0].of].is_equation, rarity(bundle, is_citing))
    if not form or any(
        each.form.terms == form.terms and each.is_equation >= offer.is_equation for each in built.offers
    ):
        return False
    built.bundles.append(bundle)
    built.offers.append(offer)
    return True


def _derivation(built: _Built, block: Block) -> Derivation:
    scope = built.obligation.frame.scope
    weights: dict[Use, Ratio] = {}
    for bundle, row in zip(built.bundles, block.weights, strict=True):
        for each in bundle:
            weights[each] = weights.get(each, ZERO) + row.terms.get(CONSTANT, ZERO)
    found = (replace(each, times=each.times * scope.formula(weight)) for each, weight in weights.items() if weight)
    return replace(built.task.derivation, uses=(*built.task.derivation.uses, *found))
