"""What the checker understands of a theorem's assumptions.

An assumption counts only if its type is exactly one of boundkit's own, since a subclass may mean anything. The others
are set aside. That widens the class of losses, so a proof stays valid, while a counterexample no longer is one.
"""

from __future__ import annotations

from dataclasses import dataclass

from boundkit.notation.parameters import Parameter
from boundkit.statements import assumptions as own
from boundkit.statements.assumptions import Assumption, Constant
from boundkit.statements.theorem import Theorem

_KNOWN = (
    *(own.Nonnegative, own.Convex, own.Smooth, own.StronglyConvex, own.Quadratic, own.Lipschitz, own.LipschitzL1),
    *(own.CoordinateSmooth, own.CoordinateStronglyConvex, own.CoordinateLipschitz, own.Bounded, own.CoordinateBounded),
    *(own.PolyakLojasiewicz, own.BoundedVariance, own.Interpolating, own.Composite),
)


@dataclass(frozen=True)
class Assumed:
    known: tuple[Assumption, ...]
    set_aside: tuple[Assumption, ...]

    @classmethod
    def by(cls, theorem: Theorem) -> Assumed:
        known = tuple(each for each in theorem.assumes if type(each) in _KNOWN)
        return cls(known, tuple(each for each in theorem.assumes if type(each) not in _KNOWN))

    @property
    def composite(self) -> bool:
        """Whether a problem may have a regulariser. This widens the class, so a subclass counts too."""
        return any(isinstance(each, own.Composite) or each.of == "regulariser" for each in self.known + self.set_aside)

    def of_type(self, kind: type[Assumption], of: str | None = None) -> list[Assumption]:
        """Those of exactly this type; with `of`, only those about that: each "example", say, or the "risk"."""
        return [each for each in self.known if type(each) is kind and of in (None, each.of)]

    def constants(self, kind: type[Constant], of: str | None = None) -> list[Parameter]:
        return [each.symbol for each in self.of_type(kind, of) if isinstance(each, Constant)]
