"""`boundkit list`."""

from boundkit.cli import common
from boundkit.report.tables import formats, statements
from boundkit.statements import catalogue


def command(names: common.Names = None, as_json: common.Json = False) -> None:
    """List the statements of the catalogue, of a topic or of a file."""
    theorems = catalogue.theorems(*names or ())
    if as_json:
        common.out_json([statements.record(each) for each in theorems])
        return
    common.out(formats.text(statements.index(theorems)))
    if not names:
        common.out(formats.paragraph(f"Topics, for `boundkit list TOPIC`: {', '.join(catalogue.topics())}."))
