"""One step of a method's program on symbolic vectors, for any n and d, alone or beside a neighbour."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import sympy as sp
from flint import fmpq

from boundkit.methods.interpreting import Interpreter
from boundkit.methods.program import Operation
from boundkit.notation.parameters import j, n
from boundkit.trusted.general.functions import power, root
from boundkit.trusted.general.losses import START, Losses
from boundkit.trusted.general.ratios import ONE, RING, ZERO, Ratio
from boundkit.trusted.general.scope import Scope
from boundkit.trusted.general.terms import OWN, Atom, Draw, Linear, Place, along
from boundkit.trusted.refusals import OutOfReach, Unproved


@dataclass(frozen=True)
class Table:
    """Its rows before the step, and the one row that the step replaced."""

    row: Callable[[Place], Linear]
    replaced: tuple[Place, Linear] | None = None


@dataclass(frozen=True)
class Refused:
    """What an operation gives if there is no rule for it. That matters only if the proof looks at it."""

    reason: OutOfReach | Unproved


T = TypeVar("T")
Held: TypeAlias = "Ratio | Linear | Table | Place | Refused"
State: TypeAlias = "Mapping[str, Held]"
# Picks one of the outcomes of a random choice, given their chances. Both runs get the same answer for the same key.
Choose: TypeAlias = "Callable[[Hashable, Sequence[Ratio]], int]"


class Fork(Exception):
    """A choice has not been made yet: go on once for each outcome."""

    def __init__(self, key: Hashable, chances: Sequence[Ratio]) -> None:
        self.key, self.chances = key, chances


class Step(Interpreter[Held]):
    """Step number `clock`, on S or with `twin` on S^(i). `offset` keeps its draws apart from those of other steps."""

    def __init__(self, scope: Scope, losses: Losses, twin: bool, clock: Ratio, offset: int, choose: Choose) -> None:
        super().__init__(scope.setting.program)
        self.scope, self.losses, self.twin, self.offset, self.choose = scope, losses, twin, offset, choose
        self.clock, self.queried = clock, list[Linear]()
        self._state: State = {}

    def start(self) -> State:
        return dict(zip(self.program.names, self.values(self.program.start, {}), strict=True))

    def advance(self, state: State) -> State:
        self._state = state
        return dict(zip(self.program.names, self.values(self.program.advance, {}), strict=True))

    def is_true(self, condition: Held) -> bool:
        return not self._compare("equal", usable(condition, Ratio))

    def table(self, row_at: Callable[[Held], Held]) -> Held:
        return Table(lambda place: usable(row_at(place), Linear))

    def apply(self, operation: Operation, operands: Sequence[Held]) -> Held:
        try:
            if operation.name == "where":
                return operands[1 if self.is_true(operands[0]) else 2]
            refused = (each for each in operands if isinstance(each, Refused))
            return next(refused, None) or self._apply(operation, operands)
        except (OutOfReach, Unproved) as reason:
            return Refused(reason)

    def _apply(self, operation: Operation, operands: Sequence[Held]) -> Held:
        scope = self.scope
        match operation.name, operands:
            case "constant", []:
                return Ratio(fmpq(operation.label))
            case "field" | "j", [] if not self.clock and self._varies(operation):
                raise OutOfReach("A general proof has no rule for a start that reads a number which varies by step.")
            case "field", []:
                return scope.with_indices({j: self.clock}).number(self._field(operation))
            case "n" | "d", []:
                return scope.with_indices({}).number(scope.setting.parameters[operation.name])
            case "j", []:
                return self.clock
            case "start", []:
                return START
            case "state", []:
                return self._state[operation.label]
            case "draw" | "batch" | "coordinate" | "coin", _:
                return self._draw(operation, operands)
            case "add" | "sub", [Linear() as a, Linear() as b]:
                return a + b if operation.name == "add" else a - b
            case ("mul", [Linear() as a, Ratio() as c]) | ("mul", [Ratio() as c, Linear() as a]):
                return a * c
            case "div", [Linear() as a, Ratio() as c]:
                return a * self._quotient(ONE, c)
            case "neg", [Linear() | Ratio() as signed]:
                return signed * -1
            case "fill", [Ratio() as c] if not c:
                return Linear()
            case "grad", [Linear() as a]:
                return self.losses.mean_gradient(self._query(a), self.twin)
            case "grad", [Linear() as a, Draw() | str() as place]:
                return self.losses.gradient(self.losses.example(place, self.twin), self._query(a))
            case "partial", [Linear() as a, Draw() as coordinate]:
                return along(self.losses.mean_gradient(self._query(a), self.twin), coordinate)
            case "prox", [Linear() as a, Ratio() as c]:
                return self._query(self.losses.prox(a, c, scope))
            case "row", [Table() as table, Draw(kind="example") | str() as place]:
                return row(table, place)
            case "set", [Table(replaced=None) as table, Draw(kind="example") | str() as place, Linear() as a]:
                return Table(table.row, (place, a))
        numbers = [each for each in operands if isinstance(each, Ratio)]
        found = self._arithmetic(operation.name, numbers) if len(numbers) == len(operands) else None
        if found is None:
            raise OutOfReach(
                f"The method uses the operation {operation.name!r} in a way that a general proof has no rule for. "
                "A step must be linear in its vectors, with coefficients that are known before the run."
            )
        return found

    def _field(self, operation: Operation) -> sp.Expr:
        return self.scope.setting.fields[operation.label]

    def _varies(self, operation: Operation) -> bool:
        return operation.name == "j" or bool(self._field(operation).has(j, *self.scope.setting.sequences))

    def _query(self, point: Linear) -> Linear:
        self.queried.append(point)
        return point

    def _draw(self, operation: Operation, operands: Sequence[Held]) -> Held:
        name, alike = operation.name, [self.program.operations[at] for at in self.program.draws]
        alike = [each for each in alike if each.name == name]
        number = self.offset * len(alike) + alike.index(operation)
        if name == "coin":
            chance = usable(operands[0], Ratio)
            self._require_chance(chance)
            return (ONE, ZERO)[self.choose((name, number), (chance, 1 - chance))]
        if name == "coordinate":
            return Draw(name, number)
        if name == "batch":
            if self.losses.coupled:
                raise OutOfReach("A general proof has no rule for a batch beside a neighbour.")
            self.scope.require(usable(operands[0], Ratio), "the size of a batch", strict=True)
            return Draw(name, number, usable(operands[0], Ratio))
        own = ONE / self.scope.with_indices({}).number(n)
        return OWN if self.losses.coupled and self.choose((name, number), (1 - own, own)) else Draw("example", number)

    def _require_chance(self, chance: Ratio) -> None:
        self.scope.require(chance, "a coin's chance")
        self.scope.require(1 - chance, "one less a coin's chance")

    def _quotient(self, a: Ratio, b: Ratio) -> Ratio:
        return self.scope.region.quotient(a, b)

    def _arithmetic(self, name: str, numbers: list[Ratio]) -> Ratio | None:
        match name, numbers:
            case "add", [a, b]:
                return a + b
            case "sub", [a, b]:
                return a - b
            case "mul", [a, b]:
                return a * b
            case "div", [a, b]:
                return self._quotient(a, b)
            case "pow", [a, b]:
                return power(self.scope.region, a, b, self.scope.region.symbols.is_whole(b))
            case "sqrt", [a]:
                self.scope.require(a, "a radicand in the method")
                return root(self.scope.region, a)
            case "mod", [a, b]:
                return self._remainder(a, b)
            case "less" | "at_most" | "equal", [a, b]:
                return ONE if self._compare(name, b - a) else ZERO
        return None

    def _compare(self, name: str, gap: Ratio) -> bool:
        """Whether 0 is less than, at most, or equal to the gap."""
        holds = self.scope.holds
        if name == "equal" and (not gap or holds(gap, True) or holds(-gap, True)):
            return not gap
        if name != "equal" and (holds(gap, name == "less") or holds(-gap, name != "less")):
            return holds(gap, name == "less")
        raise Unproved("the method makes a comparison that does not go the same way at every step of the lemma")

    def _remainder(self, a: Ratio, b: Ratio) -> Ratio:
        is_whole = self.scope.region.symbols.is_whole
        if b and is_whole(a) and is_whole(b):
            times = Ratio(RING.from_dict({powers: each for powers, each in (a.top // b.top).terms() if each.q == 1}))
            for rest in (a - (times + more) * b for more in (0, -1, 1, -2)):
                if self.scope.holds(rest) and self.scope.holds(b - rest - 1):
                    return rest
        raise Unproved("the method takes a remainder that has no one formula at every step of the lemma")


class AnyStep(Step):
    """A step of which nothing is known but that it has a value. Each comparison may go either way."""

    def _require_chance(self, chance: Ratio) -> None:
        pass

    def _quotient(self, a: Ratio, b: Ratio) -> Ratio:
        return a / b if b else super()._quotient(a, b)

    def _compare(self, name: str, gap: Ratio) -> bool:
        if gap.variables:
            return bool(self.choose((name, gap), (ONE, ONE)))
        return super()._compare(name, gap)

    def _remainder(self, a: Ratio, b: Ratio) -> Ratio:
        return self.scope.region.symbol(("remainder", a, b), sp.Dummy)[0] if a else a


def usable(held: Held, kind: type[T]) -> T:
    if isinstance(held, Refused):
        raise held.reason
    if not isinstance(held, kind):
        raise OutOfReach("The method branches on a vector, or the proof takes a part of its state for another kind.")
    return held


def row(table: Table, place: Place) -> Linear:
    if table.replaced is None:
        return table.row(place)
    changed, new = table.replaced
    if changed != place and OWN not in (changed, place):
        raise OutOfReach("A general proof cannot read a table's row after another may have replaced it.")
    return new if changed == place else table.row(place)


def unknown_state(scope: Scope, twin: bool, steps: Ratio) -> dict[str, Held]:
    """A state of which nothing is known."""
    state: dict[str, Held] = {}
    for name, kind in scope.setting.program.kinds.items():
        atom = Atom("state", name, steps, "twin" * twin)
        if kind == "number":
            reason = f"The state holds the number {name!r}. A general proof needs it as a formula in j."
            state[name] = Refused(OutOfReach(reason))
        else:
            state[name] = Linear.of(atom) if kind == "vector" else Table(_rows_of(atom))
    return state


def _rows_of(table: Atom) -> Callable[[Place], Linear]:
    return lambda place: Linear.of(table.at(place))
