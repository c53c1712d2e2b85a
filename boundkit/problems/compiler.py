"""Compiles plain functions with numba, together with the plain functions that they call."""

from __future__ import annotations

import hashlib
import inspect
import threading
import types
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic, overload, register_jitable

from boundkit.problems import loss_table, objective

_OPTIONS = {"error_model": "numpy"}  # dividing by zero gives inf, as in numpy
_STAND_INS = {objective.height: loss_table.height, objective.slope: loss_table.slope}
_PACKAGE = Path(__file__).parents[1]
_lock = threading.RLock()


def compiled(function: Any) -> Callable[..., Any]:
    """The function, compiled to run without the GIL. Call it with one set of types."""
    with _lock:
        return _compiled(function)


@cache
def _compiled(function: Any) -> Callable[..., Any]:
    family = _family(function)
    for member in family[1:]:
        _register(member)
    files = sorted({Path(member.__code__.co_filename) for member in family} | {Path(__file__)})
    if not all(file.is_relative_to(_PACKAGE) for file in files):
        # A user's function may read anything, so no key could tell when its machine code is stale.
        return numba.njit(function, nogil=True, boundscheck=True, **_OPTIONS)
    # numba's cache overlooks changes in the functions that are called, and two processes that add different entries to
    # one index can mix them up. So each kernel has an index to itself, named after all of its sources.
    names = "".join(f"{member.__module__}.{member.__qualname__}" for member in family)
    key = hashlib.sha256(names.encode() + b"".join(file.read_bytes() for file in files)).hexdigest()[:16]
    function.__qualname__ = f"{function.__name__}_{key}"
    try:
        return numba.njit(function, nogil=True, cache=True, **_OPTIONS)
    except RuntimeError:  # no folder can be written
        return numba.njit(function, nogil=True, **_OPTIONS)


def _family(root: Any) -> list[Any]:
    """The function and all the plain functions that it reaches by name."""
    family = [root]
    for member in family:
        seen = inspect.getclosurevars(member)
        values = [*seen.nonlocals.values(), *seen.globals.values(), _STAND_INS.get(member)]
        modules = [
            each for each in values if isinstance(each, types.ModuleType) and each.__name__ not in ("numpy", "math")
        ]
        values += [getattr(module, name, None) for module in modules for name in member.__code__.co_names]
        plain = [
            each
            for each in values
            if isinstance(each, types.FunctionType) and not each.__module__.startswith(("numpy", "numba"))
        ]
        family += [each for each in dict.fromkeys(plain) if each not in family]
    return family


@cache
def _register(function: Any) -> None:
    ours = Path(function.__code__.co_filename).is_relative_to(_PACKAGE)
    if function in _STAND_INS:
        overload(function, jit_options=_OPTIONS, strict=False)(lambda *_: _STAND_INS[function])
    else:
        register_jitable(**_OPTIONS, boundscheck=not ours)(function)


@intrinsic
def borrowed(typing_context: Any, value: Any) -> Any:
    """The array, or the tuple of arrays, without reference counts. The caller must keep the original alive.

    Every call that passes an array counts it atomically, and that costs more than a step on a small problem.
    """

    def strip(context: Any, builder: Any, kind: Any, held: Any) -> Any:
        if isinstance(kind, numba.types.Array):
            array = context.make_array(kind)(context, builder, held)
            array.meminfo = cgutils.get_null_value(array.meminfo.type)
            return array._getvalue()
        if isinstance(kind, numba.types.BaseTuple):
            parts = zip(kind, cgutils.unpack_tuple(builder, held), strict=True)
            return context.make_tuple(builder, kind, [strip(context, builder, *part) for part in parts])
        return held

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return impl_ret_borrowed(context, builder, value, strip(context, builder, value, arguments[0]))

    return value(value), generate


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start to load `array[index]` into the processor's cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        kind = cgutils.ir.FunctionType(cgutils.ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        load = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(load, [builder.bitcast(address, cgutils.voidptr_t), *map(cgutils.int32_t, (0, 3, 1))])

    return numba.types.void(array, index), generate
