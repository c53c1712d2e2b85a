"""Tables of the statements themselves. They replay nothing, so they load no engine."""

from collections.abc import Sequence

from boundkit.files import JSON
from boundkit.notation.printing import latex, text
from boundkit.notation.printing.prose import as_text
from boundkit.report.tables.layout import Cell, Column, Table, cell
from boundkit.statements import catalogue, wording
from boundkit.statements.theorem import Theorem

NAME = (Column("Statement"), Column("Title", under=True))
_FALSE = "Each statement marked false has a stored counterexample, which boundkit replay checks."


def statements(theorems: Sequence[Theorem]) -> Table:
    """Each statement in full."""
    columns = [
        *NAME,
        Column("Standing", under=True),
        Column("Method", banner="Setting and bound"),
        Column("Loss", under=True, label="The loss is "),
        Column("Conditions", under=True, label="Conditions: "),
        Column("Claim", under=True),
        Column("Where", under=True, label="where "),
        Column("As printed", under=True, label="As printed: "),
    ]
    rows = [[*name(each), cell(standing(each)), *wording.parts(each).values()] for each in theorems]
    return Table("Statements", columns, rows, [_FALSE] if any(each.witness for each in theorems) else [])


def index(theorems: Sequence[Theorem]) -> Table:
    """A line for each statement, under its topic. The standing is what its stored files claim."""

    def word(theorem: Theorem) -> str:
        return "refuted" if theorem.witness else "proved" if theorem.proof else "open"

    topic = {id(each): heading for heading, members in catalogue.topics().items() for each in members}
    columns = [Column("Topic", splits=True), Column("Statement"), Column("Title"), Column("Standing")]
    rows = [[[topic.get(id(each), "")], *name(each), cell(word(each))] for each in theorems]
    notes = ["Refuted: `boundkit replay ID` checks the counterexample."] * any(t.witness for t in theorems)
    notes += ["Proved: `boundkit verify ID` checks the stored proof."] * any(t.proof for t in theorems)
    return Table("Statements", columns, rows, notes)


def name(theorem: Theorem) -> tuple[Cell, Cell]:
    """The cells under `NAME`."""
    return cell(theorem.id), cell(theorem.title)


def standing(theorem: Theorem) -> str:
    """What the catalogue says of the statement, and its repair."""
    repair = catalogue.repair_of(theorem)
    return "; ".join(filter(None, [wording.standing(theorem), f"see {repair.id}" if repair else ""]))


def warnings(theorems: Sequence[Theorem]) -> list[str]:
    """A note for a table that shows the bounds of false statements."""
    return [f"{each.id} is {standing(each)}." for each in theorems if each.witness is not None]


def record(theorem: Theorem) -> dict[str, JSON]:
    """The statement for JSON."""
    repair = catalogue.repair_of(theorem)
    return {
        "id": theorem.id,
        "title": theorem.title,
        "source": theorem.source,
        "algorithm": as_text(wording.method(theorem)) or None,
        "assumes": [each.describe() for each in theorem.assumes],
        "where": [text(each) for each in theorem.where],
        "claim": None if theorem.claim is None else text(theorem.claim),
        "latex": None if theorem.claim is None else latex(theorem.claim, theorem.letters),
        "definitions": [text(each) for each in wording.named_parts(theorem)],
        "printed": theorem.printed or None,
        "parameters": list(theorem.parameters),
        "note": theorem.note,
        "has_counterexample": theorem.witness is not None,
        "has_proof": theorem.proof is not None,
        "repair": repair.id if repair else None,
        "repairs": theorem.repairs,
        "sharpens": theorem.sharpens,
    }
