"""The command line: one thin module for each command."""

from __future__ import annotations

import importlib
import io
import sys
from collections.abc import Sequence

import typer

from boundkit.cli import common
from boundkit.errors import InputError

# Each names a module here with a function `command`, whose docstring is its help.
COMMANDS = [
    "list",
    "show",
    "check",
    "falsify",
    "replay",
    "audit",
    "table",
    "eval",
    "tune",
    "rate",
    "reproduce",
]

_ABOUT = """Evaluate, check and refute the bounds of learning theory.

A theorem is an id from `boundkit list`, or file.py:name. Parameters are name=value.

Exit status: 0 holds or survived, 1 violated or refuted, 2 bad input or inapplicable, 3 inconclusive.
"""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command, and exit with its status. typer ends with 130 at Ctrl-C."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a terminal may lack η
    app = typer.Typer(
        help=_ABOUT,
        callback=lambda: None,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in COMMANDS:
        app.command(name)(importlib.import_module(f"{__name__}.{name}").command)
    try:
        app(arguments, prog_name="boundkit")
    except InputError as error:
        common.say(f"Error: {error}")
        sys.exit(common.BAD_INPUT)
