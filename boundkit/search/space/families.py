"""Families of small problems. A family fixes the structure, and named numbers fill it in."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Protocol, TypeVar

from boundkit.problems.losses.kinds import Loss
from boundkit.problems.problem import Problem, Term
from boundkit.search.space.scales import SHARE, Number, Scale, count, mostly, one_of, powers, short, signed
from boundkit.search.space.shapes import PENALTY_SCALES, REGULARISERS, SHAPES, Is, loss_of, shapes_that_are
from boundkit.statements import assumptions

Key = tuple[str | int, ...]  # what the number is, then which example, term or column it belongs to
Numbers = Mapping[Key, Number]
T = TypeVar("T")

FIRST_ODDS = 4  # of example 0; those of the others are numbers of the family
POSITION = signed(powers(-2, 2), zero=0.3).among("1 0 -1 2 -2 1/2 -1/10 10")
_TARGET = POSITION.among("0 1 -1 2 -2 1/2 -1/10 10")  # so the simplest problem is not yet solved at its start
_ENTRY, _ODDS = signed(SHARE, zero=0).among("1 0 -1 1/2 -1/2 2"), powers(0, 2, 2).among("4 1 2 16 64")
_LATTICE_POSITION = signed(one_of([1, 1, 2, 10, 100]), zero=0.3)
_RIDGE, _WEIGHT, _LENGTH = powers(-3, 1, 2), mostly(1, 0.5, powers(-2, 1, 2)), powers(-2, 2, 2)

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
_RARITY = {"centred": 1.2, "lattice": 2, "rescaled": 5, "at_minimiser": 13, "symmetric": 50, "probing": 5}
_RARITY |= {"loose": 13, "varying": 13, "patterned": 13, "bold": 2}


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
    # Many bounds are met with equality by one step, or by short ones. These two traits keep a climb away from there.
    bold: int = False  # steps as long as the conditions allow, or longer than one over the smoothness
    least_steps: int = 1

    def having(self, **traits: int) -> Family:
        return replace(self, shapes=self.shapes, **traits)

    @property
    def niche(self) -> tuple[int, ...]:
        return self.d > 1 or self.symmetric, self.bold, min(self.least_steps, 4)

    def tamed(self) -> Family:
        """The nearest family in which runs merge, so that even long ones can be enumerated."""
        shapes = tuple("squares" if isinstance(each, str) else each for each in self.shapes)
        plain = dict.fromkeys(("ridge", "rescaled", "at_minimiser", "symmetric", "loose", "varying"), 0)
        return replace(self, shapes=shapes, d=min(self.d, 2), terms=1, lattice=True, bold=True, **plain)

    def scales(self) -> dict[Key, Scale]:
        """The numbers that make a problem of this family."""
        position, terms = _LATTICE_POSITION if self.lattice else POSITION, 2 if self.symmetric else self.terms
        found: dict[Key, Scale] = {}
        if self.symmetric:
            found = {("columns",): count(63, least=2), ("weight",): powers(-3, 0), ("start", 0): position}
            found |= {("y", 0, term): signed(powers(-2, 3)) for term in range(2)}
        else:
            moves = self.ridge or self.regulariser or self.fitting or not self.centred or not self.is_(Is.RESIDUAL)
            found |= {("start", column): position for column in range(self.d) if moves}
            found |= {("weight",): _WEIGHT} if terms > 1 else {}
            entry = one_of([-1, -1, 0, 1, 1]) if self.lattice else _ENTRY
            for example in range(2 if self.probing else self.examples):
                found |= {("p", example): one_of([1, 1, 2, 4, 16]) if self.lattice else _ODDS} if example else {}
                for term in range(terms):
                    if (example or not self.probing) and not (self.fitting and example + term):
                        found["y", example, term] = position if self.lattice else _TARGET
                    if not (self.shared and example):
                        found |= {("x", example, term, column): entry for column in range(self.d)}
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
        ridge, total = numbers["ridge",] * length**2 if self.ridge else 0, sum(odds)
        p = [each / total for each in odds]
        regulariser = REGULARISERS[self.regulariser](start, *(numbers.get(("penalty", at), 0) for at in range(2)))
        problem = Problem.from_terms(examples, ridge, p, start, regulariser=regulariser)
        if self.at_minimiser:
            return problem.replace(start=[short(round(each, 9), 6) for each in problem.minimiser()])
        return problem

    def _term(self, numbers: Numbers, example: int, at: int, factor: int) -> tuple[list[Number], Number]:
        """Its row and its target. The point that fits all has equal coordinates, which a ridge holds at 0."""
        row = [numbers["x", 0 if self.shared else example, at, column] for column in range(self.d)]
        if self.fitting:
            return row, 0 if self.ridge else sum(row) * numbers.get(("y", 0, 0), 0)
        return row, factor and factor * numbers["y", example, at]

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

    @cached_property
    def shapes(self) -> dict[str | Loss, float]:
        if self.loss is not None:
            return {self.loss: 1}
        needs = [*(need for kind, need in _NEEDS.items() if self._assumed(kind)), *[Is.CONVEX] * self.minimised]
        favoured = shapes_that_are(self._favoured)
        return {name: weight * (4 if name in favoured else 1) for name, weight in shapes_that_are(*needs).items()}

    @property
    def _favoured(self) -> Is:
        """What a loss must be to need no ridge, or no box, or to have an exact variance."""
        if self._assumed(assumptions.StronglyConvex, assumptions.PolyakLojasiewicz):
            return Is.STRONGLY_CONVEX
        if any(each.on_box for each in self.assumes):
            return Is.LIPSCHITZ
        return Is.QUADRATIC if self._assumed(assumptions.BoundedVariance) else ~Is(0)

    def _assumed(self, *kinds: type) -> bool:
        return any(isinstance(each, kinds) for each in self.assumes)

    @cached_property
    def traits(self) -> dict[str, dict[int, float]]:
        """The values of each trait, with their weights."""
        return {
            "d": dict(zip([*self.dimensions[:4], *self.dimensions[7:]], (5, 6, 1.5, 1, 0.5), strict=False)),
            "examples": {1: 4, 2: 5, 3: 2, 4: 0.5},
            "terms": {1: 4, 2: 1},
            "least_steps": {1: 2, 2: 2, 4: 2, 12: 1},
            **{name: {False: one_in - 1, True: 1} for name, one_in in _RARITY.items()},
            "ridge": {False: 16 if self._favoured == Is.LIPSCHITZ else 3, True: 1},
            "regulariser": {0: 1, 1: 3, 2: 3, 3: 1, 4: 1} if self._assumed(assumptions.Composite) else {0: 1},
            "shared": {False: 1 / 3 if self._assumed(assumptions.BoundedVariance) else 9, True: 1},
            "fitting": {True: 1} if self._assumed(assumptions.Interpolating) else {False: 1},
        }

    def draw(self, pick: Pick) -> Family:
        return Family(2 * (pick(self.shapes),), **{name: pick(options) for name, options in self.traits.items()})

    def problem(self, family: Family, numbers: Numbers) -> Problem:
        """With shared rows, and with a box around its start, if an assumption needs that."""
        spreads = self._assumed(assumptions.BoundedVariance) and not family.is_(Is.LIPSCHITZ)
        problem = (family.having(shared=True) if spreads else family).problem(numbers)
        if all(each.holds(problem) for each in self.assumes if each.on_box):
            return problem
        return problem.with_box([[each + side for each in problem.exact_start] for side in (-1, 1)])

    def relative(self, family: Family, pick: Pick) -> Family:
        """The same but for one trait, drawn afresh."""
        free = [name for name, options in self.traits.items() if len(options) > 1]
        if (name := pick(dict.fromkeys([*free, "shapes"], 1))) == "shapes":
            return replace(family, shapes=2 * (pick(self.shapes),))
        return family.having(**{name: pick(self.traits[name])})
