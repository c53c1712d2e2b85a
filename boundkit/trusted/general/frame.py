"""Takes the expectation of a formula about the run, over the outcomes of the steps that are computed.

The steps that are computed use formal draws, which are independent of all unknown states. A measurement keeps its law
under that exchange only if it holds no state that might depend on the real draws, so any other is refused.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import sympy as sp

from boundkit.trusted.general.invariants import Invariant
from boundkit.trusted.general.losses import Losses
from boundkit.trusted.general.measurements import Reading
from boundkit.trusted.general.ratios import Ratio
from boundkit.trusted.general.scope import Scope
from boundkit.trusted.general.terms import (
    Linear,
)
from boundkit.trusted.general.worlds import Run, World
from boundkit.trusted.refusals import OutOfReach


@dataclass(frozen=True)
class Frame:
    """With `fixed`, everything is read in this one world. Otherwise a measurement is averaged over the worlds."""

    scope: Scope
    world: World
    fixed: bool = False

    @classmethod
    def of(cls, scope: Scope, coupled: bool, origins: Sequence[Ratio], found: Callable[[], list[Invariant]]) -> Frame:
        return cls(scope, World(Run(scope, Losses(scope, coupled), found, origins)))

    def within(self, scope: Scope) -> Frame:
        return replace(self, scope=scope)

    def in_each_world(self, compute: Callable[[Frame], Linear]) -> list[tuple[Ratio, Linear]]:
        return self.world.each(lambda world: compute(Frame(self.scope, world, fixed=True)))

    def vectors(self, node: sp.Expr) -> list[Linear]:
        """A point in each world."""
        return [each for _, each in self.in_each_world(lambda frame: Reading(frame.scope, frame.world).vector(node))]

    def form(self, node: sp.Expr) -> Linear:
        """The expectation of a number."""
        return Reading(self.scope, self.world).linear(node, self._averaged)

    def _averaged(self, node: sp.Expr, scope: Scope) -> Linear:
        def measure(frame: Frame) -> Linear:
            reading = Reading(scope, frame.world)
            found = reading.measurement(node)
            reading.require_related()
            return found

        if self.fixed:
            return measure(self)
        outcomes = self.in_each_world(measure)
        if len(outcomes) > 1 and scope.setting.mode == "worst":
            raise OutOfReach("A general proof takes the worst case only over a step with no coin and no drawn example.")
        return Linear.sum(found * chance for chance, found in outcomes)
