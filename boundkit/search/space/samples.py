"""The samples S and S′ of a candidate, where the claim holds them fixed."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from boundkit.arithmetic.arrays import IntArray
from boundkit.notation import operators as op
from boundkit.problems.problem import Problem
from boundkit.search.space.families import Family
from boundkit.search.space.origin import Origin
from boundkit.search.space.scales import Key, Numbers, Scale, one_of
from boundkit.statements.theorem import Theorem

ROW_NUMBERS = ("first", "rest", "sample", "ghost", "inherited")  # the keys of numbers that choose, and have no size
_PATTERN = 5


class Samples:
    def __init__(self, theorem: Theorem, origin: Origin | None) -> None:
        statistics, self._origin = theorem.claim.atoms(op.Statistic), origin
        self.given = ["sample", "ghost"] if theorem.claim.has(op.neighbour, op.L_ghost) else ["sample"]
        if "n" not in theorem.parameters or (statistics and not any(each.given_sample for each in statistics)):
            self.given = []

    def scales(self, family: Family) -> dict[Key, Scale]:
        size, rows = family.examples, one_of(range(family.examples))
        if not self.given or family.symmetric or (family.examples == 1 and not family.probing):
            return {}
        if family.patterned:
            return {(name, at): rows for name in self.given for at in range(_PATTERN)}
        if family.probing:
            return {("first",): one_of([1]), ("rest",): one_of([2]), ("ghost",): one_of([1])}
        other = [1, 1, min(2, size - 1), size]  # counted on from the first example, which is mostly unlike the others
        found: dict[Key, Scale] = {(name,): one_of(other) for name in self.given[1:]}
        if family.skewed:
            return found | {("first",): one_of([0]), ("rest",): one_of([1])}
        found |= {("inherited",): one_of([1, 1, 0])} if family.own else {}
        return found | {
            ("first",): rows,
            ("rest",): one_of([*other, size, *[0] * (len(self.given) > 1 or bool(family.own))]),
        }

    def of(self, problem: Problem, values: Mapping[str, float], numbers: Numbers) -> list[IntArray | None]:
        """S has one example, and then copies of one or a mix in the proportions p. S′ repeats one, or shifts S."""
        n, size, found = int(values.get("n", 1)), problem.size, []
        if ("sample", 0) in numbers:  # each repeats its pattern instead, and the simplest S′ differs from S
            patterns = ([int(numbers[name, at]) for at in range(_PATTERN)] for name in self.given)
            found = [(np.resize(rows, n) + shift) % size for shift, rows in enumerate(patterns)]
        elif self._origin and numbers.get(("inherited",)):
            own, ghost = self._origin.sample, self._origin.ghost
            sample = _mixed(problem, n) if own is None else np.resize(own, n)
            found = [sample, (sample + 1) % size if ghost is None else np.resize(ghost, n)]
        elif self.given:
            first, rest, row = (int(numbers.get((name,), size)) for name in ("first", "rest", "ghost"))
            others, at = (
                np.full(n - 1, (first + rest) % size) if rest < size else _mixed(problem, n - 1),
                int(values.get("i", 1)) - 1,
            )
            sample = np.concatenate([others[:at], [first % size], others[at:]])
            found = [sample, np.full(n, (first + row) % size) if row < size else (sample + 1) % size]
        return [*found[: len(self.given)], None, None][:2]


def _mixed(problem: Problem, n: int) -> IntArray:
    return np.cumsum(problem.p).searchsorted((np.arange(n) + 0.5) / max(n, 1))
