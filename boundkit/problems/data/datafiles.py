"""Reads LIBSVM files, plain or compressed, and `.npz` files."""

import bz2
import codecs
import gzip
import io
import lzma
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse

from boundkit import limits
from boundkit.arithmetic.arrays import FloatArray
from boundkit.errors import InputError
from boundkit.problems.data.arrays import Reals, Rows

_PACKED = (".gz", ".bz2", ".xz")
_TABLES = {
    ".csv": "read_csv",
    ".tsv": "read_table",
    ".parquet": "read_parquet",
    **dict.fromkeys((".xls", ".xlsx", ".xlsm", ".ods"), "read_excel"),
}
_CHUNK = 1 << 22  # bytes; between two of them Ctrl-C is heard


def read(path: Path) -> tuple[Rows, Reals]:
    """The rows and the targets."""
    suffix = path.suffix.lower()
    inner = Path(path.stem).suffix.lower() if suffix in _PACKED else suffix
    if inner in _TABLES:
        raise InputError(f"{path} is a table, and only you know its target column. {_how_to_load(path, inner)}")
    try:
        return _read_arrays(path) if suffix == ".npz" else _read_libsvm(path, _text(path))
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise InputError(f"Cannot read {path}: {cause.rstrip('.')}.") from error


def _read_arrays(path: Path) -> tuple[Rows, Reals]:
    with zipfile.ZipFile(path) as archive:
        _require_size(path, sum(member.file_size for member in archive.infolist()))
    with path.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
        if not {"X", "y"} <= set(stored.files):
            raise InputError(f"{path} needs the arrays X and y. Write it with numpy.savez(path, X=X, y=y).")
        try:
            return stored["X"], stored["y"]
        except (ValueError, MemoryError) as error:
            raise InputError(f"{path} must hold plain, whole arrays of numbers: {error}.") from error


def _text(path: Path) -> bytes:
    """The content with Unix line ends and no byte-order mark. A comment may be in any encoding."""
    _require_size(path, path.stat().st_size)
    suffix, content = path.suffix.lower(), io.BytesIO()
    with gzip.open(path) if suffix == ".gz" else path.open("rb") as file:
        chunks = iter(partial(file.read, _CHUNK), b"")
        if suffix in (".bz2", ".xz"):
            chunks = _unpacked(chunks, bz2.BZ2Decompressor if suffix == ".bz2" else lzma.LZMADecompressor)
        for chunk in chunks:
            content.write(chunk)
            _require_size(path, content.tell())
    return content.getvalue().removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _unpacked(
    chunks: Iterator[bytes], start: Callable[[], bz2.BZ2Decompressor | lzma.LZMADecompressor]
) -> Iterator[bytes]:
    """Every stream. `bz2.open` and `lzma.open` end in silence at padding, or at a later stream that is damaged."""
    packed = b""
    while packed or (packed := next(chunks, b"")):
        if not (packed := packed.lstrip(b"\0")):
            continue
        stream = start()
        while not stream.eof:
            if stream.needs_input and not (packed := packed or next(chunks, b"")):
                raise EOFError("it ended before the end of its compressed data")
            yield stream.decompress(packed, _CHUNK)
            packed = b""
        packed = stream.unused_data


def _require_size(path: Path, size: int) -> None:
    limits.require(f"The size of {path} in bytes, unpacked,", size, limits.DATA_BYTES)


def _read_libsvm(path: Path, content: bytes) -> tuple[Rows, Reals]:
    if isinstance(loaded := _parse(content), Exception):
        raise InputError(_what_is_wrong(path, content.splitlines(), loaded))
    X, y = loaded
    if not X.nnz:
        raise InputError(f"{path} holds no `index:value` pair." if len(y) else f"{path} holds no example.")
    return X, y


def _parse(content: bytes) -> tuple[scipy.sparse.csr_matrix, FloatArray] | Exception:
    """What scikit-learn reads, or its error."""
    from sklearn.datasets import load_svmlight_file

    try:
        return load_svmlight_file(io.BytesIO(content))
    except (ValueError, OverflowError, IndexError) as error:
        return error


def _what_is_wrong(path: Path, lines: list[bytes], error: Exception) -> str:
    """scikit-learn does not name the first bad line, so halving finds it."""
    first, last = 0, len(lines)
    while last - first > 1:
        middle = (first + last) // 2
        bad = isinstance(_parse(b"\n".join(lines[first:middle])), Exception)
        first, last = (first, middle) if bad else (middle, last)
    data = lines[first].partition(b"#")[0].strip()
    line = data.decode(errors="replace")
    place = f"{path}, line {first + 1}, {line[:60]!r},"
    if isinstance(error, OverflowError):
        return f"{place} has a column index past the limit of {limits.COLUMNS:,}."
    if line.encode() != data or b"\0" in data:
        return f"{place} is not UTF-8 text. Save it as that, or end its name in {', '.join(_PACKED)} or .npz."
    if odd := next((each for each in line if not " " <= each <= "~" and each != "\t"), None):
        name = unicodedata.name(odd, "a control character").lower()
        return f"{place} holds the character U+{ord(odd):04X} ({name}). Write plain spaces, digits and signs."
    if ":" in line:
        return f"{place} is not `label index:value ...`: {str(error)[:100].rstrip('.')}."
    return f"{place} is not `label index:value ...`. Is the file a table? {_how_to_load(path, '.csv')}"


def _how_to_load(path: Path, suffix: str) -> str:
    return (
        "Load it in Python:\n"
        f"    frame = pandas.{_TABLES[suffix]}({str(path)!r})\n"
        '    problem = bk.Problem(frame.drop(columns="target"), frame["target"], loss=bk.losses.LeastSquares())'
    )
