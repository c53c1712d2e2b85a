"""What a search found."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from boundkit.files import JSON
from boundkit.notation.printing import blocks
from boundkit.search.space.families import Family
from boundkit.statements.theorem import Theorem
from boundkit.witnesses.witness import Witness

_FEWEST = 50  # instances, for a claim to have survived anything


@dataclass(frozen=True)
class Search:
    """The outcome of `falsify`. "survived" is evidence, never a proof."""

    theorem: Theorem
    witness: Witness | None  # the simplest violation
    largest: Witness | None  # where the largest ratio was confirmed, whether or not it is a violation
    _scored: Counter[Family] = field(repr=False)
    seconds: float  # without compiling
    seed: int
    interrupted: bool
    unconfirmed: Witness | None = None  # where the claim seems to fail, though no check could confirm that
    trouble: str = ""  # from outside, if that ended the search
    compiling: float = 0.0  # seconds
    _largest_size: int = field(default=1, repr=False)

    @property
    def verdict(self) -> Literal["refuted", "survived", "inconclusive"]:
        return "refuted" if self.witness else "inconclusive" if self.reason else "survived"

    @property
    def reason(self) -> str:
        """Why it is inconclusive, if it is."""
        if self.witness:
            return ""
        if self.unconfirmed:
            return self.unconfirmed.result.reason or "No exact check is within reach."
        if self.interrupted or self.trouble:
            return self.trouble or "The search was interrupted."
        return "Too few instances were tried: give the search more time." if self.candidates < _FEWEST else ""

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
            f"(losses: {', '.join(kinds)}), with up to {dimension} dimensions and sizes up to {self._largest_size:,}"
        )

    def to_json(self) -> dict[str, JSON]:
        names = "verdict", "reason", "searched", "candidates", "seconds", "compiling", "seed", "interrupted"
        content = {"theorem": self.theorem.id, **{name: getattr(self, name) for name in names}}
        for name, place in (("witness", self.witness), ("largest", self.largest), ("unconfirmed", self.unconfirmed)):
            content |= {name: place and place.to_json(), f"{name}_result": place and place.result.to_json()}
        return {**content, "ratio": self.largest and content["largest_result"]["ratio"]}

    def __str__(self) -> str:
        head = f"{self.theorem.id}: {self.verdict} after {self.seconds:.0f} s"
        head += f", and {self.compiling:.0f} s of compiling" * (self.compiling >= 0.5)
        head += " (interrupted)" * self.interrupted
        ratio = "" if self.ratio is None else f", ratio {self.ratio:.6g}"
        if self.witness is None and self.unconfirmed:
            shown = {"Unconfirmed violation": self.unconfirmed}
        elif self.witness is None:
            shown = {f"Nearest to a violation{ratio}": self.largest} if self.largest else {}
        elif self.largest is None or self.largest is self.witness:
            shown = {f"Violation{ratio}": self.witness}
        else:
            shown = {"Simplest violation": self.witness, f"Largest violation{ratio}": self.largest}
        places = (f"{heading}:\n\n{blocks.text(each.blocks())}" for heading, each in shown.items())
        caveat = "That is evidence, not a proof." if self.verdict == "survived" else self.reason
        return "\n\n".join([head, *places, f"Searched {self.searched}. {caveat}".strip()])
