"""The compiled loop over runs and steps. It takes the problem, the parameters and the random choices as data."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from boundkit.arithmetic.arrays import FloatArray, IntArray
from boundkit.jit.compiler import compiled
from boundkit.problems.objective import Data

Shared = tuple[float | FloatArray | IntArray, ...]  # what a kernel is told once for all runs


class Run(NamedTuple):
    """A run in progress. A batch has an axis of runs in front of each array."""

    n: int
    samples: IntArray  # these three by lane
    weights: FloatArray
    states: FloatArray
    extras: FloatArray  # a kernel's own memory, with room for two lanes
    cells: FloatArray  # more of it: four numbers for each column, or none


class Block(NamedTuple):
    """Consecutive steps of a run. For a batch, `choices` and `losses` have an axis of runs in front."""

    time: int  # steps before the first
    choices: IntArray
    steps: FloatArray  # each one's step size, or its inputs
    losses: FloatArray  # if not empty, gets the loss at each iterate of lane 0 on the example that the step then draws


class Records(NamedTuple):
    """Rows of the state, by (row, lane, run, mark). With room for one mark only, the marks are added up."""

    points: FloatArray
    sizes: FloatArray  # each point's largest coordinate


class Kernel(NamedTuple):
    """One way to run an algorithm.

    `begin(data, run, shared, block)` prepares a run. `proceed(data, run, shared, block, first, last)` takes a stretch
    of the block's steps, and leaves the points that claims can name in their usual rows.
    """

    begin: Callable[..., None]
    proceed: Callable[..., None]


class KernelPlan(NamedTuple):
    """A kernel, and the time and memory that one lane needs on one problem."""

    kernel: Kernel
    cost: int  # roughly, the multiplications in one step
    rows: int
    extra: int = 0
    shared: Shared = ()
    cells: int = 0
    inputs: Callable[[IntArray], FloatArray] | None = None  # what its steps read at these times, if not the step size
    data: Data | None = None  # if it takes the problem in a form of its own


@cache
def driver(kernel: Kernel) -> Callable[..., None]:
    """Takes every run through a block of steps, and records `rows` of the state after each of `marks` steps.

    The block's choices start at `offset`. Runs that are `fresh` are prepared first.
    """
    begin, proceed = kernel

    def advance(
        data: Data,
        runs: Run,
        shared: Shared,
        fresh: bool,
        block: Block,
        offset: int,
        marks: IntArray,
        rows: IntArray,
        to: Records,
    ) -> None:
        for at in range(len(runs.states)):
            run = Run(runs.n, runs.samples[at], runs.weights[at], runs.states[at], runs.extras[at], runs.cells[at])
            own = Block(block.time, block.choices[at][offset:], block.steps, block.losses[at])
            if fresh:
                begin(data, run, shared, own)
            for mark in range(len(marks) + 1):
                first, last = marks[mark - 1] if mark else 0, marks[mark] if mark < len(marks) else len(own.steps)
                if first < last:
                    proceed(data, run, shared, own, first, last)
                if mark < len(marks):
                    _record(run.states, rows, to, at, mark if to.sizes.shape[3] > 1 else 0)

    return compiled(advance)


def _record(states: FloatArray, rows: IntArray, to: Records, run: int, mark: int) -> None:
    for row in range(len(rows)):
        for lane in range(to.sizes.shape[1]):
            source, target, size = states[lane, rows[row]], to.points[row, lane, run, mark], 0.0
            for column in range(len(source)):
                target[column] += source[column]
                size = abs(source[column]) if abs(source[column]) > size else size
            to.sizes[row, lane, run, mark] += size
