"""`boundkit verify`."""

from typing import Annotated

import typer

from boundkit.cli import common, prove
from boundkit.errors import InputError
from boundkit.statements import catalogue


def command(
    source: Annotated[str, typer.Argument(metavar="FILE", help="A certificate, or a theorem that has a stored one.")],
    theorem: common.Against = None,
    latex: common.Latex = False,
    as_json: common.Json = False,
) -> None:
    """Check a stored proof again, exactly and with no solver."""
    from boundkit.proving.verify import verify

    with common.waiting("Checking the certificate"):
        if common.is_stored(source):
            proof = verify(source, common.against(theorem, source))
        elif (statement := catalogue.theorem(source)).proof is not None:
            proof = verify(statement.proof, theorem or statement)
        else:
            raise InputError(f"{statement.id} has no stored proof. To look for one: boundkit prove {source}")
    prove.show(proof, latex, as_json)
    common.finish(proof.verdict)
