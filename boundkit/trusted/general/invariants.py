"""Parts of the state that always equal the full gradient at another part, the mean of a table, or the start.

Each such equation is tried by induction: it must hold at the start or after the first step, and then be kept by every
step, whichever way its draws and comparisons go.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

from boundkit import limits
from boundkit.errors import LimitError
from boundkit.notation.parameters import n
from boundkit.trusted.general.language import index
from boundkit.trusted.general.losses import START, Losses
from boundkit.trusted.general.ratios import ONE, ZERO, Ratio
from boundkit.trusted.general.scope import Scope
from boundkit.trusted.general.stepping import AnyStep, Choose, Fork, State, Table, unknown_state, usable
from boundkit.trusted.general.terms import ANY_EXAMPLE, MEAN, OWN, Linear
from boundkit.trusted.refusals import OutOfReach, Unproved


class Invariant(NamedTuple):
    name: str
    source: str  # the table, or the point; none for the start
    since: int  # steps

    def value(self, state: State, losses: Losses, twin: bool, size: Ratio) -> Linear:
        if not self.source:
            return START
        source = state[self.source]
        if not isinstance(source, Table):
            return losses.mean_gradient(usable(source, Linear), twin)
        rows = source.row(ANY_EXAMPLE)
        if any(ANY_EXAMPLE in atom.draws_within for atom, _ in rows):
            raise OutOfReach("The mean of a table has no formula.")
        kept = [(atom, weight) for atom, weight in rows if (atom.kind, atom.place) != ("centred", ANY_EXAMPLE)]
        mean = Linear((atom.at(MEAN) if atom.place == ANY_EXAMPLE else atom, weight) for atom, weight in kept)
        mean = losses.mixed(mean, source.row(OWN)) if losses.coupled else mean
        if source.replaced is None:
            return mean
        place, new = source.replaced
        return mean + (new - source.row(place)) * (ONE / size)


def invariants_of(scope: Scope) -> list[Invariant]:
    kinds = scope.setting.program.kinds
    found: list[Invariant] = []
    for name in (name for name in kinds if kinds[name] == "vector"):
        for source in ("", *(each for each in kinds if kinds[each] != "number" and each != name)):
            # No part is both defined and a source, so the definitions have no order.
            if not any({name, source} & {each.name} or name == each.source for each in found):
                options = (Invariant(name, source, since) for since in ((0, 1) if source else (0,)))
                found += [each for each in options if _holds(each, scope.forked())][:1]
    return found


def _holds(invariant: Invariant, scope: Scope) -> bool:
    losses, size = Losses(scope, coupled=False), scope.number(n)
    steps, _ = scope.region.symbol(index("_steps"), lambda: index("_steps"), whole=True)
    scope.region.assume(steps)

    def is_met(state: State) -> bool:
        return not usable(state[invariant.name], Linear) - invariant.value(state, losses, False, size)

    def at_first(choose: Choose) -> bool:
        state = AnyStep(scope, losses, False, ZERO, 0, choose).start()
        return is_met(AnyStep(scope, losses, False, ONE, 0, choose).advance(state) if invariant.since else state)

    def is_kept(choose: Choose) -> bool:
        state = unknown_state(scope, False, steps)
        state[invariant.name] = invariant.value(state, losses, False, size)
        return is_met(AnyStep(scope, losses, False, steps + 1, 0, choose).advance(state))

    try:
        return _always(at_first, {}) and _always(is_kept, {})
    except (OutOfReach, Unproved, LimitError):
        return False


def _always(test: Callable[[Choose], bool], choices: Mapping[Hashable, int]) -> bool:
    def choose(key: Hashable, chances: Sequence[Ratio]) -> int:
        if key not in choices:
            raise Fork(key, chances)
        return choices[key]

    try:
        return test(choose)
    except Fork as fork:
        limits.require("The number of choices in a step", len(choices) + 1, limits.PROOF_CHOICES)
        return all(_always(test, {**choices, fork.key: each}) for each in range(len(fork.chances)))
