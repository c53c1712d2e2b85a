"""The compiled loop over runs and steps. It takes the problem, the parameters and the random choices as data."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from boundkit.jit.compiler import allocating, compiled
from boundkit.problems.objective import Array, Data, Objective, fit, penalty


class Run(NamedTuple):
    """A run in progress. A batch has an axis of runs in front of each array."""

    n: int
    samples: Array  # these three by lane
    weights: Array
    states: Array
    extras: Array  # a form's own memory, with room for two lanes
    cells: Array  # more of it: four numbers for each column, or none


class Block(NamedTuple):
    """Consecutive steps of a run. For a batch, `choices` and `losses` have an axis of runs in front."""

    time: int  # steps before the first
    choices: Array
    steps: Array
    losses: Array  # if not empty, gets the loss at each iterate of lane 0 on the example that the step then draws


class Records(NamedTuple):
    """Rows of the state, by (row, lane, run, mark). With room for one mark only, the marks are added up."""

    points: Array
    sizes: Array  # each point's largest coordinate


class Form(NamedTuple):
    """One way to run an algorithm.

    `begin(data, run, shared)` prepares a run. `proceed(data, run, shared, block, first, last)` takes a stretch of the
    block's steps, and leaves the points that claims can name in their usual rows.
    """

    begin: Callable[..., None]
    proceed: Callable[..., None]


class Layout(NamedTuple):
    """A form, and the time and memory that one lane needs on one problem."""

    form: Form
    cost: int  # roughly, the multiplications in one step
    rows: int
    extra: int = 0
    shared: tuple[Any, ...] = ()
    cells: int = 0


@cache
def plain_form(algorithm: Any) -> Form:
    """A subclass of `Algorithm` as it is written. Its lanes share the algorithm's fields other than the step."""
    start, update = algorithm.start, algorithm.update

    @allocating
    def begin(data: Data, run: Run, fields: Any) -> None:
        for lane in range(len(run.states)):
            start(Objective(data, run.n, run.samples[lane], run.weights[lane]), run.states[lane])

    @allocating
    def proceed(data: Data, run: Run, fields: Any, block: Block, first: int, last: int) -> None:
        for lane in range(len(run.states)):
            f, state = Objective(data, run.n, run.samples[lane], run.weights[lane]), run.states[lane]
            for at in range(first, last):
                if lane == 0 and len(block.losses):
                    block.losses[at] = penalty(data, state[0]) + fit(data, state[0], f.sample[block.choices[at, 0]])
                update(f, state, block.choices[at], block.time + at, block.steps[at], *fields)

    return Form(begin, proceed)


@cache
def kernel(form: Form) -> Callable[..., None]:
    """Takes every run through a block of steps, and records `rows` of the state after each of `marks` steps.

    The block's choices start at `offset`. Runs that are `fresh` are prepared first.
    """
    begin, proceed = form

    def advance(
        data: Data,
        runs: Run,
        shared: Any,
        fresh: bool,
        block: Block,
        offset: int,
        marks: Array,
        rows: Array,
        to: Records,
    ) -> None:
        for at in range(len(runs.states)):
            run = Run(runs.n, runs.samples[at], runs.weights[at], runs.states[at], runs.extras[at], runs.cells[at])
            own = Block(block.time, block.choices[at][offset:], block.steps, block.losses[at])
            if fresh:
                begin(data, run, shared)
            for mark in range(len(marks) + 1):
                first, last = marks[mark - 1] if mark else 0, marks[mark] if mark < len(marks) else len(own.steps)
                if first < last:
                    proceed(data, run, shared, own, first, last)
                if mark < len(marks):
                    _record(run.states, rows, to, at, mark if to.sizes.shape[3] > 1 else 0)

    return compiled(advance)


def _record(states: Array, rows: Array, to: Records, run: int, mark: int) -> None:
    for row in range(len(rows)):
        for lane in range(to.sizes.shape[1]):
            source, target, size = states[lane, rows[row]], to.points[row, lane, run, mark], 0.0
            for column in range(len(source)):
                target[column] += source[column]
                size = abs(source[column]) if abs(source[column]) > size else size
            to.sizes[row, lane, run, mark] += size
