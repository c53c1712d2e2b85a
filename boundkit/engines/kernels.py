"""The compiled loop over runs and steps. It takes the problem, the parameters and the random choices as data."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from boundkit.algorithms.base import Algorithm
from boundkit.problems.compiler import borrowed, compiled
from boundkit.problems.objective import Array, Data, Objective, fit, penalty


class Runs(NamedTuple):
    """Runs in progress. Every array starts with the axes (run, lane)."""

    n: int
    samples: Array
    weights: Array
    states: Array
    extras: Array  # a form's own memory


class Stretch(NamedTuple):
    """Consecutive steps of one run."""

    time: int  # steps before the first
    choices: Array
    steps: Array
    losses: Array  # if not empty, gets the loss at each iterate on the example that the step then draws


class Form(NamedTuple):
    """One way to run an algorithm.

    `begin(f, state, extra, shared)` prepares a run. `proceed(f, state, extra, shared, stretch, parameters)` takes steps,
    and leaves the points that claims can name in their usual rows.
    """

    begin: Callable[..., None]
    proceed: Callable[..., None]


class Layout(NamedTuple):
    """A form, and the time and memory that it needs on one problem."""

    form: Form
    cost: int  # roughly, the multiplications in one step
    rows: int
    extra: int = 0
    shared: tuple[Array, ...] = ()


@cache
def plain_form(algorithm: type[Algorithm]) -> Form:
    """The algorithm as it is written."""
    start, update = algorithm.start, algorithm.update

    def begin(f: Objective, state: Array, extra: Array, shared: Any) -> None:
        start(f, state)

    def proceed(f: Objective, state: Array, extra: Array, shared: Any, stretch: Stretch, parameters: Any) -> None:
        for at in range(len(stretch.steps)):
            if len(stretch.losses):
                stretch.losses[at] = penalty(f.data, state[0]) + fit(f.data, state[0], f.sample[stretch.choices[at, 0]])
            update(f, state, stretch.choices[at], stretch.time + at, stretch.steps[at], *parameters)

    return Form(begin, proceed)


@cache
def kernel(form: Form) -> Callable[..., None]:
    """Takes every run through a block of steps, and records `rows` of the state after each of `marks` steps.

    The arrays of `block` have an axis of runs in front, except the step sizes.
    """
    begin, proceed = form

    def advance(
        data: Data, runs: Runs, shared: Any, parameters: Any, block: Stretch, marks: Array, rows: Array, records: Array
    ) -> None:
        data, runs, shared, block = borrowed((data, runs, shared, block))
        for run in range(runs.states.shape[0]):
            for lane in range(runs.states.shape[1]):
                f = Objective(data, runs.n, runs.samples[run, lane], runs.weights[run, lane])
                state, extra, done = runs.states[run, lane], runs.extras[run, lane], np.int64(0)
                if block.time < 0:
                    begin(f, state, extra, shared)
                    continue
                losses = block.losses[run] if lane == 0 else block.losses[run][:0]
                for mark in range(len(marks) + 1):
                    until = marks[mark] if mark < len(marks) else len(block.steps)
                    if until > done:
                        part = Stretch(
                            block.time + done,
                            block.choices[run][done:until],
                            block.steps[done:until],
                            losses[done:until],
                        )
                        proceed(f, state, extra, shared, part, parameters)
                        done = until
                    for row in range(len(rows) if mark < len(marks) else 0):
                        for column in range(state.shape[1]):
                            records[row, lane, run, mark, column] = state[rows[row], column]

    return compiled(advance)
