"""A theorem: one inequality, its algorithm, its assumptions and its conditions."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, partial
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

import sympy as sp

from boundkit.errors import InputError, unknown
from boundkit.notation import operators as op
from boundkit.notation.parameters import Indexed, Parameter, decimals, j, n, parameters_of
from boundkit.notation.structure import ON_SAMPLE, on_sample, outermost
from boundkit.statements import grammar, wording
from boundkit.statements.assumptions import Assumption, Bounded, Constant
from boundkit.statements.rate import Rate

if TYPE_CHECKING:
    from boundkit.methods.optimizer import Optimizer

# These are about one statement, so a variant does not inherit them.
_NOT_INHERITED = {
    "printed": "",
    "note": "",
    "witness": None,
    "proof": None,
    "repairs": None,
    "sharpens": None,
    "rate": None,
}


@dataclass(frozen=True, repr=False)
class Theorem:
    """An immutable statement. One with no `claim` is for display only."""

    id: str
    _: KW_ONLY
    algorithm: Optimizer | None = None
    assumes: Sequence[Assumption] = ()
    where: Sequence[sp.Rel] = ()
    claim: sp.Rel = None
    title: str = ""
    source: str = ""
    note: str = ""
    printed: str = ""  # LaTeX of the paper's own form, where that has ≲ or O()
    letters: Mapping[str, str] = field(default_factory=dict, hash=False)  # the paper's LaTeX for a name
    witness: Path | None = None  # a stored counterexample; only replaying it refutes the statement
    repairs: str | None = None  # the id of the false statement that this one mends
    sharpens: str | None = None
    rate: Rate | None = None
    proof: Path | None = None  # a stored certificate; only verifying it proves the statement

    def __post_init__(self) -> None:
        if not isinstance(self.id, str) or not self.id:
            raise InputError(f"A theorem's id is a string, not {self.id!r}.")
        for name in ("assumes", "where"):
            if not isinstance(getattr(self, name), list | tuple):
                raise InputError(f"{self.id}: `{name}` is a list. Write {name}=[...].")
        for name in ("title", "source", "note", "printed"):
            if not isinstance(getattr(self, name), str):
                raise InputError(f"{self.id}: `{name}` is a string, not {getattr(self, name)!r:.60}.")
        for name in ("witness", "proof"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, Path(getattr(self, name)))
        object.__setattr__(self, "assumes", tuple(self.assumes))
        object.__setattr__(self, "where", tuple(map(_exactly, self.where)))
        object.__setattr__(self, "claim", grammar.with_numbers(_exactly(self.claim), self.algorithm))
        object.__setattr__(self, "letters", MappingProxyType(dict(self.letters)))
        try:
            self._validate()
        except InputError as error:
            raise InputError(f"{self.id}: {error}").with_traceback(error.__traceback__) from None

    def _validate(self) -> None:
        if self.algorithm is not None and (isinstance(self.algorithm, type) or not hasattr(self.algorithm, "points")):
            raise InputError(f"{self.algorithm!r} is not an algorithm. Write one such as bk.SAGA(step=eta).")
        for assumption in self.assumes:
            if not isinstance(assumption, Assumption):
                raise InputError(f"{assumption!r} is not an assumption. Write one such as bk.Convex().")
        if self.claim is not None or not self.printed:
            grammar.check_claim(self.claim, self.algorithm)
        given_sample = self.claim is None or not self.claim.has(op.E, op.P)
        for condition in self.where:
            grammar.check_condition(condition, given_sample)
        for argument in self._arguments:
            grammar.check_formula(argument, given_sample)
        for symbol in self._symbols:
            grammar.check_parameter(symbol)
        grammar.check_constants(set(self.parameters.values()), set(self.constants))
        if len(self.parameters) < len(self._symbols):
            raise InputError("Two different parameters have the same name. Rename one.")

    def replace(self, **changes: str | Optimizer | Sequence | sp.Rel | Mapping | Path | Rate | None) -> Theorem:
        """A variant. It keeps neither the witness, the proof nor the notes of this statement."""
        parts = {each.name: getattr(self, each.name) for each in dataclasses.fields(self)}
        for name in changes.keys() - parts:
            raise unknown("part of a theorem", name, parts)
        parts.update(_NOT_INHERITED, **changes)
        return type(self)(**parts)

    @property
    def lhs(self) -> sp.Expr:
        """The side that is claimed to be the smaller."""
        return self._checkable.lts

    @property
    def rhs(self) -> sp.Expr:
        """The bound."""
        return self._checkable.gts

    @cached_property
    def constants(self) -> dict[Parameter, Constant]:
        """The parameters that the assumptions give values to."""
        return {each.symbol: each for each in self.assumes if isinstance(each, Constant)}

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """Every number that the statement depends on, by name, the constants included."""
        return {symbol.name: symbol for symbol in sorted(self._symbols, key=lambda symbol: symbol.name)}

    @cached_property
    def definitions(self) -> dict[Parameter, sp.Expr]:
        """The parameters that a condition `Eq(parameter, formula)` fixes."""
        equations = (each for each in self.where if isinstance(each, sp.Eq) and isinstance(each.lhs, Parameter))
        return {each.lhs: each.rhs for each in equations if each.lhs not in self.constants and each.lhs.name != "d"}

    @cached_property
    def conditions(self) -> tuple[sp.Rel, ...]:
        """The parameters' domains, then `where`."""
        return (*(limit for symbol in self.parameters.values() for limit in symbol.domain), *self.where)

    @cached_property
    def confines_every_point(self) -> bool:
        """Whether a constant bounds the loss on the box alone, so that any point of the claim must lie there."""
        return any(each.on_box and not isinstance(each, Bounded) for each in self.assumes)

    @cached_property
    def measurements(self) -> dict[op.Measurement, sp.Symbol]:
        """What the conditions and the method measure at the start, each with a symbol that is named by its text."""
        formulas = map(op.unnamed, (*self.where, *self._arguments))
        return {part: sp.Symbol(str(part)) for each in formulas for part in outermost(each, op.Measurement)}

    @cached_property
    def sees_one_sample(self) -> bool:
        """Whether the claim is about the given S alone. If not, what is assumed of a sample must hold for all."""
        return self.claim is None or not self.claim.has(op.E, op.P, op.neighbour, op.L_ghost)

    @cached_property
    def assumes_of_sample(self) -> bool:
        return any(each.of in ("risk", "sample") for each in self.assumes)

    @cached_property
    def needs_sample(self) -> bool:
        """Whether its constants, conditions or steps cannot be known before S is."""
        return (self.assumes_of_sample and self.sees_one_sample) or any(map(on_sample, self.measurements))

    @cached_property
    def _symbols(self) -> set[Parameter]:
        # In a condition on eta[j] and in a step size, j ranges over the steps.
        per_step = [*self._arguments, *(each for each in self.where if each.has(Indexed))]
        others = [each for each in (self.claim, *self.where) if each is not None and each not in per_step]
        symbols = (parameters_of(*per_step) - {j}) | parameters_of(*others) | set(self.constants)
        if self.algorithm is not None or self.assumes_of_sample or any(each.has(*ON_SAMPLE) for each in others):
            symbols.add(n)
        while further := parameters_of(*(limit for symbol in symbols for limit in symbol.domain)) - symbols:
            symbols |= further
        return symbols

    @property
    def _arguments(self) -> list[sp.Expr]:
        return [] if self.algorithm is None else list(self.algorithm.arguments.values())

    @property
    def _checkable(self) -> sp.Rel:
        if self.claim is None:
            raise InputError(f"{self.id} is for display only: it has no explicit constants.")
        return self.claim

    def __reduce__(self) -> tuple[Callable[[], Theorem], tuple[()]]:
        parts = {each.name: getattr(self, each.name) for each in dataclasses.fields(self)}
        return partial(Theorem, **{**parts, "letters": dict(self.letters)}), ()

    def __repr__(self) -> str:
        return f"<Theorem {self.id}: {self.claim if self.claim is not None else 'for display only'}>"

    def _repr_markdown_(self) -> str:
        return wording.markdown(self)

    def _repr_latex_(self) -> str:
        return wording.latex(self)


def _exactly(relation: sp.Rel) -> sp.Rel:
    return decimals(relation) if isinstance(relation, sp.Rel) else relation
