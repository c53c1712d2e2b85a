"""The command line: one thin module for each command."""

from __future__ import annotations

import importlib
import io
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from boundkit.cli.trouble import BROKEN_PIPE, reporting_trouble

if TYPE_CHECKING:
    import typer

# Each names a module here with a function `command`, whose docstring is its help.
COMMANDS = [
    "list",
    "show",
    "check",
    "falsify",
    "replay",
    "worst",
    "prove",
    "verify",
    "audit",
    "table",
    "eval",
    "tune",
    "rate",
    "reproduce",
]

_ABOUT = """Evaluate, check and refute the bounds of learning theory.

A theorem is an id from `boundkit list`, or file.py:name. Parameters are name=value.

Exit status: 0 holds, survived or proved; 1 violated or refuted; 2 bad input, inapplicable or trouble;
3 inconclusive or open.
"""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command, and exit with its status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a terminal may lack η
    with reporting_trouble(), _ending_at_ctrl_c():
        app = _app()
    try:
        with reporting_trouble(SystemExit):
            app(arguments, prog_name="boundkit")
    except SystemExit as ended:  # typer exits with 1 if nobody reads its help
        sys.exit(BROKEN_PIPE if ended.code == 1 and isinstance(ended.__context__, BrokenPipeError) else ended.code)


def _app() -> typer.Typer:
    import typer

    app = typer.Typer(
        help=_ABOUT,
        callback=lambda: None,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in COMMANDS:  # each is guarded, since typer would turn some errors into the status 1
        app.command(name)(reporting_trouble(typer.Exit)(importlib.import_module(f"{__name__}.{name}").command))
    return app


@contextmanager
def _ending_at_ctrl_c() -> Iterator[None]:
    """An import may swallow a `KeyboardInterrupt`, and so far there is nothing to clean up."""
    usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not usual or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
