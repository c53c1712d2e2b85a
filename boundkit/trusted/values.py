"""Reads the values that a proof is restricted to."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeAlias

import sympy as sp

from boundkit.errors import InputError, unknown
from boundkit.notation.parameters import d, j
from boundkit.notation.parsing import Typed, read_value
from boundkit.statements.theorem import Theorem

Value: TypeAlias = "sp.Expr | tuple[sp.Expr, ...]"  # a number, a formula in j and the parameters, or a list of steps


def read_at(theorem: Theorem, at: Mapping[str, Typed] | None) -> dict[str, Value]:
    """`at` as sympy expressions in the theorem's own symbols. The dimension `d` may always be given."""
    if at is not None and not isinstance(at, Mapping):
        raise InputError(f'`at` maps names to values, as in {{"t": 3}}, and is {at!r:.60}.')
    known = {"d": d, **theorem.parameters}
    found: dict[str, Value] = {}
    for name, given in (at or {}).items():
        if name not in known:
            raise unknown("parameter", str(name), known)
        try:
            found[name] = _read(given, {"j": j, **known})
        except InputError as error:
            raise type(error)(f"{name}: {error}") from None
    return found


def _read(given: Typed, symbols: Mapping[str, sp.Symbol]) -> Value:
    value = read_value(given, symbols)
    if isinstance(value, tuple):
        if not all(each.is_number for each in value):
            raise InputError("A list of steps holds one number for each step.")
        return value
    if strange := {each.name for each in value.free_symbols} - symbols.keys():
        raise unknown("name", min(strange), symbols)
    return value.xreplace({each: symbols[each.name] for each in value.free_symbols})
