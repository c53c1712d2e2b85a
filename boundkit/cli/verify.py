"""`boundkit verify`."""

from typing import Annotated

import typer

from boundkit.cli import common, prove


def command(
    source: Annotated[str, typer.Argument(metavar="FILE", help="A certificate.")],
    theorem: Annotated[
        str | None, typer.Option("--theorem", metavar="THEOREM", help="Check it against this id or file.py:name.")
    ] = None,
    latex: prove.Latex = False,
    as_json: common.Json = False,
) -> None:
    """Check a stored proof again, exactly and with no solver."""
    from boundkit.proving.verify import verify

    with common.waiting("Checking the certificate"):
        proof = verify(source, theorem)
    prove.show(proof, latex, as_json)
    prove.finish(proof.verdict)
