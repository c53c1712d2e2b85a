"""Packs work for another process, which may lack the user's files and should get each problem once."""

from __future__ import annotations

import io
import pickle
import re
import sys
import threading
import types
import uuid
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import TypeVar
from weakref import WeakKeyDictionary

import cloudpickle

from boundkit.problems.problem import Problem

T = TypeVar("T")

_KEPT = 6  # problems, and functions, that a worker keeps unpacked, with all that it has derived from them
_lock = threading.RLock()
_names: WeakKeyDictionary[Problem, str] = WeakKeyDictionary()
_problems: dict[str | bytes, Problem] = {}
_functions: dict[str | bytes, Callable[..., object]] = {}


def pack(value: object, problems: dict[str, Problem] | None = None) -> bytes:
    """Pickles the value with the code from the user's own files. Given `problems`, it moves those there, by name."""
    with _lock:
        packer = _Packer(file := io.BytesIO(), problems)
        try:
            packer.dump(value)
        finally:
            for module in packer.copied:
                cloudpickle.unregister_pickle_by_value(module)
    return file.getvalue()


def unpack(packed: bytes, problems: Mapping[str, bytes]) -> Callable[..., object]:
    """A packed function, given the problems that were moved out of it. What was unpacked lately is used again."""

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, name: str) -> Problem:
            return _remembered(_problems, name, lambda: pickle.loads(problems[name]))

    with _lock:
        return _remembered(_functions, packed, Unpacker(io.BytesIO(packed)).load)


def _remembered(kept: dict[str | bytes, T], key: str | bytes, load: Callable[[], T]) -> T:
    kept[key] = value = kept.pop(key) if key in kept else load()
    if len(kept) > _KEPT:
        del kept[next(iter(kept))]
    return value


class _Packer(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, problems: dict[str, Problem] | None) -> None:
        super().__init__(file)
        self._problems = problems
        self.copied: list[types.ModuleType] = []

    def persistent_id(self, value: object) -> str | None:
        if self._problems is None or not isinstance(value, Problem):
            return None
        name = _names.setdefault(value, uuid.uuid4().hex)
        self._problems[name] = value
        return name

    def reducer_override(self, value: object) -> object:
        if isinstance(value, type | types.FunctionType | types.ModuleType):
            module = value if isinstance(value, types.ModuleType) else sys.modules.get(value.__module__)
            if module and _is_users(module) and module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                self.copied.append(module)
        return super().reducer_override(value)


def _is_users(module: types.ModuleType) -> bool:
    """Whether the module is a loose file, which a worker elsewhere cannot import."""
    file, package = getattr(module, "__file__", None), module.__name__.partition(".")[0]
    if file is None or package in ("boundkit", "boundkit_theorems") or sys.modules.get(module.__name__) is not module:
        return False
    return not _is_installed(package, Path(getattr(sys.modules.get(package), "__file__", None) or file))


@cache
def _is_installed(package: str, file: Path) -> bool:
    """Whether the package is Python's own or an installer put it there, as `pip install --target` may do anywhere."""
    prefixes = {Path(sys.prefix), Path(sys.base_prefix)}
    if {"site-packages", "dist-packages"} & {*file.parts} or prefixes & {*file.parents}:
        return True
    records = (each for folder in file.parents[:2] for each in folder.glob("*.dist-info/RECORD"))
    return any(re.search(rf"^{re.escape(package)}[/.]", each.read_text(errors="replace"), re.M) for each in records)
