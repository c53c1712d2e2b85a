"""A witness whose losses are tables."""

from __future__ import annotations

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property

from boundkit.arithmetic.exact import precision, to_float
from boundkit.checking.exactly import exact_side
from boundkit.checking.result import Result, Verdict
from boundkit.errors import ConditionError, InputError
from boundkit.files import JSON
from boundkit.notation.parsing import plain
from boundkit.notation.printing.blocks import Block
from boundkit.trusted.refusals import OutOfReach
from boundkit.trusted.sized.claim import Scene
from boundkit.trusted.values import read_at
from boundkit.witnesses.pointwise.replaying import Replayed, replayed
from boundkit.witnesses.pointwise.tables import Tables
from boundkit.witnesses.pointwise.wording import counterexample
from boundkit.witnesses.witness import Witness


@dataclass(frozen=True, eq=False)
class PointwiseWitness(Witness):
    problem: Tables  # type: ignore[assignment]

    def __post_init__(self) -> None:
        count = len(self.problem.losses)
        if not all(type(row) is int and 0 <= row < count for row in (*(self.sample or ()), *(self.ghost or ()))):
            raise InputError(f"A sample is a list of example numbers from 0 to {count - 1}.")

    @cached_property
    def exactly(self) -> Replayed:
        """Both sides as exact numbers. Raises `ConditionError` or `OutOfReach` if there are none."""
        given = None if self.sample is None else Scene(self.sample, self.ghost or self.sample)
        return replayed(self.theorem, read_at(self.theorem, self.at), self.problem, given)

    def __getstate__(self) -> dict[str, object]:
        """Balls cannot be pickled, so a copy replays anew."""
        return {name: each for name, each in vars(self).items() if name != "exactly"}

    def replay(self, workers: int | None = None, executor: Executor | None = None) -> Result:
        at = {name: plain(value) for name, value in read_at(self.theorem, self.at).items()}
        result = Result(self.theorem.id, str(self.problem), "holds", at=at, sample=self.sample, ghost=self.ghost)
        try:
            found = self.exactly
        except ConditionError as error:
            return replace(result, verdict="inapplicable", reason=str(error))
        except OutOfReach as error:
            return replace(result, verdict="inconclusive", reason=str(error))
        with precision():
            lhs, rhs = exact_side(found.lhs), exact_side(found.rhs)
            ratio = to_float(found.lhs / found.rhs) if found.rhs > 0 else None
        verdict: Verdict = "violated" if found.violated else "holds"
        return replace(result, verdict=verdict, lhs=lhs, rhs=rhs, ratio=ratio, exact=True, engine="enumeration")

    def _setup(self) -> tuple[int, dict[str, JSON]]:
        return 3, {"tables": self.problem.to_json()}

    def blocks(self) -> list[Block]:
        found = None if self.result.engine is None else self.exactly
        return counterexample(self.theorem, self.problem, self.result, found)
