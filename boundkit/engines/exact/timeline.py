"""For the exact engines: what to compute after each step, and what a run must remember until then.

A sum that enters an expectation linearly needs no memory, for each term is averaged on its own. Anything else that
looks at two times, such as a mean of iterates, is built up in a register that is part of the state.
"""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import sympy as sp

from boundkit.arithmetic.exact import Number, smaller
from boundkit.arithmetic.floats import Floats
from boundkit.binding.instance import Instance
from boundkit.binding.plan import Quantity, Scope, moving_parts
from boundkit.notation import operators as op
from boundkit.notation.structure import moves

TEST_POINT = "#z"  # is bound like an index

Bound = dict[str, int]
Factors = tuple[tuple[sp.Basic, Bound], ...]
Source = int | tuple[int, int | range]  # a register, or the lane and the row of the current state; a table has several


@dataclass(frozen=True)
class Job:
    """The product of some factors, each at its own indices."""

    factors: Factors
    lane: int
    sources: dict[tuple[sp.Basic, int], Source]  # of the moving parts of the last factor


@dataclass(frozen=True)
class Write:
    register: int
    job: Job
    combine: Callable[[Number, Number], Number] = operator.add  # the register's value with the job's


class Timeline:
    """After a step come its `writes` in order, then its `reports`, and then the registers in `expired` are dropped."""

    def __init__(self, instance: Instance, scope: Scope, spend: Callable[[float], None]) -> None:
        self.writes: dict[int, list[Write]] = defaultdict(list)
        self.reports: dict[int, list[tuple[Quantity, Job]]] = defaultdict(list)
        self._instance, self._spend = instance, spend
        self._last_use: list[int] = []
        self._kept: dict[tuple[int, int, int | range], int] = {}
        for quantity in scope.quantities:
            for test_point in range(instance.problem.size if quantity.on_test_point else 1):
                self._report(quantity, quantity.body, {TEST_POINT: test_point}, ())
        self.expired: dict[int, set[int]] = defaultdict(set)
        for register, time in enumerate(self._last_use):
            self.expired[time].add(register)
        self.end = max(self.reports, default=0)

    def _report(self, quantity: Quantity, node: sp.Basic, bound: Bound, factors: Factors) -> None:
        moving = [each for each in node.args if moves(each)] if quantity.kind == "mean" else []
        if moving and node.is_Add:
            for term in node.args:
                self._report(quantity, term, bound, factors)
        elif len(moving) == 1 and node.is_Mul:
            fixed = [(each, bound) for each in node.args if not moves(each)]
            self._report(quantity, moving[0], bound, (*factors, *fixed))
        elif moving and isinstance(node, sp.Sum):
            for inner in self._indices(bound).bindings(node.limits):
                self._report(quantity, node.function, {**bound, **inner}, factors)
        else:
            time, job = self._job(node, bound, 0, factors)
            self.reports[time].append((quantity, job))

    def _job(self, node: sp.Basic, bound: Bound, lane: int, factors: Factors = ()) -> tuple[int, Job]:
        """The first time at which the expression can be computed, and the job that does it."""
        self._spend(4)
        places, registers = {}, {}
        for part, its_lane in moving_parts(node, lane):
            if isinstance(part, op.Iterate):
                steps, row = self._instance.locate(part, self._indices(bound))
                is_table = isinstance(part, op.Part) and part.is_table
                places[part, its_lane] = int(steps), its_lane, range(row, row + self._instance.n) if is_table else row
            else:
                registers[part, its_lane] = self._accumulate(part, bound, its_lane)
        time = max([0, *(place[0] for place in places.values()), *(ready for ready, _ in registers.values())])
        sources: dict[tuple[sp.Basic, int], Source] = {key: register for key, (_, register) in registers.items()}
        for key, place in places.items():
            sources[key] = place[1:] if place[0] == time else self._keep(key[0], place)
        for register in (each for each in sources.values() if isinstance(each, int)):
            self._last_use[register] = max(self._last_use[register], time)
        return time, Job((*factors, (node, bound)), lane, sources)

    def _keep(self, point: sp.Basic, place: tuple[int, int, int | range]) -> int:
        if place not in self._kept:
            time, lane, row = place
            self._kept[place] = self._register()
            copy = Job(((point, {}),), lane, {(point, lane): (lane, row)})
            self.writes[time].insert(0, Write(self._kept[place], copy))
        return self._kept[place]

    def _accumulate(self, node: sp.Expr, bound: Bound, lane: int) -> tuple[int, int]:
        """When the range is complete, and in which register."""
        register, product, last = self._register(), isinstance(node, sp.Product), 0
        combine = smaller if isinstance(node, op.least) else operator.mul if product else operator.add
        if combine is not smaller:
            self.writes[0].append(Write(register, Job(((sp.Integer(product), {}),), lane, {})))
        count = sum(1 for _ in self._indices(bound).bindings(node.limits)) if isinstance(node, op.average) else 1
        for inner in self._indices(bound).bindings(node.limits):
            time, job = self._job(node.function, {**bound, **inner}, lane, ((sp.Rational(1, count), {}),))
            self.writes[time].append(Write(register, job, combine))
            last = max(last, time)
        return last, register

    def _register(self) -> int:
        self._last_use.append(0)
        return len(self._last_use) - 1

    def _indices(self, bound: Bound) -> Floats:
        return Floats({**self._instance.values, **bound})
