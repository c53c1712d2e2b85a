"""The role of each part of a method's state, and the terms of a potential that it suggests."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import sympy as sp
from sympy.core.symbol import Str

from boundkit.notation import operators as op
from boundkit.proving.general.offers import state_point
from boundkit.trusted.general import language as say
from boundkit.trusted.general.argument import Derivation, Lemma
from boundkit.trusted.general.language import ALL, EXAMPLE, REPLACED, SHARED, TWIN, index, over, slope
from boundkit.trusted.general.losses import START
from boundkit.trusted.general.obligations import Ledger
from boundkit.trusted.general.setting import Setting
from boundkit.trusted.general.terms import Linear


def fresh_index(setting: Setting, *names: str) -> sp.Symbol:
    """The first of these that the theorem does not use."""
    taken = {*setting.parameters, *(each.name for each in setting.claim.atoms(sp.Symbol))}
    return index(
        next(each for each in (*names, *(f"{names[0]}{at}" for at in range(len(taken) + 1))) if each not in taken)
    )


@dataclass(frozen=True)
class Anatomy:
    """The role of each part of the state that no invariant defines."""

    ledger: Ledger
    goal: sp.Expr

    @property
    def setting(self) -> Setting:
        return self.ledger.scope.setting

    @cached_property
    def _free(self) -> dict[str, str]:
        defined = {each.name for each in self.ledger.invariants()}
        return {name: kind for name, kind in self.setting.program.kinds.items() if name not in defined}

    @property
    def tables(self) -> list[str]:
        return [name for name, kind in self._free.items() if kind == "table"]

    @property
    def vectors(self) -> list[str]:
        return [name for name, kind in self._free.items() if kind == "vector"]

    def _step(self, inner: bool) -> dict[str, tuple[Linear, list[Linear]]]:
        """Each vector before a step and, in every world, after it."""
        s, r = index("_s"), index("_r")
        steps = s * self.setting.period + (1 + r if inner and self.setting.has_epochs else 0)
        last = self.setting.parameters.get("t", sp.Integer(10)) - 1  # the conditions on the steps go so far
        ranges = ((s, sp.S.One, last), (r, sp.S.Zero, self.setting.period - 2))[: 1 + self.setting.has_epochs]
        lemma = Lemma(ranges, sp.S.Zero, sp.S.Zero, "direct")
        frame = self.ledger.for_lemma(lemma, 0, Derivation(origins=(steps,))).frame
        return {
            name: (frame.vectors(say.part(Str(name), steps))[0], frame.vectors(say.part(Str(name), steps + 1)))
            for name in self.vectors
        }

    @cached_property
    def stored(self) -> dict[str, bool]:
        """The parts that are only ever copied from others, and whether an ordinary step may replace each."""
        if len(self.vectors) == 1:
            return {}
        return {
            name: any(each - before for each in after)
            for name, (before, after) in self._step(inner=True).items()
            if all(len(each.terms) == 1 and next(iter(each.terms)).kind == "state" for each in after)
            and (len(after) > 1 or not after[0] - before)
        }

    @cached_property
    def carried(self) -> list[str]:
        """The vectors that the next epoch depends on."""
        if not self.setting.has_epochs:
            return self.vectors
        step = self._step(inner=False)
        used = {atom for _, after in step.values() for each in after for atom in each.terms}
        return [name for name, (before, _) in step.items() if used & before.terms.keys()]

    @cached_property
    def _starts(self) -> dict[str, str]:
        """Whether each vector starts as a point, as the gradient, or as another direction."""
        frame, found = self.ledger.for_claim(Derivation()).frame, {}
        for name in self.vectors:
            (start,) = frame.vectors(say.part(Str(name), 0))
            is_gradient = not start - frame.vectors(op.grad(op.w(1)))[0]
            found[name] = (
                "point" if START.terms.keys() <= start.terms.keys() else "gradient" if is_gradient else "other"
            )
        return found

    @cached_property
    def anchor(self) -> sp.Expr | None:
        named = (each for each in (op.w_ref, op.w_S, op.w_star) if self.goal.has(each))
        return next(named, op.w_S if self.setting.has_minimiser(op.w_S) else None)

    def _at(self, name: str, steps: sp.Expr) -> sp.Expr:
        return state_point(self.setting, name, steps)

    def _gap(self, point: sp.Expr) -> sp.Expr:
        is_named = self.anchor is not None and self.goal.has(op.L_S(self.anchor))
        return op.L_S(point) - (op.L_S(self.anchor) if is_named else op.L_inf if self.goal.has(op.L_inf) else 0)

    def moving_terms(self, names: list[str], steps: sp.Expr, coupled: bool) -> Iterator[sp.Expr]:
        """The inner products of the vectors that move, measured from the anchor or from the neighbour, and the risk."""
        main = self.setting.moving_part.name
        lead, basis = self._at(main, steps), []
        for name in (each for each in names if each not in self.stored):
            point = self._at(name, steps)
            if name == main:
                basis.append(point if coupled else None if self.anchor is None else point - self.anchor)
            else:
                basis.append(
                    point - {"point": lead, "gradient": 0 if coupled else op.grad(lead), "other": 0}[self._starts[name]]
                )
        basis = [each - op.neighbour(each) if coupled else each for each in basis if each is not None]
        yield from (op.norm(each) ** 2 for each in basis)
        if main in names and not coupled and not self.setting.has_epochs:
            yield self._gap(lead)
        yield from (op.inner(a, b) for a, b in combinations_with_replacement(basis, 2) if a != b)
        for name in self.tables:
            row = say.part(Str(name), steps)
            yield from self._spreads(row, op.neighbour(row), coupled)

    def stored_terms(self, name: str, steps: sp.Expr, coupled: bool) -> Iterator[sp.Expr]:
        point = self._at(name, steps)
        yield from self._spreads(slope(EXAMPLE, point), slope(TWIN, op.neighbour(point)), coupled)
        if not coupled:
            yield self._gap(point)
        elif any(each.args[0].has(op.w) and each.free_symbols for each in self.goal.atoms(op.L_S)):
            yield op.L_S(point)  # the goal adds up the risks at the points that are kept

    def _spreads(self, own: sp.Expr, twin: sp.Expr, coupled: bool) -> Iterator[sp.Expr]:
        if coupled:
            yield from (over(each, op.dist(own, twin) ** 2) for each in (SHARED, REPLACED))
        elif self.anchor is not None:
            yield over(ALL, op.dist(own, slope(EXAMPLE, self.anchor)) ** 2)
        else:
            yield over(ALL, op.norm(own) ** 2)
