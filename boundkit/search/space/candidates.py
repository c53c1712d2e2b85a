"""The space that is searched for one theorem: its numbers, and the instance in floats that they stand for."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
import sympy as sp

from boundkit.arithmetic.arrays import FloatArray, IntArray
from boundkit.arithmetic.exact import to_float
from boundkit.binding.conditions import require_minimisers
from boundkit.binding.instance import Instance
from boundkit.binding.measuring import measured
from boundkit.binding.region import region_of
from boundkit.binding.values import takes_sequence
from boundkit.errors import ConditionError
from boundkit.methods.program import Program
from boundkit.notation import operators as op
from boundkit.notation.evaluator import free_names
from boundkit.notation.parameters import Indexed, d
from boundkit.problems.losses.base import Loss
from boundkit.problems.problem import Problem
from boundkit.search.space.constants import Constants
from boundkit.search.space.families import POSITION, Families, Family
from boundkit.search.space.origin import Origin
from boundkit.search.space.ranges import Range
from boundkit.search.space.samples import Samples
from boundkit.search.space.scales import (
    LARGEST_SIZE,
    Key,
    Number,
    Numbers,
    Scale,
    count,
    mostly,
    powers,
    short,
    signed,
    within_domain,
)
from boundkit.statements.theorem import Theorem

_LONGEST_SEQUENCE, _WIDEST = 24, 64
_LARGEST_LISTED = 1 << 16  # of n, where the sample is given
# In units of one over the smoothness. A step that is too long lands on the boundary, so many do.
_STEP = powers(-8, -2, -1.2, -0.6, -0.2, 0.1, 0.3, 0.6, 1.2, 3).among("1 1/2 1/4 2 4 16 1/10 1/100 1/1000")
_LIMITED_STEP = replace(mostly(1000, 0.2, _STEP), simple=_STEP.simple)  # however far out its limit lies
_SLACK = mostly(1, 0.4, powers(0, 3, digits=2)).among("1 2 10")


class Candidate(NamedTuple):
    family: Family
    numbers: Numbers

    def having(self, numbers: Numbers) -> Candidate:
        return Candidate(self.family, {**self.numbers, **numbers})

    @property
    def sizes(self) -> dict[Key, int]:
        return {key: int(each) for key, each in self.numbers.items() if is_size(key, each)}


class Resolved(NamedTuple):
    """What the numbers of a candidate come to on its problem."""

    constants: dict[str, sp.Expr]  # exactly
    values: dict[str, float]  # of every parameter; a sequence has its largest step
    samples: list[IntArray | None]  # S and S′


@dataclass(frozen=True, eq=False)
class Space:
    theorem: Theorem
    loss: Loss | None = None
    ranges: Mapping[str, Range] = field(default_factory=dict)
    origin: Origin | None = None
    ceiling: float = math.inf  # of a whole number that the conditions force

    @cached_property
    def families(self) -> Families:
        theorem, claim, method = self.theorem, self.theorem.claim, self.theorem.algorithm
        about_d = [each for each in theorem.where if each.free_symbols == {d} and not each.has(op.Measurement)]
        low, high = map(int, self.ranges.get("d", (1, _WIDEST)))
        allowed = (size for size in range(low, high + 1)[:_WIDEST] if all(each.subs(d, size) for each in about_d))
        apart = claim.has(op.neighbour, op.L, op.L_ghost, op.loss, op.noise, op.mean)
        picks = self._program is not None and any(each.name == "partial" for each in self._program.operations)
        return Families(
            theorem.assumes,
            self.loss,
            minimised=any(each.has(op.w_S, op.w_star) for each in (claim, *theorem.measurements)),
            dimensions=[*islice(allowed, 8)] or [1],
            by_example=apart or (method is not None and method.sees != "counts"),
            paired=claim.has(op.neighbour),
            by_coordinate=claim.has(op.along)
            or any("coordinate" in each.describe() for each in theorem.assumes)
            or picks,
            anchored=self.constants.anchored,
            origin=self.origin,
        )

    @cached_property
    def _program(self) -> Program | None:
        """Traced once, and not for every instance."""
        return self.theorem.algorithm.program if self.theorem.algorithm else None

    @cached_property
    def constants(self) -> Constants:
        return Constants(self.theorem, self.ranges)

    @cached_property
    def samples(self) -> Samples:
        return Samples(self.theorem, self.origin)

    @cached_property
    def steps(self) -> list[str]:
        """The free parameters of the step size that may be any positive number."""
        step = self.theorem.algorithm.step_formula if self.theorem.algorithm else sp.S.Zero
        free = (self.theorem.parameters[name] for name in region_of(self.theorem).free if name not in self.ranges)
        return [each.name for each in free if step.has(each) and not each.is_integer and len(each.limits) == 1]

    def is_limited(self, name: str) -> bool:
        """Whether a condition is about this parameter."""
        return any(name in free_names(each) for each in self.theorem.where)

    @cached_property
    def dials(self) -> list[str]:
        """The free parameters that are neither whole numbers nor any part of the method."""
        used = {name for each in self._arguments for name in free_names(each)}
        free = region_of(self.theorem).free
        return [name for name in free if name not in used and not self.theorem.parameters[name].is_integer]

    @cached_property
    def idle_dials(self) -> list[str]:
        """Those that may be any positive number, and that the runs know nothing of."""
        parts = self.theorem.claim.atoms(op.Statistic, op.Measurement, *op.RANGED)
        measured = {name for each in parts for name in free_names(each)}
        free = (name for name in self.dials if not (name in measured or name in self.ranges or self.is_limited(name)))
        return [name for name in free if [*self.theorem.parameters[name].limits] == [("above", 0)]]

    @property
    def _arguments(self) -> list[sp.Expr]:
        return [*self.theorem.algorithm.arguments.values()] if self.theorem.algorithm else []

    @cached_property
    def mentions_n(self) -> bool:
        return any("n" in free_names(each) for each in (self.theorem.claim, *self.theorem.where, *self._arguments))

    @cached_property
    def on_box(self) -> set[str]:
        """The constants that a box can give values to."""
        return {symbol.name for symbol, assumption in self.theorem.constants.items() if assumption.on_box}

    @cached_property
    def steered(self) -> bool:
        """Whether another box may make other runs."""
        return any(self.on_box & free_names(each) for each in (*self.theorem.where, *self._arguments))

    @cached_property
    def _takes_sequences(self) -> bool:
        sequences = [takes_sequence(self.theorem.parameters[name], self.theorem) for name in self.steps]
        return any(sequences) and all(sequences) and "t" in region_of(self.theorem).free

    def scales(self, family: Family) -> dict[Key, Scale]:
        """The numbers that an instance needs beside those of its problem."""
        theorem, found = self.theorem, dict[Key, Scale]()
        for name in region_of(theorem).free:
            parameter = theorem.parameters[name]
            if name in self.ranges:
                found["at", name] = self.ranges[name].scale(bool(parameter.is_integer))
            elif name == "i" and theorem.claim.has(op.neighbour):
                found |= {("at", name): count(most=4)} if family.patterned or family.own else {}
            elif not (name == "n" and family.skewed and self.samples.given):
                step = _LIMITED_STEP if self.is_limited(name) else _STEP
                found["at", name] = step if name in self.steps else within_domain(parameter)
        found |= {("slack", each.name): _SLACK for each in theorem.constants if family.loose}
        if family.varying and self._takes_sequences:
            found |= {("switch",): count(most=_LONGEST_SEQUENCE), ("drop",): signed(powers(-3, -0.05), 0)}
        found |= self.samples.scales(family)
        points = [each for each in op.FREE_POINTS if theorem.claim.has(each) and (each != op.w_ref or family.loose)]
        return found | {(point.name, at): POSITION for at in range(min(family.d, _WIDEST)) for point in points}

    def problem(self, candidate: Candidate) -> Problem:
        """Candidates that differ only in their parameters share one, and with it all that it has derived."""
        family, numbers = candidate
        return _problem(self, family, tuple(numbers[key] for key in _problem_scales(self, family)))

    def instance(self, problem: Problem, numbers: Numbers) -> Instance:
        """It meets the conditions in floats, or this raises."""
        _, values, (sample, ghost) = self.resolved(problem, numbers)
        schedule = self.schedule(values, numbers)
        sequences = {name: [values[name] * each for each in schedule] for name in self.steps if schedule}
        points = self.points(problem, numbers)
        instance = Instance(self.theorem, problem, values | sequences, sample, ghost, points, program=self._program)
        require_minimisers(instance)
        return instance

    def reboxed(self, instance: Instance, box: tuple[FloatArray, FloatArray], numbers: Numbers) -> Instance:
        """The instance on another box, with the constants of that box."""
        problem = instance.problem.with_box(box)
        if self.steered:
            return self.instance(problem, numbers)
        constants = self.constants.of(problem, numbers, instance.sample, instance.n)
        values = {**instance.values, **{name: float(each) for name, each in constants.items()}}
        return replace(instance, problem=problem, values=values)

    def resolved(self, problem: Problem, numbers: Numbers) -> Resolved:
        """The constants may depend on n and the sample, and the conditions may then move n: so it takes rounds."""
        theorem, n = self.theorem, numbers.get(("at", "n"), numbers.get(("rarity",), 0) + 1)
        sizes = {"n": float(n), "i": float(numbers.get(("at", "i"), 1))}
        for _ in range(3):
            sample = self.samples.of(problem, sizes, numbers)[0] if theorem.needs_sample else None
            constants = self.constants.of(problem, numbers, sample, int(sizes["n"]))
            values = self._parameters(problem, constants, {**numbers, ("at", "n"): int(sizes["n"])}, sample)
            moved = {name: values.get(name, size) for name, size in sizes.items()}
            if moved == sizes or not (theorem.needs_sample or theorem.assumes_of_sample):
                return Resolved(constants, values, self.samples.of(problem, values, numbers))
            sizes = moved
        raise ConditionError("No sample size meets the conditions on its own sample.")

    def _parameters(
        self, problem: Problem, constants: Mapping[str, sp.Expr], numbers: Numbers, sample: IntArray | None
    ) -> dict[str, float]:
        """Every value, with the free ones as near to their numbers as the conditions and the ranges allow."""
        region, unit = region_of(self.theorem), step_unit(problem)
        fixed = {"d": float(problem.d), **{name: float(each) for name, each in constants.items()}}
        if self.theorem.measurements:
            fixed |= _measured(self.theorem, problem, None if sample is None else sample.astype(np.int64).tobytes())
        wanted = {name: float(numbers.get(("at", name), 1)) for name in region.free}
        wanted |= {name: _tidy(wanted[name] * unit) for name in self.steps}
        held = {name: each.nearest(wanted[name]) for name, each in self.ranges.items() if name in wanted}
        found = region.nearest(fixed, wanted | held)
        if found is not None and not all(self.ranges[name].holds(found[name]) for name in held):
            others = region.nearest(fixed | held, {name: each for name, each in wanted.items() if name not in held})
            found = None if others is None else others | held
        if found is None or found.get("n", 1) > (_LARGEST_LISTED if self.samples.given else LARGEST_SIZE):
            raise ConditionError("No parameters near these meet the conditions.")
        if any(value > self.ceiling and self.theorem.parameters[name].is_integer for name, value in found.items()):
            raise ConditionError("The conditions force too large a size.")
        values = {name: float(np.asarray(value)) for name, value in region.completed(fixed | found).items()}
        if not all(each.holds(values[name]) for name, each in self.ranges.items()):
            raise ConditionError("A value lies outside its range.")
        return values

    def numbers_of(self, values: Mapping[str, float], problem: Problem) -> dict[Key, Number]:
        """The numbers that stand for these values of free parameters."""
        found: dict[Key, Number] = {}
        for name in values.keys() & region_of(self.theorem).free:
            value = values[name] / (step_unit(problem) if name in self.steps else 1)
            found["at", name] = round(value) if self.theorem.parameters[name].is_integer else short(value, 12)
        return found

    def schedule(self, values: Mapping[str, float], numbers: Numbers) -> list[Fraction]:
        """The step size's factor at each step; none if it is constant. They fall, if a condition compares two steps."""
        if ("switch",) not in numbers or values["t"] > 4 * _LONGEST_SEQUENCE:
            return []
        switches, drop = np.arange(values["t"]) // int(numbers["switch",]), Fraction(numbers["drop",])
        factors = [abs(drop) ** bool(each % 2 if ("sample", 0) in numbers else each) for each in switches]
        if any(len(each.atoms(Indexed)) > 1 for each in self.theorem.where):
            return sorted(factors, reverse=True)
        return factors if drop > 0 else factors[::-1]

    def points(self, problem: Problem, numbers: Numbers) -> dict[str, list[Fraction]]:
        given = {each.name: [numbers[key] for key in numbers if key[0] == each.name] for each in op.FREE_POINTS}
        return {name: [*map(Fraction, entries * problem.d)][: problem.d] for name, entries in given.items() if entries}


