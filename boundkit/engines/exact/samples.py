"""Every sample that a scope ranges over, with its probability. Samples that an algorithm cannot tell apart are one."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise, product

from flint import fmpq, fmpz

from boundkit.arithmetic.exact import rational
from boundkit.binding.instance import Instance
from boundkit.binding.plan import Scope

Groups = list[tuple[tuple[int, ...], int]]  # the rows of some positions in each lane, and how many positions those are


@dataclass(frozen=True)
class Sample:
    chance: fmpq
    groups: Groups
    ghost: Counter[int]


def sample_count(instance: Instance, scope: Scope) -> float:
    """At most how many `samples` gives."""
    n, rows, ordered = instance.n, int((instance.problem.p > 0).sum()), instance.procedure.sees == "order"
    if scope.given_sample:
        if scope.lanes == 1 or scope.index is not None:
            return 1
        return n if ordered else min(n, instance.problem.size**2)
    free = n - (scope.lanes == 2)
    unordered = math.lgamma(free + rows) - math.lgamma(free + 1) - math.lgamma(rows)
    logarithm = (free * math.log(rows) if ordered else unordered) + unordered * scope.on_ghost
    if scope.lanes == 2:
        logarithm += 2 * math.log(rows) + math.log(n) * (ordered and scope.index is None)
    return round(math.exp(min(logarithm, 100)))


def samples(instance: Instance, scope: Scope) -> Iterator[Sample]:
    positions: Sequence[int | None] = [None]
    if scope.lanes == 2:
        positions = range(instance.n) if scope.index is None else [instance.replaced(scope)]
    return (_given if scope.given_sample else _fresh)(instance, scope, positions)


def _given(instance: Instance, scope: Scope, positions: Sequence[int | None]) -> Iterator[Sample]:
    sample = [0] if instance.sample is None else instance.sample.tolist()
    ghost = sample if instance.ghost is None else instance.ghost.tolist()
    ordered = instance.procedure.sees == "order"
    kinds: dict[int | tuple[int, int] | None, list[int | None]] = {}
    for at in positions:
        kinds.setdefault(at if ordered or at is None else (sample[at], ghost[at]), []).append(at)
    for at, *others in kinds.values():
        rows = [(row,) * scope.lanes for row in sample]
        if at is not None:
            rows[at] = sample[at], ghost[at]
        groups = [(each, 1) for each in rows] if ordered else list(Counter(rows).items())
        yield Sample(fmpq(1 + len(others), len(positions)), groups, Counter(ghost))


def _fresh(instance: Instance, scope: Scope, positions: Sequence[int | None]) -> Iterator[Sample]:
    p = {row: rational(chance) for row, chance in enumerate(instance.problem.exact_p) if chance}
    ordered, free = instance.procedure.sees == "order", instance.n - (scope.lanes == 2)
    positions = positions if ordered else positions[:1]
    ghosts = list(_unordered(p, free)) if scope.on_ghost else [(fmpq(1), [])]
    pairs = list(product(p, p)) if scope.lanes == 2 else [()]
    for chance, rest in (_ordered if ordered else _unordered)(p, free):
        for at, pair, (ghost_chance, ghost) in product(positions, pairs, ghosts):
            groups: Groups = [((row,) * scope.lanes, times) for row, times in rest]
            if at is not None:
                groups.insert(at, (pair, 1))
            share = math.prod((p[row] for row in pair), start=chance * ghost_chance) / len(positions)
            yield Sample(share, groups, Counter(dict(ghost)) + Counter(pair[1:]))


def _ordered(p: dict[int, fmpq], size: int) -> Iterator[tuple[fmpq, list[tuple[int, int]]]]:
    for rows in product(p, repeat=size):
        yield math.prod((p[row] for row in rows), start=fmpq(1)), [(row, 1) for row in rows]


def _unordered(p: dict[int, fmpq], size: int) -> Iterator[tuple[fmpq, list[tuple[int, int]]]]:
    """Stars and bars: the gaps between the bars say how often each row occurs."""
    places = size + len(p) - 1
    for bars in combinations(range(places if len(p) > 1 else 0), len(p) - 1):
        gaps = (after - before - 1 for before, after in pairwise([-1, *bars, places]))
        counts = [(row, times) for row, times in zip(p, gaps, strict=True) if times]
        chance, left = fmpq(1), size
        for row, times in counts:
            chance *= fmpz.bin_uiui(left, times) * p[row] ** times
            left -= times
        yield chance, counts
