"""Signs of rational functions on a set of parameter values.

The set is a tower: each variable lies between bounds that are rational functions of the variables below it. A
constraint that does not fit this shape is left out, which only widens the set. To show p ≥ 0, put
v = (low + high·u)/(1 + u) for the top variable, and show one floor down that each coefficient of u is ≥ 0.
"""

from __future__ import annotations

from functools import lru_cache
from itertools import product
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

from boundkit import limits
from boundkit.trusted.general.ratios import RING, VARIABLES, ZERO, Ratio, coefficients, factored, variables_of

_SPLITS = 3  # how often a range may be halved, or a case of two bounds split
_NOUGHT = fmpq(0)


class Bound(NamedTuple):
    value: Ratio
    strict: bool


class Domain:
    """Immutable. `loose` counts the constraints that were left out."""

    def __init__(
        self,
        base: Domain | None = None,
        variable: int = -1,
        lows: tuple[Bound, ...] = (),
        highs: tuple[Bound, ...] = (),
        empty: bool = False,
        loose: int = 0,
    ) -> None:
        self.base, self.variable, self.lows, self.highs = base, variable, lows, highs
        self.empty: bool = empty or (base is not None and base.empty)
        self.loose: int = loose + (base.loose if base else 0)
        self.variables: frozenset[int] = base.variables | {variable} if base else frozenset()
        self._positive: frozenset[int] = base._positive if base else frozenset()
        if base and any(base.holds(low.value, not low.strict) for low in lows):
            self._positive |= {variable}
        self._signs: dict[tuple[str, bool, int], int] = {}
        self._known: dict[tuple[Ratio, bool], int] = {}

    def with_floor(self, variable: int) -> Domain:
        """With one more variable, which has no bounds yet."""
        return _floor(self, variable)

    def holds(self, number: Ratio, strict: bool = False) -> bool:
        """Whether the number is shown to have a value, and to be ≥ 0 (if strict, > 0), at every point."""
        return self.empty or self.sign(number, strict) > 0

    def sign(self, number: Ratio, strict: bool = False) -> int:
        """1 or −1 where that sign is shown, and 0 otherwise."""
        if (key := (number, strict)) not in self._known:
            below = self._sign(number.bottom, True, _SPLITS)
            above = below and (self._sign(number.top, strict, _SPLITS) if number else below * (not strict))
            self._known[key] = below * above
        return self._known[key]

    def is_defined(self, number: Ratio) -> bool:
        return self.empty or self._sign(number.bottom, True, _SPLITS) != 0

    def given(self, number: Ratio, strict: bool = False) -> Domain:
        """A domain that holds every point of this one at which the number is ≥ 0 (if strict, > 0)."""
        if self.holds(number, strict) or not number.variables <= self.variables:
            return self
        if self.holds(-number, not strict):
            return _floor(empty=True)._beneath(self)
        lead, factors = factored(number.top)
        rest = RING.constant(lead * self._sign(number.bottom, True, _SPLITS))
        for factor, power in factors:
            sign = self._sign(factor, True, _SPLITS)
            rest *= sign**power if sign else factor**power
        return self._bounded(rest, strict)

    def _beneath(self, tower: Domain) -> Domain:
        """The tower's floors, on this ground."""
        if tower.base is None:
            return self
        return _floor(self._beneath(tower.base), tower.variable, tower.lows, tower.highs)

    def _bounded(self, polynomial: fmpq_mpoly, strict: bool) -> Domain:
        if self.base is None:
            return _floor(empty=self.empty, loose=self.loose + 1)
        base, lows, highs = self.base, self.lows, self.highs
        own = self.loose - base.loose
        parts = coefficients(polynomial, self.variable)
        if len(parts) < 2:
            return _floor(base._bounded(polynomial, strict), self.variable, lows, highs, loose=own)
        side = base._sign(parts[1], True, _SPLITS) if len(parts) == 2 else 0
        if not side:
            return _floor(base, self.variable, lows, highs, loose=own + 1)
        new = Bound(Ratio(-parts[0], parts[1]), strict)
        for other in highs if side > 0 else lows:
            base = base.given((other.value - new.value) * side, strict or other.strict)
        same = lows if side > 0 else highs
        kept = [old for old in same if not base.holds((new.value - old.value) * side, old.strict and not strict)]
        lows, highs = ((new, *kept), highs) if side > 0 else (lows, (new, *kept))
        return _floor(base, self.variable, lows, highs, loose=own)

    def _sign(self, polynomial: fmpq_mpoly, strict: bool, splits: int) -> int:
        if polynomial.is_constant():
            return int(not strict) if polynomial.is_zero() else 1 if polynomial.leading_coefficient() > 0 else -1
        key = (str(polynomial), strict, splits)
        if key not in self._signs:
            self._signs[key] = self._new_sign(polynomial, strict, splits)
        return self._signs[key]

    def _new_sign(self, polynomial: fmpq_mpoly, strict: bool, splits: int) -> int:
        variables = variables_of(polynomial)
        if variables <= self._positive and (sign := _common_sign(polynomial)):
            return sign
        floor = self
        while floor.base is not None and floor.variable not in variables:
            floor = floor.base
        if floor is not self:
            return floor._sign(polynomial, strict, splits)
        is_long = not strict and len(polynomial) > 4
        return (is_long and self._sign_at_once(polynomial)) or self._sign_by_factors(polynomial, strict, splits)

    def _sign_by_factors(self, polynomial: fmpq_mpoly, strict: bool, splits: int) -> int:
        is_linear = polynomial.total_degree() == 1
        lead, factors = (1, [(polynomial, 1)]) if is_linear else factored(polynomial)
        total = 1 if lead > 0 else -1
        if len(factors) == 1 and factors[0][1] == 1:
            return next((sign for sign in (1, -1) if self._shows(polynomial * sign, strict, splits)), 0)
        for factor, power in factors:
            if total and (strict or power % 2):
                total *= self._sign(factor, strict, splits) ** power
        return total

    def _shows(self, polynomial: fmpq_mpoly, strict: bool, splits: int) -> bool:
        """For a polynomial in this floor's variable."""
        if self.empty or self.base is None:
            return self.empty
        base, variable, lows, highs = self.base, self.variable, self.lows, self.highs
        if not lows and not highs:
            halves = (((Bound(ZERO, False),), ()), ((), (Bound(ZERO, False),)))
            return all(_floor(base, variable, *half)._shows(polynomial, strict, splits) for half in halves)
        # Where constraints were left out, low ≤ high may not be known below, and one bound alone does better.
        for low, high in product((*lows, None), (*highs, None)):
            is_tried = ((low or not lows) and (high or not highs)) or (self.loose and (low or high))
            if is_tried and self._shows_between(low, high, polynomial, strict, splits):
                return True
        if not splits or max(len(lows), len(highs)) < 2:
            return False
        side, (first, second, *rest) = (1, lows) if len(lows) > 1 else (-1, highs)
        for tight, slack in ((first, second), (second, first)):
            bounds = ((tight, *rest), highs) if side > 0 else (lows, (tight, *rest))
            case = _floor(base.given((tight.value - slack.value) * side), variable, *bounds)
            if not case._shows(polynomial, strict, splits - 1):
                return False
        return True

    def _moved(self, polynomial: fmpq_mpoly, low: Bound | None, high: Bound | None) -> fmpq_mpoly | None:
        """A polynomial of the same sign, in which this floor's variable is the u ≥ 0 that runs over the range."""
        near, far = (low, high) if low else (high, None)
        if self.base is None or near is None:
            return None
        u = VARIABLES[self.variable]
        if far:
            bottom = near.value.bottom * far.value.bottom
            top, scale = near.value.top * far.value.bottom + far.value.top * near.value.bottom * u, bottom * (1 + u)
        else:
            scale = bottom = near.value.bottom
            top = near.value.top + bottom * (u if low else -u)
        *parts, moved = coefficients(polynomial, self.variable)
        for power, part in enumerate(reversed(parts), 1):
            moved = moved * top + part * scale**power
        sign = self.base._sign(bottom, True, _SPLITS)
        return moved * sign ** len(parts) if sign else None

    def _sign_at_once(self, polynomial: fmpq_mpoly) -> int:
        """A shortcut for ≥ and ≤: move every variable, and look at all the coefficients together."""
        floor, variables = self, variables_of(polynomial)
        while floor.base is not None:
            if floor.variable in variables:
                if variables & floor.variables <= floor._positive and (sign := _common_sign(polynomial)):
                    return sign if variables <= self.variables else 0
                moved = floor._moved(polynomial, next(iter(floor.lows), None), next(iter(floor.highs), None))
                if moved is None or moved.is_zero() or len(moved) > limits.PROOF_TERMS:
                    return 0
                polynomial, variables = moved, variables_of(moved)
            floor = floor.base
        return _common_sign(polynomial) if variables <= self.variables else 0

    def _shows_between(
        self, low: Bound | None, high: Bound | None, polynomial: fmpq_mpoly, strict: bool, splits: int
    ) -> bool:
        base, (near, far) = self.base, (low, high) if low else (high, None)
        if base is None or near is None or (moved := self._moved(polynomial, low, high)) is None:
            return False
        weights = coefficients(moved, self.variable)
        weights += [RING.constant(0)] * (int(polynomial.degrees()[self.variable]) + 1 - len(weights))

        def shown(weight: fmpq_mpoly, strictly: bool) -> bool:
            return base._sign(weight, strictly, splits) > 0

        closed = not near.strict, far is not None and not far.strict
        if not (shown(weights[0], strict and closed[0]) and shown(weights[-1], strict and closed[1])):
            return False
        if all(shown(weight, False) for weight in weights[1:-1]):
            return not strict or any(closed) or any(shown(weight, True) for weight in weights)
        if not splits or low is None:
            return False
        middle = Bound((low.value + high.value) / 2 if high else low.value + 4 ** (_SPLITS - splits), False)
        halves = (low, middle), (middle, high)
        return all(self._shows_between(*half, polynomial, strict, splits - 1) for half in halves)


# Equal towers are one object, so that what was shown on one is not shown again.
_floor = lru_cache(maxsize=2_000)(Domain)
GROUND = Domain()


def _common_sign(polynomial: fmpq_mpoly) -> int:
    """That of all its coefficients, or 0."""
    signs = (1 if each > _NOUGHT else -1 for each in polynomial.coeffs())
    first = next(signs)
    return 0 if -first in signs else first
