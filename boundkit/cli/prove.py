"""`boundkit prove`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from boundkit.cli import common
from boundkit.notation.printing import blocks
from boundkit.statements import catalogue

if TYPE_CHECKING:
    from boundkit.proving.proof import Proof


def command(
    theorem: common.TheoremName,
    values: common.Values = None,
    seconds: common.Seconds = 60,
    save: Annotated[
        Path | None, typer.Option("--save", metavar="FILE", help="Write the certificate or the witness here.")
    ] = None,
    sketch: Annotated[
        str | None, typer.Option("--sketch", metavar="FILE.py:NAME", help="A bk.Sketch for the search to follow.")
    ] = None,
    latex: common.Latex = False,
    as_json: common.Json = False,
) -> None:
    """Prove a theorem, or refute it. A parameter that is not given stays general."""
    from boundkit.proving.general.sketch import Sketch
    from boundkit.search.audit.deciding import sketch_in
    from boundkit.search.settle import prove

    found = catalogue.selected(theorem)
    statement = common.note_if_false(found.theorem, theorem)
    hints = catalogue.from_file(sketch, Sketch) if sketch else sketch_in(found.file, statement) if found.file else None
    with common.progress() as progress:
        proof = prove(statement, common.values(values), hints, seconds, progress=progress)
    show(proof, latex, as_json)
    common.save(proof.certificate or proof.witness, save, "nothing")
    common.finish(proof.verdict)


def show(proof: Proof, latex: bool, as_json: bool) -> None:
    if as_json:
        common.out_json(proof.to_json())
    elif latex:
        common.out(proof.latex())
    else:
        verdict = map(blocks.Paragraph, str(replace(proof, witness=None)).split("\n\n"))
        common.out(blocks.text([*verdict, *(proof.witness.blocks() if proof.witness else [])]))
