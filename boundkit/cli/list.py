"""`boundkit list`."""

from boundkit.cli import common
from boundkit.statements import catalogue


def command(json: common.Json = False) -> None:
    """List the statements of the catalogue."""
    ids = [each.id for each in catalogue.theorems()]
    if json:
        common.out_json(ids)
    else:
        common.out("\n".join(ids))
