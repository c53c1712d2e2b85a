"""What a user may tell the search. None of it is believed: a lemma is proved, and a condition is derived."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

import sympy as sp

from boundkit.errors import InputError
from boundkit.notation import operators as op
from boundkit.notation.parameters import decimals, j
from boundkit.notation.structure import is_strict
from boundkit.statements.grammar import INEQUALITIES
from boundkit.statements.theorem import Theorem

if TYPE_CHECKING:
    from boundkit.proving.general.shapes import Goal
    from boundkit.trusted.general.setting import Setting


class unknown(sp.Symbol):
    """A coefficient of a potential that the search is to find. It may depend on the parameters, but not on the step."""

    def __new__(cls, name: str) -> unknown:
        if not isinstance(name, str) or not name:
            raise InputError(f'An unknown takes a name, as in bk.unknown("b"), not {name!r:.60}.')
        return super().__new__(cls, name, real=True)


@dataclass(frozen=True)
class Sketch:
    """Hints for `prove`.

    `potential` is a formula in `w(k)`, linear in its `unknown` coefficients, and is scaled as needed. `uses` are lemmas
    to prove first, in order: theorems, or inequalities, which with a free `j` are about each j from 1 to t. `cases`
    are inequalities to split on. `where` are conditions that follow from the theorem's, and suffice.
    """

    _: KW_ONLY
    potential: sp.Expr | None = None
    uses: Sequence[Theorem | sp.Rel] = ()
    cases: Sequence[sp.Rel] = ()
    where: Sequence[sp.Rel] | None = None

    def __post_init__(self) -> None:
        if self.potential is not None and not isinstance(self.potential, sp.Expr):
            raise InputError(f"A potential is a formula in w(k), not {self.potential!r:.60}.")
        for name, kinds in (("uses", (Theorem, *INEQUALITIES)), ("cases", INEQUALITIES), ("where", INEQUALITIES)):
            given = getattr(self, name)
            if not isinstance(given, list | tuple) and (given is not None or name != "where"):
                raise InputError(f"A sketch's `{name}` is a list. Write {name}=[...].")
            for each in (each for each in given or () if not isinstance(each, kinds)):
                raise InputError(f"A sketch's `{name}` holds inequalities, and {each!r:.60} is none.")
        if any(each.has(unknown) for each in self.terms):
            raise InputError("A potential must be linear in its unknowns: write a*dist(w(k), w_S)**2 + b*L_S(w(k)).")

    @property
    def terms(self) -> list[sp.Expr]:
        """The part of the potential that each unknown multiplies, and the rest."""
        if self.potential is None:
            return []
        potential = _plain(self.potential)
        unknowns = sorted(potential.atoms(unknown), key=str)
        rest = potential.xreplace(dict.fromkeys(unknowns, sp.S.Zero))
        parts = [potential.xreplace(dict.fromkeys(unknowns, sp.S.Zero) | {each: sp.S.One}) - rest for each in unknowns]
        if sp.expand(potential - rest - sp.Add(*map(sp.Mul, unknowns, parts))) != 0:
            return [potential]
        return [each for each in (rest, *parts) if each != 0]

    @property
    def questions(self) -> list[sp.Expr]:
        return [_plain(each.gts - each.lts) * (-1 if is_strict(each) else 1) for each in self.cases]

    def lemmas(self, setting: Setting) -> Iterator[Goal]:
        from boundkit.proving.general.shapes import Goal

        for each in self.uses:
            small, large = (
                setting.translated(decimals(side))
                for side in ((each.lhs, each.rhs) if isinstance(each, Theorem) else (each.lts, each.gts))
            )
            ranged = j in small.free_symbols | large.free_symbols and "j" not in setting.parameters
            if ranged and "t" not in setting.parameters:
                raise InputError("A lemma in j is about j = 1, ..., t, and the theorem has no t.")
            yield Goal(setting, small, large, ((j, sp.S.One, setting.parameters["t"]),) if ranged else ())


def _plain(formula: sp.Expr) -> sp.Expr:
    return op.unnamed(decimals(formula))
