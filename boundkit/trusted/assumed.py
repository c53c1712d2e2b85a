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
    *(own.Nonnegative, own.Convex, own.Smooth, own.StronglyConvex, own.Lipschitz, own.LipschitzL1),
    *(own.CoordinateSmooth, own.CoordinateStronglyConvex, own.CoordinateLipschitz, own.Bounded, own.CoordinateBounded),
)


@dataclass(frozen=True)
class Assumed:
    known: tuple[Assumption, ...]
    set_aside: tuple[Assumption, ...]

    @classmethod
    def by(cls, theorem: Theorem) -> Assumed:
        known = tuple(each for each in theorem.assumes if type(each) in _KNOWN)
        return cls(known, tuple(each for each in theorem.assumes if type(each) not in _KNOWN))

    def of_type(self, kind: type[Assumption], of: str | None = None) -> list[Assumption]:
        """Those of exactly this type; with `of`, only those about each "example", or only those about the "risk"."""
        return [each for each in self.known if type(each) is kind and of in (None, _subject(each))]

    def constants(self, kind: type[Constant], of: str | None = None) -> list[Parameter]:
        return [each.symbol for each in self.of_type(kind, of) if isinstance(each, Constant)]


def _subject(assumption: Assumption) -> str:
    return "risk" if getattr(assumption, "of", None) == "risk" else "example"
