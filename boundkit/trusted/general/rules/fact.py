"""What a rule is: a function from a frame and some formulas to a number that is ≥ 0."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import sympy as sp

from boundkit.notation import operators as op
from boundkit.statements.assumptions import Assumption, Constant
from boundkit.trusted.general import language as say
from boundkit.trusted.general.frame import Frame
from boundkit.trusted.general.language import write
from boundkit.trusted.refusals import Unproved


class Fact(NamedTuple):
    number: sp.Expr
    is_equation: bool = False  # the number is 0, so its weight may have either sign
    on_each_run: bool = True  # and not only in expectation


Rule = TypeVar("Rule", bound=Callable[..., Fact])
RULES: dict[str, Callable[..., Fact]] = {}


def rule(function: Rule) -> Rule:
    RULES[function.__name__] = function
    return function


def need(condition: object, what: str) -> None:
    if not condition:
        raise Unproved(f"it needs {what}")


_WHOLE = (say.SAMPLE, say.NEIGHBOUR, say.POPULATION, say.GHOST, say.TEST)
_BY_POSITION = {
    say.ALL: (say.EXAMPLE, say.ALL),
    say.SHARED: (say.EXAMPLE, say.SHARED),
    say.REPLACED: (say.EXAMPLE, say.REPLACED),
    say.TWIN: (say.TWIN, say.REPLACED),
}


@dataclass(frozen=True)
class Subject:
    """The function that a fact is about: a risk, or the loss of each example at some positions.

    What holds of each loss holds of any mean of losses. What is assumed of the risk alone holds of L_S alone.
    """

    frame: Frame
    name: sp.Basic

    def __post_init__(self) -> None:
        need(self.name in _WHOLE or self.name in _BY_POSITION, f"a function, and {write(self.name)} is none")

    @property
    def function(self) -> sp.Basic:
        return _BY_POSITION[self.name][0] if self.name in _BY_POSITION else self.name

    def is_(self, *kinds: type[Assumption]) -> bool:
        return any(self.frame.scope.setting.assumed.of_type(kind, self._of) for kind in kinds)

    def constants(self, *kinds: type[Constant]) -> list[sp.Symbol]:
        return [each for kind in kinds for each in self.frame.scope.setting.assumed.constants(kind, self._of)]

    def need(self, constant: sp.Basic, *kinds: type[Constant]) -> None:
        need(constant in self.constants(*kinds), f"the assumption {kinds[0].__name__}({write(constant)})")

    @property
    def _of(self) -> str | None:
        return None if self.name == say.SAMPLE else "example"

    def value(self, point: sp.Expr) -> sp.Expr:
        return say.value(self.function, point)

    def slope(self, point: sp.Expr) -> sp.Expr:
        return say.slope(self.function, point)

    def above_tangent(self, a: sp.Expr, b: sp.Expr) -> sp.Expr:
        """f(a) − f(b) − ⟨∇f(b), a − b⟩."""
        return self.value(a) - self.value(b) - op.inner(self.slope(b), a - b)

    def fact(self, number: sp.Expr) -> Fact:
        return Fact(say.over(_BY_POSITION[self.name][1], number) if self.name in _BY_POSITION else number)
