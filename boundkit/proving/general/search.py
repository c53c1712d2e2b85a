"""Looks for a general proof: splits the cases, proves the lemmas of a sketch, and then the claim."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import combinations

import sympy as sp

from boundkit import limits
from boundkit.notation import operators as op
from boundkit.proving.effort import Effort, OutOfTime
from boundkit.proving.general.arranging import arrangement_for
from boundkit.proving.general.drafts import Attempt, Plan, Sides, are_accepted
from boundkit.proving.general.plans import from_square, plans_for
from boundkit.proving.general.shapes import Goal, terms
from boundkit.proving.general.sketch import Sketch
from boundkit.statements.assumptions import Lipschitz, PolyakLojasiewicz, Smooth
from boundkit.statements.theorem import Theorem
from boundkit.trusted.certificate import Certificate
from boundkit.trusted.general.argument import Argument, Arrangement, Chain, Derivation, Lemma, Limit, Split, to_json
from boundkit.trusted.general.language import RADIUS, known, write
from boundkit.trusted.general.obligations import Ledger
from boundkit.trusted.general.premises import Case, described, scope_of
from boundkit.trusted.general.setting import Setting
from boundkit.trusted.refusals import OutOfReach, Unproved
from boundkit.trusted.values import Value

_TRIES = 12  # for each plan that looks feasible
_HOPEFUL = "floats find a solution at the sample values, but no exact one was found"


def find(theorem: Theorem, at: Mapping[str, Value], sketch: Sketch, effort: Effort) -> Certificate:
    """A certificate for the checker. Raises `Unproved` or `OutOfReach` with what stood in the way."""
    setting = Setting(theorem, at)
    smooth, dominated = setting.assumed.constants(Smooth), setting.assumed.constants(PolyakLojasiewicz)
    questions = [*sketch.questions, *(alpha - mu for alpha in smooth[:1] for mu in dominated[:1])]
    if any(each.has(RADIUS) for each in setting.fields.values()):
        questions.append(-known(RADIUS))  # a tuned step is 0 if the run starts at the minimiser
    argument = _by_cases(setting, sketch, (), questions, effort)
    return Certificate.of(theorem, "general", at, to_json(argument))


def _by_cases(
    setting: Setting, sketch: Sketch, cases: Sequence[Case], questions: Sequence[sp.Expr], effort: Effort
) -> Argument:
    """A minimum or a maximum in the claim is split only if its bounds alone do not serve."""
    if not questions:
        case = _Case(setting, cases, arrangement_for(setting, cases, sketch.where), effort)
        if not (questions := case.undecided()[:1]) or len(cases) >= limits.PROOF_CHOICES:
            return case.chain(sketch)
        with suppress(Unproved):
            return replace(case, effort=effort.share(0.7)).chain(sketch)
    question, *rest = questions
    halves = (question, False), (-question, True)
    return Split(question, *(_by_cases(setting, sketch, [*cases, each], rest, effort) for each in halves))


@lru_cache(maxsize=200)
def _proofs_of(sides: Sides, ranges: tuple[Limit, ...], place: int, method: str) -> deque[list[Lemma]]:
    """The latest proofs of a lemma. Another case, a corollary or an edited bound needs the same lemmas again."""
    return deque(maxlen=3)


def _stability_for(goal: Goal) -> list[Goal]:
    """For a Lipschitz loss, the drift from the neighbour bounds the generalization gap and the change in a loss."""
    cores = [each.core for each in terms(goal.small, goal.setting)]
    bounds = goal.setting.assumed.constants(Lipschitz)
    if not bounds or len(cores) != 2 or {type(each) for each in cores} not in ({op.L, op.L_S}, {op.loss}):
        return []
    point = min((each.args[0] for each in cores), key=lambda each: each.has(op.neighbour))
    return [Goal(goal.setting, op.dist(point, op.neighbour(point)), goal.large / bounds[0])]


@dataclass
class _Case:
    setting: Setting
    cases: Sequence[Case]
    arrangement: Arrangement
    effort: Effort
    lemmas: list[Lemma] = field(default_factory=list)
    cites: list[int] = field(default_factory=list)  # the numbers of those that later goals are offered

    def __post_init__(self) -> None:
        self._first = Ledger.of(scope_of(self.setting, self.arrangement, self.cases))

    def ledger(self) -> Ledger:
        """With symbols of its own, since a plan that fails would use them up."""
        scope = scope_of(self.setting, self.arrangement, self.cases)
        return replace(self._first, scope=scope, lemmas=tuple(self.lemmas))

    def undecided(self) -> list[sp.Expr]:
        """For the minima and maxima that are symbols, the differences whose sign would tell more."""
        scope, asked = self._first.scope, {each * sign for each, _ in self.cases for sign in (1, -1)}
        extremes = [each for each in scope.region.symbols.meanings if isinstance(each, sp.Min | sp.Max)]
        gaps = (a - b for each in extremes for a, b in combinations(each.args, 2))
        return [each for each in gaps if each not in asked and not scope.region.domain.sign(scope.number(each))]

    def chain(self, sketch: Sketch) -> Chain:
        if self._first.scope.region.domain.empty:
            return Chain(self.arrangement, (), ())
        sides = self._first.goals()
        for goal in [*sketch.lemmas(self.setting)] or _stability_for(Goal(self.setting, *sides[0])):
            self.lemmas += self._lemma(goal)
            self.cites.append(len(self.lemmas))
        conclusion: list[Derivation] = []
        for small, large in sides:
            *lemmas, claim = self._proved(Goal(self.setting, small, large, is_claim=True), sketch.terms)
            self.lemmas += lemmas
            conclusion += claim.derivations
        return Chain(self.arrangement, tuple(self.lemmas), tuple(conclusion))

    def _lemma(self, goal: Goal) -> list[Lemma]:
        """A proof that served before, if the checker takes it here too. Otherwise a new one."""
        earlier = _proofs_of(
            (goal.small, goal.large), goal.ranges, len(self.lemmas), repr(self.setting.theorem.algorithm)
        )
        for lemmas in earlier:
            self.effort.tick("checking a lemma that was proved before")
            if are_accepted(self.ledger(), lemmas):
                return lemmas
        earlier.appendleft(self._proved(goal, ()))
        return earlier[0]

    def _proved(self, goal: Goal, potential: Sequence[sp.Expr]) -> list[Lemma]:
        if (square := goal.without_roots) is None:
            return self._planned(goal, plans_for(goal, self.ledger(), potential))
        lemmas = self._proved(square, potential)
        after = replace(self, lemmas=[*self.lemmas, *lemmas], cites=[])
        return [*lemmas, *after._planned(goal, [from_square(goal, len(after.lemmas) + 1)])]

    def _planned(self, goal: Goal, plans: Iterable[Plan]) -> list[Lemma]:
        """Every plan gets two tries, and then those that looked feasible take turns."""
        reasons: dict[str, str] = {}
        attempts: list[Attempt] = []
        try:
            for plan in plans:
                if attempt := self._attempt(plan, reasons):
                    attempts.append(attempt)
                    if lemmas := attempt.next() or attempt.next():
                        return lemmas
            for attempt in attempts * _TRIES:
                if lemmas := attempt.next():
                    return lemmas
        except Unproved as stop:
            raise Unproved(f"{self._explained(goal, reasons)} {_sentence(str(stop))}") from None
        raise Unproved(self._explained(goal, reasons))

    def _attempt(self, plan: Plan, reasons: dict[str, str]) -> Attempt | None:
        """The plan set up, or None. Either way it notes a reason."""
        try:
            attempt = Attempt(self.ledger(), self.cites, plan, self.effort)
        except OutOfTime:
            raise
        except (Unproved, OutOfReach) as failure:
            reason = str(failure) if isinstance(failure, OutOfReach) else f"With {plan.name}, {failure}."
            if _HOPEFUL not in reasons.get(plan.name, ""):
                reasons[plan.name] = reason
            return None
        reasons[plan.name] = f"With {plan.name}, {_HOPEFUL}."
        return attempt

    def _explained(self, goal: Goal, reasons: Mapping[str, str]) -> str:
        what = "the claim" if goal.is_claim else f"the lemma {write(goal.small)} <= {write(goal.large)}"
        head = f"No general proof of {what} was found{described(self.cases)}."
        return " ".join([head, *dict.fromkeys(reasons.values())])


def _sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:].removesuffix('.')}."
