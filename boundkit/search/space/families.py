"""Families of small problems. A family fixes the structure, and named numbers fill it in."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Protocol, TypeVar

from boundkit.problems.losses.base import Loss
from boundkit.problems.problem import Problem, Term
from boundkit.search.space.origin import Origin
from boundkit.search.space.scales import (
    SHARE,
    Key,
    Number,
    Numbers,
    Scale,
    count,
    mostly,
    one_of,
    powers,
    short,
    signed,
)
from boundkit.search.space.shapes import PENALTY_SCALES, REGULARISERS, SHAPES, Is, loss_of, shapes_that_are
from boundkit.statements import assumptions

T = TypeVar("T")

FIRST_ODDS = 4  # of example 0; those of the others are numbers of the family
POSITION = signed(powers(-4, -1, -0.3, 0, 0.2, 0.5, 0.8, 1.3, 3, least=1e-12)).among("1 0 -1 2 -2 1/2 -1/10 10")
_TARGET = POSITION.among("0 1 -1 2 -2 1/2 -1/10 10")  # so the simplest problem is not yet solved at its start
_ENTRY, _ODDS = (
    signed(SHARE, zero=0).among("1 0 -1 1/2 -1/2 2"),
    powers(-2, 0, 0.3, 0.6, 1, 1.5, 4, digits=2).among("4 1 2 16 64"),
)
_LATTICE_POSITION = signed(one_of([1, 1, 2, 10, 100]), zero=0.3)
_RIDGE = powers(-4, -2, -1, 0, 1, digits=2).among("1 1/2 2 1/4 4 1/10 10 1/100 1/1000")
_LENGTH = powers(-2, 2, least=1e-4)
_WEIGHT, _PULL = mostly(1, 0.5, powers(-2, 1, digits=2)), powers(-2, -0.3, 0, 0.3, 0.6, 1, digits=2)

# For an assumption, the properties of which a loss needs one.
_NEEDS = {
    assumptions.Nonnegative: Is.NONNEGATIVE,
    **dict.fromkeys((assumptions.Convex, assumptions.StronglyConvex, assumptions.PolyakLojasiewicz), Is.CONVEX),
    **dict.fromkeys((assumptions.Smooth, assumptions.CoordinateSmooth), Is.SMOOTH),
    assumptions.Quadratic: Is.QUADRATIC,
    assumptions.BoundedVariance: Is.LIPSCHITZ | Is.QUADRATIC,
    assumptions.Interpolating: Is.RESIDUAL,
}
# One family in so many has the trait.
_RARITY = {"centred": 1.2, "loose": 13, "varying": 13, "patterned": 13}
AS_GIVEN, VARIED = 1, 2


class Pick(Protocol):
    """Chooses one of some options, which come with their weights and the simplest first."""

    def __call__(self, options: Mapping[T, float], /) -> T: ...


@dataclass(frozen=True)
class Family:
    shapes: tuple[str | Loss, ...]  # for each of two terms, a name from `SHAPES` or the user's loss
    d: int = 1
    examples: int = 1
    terms: int = 1  # in each example
    ridge: int = False
    regulariser: int = 0  # a place in `REGULARISERS`
    shared: int = False  # all examples have the same rows, so that least squares has a bounded variance
    fitting: int = False  # one point meets every target
    centred: int = False  # it starts at 0, where moving the start would only be moving the targets
    lattice: int = False  # rows of −1, 0 and 1, on which runs merge and stay within reach of the exact engine
    rescaled: int = False  # rows far from unit length
    at_minimiser: int = False
    symmetric: int = False  # up to 64 coordinates, all alike: one term on their sum, and one on a single coordinate
    probing: int = False  # three examples: one whose target is 0, and two that differ only in the sign of the target
    loose: int = False  # constants worse than the best ones, and a comparison point other than w_S
    varying: int = False  # two step sizes in one run
    patterned: int = False  # the samples and the step sizes repeat a short pattern
    skewed: int = False  # example 0 is rare, and so steep that it pulls about as hard as all the others
    own: int = 0  # the user's problem takes the place of all this: `AS_GIVEN`, or with its numbers `VARIED`

    def having(self, **traits: int) -> Family:
        return replace(self, shapes=self.shapes, **traits)

    def tamed(self, alone: bool) -> Family:
        """The nearest family in which runs merge, so that even long ones can be enumerated; `alone`, of one example."""
        shapes = tuple("squares" if isinstance(each, str) else each for each in self.shapes)
        plain = dict.fromkeys(("ridge", "rescaled", "at_minimiser", "symmetric", "loose", "varying", "skewed"), 0)
        plain |= {"examples": 1, "terms": 2, "probing": 0} if alone else {"terms": 1}
        return replace(self, shapes=shapes, d=min(self.d, 2), lattice=True, **plain)

    def scales(self) -> dict[Key, Scale]:
        """The numbers that make a problem of this family."""
        position, terms = _LATTICE_POSITION if self.lattice else POSITION, 2 if self.symmetric else self.terms
        found: dict[Key, Scale] = {}
        if self.symmetric:
            found = {("columns",): count(2, 64), ("weight",): powers(-3, 0), ("start", 0): position}
            found |= {("y", 0, term): signed(powers(-2, 3)) for term in range(2)}
        else:
            moves = self.ridge or self.regulariser or self.fitting or not self.centred or self._is_labelled()
            found |= {("start", column): position for column in range(self.d) if moves}
            found |= {("weight",): _WEIGHT} if terms > 1 else {}
            found |= {("rarity",): count(2), ("pull",): _PULL} if self.skewed else {}
            entry = one_of([-1, -1, 0, 1, 1]) if self.lattice else _ENTRY
            for example in range(2 if self.probing else self.examples):
                if example and not self.skewed:
                    found["p", example] = one_of([1, 1, 2, 4, 16]) if self.lattice else _ODDS
                for term in range(terms):
                    if (example or not self.probing) and not (self.fitting and example + term):
                        found["y", example, term] = position if self.lattice else _TARGET
                    if not (self.shared and example):
                        found |= {("x", example, term, column): entry for column in range(self.d)}
            if self.d == 1 and (self.terms == 1 or self.shared) and not self.probing:
                found.pop(("x", 0, 0, 0), None)  # it is the unit of length
        found |= {("ridge",): _RIDGE} if self.ridge else {}
        found |= {("penalty", at): each for at, each in enumerate(PENALTY_SCALES) if self.regulariser}
        found |= {("length",): _LENGTH} if self.rescaled else {}
        for term, shape in enumerate(self.shapes[:terms]):
            found |= {("loss", term, at): each for at, each in enumerate(_scales_of(shape))}
        return found

    def problem(self, numbers: Numbers) -> Problem:
        length = numbers["length",] if self.rescaled else 1

        def term(row: Iterable[Number], target: Number, at: int) -> Term:
            own = (numbers["loss", at, place] for place in range(len(_scales_of(self.shapes[at]))))
            loss = shape if isinstance(shape := self.shapes[at], Loss) else loss_of(shape, *own)
            label = (1 if target >= 0 else -1) if loss.binary else target
            return Term([entry * length for entry in row], label, loss, numbers["weight",] if at else 1)

        if self.symmetric:
            columns = range(int(numbers["columns",]))
            common = term([1] * len(columns), numbers["y", 0, 0], 0)
            units = [[int(at == column) for at in columns] for column in columns]
            examples = [[common, term(unit, sign * numbers["y", 0, 1], 1)] for unit in units for sign in (1, -1)]
            odds, start = [Fraction(1)] * len(examples), [numbers["start", 0]] * len(columns)
        else:
            columns = range(self.d)
            # The numbers that each example takes, and the factor of its targets. Swapping mirrors moves a run the most.
            sources = [(0, 0), (1, 1), (1, -1)] if self.probing else [(each, 1) for each in range(self.examples)]
            examples = [[term(*self._term(numbers, z, at, by), at) for at in range(self.terms)] for z, by in sources]
            odds = [Fraction(numbers.get(("p", z), FIRST_ODDS)) for z, _ in sources]
            start = [numbers.get(("start", column), 0) for column in columns]
            if self.skewed:
                odds[0] = sum(odds[1:]) / Fraction(numbers["rarity",])
                steeper = 1 if self.shared else numbers["rarity",] * numbers["pull",]
                examples[0] = [replace(each, weight=steeper * Fraction(each.weight)) for each in examples[0]]
        ridge, total = numbers["ridge",] * length**2 if self.ridge else 0, sum(odds)
        p = [each / total for each in odds]
        regulariser = REGULARISERS[self.regulariser](start, *(numbers.get(("penalty", at), 0) for at in range(2)))
        problem = Problem.from_terms(examples, ridge, p, start, regulariser=regulariser)
        if self.at_minimiser:
            return problem.replace(start=[short(round(each, 9), 6) for each in problem.minimiser()])
        return problem

    def _term(self, numbers: Numbers, example: int, at: int, factor: int) -> tuple[list[Number], Number]:
        """Its row and its target. The point that fits all has equal coordinates, which a ridge holds at 0."""
        row = [numbers.get(("x", 0 if self.shared else example, at, column), 1) for column in range(self.d)]
        if self.fitting:
            return row, 0 if self.ridge else sum(row) * numbers.get(("y", 0, 0), 0)
        return row, factor and factor * numbers["y", example, at]

    def _is_labelled(self) -> bool:
        """Whether a target may be a label, which cannot move in place of the start."""
        return any(isinstance(each, Loss) or Is.MARGIN in SHAPES[each].properties for each in self.shapes[: self.terms])

    def is_(self, quality: Is) -> bool:
        """Whether the loss of every term is known to have this property."""
        return all(isinstance(each, str) and quality in SHAPES[each].properties for each in self.shapes[: self.terms])


def _scales_of(shape: str | Loss) -> Sequence[Scale]:
    return () if isinstance(shape, Loss) else SHAPES[shape].scales


@dataclass(frozen=True)
class Families:
    """The families whose problems may meet these assumptions."""

    assumes: Sequence[assumptions.Assumption]
    loss: Loss | None = None  # the only one, if it is given
    minimised: bool = False  # every sample's risk must have a minimiser
    dimensions: Sequence[int] = range(1, 9)  # the least ones that are allowed
    by_example: bool = True  # the claim or the method tells the examples apart
    paired: bool = True  # the claim compares the runs on two samples
    by_coordinate: bool = True  # the statement mentions the dimension or the coordinates
    anchored: bool = False  # constants must have certain sizes
    origin: Origin | None = None

    @cached_property
    def shapes(self) -> dict[str | Loss, float]:
        if self.loss is not None:
            return {self.loss: 1}
        needs = [*(need for kind, need in _NEEDS.items() if self._assumed(kind)), *[Is.CONVEX] * self.minimised]
        favoured, bumpy = shapes_that_are(self._favoured), shapes_that_are(Is.NONCONVEX)
        # A claim that asks for no convexity is most likely to fail for the lack of it.
        weights = shapes_that_are(*needs).items()
        return {name: weight * (1 + 3 * (name in favoured)) * (1 + 2 * (name in bumpy)) for name, weight in weights}

    @property
    def _favoured(self) -> Is:
        """What a loss must be to have an exact variance, or to need no ridge, or no box."""
        if self._assumed(assumptions.BoundedVariance):
            return Is.QUADRATIC
        if self._assumed(assumptions.StronglyConvex, assumptions.PolyakLojasiewicz):
            return Is.STRONGLY_CONVEX
        return Is.LIPSCHITZ if any(each.on_box for each in self.assumes) else ~Is(0)

    def _assumed(self, *kinds: type) -> bool:
        return any(isinstance(each, kinds) for each in self.assumes)

    @cached_property
    def traits(self) -> dict[str, dict[int, float]]:
        """The values of each trait, with their weights."""
        dimensions = [*self.dimensions[:4], *self.dimensions[7:]]
        on_a_line = 2 if self.by_coordinate else 10 if self.paired else 20
        return {
            "d": dict(zip(dimensions, (on_a_line, 7, 1.2, 0.5, 0.2), strict=False)),
            "examples": {1: 1 if self.by_example else 12, 2: 6, 3: 1.5, 4: 0.5},
            "terms": {1: 4, 2: 1},
            **{name: {False: one_in - 1, True: 1} for name, one_in in _RARITY.items()},
            "probing": {False: 2 if self.paired else 30, True: 1},
            "skewed": {False: 2 if self.by_example and not self.paired else 10, True: 1},
            "symmetric": {False: 100, True: 1} if self.by_coordinate else {False: 1},
            "lattice": {False: 1 if self.by_coordinate else 5, True: 1},
            "rescaled": {False: 1 if self.anchored else 6, True: 1},
            "at_minimiser": {False: 4 if self.minimised and self.by_example else 20, True: 1},
            "ridge": {False: 16 if self._favoured == Is.LIPSCHITZ else 4, True: 1},
            "regulariser": {0: 1, 1: 3, 2: 3, 3: 1, 4: 1} if self._assumed(assumptions.Composite) else {0: 1},
            "shared": {False: 1 / 3 if self._assumed(assumptions.BoundedVariance) else 9, True: 1},
            "fitting": {True: 1} if self._assumed(assumptions.Interpolating) else {False: 1},
        }

    def draw(self, pick: Pick) -> Family:
        traits = {name: pick(options) for name, options in self.traits.items()}
        plain = traits["lattice"] and pick({False: 1, True: 3})  # extreme rows, with one of the two simplest losses
        first = pick(dict([*self.shapes.items()][: 2 if plain else None]))
        second = pick(self.shapes) if traits["terms"] > 1 and pick({False: 2, True: 1}) else first
        return self._suited(Family((first, second), **traits))

    @property
    def may_rest(self) -> bool:
        """Whether a run from the minimiser can move, and the claim can see that."""
        return self.minimised and self.by_example and not self._assumed(assumptions.Interpolating)

    def at_rest(self, pick: Pick) -> Family:
        """One that starts at its minimiser. Its examples disagree: they outnumber the dimensions, or share rows."""
        family, d = self.draw(pick), self.dimensions[0]
        examples = max(family.examples, 2)
        return family.having(at_minimiser=True, d=d, examples=examples, shared=family.shared or d >= examples)

    def relative(self, family: Family, pick: Pick) -> Family:
        """The same but for one trait, drawn afresh."""
        if family.own:
            return family.having(own=VARIED if self.origin and self.origin.numbers else AS_GIVEN)
        free = {name: 1 + 2 * (name in ("d", "at_minimiser")) for name, each in self.traits.items() if len(each) > 1}
        if (name := pick({**free, "shapes": 5})) == "shapes":
            return self._suited(replace(family, shapes=2 * (pick(self.shapes),)))
        others = {value: weight for value, weight in self.traits[name].items() if value != getattr(family, name)}
        return self._suited(family.having(**{name: pick(others)}))

    def _suited(self, family: Family) -> Family:
        """With the ridge or the shared rows that the assumptions need, and no skew where there is nothing to skew."""
        curved = self._assumed(assumptions.StronglyConvex, assumptions.PolyakLojasiewicz)
        each_way = any(type(each) is assumptions.StronglyConvex and each.of == "example" for each in self.assumes)
        flat = (self.loss is None and not family.is_(Is.STRONGLY_CONVEX)) or (each_way and family.d > family.terms)
        return family.having(
            ridge=family.ridge or (curved and flat),
            shared=family.shared or self._must_share(family),
            examples=3 if family.probing else family.examples,
            skewed=family.skewed and family.examples > 1 and not (family.probing or family.symmetric),
        )

    def _must_share(self, family: Family) -> bool:
        return self._assumed(assumptions.BoundedVariance) and not family.is_(Is.LIPSCHITZ)

    def scales(self, family: Family) -> dict[Key, Scale]:
        """The numbers that make a problem of the family."""
        if self.origin and family.own:
            return self.origin.scales() if family.own == VARIED else {}
        return family.scales()

    def problem(self, family: Family, numbers: Numbers) -> Problem:
        """With shared rows, and with a box around its start, if an assumption needs that."""
        if self.origin and family.own:
            problem = self.origin.varied(numbers) if family.own == VARIED else self.origin.problem
        else:
            problem = (family.having(shared=True) if self._must_share(family) else family).problem(numbers)
        if all(each.holds(problem) for each in self.assumes if each.on_box):
            return problem
        return problem.with_box([[each + side for each in problem.exact_start] for side in (-1, 1)])
