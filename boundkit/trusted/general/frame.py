"""Reads a formula about the run as a linear combination of expectations of atoms.

The steps that are computed use formal draws, which are independent of all unknown states. A measurement keeps its law
under that exchange only if it holds no state that might depend on the real draws, so any other is refused.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import sympy as sp
from sympy.core.symbol import Str

from boundkit.notation import operators as op
from boundkit.notation.parameters import d, n
from boundkit.trusted.general import language as say
from boundkit.trusted.general.invariants import Invariant
from boundkit.trusted.general.language import LENGTHS, is_measured, write
from boundkit.trusted.general.losses import MINIMISER, START, Losses
from boundkit.trusted.general.ratios import ONE, ZERO, Ratio
from boundkit.trusted.general.scope import Scope, limits_of
from boundkit.trusted.general.stepping import Table, row, usable
from boundkit.trusted.general.terms import (
    ANY_COORDINATE,
    ANY_EXAMPLE,
    CONSTANT,
    OWN,
    Atom,
    Linear,
    Place,
    along,
    expected_inner,
    plain_inner,
)
from boundkit.trusted.general.translation import expanded, vector_of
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
        return [each for _, each in self.in_each_world(lambda frame: Reading(frame).vector(node))]

    def form(self, node: sp.Expr) -> Linear:
        """The expectation of a number."""
        return Reading(self).linear(node, self._averaged)

    def _averaged(self, node: sp.Expr, scope: Scope) -> Linear:
        def measure(frame: Frame) -> Linear:
            reading = Reading(frame.within(scope))
            found = reading.measurement(node)
            reading.require_related()
            return found

        if self.fixed:
            return measure(self)
        outcomes = self.in_each_world(measure)
        if len(outcomes) > 1 and scope.setting.mode == "worst":
            raise OutOfReach("A general proof takes the worst case only over a step with no coin and no drawn example.")
        return Linear.sum(found * chance for chance, found in outcomes)

    def summed(self, limit: sp.Tuple, term: Callable[[Scope], Linear]) -> Linear:
        """The sum over a range. What does not depend on the index is taken outside."""
        scope, span = self.scope, self.scope.range(*limit)
        parts = [term(each) for each in span.last]
        for atom, weight in term(span.rest) if span.rest else ():
            assert span.rest is not None
            for fixed, moving in scope.separated(span, weight):
                if span.rest.region.varying(atom.variables):
                    parts.append(Linear.of(Atom("sum", atom, moving, span.running, span.low, span.high), fixed))
                else:
                    parts.append(Linear.of(atom, fixed * scope.added(span, moving)))
        return Linear.sum(parts)


@dataclass(frozen=True)
class Reading:
    """One measurement in one world. It notes which states it looks at."""

    frame: Frame
    position: Place | None = None  # that `over` has reached
    twin: bool = False
    before: bool = False  # read a table as it was before the step
    sources: set[tuple[Ratio | None, bool]] = field(default_factory=set)  # each origin, and whether a step follows
    replaced: set[Place] = field(default_factory=set)

    @property
    def scope(self) -> Scope:
        return self.frame.scope

    @property
    def losses(self) -> Losses:
        return self.frame.world.run.losses

    def require_related(self) -> None:
        origins = {origin for origin, _ in self.sources - {(ZERO, False)}}
        if any(stepped for _, stepped in self.sources) and len(origins) > 1 and self.scope.setting.program.draws:
            raise OutOfReach("A measurement holds both a computed step and a point that may depend on its draws.")

    # Numbers

    def linear(self, node: sp.Expr, measure: Callable[[sp.Expr, Scope], Linear]) -> Linear:
        scope, setting = self.scope, self.scope.setting
        if not is_measured(node):
            return Linear.of(CONSTANT, scope.number(node))
        node = expanded(node)
        match node:
            case sp.Add():
                return Linear.sum(self.linear(each, measure) for each in node.args)
            case sp.Mul():
                factor, rest = _split(node, scope)
                return self.linear(factor, measure) * scope.number(rest)
            case op.E() | op.E_A() | op.worst() if type(node).__name__ == setting.mode:
                return self.linear(node.args[0], measure)
            case sp.Sum():
                *inner, limit = limits_of(node)
                term = sp.Sum(node.function, *inner) if inner else node.function
                return self.frame.summed(limit, lambda each: self._within(each).linear(term, measure))
            case op.least() if self.position is None:
                return Linear.of(Atom("least", write(node), repr([*scope.indices]), *scope.indices.values()))
            case op.infimum():
                return (
                    self.linear(op.L_S(op.w_S), measure)
                    if setting.has_minimiser(op.w_S)
                    else Linear.of(Atom("infimum"))
                )
            case sp.Pow(base=op.dist() | op.norm() | op.grad_norm(), exp=2) | say.over():
                return measure(node, scope)
            case op.Measurement() if not (isinstance(node, LENGTHS) and _is_radius(node, scope)):
                return measure(node, scope)
        return Linear.of(CONSTANT, scope.number(node))

    def _within(self, scope: Scope) -> Reading:
        return replace(self, frame=self.frame.within(scope))

    def measurement(self, node: sp.Expr) -> Linear:
        match node:
            case say.over(args=(positions, number)) if self.position is None:
                return self._over(positions, number)
            case sp.Pow():
                vector = self.vector(vector_of(node.base))
                return self._inner(vector, vector)
            case op.inner(args=(a, b)):
                return self._inner(self.vector(a), self.vector(b))
            case op.dist() | op.norm() | op.grad_norm():
                return self._length(self.vector(vector_of(node)))
            case say.value(args=(function, point)):
                return self._of(function, self.vector(point), self.losses.mean_value, self.losses.value)
        raise OutOfReach(f"A general proof has no rule for {write(node)[:200]}.")

    def _inner(self, a: Linear, b: Linear) -> Linear:
        if self.scope.setting.mode == "worst":
            return plain_inner(a, b)
        return expected_inner(a, b, self.scope.with_indices({}).number(d))

    def _length(self, vector: Linear) -> Linear:
        if not vector - START + MINIMISER and self.scope.setting.is_known_at_start(say.RADIUS):
            return Linear.of(CONSTANT, self.scope.number(say.RADIUS))
        for _, weight in sorted(vector):
            if sign := self.scope.region.domain.sign(weight, strict=True):
                return Linear.of(Atom("length", vector * (ONE / weight)), weight * sign)
        return Linear.of(Atom("length", vector)) if vector else vector

    def _over(self, positions: sp.Basic, number: sp.Expr) -> Linear:
        """A mean over positions is that over the tables before the step, corrected for the row that it replaced."""
        coupled, share = self.losses.coupled, ONE / self.scope.with_indices({}).number(n)

        def at(position: Place, before: bool = False) -> Linear:
            reading = replace(self, position=position, before=before)
            return reading.linear(number, lambda node, scope: reading._within(scope).measurement(node))

        if positions not in ((say.ALL, say.SHARED, say.REPLACED) if coupled else (say.ALL,)):
            raise OutOfReach(f"There are no positions {write(positions)} here.")
        if positions == say.REPLACED:
            return at(OWN)
        if self.scope.setting.mode == "worst":
            raise OutOfReach("A general proof has no rule for a mean over the examples within worst(...).")
        total = at(ANY_EXAMPLE, before=True) * (1 - share if coupled else ONE)
        if len(changed := self.replaced - {OWN}) > 1:
            raise OutOfReach("A general proof cannot take a mean over tables in which different rows were replaced.")
        for place in changed:
            total += (at(place) - at(place, before=True)) * share
        return total + at(OWN) * share if coupled and positions == say.ALL else total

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

    # Points

    def vector(self, node: sp.Expr) -> Linear:
        scope, node = self.scope, expanded(node)
        match node:
            case sp.Integer() if node == 0:
                return Linear()
            case sp.Add():
                return Linear.sum(map(self.vector, node.args))
            case sp.Mul():
                factor, rest = _split(node, scope)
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
                    scope.require(scope.number(each), f"for the point {write(node)} to exist, {write(each)}")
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
        (label, steps), world = node.args, self.frame.world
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
        span = self.scope.whole_range(place, self.scope.whole(first), self.scope.whole(last))
        assert span.rest is not None
        term = self._within(span.rest).vector(node.func(node.function, *inner) if inner else node.function)
        atom = Atom("sum of points", term, span.running, span.low, span.high)
        if atom.draws:
            raise OutOfReach(f"A general proof has no rule for the point {write(node)[:200]}.")
        if isinstance(node, sp.Sum):
            return Linear.of(atom)
        self.scope.require(span.high - span.low, f"the length of the range of {write(node)[:200]}, less 1,")
        return Linear.of(atom, ONE / (span.high - span.low + 1))


def _split(product: sp.Mul, scope: Scope) -> tuple[sp.Expr, sp.Expr]:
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


def _is_radius(length: sp.Expr, scope: Scope) -> bool:
    """A distance from the start, to the first power, is read as a number."""
    return bool(length.has(op.w)) and scope.setting.is_known_at_start(length)
