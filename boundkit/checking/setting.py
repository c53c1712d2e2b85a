"""Turns what the user gives into an instance: reads the values, derives the constants, and chooses the rest."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import sympy as sp
from flint import fmpq

from boundkit import limits
from boundkit.checking import conditions
from boundkit.checking.choosing import region_of
from boundkit.checking.result import plain
from boundkit.engines.instance import Instance
from boundkit.errors import ConditionError, InputError, LimitError, unknown
from boundkit.notation import operators as op
from boundkit.notation import parameters
from boundkit.notation.evaluator import free_names
from boundkit.notation.exact import Exact, Undecided, precision, to_float
from boundkit.notation.parsing import read_value
from boundkit.problems import arrays
from boundkit.problems.problem import Problem
from boundkit.statements.grammar import STANDARD_CONSTANTS
from boundkit.statements.theorem import Theorem


class Setting:
    """The values of a check. They are filled in step by step, so that an inapplicable result shows what was known."""

    def __init__(self, theorem: Theorem, problem: Problem, at: Mapping[str, Any], sample: Any, ghost: Any) -> None:
        self.theorem, self.problem = theorem, problem
        self.notes: list[str] = []
        self.chosen: list[str] = []
        self.values: dict[str, Any] = {}  # sympy numbers and formulas; a tuple for a list of steps
        self.points: dict[str, Any] = {}
        self._defined: dict[str, Any] = {}
        self._region, self._wanted_points = region_of(theorem), {each.name for each in theorem.claim.atoms(op.Point)}
        for name, value in at.items():
            try:
                self._read(str(name), value)
            except InputError as error:
                raise type(error)(
                    str(error) if str(error).startswith("Unknown parameter") else f"{name}: {error}"
                ) from None
        self.sample, self.ghost = (_rows(name, rows, problem) for name, rows in (("sample", sample), ("ghost", ghost)))
        for name, rows in (("sample", self.sample), ("ghost", self.ghost)):
            if rows is not None and self.values.setdefault("n", sp.Integer(len(rows))) != len(rows):
                raise InputError(f"The {name} has {len(rows)} examples, but n is {self.values['n']}.")

    def _read(self, name: str, value: Any) -> None:
        known = {**self.theorem.parameters, "d": parameters.d}
        free_points = self._wanted_points & {each.name for each in op.FREE_POINTS}
        if name in free_points:
            listed = read_value(value)
            self.points[name] = arrays.vector(
                name, listed if isinstance(listed, tuple) else [listed], self.problem.d, "columns"
            ).exact()
        elif name in known:
            read = read_value(value, {**known, "j": parameters.j})
            for each in read if isinstance(read, tuple) else [read]:
                if strange := free_names(each) - ({*known, "j"} if each is read else set()):
                    raise unknown("name", min(strange), known)
            self.values[name] = read
            if self._is_sequence(read) and not self._takes_sequence(known[name]):
                raise InputError(f"{self.theorem.id} takes one number here, not a sequence.")
        elif name in {each.name for each in STANDARD_CONSTANTS}:
            self.notes.append(f"{name} plays no part in {self.theorem.id}.")
        else:
            raise unknown("parameter", name, [*known, *free_points])

    def _is_sequence(self, value: Any) -> bool:
        return isinstance(value, tuple) or ("j" in free_names(value) and "j" not in self.theorem.parameters)

    def _takes_sequence(self, parameter: sp.Symbol) -> bool:
        algorithm = self.theorem.algorithm
        if (
            algorithm is None
            or not algorithm.takes_sequences
            or parameter.is_integer
            or parameter in self.theorem.constants
        ):
            return False
        step, *others = algorithm.arguments.values()
        as_one_number = [
            self.theorem.claim.replace(parameters.Indexed, lambda *_: sp.Dummy()),
            *others,
            *self.theorem.definitions.values(),
        ]
        return bool(step.has(parameter)) and not any(each.has(parameter) for each in as_one_number)

    def instance(self, seed: int) -> Instance:
        """Raises `ConditionError` if the theorem does not apply."""
        theorem, problem = self.theorem, self.problem
        if self.values.get("d", problem.d) != problem.d:
            raise ConditionError(f"d = {self.values['d']} is given, and the problem has {problem.d} columns.")
        self.values = {**conditions.derived_constants(theorem, problem), **self.values}
        if "d" in theorem.parameters:
            self.values["d"] = sp.Integer(problem.d)
        with precision():
            self._choose()
            exact = self.exact_values()
            floats = {name: _as_floats(name, value) for name, value in exact.items()}
            limits.require("n", floats.get("n", 1), limits.SAMPLE_SIZE)
            limits.require("t", floats.get("t", 1), limits.STEPS)
            self._defined = {name: exact[name] for name in self._region.definitions if name not in self.values}
            conditions.require_constants(theorem, problem, exact)
            conditions.require_conditions(theorem, exact, floats)
        instance = Instance(theorem, problem, floats, *self._samples(floats, seed), self._all_points())
        for scope in instance.plan.scopes:
            limits.require("The number of steps", instance.horizon(scope), limits.STEPS)
        conditions.require_minimisers(instance)
        return instance

    def exact_values(self) -> dict[str, Any]:
        """At the current precision. A step sequence stays a list, or a formula in j."""
        values = {
            "d": self.problem.d,
            **conditions.measured(self.theorem, self.problem),
            **self._region.definitions,
            **self.values,
        }
        evaluate = Exact(values)
        try:
            return {
                name: [*map(evaluate, value)]
                if isinstance(value, tuple)
                else value
                if isinstance(value, sp.Basic) and self._is_sequence(value)
                else evaluate(sp.Symbol(name))
                for name, value in values.items()
            }
        except RecursionError:
            raise InputError("The parameters are defined in terms of each other. Give one of them a number.") from None
        except (ZeroDivisionError, Undecided, KeyError):
            raise ConditionError("A parameter that is given by a formula has no finite value here.") from None

    def reported(self) -> dict[str, Any]:
        """The values as `at` takes them."""
        defined = {
            name: sp.Rational(int(each.p), int(each.q))
            for name, each in self._defined.items()
            if isinstance(each, fmpq) and each.height_bits() < 200
        }
        values = {**self.values, **defined}
        order = sorted(
            values, key=lambda name: (self.theorem.parameters.get(name) in self.theorem.constants, name != "n", name)
        )
        return {**{name: plain(values[name]) for name in order}, **self.points}

    def remarks(self) -> list[str]:
        irrational = {name: value for name, value in self._defined.items() if name not in self.reported()}
        defined = [f"The statement sets {name} = {to_float(value):.6g}." for name, value in irrational.items()]
        declared = sorted({name for loss in self.problem.losses for name in loss.profile.declared})
        return [
            *self.problem.notes,
            *self.notes,
            *defined,
            *[f"This rests on the loss's declared {' and '.join(declared)}."] * bool(declared),
        ]

    def _choose(self) -> None:
        self.chosen = [name for name in self._region.free if name not in self.values]
        lengths = [len(value) for value in self.values.values() if isinstance(value, tuple)]
        if lengths and "t" in self.chosen:
            self.values["t"] = sp.Integer(min(lengths))
        open_names = [name for name in self.chosen if name not in self.values]
        if not open_names:
            return
        fixed = {
            "d": self.problem.d,
            **{name: to_float(value) for name, value in conditions.measured(self.theorem, self.problem).items()},
        }
        for name, value in self.values.items():  # the largest step stands for a sequence
            value = (
                max(value)
                if isinstance(value, tuple)
                else value.subs(parameters.j, 1)
                if self._is_sequence(value)
                else value
            )
            fixed[name] = float(value) if value.is_number else value
        wanted = {name: self._usual(name, fixed) for name in open_names}
        try:
            found = self._region.nearest(fixed, wanted, short=True)
        except RecursionError:
            found = None
        if found is None:
            self.notes.append(f"No choice of {', '.join(open_names)} was found that meets the conditions.")
        self.values |= {name: read_value(float(f"{value:.12g}")) for name, value in (found or wanted).items()}

    def _usual(self, name: str, fixed: Mapping[str, Any]) -> float:
        parameter, algorithm = self.theorem.parameters[name], self.theorem.algorithm
        n = fixed["n"] if isinstance(fixed.get("n"), float) else min(max(self.problem.size, 4), 1_000)
        usual = {"n": n, **(algorithm.typical(n) if algorithm else {}), "delta": 0.1, **dict.fromkeys("ijkl", 1)}
        usual["p"] = 1 / max(fixed["t"] if isinstance(fixed.get("t"), float) else usual.get("t", 1), 1)
        if name in usual:
            return float(usual[name])
        ends = [float(limit) for _, limit in parameter.limits if limit.is_number]
        if parameter.is_integer or len(ends) == 2:
            return max(ends[0] if ends else 0, 2) if parameter.is_integer else sum(ends) / 2
        is_step = algorithm is not None and algorithm.arguments["step"].has(parameter)
        return float(f"{1 / (4 * float(self.problem.constants.smoothness or 1)):.2g}") if is_step else 1.0

    def _samples(self, floats: dict[str, Any], seed: int) -> tuple[Any, Any]:
        """S and S′, where the claim is about given ones."""
        plan = Instance(self.theorem, self.problem, floats).plan
        given = [each for each in plan.quantities if each.given_sample and each.on_sample]
        if not given and self.sample is not None and any(each.on_sample for each in plan.quantities):
            raise InputError(f"{self.theorem.id} averages over every sample, so it takes no `sample`. Give n instead.")
        random, n = np.random.default_rng([seed, 0]), int(floats.get("n", 1))
        if given and self.sample is None:
            self.sample = random.choice(self.problem.size, n, p=self.problem.p)
        if any(each.body.has(op.neighbour, op.L_ghost) for each in given) and self.ghost is None:
            self.ghost = np.random.default_rng([seed, 1]).choice(self.problem.size, n, p=self.problem.p)
        return self.sample, self.ghost

    def _all_points(self) -> dict[str, Any]:
        start = self.problem.exact_start if self._wanted_points & {"u", "v"} else []
        for name, shift in (("u", 0), ("v", 1)):
            if name in self._wanted_points and name not in self.points:
                self.points[name] = [each + shift for each in start]
                self.chosen.append(name)
        return self.points


def _rows(name: str, rows: Any, problem: Problem) -> Any:
    if rows is None:
        return None
    array = np.asarray(rows, dtype=None if np.iterable(rows) and not any(map(np.iterable, rows)) else object)
    if (
        array.ndim != 1
        or not array.size
        or array.dtype.kind not in "iu"
        or array.min() < 0
        or array.max() >= problem.size
    ):
        raise InputError(f"`{name}` is a list of row numbers from 0 to {problem.size - 1}.")
    return array.astype(np.int64)


def _as_floats(name: str, value: Any) -> Any:
    if isinstance(value, list | sp.Basic):
        return [_as_floats(name, each) for each in value] if isinstance(value, list) else value
    number = to_float(value)
    if math.isnan(number):
        raise ConditionError(f"{name} has no real value here.")
    if math.isinf(number) or (number == 0 and value != 0):
        raise LimitError(f"{name} must lie between 1e-300 and 1e300 in size.")
    return number
