"""Turns what the user gives into an instance: reads the values, derives the constants, and chooses the rest."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np
import sympy as sp
from flint import arb, ctx, fmpq

from boundkit import limits
from boundkit.arithmetic.arrays import IntArray
from boundkit.arithmetic.exact import Exact, Number, Undecided, as_sympy, precision, to_float
from boundkit.arithmetic.identities import REMEMBERING
from boundkit.binding import conditions
from boundkit.binding import values as reading
from boundkit.binding.constants import derived_constants
from boundkit.binding.instance import Instance
from boundkit.binding.measuring import measured
from boundkit.binding.region import choose, region_of, usual_n
from boundkit.binding.values import Rows
from boundkit.errors import ConditionError, InputError, LimitError, unknown
from boundkit.notation import operators as op
from boundkit.notation.evaluator import Given
from boundkit.notation.parsing import Typed, plain
from boundkit.problems.problem import Problem
from boundkit.statements.grammar import STANDARD_CONSTANTS
from boundkit.statements.theorem import Theorem


class Setting:
    """The values of a check. They are filled in step by step, so that an inapplicable result shows what was known."""

    def __init__(
        self,
        theorem: Theorem,
        problem: Problem,
        at: Mapping[str, Typed],
        sample: Rows | None,
        ghost: Rows | None,
        *,
        attempt: int = 0,
    ) -> None:
        self.theorem, self.problem, self._attempt = theorem, problem, attempt
        self.is_open = False  # whether another attempt would have other values
        self._listed = 0  # steps, where t is chosen from a list of them
        self.notes: list[str] = []
        self.chosen: list[str] = []
        self.values: dict[str, sp.Expr] = {}  # sympy numbers and formulas; a tuple for a list of steps
        self.points: dict[str, list[Fraction]] = {}
        self._start: dict[str, Number] = {}  # the values of the theorem's measurements
        self._defined: dict[str, Number] = {}
        self._region, self._free_points = region_of(theorem), reading.free_points(theorem)
        for name, value in at.items():
            self._read(str(name), value)
        self.sample = reading.read_rows("sample", sample, problem)
        self.ghost = reading.read_rows("ghost", ghost, problem)
        for name, rows in (("sample", self.sample), ("ghost", self.ghost)):
            if rows is not None and "n" not in theorem.parameters:
                raise InputError(f"{theorem.id} is not about a sample, so it takes no `{name}`.")
            if rows is not None and self.values.setdefault("n", sp.Integer(len(rows))) != len(rows):
                raise InputError(f"The {name} has {len(rows)} examples, but n is {self.values['n']}.")

    def _read(self, name: str, value: Typed) -> None:
        known = {*self.theorem.parameters, *self._free_points, "d"}
        if name not in known:
            if name not in {each.name for each in STANDARD_CONSTANTS}:
                raise unknown("parameter", name, known)
            self.notes.append(f"{name} plays no part in {self.theorem.id}.")
            return
        with reading.naming(name):
            if name in self._free_points:
                self.points[name] = reading.read_point(name, value, self.problem)
            else:
                self.values[name] = reading.read_parameter(name, value, self.theorem)

    def instance(self, seed: int) -> Instance:
        """Raises `ConditionError` if the theorem does not apply."""
        theorem, problem = self.theorem, self.problem
        if self.values.get("d", problem.d) != problem.d:
            raise ConditionError(f"d = {self.values['d']} is given, and the problem has {problem.d} columns.")
        if "d" in theorem.parameters:
            self.values["d"] = sp.Integer(problem.d)
        with precision():
            exact = self._complete(seed)
            floats = {name: _as_floats(name, value) for name, value in exact.items()}
            for name, limit in (("n", limits.SAMPLE_SIZE), ("t", limits.STEPS)):
                limits.require(name, to_float(exact.get(name, 1)), limit)
            self._defined = {name: exact[name] for name in self._region.definitions if name not in self.values}
            instance = Instance(theorem, problem, floats, self.sample, points=self.points)
            conditions.require_conditions(instance, exact, self._defined, self._listed)
        self._draw_samples(instance, seed)
        instance = replace(instance, sample=self.sample, ghost=self.ghost)
        conditions.require_minimisers(instance)
        return instance

    def _complete(self, seed: int) -> dict[str, Given]:
        """Every value, exactly. Constants may need n and the sample, and n is chosen given the constants: so twice."""
        theorem, problem, given, sample = self.theorem, self.problem, self.values, self.sample
        n = int(given["n"]) if isinstance(given.get("n"), sp.Integer) else usual_n(problem) + self._attempt
        for _ in range(2):
            if theorem.needs_sample and sample is None:
                limits.require("n", n, limits.SAMPLE_SIZE)
                self.sample = self._drawn(seed, 0, max(n, 1))
            self.values = {**derived_constants(theorem, problem, self.sample, max(n, 1)), **given}
            self._start = measured(theorem, problem, self.sample)
            self._choose()
            found = (exact := self.exact_values()).get("n")
            matters = theorem.needs_sample or theorem.assumes_of_sample
            if not (matters and isinstance(found, fmpq) and found.q == 1 and found != n):
                return exact
            n = int(found.p)
            given = given | ({"n": sp.Integer(n)} if "n" in self.chosen else {})
        raise ConditionError("n is given by a formula in what depends on the sample. Give n as a number.")

    def exact_values(self) -> dict[str, Given]:
        """At the current precision. A step sequence stays a list, or a formula in j."""
        values = {"d": self.problem.d, **self._start, **self._region.definitions, **self.values}
        evaluate = Exact(values)

        def exactly(name: str, value: sp.Expr) -> Given:
            if isinstance(value, tuple):
                return [*map(evaluate, value)]
            if reading.is_sequence(value, self.theorem):
                return value
            number, parameter = evaluate(sp.Symbol(name)), self.theorem.parameters.get(name)
            if isinstance(number, arb) and parameter is not None and parameter.is_integer:
                with suppress(ConditionError):  # log2(8) is whole
                    return fmpq(evaluate.whole(parameter))
            return number

        try:
            return {name: exactly(name, value) for name, value in values.items()}
        except RecursionError:
            raise InputError("The parameters are defined in terms of each other. Give one of them a number.") from None
        except (ZeroDivisionError, Undecided, KeyError):
            if ctx.prec < REMEMBERING:
                with precision():
                    return self.exact_values()
            raise ConditionError("A parameter that is given by a formula has no finite value here.") from None

    def reported(self) -> dict[str, Typed]:
        """The values as `at` takes them: n first, and the constants last."""
        values = self.values | {name: as_sympy(each) for name, each in self._defined.items() if _is_short(each)}
        constants = {each.name for each in self.theorem.constants}
        order = sorted(values, key=lambda name: (name in constants, name != "n", name))
        return {name: plain(values[name]) for name in order} | self.points

    def remarks(self) -> list[str]:
        remarks = [*self.problem.notes, *self.notes]
        for name, value in self._defined.items():
            if not _is_short(value):
                remarks.append(f"The statement sets {name} = {to_float(value):.6g}.")
        if declared := sorted({name for loss in self.problem.losses for name in loss.profile.declared}):
            remarks.append(f"This rests on the loss's declared {' and '.join(declared)}.")
        return remarks

    def _choose(self) -> None:
        self.chosen += [name for name in self._region.free if name not in (*self.values, *self.chosen)]
        lengths = [len(value) for value in self.values.values() if isinstance(value, tuple)]
        if lengths and "t" in self.chosen:
            self._listed = min(lengths)
            self.values["t"] = sp.Integer(max(self._listed - self._attempt, 1))
        if names := [name for name in self._region.free if name not in self.values]:
            values, inside = choose(names, self.values, self._start, self.theorem, self.problem, self._attempt)
            self.values |= values
            if not inside:
                self.notes.append(f"No choice of {', '.join(names)} was found that meets the conditions.")
        for name, turn in (("u", 0), ("v", 1)):
            if name in self._free_points and name not in self.points:
                usual = not (self._attempt or self.problem.box or self.theorem.claim.has(op.Iterate))
                shifted = [each + turn for each in self.problem.exact_start]
                self.points[name] = shifted if usual else _some_point(self.problem, turn, self._attempt)
                self.chosen.append(name)
        self.is_open |= bool(self.chosen)

    def _draw_samples(self, instance: Instance, seed: int) -> None:
        """S and S′, where the claim is about given ones and the user gave none."""
        on_sample = [each for each in instance.plan.quantities if each.on_sample]
        given = [each for each in on_sample if each.given_sample]
        if on_sample and not given and (self.sample is not None or self.ghost is not None):
            raise InputError(
                f"{self.theorem.id} averages over every sample, so it takes no `sample` or `ghost`. Give n instead."
            )
        if given and self.sample is None:
            self.sample = self._drawn(seed, 0, instance.n)
        if self.ghost is None and any(each.body.has(op.neighbour, op.L_ghost) for each in given):
            self.ghost = self._drawn(seed, 1, instance.n)

    def _drawn(self, seed: int, stream: int, n: int) -> IntArray:
        self.is_open = True
        random = np.random.default_rng([seed, stream, *[self._attempt] * bool(self._attempt)])
        return random.choice(self.problem.size, n, p=self.problem.p)


def _some_point(problem: Problem, turn: int, attempt: int) -> list[Fraction]:
    """A point in the box that is not the start, and on no axis or diagonal. Later attempts come nearer to the start."""
    point = []
    for at, start in enumerate(problem.exact_start):
        shift = Fraction((-1) ** (at + turn) * (2 + (3 * at + turn) % 7), 10 ** max(attempt, 1))
        low, high = (start - 1, start + 1) if problem.box is None else (corner[at] for corner in problem.box)
        forward, backward = (high - start, start - low) if shift > 0 else (start - low, high - start)
        point.append(start + shift * (forward if forward > 0 else -backward))
    return point


def _is_short(number: Number) -> bool:
    return isinstance(number, fmpq) and number.height_bits() < 200


def _as_floats(name: str, value: Given) -> Given:
    if isinstance(value, list | sp.Basic):
        return [_as_floats(name, each) for each in value] if isinstance(value, list) else value
    number = to_float(value)
    if math.isnan(number):
        raise ConditionError(f"{name} has no real value here.")
    if math.isinf(number) or (number == 0 and value != 0):
        raise LimitError(f"{name} must lie between 1e-300 and 1e300 in size.")
    return number