@lru_cache(maxsize=256)
def genome(space: Space, family: Family) -> dict[Key, Scale]:
    """Every number of an instance of this family."""
    return _problem_scales(space, family) | space.scales(family)


def is_size(key: Key, value: Number) -> bool:
    return isinstance(value, int) and key[0] in ("at", "columns", "switch", "rarity")


def step_unit(problem: Problem) -> float:
    """About one over the smoothness."""
    return 1 / float(problem.magnitudes[0].max() or 1)


@lru_cache(maxsize=256)
def _problem_scales(space: Space, family: Family) -> dict[Key, Scale]:
    return space.families.scales(family)


@lru_cache(maxsize=16)
def _problem(space: Space, family: Family, numbers: tuple[Number, ...]) -> Problem:
    return space.families.problem(family, dict(zip(_problem_scales(space, family), numbers, strict=True)))


@lru_cache(maxsize=16)
def _measured(theorem: Theorem, problem: Problem, sample: bytes | None) -> dict[str, float]:
    rows = None if sample is None else np.frombuffer(sample, dtype=np.int64)
    return {name: to_float(value) for name, value in measured(theorem, problem, rows).items()}


def _tidy(value: float) -> float:
    """A short fraction stays as it is, and any other number keeps three digits."""
    return value if math.isclose(value * 840, round(value * 840), rel_tol=1e-12) else float(short(value))
