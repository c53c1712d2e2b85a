"""`boundkit list`."""

from boundkit.cli import common
from boundkit.report.tables import formats, statements
from boundkit.statements import catalogue


def command(json: common.Json = False) -> None:
    """List the statements of the catalogue."""
    theorems = catalogue.theorems()
    if json:
        common.out_json([statements.record(each) for each in theorems])
    else:
        common.out(formats.text(statements.index(theorems)))
