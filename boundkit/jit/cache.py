"""Keeps machine code on disk. A file that is damaged, or cannot be written, costs only the time to compile."""

from __future__ import annotations

import hashlib
import pickle
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

import numba
from numba.core.caching import FunctionCache
from numba.core.compiler import CompileResult
from numba.core.cpu import CPUContext
from numba.core.serialize import dumps
from numba.core.typing import Signature

from boundkit.errors import InputError
from boundkit.files import write_whole

Kinds: TypeAlias = tuple[numba.types.Type, ...] | Signature

_CHECKSUM = 32  # bytes


class DiskCache(FunctionCache):
    """One file for each set of argument types, named after the function. Its name must say all that it is made of.

    numba's own index overlooks changes in the functions that are called, and two processes can mix up its entries.
    """

    def load_overload(self, kinds: Kinds, context: CPUContext) -> CompileResult | None:
        with suppress(OSError):
            stored = self._file(kinds).read_bytes()
            if hashlib.sha256(stored[_CHECKSUM:]).digest() == stored[:_CHECKSUM]:
                return self._impl.rebuild(context, pickle.loads(stored[_CHECKSUM:]))
        return None

    def save_overload(self, kinds: Kinds, result: CompileResult) -> None:
        if self._impl.check_cachable(result):
            packed = dumps(self._impl.reduce(result))
            with suppress(InputError):
                write_whole(self._file(kinds), hashlib.sha256(packed).digest() + packed)

    def _file(self, kinds: Kinds) -> Path:
        key = hashlib.sha256(f"{numba.__version__} {kinds}".encode()).hexdigest()[:8]
        return Path(self.cache_path, f"{self._impl.filename_base}.{key}.nbc")
