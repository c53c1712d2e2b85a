"""The space that is searched for one theorem: its numbers, and the instance in floats that they stand for."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
import sympy as sp

from boundkit.arithmetic.arrays import FloatArray, IntArray
from boundkit.arithmetic.exact import to_float
from boundkit.binding.conditions import require_minimisers
from boundkit.binding.constants import derived_constants
from boundkit.binding.instance import Instance
from boundkit.binding.measuring import measured
from boundkit.binding.region import region_of
from boundkit.binding.values import takes_sequence
from boundkit.errors import ConditionError
from boundkit.notation import operators as op
from boundkit.notation.evaluator import free_names
from boundkit.notation.parameters import Indexed, d
from boundkit.problems.losses.kinds import Loss
from boundkit.problems.problem import Problem
from boundkit.search.space.families import POSITION, Families, Family, Key, Numbers
from boundkit.search.space.scales import Scale, count, mostly, one_of, powers, short, signed, within_domain
from boundkit.statements.theorem import Theorem

LARGEST_SIZE = 4096  # of m, t, and n where every example is stored
_LARGEST_COUNTED = 10**6  # of n, where a sample is its counts
_LONGEST_SEQUENCE, _PATTERN, _WIDEST = 24, 5, 64
# In units of one over the smoothness. A step that is too long lands on the boundary, so many do.
_STEP, _BOLD_STEP = powers(-5, 1).among("1 1/2 1/4 2 4 16 1/10 1/100 1/1000"), powers(0.3, 3)
_SLACK, _EASE = mostly(1, 0.4, powers(0, 3, 2)).among("1 2 10"), mostly(1, 0.6, powers(0, -0.7, 2))


class Candidate(NamedTuple):
    family: Family
    numbers: Numbers


class Bound(NamedTuple):
    """What the numbers of a candidate come to on its problem."""

    constants: dict[str, sp.Expr]  # exactly
    values: dict[str, float]  # of every parameter; a sequence has its largest step
    samples: list[IntArray | None]  # S and S′


@dataclass(frozen=True, eq=False)
class Space:
    theorem: Theorem
    loss: Loss | None = None
    ceiling: float = math.inf  # of a whole number that the conditions force

    @cached_property
    def families(self) -> Families:
        claim, where = self.theorem.claim, self.theorem.where
        about_d = [each for each in where if each.free_symbols == {d} and not each.has(op.Measurement)]
        allowed = (size for size in range(1, _WIDEST + 1) if all(each.subs(d, size) is sp.true for each in about_d))
        minimised = any(each.has(op.w_S, op.w_star) for each in (claim, *self.theorem.measurements))
        return Families(self.theorem.assumes, self.loss, minimised, [*islice(allowed, 8)] or [1])

    @cached_property
    def steps(self) -> list[str]:
        """The free parameters of the step size that may be any positive number."""
        step = self.theorem.algorithm.step_formula if self.theorem.algorithm else sp.S.Zero
        free = (self.theorem.parameters[name] for name in region_of(self.theorem).free)
        return [each.name for each in free if step.has(each) and not each.is_integer and len(each.limits) == 1]

    @cached_property
    def on_box(self) -> set[str]:
        """The constants that a box can give values to."""
        return {symbol.name for symbol, assumption in self.theorem.constants.items() if assumption.on_box}

    @cached_property
    def steered(self) -> bool:
        """Whether another box may make other runs."""
        arguments = self.theorem.algorithm.arguments.values() if self.theorem.algorithm else ()
        return any(self.on_box & free_names(each) for each in (*self.theorem.where, *arguments))

    @cached_property
    def _given(self) -> list[str]:
        """The samples that the claim holds fixed."""
        statistics = self.theorem.claim.atoms(op.Statistic)
        if "n" not in self.theorem.parameters or (statistics and not any(each.given_sample for each in statistics)):
            return []
        return ["sample", "ghost"] if self.theorem.claim.has(op.neighbour, op.L_ghost) else ["sample"]

    @cached_property
    def _takes_sequences(self) -> bool:
        sequences = [takes_sequence(self.theorem.parameters[name], self.theorem) for name in self.steps]
        return any(sequences) and all(sequences) and "t" in region_of(self.theorem).free

    def scales(self, family: Family) -> dict[Key, Scale]:
        """The numbers that an instance needs beside those of its problem."""
        theorem, found = self.theorem, dict[Key, Scale]()
        counted = not self._given and (theorem.algorithm is None or theorem.algorithm.sees == "counts")
        usual = {"t": count(LARGEST_SIZE, family.least_steps), "m": count(LARGEST_SIZE), "i": count(4)}
        usual |= {"n": count(_LARGEST_COUNTED if counted else LARGEST_SIZE), "j": count(8), "k": count(8, 0)}
        usual |= {"l": count(8), **dict.fromkeys(self.steps, _BOLD_STEP if family.bold else _STEP)}
        for name in region_of(theorem).free:
            if name != "i" or family.patterned:
                found["at", name] = usual.get(name) or within_domain(theorem.parameters[name])
        if family.bold and self.steps:  # a bound may blow up at the very edge of its condition
            found["ease",] = _EASE
        found |= {("slack", each.name): _SLACK for each in theorem.constants if family.loose}
        if family.varying and self._takes_sequences:
            found |= {("switch",): count(_LONGEST_SEQUENCE), ("drop",): signed(powers(-3, 0), 0)}
            found["at", "t"] = count(_LONGEST_SEQUENCE, max(family.least_steps, 2))
        if family.patterned:
            found |= {(name, at): one_of(range(family.examples)) for name in self._given for at in range(_PATTERN)}
        elif self._given and family.probing and not family.symmetric:
            found |= {(name,): one_of([row]) for row, name in enumerate(("rest", "first", "ghost"))}
        elif self._given and not family.symmetric and family.examples > 1:
            found |= {(name,): one_of(range(family.examples + 1)) for name in ["rest", *self._given[1:]]}
            found["first",] = one_of(range(family.examples))
        points = [each for each in op.FREE_POINTS if theorem.claim.has(each) and (each != op.w_ref or family.loose)]
        return found | {(point.name, column): POSITION for column in range(family.d) for point in points}

    def candidate(self, family: Family, genes: Mapping[Key, float]) -> Candidate:
        return Candidate(family, {key: scale.at(genes[key]) for key, scale in genome(self, family).items()})

    def instance(self, problem: Problem, numbers: Numbers) -> Instance:
        """It meets the conditions in floats, or this raises."""
        _, values, (sample, ghost) = self.bound(problem, numbers)
        shares = self.shares(values, numbers)
        sequences = {name: [values[name] * each for each in shares] for name in self.steps if shares}
        instance = Instance(self.theorem, problem, values | sequences, sample, ghost, self.points(problem, numbers))
        require_minimisers(instance)
        return instance

    def on(self, box: tuple[FloatArray, FloatArray], instance: Instance, numbers: Numbers) -> Instance:
        """The instance on another box, with the constants of that box."""
        problem = instance.problem.with_box(box)
        if self.steered:
            return self.instance(problem, numbers)
        constants = self._constants(problem, numbers, instance.sample, instance.n)
        values = {**instance.values, **{name: float(each) for name, each in constants.items()}}
        return replace(instance, problem=problem, values=values)

    def bound(self, problem: Problem, numbers: Numbers) -> Bound:
        """The constants may depend on n and the sample, and the conditions may then move n: so it takes rounds."""
        theorem, sizes = self.theorem, {name: float(numbers.get(("at", name), 1)) for name in ("n", "i")}
        for _ in range(3):
            sample = self._samples(problem, sizes, numbers)[0] if theorem.needs_sample else None
            constants = self._constants(problem, numbers, sample, int(sizes["n"]))
            values = self._parameters(problem, constants, {**numbers, ("at", "n"): int(sizes["n"])}, sample)
            moved = {name: values.get(name, size) for name, size in sizes.items()}
            if moved == sizes or not (theorem.needs_sample or theorem.assumes_of_sample):
                return Bound(constants, values, self._samples(problem, values, numbers))
            sizes = moved
        raise ConditionError("No sample size meets the conditions on its own sample.")

    def _constants(self, problem: Problem, numbers: Numbers, sample: IntArray | None, n: int) -> dict[str, sp.Expr]:
        """The best constants of the problem, each made worse by its slack."""
        found = derived_constants(self.theorem, problem, sample, n)
        for symbol, assumption in self.theorem.constants.items():
            if not found[symbol.name] and ("at_least", 0) not in symbol.limits:
                raise ConditionError("The problem is flat.")
            if slack := numbers.get(("slack", symbol.name)):
                found[symbol.name] *= Fraction(slack) ** (1 if assumption.larger_is_valid else -1)
        return found

    def _parameters(
        self, problem: Problem, constants: Mapping[str, sp.Expr], numbers: Numbers, sample: IntArray | None
    ) -> dict[str, float]:
        """Every value, with the free ones as near to their numbers as the conditions allow."""
        region, smoothness = region_of(self.theorem), problem.magnitudes[0].max() or 1
        fixed = {"d": float(problem.d), **{name: float(each) for name, each in constants.items()}}
        fixed |= {name: to_float(value) for name, value in measured(self.theorem, problem, sample).items()}
        wanted = {name: float(numbers.get(("at", name), 1)) for name in region.free}
        found = region.nearest(fixed, wanted | {name: _tidy(wanted[name] / smoothness) for name in self.steps})
        if found is not None and (ease := numbers.get(("ease",), 1)) != 1:
            found = region.nearest(fixed, found | {name: found[name] * ease for name in self.steps})
        if found is None or found.get("n", 1) > (16 * LARGEST_SIZE if self._given else _LARGEST_COUNTED):
            raise ConditionError("No parameters near these meet the conditions.")
        if any(value > self.ceiling and self.theorem.parameters[name].is_integer for name, value in found.items()):
            raise ConditionError("The conditions force too large a size.")
        return {name: float(np.asarray(value)) for name, value in region.completed(fixed | found).items()}

    def shares(self, values: Mapping[str, float], numbers: Numbers) -> list[Fraction]:
        """Of the step size, at each step; none if it is constant. They fall, if a condition compares two steps."""
        if ("switch",) not in numbers or values["t"] > 4 * _LONGEST_SEQUENCE:
            return []
        switches, drop = np.arange(values["t"]) // int(numbers["switch",]), Fraction(numbers["drop",])
        shares = [abs(drop) ** bool(each % 2 if ("sample", 0) in numbers else each) for each in switches]
        if any(len(each.atoms(Indexed)) > 1 for each in self.theorem.where):
            return sorted(shares, reverse=True)
        return shares if drop > 0 else shares[::-1]

    def points(self, problem: Problem, numbers: Numbers) -> dict[str, list[Fraction]]:
        given = {each.name: [numbers[key] for key in numbers if key[0] == each.name] for each in op.FREE_POINTS}
        return {name: [*map(Fraction, entries * problem.d)][: problem.d] for name, entries in given.items() if entries}

    def _samples(self, problem: Problem, values: Mapping[str, float], numbers: Numbers) -> list[IntArray | None]:
        """S has one example, and then copies of one or a mix in the proportions p. S′ repeats one, or shifts S."""
        n, size, found = int(values.get("n", 1)), problem.size, []
        if ("sample", 0) in numbers:  # each repeats its pattern instead, and the simplest S′ differs from S
            patterns = ([int(numbers[name, at]) for at in range(_PATTERN)] for name in self._given)
            found = [(np.resize(rows, n) + shift) % size for shift, rows in enumerate(patterns)]
        elif self._given:
            first, rest, ghost = (int(numbers.get((name,), size)) for name in ("first", "rest", "ghost"))
            mix = np.cumsum(problem.p).searchsorted((np.arange(n - 1) + 0.5) / max(n - 1, 1))
            sample = np.insert(
                np.full(n - 1, rest) if rest < size else mix, min(int(values.get("i", 1)), n) - 1, first % size
            )
            found = [sample, np.full(n, ghost) if ghost < size else (sample + 1) % size]
        return [*found[: len(self._given)], None, None][:2]


@lru_cache(maxsize=64)
def genome(space: Space, family: Family) -> dict[Key, Scale]:
    """Every number of an instance of this family."""
    return family.scales() | space.scales(family)


def _tidy(value: float) -> float:
    """A short fraction stays as it is, and any other number keeps three digits."""
    return value if math.isclose(value * 840, round(value * 840), rel_tol=1e-12) else float(short(value))
