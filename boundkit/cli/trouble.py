"""Ends a command that went wrong: with one line, and never with the status of a verdict."""

from __future__ import annotations

import os
import sys
import traceback
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from typing import TextIO

from boundkit.errors import InputError

TROUBLE, INTERRUPTED, BROKEN_PIPE = 2, 130, 141  # the last two as a shell reports those signals


@contextmanager
def reporting_trouble(*passing: type[BaseException]) -> Iterator[None]:
    """Exit at any error but those that are `passing`. Under `python -X dev` the traceback is printed too."""
    try:
        yield
    except passing:
        raise
    except BaseException as error:
        if any(isinstance(each, KeyboardInterrupt) for each in _causes(error)):  # a library may have wrapped it
            sys.exit(INTERRUPTED)
        with suppress(OSError):
            write(sys.stderr, traceback.format_exc() * sys.flags.dev_mode + f"Error: {_words(error)}")
        sys.exit(TROUBLE)


def write(stream: TextIO | None, text: str) -> None:
    """Print a line at once. A stream that fails is cut off, or Python would try it again at exit."""
    if stream is None:
        raise OSError("it is closed")
    try:
        print(text, file=stream, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__context__


def _words(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "The memory ran out. Try smaller sizes, or fewer workers."
    words = str(error)
    if not isinstance(error, InputError):
        words = " ".join(words.split())[:300]
    if not isinstance(error, InputError | OSError | BrokenExecutor):
        words = f"Unexpected {type(error).__name__}: {words} (`python -X dev -m boundkit ...` shows where)."
    with suppress(ImportError):  # the trouble may be a broken installation
        from boundkit.notation.printing.escape import printable

        return printable(words)
    return ascii(words)[1:-1]
