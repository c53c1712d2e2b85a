"""Writing output files."""

import os
import uuid
from pathlib import Path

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
