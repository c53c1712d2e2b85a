"""What an audit learnt of one statement."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from boundkit.checking.result import Result
from boundkit.proving.proof import Proof
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem
from boundkit.witnesses.witness import Witness

Status = Literal["refuted", "no counterexample found", "display only"]
Verdict = Literal["proved", "refuted", "open"]


@dataclass(frozen=True)
class Finding:
    """What an audit learnt of one statement."""

    theorem: Theorem
    check: Result | None = None  # on data
    stand_in: bool = False  # no real problem met the assumptions, so the check is on a small one
    witness: Witness | None = None
    replay: Result | None = None
    proof: Proof | None = None  # what a stored certificate shows, verified afresh, or what settling found
    trouble: str = ""  # why it could not be examined: its definition raised, or it crashed or hung
    notes: tuple[str, ...] = ()  # such as a stored file that does not fit

    @property
    def status(self) -> Status:
        if self.theorem.claim is None and not self.trouble:
            return "display only"
        refuted = any(each is not None and each.verdict == "violated" for each in (self.check, self.replay))
        return "refuted" if refuted else "no counterexample found"

    @property
    def verdict(self) -> Verdict:
        if self.status == "refuted":
            return "refuted"
        return "proved" if self.proof is not None and self.proof.verdict == "proved" else "open"

    @property
    def repair(self) -> str | None:
        found = catalogue.repair_of(self.theorem)
        return None if found is None else found.id

    @property
    def expected(self) -> bool:
        """Whether it came out as its `witness` and `proof` say. A statement that could not be checked did not."""
        if self.trouble or (self.theorem.proof is not None and self.verdict != "proved"):
            return False
        if self.theorem.witness is not None:
            return self.replay is not None and self.replay.verdict == "violated"
        return self.status != "refuted" and (self.check is None or self.check.verdict == "holds")
