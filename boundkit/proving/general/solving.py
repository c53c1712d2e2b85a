"""Solves a system over the rational functions, with no rounding.

It adds one linear equation after another: a weight is 0, a cross term cancels, two weights agree. An equation is kept
if the system stays feasible in every scene. When no unknown is left, the solution is exact.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import count

import numpy as np

from boundkit.proving.effort import Effort
from boundkit.proving.general import guesses
from boundkit.proving.general.feasibility import is_feasible
from boundkit.proving.general.scenes import SCENES
from boundkit.proving.general.system import Block, System, has_unknown
from boundkit.trusted.general.ratios import Ratio
from boundkit.trusted.general.squares import as_squares
from boundkit.trusted.general.terms import CONSTANT, Atom, Linear
from boundkit.trusted.refusals import Unproved

_WATCHED = 8  # scenes at first; one that shows a mistake is added
Equation = tuple[int, Linear]  # a block, and a row of it


class Infeasible(Unproved):
    def __init__(self, block: int | None, scene: int | None) -> None:
        self.block, self.scene = block, scene


class Solver:
    """With `is_dense`, the first attempt cancels cross terms before it drops terms of the potential or plain facts."""

    def __init__(self, system: System, effort: Effort, random: np.random.Generator, is_dense: bool) -> None:
        self.is_dense = is_dense
        self.effort, self.random, self.watched = effort, random, list(range(_WATCHED))
        root = system.imposing([])
        if root is None:
            alone = (at for at, each in enumerate(system.blocks) if not _only(system, each).imposing([]))
            raise Infeasible(next(alone, None), None)
        if (scene := self._failing(root, range(len(root.blocks)), list(range(3 * _WATCHED)))) is not None:
            alone = (at for at, each in enumerate(root.blocks) if not is_feasible([(each, ())], scene))
            raise Infeasible(next(alone, None), scene)
        self.root, self.failed = root, set[Hashable]()
        self.path: list[tuple[System, frozenset[Hashable]]] = []  # each system so far, and what had failed by then
        self._met: list[list[Ratio]] = [[] for _ in root.coefficients]  # the values that each had at dead ends

    def solutions(self) -> Iterator[System | None]:
        """One outcome for each attempt; None for a dead end. Later attempts take the equations in other orders."""
        for attempt in count():
            self.path = [(self.root, frozenset())]
            self.is_dense ^= attempt > 0
            if attempt > 3 and attempt % 2 == 0:
                self._fix_potential()
            system = self._descend(shuffled=attempt > 1)
            while not system.is_solved and self._backed_up():
                system = self._descend(shuffled=attempt > 1)
            for values, row in zip(self._met, system.coefficients, strict=True):
                values += [row.terms[CONSTANT]] if row.terms.keys() == {CONSTANT} else []
            yield system if system.is_solved else None

    def _fix_potential(self) -> None:
        """Dropping facts first pushes its coefficients to their limits. Round values inside leave the others room."""
        for at, met in enumerate(self._met):
            options = [*(guesses.round_values(met) if at else ()), *dict.fromkeys(met)]
            for value in options if self.random.random() < 0.5 else options[::-1]:
                block, row = self._row(system := self.path[-1][0], (-1, at))
                if not has_unknown(row) or self._tried(system, [(block, row - Linear([(CONSTANT, value)]))]):
                    break

    def _backed_up(self) -> bool:
        """Look for a scene in which the path went wrong, watch it, and go back to where it still was feasible."""
        blocks = range(len(self.root.blocks))
        scene = self._failing(self.path[-1][0], blocks, [each for each in range(SCENES) if each not in self.watched])
        if scene is None:
            return False
        self.watched.insert(0, scene)
        kept = bisect_left(self.path, True, key=lambda step: self._failing(step[0], blocks, [scene]) is not None)
        del self.path[kept:]
        if not self.path:
            raise Infeasible(None, scene)
        return True

    def _descend(self, shuffled: bool) -> System:
        system, self.failed = self.path[-1][0], set(self.path[-1][1])
        ranks = self._ranks(system)
        ranks = {tag: rank for tag, rank in ranks.items() if (tag[0] >= 0 and rank > 0) or not self.is_dense}
        if shuffled:  # rarity still counts for something
            ranks = {tag: rank + self.random.normal(0, 1) for tag, rank in ranks.items() if self.random.random() < 0.95}
        system = self._zeroed(
            system, sorted(ranks.keys() - self.failed, key=lambda tag: (-ranks[tag], -tag[1], tag[0]))
        )
        while not system.is_solved:
            for tag, equation in self._guesses(system, shuffled):
                if tag not in self.failed and has_unknown(equation[1]):
                    if new := self._tried(system, [equation]):
                        system = new
                        break
                    self.failed.add(tag)
            else:
                break
        return system

    def _ranks(self, system: System) -> dict[tuple[int, int], float]:
        """The rarity of each weight, by its block and number, and of each steady unknown, under the block −1."""
        weights = {
            (at, each): rank for at, block in enumerate(system.blocks) for each, rank in enumerate(block.rarities)
        }
        return {**weights, **{(-1, at): 3 for at in range(len(system.coefficients))}}

    def _row(self, system: System, tag: tuple[int, int]) -> Equation:
        block, at = tag
        if block >= 0:
            return block, system.blocks[block].weights[at]
        row = system.coefficients[at]
        return next((at for at, each in enumerate(system.blocks) if each.steady & row.terms.keys()), 0), row

    def _zeroed(self, system: System, tags: Sequence[tuple[int, int]]) -> System:
        """Set as many as can be to 0, in order, several at a time."""
        size = 2
        while tags := [each for each in tags if has_unknown(self._row(system, each)[1])]:
            batch = tags[:size]
            if new := self._tried(system, [self._row(system, each) for each in batch]):
                system, tags, size = new, tags[size:], size * 2
            elif len(batch) > 1:
                size = len(batch) // 2
            else:
                self.failed.add(batch[0])
                tags = tags[1:]
        return system

    def _tried(self, system: System, equations: Sequence[Equation]) -> System | None:
        self.effort.tick("solving for the weights of a general proof")
        touched = sorted({each for at, _ in equations for each in system.linked(at)})
        if all(row.terms.keys() <= {CONSTANT, *system.blocks[at].unknowns} for at, row in equations):
            blocks = [(system.blocks[at], [row for each, row in equations if each == at]) for at in touched]
            for scene in self.watched[:2]:
                if not is_feasible(blocks, scene):
                    self._promote(scene)
                    return None
        new = system.imposing(equations)
        if new is None:
            return None
        changed = [at for at, each in enumerate(new.blocks) if each is not system.blocks[at]]
        if (failing := self._failing(new, changed, self.watched)) is not None:
            self._promote(failing)
            return None
        if not all(_is_sound(new.blocks[at]) for at in changed):
            return None
        self.path.append((new, frozenset(self.failed)))
        return new

    def _promote(self, scene: int) -> None:
        self.watched.remove(scene)
        self.watched.insert(0, scene)

    def _failing(self, system: System, blocks: Sequence[int], scenes: Sequence[int]) -> int | None:
        groups = dict.fromkeys(tuple(system.linked(at)) for at in blocks)
        for scene in scenes:
            self.effort.tick("solving for the weights of a general proof")
            if not all(is_feasible([(system.blocks[at], ()) for at in group], scene) for group in groups):
                return scene
        return None

    def _guesses(self, system: System, shuffled: bool) -> Iterator[tuple[Hashable, Equation]]:
        """A tag that has failed once would fail again, since equations are only added."""
        if system.coefficients and not shuffled:  # the first term of a potential is often what the claim bounds
            at, row = self._row(system, (-1, 0))
            yield "unit", (at, row - Linear.of(CONSTANT))
        blocks = sorted(enumerate(system.blocks), key=lambda each: -len(each[1].matrix))
        kinds: list[Callable[[Block], guesses.Guesses]] = [guesses.cross_terms, guesses.diagonals, guesses.mirrors]
        kinds = [kinds[at] for at in self.random.permutation(3)] if shuffled else kinds
        kinds += [guesses.zeros, guesses.twins, partial(guesses.parts, system)]
        kinds += [guesses.roots, guesses.proportions, guesses.midpoints]
        for kind in kinds:
            if kind is guesses.mirrors:
                yield from ((tag, self._row(system, tag)) for tag in reversed(self._ranks(system)) if tag[0] < 0)
            for at, block in blocks:
                found = list(kind(block)) if block.unknowns else []
                for each in self.random.permutation(len(found)) if shuffled else range(len(found)):
                    tag, row = found[each]
                    yield (at, tag), (at, row)


def _only(system: System, block: Block) -> System:
    return System([block], system.coefficients, system.parameters)


def _is_sound(block: Block) -> bool:
    """What is settled of it passes the exact tests."""
    if not block.is_plausible:
        return False
    for group in block.groups:
        entries = {(a, b): block.entry(a, b) for a in group for b in group}
        if not any(map(has_unknown, entries.values())):
            form = Linear((Atom("inner", *sorted(pair)), row.terms[CONSTANT]) for pair, row in entries.items() if row)
            try:
                as_squares(form, block.domain)
            except Unproved:
                return False
    return True
