"""Compiles plain functions with numba, together with the plain functions that they call."""

from __future__ import annotations

import hashlib
import inspect
import threading
import types
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.registry import cpu_target
from numba.extending import register_jitable

from boundkit.jit import inlining, intrinsics
from boundkit.problems import objective
from boundkit.problems.losses import table as loss_table

_STAND_INS = {objective.height: loss_table.height, objective.slope: loss_table.slope}
_TAKE_USERS_INDICES = (objective.gradient, objective.partial)
_PACKAGE = Path(__file__).parents[1]
_lock = threading.RLock()


def compiled(function: Any) -> Callable[..., Any]:
    """The function, compiled to run without the GIL. Call it with one set of types.

    It counts no references, which would cost more than a step on a small problem. So it cannot make an array, except
    within a function that is marked `allocating`. Dividing by zero gives inf, as in numpy.
    """
    with _lock:
        return _compiled(function)


def allocating(function: Any) -> Any:
    """Marks a function that may make arrays, as may all that it calls."""
    function.allocating = True
    return function


@cache
def _compiled(function: Any) -> Callable[..., Any]:
    family = _family(function)
    for member in family[1:]:
        _register(member)
    options = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
    if not all(map(_is_ours, family)):
        # A user's function may read anything, so no key could tell when its machine code is stale.
        return numba.njit(function, **options)
    # numba's cache overlooks changes in the functions that are called, and two processes that add different entries to
    # one index can mix them up. So each kernel has an index to itself, named after all that it is made of.
    function.__qualname__ = f"{function.__name__}_{_key(family)}"
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # no folder can be written
        return numba.njit(function, **options)


def _family(root: Any) -> list[Any]:
    """The function and all the plain functions that it reaches by name."""
    family = [root]
    for member in family:
        plain = [each for each in _mentioned(member) if isinstance(each, types.FunctionType)]
        foreign = [each for each in plain if str(each.__module__).startswith(("numpy", "numba"))]
        family += [each for each in dict.fromkeys(plain) if each not in family + foreign]
    return family


def _mentioned(function: Any) -> list[Any]:
    """The values of the outer names that the function uses, also of those within a module."""
    seen = inspect.getclosurevars(function)
    values = [each for names in (seen.nonlocals, seen.globals) for _, each in sorted(names.items())]
    modules = [each for each in values if isinstance(each, types.ModuleType) and each.__name__ not in ("numpy", "math")]
    within = [getattr(module, name, None) for module in modules for name in function.__code__.co_names]
    return [*values, *within, _STAND_INS.get(function)]


def _is_ours(function: Any) -> bool:
    return Path(function.__code__.co_filename).is_relative_to(_PACKAGE)


def _key(family: list[Any]) -> str:
    """Of the files, and also of the code in memory, for a file may have been edited since it was imported."""
    files = sorted(
        {__file__, inlining.__file__, intrinsics.__file__, *(member.__code__.co_filename for member in family)}
    )
    machinery = [
        each
        for module in (vars(inlining), vars(intrinsics), globals())
        for each in map(inspect.unwrap, module.values())
    ]
    codes = [each.__code__ for each in family + machinery if isinstance(each, types.FunctionType) and _is_ours(each)]
    numbers = [each for member in family for each in _mentioned(member) if isinstance(each, int | float | tuple)]
    parts = [Path(file).read_bytes() for file in files], [[*_contents(each)] for each in codes], numbers
    processor = cpu_target.target_context.codegen().magic_tuple()
    return hashlib.sha256(repr((parts, processor)).encode()).hexdigest()[:16]


def _contents(code: types.CodeType) -> Iterator[Any]:
    yield code.co_qualname, code.co_code, code.co_names
    for constant in code.co_consts:
        yield from _contents(constant) if isinstance(constant, types.CodeType) else [constant]


@cache
def _register(function: Any) -> None:
    """Lets compiled code call the function."""
    if not _is_ours(function):
        register_jitable(error_model="numpy", boundscheck=True)(function)
    elif function is not loss_table.scratch:
        inlining.register(function, _STAND_INS.get(function, function), checked=function in _TAKE_USERS_INDICES)
