"""Finds a counterexample at one size, or the case with the largest ratio. Only its replay counts."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

import sympy as sp
from flint import fmpq

from boundkit.arithmetic.exact import ends, rational
from boundkit.errors import ConditionError, LimitError
from boundkit.notation import operators as op
from boundkit.notation.parameters import d
from boundkit.proving.effort import Effort
from boundkit.proving.proof import plainly
from boundkit.proving.sized import points
from boundkit.proving.sized.chart import Key
from boundkit.proving.sized.points import Placement
from boundkit.proving.sized.quadratics import quadratics
from boundkit.proving.sized.relaxation import Relaxation
from boundkit.proving.sized.rounding import pairing
from boundkit.statements.assumptions import BoundedVariance
from boundkit.statements.theorem import Theorem
from boundkit.trusted.assumed import Assumed
from boundkit.trusted.refusals import OutOfReach
from boundkit.trusted.sized.claim import Scene
from boundkit.trusted.sized.forms import ZERO, Vector
from boundkit.trusted.sized.model import Model
from boundkit.trusted.sized.question import (
    Question,
    ask,
    coordinates_of,
    hypotheses_of,
    program_of,
    sample_size,
    sees_only_the_risk,
)
from boundkit.trusted.sized.setting import Setting
from boundkit.trusted.sized.unknowns import Function
from boundkit.trusted.sized.world import Sample
from boundkit.trusted.values import Value
from boundkit.witnesses.pointwise.membership import sufficient_class
from boundkit.witnesses.pointwise.replaying import scenes
from boundkit.witnesses.pointwise.tables import Coordinates, Knot, Table, Tables
from boundkit.witnesses.pointwise.witness import PointwiseWitness

Design = tuple[int, Scene | None]

_SHORTFALLS = (2e-5, 8e-5, 1e-3, 0.03, 0.2, 0.5, 0.9)  # of a witness's ratio from the worst case, tried in turn
_THIRD_EXAMPLE = 50  # vectors, up to which a population of three is tried under E


class _Realisable(Model):
    """Its facts are those that make tables extend to functions on the whole space."""

    def is_differentiable(self, sample: Sample) -> bool:
        return True

    def has_minimiser(self, sample: Sample) -> bool:
        return True

    def is_in_box(self, x: Vector) -> bool:
        return True


class Stage:
    """A population of so many examples, with a given sample of it if the claim needs one."""

    def __init__(
        self, theorem: Theorem, at: Mapping[str, Value], design: Design, effort: Effort, hints: Sequence[Key]
    ) -> None:
        (members, given), tick = design, partial(effort.tick, "writing out the draws")
        self._theorem, self._at, self._given = theorem, at, given
        # What the method measures at the start must be a number. For a counterexample, any will do.
        fields = theorem.algorithm.arguments.values() if theorem.algorithm else ()
        free = [part for part in theorem.measurements if any(each.has(part) for each in fields)]
        fixed = [sp.Eq(part, 1) for part in free if not any(each.has(part) for each in theorem.where)]
        self._setting, program = Setting(theorem.replace(where=[*theorem.where, *fixed]), at, tick), program_of(theorem)
        kind, examples = sufficient_class(self._setting), tuple(range(members))
        scene, drawn = scenes(self._setting, program, members, given)
        hypotheses = hypotheses_of(self._setting, kind, kind, (examples, *(each.sample for each in drawn or [scene])))
        hypotheses = replace(hypotheses, polyak_lojasiewicz=None)  # the class is strongly convex instead
        self._model = _Realisable(hypotheses, examples, examples, coordinates_of(self._setting, program))
        if hypotheses.interpolating:
            self._model.minimiser(examples)
        self.question: Question = ask(self._setting, program, self._model, scene, drawn)
        functions = filter(None, (*self._model.losses.values(), self._model.regulariser))
        visited = (entry.x for function in functions for entry in function.entries)
        if not all(isinstance(c, fmpq) for x in visited for c in x.parts.values()):
            raise OutOfReach("The run visits irrational points, which no table can hold.")
        self._relaxation = Relaxation(self.question, hints)
        self.aim = math.inf  # the ratio that the latest witness was made for

    def witnesses(self, effort: Effort, to_refute: bool) -> Iterator[PointwiseWitness]:
        """Those that replay, the plainest first. Unless they are `to_refute`, their ratios fall from the largest."""
        for placement in self._placements(effort, to_refute):
            with suppress(ConditionError, OutOfReach):
                witness = self._witness(placement)
                if witness.exactly:
                    yield witness

    def _placements(self, effort: Effort, to_refute: bool) -> Iterator[Placement]:
        relaxation, chart = self._relaxation, self._relaxation.chart
        yield from (Placement([each.direction], each.values) for each in quadratics(self._model))
        yield Placement([ZERO], ZERO)
        largest = math.nan
        for ratio, solution in [*relaxation.ratios(effort)][-1:]:
            if not math.isnan(largest := ratio):
                if to_refute and ratio < 1 - 1e-6:
                    return
                self.aim = ratio * (1 - _SHORTFALLS[0])
                yield from points.on_the_edge(chart, solution)
        aims = [1e6, 1e3, 1] if math.isnan(largest) else [largest * (1 - each) for each in _SHORTFALLS]
        for self.aim in [1] if to_refute else aims:
            goal = self.question.goal(rational(Fraction(self.aim)))
            scale = max(chart.size(goal), chart.size(self.question.lhs))
            yield from points.inside(relaxation, chart.row_of(goal * -1, scale), effort)

    def _witness(self, placement: Placement) -> PointwiseWitness:
        model, columns = self._model, placement.columns
        dimension = self._setting.whole(d) if "d" in self._setting.values else model.coordinates or len(columns)
        if len(columns) > dimension:
            raise OutOfReach("The dimension is too small.")

        def placed(vector: Vector) -> Coordinates:
            parts = [vector.along(c) for c in range(model.coordinates)] or [vector] * len(columns)
            found = [pairing(part, columns[at % len(columns)]) for at, part in enumerate(parts)]
            return (*found, *[fmpq(0)] * (dimension - len(found)))

        def table(function: Function | None) -> Table:
            entries = function.entries if function else []
            return tuple(
                dict.fromkeys(Knot(placed(x), placed(g), pairing(f.values, placement.values)) for x, g, f in entries)
            )

        start = placed(model.start)
        flat = (Knot(start, placed(ZERO), fmpq(0)),)  # for an example that nothing is asked of
        losses = tuple(table(model.losses.get(example)) or flat for example in model.examples)
        free = {name: placed(x) for (name, _), x in model.free_points.items()}
        tables = Tables(losses, start, table(model.regulariser) or None, free)
        ghost = self._given and self._given.ghost if self._theorem.claim.has(op.neighbour, op.L_ghost) else None
        return PointwiseWitness(self._theorem, tables, plainly(self._at), self._given and self._given.sample, ghost)


def stages(theorem: Theorem, at: Mapping[str, Value], effort: Effort, hints: Sequence[Key] = ()) -> Iterator[Stage]:
    """From one example upwards. `at` gives every parameter. Raises `OutOfReach` if no table could be confirmed."""
    setting, claim = Setting(theorem, at), theorem.claim
    sufficient_class(setting)
    designs: list[Design] = [] if claim.has(op.neighbour) else [(1, None)]
    if claim.has(op.E) and (claim.has(op.L, op.w_star) or not sees_only_the_risk(theorem, program_of(theorem))):
        designs += [(2, None), (3, None)]
    elif not sees_only_the_risk(theorem, program_of(theorem)):
        designs += [_distinct(setting)]
    for members, given in designs:
        if members > 1 and Assumed.by(theorem).of_type(BoundedVariance):
            return
        with suppress(LimitError):
            stage = Stage(theorem, at, (members, given), effort, hints)
            if given is not None or members < 3 or stage.question.model.size <= _THIRD_EXAMPLE:
                yield stage


def _distinct(setting: Setting) -> Design:
    """Another example at each position of S, and at each of S′ that matters."""
    size, claim = sample_size(setting), setting.theorem.claim
    indices = [each.args[1:] for each in claim.atoms(op.neighbour)]
    changed = range(size if indices or claim.has(op.L_ghost) else 0)
    if indices and indices[0] and not claim.has(op.L_ghost):
        changed = range(i := setting.whole(indices[0][0]) - 1, i + 1)
    ghost = tuple(size + changed.index(at) if at in changed else at for at in range(size))
    return size + len(changed), Scene(tuple(range(size)), ghost)


def counterexample(theorem: Theorem, at: Mapping[str, Value], effort: Effort) -> PointwiseWitness | None:
    """Raises `OutOfTime` or `OutOfReach`."""
    found = (witness for stage in stages(theorem, at, effort) for witness in stage.witnesses(effort, to_refute=True))
    return next((witness for witness in found if witness.exactly.violated), None)


def ratio_of(witness: PointwiseWitness) -> Fraction | None:
    """lhs/rhs, rounded down if it is irrational. None unless the bound is positive."""
    lhs, rhs = witness.exactly.lhs, witness.exactly.rhs
    if not rhs > 0:
        return None
    low = ends(lhs / rhs)[0]
    return low if isinstance(lhs / rhs, fmpq) else Fraction(math.floor(low * 10**30), 10**30)
