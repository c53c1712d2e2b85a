"""The classes of functions, and the inequalities that each member of a class meets.

Each rule gives a number that is not negative. `a` and `b` are two entries of one function: a point x, a gradient or
subgradient g there, and the value f.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple, TypeAlias

from flint import fmpq

from boundkit.arithmetic.exact import Number, larger, smaller, to_float
from boundkit.errors import ConditionError
from boundkit.statements import assumptions as own
from boundkit.statements.assumptions import Constant
from boundkit.trusted.assumed import Assumed
from boundkit.trusted.sized.forms import Form, Vector, as_form, dot, square
from boundkit.trusted.sized.setting import Setting, Unspecified


class Entry(NamedTuple):
    x: Vector
    g: Vector
    f: Form


Rule: TypeAlias = Callable[[Entry, Entry], Form]


@dataclass(frozen=True)
class FunctionClass:
    """None stands for no bound."""

    mu: Number | None = None  # the least curvature: 0 if it is convex
    alpha: Number | None = None  # the largest
    nonnegative: bool = False
    quadratic: bool = False
    lipschitz: Number | None = None
    coordinate_mu: Number | None = None
    coordinate_alpha: Number | None = None
    coordinate_lipschitz: Number | None = None

    @classmethod
    def of(cls, setting: Setting, subject: str | None) -> FunctionClass:
        """From the assumptions about each "example", or from all: a mean of losses is in every class that they are."""
        assumed = Assumed.by(setting.theorem)

        def constants(*kinds: type[Constant]) -> list[Number]:
            return [each for kind in kinds for each in known_constants(setting, kind, subject)]

        alpha = _extreme(smaller, constants(own.Smooth))
        floors = constants(own.StronglyConvex) + [fmpq(0)] * len(assumed.of_type(own.Convex, subject))
        mu = _extreme(larger, floors + ([] if alpha is None else [-alpha]))
        if alpha is not None and mu is not None and not mu <= alpha:
            raise ConditionError(
                f"No loss has a curvature of at least {to_float(mu):g} and at most {to_float(alpha):g}."
            )
        return cls(
            mu,
            alpha,
            nonnegative=bool(assumed.of_type(own.Nonnegative, subject)),
            quadratic=bool(assumed.of_type(own.Quadratic, subject)),
            lipschitz=_extreme(smaller, constants(own.Lipschitz, own.LipschitzL1)),  # as ‖g‖₂ ≤ ‖g‖₁
            coordinate_mu=_extreme(larger, constants(own.CoordinateStronglyConvex)),
            coordinate_alpha=_extreme(smaller, [each for each in constants(own.CoordinateSmooth) if each > 0]),
            coordinate_lipschitz=_extreme(smaller, constants(own.CoordinateLipschitz)),
        )

    @property
    def convex(self) -> bool:
        return self.mu is not None and bool(self.mu >= 0)

    @property
    def strongly_convex(self) -> bool:
        return self.mu is not None and bool(self.mu > 0)

    def pair_rules(self, coordinates: int) -> Iterator[tuple[str, Rule]]:
        """The inequalities between any two entries. `coordinates` is d, or 0 if they play no part."""
        mu, alpha = self.mu, self.alpha
        if mu is not None and alpha is not None and alpha > mu:
            yield "interpolation", partial(interpolation, mu, alpha)
        elif mu is not None:
            yield "convexity", partial(convexity, mu)
        if mu is not None and alpha == mu:
            yield "constant curvature", lambda a, b: square(a.g - b.g - (a.x - b.x) * mu) * -1
        if self.quadratic:
            yield "trapezoid", lambda a, b: a.f - b.f - dot(a.g + b.g, a.x - b.x) * fmpq(1, 2)
        if self.convex and self.coordinate_alpha is not None:
            for c in range(coordinates):
                yield f"cocoercivity along {c + 1}", partial(coordinate_cocoercivity, self.coordinate_alpha, c)

    def line_rules(self) -> Iterator[tuple[str, Rule]]:
        """The inequalities between two entries whose points differ in one coordinate alone."""
        if (alpha := self.coordinate_alpha) is not None:
            yield "smoothness", lambda a, b: convexity(alpha, a, b) * -1
        if self.coordinate_mu is not None:
            yield "strong convexity", partial(convexity, self.coordinate_mu)

    def above(self, floor: Form, a: Entry, coordinates: int) -> Iterator[tuple[str, Form]]:
        """For a function that is nowhere below `floor`: nor is it after a gradient step from a."""
        descent = square(a.g) * (1 / (2 * self.alpha)) if self.alpha is not None and self.alpha > 0 else 0
        yield "", a.f - floor - descent
        if self.coordinate_alpha is not None:
            for c in range(coordinates):
                yield f" along {c + 1}", a.f - floor - square(a.g.along(c)) * (1 / (2 * self.coordinate_alpha))

    def slopes(self, a: Entry, coordinates: int) -> Iterator[tuple[str, Form]]:
        """The bounds on the gradient."""
        if self.lipschitz is not None:
            yield "", as_form(self.lipschitz * self.lipschitz) - square(a.g)
        if (bound := self.coordinate_lipschitz) is not None:
            for c in range(coordinates):
                yield f" along {c + 1}", as_form(bound * bound) - square(a.g.along(c))


def convexity(mu: Number, a: Entry, b: Entry) -> Form:
    """f_a − f_b − ⟨g_b, x_a − x_b⟩ − (μ/2)‖x_a − x_b‖²."""
    step = a.x - b.x
    return a.f - b.f - dot(b.g + step * (mu / 2), step)


def interpolation(mu: Number, alpha: Number, a: Entry, b: Entry) -> Form:
    """The same, less ‖g_a − g_b − μ(x_a − x_b)‖²/(2(α − μ)): the cocoercivity of the convex f − μ‖x‖²/2."""
    change = a.g - b.g if mu == 0 else a.g - b.g - (a.x - b.x) * mu
    return convexity(mu, a, b) - square(change) * (1 / (2 * (alpha - mu)))


def coordinate_cocoercivity(alpha: Number, c: int, a: Entry, b: Entry) -> Form:
    """f − ⟨g_b, ·⟩ is least at x_b, and a step from x_a along c lowers it by (g_a − g_b)_c²/(2α)."""
    return convexity(fmpq(0), a, b) - square((a.g - b.g).along(c)) * (1 / (2 * alpha))


def known_constants(setting: Setting, kind: type[Constant], subject: str | None = None) -> list[Number]:
    """An assumption whose constant has no value is set aside, so that a proof covers every value."""
    found = []
    for symbol in Assumed.by(setting.theorem).constants(kind, subject):
        with suppress(Unspecified):
            found.append(setting.number(symbol))
    return found


def _extreme(pick: Callable[[Number, Number], Number], numbers: list[Number]) -> Number | None:
    return reduce(pick, numbers) if numbers else None
