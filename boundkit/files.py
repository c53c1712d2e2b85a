"""Writing output files, and reading the versioned ones back."""

import json
import os
import re
import shutil
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from boundkit import limits
from boundkit.errors import InputError, unknown

JSON = Mapping[str, "JSON"] | Sequence["JSON"] | str | float | None
T = TypeVar("T")


def require_path(path: str | os.PathLike[str]) -> Path:
    """The path, which must be one: a number would name an open file."""
    if not isinstance(path, str | os.PathLike) or not isinstance(name := os.fspath(path), str) or "\0" in name:
        raise InputError(f"Expected the path of a file, not {path!r:.60}.")
    return Path(path)


def write_whole(path: str | os.PathLike[str], content: str | bytes) -> Path:
    """Replace the file whole or not at all, and make its folder if need be. A link keeps pointing to it."""
    require_path(path)
    try:
        target = Path(os.path.realpath(path))
        _require_replaceable(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.parent / f".{uuid.uuid4().hex}.part"
        try:
            draft.write_bytes(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    return Path(path)


def require_writable(folder: str | os.PathLike[str]) -> None:
    """Makes the folder, so that one that cannot be written is refused before a long piece of work."""
    write_whole(require_path(folder) / ".boundkit", "").unlink(missing_ok=True)


def write_json(path: str | os.PathLike[str], content: JSON) -> Path:
    """`write_whole` for JSON, indented but with each innermost list on one line."""
    spread = json.dumps(content, indent=1)
    # No JSON string holds a raw line break, so none is touched.
    return write_whole(path, re.sub(r"\[\n[^][{}]*\]", lambda found: re.sub(r"\n *", "", found[0]), spread) + "\n")


def _require_replaceable(target: Path) -> None:
    if not target.exists():
        nearest = next(each for each in target.parents if each.exists())
        if not nearest.is_dir():
            raise OSError(f"{nearest} is not a folder")
    elif not target.is_file():
        raise OSError("it is a folder" if target.is_dir() else "it is not an ordinary file")
    elif not os.access(target, os.W_OK):
        raise OSError("it is read-only")


def read_json(path: str | os.PathLike[str]) -> JSON:
    """The content of a JSON file. A decimal comes back as the text that was typed."""
    require_path(path)
    try:
        limits.require(f"The size of {path} in bytes", os.stat(path).st_size, limits.STORED_BYTES)
        return json.loads(Path(path).read_bytes(), parse_float=str, object_pairs_hook=_without_repeats)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except KeyError as error:
        raise InputError(f"{path} has the key {error!s:.60} twice in one object.") from error
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not whole JSON; it may be truncated: {error}.") from error


def read_versioned(path: str | os.PathLike[str], kind: str, version: int) -> dict[str, JSON]:
    """The content of a JSON file whose "format" is `kind`, and whose "version" is at most this one."""
    content = read_json(path)
    if not isinstance(content, dict) or content.get("format") != kind or type(content.get("version")) is not int:
        raise InputError(f'{path} is not a {kind} file: it needs "format": "{kind}" and a whole "version".')
    if not 1 <= content["version"] <= version:
        raise InputError(
            f"{path} has format version {content['version']}, and this boundkit reads versions up to {version}. "
            "For a newer file, upgrade boundkit."
        )
    return content


def _without_repeats(pairs: list[tuple[str, JSON]]) -> dict[str, JSON]:
    found: dict[str, JSON] = {}
    for key, value in pairs:
        if key in found:
            raise KeyError(key)
        found[key] = value
    return found


def fields(what: str, content: JSON, names: Sequence[str]) -> list[JSON]:
    """The values of a JSON object that has just these keys."""
    if not isinstance(content, dict):
        raise InputError(f"{what} must be an object with the keys {', '.join(names)}, not {content!r:.60}.")
    if strange := content.keys() - set(names):
        raise unknown("key", min(strange), names)
    if missing := [name for name in names if name not in content]:
        raise InputError(f'{what} lacks "{missing[0]}".')
    return [content[name] for name in names]


def typed(what: str, content: JSON, kind: type[T]) -> T:
    """The content, which must be of this kind: `list`, `dict`, `str`, `int` or `bool`."""
    if not isinstance(content, kind) or type(content) is not kind:
        words = {"list": "a list", "dict": "an object", "str": "a text", "int": "a whole number"}
        raise InputError(f"{what} must be {words.get(kind.__name__, 'true or false')}, not {content!r:.60}.")
    return content
