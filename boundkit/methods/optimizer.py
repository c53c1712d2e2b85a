"""What a theorem needs to know of its algorithm, in whichever way that is written."""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import lru_cache
from numbers import Real
from typing import TYPE_CHECKING, ClassVar

import sympy as sp

from boundkit.errors import InputError
from boundkit.methods.analysis import Sees
from boundkit.methods.program import Program
from boundkit.notation.operators import w
from boundkit.notation.parameters import decimals, j


@dataclass(frozen=True)
class Optimizer:
    """The base of `Method` and of `Algorithm`. Its fields are numbers or formulas."""

    # With `x` among them, the run has epochs of one step that sets up and then `inner` more. `w(t)` is the state's `w`
    # after t − 1 epochs, and `x(l, k)` its `x` after k inner steps of epoch l − 1.
    points: ClassVar[tuple[type, ...]] = (w,)
    takes_sequences: ClassVar[bool] = True

    if TYPE_CHECKING:  # a `Method` derives these, and an `Algorithm` declares them

        @property
        def randomized(self) -> bool: ...
        @property
        def sees(self) -> Sees: ...

    def __post_init__(self) -> None:
        kind = type(self).__name__
        for name, value in ((each.name, getattr(self, each.name)) for each in fields(self)):
            if not isinstance(value, sp.Expr | Real):
                raise InputError(f"{kind}'s {name} is a parameter or a number, not {value!r}.")
        for name, formula in self.arguments.items():
            if formula.has(j) and name not in self.varying:
                raise InputError(f"{kind}'s {name} is the same at every step, so it cannot mention j.")

    @classmethod
    def _is_traced(cls) -> bool:
        return False

    @property
    def program(self) -> Program | None:
        """The traced operations, unless the step is an opaque function."""
        return None

    @property
    def arguments(self) -> dict[str, sp.Expr]:
        """The fields as formulas, in order."""
        return {each.name: as_formula(getattr(self, each.name)) for each in fields(self)}

    @property
    def varying(self) -> dict[str, sp.Expr]:
        """Those that may change from step to step."""
        return {"step": self.arguments["step"]} if self.takes_sequences else {}

    @property
    def step_formula(self) -> sp.Expr:
        """The field `step`, or else the first. A search takes its parameters in units of one over the smoothness."""
        arguments = self.arguments
        return arguments.get("step", next(iter(arguments.values()), sp.S.One))

    def typical(self, n: int) -> dict[str, float]:
        """Values for the parameters that a check leaves open."""
        return {"t": n}


@lru_cache(maxsize=1024, typed=True)
def as_formula(field: sp.Expr | float) -> sp.Expr:
    return decimals(int(field) if isinstance(field, bool) else field)
