"""From a lead that seems to break the claim to the simplest violation that a check confirms."""

from __future__ import annotations

from dataclasses import dataclass, field

from boundkit.search.falsify.clock import Clock
from boundkit.search.falsify.scoring import Lead, Scorer
from boundkit.search.falsify.shortening import SHORT, Shortener
from boundkit.search.falsify.simplifying import least_sizes
from boundkit.search.falsify.starts import Starts
from boundkit.search.falsify.witnessing import as_given, confirm, probe
from boundkit.search.space.candidates import Candidate
from boundkit.witnesses.witness import Witness

_GLANCE, _QUICK, _THOROUGH = 3_000, 30_000, 200_000  # exact work for a ratio, a first look at a violation, and a last
_INSISTING = 1.5e9, 6e9, 2e10  # multiplications for further looks by sampling
_RUNGS = (6, 0.1), (12, 0.25), (24, 0.55), (48, 1)  # sizes for exact checks, and the ratio that earns the next
_LONG = 1_000  # steps, past which an exact run is tried only if one in floats does not tell


@dataclass(frozen=True)
class Findings:
    violations: list[Witness] = field(default_factory=list)  # the simplest first
    others: list[Witness] = field(default_factory=list)
    out_of_reach: Lead | None = None  # it seems to break the claim, and no check could confirm that
    unsure: Lead | None = None  # it may, and only an exact check of a tame relative could tell


@dataclass(frozen=True)
class Confirmer:
    scorer: Scorer
    moves: Starts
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
            candidate = lead.candidate.having({key: size for key, each in lead.candidate.sizes.items() if each > 4})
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
        simple = self._simple(lead, patience, tame)
        in_floats = simple.settled and not simple.boxed and simple.steps > _LONG
        simplest = self._confirm(simple.candidate, _GLANCE if in_floats else _QUICK)
        if not _is_answered(simplest):
            if simplest and _is_promising(simplest) and simple.steps > _LONG and not simple.boxed:
                return self._insisted(simple, [simplest])  # only more runs can tell
            simplest = self._confirm(simple.candidate, _THOROUGH * patience) or simplest
        work = _GLANCE if refutes(simplest) else _QUICK
        largest = None if simple.candidate == lead.candidate else self._confirm(lead.candidate, work)
        found = [each for each in (simplest, largest) if each]
        misled = simple.steps <= SHORT or any(each.result.exact and not refutes(each) for each in found)
        if simplest and refutes(simplest) and simplest.result.exact:
            found[:1], misled = self._with_least(simple.candidate, simplest)[:1], False
        if violations := [each for each in found if refutes(each) and not (misled and each.result.runs == 1)]:
            return Findings(violations)
        if exact := [each for each in found if each.result.exact]:
            return Findings(others=exact)
        return self._insisted(simple if simple.score >= lead.score / 3 or lead.boxed else lead, found)

    def _simple(self, lead: Lead, patience: float, tame: bool) -> Lead:
        if lead.settled:
            floor = min(lead.score / 2, 0.01)
        elif lead.steps > _LONG:  # the runs that a check needs grow as the square of one over the margin
            floor = min(0.8 * lead.score, 0.35)
        else:
            floor = min(lead.score / 2, 0.35 if self.doubted and not tame else 0.05)
        shortener = Shortener(self.scorer, self.moves, self.clock, floor)
        needs_exact = lead.settled and lead.boxed and lead.steps > _LONG  # floats cannot stand in
        short = lead if tame else shortener.shortened(lead, 4 if needs_exact else patience)
        return shortener.simplified(short, patience, tame)

    def _insisted(self, lead: Lead, found: list[Witness]) -> Findings:
        """A mean that a few runs carry takes thousands of runs. They are spent while that many look like enough."""
        room = self.clock.sampling(0.7)
        for wanted in _INSISTING[: int(not self.doubted) if lead.boxed else None]:
            work, before = min(wanted, room), self.clock.left_to_confirm
            more = probe(self.scorer.space, lead.candidate, work, self._seed())
            if more and refutes(more) and more.result.runs != 1:
                return Findings([more])
            found += [more] if more else []
            # At the pace of this look. Before a violation, its runs are repeated to test their rounding.
            left = self.clock.left_to_confirm
            room = work * left / (2 * max(before - left, 1e-3))
            if not (more and _is_promising(more)) or room < work:
                break
        return Findings(others=found, out_of_reach=lead)

    def _seed(self) -> int:
        return self.moves.random.getrandbits(31)

    def _confirm(self, candidate: Candidate, work: float) -> Witness | None:
        return confirm(self.scorer.space, candidate, self.clock.affordable(work), self._seed())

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


def _is_promising(witness: Witness) -> bool:
    result = witness.result
    return result.lhs.value > result.rhs.value and 0 < (result.more_runs or 0) < 16 * (result.runs or 0)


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
