"""Solves on a few of the facts, and adds those that the solution breaks. A proof from any of them is a proof."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from boundkit.arithmetic.arrays import FloatArray
from boundkit.proving.effort import Effort
from boundkit.proving.sized.chart import Chart, Key, Row
from boundkit.proving.sized.sdp import Iterate, Reduction, Unbounded
from boundkit.proving.sized.solvers import solve
from boundkit.trusted.sized.question import Question

_MOST_FACTS = 5_000  # in the working set: the Newton matrix has their square


@dataclass(frozen=True)
class Solution:
    reduction: Reduction
    iterate: Iterate
    gram: FloatArray
    values: FloatArray


def error_of(at: Iterate) -> float:
    return max(at.primal_error, at.dual_error, abs(at.bound - at.primal))


class Relaxation:
    def __init__(self, question: Question, hints: Sequence[Key] = ()) -> None:
        """`hints` are facts that mattered to a question like this."""
        self.question, self.chart = question, Chart(question)
        self.keys = list(dict.fromkeys([*self.chart.first_keys(), *filter(self.chart.has_pair, hints)]))

    def ratios(self, effort: Effort) -> Iterator[tuple[float, Solution]]:
        """The largest lhs/rhs on each working set, which is NaN where the solver does not converge."""
        lhs, rhs = self.chart.row_of(self.question.lhs), self.chart.row_of(self.question.rhs)
        with suppress(Unbounded):
            for solution in self.rounds(lhs, lambda at: error_of(at) < 3e-9 * at.bound, effort, rhs):
                ratio = (max(solution.iterate.bound, 0) * float(lhs.scale / rhs.scale)) ** (1 / self.question.power)
                yield (
                    ratio if error_of(solution.iterate) < 1e-4 * max(1, solution.iterate.bound) else math.nan,
                    solution,
                )

    def rounds(
        self,
        objective: Row,
        settled: Callable[[Iterate], bool],
        effort: Effort,
        normal: Row | None = None,
        margin: float | None = None,
    ) -> Iterator[Solution]:
        """A solution for each working set, until one breaks no fact. Raises `OutOfTime` or `Unbounded`.

        A `margin` asks for a counterexample rather than a proof, in which each fact is at least that.
        """
        while True:
            doing = f"solving for {len(self.chart.vectors)} vectors and {len(self.keys)} inequalities"
            for key in self.keys:
                self.chart.row(key)
                effort.tick(doing)
            reduction = Reduction(self.chart, self.keys, objective, normal, margin or 0, for_proof=margin is None)
            found = solve(reduction.sdp, settled, lambda: effort.tick(doing))  # noqa: B023
            solution = Solution(reduction, found, *reduction.lift(found))
            yield solution
            size, present = max(1.0, float(np.trace(solution.gram))), set(self.keys)
            floor = margin / 100 if margin else -size * max(1e-10, min(10 * found.primal_error, 1e-7))
            broken = [key for key in self.chart.below(floor, solution.gram, solution.values) if key not in present]
            if not broken or len(self.keys) >= _MOST_FACTS:
                return
            # Those that are all but broken would be next.
            count = len(self.chart.vectors)
            close = [key for key in self.chart.below(size / 1e3, solution.gram, solution.values) if key not in present]
            self.keys = self.keys + close[: min(len(broken) + count, max(4 * count, len(self.keys) // 2))]
