"""The value of a claim's sides: every expectation is written out as a mean over the outcomes of the draws."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from typing import NamedTuple

import sympy as sp
from flint import arb, fmpq

from boundkit.arithmetic.exact import Number, power
from boundkit.errors import ConditionError
from boundkit.methods.program import Program
from boundkit.notation import operators as op
from boundkit.notation.parameters import d
from boundkit.notation.printing import text
from boundkit.trusted.refusals import OutOfReach
from boundkit.trusted.sized.forms import ZERO, Form, Quantity, Vector, dot, total
from boundkit.trusted.sized.runs import Outcome, Part, Runs, Undrawn, mean_gradient
from boundkit.trusted.sized.setting import Setting, measures
from boundkit.trusted.sized.world import Sample, World


class Scene(NamedTuple):
    sample: Sample  # S
    ghost: Sample  # S′


@dataclass(frozen=True)
class Frame:
    """Where in the claim a term stands."""

    bound: Mapping[str, int]  # the indices of the sums around it
    scene: Scene
    outcome: Outcome
    sample: Sample  # S, or within `neighbour` S^(i)
    replaced: int | None = None  # i − 1, where an expectation averages over it
    inside: bool = False  # an expectation
    position: int = 0  # of the example, within `mean`

    def within(self, bound: Mapping[str, int]) -> Frame:
        return replace(self, bound=bound)


class Reader:
    """`given` is the scene of E_A and of what stands outside any expectation. E averages evenly over `drawn`."""

    def __init__(
        self, setting: Setting, program: Program | None, world: World, given: Scene, drawn: Sequence[Scene]
    ) -> None:
        self.setting, self.world, self._drawn = setting, world, drawn
        self.runs = None if program is None else Runs(program, setting, world)
        self.top = Frame({}, given, Outcome(), given.sample)

    def sides(self, small: sp.Expr, large: sp.Expr) -> tuple[Quantity, Quantity, int]:
        """Both sides to the power 1; or to the power 2 if they are sums of lengths, for these are not negative."""
        squarable = all(self._is_length(side, {}) and not side.has(op.E) for side in (small, large))
        if squarable and (measures(small) or measures(large)):
            return self._square(small, self.top), self._square(large, self.top), 2
        return self.number(small, self.top), self.number(large, self.top), 1

    def _is_length(self, node: sp.Expr, bound: Mapping[str, int]) -> bool:
        if not measures(node):
            return bool(self.setting.number(node, bound) >= 0)
        if type(node) is sp.Sum:
            return all(self._is_length(node.function, each) for each in self.setting.indices(node.limits, bound))
        if type(node) in (op.Named, op.E_A):
            return self._is_length(node.args[-1], bound)
        if node.is_Add or (node.is_Mul and sum(map(measures, node.args)) == 1):
            return all(self._is_length(each, bound) for each in node.args)
        return type(node) in op.LENGTHS or (node.is_Pow and node.exp is sp.S.Half)

    def number(self, node: sp.Basic, frame: Frame) -> Quantity:
        if not measures(node):
            return self.setting.number(node, frame.bound)
        self.setting.spend(1)
        world, first = self.world, next(iter(node.args), None)
        match type(node):
            case op.Named:
                return self.number(node.args[1], frame)
            case sp.Add:
                return total(self.number(each, frame) for each in _terms(node))
            case sp.Mul:
                return self._product(node, frame, [self.number(each, frame) for each in node.args])
            case sp.Sum:
                return total(self.number(first, each) for each in self._frames(node, frame))
            case sp.Pow if node.exp == 2:
                return self._square(first, frame)
            case sp.Pow if node.exp is sp.S.Half:
                return world.root(self.number(first, frame))
            case sp.Pow:
                base, exponent = (self.number(each, frame) for each in node.args)
                if not isinstance(base, Form) and not isinstance(exponent, Form):
                    return power(base, exponent)
            case sp.Min:
                return world.least([self.number(each, frame) for each in node.args])
            case op.least:
                if terms := [self.number(first, each) for each in self._frames(node, frame)]:
                    return world.least(terms)
                raise ConditionError(f"{text(node)} is the least of no numbers.")
            case sp.Max:
                return world.least([self.number(each, frame) * -1 for each in node.args]) * -1
            case sp.Abs:
                inside = self.number(first, frame)
                return world.least([inside, inside * -1]) * -1
            case sp.Piecewise:
                return self.number(self._case(node, frame), frame)
            case op.E | op.E_A:
                return self._expectation(node, frame)
            case op.L_S:
                return world.risk(frame.sample, self._queried(first, frame))
            case op.L_ghost:
                return world.risk(frame.scene.ghost, self._queried(first, frame))
            case op.L:
                return world.population_risk(self._queried(first, frame))
            case op.infimum:
                return world.infimum(frame.sample)
            case op.noise:
                return self.number(node.definition, frame)
            case op.mean:
                positions = range(len(frame.sample))
                return total(self.number(first, replace(frame, position=at)) for at in positions) * fmpq(
                    1, len(positions)
                )
            case op.example_loss:
                return world.loss(frame.sample[frame.position], self._queried(first, frame))
            case op.number if isinstance(number := self._state(first, frame), fmpq | arb):
                return number
            case op.inner:
                return world.inner(self.point(first, frame), self.point(node.args[1], frame))
            case op.dist | op.norm | op.grad_norm:
                return world.norm(self._measured(node, frame))
        raise _beyond(node)

    def point(self, node: sp.Basic, frame: Frame) -> Vector:
        self.setting.spend(1)
        match type(node):
            case op.Point if node in (op.w_S, op.w_star):
                best = self.world.minimiser(frame.sample) if node == op.w_S else self.world.population_minimiser()
                self.world.visit(best)
                return best
            case op.Point if node in op.FREE_POINTS:
                return self.world.free_point(node.name, frame.scene.sample if node == op.w_ref else ())
            case _ if isinstance(node, op.Iterate) and isinstance(part := self._state(node, frame), Vector):
                return part
            case op.entry if isinstance(table := self._state(node.args[0], frame), tuple):
                if isinstance(row := table[frame.position], Vector):
                    return row
            case op.example_grad:
                return self.world.gradient(frame.sample[frame.position], self._queried(node.args[0], frame))
            case op.neighbour:
                (sample, ghost), given = frame.scene, node.args[1:]
                i = self.setting.whole(given[0], frame.bound) - 1 if given else frame.replaced
                if i is None or not 0 <= i < len(sample):
                    raise ConditionError(f"{text(node)} replaces no example of the sample.")
                return self.point(node.args[0], replace(frame, sample=(*sample[:i], ghost[i], *sample[i + 1 :])))
            case op.grad:
                return mean_gradient(self.world, frame.sample, self._queried(node.args[0], frame))
            case op.along:
                coordinate = self.setting.whole(node.args[1], frame.bound)
                if not 1 <= coordinate <= self.setting.whole(d):
                    raise ConditionError(f"{text(node)} asks for the coordinate {coordinate}, and there is none.")
                return self.point(node.args[0], frame).along(coordinate - 1)
            case sp.Add:
                return sum((self.point(each, frame) for each in _terms(node)), ZERO)
            case sp.Sum | op.average:
                points = [self.point(node.args[0], each) for each in self._frames(node, frame)]
                if type(node) is op.average and not points:
                    raise ConditionError(f"{text(node)} is a mean of no points.")
                return sum(points, ZERO) * fmpq(1, len(points) if type(node) is op.average else 1)
            case sp.Mul if sum(map(measures, node.args)) == 1:
                (vector,) = filter(measures, node.args)
                factors = (self.setting.number(each, frame.bound) for each in node.args if each is not vector)
                return reduce(Vector.__mul__, factors, self.point(vector, frame))
        raise _beyond(node)

    def _queried(self, node: sp.Basic, frame: Frame) -> Vector:
        """A point at which the claim asks about the losses."""
        self.world.visit(x := self.point(node, frame))
        return x

    def _state(self, node: sp.Expr, frame: Frame) -> Part:
        """An iterate, or another part of the method's state."""
        indices = [self.setting.whole(each, frame.bound) for each in node.args]
        if type(node) is op.w and indices == [1]:
            return self.world.start
        algorithm = self.setting.theorem.algorithm
        if self.runs is None:
            raise OutOfReach(
                f"{type(algorithm).__name__} is a bk.Algorithm, whose `update` cannot be read. Write it as a bk.Method."
            )
        part, steps = self.runs.locate(node, indices)
        try:
            found = self.runs.state(frame.outcome, frame.sample, steps)[part]
        except Undrawn:
            if frame.inside:
                raise
            raise OutOfReach(f"{text(node)} is random, and stands outside any expectation.") from None
        if found is None:
            raise ConditionError(f"{text(node)} has no value here: the method divides by 0.")
        return found

    def _expectation(self, node: sp.Expr, frame: Frame) -> Quantity:
        scenes = self._drawn if type(node) is op.E else [frame.scene]
        any_index = any(len(each.args) == 1 for each in node.atoms(op.neighbour))
        frames = [
            Frame(frame.bound, scene, frame.outcome, scene.sample, replaced, inside=True)
            for scene in scenes
            for replaced in (range(len(scene.sample)) if any_index else [None])
        ]
        waiting: list[tuple[Number, Frame]] = [(fmpq(1, len(frames)), each) for each in reversed(frames)]
        terms = []
        while waiting:
            chance, frame = waiting.pop()
            try:
                terms.append(self.number(node.args[0], frame) * chance)
            except Undrawn as undrawn:
                self.setting.spend(len(undrawn.branches))
                waiting += [(chance * p, replace(frame, outcome=each)) for p, each in reversed(undrawn.branches)]
        return total(terms)

    def _square(self, node: sp.Expr, frame: Frame) -> Quantity:
        if measures(node):
            if type(node) in op.LENGTHS:
                vector = self._measured(node, frame)
                return self.world.inner(vector, vector)
            if node.is_Pow and node.exp is sp.S.Half:
                return self.number(node.base, frame)
            if node.is_Mul:
                return self._product(node, frame, [self._square(each, frame) for each in node.args])
        return self._product(sp.Pow(node, 2, evaluate=False), frame, [self.number(node, frame)] * 2)

    def _product(self, node: sp.Expr, frame: Frame, factors: list[Quantity]) -> Quantity:
        def times(a: Quantity, b: Quantity) -> Quantity:
            if not isinstance(a, Form) or not isinstance(b, Form):
                return a * b if isinstance(a, Form) else b * a
            u, v = a.as_length(), b.as_length()
            if u is None or v is None or node.has(op.E):  # a product of means over S is not the mean of the products
                raise _beyond(node)
            return dot(u, v)

        return reduce(times, factors)

    def _measured(self, length: sp.Expr, frame: Frame) -> Vector:
        """The vector whose length this is."""
        if type(length) is op.grad_norm:
            return self.point(op.grad(*length.args), frame)
        first, *others = (self.point(each, frame) for each in length.args)
        return first - others[0] if others else first

    def _case(self, node: sp.Piecewise, frame: Frame) -> sp.Expr:
        for value, condition in node.args:
            if measures(condition):
                raise _beyond(condition)
            if self.setting.number(condition, frame.bound):
                return value
        raise ConditionError(f"No case of {text(node)} applies.")

    def _frames(self, node: sp.Expr, frame: Frame) -> list[Frame]:
        return [frame.within(each) for each in self.setting.indices(node.limits, frame.bound)]


@lru_cache(maxsize=1024)
def _terms(node: sp.Add) -> list[sp.Expr]:
    """In an order that does not depend on their coefficients, so that a multiple of a claim has the same unknowns."""
    return sorted(node.args, key=lambda term: str(term.as_coeff_Mul()[1]))


def _beyond(node: sp.Basic) -> OutOfReach:
    return OutOfReach(
        f"The term {text(node):.200} is out of reach: at one size a claim must be linear in risks, inner products, "
        "norms and minima of such, under E or E_A."
    )
