"""`prove`: looks in turns for a proof and for a counterexample. It never reads an id or a stored file."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from boundkit.errors import ConditionError, InputError, LimitError
from boundkit.notation.parameters import j
from boundkit.notation.parsing import Typed
from boundkit.proving.effort import Effort, Progress
from boundkit.proving.general.search import find
from boundkit.proving.general.sketch import Sketch
from boundkit.proving.proof import Proof, plainly
from boundkit.proving.sized.certifying import NotImplied, NotRounded
from boundkit.proving.sized.deciding import proof_at, witness_within
from boundkit.proving.verify import verify
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem
from boundkit.trusted.refusals import OutOfReach, Unproved
from boundkit.trusted.sized.setting import Unspecified
from boundkit.trusted.values import Value, read_at
from boundkit.witnesses.witness import Witness

if TYPE_CHECKING:
    from boundkit.search.falsify.outcome import Search

# In seconds.
_PATIENCE = 5  # the most that the search for a proof has to itself
_GLANCE = 4  # the most for each part of the first look for a counterexample
_ROOM_TO_COMPILE = 20  # with less left, `falsify` waits until the search for a proof is over
_BRIEFEST = 0.5  # for `falsify` to be worth starting


def prove(
    theorem: Theorem | str,
    at: Mapping[str, Typed] | None = None,
    sketch: Sketch | None = None,
    seconds: float = 60,
    *,
    progress: Progress | None = None,
) -> Proof:
    """Prove the theorem or refute it. What `at` leaves out stays general."""
    statement, effort = catalogue.with_claim(theorem, "prove"), Effort(seconds, progress)
    if sketch is not None and not isinstance(sketch, Sketch):
        raise InputError(f"A sketch is a bk.Sketch, not {sketch!r:.60}.")
    values = read_at(statement, at)
    hunt = _Hunt(statement, values, effort)
    try:
        return _settled(statement, values, sketch or Sketch(), effort, hunt)
    except _Refuted as refuted:
        return Proof(statement, "refuted", plainly(values), witness=refuted.witness)


def _settled(theorem: Theorem, at: dict[str, Value], sketch: Sketch, effort: Effort, hunt: _Hunt) -> Proof:
    """A proof at this size or in general, or else "open". The hunt ends it by raising `_Refuted`."""
    reasons, is_doubtful = [], True
    try:
        return proof_at(theorem, at, effort.share(0.7))
    except ConditionError as error:
        return Proof(theorem, "open", plainly(at), f"The theorem says nothing here. {error}")
    except NotImplied as error:  # it may be false, and then a counterexample is near
        hunt.at_small_sizes(effort.share(0.5))
        reasons.append(str(error))
    except NotRounded as error:
        reasons, is_doubtful = [str(error)], error.is_tight
    except Unspecified:
        pass
    except (Unproved, OutOfReach, LimitError) as error:
        reasons.append(str(error))
    proving = replace(effort.share(0.7), meanwhile=hunt.when_due) if is_doubtful else effort
    try:
        if (proof := verify(find(theorem, at, sketch, proving), theorem)).verdict == "proved":
            return proof
        reasons.append(proof.reason)
    except (Unproved, OutOfReach, LimitError, ConditionError) as error:
        reasons.append(str(error))
    if is_doubtful:
        hunt.to_the_end()
        reasons.append(hunt.account)
    return Proof(theorem, "open", plainly(at), " ".join(dict.fromkeys(reasons)), nearest=hunt.nearest)


class _Refuted(Exception):
    def __init__(self, witness: Witness) -> None:
        self.witness = witness


class _Hunt:
    """The turns of the search for a counterexample: a glance, and later all the time that is left."""

    def __init__(self, theorem: Theorem, at: dict[str, Value], effort: Effort) -> None:
        self.theorem, self.at, self.effort = theorem, at, effort
        self._searches: list[Search] = []
        self._refusal, self._has_glanced = "", False

    def when_due(self) -> None:
        """Most proofs are found in a few seconds. One that takes longer waits for the glance."""
        if not self._has_glanced and self.effort.spent > min(self.effort.seconds / 4, _PATIENCE):
            self._glance()
            if self.effort.left > _ROOM_TO_COMPILE:
                self._falsify(min(self.effort.left / 8, _GLANCE))

    def to_the_end(self) -> None:
        if not self._has_glanced:
            self._glance()
        if not self._searches:  # `falsify` does not count its compiling, so a brief one pays for that first
            self._falsify(min(self.effort.left / 8, _BRIEFEST))
        self._falsify(self.effort.left)

    def _glance(self) -> None:
        self._has_glanced = True
        self.at_small_sizes(self.effort.share(0.1, at_most=_GLANCE))

    def at_small_sizes(self, effort: Effort) -> None:
        """By the worst case, which needs nothing compiled."""
        if witness := witness_within(self.theorem, self.at, effort):
            raise _Refuted(witness)

    def _falsify(self, seconds: float) -> None:
        """It can hold a parameter at a number, but not at a sequence."""
        if self.effort.left < _BRIEFEST or any(isinstance(each, tuple) or each.has(j) for each in self.at.values()):
            return
        from boundkit.search.falsify.hunt import falsify

        def progress(spent: float, total: float, doing: str) -> None:
            self.effort.report(doing)

        try:
            search = falsify(self.theorem, seconds, len(self._searches), workers=1, ranges=self.at, progress=progress)
        except InputError as error:
            self._refusal = str(error)
            return
        if search.interrupted:
            raise KeyboardInterrupt
        if search.witness:
            raise _Refuted(search.witness)
        self._searches.append(search)

    @property
    def nearest(self) -> Witness | None:
        best = max(self._searches, key=lambda each: -math.inf if each.ratio is None else each.ratio, default=None)
        return None if best is None else best.largest

    @property
    def account(self) -> str:
        """What was searched, in words."""
        if not (longest := max(self._searches, key=lambda each: each.candidates, default=None)):
            return f"No counterexample was found at a few small sizes. {self._refusal}".strip()
        is_doubted = any(each.unconfirmed for each in self._searches)
        doubt = " At one the claim seems to fail, and no check could confirm that." * is_doubted
        return f"No counterexample was found among {longest.searched}.{doubt}"
