"""The exact steps of a program."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
from flint import fmpq

from boundkit.arithmetic.arrays import ExactArray
from boundkit.arithmetic.exact import Exact
from boundkit.binding.instance import Instance
from boundkit.binding.procedure import Traced
from boundkit.engines.exact.arithmetic import Entry, ExactInterpreter, is_lost
from boundkit.engines.exact.steps import Choice, Lane, Options, Positions, Step, batches, coin, kind_of, uniform
from boundkit.errors import ConditionError, StepError
from boundkit.methods.program import Places

Clock = tuple[dict[int, Entry], str]  # the numbers of one step that are known before the run, and their fault


class TracedStepper:
    """Below the program's state come n more rows for each reshuffled draw. They mark the positions that are used up."""

    def __init__(self, instance: Instance, procedure: Traced, evaluate: Exact) -> None:
        self._procedure, self._program, self._evaluate = procedure, procedure.program, evaluate
        self._name, self._n, self._d = type(instance.algorithm).__name__, instance.n, instance.problem.d
        operations, n = self._program.operations, self._n
        shuffles = [at for at in self._program.draws if operations[at].name == "reshuffled"]
        self._used = {at: procedure.rows + count * n for count, at in enumerate(shuffles)}
        self.rows = procedure.rows + len(shuffles) * n
        self._places: dict[str, int | slice | tuple[int, int]] = {}
        for name, kind in self._program.kinds.items():
            row = procedure.layout.row(name, n)
            self._places[name] = slice(row, row + n) if kind == "table" else row if kind == "vector" else (row, 0)
        self._step_clock = (
            *procedure.analysis.step_inputs,
            *(each for at in self._program.draws for each in operations[at].operands),
        )
        self._no_sample = Lane(instance.problem.exact_data, n, [], [], None)  # the clock looks at none
        self._clocks: dict[tuple[Places, int], Clock] = {}

    def start(self, lane: Lane, state: ExactArray) -> None:
        self._run(self._program.start, 0, self._clock(self._procedure.analysis.start_inputs, 0), lane, state)

    def step(self, time: int, positions: Positions) -> Step:
        known, _ = clock = self._clock(self._step_clock, time)
        options = [self._options(at, known, time, positions) for at in self._program.draws]
        kind = kind_of([known[at] for at in self._procedure.analysis.step_inputs], options)
        return Step(options, partial(self._take, time, clock), kind)

    def _clock(self, roots: Places, time: int) -> Clock:
        def given(name: str, label: str) -> Entry:
            if name == "field":
                return self._evaluate.at({"j": time + 1}, self._procedure.fields[label])
            return fmpq({"n": self._n, "d": self._d, "j": time + 1}[name])

        if (roots, time) not in self._clocks:
            interpreter, known = ExactInterpreter(self._program, given, self._d, self._no_sample), dict[int, Entry]()
            self._compute(interpreter, roots, known, time)
            self._clocks[roots, time] = known, interpreter.fault
        return self._clocks[roots, time]

    def _options(self, at: int, known: dict[int, Entry], time: int, positions: Positions) -> Options:
        name, _, operands, _ = self._program.operations[at]
        if name == "coin":
            return coin(known[operands[0]])
        if name == "batch":
            if not isinstance(size := known[operands[0]], fmpq) or size.q != 1 or size < 1:
                raise ConditionError(
                    f"In {self._name}, a batch's size is a whole number from 1, and here it is {size}."
                )
            return batches(positions, int(size.p))
        if name == "draw":
            return Options(len(positions), positions)
        return uniform(self._d if name == "coordinate" else self._n - time % self._n)

    def _take(self, time: int, clock: Clock, lane: Lane, state: ExactArray, choices: Sequence[Choice]) -> None:
        known = dict(clock[0])
        for at, choice in zip(self._program.draws, choices, strict=True):
            if at in self._used:
                used = state[self._used[at] : self._used[at] + self._n, 0]
                choice = int(np.flatnonzero(used == 0)[choice])
                used[choice] = fmpq(1)
                used *= (time + 1) % self._n > 0
            known[at] = fmpq(choice) if self._program.operations[at].kind == "number" else choice
        self._run(self._program.advance, time, (known, clock[1]), lane, state)

    def _run(self, roots: Places, time: int, clock: Clock, lane: Lane, state: ExactArray) -> None:
        before = state.copy()
        interpreter = ExactInterpreter(
            self._program, lambda name, label: before[self._places[label] if name == "state" else 0], self._d, lane
        )
        interpreter.fault = clock[1]
        values = self._compute(interpreter, roots, dict(clock[0]), time)
        for place, value in zip(self._places.values(), values, strict=True):
            state[place] = value
        if interpreter.fault and any(map(is_lost, state.flat)):
            raise self._failure(interpreter.fault, time)

    def _compute(self, interpreter: ExactInterpreter, roots: Places, known: dict[int, Entry], time: int) -> list[Entry]:
        try:
            return interpreter.values(roots, known)
        except StepError as error:
            raise self._failure(str(error), time) from None

    def _failure(self, fault: str, time: int) -> StepError:
        return StepError(f"{self._name} {fault} in step {time + 1}. Guard against that with bk.where.")
