"""The exact engines: one walk over every sample and every step, with a law that lists states or keeps moments."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial, reduce

import numpy as np
from flint import fmpq

from boundkit import limits
from boundkit.arithmetic.arrays import ExactArray
from boundkit.arithmetic.exact import Exact, Number, larger, smaller
from boundkit.binding.instance import Instance
from boundkit.binding.plan import Quantity, Scope
from boundkit.binding.procedure import Traced
from boundkit.engines.exact.budget import Budget, Prices, still_to_come
from boundkit.engines.exact.enumerated import Outcomes
from boundkit.engines.exact.measuring import Measuring, State
from boundkit.engines.exact.moments import Moments, NotQuadratic
from boundkit.engines.exact.opaque import OpaqueStepper
from boundkit.engines.exact.samples import Sample, sample_count, samples
from boundkit.engines.exact.steps import Choice, Lane, Positions, Step, Stepper
from boundkit.engines.exact.timeline import Job, Timeline, Write
from boundkit.engines.exact.traced import TracedStepper
from boundkit.errors import LimitError, NotExact
from boundkit.methods.draws import Example
from boundkit.notation.evaluator import Values
from boundkit.notation.operators import least
from boundkit.problems.losses.spline import Spline

Law = Outcomes | Moments


@dataclass
class Answer:
    engine: str
    values: dict[str, Number] = field(default_factory=dict)  # by the name of each quantity's symbol
    hull: list[ExactArray] = field(default_factory=list)  # the lowest and the highest value of each coordinate


def solve(
    instance: Instance,
    values: Values,
    allowed: float,
    laws: Sequence[type[Law]] | None = None,
    with_hull: bool = False,
) -> Answer:
    """Every quantity of the claim at these exact values. Raises `LimitError` soon if that is more work than allowed."""
    *preferred, last = laws or ([Moments, Outcomes] if _may_be_quadratic(instance) and not with_hull else [Outcomes])
    for law in preferred:
        with suppress(NotQuadratic, LimitError, NotExact):
            return _Walk(instance, values, Budget(allowed), law, with_hull).answer()
    return _Walk(instance, values, Budget(allowed), last, with_hull).answer()


def _may_be_quadratic(instance: Instance) -> bool:
    linear = all(isinstance(loss, Spline) and not loss.knots for loss in instance.problem.losses)
    branches = any(each != Example() or instance.n > 1 for each in instance.procedure.first_draws)
    return (
        linear
        and branches
        and all(each.kind == "mean" and not each.body.has(least) for each in instance.plan.quantities)
    )


class _Walk:
    def __init__(self, instance: Instance, values: Values, budget: Budget, law: type[Law], with_hull: bool) -> None:
        self._instance, self._budget, self._law, self._prices = instance, budget, law, Prices(instance)
        budget.spend(self._prices.reading)
        budget.foresee(sum(map(self._prices.least, instance.plan.scopes)))
        self._measuring = Measuring(instance, values, budget, self._prices)
        self._answer = Answer(law.name, hull=[self._measuring.start] * 2 if with_hull else [])
        self._asked: list[ExactArray] | None = [] if with_hull else None  # a box must hold these points too
        self._measuring.seen = self._asked if instance.theorem.confines_every_point else None
        procedure = instance.procedure
        self._stepper: Stepper = (
            TracedStepper(instance, procedure, Exact(values, budget.spend))
            if isinstance(procedure, Traced)
            else OpaqueStepper(instance, procedure, Exact(values, budget.spend))
        )

    def answer(self) -> Answer:
        for scope in self._instance.plan.scopes:
            timeline = Timeline(self._instance, scope, self._budget.spend)
            self._answer.values.update({each.symbol.name: fmpq(0) for each in scope.quantities if each.kind != "worst"})
            total, before = sample_count(self._instance, scope), self._budget.spent
            for done, sample in enumerate(samples(self._instance, scope), 1):
                self._follow(scope, sample, timeline)
                if not scope.given_sample:
                    self._budget.foresee((self._budget.spent - before) / done * (total - done) / 2)
        return self._answer

    def _follow(self, scope: Scope, sample: Sample, timeline: Timeline) -> None:
        """Every run on one sample."""
        instance, budget = self._instance, self._budget
        rows, update = self._stepper.rows, self._prices.update(scope, sample)
        budget.spend(10 + instance.problem.size / 4 + rows * update)
        if self._law is Moments:
            budget.foresee((scope.lanes * rows * instance.problem.d) ** 3 / 2_000 * max(timeline.end, 1))
        lanes, positions = self._lanes(sample)
        self._measuring.shares = [each.weights for each in lanes]
        self._measuring.rows = [each.rows for each in lanes]
        self._measuring.ghost = self._shares(sample.ghost)
        law, counts = self._law(self._first_state(scope, lanes)), []
        for time in range(timeline.end):
            self._work_through(law, timeline, time, sample)
            step = self._stepper.step(time, positions)
            work = law.step_work(step.number, update, step.kind)
            counts.append(len(law))
            if time > 2 or self._law is Outcomes:  # the first steps of the moments build what the later ones reuse
                budget.foresee(still_to_come(work, counts, timeline.end - time) / 2)
            budget.spend(work)
            law.step([(chance, partial(_take, step, lanes, choices)) for chance, choices in step.choices()], step.kind)
            limits.require("The number of distinct states", len(law), limits.EXACT_STATES)
        self._work_through(law, timeline, timeline.end, sample)

    def _first_state(self, scope: Scope, lanes: list[Lane]) -> State:
        state = State([np.full((self._stepper.rows, self._instance.problem.d), fmpq(0)) for _ in lanes], {})
        for lane, matrix in zip(lanes, state.lanes, strict=True):
            matrix[0] = self._measuring.start
            if any(each.points for each in scope.quantities):  # otherwise there may be no sample
                self._stepper.start(lane, matrix)
        return state

    def _work_through(self, law: Law, timeline: Timeline, time: int, sample: Sample) -> None:
        """All that is due after `time` steps."""
        if writes := timeline.writes.get(time):
            self._budget.spend(law.step_work(1, sum(self._prices.job(each.job) for each in writes), None))
            law.change(partial(self._remember, writes))
        values, on_polynomials = self._answer.values, 3 * self._instance.problem.d if self._law is Moments else 1
        for quantity, job in timeline.reports.get(time, []):
            self._budget.spend(len(law) * self._prices.job(job) * on_polynomials)
            name, measure = quantity.symbol.name, partial(self._measure, quantity, job)
            if quantity.kind == "worst":
                assert isinstance(law, Outcomes)
                values[name] = larger(value := law.largest(measure), values.get(name, value))
            else:
                values[name] += sample.chance * law.expectation(measure)
        if (expired := timeline.expired.get(time)) and time < timeline.end:
            law.change(partial(_forget, expired))
        if self._asked is not None and isinstance(law, Outcomes):
            points = [*self._asked, *(lane[0] for _, state in law.outcomes for lane in state.lanes)]
            self._asked.clear()
            self._answer.hull = [
                np.array([reduce(pick, column) for column in zip(end, *points, strict=True)])
                for pick, end in zip((smaller, larger), self._answer.hull, strict=True)
            ]

    def _remember(self, writes: list[Write], state: State) -> None:
        for write in writes:
            value = self._measuring.run(write.job, state)
            if (old := state.registers.get(write.register)) is not None:
                value = write.combine(old, value)
            state.registers[write.register] = value

    def _measure(self, quantity: Quantity, job: Job, state: State) -> Number:
        value = self._measuring.run(job, state)
        return fmpq(int(value)) if quantity.kind == "probability" else value

    def _lanes(self, sample: Sample) -> tuple[list[Lane], Positions]:
        """Each lane's sample, and the law of a drawn position."""
        n, groups = self._instance.n, sample.groups
        if self._instance.procedure.sees == "positions":
            groups = [(rows, 1) for rows, times in groups for _ in range(times)]
        lanes = []
        for lane in range(len(groups[0][0])):
            counts: Counter[int] = Counter()
            for rows, times in sample.groups:
                counts[rows[lane]] += times
            listed = [rows[lane] for rows, _ in groups]
            lanes.append(Lane(self._instance.problem.exact_data, n, listed, self._shares(counts), self._asked))
        return lanes, [(fmpq(times, n), at) for at, (_, times) in enumerate(groups)]

    def _shares(self, counts: Counter[int]) -> list[fmpq]:
        return [fmpq(counts[row], self._instance.n) for row in range(self._instance.problem.size)]


def _forget(registers: set[int], state: State) -> None:
    state.registers = {register: value for register, value in state.registers.items() if register not in registers}


def _take(step: Step, lanes: list[Lane], choices: Sequence[Choice], state: State) -> None:
    for lane, matrix in zip(lanes, state.lanes, strict=True):
        step.take(lane, matrix, choices)
