"""Turns a method into a program, by calling it on placeholders."""

from __future__ import annotations

import copy
import traceback
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from boundkit.errors import InputError
from boundkit.methods.analysis import analysis_of
from boundkit.methods.language import Oracle, State
from boundkit.methods.program import Program, reached
from boundkit.methods.values import Tape, Value, as_vector, numeric, record, traced


class Traceable(Protocol):
    def start(self, f: Oracle, w: Value) -> State: ...
    def advance(self, f: Oracle, s: State) -> State: ...


def trace(method: Traceable, fields: Mapping[str, int | None]) -> Program:
    """The method's program. A field that maps to None stays an input, and any other is that whole number."""
    program = _trace(method, fields)
    seen = _first_seen(program)
    if seen is program and _trace(method, fields) != program:
        _first_seen.cache_clear()
        raise InputError(
            f"{type(method).__name__} computes something else each time that it is called. Take all that is random "
            "from f.draw, f.coordinate and f.coin, and keep all that changes in the state."
        )
    return seen


@lru_cache(maxsize=256)
def _first_seen(program: Program) -> Program:
    """One object for equal programs, so that what is derived from it is kept."""
    return program


def _trace(method: Traceable, fields: Mapping[str, int | None]) -> Program:
    name, tape, stand_in = type(method).__name__, Tape(), copy.copy(method)
    with tape.recording():
        for field, whole in fields.items():
            object.__setattr__(stand_in, field, record("field", "number", label=field) if whole is None else whole)
        w = record("start", "vector")
        with tape.inside("start"):
            shape, start = _returned(stand_in.start, f"{name}.start", w)
        if "w" not in start or start["w"].place != w.place:
            raise InputError(f"{name}.start must return the given point as the iterate: bk.State(w=w, ...).")
        # A part may start as a number, such as 0, and turn out to be a vector.
        while True:
            _, after = _returned(stand_in.advance, f"{name}.advance", _placeholders(shape, start))
            if odd := start.keys() ^ after.keys():
                raise InputError(f"`start` and `advance` of {name} must return the same parts: one lacks `{min(odd)}`.")
            widened = [part for part in start if (start[part].kind, after[part].kind) == ("number", "vector")]
            if not widened:
                break
            start |= {part: as_vector(start[part]) for part in widened}
        for part, value in start.items():
            after[part] = as_vector(after[part]) if value.kind == "vector" else after[part]
            if after[part].kind != value.kind:
                raise InputError(f"{name}'s `{part}` starts as a {value.kind}, and becomes a {after[part].kind}.")
    if vars(stand_in).keys() != vars(method).keys():
        raise InputError(f"{name} sets an attribute in a step. What a method remembers goes in its bk.State.")
    return _checked(name, _without_unused(tape, start, after))


def _returned(function: Callable[..., State], name: str, argument: Value | State) -> tuple[State, dict[str, Value]]:
    """The state that a user's function returns, and its parts one by one. An error says at which line it arose."""
    try:
        state = function(Oracle(), argument)
        if not isinstance(state, State):
            raise InputError(f"It must return a bk.State(w=...), not {state!r:.60}.")
        return state, dict(part for key, value in vars(state).items() for part in _parts(key, value))
    except Exception as error:
        file = getattr(getattr(function, "__code__", None), "co_filename", None)
        frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename == file]
        place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno}: {frames[-1].line})" if frames else ""
        kind = type(error) if isinstance(error, InputError) else InputError
        raise kind(f"{name}{place}: {error}").with_traceback(error.__traceback__) from None


def _parts(name: str, part: object) -> Iterator[tuple[str, Value]]:
    if isinstance(part, tuple | list):
        for at, member in enumerate(part):
            yield from _parts(f"{name}[{at}]", member)
    else:
        value = traced(part)
        yield name, value if value.kind == "table" else numeric(value)


def _placeholders(shape: State, parts: Mapping[str, Value]) -> State:
    def like(name: str, part: object) -> Value | tuple[object, ...]:
        if isinstance(part, tuple | list):
            return tuple(like(f"{name}[{at}]", member) for at, member in enumerate(part))
        return record("state", parts[name].kind, label=name)

    return State(**{name: like(name, part) for name, part in vars(shape).items()})


def _without_unused(tape: Tape, start: Mapping[str, Value], after: Mapping[str, Value]) -> Program:
    operations = tuple(tape.operations)
    kept = reached(operations, (each.place for each in (*start.values(), *after.values())))
    moved = {old: new for new, old in enumerate(kept)}
    return Program(
        tuple(operations[at]._replace(operands=tuple(moved[each] for each in operations[at].operands)) for at in kept),
        tuple(start),
        *(tuple(moved[parts[name].place] for name in start) for parts in (start, after)),
    )


def _checked(name: str, program: Program) -> Program:
    analysis = analysis_of(program)
    if not all(analysis.clock.issuperset(program.operations[at].operands) for at in program.draws):
        raise InputError(
            f"{name}: a coin's chance and a batch's size are known before the run. Use the fields, f.j, f.n and f.d."
        )
    if any(analysis.program.rows_of[at] for at in (*program.start, *program.advance)):
        raise InputError(f"{name}: the position of f.table(lambda i: ...) has no meaning outside that function.")
    return program
