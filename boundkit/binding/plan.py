"""Takes a claim apart into the quantities that an engine estimates, and the arithmetic that joins them."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import sympy as sp

from boundkit import limits
from boundkit.arithmetic.floats import Floats
from boundkit.errors import ConditionError, InputError
from boundkit.notation import operators as op
from boundkit.notation.evaluator import Values
from boundkit.notation.parameters import Indexed
from boundkit.notation.structure import (
    START,
    is_linear,
    is_nonnegative,
    is_point,
    moves,
    on_sample,
    vanishes,
    with_distinct_indices,
)
from boundkit.statements.theorem import Theorem

Kind = Literal["mean", "probability", "worst"]
_KINDS: dict[type, Kind] = {op.E: "mean", op.E_A: "mean", op.P: "probability", op.P_A: "probability", op.worst: "worst"}


class RunningRisk(op.L_S):
    """L_S of an iterate, in a sum that enters linearly. An unbiased estimate may stand in for it."""


@dataclass(frozen=True, eq=False)
class Quantity:
    """One statistic of a function of the run."""

    symbol: sp.Symbol
    kind: Kind
    body: sp.Basic
    given_sample: bool

    @cached_property
    def points(self) -> set[type]:
        """The kinds of iterate that it looks at, apart from the start."""
        return {type(each) for each in self.body.atoms(op.Iterate) - {START}}

    @cached_property
    def ranges(self) -> list[sp.Expr]:
        """The outermost ranges over iterates."""
        return [part for part, _ in moving_parts(self.body) if isinstance(part, op.RANGED)]

    @cached_property
    def on_sample(self) -> bool:
        return on_sample(self.body)

    @cached_property
    def on_neighbour(self) -> bool:
        return bool(self.body.has(op.neighbour))

    @cached_property
    def on_test_point(self) -> bool:
        return bool(self.body.has(op.loss))

    @cached_property
    def tests_in_range(self) -> bool:
        """Whether a range holds a loss at the test point."""
        return any(each.has(op.loss) for each in self.body.atoms(*op.RANGED))

    @cached_property
    def is_drift(self) -> bool:
        """Whether it is 0 by its structure when S^(i) is S."""
        body = self.body.replace(op.neighbour, lambda point, *_: point)
        return self.on_neighbour and body.replace(vanishes, lambda _: sp.S.Zero) == 0

    def is_nonnegative(self, losses_are: bool) -> bool:
        """By its structure, and given whether the losses are."""
        return self.kind == "probability" or is_nonnegative(self.body, losses_are)


@dataclass(frozen=True)
class Scope:
    """The quantities that come from the same runs: on a given sample, or on a fresh one each time."""

    given_sample: bool
    quantities: tuple[Quantity, ...]

    @cached_property
    def neighbour(self) -> op.neighbour | None:
        return next((point for each in self.quantities for point in each.body.atoms(op.neighbour)), None)

    @property
    def lanes(self) -> int:
        """A run has one lane on S, and a second on S^(i) if the claim needs it."""
        return 1 if self.neighbour is None else 2

    @property
    def index(self) -> sp.Expr | None:
        """Which example is replaced, unless that is uniform."""
        return None if self.neighbour is None or len(self.neighbour.args) == 1 else self.neighbour.args[1]

    @cached_property
    def minimises_each_run(self) -> bool:
        """Whether every run draws a sample, and needs that sample's minimiser."""
        return not self.given_sample and any(each.body.has(op.w_S, op.w_ref, op.infimum) for each in self.quantities)

    @cached_property
    def points(self) -> list[op.Iterate]:
        """The iterates that stand outside every range."""
        parts = dict.fromkeys(part for each in self.quantities for part, _ in moving_parts(each.body))
        return [part for part in parts if isinstance(part, op.Iterate)]

    @cached_property
    def on_state(self) -> bool:
        """Whether it looks at a part of the method's state."""
        return any(each.body.has(op.Part) for each in self.quantities)

    @cached_property
    def on_table(self) -> bool:
        return any(each.body.has(op.entry) for each in self.quantities)

    @cached_property
    def on_ghost(self) -> bool:
        return any(each.body.has(op.L_ghost) for each in self.quantities)


@dataclass(frozen=True)
class Plan:
    lhs: sp.Expr
    rhs: sp.Expr
    scopes: tuple[Scope, ...]

    @cached_property
    def quantities(self) -> list[Quantity]:
        return [each for scope in self.scopes for each in scope.quantities]


class _NeedsValues(Exception):
    """A sum must be written out, so the plan depends on its length."""


def plan_for(theorem: Theorem, values: Values) -> Plan:
    sequences = frozenset(name for name, value in values.items() if isinstance(value, (list, sp.Basic)))
    try:
        return _for_any_values(theorem.lhs, theorem.rhs, sequences)
    except _NeedsValues:
        return _plan(theorem.lhs, theorem.rhs, sequences, values)


@lru_cache(maxsize=256)
def _for_any_values(lhs: sp.Expr, rhs: sp.Expr, sequences: frozenset[str]) -> Plan:
    return _plan(lhs, rhs, sequences, None)


