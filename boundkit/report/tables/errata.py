"""A table of what is false or unproved as printed: the cause, the counterexample and the repair."""

from collections.abc import Sequence

from boundkit.notation.printing.blocks import Items
from boundkit.notation.printing.prose import Formula, Line
from boundkit.proving.verify import stored_proof
from boundkit.report.tables import statements
from boundkit.report.tables.layout import Cell, Column, Table, cell
from boundkit.statements import catalogue, wording
from boundkit.statements.theorem import Theorem
from boundkit.witnesses.witness import Witness


def errata(theorems: Sequence[Theorem]) -> Table:
    """Replays each counterexample: a statement is called false only if that violates it."""
    columns = [
        *statements.NAME,
        Column("Finding", under=True),
        Column("Claim", banner="Claim, counterexample and repair"),
        Column("Where", under=True, label="where "),
        Column("Cause", under=True),
        Column("Counterexample", under=True, label="Counterexample: "),
        Column("Repair", under=True, label="Repair: "),
        Column("Changes", under=True),
    ]
    rows = []
    for theorem in theorems:
        witness = None if theorem.witness is None else Witness.load(theorem.witness, theorem)
        refuted = witness is not None and witness.result.verdict == "violated"
        finding = wording.falsity(theorem) if refuted else _settled(theorem)
        repair = catalogue.repair_of(theorem)
        mending = (
            (cell(f"{repair.id} ({_settled(repair)}). {repair.note}"), _changes(theorem, repair))
            if repair
            else (cell(), cell())
        )
        counterexample = _sentences(witness) if witness else cell()
        parts = wording.parts(theorem)
        printed = parts["Claim"], parts["Where"], cell(theorem.note)
        rows.append([*statements.name(theorem), cell(finding), *printed, counterexample, *mending])
    return Table("Errata", columns, rows, ["A repair is a proposal. It is proved only if its stored proof verifies."])


def _sentences(witness: Witness) -> Cell:
    return [line for each in witness.blocks() for line in (each.lines if isinstance(each, Items) else [each.words()])]


def _settled(theorem: Theorem) -> str:
    proof = stored_proof(theorem)
    return "open" if proof is None else proof.verdict


def _changes(printed: Theorem, repair: Theorem) -> Cell:
    """How the repair differs from the printed statement."""
    lines: list[Line] = []
    for part, heading, words in (("assumes", "Loss", wording.assumptions), ("where", "Conditions", wording.formulas)):
        before, after = getattr(printed, part), getattr(repair, part)
        added = words(repair, [each for each in after if each not in before])
        dropped = words(printed, [each for each in before if each not in after])
        if added and dropped:
            lines.append([f"{heading}: ", *added, " in place of ", *dropped])
        elif added or dropped:
            lines.append([f"{heading}: {'also' if added else 'no longer'} ", *added, *dropped])
    if repair.claim is not None and repair.claim != printed.claim:
        lines.append(["Claim: ", Formula(repair.claim, repair.letters, displayed=True)])
    return lines
