"""Losses about which nothing is known: each gradient and each value that is asked for is a new unknown."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from typing import Literal, NamedTuple, TypeAlias

from flint import fmpq

from boundkit import limits
from boundkit.arithmetic.exact import Number, power, rational, smaller
from boundkit.trusted.refusals import OutOfReach
from boundkit.trusted.sized.classes import Entry
from boundkit.trusted.sized.forms import LENGTHS, ONE, VALUES, ZERO, Axis, Form, Quantity, Vector, as_form, dot, total
from boundkit.trusted.sized.world import Sample

Shares: TypeAlias = tuple[tuple[int, Fraction], ...]  # the weight of each example in a risk
Role: TypeAlias = Literal["point", "gradient", "value", "root", "least"]


class Unknown(NamedTuple):
    role: Role
    depends: frozenset[int]  # the examples that it is a function of


@dataclass
class Function:
    """What has been asked of one function."""

    level: Form  # its first value. The others are this plus an unknown, so that it drops out of any difference.
    entries: list[Entry] = field(default_factory=list)
    taken: dict[Hashable, Entry] = field(default_factory=dict)  # by point: the entry whose gradient a run takes
    values: dict[Hashable, Form] = field(default_factory=dict)


class Unknowns:
    """A `World`. `population` lists the examples that L is the mean of.

    If it is None, the `examples` are independent draws from any population. Every number then stands for its
    expectation over them, and L(x) is the loss of any example that x does not depend on.
    """

    def __init__(self, examples: Sample, population: Sample | None, coordinates: int, composite: bool) -> None:
        self.examples, self.population, self.coordinates = examples, population, coordinates
        self.axes: dict[Axis, Unknown] = {(LENGTHS, 0): Unknown("root", frozenset())}
        self.size = 0  # how many are vectors
        self.start = self._fresh("point")  # other points are offsets from it, so it too drops out of differences
        self.losses: dict[int, Function] = {}
        self.regulariser = self._function() if composite else None
        self.visited: set[Hashable] = set()
        self.free_points: dict[tuple[str, Sample], Vector] = {}
        self.optima: dict[Shares, Entry] = {}  # of the mean loss, at the minimiser of the risk
        self.infima: dict[Shares, Form] = {}
        self.balanced: dict[int, Vector] = {}  # for each example, a subgradient at w_star whose expectation is 0
        self.roots: list[Entry] = []  # x = √f; g is the vector, if x is its norm
        self.minima: list[tuple[Form, Sequence[Quantity]]] = []
        self._proxes: dict[Hashable, Vector] = {}
        self._norms: dict[Hashable, Quantity] = {}
        self._w_star: Vector | None = None

    def is_differentiable(self, sample: Sample) -> bool:
        """Whether the gradients that a run takes at the sample's minimiser are those that show it to be one."""
        raise NotImplementedError

    def interpolates(self, sample: Sample) -> bool:
        """Whether the sample's minimiser minimises each of its losses."""
        raise NotImplementedError

    def has_minimiser(self, sample: Sample) -> bool:
        raise NotImplementedError

    def free_point(self, name: str, sample: Sample = ()) -> Vector:
        if (name, sample) not in self.free_points:
            self.free_points[name, sample] = self.start + self._fresh("point", frozenset(sample))
        return self.free_points[name, sample]

    def visit(self, x: Vector) -> None:
        self.visited.add(x.key)

    def gradient(self, example: int, x: Vector) -> Vector:
        return self.entry(example, x).g

    def entry(self, example: int, x: Vector) -> Entry:
        function = self._loss(example)
        if x.key not in function.taken:
            function.taken[x.key] = self._add(function, x, self._fresh("gradient", self._depends(x) | {example}))
        return function.taken[x.key]

    def loss(self, example: int, x: Vector) -> Form:
        return self._loss(example).values.get(x.key) or self.entry(example, x).f

    def risk(self, examples: Sample, x: Vector) -> Form:
        return as_form(total(self.loss(each, x) * rational(share) for each, share in shares(examples))) + self.penalty(
            x
        )

    def penalty(self, x: Vector) -> Form:
        """R(x), which a claim takes to be finite. Then R has a subgradient at x, or can be changed to have one: the
        convex hull of its values at the finitely many points that are asked for keeps those and their subgradients."""
        if self.regulariser is None:
            return Form()
        if x.key not in self.regulariser.values:
            self._add(self.regulariser, x, self._fresh("gradient", self._depends(x)))
        return self.regulariser.values[x.key]

    def prox(self, x: Vector, step: Number) -> Vector:
        """The point x − step·s at which s is a subgradient of R."""
        if self.regulariser is None:
            return x
        if not step > 0:
            raise OutOfReach("The method takes a proximal step whose size is not positive.")
        if (key := (x.key, (ONE * step).key)) not in self._proxes:
            s = self._fresh("gradient", self._depends(x))
            self._proxes[key] = self._add(self.regulariser, x - s * step, s).x
        return self._proxes[key]

    def minimiser(self, sample: Sample) -> Vector:
        """Any point at which subgradients of the losses and of R cancel. That covers the one nearest to the start."""
        if (weights := shares(sample)) not in self.optima:
            depends = frozenset(sample)
            x = self.start + self._fresh("point", depends)
            rest = mean = self._regulariser_slope(x, depends) * -1
            for example, share in weights:
                last = example == weights[-1][0] or self.interpolates(sample)
                g = rest * (1 / rational(share)) if last else self._fresh("gradient", depends)
                rest -= g * rational(share)
                self._add_optimal(example, x, g, sample)
            value = total(self.loss(example, x) * rational(share) for example, share in weights)
            self.optima[weights] = Entry(x, mean, as_form(value))
        return self.optima[weights].x

    def infimum(self, sample: Sample) -> Form:
        if self.has_minimiser(sample):
            return self.risk(sample, self.minimiser(sample))
        if (weights := shares(sample)) not in self.infima:
            levels = [self._loss(example).level * rational(share) for example, share in weights]
            levels += [] if self.regulariser is None else [self.regulariser.level]
            self.infima[weights] = Form(self._fresh("value")) + total(levels)
        return self.infima[weights]

    def population_risk(self, x: Vector) -> Form:
        examples = self.population or tuple(each for each in self.examples if each not in self._depends(x))
        if not examples:
            raise OutOfReach("L is taken at a point that depends on both S and its neighbour.")
        return self.risk(examples, x)

    def population_minimiser(self) -> Vector:
        if self.population is not None:
            return self.minimiser(self.population)
        if self._w_star is None:
            x = self._w_star = self.start + self._fresh("point")
            s = self._regulariser_slope(x, frozenset())
            for example in self.examples:
                self.balanced[example] = self._fresh("gradient", frozenset([example]))
                self._add_optimal(example, x, self.balanced[example] - s, (example,))
        return self._w_star

    def inner(self, u: Vector, v: Vector) -> Form:
        return dot(u, v)

    def norm(self, u: Vector) -> Quantity:
        if u.parts and u.key not in self._norms:
            self._norms[u.key] = self.root(dot(u, u), u)
        return self._norms.get(u.key, fmpq(0))

    def root(self, radicand: Quantity, vector: Vector = ZERO) -> Quantity:
        if not isinstance(radicand, Form):
            return power(radicand, fmpq(1, 2))
        self.roots.append(Entry(self._fresh("root"), vector, radicand))
        return dot(self.roots[-1].x, ONE)

    def least(self, terms: Sequence[Quantity]) -> Quantity:
        if len(terms) == 1 or not any(isinstance(each, Form) for each in terms):
            return reduce(smaller, terms)
        self.minima.append((Form(self._fresh("least")), terms))
        return self.minima[-1][0]

    def _fresh(self, role: Role, depends: frozenset[int] = frozenset()) -> Vector:
        scalar = {"value": [VALUES], "least": [VALUES], "root": [LENGTHS]}
        blocks, number = scalar.get(role) or range(self.coordinates or 1), len(self.axes)
        self.size += 0 if blocks == [VALUES] else len(blocks)
        limits.require("The number of unknown vectors at this size", self.size, limits.UNKNOWN_VECTORS)
        self.axes |= {(block, number): Unknown(role, depends) for block in blocks}
        return Vector({(block, number): fmpq(1) for block in blocks})

    def _depends(self, x: Vector) -> frozenset[int]:
        return frozenset().union(*(self.axes[axis].depends for axis in x.parts))

    def _function(self) -> Function:
        return Function(Form(self._fresh("value")))

    def _loss(self, example: int) -> Function:
        if example not in self.losses:
            self.losses[example] = self._function()
        return self.losses[example]

    def _add(self, function: Function, x: Vector, g: Vector) -> Entry:
        if x.key not in function.values:
            function.values[x.key] = function.level + (Form(self._fresh("value")) if function.values else 0)
        function.entries.append(Entry(x, g, function.values[x.key]))
        return function.entries[-1]

    def _add_optimal(self, example: int, x: Vector, g: Vector, sample: Sample) -> None:
        entry = self._add(self._loss(example), x, g)
        if self.is_differentiable(sample):
            self._loss(example).taken[x.key] = entry

    def _regulariser_slope(self, x: Vector, depends: frozenset[int]) -> Vector:
        return ZERO if self.regulariser is None else self._add(self.regulariser, x, self._fresh("gradient", depends)).g


def shares(sample: Sample) -> Shares:
    return tuple((example, Fraction(count, len(sample))) for example, count in sorted(Counter(sample).items()))
