"""What a search found."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from boundkit.files import JSON
from boundkit.search.space.candidates import LARGEST_SIZE
from boundkit.search.space.families import Family
from boundkit.statements.theorem import Theorem
from boundkit.witnesses.witness import Witness


@dataclass(frozen=True)
class Search:
    """The outcome of `falsify`. "survived" is evidence, never a proof."""

    theorem: Theorem
    witness: Witness | None  # the simplest violation
    largest: Witness | None  # where the largest ratio was confirmed, whether or not it is a violation
    _scored: Counter[Family] = field(repr=False)
    seconds: float
    seed: int
    interrupted: bool
    unconfirmed: Witness | None = None  # where the claim seems to fail, though no check could confirm that

    @property
    def verdict(self) -> Literal["refuted", "survived", "inconclusive"]:
        return "refuted" if self.witness else "inconclusive" if self.unconfirmed else "survived"

    @property
    def ratio(self) -> float | None:
        """The largest confirmed lhs/rhs. None if there is none, as where the right side is not positive."""
        return None if self.largest is None else self.largest.result.ratio

    @property
    def candidates(self) -> int:
        """How many instances that met the assumptions and the conditions were tried."""
        return self._scored.total()

    @property
    def searched(self) -> str:
        if not self._scored:
            return "nothing"
        kinds = sorted({str(each.shapes[0]) for each in self._scored})
        dimension = max(64 if each.symmetric else each.d for each in self._scored)
        return (
            f"{self.candidates:,} instances from {len(self._scored):,} families of problems "
            f"(losses: {', '.join(kinds)}), drawn with up to {dimension} dimensions and sizes up to {LARGEST_SIZE:,}"
        )

    def to_json(self) -> dict[str, JSON]:
        names = "verdict", "searched", "candidates", "seconds", "seed", "interrupted"
        content = {"theorem": self.theorem.id, **{name: getattr(self, name) for name in names}}
        for name, place in (("witness", self.witness), ("largest", self.largest), ("unconfirmed", self.unconfirmed)):
            content |= {name: place and place.to_json(), f"{name}_result": place and place.result.to_json()}
        return {**content, "ratio": self.largest and content["largest_result"]["ratio"]}

    def __str__(self) -> str:
        head = f"{self.theorem.id}: {self.verdict} after {self.seconds:.0f} s" + " (interrupted)" * self.interrupted
        ratio = "" if self.ratio is None else f", ratio {self.ratio:.6g}"
        if self.unconfirmed:
            why = self.unconfirmed.result.reason or "It rests on one run in floats, and no exact check is within reach."
            return "\n\n".join([head, f"Unconfirmed violation: {self.unconfirmed} {why}", f"Searched {self.searched}."])
        if self.witness is None:
            nearest = [f"Nearest to a violation{ratio}: {self.largest}"] if self.largest else []
            return "\n\n".join([head, *nearest, f"Searched {self.searched}. That is evidence, not a proof."])
        places = [f"Simplest violation: {self.witness}", f"Largest violation{ratio}: {self.largest}"]
        if self.largest is self.witness:
            places = [f"Violation{ratio}: {self.witness}"]
        return "\n\n".join([head, *places, f"Searched {self.searched}."])
