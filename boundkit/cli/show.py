"""`boundkit show`."""

from boundkit.cli import common
from boundkit.methods.describing import start_of
from boundkit.notation.printing.prose import Formula, as_text
from boundkit.report.tables import formats, statements
from boundkit.report.tables.layout import Cell
from boundkit.statements import wording


def command(name: common.TheoremName, as_json: common.Json = False) -> None:
    """Show a statement with its assumptions and conditions."""
    theorem = common.theorem(name)
    start = start_of(theorem.algorithm) if theorem.algorithm else []
    if as_json:
        common.out_json({**statements.record(theorem), "starts_with": start})
        return
    respelled = [f"{name} is {letter}" for name, letter in theorem.letters.items() if name in theorem.parameters]
    facts: dict[str, Cell] = {
        "Source": [theorem.source],
        "Standing": [statements.standing(theorem)],
        "Method": [],  # this keeps its place
        "Starts with": [[each] for each in start],
        **wording.parts(theorem),
        "Rate": [] if theorem.rate is None else [["of order ", Formula(theorem.rate.order)]],
        "Parameters": [", ".join(theorem.parameters)],
        "In the paper": [", ".join(respelled)],
        "Note": [theorem.note],
    }
    common.out(as_text(f"{theorem.id}: {theorem.title}" if theorem.title else theorem.id))
    common.out(formats.facts(facts))
