"""Finding theorems by name: in the installed catalogues, or in a user's file."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TypeAlias

from boundkit.errors import InputError, unknown
from boundkit.statements.theorem import Theorem
from boundkit.statements.userfile import Fault, Kind, UserFile

Name: TypeAlias = Theorem | str | os.PathLike[str]

_found: dict[str, Theorem] = {}
_topics: dict[str, Sequence[Theorem]] = {}
_loading = threading.RLock()


@dataclass(frozen=True)
class Selected:
    """A theorem, and the user's file that it came from, if any."""

    theorem: Theorem
    file: UserFile | None = None


@dataclass
class Selection:
    """What some names stand for, and the definitions in whole files that gave no theorem."""

    selected: list[Selected] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    has_whole_file: bool = False


def theorems(*names: Name) -> list[Theorem]:
    """The theorems that the names stand for; with no name, those of every installed catalogue.

    A name is an id, a topic, `papers`, a whole `file.py`, or `file.py:name` with an id or a variable.
    """
    selection = select(names or None)
    if selection.faults:
        raise InputError(selection.faults[0].reason)
    return [each.theorem for each in selection.selected]


def select(names: Name | Iterable[Name] | None) -> Selection:
    """Like `theorems`, but it goes on past a fault in a file. Each file is run once."""
    if names is None:
        return Selection([*map(Selected, _registered().values())])
    selection, run = Selection(), cache(_run)
    for given in names if isinstance(names, Iterable) and not isinstance(names, str) else [names]:
        name = os.fspath(given) if isinstance(given, os.PathLike) else given
        path, part = _split(name) if isinstance(name, str) else ("", "")
        file = run(path) if path else None
        if file and not part:
            group, faults = file.theorems()
            selection.has_whole_file = True
            selection.faults += [each for each in faults if each not in selection.faults]
        elif not file and isinstance(name, str) and name not in _registered():
            if name not in _topics:
                raise unknown("theorem or topic", name, [*_registered(), *_topics])
            group = list(_topics[name])
        else:
            selection.selected.append(Selected(file.theorem(part) if file else theorem(name), file))
            continue
        known = {id(each.theorem) for each in selection.selected}
        selection.selected += [Selected(each, file) for each in group if id(each) not in known]
    return selection


def theorem(name: str | Theorem) -> Theorem:
    """The theorem with this id, or the one that `file.py:name` defines, by its variable or its id."""
    return selected(name).theorem


def selected(name: str | Theorem) -> Selected:
    """The same, with its file."""
    if isinstance(name, Theorem):
        return Selected(name)
    if not isinstance(name, str):
        raise InputError(f"Expected a theorem or its id, not {name!r}.")
    path, part = _split(name)
    if path:
        return Selected((file := _run(path)).theorem(part), file)
    if name in _registered():
        return Selected(_registered()[name])
    if name in _topics:
        raise InputError(f"{name} is a topic, and one theorem is needed here. `boundkit list {name}` has their ids.")
    raise unknown("theorem", name, _registered())


def with_claim(name: str | Theorem, purpose: str) -> Theorem:
    """As `theorem`, but one that is for display only is refused. The purpose is a verb, such as "check"."""
    found = theorem(name)
    if found.claim is None:
        raise InputError(f"{found.id} is for display only: it has no explicit constants to {purpose}.")
    return found


def by_id(name: str) -> Theorem:
    """The catalogue's theorem. A name that comes from a stored file must never make boundkit run `file.py:name`."""
    if name not in _registered():
        raise InputError(f"{name[:60]!r} is not in the catalogue. Pass theorem=, or --theorem file.py:name.")
    return _registered()[name]


def topics() -> dict[str, Sequence[Theorem]]:
    """The built-in catalogue's folders, `papers`, and each other catalogue by the name of its entry point."""
    _registered()
    return dict(_topics)


def repair_of(statement: Theorem) -> Theorem | None:
    """The catalogue's repair of one of its own statements."""
    if _registered().get(statement.id) != statement:
        return None
    return next((each for each in _registered().values() if each.repairs == statement.id), None)


def from_file(reference: str, kind: type[Kind]) -> Kind:
    """The object that `file.py:name` names, or the only one in `file.py`. This runs the file."""
    path, part = _split(reference)
    return _run(path or reference).one(part, kind)


def is_in_file(name: str) -> bool:
    """Whether the name is `file.py` or `file.py:name`."""
    return bool(_split(name)[0])


def _split(name: str) -> tuple[str, str]:
    """The file, if the name has one, and what follows its colon."""
    stem, colon, part = name.partition(".py:")
    return (f"{stem}.py", part) if colon else (name * name.endswith(".py"), "")


def _run(path: str) -> UserFile:
    return UserFile(path, foreign=lambda each: _found.get(each.id) is each)


def _registered() -> dict[str, Theorem]:
    """While a catalogue loads, it sees those before it, so it can build on the built-in one."""
    with _loading:
        while waiting := _waiting():
            catalogue = waiting.pop(0)
            try:
                _register(catalogue)
            except BaseException:
                waiting.insert(0, catalogue)  # so that the error comes again, not a catalogue with gaps
                raise
    return _found


def _register(catalogue: EntryPoint) -> None:
    members = list(catalogue.load())
    for each in members:
        if _found.setdefault(each.id, each) != each:
            raise InputError(f"Two catalogues define {each.id}; the second is {catalogue.value}.")
    for name, topic in (
        sys.modules[catalogue.module].TOPICS if _is_ours(catalogue) else {catalogue.name: members}
    ).items():
        _topics.setdefault(name, topic)


@cache
def _waiting() -> list[EntryPoint]:
    """The catalogues that are yet to be loaded, the built-in one first."""
    return sorted(entry_points(group="boundkit.theorems"), key=lambda entry: (not _is_ours(entry), entry.name))


def _is_ours(catalogue: EntryPoint) -> bool:
    return catalogue.module == "boundkit_theorems"
