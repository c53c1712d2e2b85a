"""A method, written as a paper prints it."""

from __future__ import annotations

import inspect
from dataclasses import FrozenInstanceError, dataclass, fields
from functools import lru_cache
from typing import TypeAlias, dataclass_transform

import sympy as sp

from boundkit.errors import InputError
from boundkit.methods.analysis import Sees, analysis_of
from boundkit.methods.language import Oracle, State
from boundkit.methods.optimizer import Optimizer, as_formula
from boundkit.methods.program import Program
from boundkit.methods.tracing import trace
from boundkit.methods.values import Operand, Value

Scalar: TypeAlias = Operand  # a field: a number or a formula outside a step, and a placeholder within it


@dataclass_transform(frozen_default=True)
class Method(Optimizer):
    """Subclass it, declare the fields as `step: bk.Scalar`, and write `advance`, and `start` if it remembers more.

    Both are called on placeholders, which record what is done to them. A field declared `int` that is given a whole
    number stays one, so that Python can loop or branch on it.
    """

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls._is_traced():
            derived = vars(cls).keys() & {"sees", "randomized", "program"}
            if taken := derived | {name for name in inspect.get_annotations(cls) if hasattr(Method, name)}:
                raise InputError(f"{cls.__name__} cannot declare `{min(taken)}`: bk.Method has that name for its own.")
            dataclass(frozen=True)(cls)
            del cls.__setattr__, cls.__delattr__  # so that a decorator of the user's own does no harm

    def __setattr__(self, name: str, value: object) -> None:
        if name in self.__dataclass_fields__:
            raise FrozenInstanceError(f"A method never changes, so `{name}` cannot be set. Keep it in the bk.State.")
        super().__setattr__(name, value)

    def start(self, f: Oracle, w: Value) -> State:
        """The state before the first step."""
        return State(w=w)

    def advance(self, f: Oracle, s: State) -> State:
        """The state after one more step."""
        raise InputError("A method needs `def advance(self, f, s)`, which returns the next bk.State.")

    @classmethod
    def _is_traced(cls) -> bool:
        return True

    @property
    def program(self) -> Program | None:
        """A user's method is traced afresh, for it may read a global that has changed."""
        if not self._is_traced():
            return None
        return _built_in_program(self) if is_built_in(self) else self._traced()

    @property
    def randomized(self) -> bool:
        """If not, a claim about a given sample needs no E_A."""
        return bool(program.draws) if (program := self.program) else super().randomized

    @property
    def sees(self) -> Sees:
        return analysis_of(program).sees if (program := self.program) else super().sees

    @property
    def varying(self) -> dict[str, sp.Expr]:
        return self.arguments if self.takes_sequences and self._is_traced() else super().varying

    def _traced(self) -> Program:
        return trace(self, {each.name: _whole(each.type, getattr(self, each.name)) for each in fields(self)})


def is_built_in(method: Optimizer) -> bool:
    """Whether its class is one of the package's own, and not a subclass of one."""
    return type(method).__module__.startswith("boundkit.")


def _whole(declared: object, value: Scalar) -> int | None:
    number = as_formula(value)
    return int(number) if declared in (int, "int", bool, "bool") and number.is_Integer else None


_built_in_program = lru_cache(maxsize=256)(Method._traced)
