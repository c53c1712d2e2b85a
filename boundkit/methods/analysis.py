"""What a program's operations say about its runs."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from boundkit.methods.program import ELEMENTWISE, Places, Program, reached

# What of the sample can change the law of a run. The less, the further the exact engines reach.
#   "order": everything.  "positions": not the order.  "rows": a drawn position matters only through its row.
#   "counts": only how often each row occurs, for no position is drawn.
Sees = Literal["order", "positions", "rows", "counts"]

_KNOWN_AHEAD = ELEMENTWISE | {"constant", "field", "n", "d", "j", "cond"}


@dataclass(frozen=True)
class Analysis:
    program: Program

    @cached_property
    def sees(self) -> Sees:
        operations = self.program.operations
        names = {each.name for each in operations}
        numbered = {operations[each.operands[0]].kind for each in operations if each.name == "as_number"}
        if "as_position" in names or "position" in numbered:
            return "order"
        if names & {"table", "reshuffled"}:
            return "positions"
        return "rows" if names & {"draw", "batch"} else "counts"

    @cached_property
    def clock(self) -> frozenset[int]:
        """The numbers that are known before the run: formulas in the fields, n, d and j."""
        found: set[int] = set()
        for at, (name, kind, operands, _) in enumerate(self.program.operations):
            if name in _KNOWN_AHEAD and kind == "number" and found.issuperset(operands):
                found.add(at)
        return frozenset(found)

    @cached_property
    def start_inputs(self) -> Places:
        """The numbers of the clock that the start reads, other than constants."""
        return self._inputs(self.program.start)

    @cached_property
    def step_inputs(self) -> Places:
        """The same for a step. Two steps that agree in these are the same map, given what they draw."""
        return self._inputs(self.program.advance)

    @cached_property
    def jumps(self) -> bool:
        """Whether a small change in the state may change the next state by much."""
        names = (each.name for at, each in enumerate(self.program.operations) if at not in self.clock)
        return not {"less", "at_most", "equal", "floor", "mod"}.isdisjoint(names)

    @cached_property
    def passes(self) -> int:
        """How often every step goes through the whole sample."""
        always = (self.program.operations[at] for at in self.program.needed(self.program.advance))
        return sum(
            name in ("partial", "table") or (name in ("grad", "value") and len(of) == 1) for name, _, of, _ in always
        )

    def _inputs(self, roots: Places) -> Places:
        operations = self.program.operations
        readers = [at for at in reached(operations, roots) if at not in self.clock and operations[at].name != "coin"]
        read = self.clock & set(roots).union(*(operations[at].operands for at in readers))
        return tuple(sorted(at for at in read if operations[at].name != "constant"))


analysis_of = lru_cache(maxsize=256)(Analysis)
