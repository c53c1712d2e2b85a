"""Runs a theorem's method on tables, in fractions, and compares the two sides of its claim."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import product

from flint import fmpq

from boundkit import limits
from boundkit.arithmetic.exact import Number, Undecided, compare, power, precision, rational, smaller, to_float
from boundkit.errors import ConditionError, InputError
from boundkit.methods.program import Program
from boundkit.notation import operators as op
from boundkit.notation.evaluator import RELATIONS
from boundkit.notation.parameters import d
from boundkit.notation.structure import is_strict
from boundkit.statements import assumptions as own
from boundkit.statements.theorem import Theorem
from boundkit.trusted.assumed import Assumed
from boundkit.trusted.refusals import OutOfReach
from boundkit.trusted.sized.claim import Reader, Scene
from boundkit.trusted.sized.classes import FunctionClass
from boundkit.trusted.sized.forms import Quantity, Vector
from boundkit.trusted.sized.question import program_of, sample_size, sees_only_the_risk
from boundkit.trusted.sized.setting import Setting, Unspecified, failed, measures
from boundkit.trusted.sized.unknowns import shares
from boundkit.trusted.sized.world import Sample
from boundkit.trusted.values import Value
from boundkit.witnesses.pointwise.membership import Member, inner, sufficient_class
from boundkit.witnesses.pointwise.tables import Coordinates, Knot, Tables


@dataclass(frozen=True)
class Replayed:
    lhs: Number
    rhs: Number
    violated: bool
    minimisers: dict[Sample, Coordinates]  # of each sample that the claim asked about
    path: list[Coordinates]  # the run on the given sample, if it draws nothing


def replayed(theorem: Theorem, at: Mapping[str, Value], tables: Tables, given: Scene | None) -> Replayed:
    """Raises `ConditionError` if the theorem does not apply, and `OutOfReach` if the tables cannot tell."""
    with precision():
        setting, program = Setting(theorem, at), program_of(theorem)
        if missing := theorem.parameters.keys() - setting.values.keys():
            raise Unspecified(min(missing))
        if "d" in setting.values and setting.whole(d) != tables.d:
            raise ConditionError(f"d = {setting.whole(d)} is given, and the tables have {tables.d} coordinates.")
        setting.require_conditions(1)
        world = Tabulated(tables, setting)
        reader = Reader(setting, program, world, *scenes(setting, program, len(tables.losses), given))
        for measurement in theorem.measurements:  # for the method's fields
            setting.pin(measurement, reader.number(measurement, reader.top))
        lhs, rhs = (reader.number(side, reader.top) for side in (theorem.lhs, theorem.rhs))
        last = reader.runs.last if reader.runs else 1
        setting.require_conditions(last)
        try:
            _require_measured_conditions(reader, last)
            sign = compare(lhs, rhs)
        except Undecided:
            raise OutOfReach("Two irrational numbers cannot be told apart.") from None
        run = reader.top.outcome.states.get(reader.top.sample, [])
        path = [world.coordinates(state["w"]) for state in run if isinstance(state["w"], Vector)]
        violated = sign > 0 or (sign == 0 and is_strict(theorem.claim))
        return Replayed(lhs, rhs, violated, world.minimisers, path)


def scenes(setting: Setting, program: Program | None, members: int, given: Scene | None) -> tuple[Scene, list[Scene]]:
    """The given samples, and all that E averages over. With one example there is no need to give any."""
    claim = setting.theorem.claim
    size = 1 if members == 1 and sees_only_the_risk(setting.theorem, program) else sample_size(setting)
    if given is None and members > 1 and not claim.has(op.E) and "n" in setting.theorem.parameters:
        raise InputError("The claim is about a given sample, and the witness has none.")
    if given is None or members == 1:
        given = Scene((0,) * size, (0,) * size)
    if any(len(rows) != size for rows in given):
        raise InputError(f"A sample has n = {size} examples.")
    if not claim.has(op.E):
        return given, []
    # Without L_ghost, one draw of S′ matters at a time.
    ghosts = size if claim.has(op.L_ghost) else 1 if claim.has(op.neighbour) else 0
    limits.require("The number of samples", math.exp(min((size + ghosts) * math.log(members), 99)), limits.SIZED_WORK)
    draws = product(range(members), repeat=size + ghosts)
    return given, [Scene(each[:size], (each[size:] * size)[:size]) for each in draws]


def _require_measured_conditions(reader: Reader, last: int) -> None:
    theorem = reader.setting.theorem
    for condition in filter(measures, theorem.conditions):
        for bound in reader.setting.steps_of(condition, last):
            left, right = (reader.number(side, reader.top.within(bound)) for side in condition.args)
            if not RELATIONS[condition.rel_op](compare(left, right), 0):
                raise failed(condition, left, right, bound)


class Tabulated:
    """A `World` that looks its answers up. Coordinate c of a vector is its axis (c, 0)."""

    def __init__(self, tables: Tables, setting: Setting) -> None:
        kind, assumed, self._tables = sufficient_class(setting), Assumed.by(setting.theorem), tables
        self._losses = [Member(f"Loss {at}", each, kind, setting) for at, each in enumerate(tables.losses, 1)]
        self._regulariser = Member("R", tables.regulariser, FunctionClass(fmpq(0))) if tables.regulariser else None
        if self._regulariser and not assumed.composite:
            raise ConditionError("The tables have a regulariser, and the theorem does not assume bk.Composite().")
        for member in filter(None, (*self._losses, self._regulariser)):
            member.require_class()
        self._knots = [{str(knot.x): knot for knot in table} for table in (*tables.losses, tables.regulariser or ())]
        self.start = _vector(tables.start)
        self.minimisers: dict[Sample, Coordinates] = {}
        if assumed.of_type(own.BoundedVariance) and tables.losses[1:]:
            raise OutOfReach("Tables of several losses cannot show that the variance is bounded everywhere.")
        if assumed.of_type(own.Interpolating):
            lowest = (
                {knot.x for knot in each.table if not any(knot.g) and each.is_least_at(knot)} for each in self._losses
            )
            if not set.intersection(*lowest):
                raise OutOfReach("The tables hold no point that minimises every loss.")

    def coordinates(self, x: Vector) -> Coordinates:
        return tuple(x.parts.get((c, 0), fmpq(0)) for c in range(self._tables.d))

    def _knot(self, table: int, x: Vector) -> Knot:
        if (knot := self._knots[table].get(str(self.coordinates(x)))) is None:
            where = ", ".join(f"{to_float(each):.6g}" for each in self.coordinates(x)[:8])
            raise OutOfReach(f"The table of {f'loss {table + 1}' if table >= 0 else 'R'} lacks the point ({where}).")
        return knot

    def free_point(self, name: str, sample: Sample = ()) -> Vector:
        if name not in self._tables.free_points:
            raise OutOfReach(f"The witness lacks the point {name}.")
        return _vector(self._tables.free_points[name])

    def visit(self, x: Vector) -> None:
        """The assumptions hold on the whole space."""

    def gradient(self, example: int, x: Vector) -> Vector:
        return _vector(self._knot(example, x).g)

    def loss(self, example: int, x: Vector) -> Number:
        return self._knot(example, x).f

    def risk(self, examples: Sample, x: Vector) -> Number:
        mean = sum(self.loss(example, x) * rational(share) for example, share in shares(examples))
        return mean + (self._knot(-1, x).f if self._regulariser else 0)

    def prox(self, x: Vector, step: Number) -> Vector:
        if self._tables.regulariser is None:
            return x
        for y, s, _ in self._tables.regulariser if step > 0 else ():
            if (_vector(y) + _vector(s) * step).key == x.key:
                return _vector(y)
        raise OutOfReach("The table of R lacks a point that a proximal step leads to.")

    def minimiser(self, sample: Sample) -> Vector:
        if sample not in self.minimisers:
            for rows in self._optima(sample):
                if rows[0][1].x == self._tables.start or any(member.is_only_least_at(knot) for member, knot in rows):
                    self.minimisers[sample] = rows[0][1].x
                    break
            else:
                raise OutOfReach("The tables do not show which minimiser is the nearest to the start.")
        return _vector(self.minimisers[sample])

    def infimum(self, sample: Sample) -> Number:
        for rows in self._optima(sample):
            return self.risk(sample, _vector(rows[0][1].x))
        raise OutOfReach("The tables hold no minimiser of the risk.")

    def _optima(self, sample: Sample) -> list[list[tuple[Member, Knot]]]:
        """At each point where the gradients cancel and each function is above its tangent, the rows that show it."""
        weights, found = shares(sample), []
        for x in self._knots[weights[0][0]]:
            if all(x in self._knots[example] for example, _ in weights):
                rows = [(self._losses[example], self._knots[example][x]) for example, _ in weights]
                mean = reduce(
                    Vector.__add__, (_vector(row[1].g) * rational(w) for row, (_, w) in zip(rows, weights, strict=True))
                )
                if self._regulariser:
                    needed = rows[0][1].x, self.coordinates(mean * -1)
                    rows += [(self._regulariser, knot) for knot in self._regulariser.table if knot[:2] == needed][:1]
                cancel = len(rows) > len(weights) if self._regulariser else not mean.parts
                found += [rows] * (cancel and all(member.is_least_at(knot) for member, knot in rows))
        return found

    def population_risk(self, x: Vector) -> Number:
        return self.risk(tuple(range(len(self._losses))), x)

    def population_minimiser(self) -> Vector:
        return self.minimiser(tuple(range(len(self._losses))))

    def inner(self, u: Vector, v: Vector) -> Number:
        return inner(self.coordinates(u), self.coordinates(v))

    def norm(self, u: Vector) -> Number:
        return self.root(self.inner(u, u))

    def root(self, radicand: Quantity) -> Number:
        return power(radicand, fmpq(1, 2))

    def least(self, terms: Sequence[Quantity]) -> Number:
        return reduce(smaller, terms)


def _vector(coordinates: Coordinates) -> Vector:
    return Vector({(c, 0): each for c, each in enumerate(coordinates) if each})
