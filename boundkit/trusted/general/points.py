"""Reads a point of the run, or a gradient, as a linear combination of atoms."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import sympy as sp
from sympy.core.symbol import Str

from boundkit.notation import operators as op
from boundkit.trusted.general import language as say
from boundkit.trusted.general.language import is_measured, write
from boundkit.trusted.general.losses import START, Losses
from boundkit.trusted.general.ratios import ONE, ZERO, Ratio
from boundkit.trusted.general.scope import Scope
from boundkit.trusted.general.spans import Span, limits_of
from boundkit.trusted.general.stepping import Table, row, usable
from boundkit.trusted.general.terms import (
    ANY_COORDINATE,
    Atom,
    Linear,
    Place,
    along,
)
from boundkit.trusted.general.translation import expanded
from boundkit.trusted.general.worlds import World
from boundkit.trusted.refusals import OutOfReach


@dataclass(frozen=True)
class Points:
    """The points of one measurement in one world. It notes which states it looks at."""

    scope: Scope
    world: World
    position: Place | None = None  # that `over` has reached
    twin: bool = False
    before: bool = False  # read a table as it was before the step
    sources: set[tuple[Ratio | None, bool]] = field(default_factory=set)  # each origin, and whether a step follows
    replaced: set[Place] = field(default_factory=set)

    @property
    def losses(self) -> Losses:
        return self.world.run.losses

    def require_related(self) -> None:
        origins = {origin for origin, _ in self.sources - {(ZERO, False)}}
        if any(stepped for _, stepped in self.sources) and len(origins) > 1 and self.scope.setting.program.draws:
            raise OutOfReach("A measurement holds both a computed step and a point that may depend on its draws.")

    def vector(self, node: sp.Expr) -> Linear:
        scope, node = self.scope, expanded(node)
        match node:
            case sp.Integer() if node == 0:
                return Linear()
            case sp.Add():
                return Linear.sum(map(self.vector, node.args))
            case sp.Mul():
                factor, rest = split(node, scope)
                return self.vector(factor) * scope.number(rest)
            case op.w_S if not self.twin and scope.starts_at_minimiser():
                return START
            case op.Point() if node == op.w_S or not self.twin:
                return Linear.of(Atom("point", node.name + "′" * self.twin))
            case op.w(args=(1,)):
                return START
            case op.Iterate():
                point, needs = scope.setting.locate(node)
                for each in needs:
                    scope.require(scope.number(each), "for an inner iterate to exist, {}")
                return self.vector(point)
            case op.neighbour() if self.losses.coupled and not self.twin:
                return replace(self, twin=True).vector(node.args[0])
            case say.part() | say.crossed() | say.queried():
                return self._of_run(node)
            case say.slope(args=(say.REGULARISER, point)) if not self.twin:
                return self.losses.subgradient(self.vector(point))
            case say.slope(args=(function, point)):
                return self._of(function, self.vector(point), self.losses.mean_gradient, self.losses.gradient)
            case op.along(args=(point, say.coordinate)):
                self.sources.add((None, False))
                return along(self.vector(point), ANY_COORDINATE)
            case sp.Sum() | op.average():
                return self._sum_of_points(node)
        raise OutOfReach(f"A general proof has no rule for the point {write(node)[:200]}.")

    def _of_run(self, node: sp.Expr) -> Linear:
        (label, steps), world = node.args, self.world
        steps = self.scope.whole(steps)
        origin, ahead = world.run.origin(steps - 1 if isinstance(node, say.crossed) else steps)
        self.sources.add((origin, bool(ahead) or not isinstance(node, say.part)))
        if isinstance(node, say.part):
            state = world.state(origin, ahead, self.twin, self.scope)
        elif self.scope.region.parent or (isinstance(node, say.crossed) and (self.twin or not self.losses.coupled)):
            raise OutOfReach(f"{write(node)} has no meaning here.")
        else:
            state, queried = world.step(origin, ahead, self.twin, self.twin or isinstance(node, say.crossed))
            if isinstance(node, say.queried):
                return next((point for at, point in enumerate(queried) if label == at), START)
        if not isinstance(label, Str) or label.name not in state:
            raise OutOfReach(f"The method's state has no part {write(label)}.")
        held = state[label.name]
        if not isinstance(held, Table) or self.position is None:
            return usable(held, Linear)
        if held.replaced:
            self.replaced.add(held.replaced[0])
        return held.row(self.position) if self.before else row(held, self.position)

    def _sum_of_points(self, node: sp.Expr) -> Linear:
        """It stays one unknown vector."""
        *inner, (place, first, last) = limits_of(node)
        span = Span(self.scope.region, self.scope.whole(first), self.scope.whole(last))
        within = replace(self, scope=self.scope.along(place, span))
        term = within.vector(node.func(node.function, *inner) if inner else node.function)
        atom = Atom("sum of points", term, *span.ends)
        if atom.draws:
            raise OutOfReach(f"A general proof has no rule for the point {write(node)[:200]}.")
        if isinstance(node, sp.Sum):
            return Linear.of(atom)
        self.scope.require(span.high - span.low, "the length of the range of a mean less 1, {},")
        return Linear.of(atom, ONE / (span.high - span.low + 1))

    def _of(
        self,
        function: sp.Basic,
        point: Linear,
        mean: Callable[[Linear, bool], Linear],
        single: Callable[[Place, Linear], Linear],
    ) -> Linear:
        twin = function in (say.NEIGHBOUR, say.TWIN)
        if self.twin or (twin and not self.losses.coupled):
            raise OutOfReach("A general proof takes neighbour(...) of points of the run alone.")
        if function in (say.SAMPLE, say.NEIGHBOUR):
            return mean(point, twin)
        if function in (say.EXAMPLE, say.TWIN) and self.position is not None:
            return single(self.losses.example(self.position, twin), point)
        if function == say.TEST and self.losses.composite:
            raise OutOfReach("A general proof has no rule for the loss on a test point beside a regulariser.")
        if function == say.REGULARISER and not self.losses.composite:
            return Linear()
        if function in (say.POPULATION, say.GHOST, say.REGULARISER, say.TEST):
            return single(function.name, point)
        raise OutOfReach(f"There is no function {write(function)} here.")


def split(product: sp.Mul, scope: Scope) -> tuple[sp.Expr, sp.Expr]:
    """The one factor that is measured, and the others."""
    measured = [each for each in product.args if is_measured(each)]
    moving = [each for each in measured if not _is_number(each, scope)]
    if len(moving) > 1:
        raise OutOfReach(f"A general proof has no rule for the product {write(product)[:200]}.")
    factor = moving[0] if moving else measured[0] if len(measured) == 1 and not _has_root(measured[0]) else sp.S.One
    return factor, sp.Mul(*(each for each in product.args if each is not factor))


def _has_root(node: sp.Expr) -> bool:
    return bool(node.is_Pow and not node.exp.is_integer)


def _is_number(node: sp.Basic, scope: Scope) -> bool:
    if isinstance(node, op.Measurement | op.Vector | op.Point | op.Ranged | say.over):
        return scope.setting.is_known_at_start(node)
    return not is_measured(node) or all(_is_number(each, scope) for each in node.args)
