"""`boundkit table`."""

from pathlib import Path
from typing import Annotated

import typer

from boundkit.cli import common
from boundkit.files import write_whole
from boundkit.statements.catalogue import is_in_file

_SUFFIXES = {".md": "markdown", ".csv": "csv", ".txt": "text", ".json": "json"}


def command(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="ITEM|NAME=VALUE", help="Ids, topics, .py or .json files, and values: n=100,1000."),
    ] = None,
    kind: Annotated[
        str | None, typer.Option("--kind", metavar="KIND", help="statements, values, comparison, errata or results.")
    ] = None,
    format: Annotated[
        str | None, typer.Option("--format", metavar="FORMAT", help="latex (the default), markdown, csv or text.")
    ] = None,
    standalone: Annotated[bool, typer.Option("--standalone", help="A whole LaTeX document, not a fragment.")] = False,
    output: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="FILE", help="Write here, in the format of its suffix.")
    ] = None,
    as_json: common.Json = False,
) -> None:
    """Write a table in LaTeX, Markdown or CSV.

    With no arguments it holds the whole catalogue. With values it holds the bounds over their grid, and with the .json
    files of checks or of an audit, their results.
    """
    from boundkit.report.tables.table import is_stored, table

    values = [each for each in arguments or () if "=" in each and not is_stored(each) and not is_in_file(each)]
    names = [each for each in arguments or () if each not in values]
    items = [item for name in names for item in ([name] if is_stored(name) else common.theorems(name))]
    format = "json" if as_json else format or _SUFFIXES.get(output.suffix if output else "", "latex")
    with common.waiting("Making the table"):
        written = table(items or None, kind=kind, at=common.values(values), format=format, standalone=standalone)
    if output is None:
        common.out(written)
    else:
        common.say(f"Wrote {write_whole(output, written)}")
