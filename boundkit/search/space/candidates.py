"""The space that is searched for one theorem: from genes to numbers, and from numbers to an instance."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from boundkit.arithmetic.exact import to_float
from boundkit.binding import conditions
from boundkit.binding.constants import derived_constants
from boundkit.binding.instance import Instance
from boundkit.binding.measuring import measured
from boundkit.binding.region import region_of
from boundkit.errors import ConditionError
from boundkit.notation import operators as op
from boundkit.notation.evaluator import free_names
from boundkit.notation.parameters import Indexed
from boundkit.problems.losses.kinds import Loss
from boundkit.problems.problem import Problem
from boundkit.search.space import scales
from boundkit.search.space.families import Family, Key, Numbers
from boundkit.search.space.scales import Scale
from boundkit.statements.theorem import Theorem

LARGEST_SIZE = 4096  # of m, t, and n where every example is stored
LARGEST_COUNTED = 10**6  # of n, where a sample is its counts
_LONGEST_SEQUENCE = 24


@dataclass(frozen=True)
class Candidate:
    family: Family
    numbers: Numbers


@dataclass(frozen=True)
class Space:
    theorem: Theorem
    loss: Loss | None = None

    @cached_property
    def steps(self) -> set[str]:
        """The parameters of the step size. Their numbers are in units of one over the smoothness."""
        algorithm = self.theorem.algorithm
        names = free_names(algorithm.step_size) if algorithm else ()
        return {
            name
            for name in region_of(self.theorem).free
            if name in names and not self.theorem.parameters[name].is_integer
        }

    @cached_property
    def on_box(self) -> set[str]:
        """The constants that a box can give values to."""
        return {symbol.name for symbol, assumption in self.theorem.constants.items() if assumption.on_box}

    @cached_property
    def _off_box(self) -> Theorem:
        """Stands for the theorem's other assumptions."""
        others = [each for each in self.theorem.assumes if not each.on_box]
        return Theorem("assumptions", assumes=others, printed="none")

    @cached_property
    def _given(self) -> tuple[bool, bool]:
        """Whether the claim is about a given S, and about a given S′."""
        claim = self.theorem.claim
        statistics = claim.atoms(op.Statistic)
        given = "n" in self.theorem.parameters and (not statistics or any(each.given_sample for each in statistics))
        return given, given and claim.has(op.neighbour, op.L_ghost)

    @cached_property
    def _takes_sequences(self) -> bool:
        bare = self.theorem.claim.replace(Indexed, lambda *_: op.Point("step"))
        return (
            bool(self.steps)
            and self.theorem.algorithm is not None
            and self.theorem.algorithm.takes_sequences
            and "t" in self.theorem.parameters
            and not self.steps & free_names(bare)
            and not self.theorem.definitions
        )

    @cached_property
    def _free_points(self) -> list[str]:
        return [each.name for each in op.FREE_POINTS if self.theorem.claim.has(each)]

    def gene_scales(self, family: Family) -> dict[Key, Scale]:
        found = family.number_scales()
        given, ghost = self._given
        counted = not given and (self.theorem.algorithm is None or self.theorem.algorithm.sees == "counts")
        for name in region_of(self.theorem).free:
            parameter = self.theorem.parameters[name]
            if name in self.steps:
                found["at", name] = scales.powers(0.3, 3) if family.bold else scales.powers(-5, 1)
            elif name == "t":
                found["at", name] = scales.count(LARGEST_SIZE, family.least_steps)
            elif name in ("n", "m"):
                found["at", name] = scales.count(LARGEST_COUNTED if name == "n" and counted else LARGEST_SIZE)
            elif name in ("j", "k", "l"):
                found["at", name] = scales.count(8, least=int(name != "k"))
            elif name != "i":
                found["at", name] = scales.within_domain(parameter)
        if family.bold and self.steps:  # a bound may blow up at the very edge of its condition
            found["ease",] = scales.mostly(1, 0.6, scales.powers(0, -0.7, 2))
        if given and family.probing and not family.symmetric:
            found |= {(name,): scales.one_of([row]) for row, name in enumerate(("rest", "first", "ghost"))}
        elif given and not family.symmetric and family.examples > 1:
            found["first",] = scales.one_of(range(family.examples))
            found["rest",] = scales.one_of(range(family.examples + 1))
            found |= {("ghost",): scales.one_of(range(family.examples + 1))} if ghost else {}
        for name in self._free_points:
            if name != op.w_ref.name or family.loose:
                found |= {(name, column): scales.signed(scales.powers(-2, 2), 0.3) for column in range(family.d)}
        if family.loose:
            found |= {
                ("slack", symbol.name): scales.mostly(1, 0.4, scales.powers(0, 3, 2))
                for symbol in self.theorem.constants
            }
        if family.varying and self._takes_sequences:
            found |= {("switch",): scales.count(_LONGEST_SEQUENCE), ("drop",): scales.signed(scales.powers(-3, 0), 0)}
            found["at", "t"] = scales.count(_LONGEST_SEQUENCE, max(family.least_steps, 2))
        return found

    def candidate(self, family: Family, genes: Mapping[Key, float]) -> Candidate:
        return Candidate(family, {key: scale(genes[key]) for key, scale in self.gene_scales(family).items()})

    def instance(self, candidate: Candidate) -> Instance:
        """It meets the conditions in floats. Constants that need a box are 1 until `boxed` gives it one.

        Raises `ConditionError` if the theorem cannot apply.
        """
        theorem, numbers, region = self.theorem, candidate.numbers, region_of(self.theorem)
        problem = candidate.family.problem(numbers)
        constants = derived_constants(self._off_box if self.needs_box(problem) else theorem, problem)
        fixed = {"d": float(problem.d), **dict.fromkeys(self.on_box, 1.0), **self._loosened(constants, numbers)}
        fixed |= {name: to_float(value) for name, value in measured(theorem, problem).items()}
        smoothness = problem.magnitudes[0].max()
        if not smoothness > 0 or not all(fixed[symbol.name] > 0 for symbol in theorem.constants):
            raise ConditionError("The problem is flat.")
        wanted = {name: float(numbers.get(("at", name), 1)) for name in region.free}
        wanted |= {name: float(scales.short(wanted[name] / smoothness)) for name in self.steps}
        found = region.nearest(fixed, wanted)
        if found is not None and numbers.get(("ease",), 1) != 1:
            found = region.nearest(fixed, found | {name: found[name] * float(numbers["ease",]) for name in self.steps})
        if found is None or found.get("n", 1) > (LARGEST_COUNTED if not any(self._given) else 16 * LARGEST_SIZE):
            raise ConditionError("No parameters near these meet the conditions.")
        values: dict[str, Any] = {
            name: float(np.asarray(value)) for name, value in region.completed({**fixed, **found}).items()
        }
        if ("switch",) in numbers:
            values |= {name: self._sequence(values[name], int(values["t"]), numbers) for name in self.steps}
        points = {
            name: [numbers[name, column % candidate.family.d] for column in range(problem.d)]
            for name in self._free_points
            if (name, 0) in numbers
        }
        instance = Instance(theorem, problem, values, *self._samples(problem, values, numbers), points)
        conditions.require_minimisers(instance)
        return instance

    def needs_box(self, problem: Problem) -> bool:
        return not all(each.holds(problem) for each in self.theorem.assumes if each.on_box)

    def boxed(self, instance: Instance, candidate: Candidate, hull: Any) -> Instance:
        """With the smallest box that holds the hull and the free points."""
        if not np.isfinite(hull).all():
            raise ConditionError("The runs diverge.")
        points = [each for name, each in instance.points.items() if name != op.w_ref.name]
        corners = np.array([*hull, *points], dtype=object)
        problem = instance.problem.with_box((corners.min(axis=0), corners.max(axis=0)))
        constants = self._loosened(derived_constants(self.theorem, problem), candidate.numbers)
        values = {**instance.values, **constants}
        constrained = any(self.on_box & free_names(each) for each in self.theorem.where)
        if not all(constants.values()) or (constrained and not region_of(self.theorem).contains(values)):
            raise ConditionError("The box's constants do not meet the conditions.")
        return replace(instance, problem=problem, values=values)

    def _loosened(self, constants: Mapping[str, Any], numbers: Numbers) -> dict[str, float]:
        return {name: float(value) * float(self.slack(name, numbers)) for name, value in constants.items()}

    def slack(self, constant: str, numbers: Numbers) -> Fraction:
        """The factor by which a constant is made worse."""
        factor = Fraction(numbers.get(("slack", constant), 1))
        return factor if self.theorem.constants[self.theorem.parameters[constant]].larger_is_valid else 1 / factor

    def _sequence(self, largest: float, steps: int, numbers: Numbers) -> list[float]:
        """It falls once; or it rises once, if no condition compares two steps."""
        if steps > 4 * _LONGEST_SEQUENCE:
            raise ConditionError("The sequence is too long to search.")
        sequence = [largest * float(1 if at < numbers["switch",] else abs(numbers["drop",])) for at in range(steps)]
        ordered = any(len(each.atoms(Indexed)) > 1 for each in self.theorem.where)
        return sequence if ordered or numbers["drop",] > 0 else sequence[::-1]

    def _samples(self, problem: Problem, values: Mapping[str, Any], numbers: Numbers) -> tuple[Any, Any]:
        """S has one example, and then copies of one or a mix in the proportions p. S′ repeats one, or shifts S."""
        given, with_ghost = self._given
        if not given:
            return None, None
        n = int(values["n"])
        rest = np.cumsum(problem.p).searchsorted((np.arange(n - 1) + 0.5) / max(n - 1, 1))
        if numbers.get(("rest",), problem.size) < problem.size:
            rest[:] = numbers["rest",]
        sample = np.insert(rest, min(int(values.get("i", 1)), n) - 1, int(numbers.get(("first",), 0)) % problem.size)
        repeated = int(numbers.get(("ghost",), problem.size))
        ghost = np.full(n, repeated) if repeated < problem.size else (sample + 1) % problem.size
        return sample, ghost if with_ghost else None
