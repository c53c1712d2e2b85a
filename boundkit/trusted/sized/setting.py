"""A theorem at given values: its numbers, exactly, and the test of its conditions on them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache

import sympy as sp
from flint import fmpq

from boundkit import limits
from boundkit.arithmetic.exact import Exact, Number, Undecided, precision, to_float
from boundkit.errors import ConditionError, InputError
from boundkit.notation import operators as op
from boundkit.notation.parameters import Indexed, d, j
from boundkit.notation.printing import text
from boundkit.statements.theorem import Theorem
from boundkit.trusted.refusals import OutOfReach
from boundkit.trusted.values import Value

BITS = 512  # of a ball


class Unspecified(OutOfReach):
    """A parameter that matters has no value."""

    def __init__(self, name: str) -> None:
        super().__init__(f"At one size {name} matters, and it has no value. Give it one, as in {name}=2.")
        self.name = name


class Setting:
    """Values that `at` leaves out stay unknown: whatever needs one raises `Unspecified`."""

    def __init__(self, theorem: Theorem, at: Mapping[str, Value], tick: Callable[[], None] = lambda: None) -> None:
        """`tick` is called as work is spent, and may raise to end it."""
        self.theorem, self._work, self._tick = theorem, 0.0, tick
        defined = {name.name: each for name, each in theorem.definitions.items() if not measures(each)}
        self._pinned: dict[sp.Basic, sp.Symbol] = {}
        self._given = {**defined, **at}
        self.values: dict[str, Number | sp.Expr | list[Number]] = {}
        for name in self._given:
            self._resolve(name, ())
        self.sequences = {name for name, value in self.values.items() if isinstance(value, list | sp.Basic)}
        bare = theorem.claim.replace(Indexed, lambda _, index: index)
        fixed = [bare, *theorem.constants, *(each for each in theorem.parameters.values() if each.is_integer)]
        if theorem.algorithm is not None:
            fixed += [
                each for name, each in theorem.algorithm.arguments.items() if name not in theorem.algorithm.varying
            ]
        if wrong := self.sequences & {symbol.name for each in fixed for symbol in each.free_symbols}:
            raise InputError(f"{min(wrong)}: {theorem.id} takes one number here, not a sequence.")

    def _resolve(self, name: str, waiting: tuple[str, ...]) -> None:
        """A formula in j stays one. So far as others are known, everything else becomes a number."""
        if name in waiting:
            raise InputError("The parameters are defined in terms of each other. Give one of them a number.")
        if name in self.values or name not in self._given:
            return
        value = self._given[name]
        if isinstance(value, tuple):
            self.values[name] = [*map(self.number, value)]
            return
        needs = {each.name for each in value.free_symbols}
        for each in sorted(needs):
            self._resolve(each, (*waiting, name))
        varies = "j" in needs or any(isinstance(self.values.get(each), list | sp.Basic) for each in needs)
        if varies and "j" not in self.theorem.parameters and needs <= {"j", *self.values}:
            self.values[name] = value
            return
        with suppress(Unspecified):
            self.values[name] = self.number(value)

    def pin(self, measurement: sp.Basic, value: Number) -> None:
        """From now on, a measurement at the start counts as a parameter with this value."""
        self.values[str(measurement)], self._pinned[measurement] = value, sp.Symbol(str(measurement))

    def with_pins(self, formula: sp.Basic) -> sp.Basic:
        return op.unnamed(formula).xreplace(self._pinned) if self._pinned else formula

    def spend(self, work: float) -> None:
        self._tick()
        self._work += work
        limits.require("The work of writing out the draws at this size", self._work, limits.SIZED_WORK)

    def number(self, formula: sp.Basic, bound: Mapping[str, int] | None = None) -> Number:
        """The value of a formula in the parameters, and in the indices that are bound."""
        if measures(formula) and measures(formula := self.with_pins(formula)):
            remedy = "Fix it by a condition, such as Eq(dist(w(1), w_S), R)."
            raise OutOfReach(
                f"At one size a method needs numbers, and {text(formula)} depends on the problem. {remedy}"
            )
        with self._refusing(formula):
            value = Exact({**self.values, **(bound or {})}, self.spend)(formula)
        if not isinstance(value, fmpq | bool) and not value.is_finite():
            raise ConditionError(f"{text(formula)} has no finite value here.")
        return value

    def whole(self, formula: sp.Basic, bound: Mapping[str, int] | None = None) -> int:
        value = self.number(formula, bound)
        if not isinstance(value, fmpq) or value.q != 1:
            raise ConditionError(f"{text(formula)} must be a whole number, and is {value}.")
        return int(value.p)

    def indices(self, ranges: tuple[sp.Tuple, ...], bound: Mapping[str, int]) -> list[dict[str, int]]:
        """The bound indices for each term of a sum."""
        with self._refusing(sp.Tuple(*ranges)):
            return [{**bound, **each} for each in Exact({**self.values, **bound}, self.spend).bindings(ranges)]

    @contextmanager
    def _refusing(self, formula: sp.Basic) -> Iterator[None]:
        try:
            yield
        except KeyError as missing:
            raise Unspecified(self._cause(missing.args[0])) from None
        except ZeroDivisionError:
            raise ConditionError(f"{text(formula)} divides by 0 here.") from None
        except Undecided:
            raise OutOfReach(f"{text(formula)} compares irrational numbers that cannot be told apart.") from None

    def _cause(self, name: str) -> str:
        """What is missing, if the name has a formula."""
        formula = self._given.get(name)
        lacking = {each.name for each in formula.free_symbols} - {*self.values} if isinstance(formula, sp.Basic) else ()
        return self._cause(min(lacking)) if lacking else name

    def steps_of(self, condition: sp.Rel, last: int) -> list[dict[str, int]]:
        """Where a condition must hold: once, or at each step up to `last` or t. `eta[j + 1]` ends one step early."""
        bare = condition.replace(Indexed, lambda _, index: sp.Dummy() * index)
        if "j" in self.theorem.parameters or not {each.name for each in bare.free_symbols} & {"j", *self.sequences}:
            return [{}]
        indices = [] if condition.has(*op.RANGED) else [each.args[1] for each in condition.atoms(Indexed)]
        shifts = [0, *(self.whole(index, {"j": 0}) for index in indices if index.has(j))]
        last = max(last, self.whole(self.theorem.parameters["t"]) if "t" in self.values else 1)
        self.spend(last)
        return [{"j": step} for step in range(1 - min(shifts), last - max(shifts) + 1)]

    def require_conditions(self, last: int) -> None:
        """Tests those whose parameters all have values, and that measure nothing. `last` is the run's last step."""
        for name, parameter in self.theorem.parameters.items():
            if parameter.is_integer and name in self.values:
                self.whole(parameter)
        if "d" in self.values and self.whole(d) < 1:
            raise ConditionError(f"d must be at least 1, and is {self.whole(d)}.")
        with precision():  # at which equal irrational numbers can be proved equal
            precise = Setting(self.theorem, self._given)
            for condition in (each for each in self.theorem.conditions if not measures(each)):
                with suppress(Unspecified):
                    for bound in precise.steps_of(condition, last):
                        if not precise.number(condition, bound):
                            left, right = (precise.number(side, bound) for side in condition.args)
                            raise failed(condition, left, right, bound)


def failed(condition: sp.Rel, left: Number, right: Number, bound: Mapping[str, int]) -> ConditionError:
    comparison = f"{to_float(left):.10g} {condition.rel_op} {to_float(right):.10g}"
    step = "".join(f", with j = {each}" for each in bound.values())
    return ConditionError(f"The condition {text(condition)} fails: {comparison} is false{step}.")


@lru_cache(maxsize=4096)
def measures(formula: sp.Basic) -> bool:
    """Whether it depends on more than the parameters."""
    if isinstance(formula, op.Measurement | op.Statistic | op.Vector | op.Point):
        return True
    return any(map(measures, formula.args))
