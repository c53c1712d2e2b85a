"""What the unknowns of a proof must meet, as rows that are affine in them over the rational functions.

An unknown is the weight of a fact in one derivation, or a steady one: a coefficient of a potential, which all
derivations share and which may depend on the theorem's parameters alone.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from boundkit.arithmetic.arrays import FloatArray
from boundkit.proving.general.scenes import View
from boundkit.trusted.general.domain import Domain
from boundkit.trusted.general.ratios import ONE, Ratio
from boundkit.trusted.general.terms import CONSTANT, Atom, Linear, sides


def steady(number: int) -> Atom:
    return Atom("steady", str(number))


def weight(number: int) -> Atom:
    return Atom("weight", str(number))


def has_unknown(row: Linear) -> bool:
    return bool(row.terms.keys() - {CONSTANT})


class Offer(NamedTuple):
    """A fact that a derivation may use."""

    form: Linear
    is_equation: bool
    rarity: int  # the search does without the rarest first


@dataclass(frozen=True)
class Block:
    """One derivation. `signs` are ≥ 0, and `matrix` is the upper half of a positive semidefinite one."""

    domain: Domain
    view: View
    rarities: Sequence[int]
    weights: Sequence[Linear]
    signs: Mapping[int, Linear]  # by the number of the fact; −1 is the constant that remains
    matrix: Mapping[tuple[Atom, Atom], Linear]
    zeros: Sequence[Linear]

    @classmethod
    def of(cls, goal: Mapping[Atom, Linear], offers: Sequence[Offer], domain: Domain, view: View) -> Block:
        """`goal` gives the form that each steady unknown multiplies, and under CONSTANT the rest."""
        entries: dict[Atom, list[tuple[Atom, Ratio]]] = {}
        for unknown, form in (*goal.items(), *((weight(at), each.form * -1) for at, each in enumerate(offers))):
            for atom, value in form:
                entries.setdefault(atom, []).append((unknown, value))
        rows = {atom: Linear(each) for atom, each in entries.items()}
        weights = [Linear.of(weight(at)) for at in range(len(offers))]
        signs = {at: weights[at] for at, each in enumerate(offers) if not each.is_equation}
        signs[-1] = rows.pop(CONSTANT, Linear())
        matrix = {sides(atom): row for atom, row in rows.items() if atom.kind == "inner"}
        matrix = {(a, b): row * (ONE if a == b else ONE / 2) for (a, b), row in matrix.items()}
        return cls(
            domain,
            view,
            [each.rarity for each in offers],
            weights,
            signs,
            matrix,
            [row for atom, row in rows.items() if atom.kind != "inner"],
        )

    def substituted(self, unknown: Atom, unit: Linear) -> Block:
        if unknown not in self.unknowns and not any(unknown in each.terms for each in self.weights):
            return self
        return replace(
            self,
            weights=[_without(row, unknown, unit) for row in self.weights],
            signs={tag: new for tag, row in self.signs.items() if (new := _without(row, unknown, unit))},
            matrix={tag: new for tag, row in self.matrix.items() if (new := _without(row, unknown, unit))},
            zeros=[new for row in self.zeros if (new := _without(row, unknown, unit))],
        )

    @cached_property
    def unknowns(self) -> list[Atom]:
        rows = (*self.signs.values(), *self.matrix.values(), *self.zeros)
        return sorted({atom for row in rows for atom in row.terms} - {CONSTANT})

    @cached_property
    def steady(self) -> frozenset[Atom]:
        return frozenset(each for each in self.unknowns if each.kind == "steady")

    def forced(self) -> Linear | None:
        """A row that must be 0: a value that must cancel, or an entry beside a diagonal of 0."""
        lone = (row for pair, row in self.matrix.items() if any((each, each) not in self.matrix for each in pair))
        return min(self.zeros, key=lambda row: len(row.terms), default=None) or next(lone, None)

    def entry(self, a: Atom, b: Atom) -> Linear:
        return self.matrix.get((a, b) if a < b else (b, a), Linear())

    def values(self, row: Linear) -> FloatArray:
        """By scene, point and unknown, with the constant last."""
        found = np.zeros((*self.view.points.shape[:2], len(self.unknowns) + 1))
        for atom, value in row:
            found[..., self._columns[atom]] = self.view.values(value)
        return found

    @cached_property
    def _columns(self) -> dict[Atom, int]:
        return {atom: at for at, atom in enumerate([*self.unknowns, CONSTANT])}

    @cached_property
    def groups(self) -> list[list[Atom]]:
        """The matrix's diagonal blocks. An atom that matters only as others do, as w_S does in w − w_S, is left out."""
        groups: list[set[Atom]] = []
        for pair in self.matrix:
            joined = [each for each in groups if not each.isdisjoint(pair)]
            groups = [*(each for each in groups if each.isdisjoint(pair)), set(pair).union(*joined)]
        return [self._independent(sorted(each, key=_preference)) for each in groups]

    def _independent(self, atoms: list[Atom]) -> list[Atom]:
        if not self.view.inside.any():
            return atoms
        scene = int(self.view.inside.argmax())
        columns = np.array([np.concatenate([self.values(self.entry(a, b))[scene, 0] for b in atoms]) for a in atoms])
        columns = np.nan_to_num(columns / np.maximum(abs(columns).max(axis=0), 1e-300))
        kept, basis = [], np.zeros((0, columns.shape[1]))
        for atom, column in zip(atoms, columns, strict=True):
            rest = column - basis.T @ (basis @ column)
            rest -= basis.T @ (basis @ rest)
            if np.linalg.norm(rest) > 1e-10 * np.linalg.norm(column):
                kept.append(atom)
                basis = np.vstack([basis, rest / np.linalg.norm(rest)])
        return kept

    @cached_property
    def lines(self) -> FloatArray:
        """The signs, and then each group's upper half by columns; by scene, point, row and unknown."""
        entries = (self.entry(a, b) for group in self.groups for at, b in enumerate(group) for a in group[: at + 1])
        return np.stack([self.values(row) for row in (*self.signs.values(), *entries)] or [self.values(Linear())], 2)

    @cached_property
    def is_plausible(self) -> bool:
        """Whether each row that must be ≥ 0, and holds no unknown any more, is shown to be."""
        diagonal = (row for (a, b), row in self.matrix.items() if a == b)
        settled = (row.terms[CONSTANT] for row in (*self.signs.values(), *diagonal) if row.terms.keys() == {CONSTANT})
        weights = (row.terms[CONSTANT] for row in self.weights if row.terms.keys() == {CONSTANT})
        return all(map(self.domain.holds, settled)) and all(map(self.domain.is_defined, weights))


