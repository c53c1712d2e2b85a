"""`boundkit replay`."""

from pathlib import Path
from typing import Annotated

import typer

from boundkit.cli import common
from boundkit.errors import InputError
from boundkit.statements import catalogue


def command(
    source: Annotated[str, typer.Argument(metavar="FILE|ID", help="A witness file, or a statement that has one.")],
    theorem: Annotated[
        str | None, typer.Option("--theorem", metavar="THEOREM", help="Check it against this id or file.py:name.")
    ] = None,
    latex: Annotated[bool, typer.Option("--latex", help="Print the counterexample in LaTeX.")] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print the counterexample in Markdown.")] = False,
    json: common.Json = False,
) -> None:
    """Check a stored counterexample again.

    It refutes the statement only if the verdict is "violated", and the exit status is then 1.
    """
    from boundkit.notation.printing import blocks
    from boundkit.witnesses.witness import Witness

    if source.endswith(".json") or "/" in source.rpartition(".py:")[2] or Path(source).is_file():
        witness = Witness.load(source, theorem)
    else:
        owner = catalogue.theorem(source)
        if owner.witness is None:
            raise InputError(f"{owner.id} has no stored counterexample. `boundkit falsify {source}` looks for one.")
        witness = Witness.load(owner.witness, theorem or owner)
    with common.waiting(f"Replaying the counterexample to {witness.theorem.id}"):
        result = witness.result
    if result.verdict == "violated" and (repair := catalogue.repair_of(witness.theorem)):
        common.say(f"Note: {result.theorem} is false as printed. Its repair is {repair.id}.")
    words = (blocks.latex if latex else blocks.markdown if markdown else blocks.text)(witness.blocks())
    common.conclude(result, json, words if latex or markdown else f"{result}\n\n{words}")
