"""The few instructions that compiled code needs and Python cannot spell.

None of them fuses or reorders arithmetic as the processor pleases, so every machine rounds alike.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.core.cpu import CPUContext
from numba.core.types import Type
from numba.core.typing import Context, Signature
from numba.extending import intrinsic, lower_builtin, type_callable

from boundkit.jit.marks import call_at, reference, scratch

Arguments = Sequence[ir.Value]
Intrinsic = tuple[Signature, Callable[..., ir.Value | None]]  # its type, and what writes its instructions

_FOUR = ir.VectorType(ir.DoubleType(), 4)


@intrinsic
def prefetch(_: Context, array: Type, index: Type) -> Intrinsic:
    """Start to load `array[index]` into the processor's cache. An index past the end does no harm."""

    def generate(context: CPUContext, builder: ir.IRBuilder, signature: Signature, arguments: Arguments) -> ir.Value:
        address = builder.gep(_memory(context, builder, array, arguments[0]), [arguments[1]])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        load = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(load, [builder.bitcast(address, cgutils.voidptr_t), *map(cgutils.int32_t, (0, 3, 1))])

    return numba.void(array, numba.int64), generate


@type_callable(scratch)
def _scratch_type(_: Context) -> Callable[[Type], Type]:
    return lambda size: numba.types.CPointer(numba.float64)


@lower_builtin(scratch, numba.int64)
def _scratch_on_stack(
    context: CPUContext, builder: ir.IRBuilder, signature: Signature, arguments: Arguments
) -> ir.Value:
    builder.function.attributes.discard("alwaysinline")
    builder.function.attributes.add("noinline")
    return builder.alloca(ir.DoubleType(), arguments[0])


@type_callable(reference)
def _reference_type(_: Context) -> Callable[[Type], Type]:
    return lambda value: numba.types.CPointer(value)


@lower_builtin(reference, numba.types.Any)
def _reference(context: CPUContext, builder: ir.IRBuilder, signature: Signature, arguments: Arguments) -> ir.Value:
    return cgutils.alloca_once_value(builder, context.get_value_as_data(builder, signature.args[0], arguments[0]))


@type_callable(call_at)
def _call_type(_: Context) -> Callable[[Type, Type], Type]:
    return lambda address, arguments: numba.float64


@lower_builtin(call_at, numba.int64, numba.types.BaseTuple)
def _call(context: CPUContext, builder: ir.IRBuilder, signature: Signature, arguments: Arguments) -> ir.Value:
    given = [*signature.args[1]]
    kinds = [numba.int64 if isinstance(each, numba.types.Integer) else each for each in given]
    values = [
        context.cast(builder, *each)
        for each in zip(cgutils.unpack_tuple(builder, arguments[1]), given, kinds, strict=True)
    ]
    function = builder.inttoptr(arguments[0], context.call_conv.get_function_type(numba.float64, kinds).as_pointer())
    status, result = context.call_conv.call_function(builder, function, numba.float64, kinds, values)
    with cgutils.if_unlikely(builder, status.is_error):
        context.call_conv.return_status_propagate(builder, status)
    return result


@intrinsic
def row_times(_: Context, entries: Type, columns: Type, first: Type, last: Type, cells: Type) -> Intrinsic:
    """`entries[first:last] @ cells[columns[first:last]]`, for a contiguous matrix `cells` with four columns.

    Entries that are None are all 1.
    """

    def generate(context: CPUContext, builder: ir.IRBuilder, signature: Signature, arguments: Arguments) -> ir.Value:
        # Two totals take turns, so that an addition need not wait for the one before it.
        this, other = (cgutils.alloca_once_value(builder, _FOUR([0.0] * 4)) for _ in range(2))
        for times_entry, cell in _along_row(context, builder, signature, arguments):
            grown = builder.fadd(builder.load(this), times_entry(builder.load(cell, align=8)))
            builder.store(builder.load(other), this)
            builder.store(grown, other)
        total = builder.fadd(builder.load(this), builder.load(other))
        sums = [builder.extract_element(total, cgutils.int32_t(at)) for at in range(4)]
        return context.make_tuple(builder, signature.return_type, sums)

    return numba.types.UniTuple(numba.float64, 4)(entries, columns, numba.int64, numba.int64, cells), generate


@intrinsic
def add_row_times(
    _: Context, entries: Type, columns: Type, first: Type, last: Type, cells: Type, four: Type
) -> Intrinsic:
    """`cells[columns[first:last]] += outer(entries[first:last], four)`."""

    def generate(context: CPUContext, builder: ir.IRBuilder, signature: Signature, arguments: Arguments) -> ir.Value:
        factors = _vector(builder, cgutils.unpack_tuple(builder, arguments[5]))
        for times_entry, cell in _along_row(context, builder, signature, arguments):
            builder.store(builder.fadd(builder.load(cell, align=8), times_entry(factors)), cell, align=8)

    return numba.void(entries, columns, numba.int64, numba.int64, cells, four), generate


def _along_row(
    context: CPUContext, builder: ir.IRBuilder, signature: Signature, arguments: Arguments
) -> Iterator[tuple[Callable[[ir.Value], ir.Value], ir.Value]]:
    """Yields once, inside the loop that it writes: what multiplies by an entry, and the address of its cells."""
    columns, cells = (_memory(context, builder, signature.args[at], arguments[at]) for at in (1, 4))

    def times_entry(four: ir.Value) -> ir.Value:
        if signature.args[0] == numba.none:
            return four
        entry = builder.load(builder.gep(_memory(context, builder, signature.args[0], arguments[0]), [loop.index]))
        return builder.fmul(_vector(builder, [entry] * 4), four)

    with cgutils.for_range(builder, arguments[3], start=arguments[2]) as loop:
        column = builder.zext(builder.load(builder.gep(columns, [loop.index])), ir.IntType(64))
        yield times_entry, builder.gep(builder.bitcast(cells, _FOUR.as_pointer()), [column])


def _vector(builder: ir.IRBuilder, parts: Arguments) -> ir.Value:
    vector = _FOUR(None)
    for at, part in enumerate(parts):
        vector = builder.insert_element(vector, part, cgutils.int32_t(at))
    return vector


def _memory(context: CPUContext, builder: ir.IRBuilder, kind: Type, array: ir.Value) -> ir.Value:
    return context.make_array(kind)(context, builder, array).data