def _preference(atom: Atom) -> tuple[bool, bool, str]:
    return "twin" in atom.name, "'w_" in atom.name and "'w_1'" not in atom.name, atom.name


def _without(row: Linear, unknown: Atom, unit: Linear) -> Linear:
    return row + unit * -row.terms[unknown] if unknown in row.terms else row


@dataclass(frozen=True)
class System:
    blocks: Sequence[Block]
    coefficients: Sequence[Linear]  # each steady unknown, in those that are still free
    parameters: frozenset[int]  # the variables that they may depend on

    @property
    def is_solved(self) -> bool:
        return not any(each.unknowns for each in self.blocks)

    def imposing(self, equations: Iterable[tuple[int, Linear]]) -> System | None:
        """With these rows of these blocks set to 0, and all that this forces. None if that cannot be."""
        blocks, coefficients = list(self.blocks), list(self.coefficients)
        for at, row in equations:
            blocks[at] = replace(blocks[at], zeros=[*blocks[at].zeros, row] if row else blocks[at].zeros)
        while pending := next(((at, zero) for at, each in enumerate(blocks) if (zero := each.forced())), None):
            at, row = pending
            own = [each for each in row.terms if each.kind == "weight"]
            if not own:  # it must hold at every step, and so for each power of the index alone
                row = min(self.parts(row), key=lambda each: len(each.terms))
            unknowns = own or [each for each in row.terms if each != CONSTANT]
            if not unknowns:
                return None
            unknown = min(unknowns, key=lambda each: len(row.terms[each].top))
            unit = row * (ONE / row.terms[unknown])
            for each in [at] if own else range(len(blocks)):
                blocks[each] = blocks[each].substituted(unknown, unit)
            coefficients = coefficients if own else [_without(each, unknown, unit) for each in coefficients]
        return System(blocks, coefficients, self.parameters)

    def parts(self, row: Linear) -> list[Linear]:
        """Rows in the theorem's parameters alone, which all vanish just when this one does at every step."""
        varying = frozenset(each for _, value in row for each in value.variables) - self.parameters
        for atom in row.terms:
            row = row * Ratio(row.terms[atom].bottom)
        parts: dict[Ratio, list[tuple[Atom, Ratio]]] = {}
        for atom, value in row:
            for fixed, moving in value.separated(varying):
                parts.setdefault(moving, []).append((atom, fixed))
        return [Linear(each) for each in parts.values()]

    def linked(self, at: int) -> list[int]:
        """The blocks that share steady unknowns with this one, at any remove."""
        found, shared = {at}, self.blocks[at].steady
        while more := {each for each, block in enumerate(self.blocks) if block.steady & shared} - found:
            found |= more
            shared = shared.union(*(self.blocks[each].steady for each in more))
        return sorted(found)
