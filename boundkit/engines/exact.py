"""The exact engines: one walk over every sample and every step, with a law that lists states or keeps moments."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache, partial, reduce
from itertools import product
from typing import Any

import numpy as np
from flint import fmpq

from boundkit import limits
from boundkit.algorithms.base import Chance, Draw, Example
from boundkit.engines.enumerated import Outcomes
from boundkit.engines.instance import Instance
from boundkit.engines.measuring import Measuring, State
from boundkit.engines.moments import Moments, NotQuadratic
from boundkit.engines.plan import Quantity
from boundkit.engines.samples import Sample, sample_count, samples
from boundkit.engines.timeline import Job, Timeline
from boundkit.errors import LimitError
from boundkit.notation import operators as op
from boundkit.notation.exact import Number, larger, rational, smaller
from boundkit.notation.parsing import fraction
from boundkit.problems.losses import Spline
from boundkit.problems.objective import Array, Objective


@dataclass
class Answer:
    engine: str
    values: dict[str, Number] = field(default_factory=dict)  # by the name of each quantity's symbol
    hull: list[Array] = field(default_factory=list)  # the lowest and the highest value of each coordinate


class Budget:
    """Counts work in units of some ten microseconds. It is a count, so that every machine decides alike."""

    def __init__(self, allowed: float) -> None:
        self.allowed, self.spent = allowed, 0.0

    def spend(self, work: float) -> None:
        self.foresee(work)
        self.spent += work

    def foresee(self, work: float) -> None:
        if self.spent + work > self.allowed:
            raise LimitError(
                "This is too large for an exact answer. Lower n, t or the number of rows, or let it be sampled."
            )


def solve(
    instance: Instance, values: dict[str, Any], allowed: float, laws: Any = None, with_hull: bool = False
) -> Answer:
    """Every quantity of the claim at these exact values. Raises `LimitError` soon if that takes more work than allowed."""
    *preferred, last = laws or ([Moments, Outcomes] if _may_be_quadratic(instance) and not with_hull else [Outcomes])
    for law in preferred:
        try:
            return _Walk(instance, values, Budget(allowed), law, with_hull).answer()
        except (NotQuadratic, LimitError):
            continue
    return _Walk(instance, values, Budget(allowed), last, with_hull).answer()


def _may_be_quadratic(instance: Instance) -> bool:
    linear = all(isinstance(loss, Spline) and not loss.knots for loss in instance.problem.losses)
    branches = instance.algorithm.randomized and (
        instance.n > 1 or any(each != Example() for each in instance.algorithm.draws(instance.sizes, 0))
    )
    return linear and branches and all(each.kind == "mean" for each in instance.plan.quantities)


class _Walk:
    def __init__(self, instance: Instance, values: dict[str, Any], budget: Budget, law: Any, with_hull: bool) -> None:
        self._instance, self._budget, self._law, self._with_hull = instance, budget, law, with_hull
        problem = instance.problem
        entries = problem.rows.nnz / problem.size
        self._per_row = (
            (1 + entries / 8)
            * len(problem.y)
            / problem.size
            * (1 if all(isinstance(each, Spline) for each in problem.losses) else 3)
        )
        budget.spend(problem.rows.nnz * (4 if problem.normalized else 1) + problem.d + problem.size)
        for scope in instance.plan.scopes:
            listed = instance.n * (scope.given_sample or instance.algorithm.sees in ("order", "positions"))
            budget.foresee(sample_count(instance, scope) * (20 + listed / 4 + instance.horizon(scope) * 3))
        self._measuring = Measuring(instance, values)
        self._answer = Answer(law.name, hull=[self._measuring.start] * 2 if with_hull else [])

    def answer(self) -> Answer:
        for scope in self._instance.plan.scopes:
            timeline = Timeline(self._instance, scope, self._budget.spend)
            self._answer.values.update({each.symbol.name: fmpq(0) for each in scope.quantities if each.kind != "worst"})
            total, before = sample_count(self._instance, scope), self._budget.spent
            for done, sample in enumerate(samples(self._instance, scope), 1):
                self._follow(sample, timeline)
                if not scope.given_sample:
                    self._budget.foresee((self._budget.spent - before) / done * (total - done) / 2)
        return self._answer

    def _follow(self, sample: Sample, timeline: Timeline) -> None:
        instance, measuring, budget = self._instance, self._measuring, self._budget
        objectives, positions = self._objectives(sample)
        measuring.shares, measuring.ghost = [each.weights for each in objectives], self._shares(sample.ghost)
        rows = instance.algorithm.rows(instance.sizes)
        used = len(sample.groups) if instance.algorithm.sees == "counts" else 2
        update = len(objectives) * (1.5 + used * self._per_row + instance.problem.d / 4)
        budget.spend(10 + instance.problem.size / 4 + rows * update)
        state = State([np.full((rows, instance.problem.d), fmpq(0)) for _ in objectives], {})
        for lane, f in zip(state.lanes, objectives, strict=True):
            lane[0] = measuring.start
            instance.algorithm.start(f, lane)
        if self._law is Moments:
            budget.foresee((len(objectives) * rows * instance.problem.d) ** 3 / 2_000 * timeline.end)
        law, counts = self._law(state), []
        fields = [measuring(each) for name, each in instance.algorithm.arguments.items() if name != "step"]
        for time in range(timeline.end + 1):
            self._work_through(law, timeline, time, sample)
            if time == timeline.end:
                break
            step = measuring.at({"j": time + 1}, instance.algorithm.arguments["step"])
            options = [_options(each, positions) for each in instance.algorithm.draws(instance.sizes, time)]
            kind = (
                (instance.algorithm.phase(instance.sizes, time), step, *map(len, options))
                if isinstance(step, fmpq)
                else None
            )
            work = law.step_work(math.prod(map(len, options)), update, kind)
            counts.append(len(law))
            if time > 2 or law.name == Outcomes.name:
                budget.foresee(_still_to_come(work, counts, timeline.end - time) / 2)
            budget.spend(work)
            law.step([self._branch(objectives, each, time, [step, *fields]) for each in product(*options)], kind)
            limits.require("The number of distinct states", len(law), limits.EXACT_STATES)

    def _branch(self, objectives: list[Objective], option: Any, time: int, parameters: list[Number]) -> Any:
        algorithm, choice = self._instance.algorithm, np.array([value for _, value in option], dtype=object)

        def change(state: State) -> None:
            for f, lane in zip(objectives, state.lanes, strict=True):
                algorithm.update(f, lane, choice, time, *parameters)

        return math.prod((chance for chance, _ in option), start=fmpq(1)), change

    def _work_through(self, law: Any, timeline: Timeline, time: int, sample: Sample) -> None:
        """All that is due after `time` steps."""
        writes, expired, answer = timeline.writes.get(time, []), timeline.expired.get(time, set()), self._answer

        def remember(state: State) -> None:
            for write in writes:
                value, old = self._measuring.run(write.job, state), state.registers.get(write.register)
                state.registers[write.register] = (
                    value if old is None else old * value if write.multiplies else old + value
                )

        def forget(state: State) -> None:
            state.registers = {
                register: value for register, value in state.registers.items() if register not in expired
            }

        if writes:
            self._budget.spend(law.step_work(1, sum(self._cost(each.job) for each in writes), None))
            law.change(remember)
        for quantity, job in timeline.reports.get(time, []):
            self._budget.spend(
                len(law) * self._cost(job) * (1 if law.name == Outcomes.name else 3 * self._instance.problem.d)
            )
            name, measure = quantity.symbol.name, partial(self._measure, quantity, job)
            if quantity.kind == "worst":
                answer.values[name] = larger(value := law.largest(measure), answer.values.get(name, value))
            else:
                answer.values[name] += sample.chance * law.expectation(measure)
        if expired and time < timeline.end:
            law.change(forget)
        if self._with_hull:
            points = [lane[0] for _, state in law.outcomes for lane in state.lanes]
            answer.hull = [
                np.array([reduce(pick, column) for column in zip(end, *points, strict=True)])
                for pick, end in zip((smaller, larger), answer.hull, strict=True)
            ]

    def _measure(self, quantity: Quantity, job: Job, state: State) -> Number:
        values = []
        for self._measuring.test_point in range(self._instance.problem.size if quantity.on_test_point else 1):
            value = self._measuring.run(job, state)
            values.append(fmpq(int(value)) if quantity.kind == "probability" else value)
        return reduce(larger, values)

    def _cost(self, job: Job) -> float:
        node, problem = job.factors[-1][0], self._instance.problem
        population, on_sample, minimiser = _looks_at(node)
        rows = population * problem.size + on_sample * min(self._instance.n, problem.size)
        return 2 + problem.d / 4 + rows * self._per_row + minimiser * (10 + problem.d**2 * problem.size / 10)

    def _objectives(self, sample: Sample) -> tuple[list[Objective], list[tuple[fmpq, int]]]:
        """Each lane's sample, and the law of a drawn position."""
        n, groups = self._instance.n, sample.groups
        if self._instance.algorithm.sees == "positions":
            groups = [(rows, 1) for rows, times in groups for _ in range(times)]
        objectives = []
        for lane in range(len(groups[0][0])):
            counts: Counter[int] = Counter()
            for rows, times in sample.groups:
                counts[rows[lane]] += times
            objectives.append(
                Objective(
                    self._instance.problem.exact_data, n, [rows[lane] for rows, _ in groups], self._shares(counts)
                )
            )
        return objectives, [(fmpq(times, n), at) for at, (_, times) in enumerate(groups)]

    def _shares(self, counts: Counter[int]) -> list[fmpq]:
        return [fmpq(counts[row], self._instance.n) for row in range(self._instance.problem.size)]


