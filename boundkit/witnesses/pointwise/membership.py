"""Shows that functions which meet a theorem's assumptions have the values and gradients of some tables.

A table extends to a function of curvature between μ and α just if each two of its rows meet one inequality (Taylor,
Hendrickx and Glineur). With p = g − μx and y = x − p/(α − μ), the function is μ‖x‖²/2 plus the Moreau envelope of a
convex h that has the slope p at y. For μ ≥ 0 take as h the largest of its tangents, so that for μ = 0 every gradient is
a mean of the table's. For μ < 0 take the convex hull of its points, so that the least value is that of f − ‖g‖²/(2α).
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property, reduce
from itertools import product

from flint import fmpq, fmpq_mat

from boundkit.arithmetic.exact import Number, larger, smaller
from boundkit.errors import ConditionError
from boundkit.statements import assumptions as own
from boundkit.trusted.assumed import Assumed
from boundkit.trusted.refusals import OutOfReach
from boundkit.trusted.sized.classes import FunctionClass, known_constants
from boundkit.trusted.sized.setting import Setting
from boundkit.witnesses.pointwise.tables import Coordinates, Knot, Table

# For each bound on the gradient, a norm, and the power of it that is a fraction.
_NORMS: dict[type[own.Constant], tuple[Callable[[Coordinates], fmpq], int]] = {
    own.Lipschitz: (lambda g: inner(g, g), 2),
    own.LipschitzL1: (lambda g: sum(map(abs, g)), 1),
    own.CoordinateLipschitz: (lambda g: max(map(abs, g)), 1),
}
_FLOORS = (own.StronglyConvex, own.CoordinateStronglyConvex, own.PolyakLojasiewicz)
_CEILINGS = (own.Smooth, own.CoordinateSmooth)
_CONFIRMED = (own.Nonnegative, own.Convex, *_FLOORS, *_CEILINGS, *_NORMS)
_OF_THE_POPULATION = (own.Composite, own.BoundedVariance, own.Interpolating)  # `replaying` tests these


def sufficient_class(setting: Setting) -> FunctionClass:
    """A class whose members meet every assumption, as examples. Raises `OutOfReach` if tables cannot show that."""
    assumed = Assumed.by(setting.theorem)
    for assumption in setting.theorem.assumes:
        if type(assumption) not in _CONFIRMED + _OF_THE_POPULATION:
            raise OutOfReach(f"Values and gradients at points cannot show that a loss is {assumption.describe()}.")
    alpha = min_of([each for kind in _CEILINGS for each in known_constants(setting, kind)])
    floors = [each for kind in _FLOORS for each in known_constants(setting, kind)]
    floors += [fmpq(0)] * len(assumed.of_type(own.Convex)) + ([] if alpha is None else [-alpha])
    mu = reduce(larger, floors) if floors else fmpq(0)
    lipschitz = min_of([each for kind in _NORMS for each in known_constants(setting, kind)])
    if mu < 0 and (alpha is None or lipschitz is not None):
        mu = fmpq(0)
    if not isinstance(mu, fmpq) or not isinstance(alpha, fmpq | None):
        raise OutOfReach("A table of values and gradients needs constants that are fractions.")
    if (alpha is not None and mu > alpha) or (lipschitz is not None and mu > 0):
        raise OutOfReach("No loss on the whole space has the curvature and the gradient that a table would need.")
    return FunctionClass(mu, alpha, nonnegative=bool(assumed.of_type(own.Nonnegative)), lipschitz=lipschitz)


def min_of(numbers: list[Number]) -> Number | None:
    return reduce(smaller, numbers) if numbers else None


class Member:
    """One table, as a function of the class. A regulariser, which no run differentiates, has no `setting`."""

    def __init__(self, name: str, table: Table, kind: FunctionClass, setting: Setting | None = None) -> None:
        self.name, self.table, self.kind, self._setting = name, table, kind, setting
        self._mu: fmpq = kind.mu
        self._alpha = kind.alpha

    def require_class(self) -> None:
        """Raises `ConditionError` unless the table extends."""
        for a, b in product(range(len(self.table)), repeat=2):
            gap = self._gap(a, b)
            if gap is None or gap < 0:
                curvature = f"at least {self._mu}" + ("" if self._alpha is None else f" and at most {self._alpha}")
                raise ConditionError(
                    f"{self.name} cannot have a curvature of {curvature}: see its points {a + 1} and {b + 1}."
                )
            if gap == 0 and self._alpha is None and self._setting and not self._takes_least_slope(a, b):
                raise ConditionError(
                    f"{self.name} has a kink at its point {a + 1}, where a run takes another gradient."
                )
        for at, knot in enumerate(self.table, 1):
            if not all(room >= 0 for room in self._room(knot)):
                raise ConditionError(f"{self.name} has too large a gradient at its point {at}.")
        if self.kind.nonnegative and not self._is_nonnegative():
            raise ConditionError(f"{self.name} is not shown to be nonnegative.")

    @cached_property
    def _products(self) -> tuple[list[list[fmpq]], ...]:
        x, g = (fmpq_mat([[*knot[side]] for knot in self.table]) for side in (0, 1))
        return tuple((a * b.transpose()).tolist() for a, b in ((x, x), (g, x), (g, g)))

    def _gap(self, a: int, b: int) -> fmpq | None:
        """How far the row a is above the least that the row b allows. None if no value would do."""
        (xx, gx, gg), mu, alpha = self._products, self._mu, self._alpha
        step, turn = (each[a][a] - 2 * each[a][b] + each[b][b] for each in (xx, gg))
        change = turn - 2 * mu * (gx[a][a] - gx[a][b] - gx[b][a] + gx[b][b]) + mu * mu * step
        gap = self.table[a].f - self.table[b].f - gx[b][a] + gx[b][b] - mu * step / 2
        if alpha is None or change == 0:
            return gap
        return None if alpha == mu else gap - change / (2 * (alpha - mu))

    def _takes_least_slope(self, a: int, b: int) -> bool:
        """The tangent b touches at a. A run takes the subgradient nearest to 0, which must still be the table's."""
        (x, g, _), other = self.table[a], self.table[b]
        slope = tuple(each + self._mu * (p - q) for each, p, q in zip(other.g, x, other.x, strict=True))
        return bool(inner(slope, g) >= inner(g, g))

    def _room(self, knot: Knot) -> Iterator[Number]:
        for kind, (norm, power) in _NORMS.items():
            for bound in known_constants(self._setting, kind) if self._setting else ():
                yield bound**power - norm(knot.g) if bound >= 0 else bound

    def _after_descent(self, knot: Knot) -> fmpq:
        return knot.f - (inner(knot.g, knot.g) / (2 * self._alpha) if self._alpha else 0)

    def _is_nonnegative(self) -> bool:
        if self._mu > 0:
            return any(f >= inner(g, g) / (2 * self._mu) for _, g, f in self.table)
        if not self._alpha:  # 0 joins the tangents, and must not touch where the slope is not 0
            return all((f > 0 and self._alpha is None) or (f >= 0 and not any(g)) for _, g, f in self.table)
        return all(self._after_descent(knot) >= 0 for knot in self.table)

    def is_least_at(self, knot: Knot) -> bool:
        """Whether the function, less its tangent at the knot, is nowhere negative."""
        return self.kind.convex or (not any(knot.g) and all(self._after_descent(each) >= knot.f for each in self.table))

    def is_only_least_at(self, knot: Knot) -> bool:
        """Whether it can be made positive at every other point too.

        If it is convex, a tangent of h that no other row touches can be bent up a little without reaching them.
        """
        if self._mu > 0:
            return True
        at, reach = self.table.index(knot), 1 / self._alpha if self._alpha else 0
        if self._alpha == 0 or not all(room > 0 for room in self._room(knot)):
            return False
        for row, other in enumerate(self.table):
            above = self._gap(row, at) if self.kind.convex else self._after_descent(other) - knot.f
            same = all(
                x - g * reach == y - p * reach for x, g, y, p in zip(other.x, other.g, knot.x, knot.g, strict=True)
            )
            if not same and not above:
                return False
        return True


def inner(u: Coordinates, v: Coordinates) -> fmpq:
    return sum((a * b for a, b in zip(u, v, strict=True)), fmpq(0))
