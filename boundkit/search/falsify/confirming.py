"""From a lead that seems to break the claim to the simplest violation that a check confirms."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import partial

from boundkit.search.falsify.climbing import Climber
from boundkit.search.falsify.clock import Clock
from boundkit.search.falsify.moves import Moves
from boundkit.search.falsify.scoring import Lead, Scorer
from boundkit.search.falsify.simplifying import least_sizes, simplify
from boundkit.search.falsify.witnessing import as_given, confirm, probe
from boundkit.search.space.candidates import Candidate, is_size
from boundkit.search.space.scales import Key
from boundkit.witnesses.witness import Witness

_GLANCE, _QUICK, _THOROUGH = 3_000, 30_000, 200_000  # exact work for a ratio, a first look at a violation, and a last
_INSISTING = 1.5e9, 6e9  # multiplications for further looks by sampling
_SHORTENING, _SIMPLIFYING = 50, 150  # cheap scores that each may take
_DEAR_SHORTENING = 15  # and scores like that of the violation itself
_RUNGS = (6, 0.1), (12, 0.25), (24, 0.55), (48, 1)  # sizes for exact checks, and the ratio that earns the next
_LONG = 1_000  # steps, past which an exact run is tried only if one in floats does not tell
_SHORT = 12  # steps. Floats do not refute on so short a run: whatever stops exact arithmetic there is not its length.


@dataclass(frozen=True)
class Findings:
    violations: list[Witness] = field(default_factory=list)  # the simplest first
    others: list[Witness] = field(default_factory=list)
    out_of_reach: Lead | None = None
    unsure: Lead | None = None


@dataclass(frozen=True)
class Confirmer:
    scorer: Scorer
    moves: Moves
    clock: Clock
    doubted: bool  # where one violation has proved out of reach, the next mostly is too

    def of_record(self, lead: Lead) -> Findings:
        """The ratio at a lead where the claim seems to hold. It may fail even so, by less than a score can tell."""
        found = self._confirm(lead.candidate, _GLANCE)
        if found and refutes(found) and found.result.runs != 1:
            return Findings(self._with_least(lead.candidate, found))
        return Findings(others=[found] if found else [])

    def of_unsure(self, lead: Lead, tame: bool) -> Findings:
        """Only exact arithmetic can tell, on a tame relative. Its sizes grow for as long as the ratio is on course."""
        if not tame:
            return Findings(unsure=lead)
        for size, needed in _RUNGS:
            candidate = lead.candidate.having({key: size for key, each in _sizes(lead.candidate).items() if each > 4})
            found = confirm(self.scorer.space, candidate, self.clock.affordable(2 * _THOROUGH), None)
            if found and refutes(found):
                return Findings(self._with_least(candidate, found))
            if not (found and found.result.exact and (found.result.ratio or 0) > needed):
                break
        return Findings()

    def at_origin(self) -> Findings:
        """The user's own witness, and a simpler one if it refutes the claim."""
        space = self.scorer.space
        given = space.origin and space.origin.at and as_given(space, self.clock.affordable(_THOROUGH), 0)
        if not given or not refutes(given) or given.result.runs == 1:
            return Findings()
        lead = self.scorer(self.moves.at_origin())
        simpler = self.of_violation(lead).violations if lead.score > 0 else []
        return Findings([*simpler, given])

    def of_violation(self, lead: Lead, tame: bool = False) -> Findings:
        """Shrinking leaves a violation that is barely one, so the large one is kept too."""
        if self.doubted and lead.boxed and not lead.settled and not tame:
            return Findings(out_of_reach=lead)
        patience = 1 / 4 if self.doubted and not tame else 1
        floor = min(lead.score / 2, 0.01 if lead.settled else 0.35 if self.doubted and not tame else 0.05)
        simple = self._simplified(lead if tame else self._shortened(lead, floor, patience), floor, patience, tame)
        in_floats = simple.settled and not simple.boxed and simple.steps > _LONG
        simplest = self._confirm(simple.candidate, _GLANCE if in_floats else _QUICK)
        if not _is_answered(simplest):
            simplest = self._confirm(simple.candidate, _THOROUGH * patience) or simplest
        work = _GLANCE if refutes(simplest) else _QUICK
        largest = None if simple.candidate == lead.candidate else self._confirm(lead.candidate, work)
        found = [each for each in (simplest, largest) if each]
        misled = simple.steps <= _SHORT or any(each.result.exact and not refutes(each) for each in found)
        if simplest and refutes(simplest) and simplest.result.exact:
            found[:1], misled = self._with_least(simple.candidate, simplest)[:1], False
        if violations := [each for each in found if refutes(each) and not (misled and each.result.runs == 1)]:
            return Findings(violations)
        if exact := [each for each in found if each.result.exact]:
            return Findings(others=exact)
        return self._insisted(simple if simple.score >= lead.score / 3 or lead.boxed else lead, found)

    def _insisted(self, lead: Lead, found: list[Witness]) -> Findings:
        """A mean that a few runs carry takes thousands of runs. They are spent while the estimates break the claim."""
        for work in _INSISTING[: 0 if self.doubted and lead.boxed else 1 if self.doubted or lead.boxed else None]:
            more = probe(self.scorer.space, lead.candidate, min(work, self.clock.sampling(0.5)), self._seed())
            if more and refutes(more) and more.result.runs != 1:
                return Findings([more])
            found += [more] if more else []
            if not (more and more.result.more_runs and more.result.lhs.value > more.result.rhs.value):
                break
        return Findings(others=found, out_of_reach=lead)

    def _seed(self) -> int:
        return self.moves.random.getrandbits(31)

    def _confirm(self, candidate: Candidate, work: float) -> Witness | None:
        return confirm(self.scorer.space, candidate, self.clock.affordable(work), self._seed())

    def _must_stop(self, limit: float) -> bool:
        """Some time is kept for the check that follows."""
        return self.scorer.spent > limit or self.clock.left < 0

    def _shortened(self, lead: Lead, floor: float, patience: float) -> Lead:
        """Cut the largest size, and let the other numbers make up for that, for as long as they can."""
        needs_exact = lead.settled and lead.boxed and lead.steps > _LONG  # floats cannot stand in
        patience = 4 if needs_exact else patience
        must_stop = partial(self._must_stop, self.scorer.spent + _SHORTENING * patience + _DEAR_SHORTENING * lead.cost)
        climber = Climber(self.scorer, self.moves, must_stop)

        def no_larger(old: Lead, new: Lead) -> bool:
            same = new.candidate.family == old.candidate.family
            return (
                same
                and new.steps <= old.steps
                and sum(_sizes(new.candidate).values()) <= sum(_sizes(old.candidate).values())
            )

        cut = 8.0
        while not must_stop() and cut > 1.5 and max(_sizes(lead.candidate).values(), default=0) > 4:
            size = max(_sizes(lead.candidate), key=_sizes(lead.candidate).__getitem__)
            ways = [{size: -math.log(cut)}, *(self.moves.growth(lead.candidate, -math.log(cut), size) for _ in "ab")]
            ways.insert(1, {key: -math.log(cut) for key, each in _sizes(lead.candidate).items() if each > cut**2})
            tried = (self.scorer(self.moves.along(lead.candidate, each)) for each in ways)
            shorter = climber.climb(
                max(tried, key=lambda each: each.score), 10 * max(patience / 2, 1), no_larger, enough=floor
            )
            if shorter.score >= floor and sum(_sizes(shorter.candidate).values()) < sum(
                _sizes(lead.candidate).values()
            ):
                lead = shorter
            else:
                cut /= 2
        return self._released(lead, floor) if lead.steps > _SHORT else lead

    def _released(self, lead: Lead, floor: float) -> Lead:
        """Where a condition such as t ≥ α/μ holds a size up, change the numbers that it depends on."""

        def at_least(candidate: Candidate) -> Lead:
            sizes = {key: -20.0 for key, each in candidate.numbers.items() if is_size(key, each) and key[-1] != "n"}
            return self.scorer(self.moves.along(candidate, sizes))

        if (least := at_least(lead.candidate)).score < floor or least.steps <= _SHORT:
            return lead
        lead, limit = least, self.scorer.spent + _SHORTENING
        for key in lead.candidate.numbers:
            change = at_least(self.moves.along(lead.candidate, {key: 0.1})).steps - lead.steps
            for length in (5, 4, 3, 2, 1, 0.5) if change else ():
                if self._must_stop(limit):
                    return lead
                other = at_least(self.moves.along(lead.candidate, {key: math.copysign(length, -change)}))
                lead = other if other.score >= floor and other.steps < lead.steps else lead
        return lead

    def _simplified(self, lead: Lead, floor: float, patience: float, tame: bool) -> Lead:
        space, limit, first = self.scorer.space, self.scorer.spent + _SIMPLIFYING * patience, lead

        def failing(candidate: Candidate, floor: float = floor) -> Candidate | None:
            if self._must_stop(limit):
                return None
            other = self.scorer(candidate)  # a condition may answer a simpler number with a far longer run
            admitted = other.steps <= 1.5 * first.steps and (other.stride >= 0.999 * first.stride or not tame)
            return other.candidate if admitted and other.score > floor else None

        lead = self.scorer(simplify(space, lead.candidate, failing))
        if lead.settled:  # floats then tell nearly as well as the exact checks that follow, and sooner
            limit += _SIMPLIFYING
            lead = self.scorer(least_sizes(space, lead.candidate, partial(failing, floor=2e-3 if lead.boxed else 1e-6)))
        return lead

    def _with_least(self, candidate: Candidate, witness: Witness) -> list[Witness]:
        """A score cannot tell the slightest violation from noise or a tie, and exact arithmetic can."""
        space, found = self.scorer.space, [(candidate, witness)]

        def failing(tried: Candidate) -> Candidate | None:
            if self.clock.left_to_confirm < 0:
                return None
            lead = self.scorer(tried)
            if any(lead.candidate == each for each, _ in found):
                return lead.candidate
            if lead.score < (-1e-6 if lead.settled else -0.3):
                return None
            if (smaller := confirm(space, lead.candidate, self.clock.affordable(_QUICK), None)) and refutes(smaller):
                found.append((lead.candidate, smaller))
                return lead.candidate
            return None

        while witness.result.exact and (least := least_sizes(space, candidate, failing)) != candidate:
            candidate = least
        return [*dict.fromkeys([next(each for at, each in found if at == candidate), witness])]


def _sizes(candidate: Candidate) -> dict[Key, float]:
    return {key: float(each) for key, each in candidate.numbers.items() if is_size(key, each)}


def _is_answered(witness: Witness | None) -> bool:
    return refutes(witness) or (witness is not None and (witness.result.exact or witness.result.verdict == "holds"))


def refutes(witness: Witness | None) -> bool:
    """Whether `check` calls it violated. One run in floats must also break the claim clearly."""
    if witness is None or witness.result.verdict != "violated":
        return False
    return witness.result.runs != 1 or casts_doubt(witness)


def casts_doubt(witness: Witness) -> bool:
    """Whether the sides lie clearly the wrong way round, which may fall short of a refutation."""
    lhs, rhs = witness.result.lhs, witness.result.rhs
    return lhs.low - rhs.high > 1e-6 * abs(lhs.low)
