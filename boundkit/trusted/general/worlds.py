"""The states of a run near some step, in each outcome of its coins and of whether a draw is position i."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from boundkit import limits
from boundkit.notation.parameters import n
from boundkit.trusted.general.invariants import Invariant
from boundkit.trusted.general.losses import Losses
from boundkit.trusted.general.ratios import ONE, ZERO, Ratio
from boundkit.trusted.general.scope import Scope
from boundkit.trusted.general.stepping import Fork, State, Step, unknown_state
from boundkit.trusted.general.terms import Linear
from boundkit.trusted.refusals import OutOfReach

T = TypeVar("T")
_STEPS = 2  # that are taken from one origin


@dataclass(frozen=True)
class Run:
    """A state that is a step or two after one of the `origins`, or the start, is computed. Any other is unknown."""

    scope: Scope
    losses: Losses
    invariants: Callable[[], Sequence[Invariant]]
    origins: Sequence[Ratio]
    stepped_from: set[Ratio] = field(default_factory=set)

    def origin(self, steps: Ratio) -> tuple[Ratio, int]:
        """The number of steps at which the computation of this state begins, and how many it takes."""
        for origin in (*self.origins, ZERO):
            if (ahead := (steps - origin).integer) is not None and 0 <= ahead <= _STEPS:
                return origin, ahead
        return steps, 0

    def unknown(self, steps: Ratio, twin: bool, scope: Scope) -> State:
        scope.require(steps, "the number of steps before a point")
        state = unknown_state(scope, twin, steps)
        for each in self.invariants():
            if scope.holds(steps - each.since):
                state[each.name] = each.value(state, self.losses, twin, scope.with_indices({}).number(n))
        return state


@dataclass(frozen=True)
class World:
    run: Run
    chance: Ratio = ONE
    choices: dict[Hashable, int] = field(default_factory=dict)
    _stepped: dict[Hashable, tuple[State, list[Linear]]] = field(default_factory=dict)
    _children: dict[Hashable, list[World]] = field(default_factory=dict)

    def each(self, compute: Callable[[World], T]) -> list[tuple[Ratio, T]]:
        """The result in each outcome of the choices that it depends on, with that outcome's chance."""
        try:
            return [(self.chance, compute(self))]
        except Fork as fork:
            limits.require("The number of choices in a step", len(self.choices) + 1, limits.PROOF_CHOICES)
            if fork.key not in self._children:
                self._children[fork.key] = [
                    World(self.run, self.chance * chance, {**self.choices, fork.key: outcome}, dict(self._stepped))
                    for outcome, chance in enumerate(fork.chances)
                    if chance
                ]
            return [found for child in self._children[fork.key] for found in child.each(compute)]

    def state(self, origin: Ratio, ahead: int, twin: bool, scope: Scope) -> State:
        if ahead:
            return self.step(origin, ahead - 1, twin, twin)[0]
        return self.run.unknown(origin, twin, scope) if origin else self._step(ZERO, 0, twin).start()

    def step(self, origin: Ratio, offset: int, twin: bool, on_twin: bool) -> tuple[State, list[Linear]]:
        """The state after one more step of a run, on either sample, and the points that the step queries."""
        key = origin, offset, twin, on_twin
        self.run.stepped_from.add(origin)
        if len(self.run.stepped_from) > 1 and self.run.scope.setting.mode == "worst":
            raise OutOfReach("Within worst(...), a derivation computes steps from one origin.")  # they share draws
        if key not in self._stepped:
            step = self._step(origin, offset, on_twin, clock=origin + offset + 1)
            self._stepped[key] = step.advance(self.state(origin, offset, twin, self.run.scope)), step.queried
        return self._stepped[key]

    def _step(self, origin: Ratio, offset: int, twin: bool, clock: Ratio = ZERO) -> Step:
        def choose(draw: Hashable, chances: Sequence[Ratio]) -> int:
            if (origin, draw) not in self.choices:
                raise Fork((origin, draw), chances)
            return self.choices[origin, draw]

        return Step(self.run.scope, self.run.losses, twin, clock, offset, choose)
