"""Writing output files, and reading the versioned ones back."""

import json
import os
import uuid
from pathlib import Path
from typing import Any

from boundkit import limits
from boundkit.errors import InputError


def write_whole(path: str | os.PathLike[str], content: str | bytes) -> Path:
    """Replace the file whole or not at all, and make its folder if need be."""
    target = Path(path)
    draft = target.parent / f".{uuid.uuid4().hex}.part"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from error
    return target


def read_versioned(path: str | os.PathLike[str], kind: str, version: int) -> dict[str, Any]:
    """A JSON file whose "format" is `kind`, and whose "version" is at most this one."""
    try:
        limits.require(f"The size of {path} in bytes", os.stat(path).st_size, limits.STORED_BYTES)
        content = json.loads(Path(path).read_bytes(), parse_float=str)  # a decimal stays exactly as it was typed
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not whole JSON; it may be truncated: {error}.") from error
    if not isinstance(content, dict) or content.get("format") != kind or type(content.get("version")) is not int:
        raise InputError(f'{path} is not a {kind} file: it needs "format": "{kind}" and a whole "version".')
    if not 1 <= content["version"] <= version:
        raise InputError(
            f"{path} has format version {content['version']}, and this boundkit reads versions up to {version}. "
            "For a newer file, upgrade boundkit."
        )
    return content
