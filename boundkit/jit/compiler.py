"""Compiles plain functions with numba, together with the plain functions that they call."""

from __future__ import annotations

import hashlib
import inspect
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import TypeVar

import numba
from numba.core.registry import cpu_target
from numba.extending import register_jitable

from boundkit.jit import inlining, intrinsics, marks, pipeline
from boundkit.jit.cache import DiskCache
from boundkit.jit.integers import CheckedIntegers

T = TypeVar("T")

_FOLDERS = [Path(__file__).parents[1]]  # that hold the package's own code
_lock = threading.RLock()


def compiled(function: Callable[..., T]) -> Callable[..., T]:
    """The function, compiled to run without the GIL. Call it with one set of types.

    It counts no references, which would cost more than a step on a small problem. So it cannot make an array, except
    within a function that is marked `allocating`. Dividing by zero gives inf, as in numpy.
    """
    with _lock:
        return _compiled(function)


@cache
def address_of(function: Callable[..., float], *kinds: numba.types.Type) -> int:
    """Compiles the function for `call_at`. Its caller is then compiled apart from it, and need not be again."""
    with _lock:
        dispatcher = _compiled(function, for_python=False)
        dispatcher.compile(numba.float64(*kinds))
    result = dispatcher.overloads[kinds]
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


@cache
def _compiled(function: FunctionType, for_python: bool = True) -> numba.core.dispatcher.Dispatcher:
    family = _family(function)
    for member in family[1:]:
        _register(member)
    ours = all(map(_is_ours, family))  # a user's function may read anything, so no key could tell when it is stale
    if ours:
        function.__qualname__ = f"{function.__name__}_{_key(family)}"
    options = {"no_cpython_wrapper": not for_python, "no_cfunc_wrapper": True, "pipeline_class": pipeline.Lean}
    dispatcher = numba.njit(function, nogil=True, error_model="numpy", _nrt=False, **options)
    if ours:
        with suppress(RuntimeError):  # no folder can be written
            dispatcher._cache = DiskCache(function)
    return dispatcher


def _family(root: FunctionType) -> list[FunctionType]:
    """The function and all the plain functions that it reaches by name."""
    family = [root]
    for member in family:
        plain = [each for each in _mentioned(member) if isinstance(each, FunctionType)]
        foreign = [each for each in plain if str(each.__module__).startswith(("numpy", "numba"))]
        family += [each for each in dict.fromkeys(plain) if each not in family + foreign]
    return family


def _mentioned(function: FunctionType) -> list[object]:
    """The values of the outer names that the function uses, also of those within a module."""
    if "stand_in" in vars(function):
        return [vars(function)["stand_in"]]
    seen = inspect.getclosurevars(function)
    outer = function.__globals__ if "users" in vars(function) else seen.globals  # a snapshot holds just what is used
    values = [each for names in (seen.nonlocals, outer) for _, each in sorted(names.items())]
    for module in values:
        if isinstance(module, ModuleType) and "users" in vars(function) and module.__spec__ is None:
            values += [each for each in vars(module).values() if not any(each is known for known in values)]
        elif isinstance(module, ModuleType) and module.__name__.startswith("boundkit."):
            values += [getattr(module, name, None) for name in function.__code__.co_names if name in vars(module)]
    return values


def _is_ours(function: FunctionType) -> bool:
    return "users" not in vars(function) and any(map(Path(function.__code__.co_filename).is_relative_to, _FOLDERS))


def _key(family: list[FunctionType]) -> str:
    """Of the files, and also of the code in memory, for a file may have been edited since it was imported."""
    modules = vars(inlining), vars(intrinsics), vars(pipeline), globals()
    files = sorted({*(each["__file__"] for each in modules), *(member.__code__.co_filename for member in family)})
    machinery = [each for module in modules for each in map(inspect.unwrap, module.values())]
    codes = [each.__code__ for each in family + machinery if isinstance(each, FunctionType) and _is_ours(each)]
    numbers = [each for member in family for each in _mentioned(member) if isinstance(each, int | float | tuple)]
    parts = [Path(file).read_bytes() for file in files], [[*_contents(each)] for each in codes], numbers
    processor = cpu_target.target_context.codegen().magic_tuple()
    return hashlib.sha256(repr((parts, processor)).encode()).hexdigest()[:16]


def _contents(code: CodeType) -> Iterator[object]:
    yield code.co_qualname, code.co_code, code.co_names
    for constant in code.co_consts:
        yield from _contents(constant) if isinstance(constant, CodeType) else [constant]


@cache
def _register(function: FunctionType) -> None:
    """Lets compiled code call the function. A user's tests its indices and its integers."""
    if not _is_ours(function):
        register_jitable(error_model="numpy", boundscheck=True, pipeline_class=CheckedIntegers)(function)
    elif function.__module__ != marks.__name__:
        inlining.register(function, vars(function).get("stand_in", function))
