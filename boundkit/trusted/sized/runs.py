"""Runs a method's program on combinations of vectors, along one outcome of its draws."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import TypeAlias

from flint import arb, fmpq

from boundkit.arithmetic.exact import Number, Undecided, compare, power
from boundkit.errors import ConditionError
from boundkit.methods.interpreting import Interpreter
from boundkit.methods.program import DRAWS, Operation, Program
from boundkit.notation import operators as op
from boundkit.notation.parameters import d, n
from boundkit.trusted.refusals import OutOfReach
from boundkit.trusted.sized.forms import ZERO, Vector
from boundkit.trusted.sized.setting import Setting
from boundkit.trusted.sized.world import Sample, World

# A position or a coordinate is a number. A batch and a table are tuples. None is what a division by 0 gives.
Part: TypeAlias = "Number | Vector | tuple[Part, ...] | None"
Draw: TypeAlias = tuple[int, str]  # the step, and the operation's label


def _floor(a: Number) -> fmpq:
    if not isinstance(a, fmpq):
        raise Undecided
    return fmpq(a.floor())


_ON_NUMBERS: dict[str, Callable[..., Number]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "abs")},
    "div": operator.truediv,
    "pow": power,
    "sqrt": lambda a: power(a, fmpq(1, 2)),
    "floor": _floor,
    "mod": lambda a, b: a - b * _floor(a / b),
    "less": lambda a, b: fmpq(compare(a, b) < 0),
    "at_most": lambda a, b: fmpq(compare(a, b) <= 0),
    "equal": lambda a, b: fmpq(compare(a, b) == 0),
    "as_number": lambda a: a,
}
_NOT_LINEAR = {
    "mul": "multiplies two vectors, coordinate by coordinate",
    "div": "divides by a vector",
    "pow": "takes a power of a vector",
    "dot": "takes an inner product of its vectors",
    "value": "reads the value of the loss",
    **dict.fromkeys(("add", "sub", "fill"), "puts one number into every coordinate"),
    **dict.fromkeys(("less", "at_most", "equal", "where"), "compares coordinates"),
}


class Undrawn(Exception):
    """The run needs a draw that this outcome has not made. `branches` are the outcomes that make it, with chances."""

    def __init__(self, branches: list[tuple[Number, Outcome]]) -> None:
        self.branches = branches


@dataclass
class Outcome:
    """The draws so far. Runs on different samples share them, and so are coupled."""

    drawn: dict[Draw, Part] = field(default_factory=dict)
    states: dict[Sample, list[dict[str, Part]]] = field(default_factory=dict)  # after 0, 1, ... steps
    _branches: dict[Draw, list[tuple[Number, Outcome]]] = field(default_factory=dict)

    def branches(self, draw: Draw, choices: list[tuple[Number, Part]]) -> list[tuple[Number, Outcome]]:
        if draw not in self._branches:
            self._branches[draw] = [(chance, self._with(draw, choice)) for chance, choice in choices]
        return self._branches[draw]

    def _with(self, draw: Draw, choice: Part) -> Outcome:
        return Outcome({**self.drawn, draw: choice}, {sample: [*run] for sample, run in self.states.items()})


class Runs(Interpreter[Part]):
    """A draw is made only when the run looks at it, which leaves the law of the run as it is."""

    def __init__(self, program: Program, setting: Setting, world: World) -> None:
        super().__init__(program)
        self._setting, self._world, method = setting, world, setting.theorem.algorithm
        assert method is not None
        self._fields, self._has_epochs, self._name = method.arguments, op.x in method.points, type(method).__name__
        self.last = 0  # the last step that any run took
        if sum(each.name == "reshuffled" for each in program.operations) > 1:
            raise OutOfReach("The method draws from more than one permutation.")

    def locate(self, point: op.Iterate, indices: Sequence[int]) -> tuple[str, int]:
        """The part of the state that `w(t)`, `x(l, k)` or `state(name)(t)` is, and after how many steps."""
        epoch = self._setting.whole(self._fields["inner"]) + 1 if self._has_epochs else 1
        if self._has_epochs and epoch < 2:
            raise ConditionError(f"An epoch takes at least one inner step, not {epoch - 1}.")
        if type(point) is op.x:
            part, steps = "x", (indices[0] - 2) * epoch + 1 + indices[1] if 0 <= indices[1] < epoch else -1
        elif type(point) is op.w or isinstance(point, op.Part):
            part, steps = point.part if isinstance(point, op.Part) else "w", (indices[0] - 1) * epoch
        else:
            raise OutOfReach(f"{point} is no point that the checker knows.")
        if steps < 0:
            raise ConditionError(f"There is no point {type(point).__name__}({', '.join(map(str, indices))}).")
        return part, steps

    def state(self, outcome: Outcome, sample: Sample, steps: int) -> dict[str, Part]:
        """After so many steps. Raises `Undrawn` if the outcome does not reach that far."""
        run = outcome.states.setdefault(sample, [])
        self._outcome, self._sample, self.last = outcome, sample, max(self.last, steps)
        while len(run) <= steps:
            self._setting.spend(len(sample))  # a step may touch every example
            self._step, self._state = max(len(run), 1), run[-1] if run else {}
            parts = self.values(self.program.advance if run else self.program.start, {})
            run.append(dict(zip(self.program.names, parts, strict=True)))
        return run[steps]

    def is_true(self, condition: Part) -> bool:
        if not isinstance(condition, fmpq):
            raise OutOfReach(f"At step {self._step} the method branches on a number that is not a known fraction.")
        return bool(condition != 0)

    def table(self, row_at: Callable[[Part], Part]) -> Part:
        return tuple(row_at(fmpq(position)) for position in range(len(self._sample)))

    def apply(self, operation: Operation, operands: Sequence[Part]) -> Part:
        name, kind, _, label = operation
        match name, *operands:
            case "where", fmpq() as condition, a, b:
                chosen = a if condition != 0 else b
                return self._linear("fill", chosen) if kind == "vector" and isinstance(chosen, fmpq | arb) else chosen
            case _ if any(each is None for each in operands):
                return None
            case _ if name in DRAWS:
                return self._draw(name, (self._step, label), *operands)
            case ("constant",):
                return fmpq(label)
            case ("field",):
                return self._setting.number(self._fields[label], {"j": self._step})
            case ("state",):
                return self._state[label]
            case ("n" | "d",):
                return self._setting.number(n if name == "n" else d)
            case ("j",):
                return fmpq(self._step)
            case ("start",):
                return self._world.start
            case "as_position" | "as_coordinate", fmpq() as a:
                if a.q != 1 or not 0 <= a < self._setting.whole(n if name == "as_position" else d):
                    raise ConditionError(f"At step {self._step} the method asks for the {kind} {a}, and there is none.")
                return a
            case "row", tuple() as table, fmpq() as at:
                return table[int(at.p)]
            case "set", tuple() as table, fmpq() as at, row:
                return (*table[: int(at.p)], row, *table[int(at.p) + 1 :])
            case "grad", Vector() as x:
                return self._gradient(x, self._sample)
            case "grad", Vector() as x, fmpq() | tuple() as drawn:
                positions = drawn if isinstance(drawn, tuple) else (drawn,)
                return self._gradient(x, [self._sample[int(at.p)] for at in positions if isinstance(at, fmpq)])
            case "partial", Vector() as x, fmpq() as coordinate:
                return self._gradient(x, self._sample).along(int(coordinate.p))
            case "prox", Vector() as x, fmpq() | arb() as step:
                return self._world.prox(x, step)
            case _ if kind == "number" and name in _ON_NUMBERS:
                try:
                    return _ON_NUMBERS[name](*operands)
                except (ZeroDivisionError, ConditionError):
                    return None
                except Undecided:
                    raise OutOfReach(f"Step {self._step} rounds or compares irrational numbers.") from None
        return self._linear(name, *operands)

    def _linear(self, name: str, *operands: Part) -> Part:
        match name, *operands:
            case "add", Vector() as a, Vector() as b:
                return a + b
            case "sub", Vector() as a, Vector() as b:
                return a - b
            case "add" | "sub", a, b:
                return self._linear(name, *(x if isinstance(x, Vector) else self._linear("fill", x) for x in (a, b)))
            case "neg", Vector() as a:
                return a * -1
            case ("mul", Vector() as a, fmpq() | arb() as c) | ("mul", fmpq() | arb() as c, Vector() as a):
                return a * c
            case "div", Vector() as a, fmpq() | arb() as c:
                return a * (1 / c) if c != 0 else None
            case "fill", fmpq() as c if c == 0:
                return ZERO
        does = _NOT_LINEAR.get(name, f"applies {name} to a vector")
        raise OutOfReach(f"{self._name} is not linear in its vectors: it {does} (the operation `{name}`).")

    def _gradient(self, x: Vector, examples: Sequence[int]) -> Vector:
        self._world.visit(x)
        return mean_gradient(self._world, examples, x)

    def _draw(self, name: str, draw: Draw, *operands: Part) -> Part:
        if draw in self._outcome.drawn:
            return self._outcome.drawn[draw]
        choices = self._choices(name, draw, *operands)
        if len(choices) == 1:
            self._outcome.drawn[draw] = choices[0][1]
            return choices[0][1]
        raise Undrawn(self._outcome.branches(draw, choices))

    def _choices(self, name: str, draw: Draw, *operands: Part) -> list[tuple[Number, Part]]:
        size = self._setting.whole(d) if name == "coordinate" else len(self._sample)
        options: list[Part] = [*map(fmpq, range(size))]
        match name, *operands:
            case "coin", fmpq() | arb() as chance if chance >= 0 and chance <= 1:
                return [(p, fmpq(heads)) for p, heads in ((chance, 1), (1 - chance, 0)) if not p == 0]  # noqa: SIM201
            case "batch", fmpq() as count if count.q == 1 and count >= 1:
                self._setting.spend(int(count.p))
                self._setting.spend(size ** min(int(count.p), 64))
                options = [*product(options, repeat=int(count.p))]
            case ("reshuffled",):
                epoch = range((draw[0] - 1) // size * size + 1, draw[0])
                options = [
                    each for each in options if each not in [self._outcome.drawn.get((j, draw[1])) for j in epoch]
                ]
            case _, operand:
                raise ConditionError(f"At step {self._step} the method draws a {name} with {operand}, which it cannot.")
        return [(fmpq(1, len(options)), each) for each in options]


def mean_gradient(world: World, examples: Sequence[int], x: Vector) -> Vector:
    return sum((world.gradient(each, x) for each in examples), ZERO) * fmpq(1, len(examples))