@lru_cache(maxsize=1024)
def _looks_at(node: Any) -> tuple[int, int, int]:
    """How often the expression takes the whole population, the sample, and a minimiser."""
    return (
        len(node.atoms(op.L, op.loss)),
        len(node.atoms(op.L_S, op.L_ghost, op.grad, op.grad_norm)),
        len(node.atoms(op.Point)),
    )


def _options(draw: Draw, positions: list[tuple[fmpq, int]]) -> list[tuple[fmpq, int]]:
    if isinstance(draw, Example):
        return positions
    if isinstance(draw, Chance):
        chance = 1 / rational(fraction(draw.one_in))
        return [(chance, 1), (1 - chance, 0)] if chance < 1 else [(fmpq(1), 1)]
    return [(fmpq(1, int(draw.size)), value) for value in range(int(draw.size))]


def _still_to_come(work: float, counts: list[int], steps: int) -> float:
    """The work of the remaining steps, if the number of states stays, or goes on multiplying without a sign of slowing."""
    if len(counts) > 3 and counts[-1] > 500:
        growth, earlier = counts[-1] / counts[-2], counts[-3] / counts[-4]
        if growth > 1.5 and growth > 0.97 * earlier > 1.4:
            return work * growth ** min(steps - 1, 30)
    return work * steps
