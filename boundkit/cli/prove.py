"""`boundkit prove`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from boundkit.cli import common

if TYPE_CHECKING:
    from boundkit.proving.proof import Proof

Seconds = Annotated[float, typer.Option("--seconds", metavar="N", help="How long to work at most.")]
Latex = Annotated[bool, typer.Option("--latex", help="Write the argument out in LaTeX.")]


def command(
    theorem: common.TheoremName,
    values: common.Values = None,
    seconds: Seconds = 60,
    save: Annotated[
        Path | None, typer.Option("--save", metavar="FILE", help="Write the certificate or the witness here.")
    ] = None,
    sketch: Annotated[
        str | None, typer.Option("--sketch", metavar="FILE.py:NAME", help="A bk.Sketch for the search to follow.")
    ] = None,
    latex: Latex = False,
    as_json: common.Json = False,
) -> None:
    """Prove a theorem, or refute it. A parameter that is not given stays general."""
    from boundkit.proving.general.sketch import Sketch
    from boundkit.search.settle import prove
    from boundkit.statements.catalogue import from_file

    statement, hints = common.theorem(theorem), None if sketch is None else from_file(sketch, Sketch)
    with common.progress() as progress:
        proof = prove(statement, common.values(values), hints, seconds, progress=progress)
    show(proof, latex, as_json)
    if save is not None:
        evidence = proof.certificate or proof.witness
        common.say(f"Wrote {evidence.save(save)}." if evidence else f"There is nothing to write to {save}.")
    finish(proof.verdict)


def show(proof: Proof, latex: bool, as_json: bool) -> None:
    if as_json:
        common.out_json(proof.to_json())
    elif latex:
        common.out(proof.latex())
    else:
        from boundkit.notation.printing import blocks

        verdict = map(blocks.Paragraph, str(replace(proof, witness=None)).split("\n\n"))
        common.out(blocks.text([*verdict, *(proof.witness.blocks() if proof.witness else [])]))


def finish(verdict: str) -> NoReturn:
    common.finish({"proved": "holds", "refuted": "refuted", "open": "inconclusive"}[verdict])
