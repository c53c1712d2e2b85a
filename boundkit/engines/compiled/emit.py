"""Writes a program as the source of one function. Work on vectors is fused into loops, and no step allocates.

Every vector is a row of `state`: a part of the method's state, or a buffer below it. So choosing between two vectors,
or reading a table, only picks a row's number. A table is its first row and the writes that are pending on it, and is
changed in place at the end of the step. What has no value is NaN, and a comparison passes that on.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache
from itertools import count, zip_longest
from typing import NamedTuple

import numpy as np

from boundkit.engines.compiled import oracle
from boundkit.jit.marks import call_at
from boundkit.methods.analysis import analysis_of
from boundkit.methods.layout import Layout
from boundkit.methods.program import ELEMENTWISE, Places
from boundkit.problems.losses.table import HEIGHT, SLOPE

# The names that hold an operation's result: one for a number, a position or a vector's row; a batch's first slot and
# size; a table's first row, and then a position (or −1) and a row for each pending write.
Result = tuple[str, ...]

_FORMULAS = {
    "add": "{0} + {1}",
    "sub": "{0} - {1}",
    "mul": "{0} * {1}",
    "div": "{0} / {1} + ({1} - {1})",
    "pow": "{0} ** {1}",
    "mod": "{0} % {1}",
    "neg": "-{0}",
    "abs": "abs({0})",
    "sqrt": "sqrt({0})",
    "floor": "floor({0})",
    "less": "({0} < {1}) + ({0} - {1}) * 0.0",
    "at_most": "({0} <= {1}) + ({0} - {1}) * 0.0",
    "equal": "({0} == {1}) + ({0} - {1}) * 0.0",
    "where": "({1} if {0} != 0 else {2}) + ({0} - {0})",
    "fill": "{0}",
    "as_number": "float({0})",
    "as_position": "index({0}, n)",
    "as_coordinate": "index({0}, d)",
}
_NAMES = {each.__name__: each for each in (oracle.reshuffled, oracle.index, oracle.spoil, call_at, math.sqrt, np.floor)}
_ARGUMENTS = "data, example, prox, n, time, first, last, state, sample, weights, orders, slots, choices, inputs, losses"


class Emitted(NamedTuple):
    """`function` takes one lane through the steps `first` to `last` of a block, or starts it if the time is −1."""

    function: Callable[..., float]
    buffers: int  # these two lie below the state
    tables: int
    shuffles: int  # permutations that it keeps in `orders`
    takes_prox: bool


@lru_cache(maxsize=256)
def emitted(layout: Layout) -> Emitted:
    writer, namespace = _Writer(layout), dict[str, Callable[..., float]]()
    exec(compile(writer.source(), __file__, "exec"), {"__name__": __name__, **_NAMES}, namespace)
    takes_prox = any(each.name == "prox" for each in layout.program.operations)
    return Emitted(namespace["steps"], writer.buffers, writer.tables, len(writer.shuffles), takes_prox)


class _Writer:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._program, self._analysis = layout, layout.program, analysis_of(layout.program)
        self._operations = self._program.operations
        self.shuffles = [at for at in self._program.draws if self._operations[at].name == "reshuffled"]
        self._lines: list[str] = []
        self._known: dict[int, Result] = {}
        self._homes: dict[int, str] = {}  # the first rows of the tables that are built in their final place
        self._watched: int | None = None  # the gradient that also gives the loss at the iterate
        self._names = (f"v{number}" for number in count())
        self.buffers, self.tables = 1, 0  # the first buffer takes what is thrown away

    def source(self) -> str:
        with self._scope() as start:
            self._start()
        with self._scope() as step:
            self._step()
        body = [
            f"d, ridge, spare = state.shape[1], data[0].ridge, {self._first_row(len(self._layout.tables))}",
            f"tables = spare + {self.buffers}",
            *("if time < 0:", *_indented(start)),
            *("for at in range(first, last):", *_indented(step)),
            "return 0.0",
        ]
        return "\n".join([f"def steps({_ARGUMENTS}):", *_indented(body)])

    def _start(self) -> None:
        outputs = zip(self._program.names, self._program.start, strict=True)
        self._homes = {at: self._home(name) for name, at in outputs if self._operations[at].name == "table"}
        self._known = {at: (self._let(f"inputs[0, {slot}]"),) for slot, at in enumerate(self._analysis.start_inputs)}
        for number in range(len(self.shuffles)):
            self._add(f"for e in range(n): orders[{number} * n + e] = e")
        self._commit(self._program.start)
        self._homes = {}

    def _step(self) -> None:
        inputs, draws = self._analysis.step_inputs, self._program.draws
        self._known = {at: (self._let(f"inputs[at, {slot}]"),) for slot, at in enumerate(inputs)}
        for number, at in enumerate(draws):
            self._known[at] = self._drawn(at, f"slots[{number}]")
        if draws and self._operations[draws[0]].name in ("draw", "batch"):
            self._watch_loss(draws[0])
        self._commit(self._program.advance)

    def _drawn(self, at: int, slot: str) -> Result:
        name, kind, operands, _ = self._operations[at]
        if name == "batch":
            self._compute(operands)
            return slot, self._let(f"round({self._known[operands[0]][0]})")
        if name == "reshuffled":
            order = f"orders, {self.shuffles.index(at)} * n"
            return (self._let(f"reshuffled({order}, (time + at) % n, choices[at], {slot})"),)
        return (self._let(f"choices[at, {slot}]" + " * 1.0" * (kind == "number")),)

    def _watch_loss(self, draw: int) -> None:
        """Lane 0 may be asked for the loss at its iterate on the example that it draws first."""
        self._add("watch = len(losses) > 0")
        for at in self._program.needed(self._program.advance):
            name, _, operands, _ = self._operations[at]
            if name == "grad" and operands[1:] == (draw,) and self._operations[draw].name == "draw":
                point = self._operations[operands[0]]
                if (point.name, point.label) == ("state", self._layout.singles[0]):
                    self._watched = at
                    return
        with self._scope() as lines:
            self._add(f"losses[at] = {self._loss('0', ('choices[at, 0]',))}")
        self._add("if watch:", *_indented(lines))

    # The end of a step

    def _commit(self, roots: Places) -> None:
        """All reads come before all writes."""
        self._add("spoilt = 0.0")
        self._compute(roots)
        numbers, vectors, copies = list[str](), list[tuple[str, int | str]](), list[str]()
        for name, at in zip(self._program.names, roots, strict=True):
            home, kind = self._home(name), self._program.kinds[name]
            if kind == "number":
                numbers.append(f"state[{home}, 0] = {self._known[at][0]}")
            elif kind == "table":
                place, *writes = self._known[at]
                if place != home:  # it may be another table, which must stay as it is until all is read
                    source, place = place, self._let(f"{home} if {place} == {home} else {self._spare_table()}")
                    self._add(*_table_copy(source, place, home))
                    copies += _table_copy(place, home, home)
                for position, row in zip(writes[::2], writes[1::2], strict=True):
                    vectors.append((self._let(f"{place} + {position} if {position} >= 0 else spare"), row))
            elif self._known.get(at) != (home,):
                vectors.append((home, at))
        self._loop(vectors)
        self._add(*copies, *numbers)
        if any(each.name == "cond" for each in self._operations):
            self._add("if spoilt != 0: spoil(state)")

    def _loop(self, targets: Sequence[tuple[str, int | str]]) -> None:
        """Sets each row to an operation's value, or to another row."""
        with self._scope() as body:
            entries = self._entries([source for _, source in targets if isinstance(source, int)])
            values = [entries[each] if isinstance(each, int) else self._let(f"state[{each}, c]") for _, each in targets]
            self._add(*(f"state[{row}, c] = {value}" for (row, _), value in zip(targets, values, strict=True)))
        self._add(*(["for c in range(d):", *_indented(body)] if targets else []))

    def _entries(self, vectors: list[int]) -> dict[int, str]:
        """Writes out coordinate c of these vectors, and of those that they are made from."""
        wanted, names = set(vectors), dict[int, str]()
        for at in range(max(vectors, default=-1), -1, -1):
            if at in wanted and at not in self._known:
                wanted.update(self._operations[at].operands)
        for at in sorted(wanted):
            name, kind, operands, _ = self._operations[at]
            if at not in self._known:
                names[at] = self._let(_FORMULAS[name].format(*(names[each] for each in operands)))
            else:
                names[at] = self._let(f"state[{self._known[at][0]}, c]") if kind == "vector" else self._known[at][0]
        return names

    def _stored(self, at: int) -> Result:
        """The operation's result. A vector that is only a formula so far gets a buffer."""
        if at not in self._known:
            self._loop([(row := self._buffer(), at)])
            self._known[at] = (row,)
        return self._known[at]

    # Operations

    def _compute(self, roots: Places) -> None:
        """Writes what these need, but for arithmetic on vectors, which waits for the loop that uses it."""
        operations, needed = self._operations, self._needed(roots)
        for at in needed:
            name, kind, operands, _ = operations[at]
            waits = kind == "vector" and (name in ELEMENTWISE or name == "fill")
            if at in self._known or waits or not self._program.rows_of[at] <= self._known.keys():
                continue
            if name == "cond":
                alike = (each for each in needed if each >= at and operations[each].name == "cond")
                same = [each for each in alike if operations[each].operands[0] == operands[0]]
                ready = [each for each in same if self._program.rows_of[each] <= self._known.keys()]
                self._branch([each for each in ready if max(operations[each].operands) < at])
            else:
                self._known[at] = self._result(at)

    def _needed(self, roots: Places) -> list[int]:
        """The clock's numbers come in as inputs."""
        clock, operations = self._analysis.clock, self._operations
        return [at for at in self._program.needed(roots) if at not in clock or operations[at].name == "constant"]

    def _branch(self, conds: list[int]) -> None:
        """One `if` for several operations that have the same condition."""
        test, arms, results = self._known[self._operations[conds[0]].operands[0]][0], [], []
        for side in (1, 2):
            with self._scope() as lines:
                self._compute(roots := tuple(self._operations[at].operands[side] for at in conds))
                results.append([*map(self._stored, roots)])
            arms.append(lines)
        for at, first, second in zip(conds, *results, strict=True):
            pairs = [*zip_longest(first, second, fillvalue="-1")]
            self._known[at] = names = tuple(a if a == b else next(self._names) for a, b in pairs)
            for side, lines in enumerate(arms):
                unset = "spare", "-1"  # a write that is not pending has no position, and any row
                lines += [
                    f"{name} = {unset[place % 2] if pair[side] == '-1' and place else pair[side]}"
                    for place, (name, pair) in enumerate(zip(names, pairs, strict=True))
                    if pair[0] != pair[1]
                ]
        self._add(f"spoilt += {test} - {test}", f"if {test} != 0:", *_indented(arms[0]), "else:", *_indented(arms[1]))

    def _result(self, at: int) -> Result:
        name, kind, operands, label = self._operations[at]
        match name:
            case "constant":
                return (f"({float(Fraction(label))!r})",)
            case "start":
                return ("0",)
            case "state":
                return (self._let(f"state[{self._home(label)}, 0]") if kind == "number" else self._home(label),)
            case "dot":
                total = self._let("0.0")
                with self._scope() as body:
                    entries = self._entries([*operands])
                    self._add(f"{total} += {entries[operands[0]]} * {entries[operands[1]]}")
                self._add("for c in range(d):", *_indented(body))
                return (total,)
            case "table":
                return (self._table(at, *operands),)
        first, *others = map(self._stored, operands)
        match name:
            case "grad":
                return (self._gradient(at, first[0], *others),)
            case "value":
                return (self._loss(first[0], *others),)
            case "partial":
                row = self._gradient(at, first[0])
                self._add(f"for c in range(d): state[{row}, c] = state[{row}, c] if c == {others[0][0]} else 0.0")
                return (row,)
            case "prox":
                self._add(f"call_at(prox, (data, state, {first[0]}, {others[0][0]}, {(row := self._buffer())}))")
                return (row,)
            case "set":
                return *first, others[0][0], others[1][0]
            case "row":
                row = self._let(f"{first[0]} + {(position := others[0][0])}")
                for written, source in zip(first[1::2], first[2::2], strict=True):
                    self._add(f"if {written} == {position}: {row} = {source}")
                return (row,)
        return (self._let(_FORMULAS[name].format(first[0], *(each[0] for each in others))),)

    def _gradient(self, at: int, point: str, drawn: Result = ()) -> str:
        """Its row."""
        row, watched = self._buffer(), at == self._watched
        self._add(f"for c in range(d): state[{row}, c] = ridge * state[{point}, c]")
        loss = self._over_examples(point, drawn, row, f"{SLOPE} + {HEIGHT} * watch" if watched else str(SLOPE))
        if watched:
            with self._scope() as lines:
                self._add(f"losses[at] = {self._with_ridge(loss, point)}")
            self._add("if watch:", *_indented(lines))
        return row

    def _loss(self, point: str, drawn: Result = ()) -> str:
        return self._with_ridge(self._over_examples(point, drawn, "spare", str(HEIGHT)), point)

    def _with_ridge(self, loss: str, point: str) -> str:
        self._add(
            f"for c in range(d if ridge != 0 else 0): {loss} += ridge / 2 * state[{point}, c] * state[{point}, c]"
        )
        return loss

    def _over_examples(self, point: str, drawn: Result, gradient: str, wanted: str) -> str:
        """Calls the oracle on the sample, a batch or one position, and gives the name of the mean loss."""
        if not drawn:
            loop, row, weight = "for z in range(len(weights)):\n    if weights[z] != 0: ", "z", "weights[z]"
        elif len(drawn) == 2:
            loop, row, weight = (
                f"for z in range({drawn[1]}): ",
                f"sample[choices[at, {drawn[0]} + z]]",
                f"1 / {drawn[1]}",
            )
        else:
            loop, row, weight = "", f"sample[{drawn[0]}]", "1.0"
        loss, arguments = self._let("0.0"), f"data, state, {point}, {row}, {weight}, {gradient}, {wanted}"
        self._add(*f"{loop}{loss} += call_at(example, ({arguments}))".splitlines())
        return loss

    def _table(self, at: int, each: int, row: int) -> str:
        first, position = self._homes.get(at) or self._spare_table(), next(self._names)
        with self._scope() as body:
            self._known[each] = (position,)
            self._compute((row,))
            self._loop([(f"{first} + {position}", row)])
        self._add(f"for {position} in range(n):", *_indented(body))
        return first

    # Rows and lines

    def _home(self, name: str) -> str:
        layout = self._layout
        return self._first_row(layout.tables.index(name)) if name in layout.tables else str(layout.row(name, 0))

    def _first_row(self, table: int) -> str:
        return f"({len(self._layout.singles)} + {table} * n)"

    def _buffer(self) -> str:
        self.buffers += 1
        return f"(spare + {self.buffers - 1})"

    def _spare_table(self) -> str:
        self.tables += 1
        return f"(tables + {self.tables - 1} * n)"

    def _let(self, expression: str) -> str:
        self._add(f"{(name := next(self._names))} = {expression}")
        return name

    def _add(self, *lines: str) -> None:
        self._lines += lines

    @contextmanager
    def _scope(self) -> Iterator[list[str]]:
        """Gives the lines of a block. What is computed within it is forgotten after it."""
        outer = self._lines, self._known
        self._lines, self._known = [], dict(self._known)
        yield self._lines
        self._lines, self._known = outer


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"    {line}" for line in lines or ["pass"]]


def _table_copy(source: str, target: str, home: str) -> list[str]:
    """Nothing is copied where the table turns out to be in its own place."""
    rows = f"for e in range(n if {source} != {home} else 0):"
    return [rows, f"    for c in range(d): state[{target} + e, c] = state[{source} + e, c]"]
