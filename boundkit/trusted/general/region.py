"""What is known of the numbers in one part of a proof. It grows as symbols are met."""

from __future__ import annotations

from collections.abc import Callable, Hashable

import sympy as sp

from boundkit.trusted.general.domain import Domain
from boundkit.trusted.general.language import write
from boundkit.trusted.general.ratios import ONE, SYMBOLS, Ratio, Symbols
from boundkit.trusted.refusals import Unproved


class Region:
    """Within a sum there is a region for the index, which follows what its `parent` learns."""

    def __init__(self, symbols: Symbols, domain: Domain, parent: Region | None = None) -> None:
        self.symbols, self.parent, self._domain = symbols, parent, domain
        self.depth: int = parent.depth + 1 if parent else 0
        self._learnt: list[int | tuple[Ratio, bool]] = []
        self.read: dict[Hashable, Ratio] = {}  # each formula that was read here, with the values of its indices
        self._followed = len(parent._learnt) if parent else 0

    @property
    def domain(self) -> Domain:
        if self.parent and self.parent.domain:
            while self._followed < len(self.parent._learnt):
                self._learn(self.parent._learnt[self._followed])
                self._followed += 1
        return self._domain

    def _learn(self, news: int | tuple[Ratio, bool]) -> None:
        self._learnt.append(news)
        if not isinstance(news, int):
            self._domain = self._domain.given(*news)
        elif news not in self._domain.variables:
            self._domain = self._domain.with_floor(news)

    def assume(self, number: Ratio, strict: bool = False) -> None:
        """Take it as known that the number is ≥ 0 (if strict, > 0)."""
        if strict and self.symbols.is_whole(number):
            number, strict = number - 1, False
        if not self.holds(number, strict):
            self._learn((number, strict))

    def holds(self, number: Ratio, strict: bool = False) -> bool:
        return self.domain.holds(number, strict)

    def require(self, number: Ratio, what: str, strict: bool = False) -> None:
        """`what` names the number, whose formula takes the place of any {}."""
        if not self.holds(number, strict):
            named = what.replace("{}", write(self.formula(number))) if "{}" in what else what
            raise Unproved(f"{named} is not shown to be {'positive' if strict else 'nonnegative'}")

    def quotient(self, top: Ratio, bottom: Ratio) -> Ratio:
        """No division is made until the divisor is shown never to vanish."""
        if not bottom or not self.domain.is_defined(ONE / bottom):
            raise Unproved(f"{write(self.formula(bottom))} is a divisor, and is not shown to be nonzero")
        return top / bottom

    def formula(self, number: Ratio) -> sp.Expr:
        return self.symbols.formula(number)

    def symbol(self, key: Hashable, meaning: Callable[[], sp.Expr], whole: bool = False) -> tuple[Ratio, bool]:
        """The symbol for a quantity, and whether it is new here."""
        variable = self.symbols.variable(key, meaning, whole)
        if is_new := variable not in self.domain.variables:
            self._learn(variable)
        return SYMBOLS[variable], is_new

    def has(self, key: Hashable) -> bool:
        return key in self.symbols and self.symbols.variable(key, sp.Dummy) in self.domain.variables

    def varying(self, variables: frozenset[int]) -> frozenset[int]:
        """Those of these variables that may depend on this region's index."""
        return variables - self.parent.domain.variables if self.parent else frozenset()
