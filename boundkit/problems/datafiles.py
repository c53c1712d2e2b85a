"""Reads LIBSVM files, plain or compressed, and `.npz` files."""

from __future__ import annotations

import bisect
import bz2
import gzip
import io
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from boundkit.errors import InputError

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
_TABLES = {".csv": "read_csv", ".tsv": "read_table", ".xls": "read_excel", ".xlsx": "read_excel", ".ods": "read_excel"}


def read(path: Path) -> tuple[Any, Any]:
    """The rows and the targets."""
    suffix = path.suffix.lower()
    inner = Path(path.stem).suffix.lower() if suffix in _OPENERS else suffix
    if inner in _TABLES:
        raise InputError(f"{path} is a table, and only you know its target column. {_how_to_load(path, inner)}")
    try:
        if suffix == ".npz":
            return _read_arrays(path)
        with _OPENERS.get(suffix, open)(path, "rt", encoding="utf-8-sig", errors="replace") as file:
            return _read_libsvm(path, file.read().encode())
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error


def _read_arrays(path: Path) -> tuple[Any, Any]:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
        if not {"X", "y"} <= set(stored.files):
            raise InputError(f"{path} needs the arrays X and y. Write it with numpy.savez(path, X=X, y=y).")
        try:
            return stored["X"], stored["y"]
        except ValueError as error:
            raise InputError(f"{path} must hold plain arrays of numbers: {error}.") from error


def _read_libsvm(path: Path, content: bytes) -> tuple[Any, Any]:
    loaded = _parse(content)
    if isinstance(loaded, Exception):
        lines = content.splitlines(keepends=True)
        at = bisect.bisect(
            range(len(lines)), False, key=lambda last: isinstance(_parse(b"".join(lines[: last + 1])), Exception)
        )
        cause = "a column index is too large" if isinstance(loaded, OverflowError) else str(loaded)[:80].rstrip(".")
        raise InputError(
            f"{path}, line {at + 1}, is not `label index:value ...` ({cause}): {lines[at].decode().strip()[:60]!r}. "
            f"If the file is a table: {_how_to_load(path, '.csv')}"
        )
    X, y = loaded
    if not X.nnz:
        raise InputError(f"{path} holds no `index:value` pair.")
    return X, y


def _parse(content: bytes) -> Any:
    """What scikit-learn reads, or its error."""
    from sklearn.datasets import load_svmlight_file

    try:
        return load_svmlight_file(io.BytesIO(content))
    except (ValueError, OverflowError, IndexError) as error:
        return error


def _how_to_load(path: Path, suffix: str) -> str:
    return (
        "Load it in Python:\n"
        f"    frame = pandas.{_TABLES[suffix]}({str(path)!r})\n"
        '    problem = bk.Problem(frame.drop(columns="target"), frame["target"], loss=bk.losses.LeastSquares())'
    )