def _plan(lhs: sp.Expr, rhs: sp.Expr, sequences: frozenset[str], values: Values | None) -> Plan:
    statistics = (lhs + sp.Dummy() * rhs).atoms(op.Statistic)
    given_only = all(each.given_sample for each in statistics)
    found: dict[tuple[Kind, sp.Basic, bool], Quantity] = {}

    def quantity(kind: Kind, body: sp.Basic, given_sample: bool) -> sp.Symbol:
        body = _with_running_risks(body) if kind == "mean" else body
        key = kind, body, given_sample
        return found.setdefault(key, Quantity(sp.Symbol(f"#{len(found)}", real=True), *key)).symbol

    def outside(node: sp.Basic) -> sp.Basic:
        if isinstance(node, op.Statistic):
            return quantity(_KINDS[type(node)], node.args[0], node.given_sample)
        if not node.has(op.Statistic, op.Measurement):
            return node
        if not isinstance(node, (op.Measurement, *op.RANGED)):
            return node.func(*map(outside, node.args))
        if not node.has(op.Statistic):
            return quantity("mean", node, given_only or on_sample(node))
        if isinstance(node, op.Measurement):
            raise InputError(f"{node} measures a point that holds an expectation. Put the expectation outside.")
        if mean := next((each for each in (op.E, op.E_A) if _commutes(each, node)), None):
            return quantity("mean", node.replace(mean, lambda body: body), mean.given_sample)
        terms = [*map(outside, _written_out(node, values))]
        if not isinstance(node, op.least):
            return (sp.Add if isinstance(node, sp.Sum) else sp.Mul)(*terms)
        if not terms:
            raise ConditionError(f"{node} is the least of no numbers here.")
        return sp.Min(*terms, evaluate=False)

    sides = [outside(_prepared(side, sequences)) for side in (lhs, rhs)]
    groups = ((given, tuple(each for each in found.values() if each.given_sample == given)) for given in (False, True))
    return Plan(sides[0], sides[1], tuple(Scope(*group) for group in groups if group[1]))


def _commutes(mean: type[op.Statistic], node: sp.Expr) -> bool:
    """Whether this kind of expectation may be taken out of the range."""
    rest = node.replace(mean, lambda _: sp.Dummy())
    fixed = not rest.has(op.Statistic) and (mean.given_sample or not on_sample(rest))
    return fixed and is_linear(node, lambda part: part.has(mean))


@lru_cache(maxsize=4096)
def moving_parts(node: sp.Basic, lane: int = 0) -> tuple[tuple[sp.Basic, int], ...]:
    """The outermost iterates and ranges over iterates in the expression, each with its lane."""
    if not moves(node):
        return ()
    if isinstance(node, (op.Iterate, *op.RANGED)):
        return ((node, lane),)
    lane = 1 if isinstance(node, op.neighbour) else lane
    return tuple(dict.fromkeys(part for argument in node.args for part in moving_parts(argument, lane)))


def with_constant_steps(formula: sp.Basic, sequences: Collection[str] = ()) -> sp.Basic:
    """`eta[j]` becomes `eta`, unless it is one of the sequences."""
    return formula.replace(Indexed, lambda name, at: Indexed(name, at) if name.name in sequences else name)


def _prepared(side: sp.Expr, sequences: frozenset[str]) -> sp.Expr:
    side = with_distinct_indices(with_constant_steps(op.unnamed(side), sequences))
    side = side.replace(lambda node: isinstance(node, op.RANGED) and len(node.limits) > 1, _in_order_of_time)
    origin = op.along(START, 0)  # so that an empty sum of points is a point too
    return side.replace(lambda node: isinstance(node, sp.Sum) and is_point(node), lambda node: node + origin)


def _in_order_of_time(node: sp.Expr) -> sp.Expr:
    """The epoch goes outermost, so that one pass over the run serves the whole range."""
    indices = [limit[0] for limit in node.limits]
    if any(end.has(*indices) for limit in node.limits for end in limit[1:]):
        return node
    epochs = [point.args[0] for point in node.atoms(op.Iterate)]
    return node.func(node.function, *sorted(node.limits, key=lambda limit: any(each.has(limit[0]) for each in epochs)))


def _with_running_risks(node: sp.Basic, summed: bool = False) -> sp.Basic:
    if type(node) is op.L_S and summed and isinstance(node.args[0], op.w | op.x) and moves(node):
        return RunningRisk(*node.args)
    if isinstance(node, sp.Sum):
        return sp.Sum(_with_running_risks(node.function, True), *node.limits)
    if node.is_Add or (node.is_Mul and sum(map(moves, node.args)) == 1):
        return node.func(*(_with_running_risks(each, summed) for each in node.args))
    return node


def _written_out(node: sp.Expr, values: Values | None) -> Iterator[sp.Expr]:
    if values is None:
        raise _NeedsValues
    indices = {limit[0].name: limit[0] for limit in node.limits}
    for count, bound in enumerate(Floats(values).bindings(node.limits), 1):
        limits.require(
            "The length of a sum that is not linear in its expectations", count, limits.SEPARATE_EXPECTATIONS
        )
        yield node.function.subs({indices[name]: value for name, value in bound.items()})
