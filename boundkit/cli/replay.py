"""`boundkit replay`."""

from typing import Annotated

import typer

from boundkit.cli import common
from boundkit.errors import InputError
from boundkit.statements import catalogue, wording


def command(
    source: Annotated[str, typer.Argument(metavar="FILE|ID", help="A witness file, or a statement that has one.")],
    theorem: common.Against = None,
    latex: Annotated[bool, typer.Option("--latex", help="Print the counterexample in LaTeX.")] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print the counterexample in Markdown.")] = False,
    as_json: common.Json = False,
) -> None:
    """Check a stored counterexample again.

    It refutes the statement only if the verdict is "violated", and the exit status is then 1.
    """
    from boundkit.notation.printing import blocks
    from boundkit.witnesses.witness import Witness

    if common.is_stored(source):
        witness = Witness.load(source, common.against(theorem, source))
    else:
        owner = catalogue.theorem(source)
        if owner.witness is None:
            raise InputError(f"{owner.id} has no stored counterexample. `boundkit falsify {source}` looks for one.")
        witness = Witness.load(owner.witness, theorem or owner)
    with common.waiting(f"Replaying the counterexample to {witness.theorem.id}"):
        result = witness.result
    if result.verdict == "violated" and (repair := catalogue.repair_of(witness.theorem)):
        common.say(f"Note: {result.theorem} is {wording.falsity(witness.theorem)}. Its repair is {repair.id}.")
    words = (blocks.latex if latex else blocks.markdown if markdown else blocks.text)(witness.blocks())
    common.conclude(result, as_json, words if latex or markdown else f"{result}\n\n{words}")
