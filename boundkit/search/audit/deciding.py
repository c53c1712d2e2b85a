"""Decides one statement: by its stored files if they fit, and otherwise by a search, if time is given for one."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from boundkit.errors import InputError
from boundkit.notation.printing import blocks
from boundkit.notation.printing.blocks import Block, Paragraph
from boundkit.parallel.isolation import Failure, attempt
from boundkit.proving.general.sketch import Sketch
from boundkit.proving.proof import Proof, spelled
from boundkit.proving.verify import verify
from boundkit.statements.theorem import Theorem
from boundkit.statements.userfile import UserFile
from boundkit.trusted.certificate import Certificate
from boundkit.witnesses.witness import Witness


@dataclass(frozen=True)
class Stored:
    """A file, and what it holds. It is read where the audit runs, since a worker may be on another machine."""

    path: Path
    content: Certificate | Witness | InputError


def read_stored(theorem: Theorem, proof: Path | None, witness: Path | None) -> list[Stored]:
    """The files that the theorem names, and then these two of an earlier audit. Witnesses come first."""
    loaders: dict[Path, Callable[[Path], Certificate | Witness]] = {}
    kinds: list[Callable[[Path], Certificate | Witness]] = [partial(Witness.load, theorem=theorem), Certificate.load]
    paths = theorem.witness, theorem.proof, witness, proof
    for path, load in zip(paths, kinds * 2, strict=True):
        if path is not None and os.path.abspath(path) not in map(os.path.abspath, loaders):
            loaders[path] = load
    found = []
    for path, load in loaders.items():
        try:
            found.append(Stored(path, load(path)))
        except InputError as error:
            found.append(Stored(path, error))
    return found


def sketch_in(file: UserFile, theorem: Theorem) -> Sketch | None:
    """What the file's dictionary `sketches` has under the theorem's id."""
    sketches = file.variables.get("sketches", {})
    if not isinstance(sketches, dict) or not all(isinstance(each, Sketch) for each in sketches.values()):
        raise InputError(f'{file.path}: `sketches` maps ids to sketches, as in {{"{theorem.id}": bk.Sketch(...)}}.')
    return sketches.get(theorem.id)


class Written(NamedTuple):
    """Text in both forms. Formulas do not travel between processes as they stand: sympy would evaluate them."""

    latex: str
    markdown: str

    @classmethod
    def of(cls, *text: Block) -> Written:
        return cls(blocks.latex(text), blocks.markdown(text))

    @classmethod
    def safely(cls, write: Callable[[], Sequence[Block]]) -> Written:
        """A verdict stands even if something cannot be put into words."""
        written = attempt(lambda: cls.of(*write()))
        if isinstance(written, Failure):
            return cls.of(Paragraph(f"This part could not be written out. {written.reason}"))
        return written


@dataclass
class Decision:
    """What the stored files and the search came to."""

    proof: Proof | None = None
    witness: Witness | None = None  # with its result, which may be no violation
    file: Path | None = None  # that holds the proof or the witness
    unfit: dict[Path, str] = field(default_factory=dict)  # the stored files that decide nothing, and why
    trouble: str = ""
    argument: Written | None = None  # the proof, the counterexample, or else the tightest instance


def decide(
    theorem: Theorem, stored: Sequence[Stored], seconds: float | None, sketch: Sketch | None, explain: bool
) -> Decision:
    """Every stored file is judged afresh. With `explain`, the argument or the counterexample is written out."""
    decision = Decision()
    for each in stored:
        _judge(theorem, each, decision)
    if decision.file is None and seconds is not None:
        from boundkit.search.settle import prove

        decision.proof = prove(theorem, sketch=sketch, seconds=seconds)
        decision.witness, decision.trouble = decision.proof.witness, ""
    elif decision.witness is not None and decision.file is not None and decision.proof is None:
        declared = seconds is None and decision.file == theorem.witness
        decision.proof = None if declared else Proof(theorem, "refuted", witness=decision.witness)
    decision.argument = Written.safely(partial(_argument, decision)) if explain else None
    return decision


def _argument(decision: Decision) -> Sequence[Block]:
    if decision.witness is not None and decision.witness.result.verdict == "violated":
        return decision.witness.blocks()
    shown = decision.proof and (decision.proof if decision.proof.verdict == "proved" else decision.proof.nearest)
    return shown.blocks() if shown else ()


def _judge(theorem: Theorem, stored: Stored, decision: Decision) -> None:
    """What the theorem itself names is recorded even if it fails. What an earlier audit left must decide to count."""
    path, content = stored.path, stored.content
    declared = path in (theorem.proof, theorem.witness)
    try:
        if isinstance(content, InputError):
            raise content
        if isinstance(content, Witness):
            result = content.result
            why = f"The verdict on it is {result.verdict}. {result.reason}" * (result.verdict != "violated")
            if (declared or not why) and decision.file is None:
                decision.witness = content
        else:
            proof = verify(content, theorem)
            if proof.at:
                proof = Proof(theorem, "open", reason=f"It covers only {spelled(proof.at)}.")
            why = (proof.reason or "It does not verify.") * (proof.verdict != "proved")
            if declared or not why:
                decision.proof = proof
    except InputError as error:
        why = str(error).removeprefix(f"{path}: ")
        decision.trouble = str(error) if declared else decision.trouble
    if why:
        decision.unfit[path] = why.strip()
    else:
        decision.file = decision.file or path
