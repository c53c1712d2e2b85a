"""Finding theorems: in the installed catalogues by id, or in a user's file as `file.py:name`."""

from __future__ import annotations

import runpy
import sys
import threading
import traceback
from contextlib import redirect_stdout
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import TypeVar

from boundkit.errors import InputError, unknown
from boundkit.statements.theorem import Theorem

Kind = TypeVar("Kind")

_found: dict[str, Theorem] = {}
_loading = threading.RLock()


def theorems() -> list[Theorem]:
    """Every statement of every catalogue that registers under the entry point `boundkit.theorems`."""
    return list(_registered().values())


def theorem(name: str | Theorem) -> Theorem:
    """The theorem with this id, or the one that `file.py:name` defines."""
    if isinstance(name, Theorem):
        return name
    if not isinstance(name, str):
        raise InputError(f"Expected a theorem or its id, not {name!r}.")
    if ".py:" in name or name.endswith(".py"):
        return from_file(name, Theorem)
    if name not in _registered():
        raise unknown("theorem", name, _registered())
    return _registered()[name]


def repair_of(statement: Theorem) -> Theorem | None:
    """The catalogue's repair of one of its own statements."""
    if _registered().get(statement.id) != statement:
        return None
    return next((each for each in theorems() if each.repairs == statement.id), None)


def from_file(reference: str, kind: type[Kind]) -> Kind:
    """The object that `file.py:name` names, or the only one in `file.py`. This runs the file."""
    file, _, name = reference.rpartition(":") if ".py:" in reference else (reference, "", "")
    if not Path(file).is_file():
        raise InputError(f"There is no file {file}.")
    folder = str(Path(file).resolve().parent)
    if folder not in sys.path:
        sys.path.append(folder)  # so that it can import the files beside it
    try:
        with redirect_stdout(sys.stderr):  # standard output is for the result
            namespace = runpy.run_path(file, run_name="<user file>")
    except (Exception, SystemExit) as error:  # its exit status would read as a verdict
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
        place = f"{file}, line {lines[-1]}" if lines else file
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{place}: {cause}") from error
    found = {key: value for key, value in namespace.items() if isinstance(value, kind)}
    what = kind.__name__.lower()
    if not found:
        raise InputError(f"{file} defines no {what}. Assign one to a name at the top level of the file.")
    if not name:
        if len(found) > 1:
            raise InputError(f"{file} defines {', '.join(found)}. Name one, as in {file}:{next(iter(found))}.")
        name = next(iter(found))
    if name not in found:
        raise InputError(f"{file}: {unknown(what, name, found)}")
    return found[name]


def _registered() -> dict[str, Theorem]:
    """While a catalogue loads, it sees those before it, so it can build on the built-in one."""
    with _loading:
        while waiting := _waiting():
            catalogue = waiting.pop(0)
            try:
                for each in catalogue.load():
                    if _found.setdefault(each.id, each) != each:
                        raise InputError(f"Two catalogues define {each.id}; the second is {catalogue.value}.")
            except BaseException:
                waiting.insert(0, catalogue)  # so that the error comes again, not a catalogue with gaps
                raise
    return _found


@cache
def _waiting() -> list[EntryPoint]:
    """The catalogues that are yet to be loaded, the built-in one first."""
    registered = entry_points(group="boundkit.theorems")
    return sorted(registered, key=lambda entry: (entry.module != "boundkit_theorems", entry.name))
