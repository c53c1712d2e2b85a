"""A user's functions as they are now. Machine code freezes the globals that it reads, so a change needs a new copy."""

from __future__ import annotations

import dis
from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache
from types import CellType, CodeType, FunctionType, ModuleType

import numpy as np

Replacements = Mapping[Callable[..., object], Callable[..., object]]

_KNOWN_TO_NUMBA = {"numpy", "numba", "scipy", "math", "cmath", "operator", "random"}


class Snapshot:
    """Copies of some functions and of all that they reach by name. Two snapshots of the same code and values are equal.

    A function that is a key of `replacements` is not copied, and its value is called in its place.
    """

    def __init__(self, *functions: Callable[..., object], replacements: Replacements | None = None) -> None:
        self._replacements, self._copies = replacements or {}, dict[Hashable, object]()
        self._seen: list[Hashable] = []
        self.uses_randomness = False
        self.functions: list[FunctionType] = [self._copy(each, ()) for each in functions]  # type: ignore[misc]
        self._key = tuple(self._seen)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Snapshot) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def _copy(self, value: object, attributes: tuple[str, ...]) -> object:
        if type(value).__name__ == "CPUDispatcher":  # a function of the user's that numba has wrapped already
            value = value.py_func  # type: ignore[attr-defined]
        home = value.__name__ if isinstance(value, ModuleType) else str(getattr(value, "__module__", ""))
        if home.partition(".")[0] in _KNOWN_TO_NUMBA:
            self.uses_randomness |= "random" in home or (isinstance(value, ModuleType) and "random" in attributes)
        elif isinstance(value, FunctionType):
            return self._function(value)
        elif isinstance(value, ModuleType):
            return self._module(value, attributes)
        self._seen.append(_contents(value))
        return value.copy() if isinstance(value, np.ndarray) else value

    def _function(self, function: FunctionType) -> object:
        self._seen.append(function.__code__)
        if function in self._replacements:
            return self._replacements[function]
        if function in self._copies:
            self._seen.append(list(self._copies).index(function))
            return self._copies[function]
        names, attributes = _names_in(function.__code__)
        cells = tuple(CellType() for _ in function.__closure__ or ())
        scope = {"__name__": function.__module__}
        copy = self._copies[function] = FunctionType(function.__code__, scope, function.__name__, None, cells or None)
        vars(copy)["users"] = True
        copy.__defaults__ = tuple(self._copy(each, attributes) for each in function.__defaults__ or ()) or None
        copy.__globals__.update(self._members(function.__globals__, names, attributes))
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self._copy(original.cell_contents, attributes)
        return copy

    def _module(self, module: ModuleType, attributes: tuple[str, ...]) -> object:
        if (module, attributes) not in self._copies:
            copy = self._copies[module, attributes] = ModuleType(module.__name__)
            present = {name: getattr(module, name) for name in attributes if hasattr(module, name)}
            vars(copy).update(self._members(present, attributes, attributes))
        return self._copies[module, attributes]

    def _members(
        self, scope: Mapping[str, object], names: tuple[str, ...], attributes: tuple[str, ...]
    ) -> dict[str, object]:
        return {name: self._copy(scope[name], attributes) for name in names if name in scope}


def _contents(value: object) -> Hashable:
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, tuple):
        return type(value), *map(_contents, value)
    return type(value), value if isinstance(value, Hashable) else id(value)


@lru_cache(maxsize=1024)
def _names_in(code: CodeType) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The globals and the attributes that the code reads, with those of the functions within it."""
    within = [_names_in(each) for each in code.co_consts if isinstance(each, CodeType)]
    loads = [(each.opname, each.argval) for each in dis.get_instructions(code)]
    names = {name for load, name in loads if load == "LOAD_GLOBAL"}.union(*(each[0] for each in within))
    attributes = {name for load, name in loads if load in ("LOAD_ATTR", "LOAD_METHOD")}.union(
        *(each[1] for each in within)
    )
    return tuple(sorted(names)), tuple(sorted(attributes))
