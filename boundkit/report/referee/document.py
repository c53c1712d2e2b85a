"""The report: the verdicts at a glance, then each statement with its argument, and how to check the files."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from importlib.metadata import version

from boundkit.checking.result import Result
from boundkit.notation.printing.blocks import Block, Code, Heading, Items, Paragraph
from boundkit.notation.printing.escape import markdown_text
from boundkit.notation.printing.numbers import brief
from boundkit.notation.printing.prose import Line, Number
from boundkit.report.tables import audits, formats, latex
from boundkit.report.tables.layout import Column, Table, cell
from boundkit.search.audit.audit import Audit, Case
from boundkit.search.audit.deciding import Written
from boundkit.search.audit.finding import Finding
from boundkit.statements import wording

_MEANINGS = {
    "proved": "Proved: an exact checker accepted a certificate, for every value of the parameters.",
    "refuted": "Refuted: on a stated problem that meets the assumptions and conditions, the claim fails.",
    "open": "Open: neither was found. That says nothing either way.",
}
_SCOPE = (
    "Each verdict is about the statement as it is printed here. Compare that with the paper's own. "
    "The arguments and counterexamples were found and written out by boundkit {}."
)


def report(audit: Audit) -> dict[str, str]:
    """The files `report.tex` and `report.md`, with their content."""
    sources = ", ".join(dict.fromkeys(each.source.path for each in audit.cases if each.source))
    title, entries = f"Report on {sources or 'the catalogue'}", [*map(audits.Entry.of, audit.cases)]
    unfinished = " The audit was stopped early, so this report is partial." * any(not c.done for c in audit.cases)
    columns = [Column("Statement"), Column("Title"), Column("Verdict"), Column("Ground")]
    summary = Table("Verdicts", columns, [[*map(cell, _row(case.finding()))] for case in audit.cases])
    meanings = [words for word, words in _MEANINGS.items() if any(each.word == word for each in entries)]
    parts = [
        Written.of(Paragraph(f"In all: {audits.tally(entries)}.{unfinished}")),
        Written(latex.fragment(summary), formats.markdown(summary)),
        Written.of(Items(meanings), Paragraph(_SCOPE.format(version("boundkit")))),
        *(Written.of(Heading(f"The method {name}"), Code(code)) for name, code in audit.listings),
        *(part for case in audit.cases for part in _section(case, audit.settle)),
    ]
    return {
        "report.tex": latex.article(title, "\n".join(each.latex for each in parts)),
        "report.md": "\n".join([f"# {markdown_text(title)}\n", *(each.markdown for each in parts)]),
    }


def _row(finding: Finding) -> list[Line]:
    return [finding.theorem.id, finding.theorem.title, finding.verdict, _ground(finding)]


def _ground(finding: Finding) -> Line:
    if finding.verdict == "proved":
        return "a certificate, checked exactly"
    if (violation := _violation(finding)) is not None:
        return "an exact counterexample" if violation.exact else "a counterexample, by sampling"
    if finding.trouble:
        return "not examined"
    if finding.proof is not None and finding.proof.ratio is not None:
        return ["left/right reaches ", Number(finding.proof.ratio)]
    return "no explicit constants" if finding.theorem.claim is None else "no counterexample found"


def _violation(finding: Finding) -> Result | None:
    return next((each for each in (finding.replay, finding.check) if each and each.verdict == "violated"), None)


def _section(case: Case, seconds: float | None) -> Iterator[Written]:
    theorem, finding = case.theorem, case.finding()
    yield Written.of(Heading(f"{theorem.id}: {theorem.title}" if theorem.title else theorem.id))
    if theorem.claim is not None or not finding.trouble:
        yield Written.safely(lambda: wording.statement(theorem))
    remarks = {"Source.": theorem.source, "Note.": theorem.note}
    yield Written.of(*(Paragraph(words, lead) for lead, words in remarks.items() if words), *_verdict(finding, seconds))
    if finding.verdict == "refuted" and _violation(finding) is not finding.replay and finding.check:
        yield Written.of(Paragraph(_on_data(finding.check)))
    elif case.decision and case.decision.argument:
        yield case.decision.argument
    elif finding.verdict == "refuted" and finding.replay:
        yield Written.of(Paragraph(_on_data(finding.replay)))
    yield Written.of(Items(finding.notes), *_how_to_check(case, finding))


def _verdict(finding: Finding, seconds: float | None) -> Iterator[Block]:
    if finding.verdict == "proved":
        yield Paragraph("The argument follows.", lead="Proved.")
    elif (violation := _violation(finding)) is not None:
        how = "It is computed exactly." if violation.exact else "It rests on sampling, so it is evidence, not proof."
        mended = f"Its repair is {finding.repair}. " if finding.repair else ""
        yield Paragraph(f"{mended}A counterexample follows. {how}", lead="Refuted.")
    elif finding.trouble:
        yield Paragraph(f"It could not be examined. {finding.trouble}", lead="Open.")
    elif finding.theorem.claim is None:
        yield Paragraph("It has no explicit constants, so nothing can be checked.", lead="Open.")
    else:
        yield from _open(finding, seconds)


def _open(finding: Finding, seconds: float | None) -> Iterator[Block]:
    proof = finding.proof
    if seconds is None or proof is None:
        yield Paragraph("No stored file decides it, and this audit made no search.", lead="Open.")
    else:
        yield Paragraph(f"It was neither proved nor refuted in {seconds:g} seconds.", lead="Open.")
        yield Paragraph(proof.reason, lead="What was tried.")
    if finding.check is not None:
        yield Paragraph(_on_data(finding.check), lead="On data.")
    if proof is not None and proof.ratio is not None:
        words = "The largest ratio of left to right that was found is "
        yield Paragraph([words, Number(proof.ratio, 6), ", on this instance."], lead="How tight it is.")


def _on_data(result: Result) -> Line:
    values = ", ".join(f"{name} = {brief(value)}" for name, value in result.at.items())
    where = f"On the problem {result.problem}{f', at {values}' * bool(values)}"
    if result.verdict not in ("holds", "violated"):
        return f"{where}, the check is {result.verdict}. {result.reason}"
    how = "exactly" if result.exact else f"on {result.runs:,} runs" if result.runs != 1 else "on its one run"
    left, right = Number(result.lhs.value), Number(result.rhs.value)
    return [f"{where}, the left side is ", left, " and the right side is ", right, f", {how}."]


def _how_to_check(case: Case, finding: Finding) -> Iterator[Block]:
    file = case.decision and case.decision.file
    if file is None or finding.verdict == "open":
        return
    is_witness = finding.replay is not None and finding.replay.verdict == "violated"
    command = ["boundkit", "replay" if is_witness else "verify"]
    if case.source is not None:
        command += [str(file), "--theorem", case.source.name_of(case.theorem)]
    else:
        command += [case.theorem.id if file in (case.theorem.proof, case.theorem.witness) else str(file)]
    outcome = "finds the claim violated, and exits with 1" if is_witness else "needs no solver, and exits with 0"
    yield Paragraph(f"Run this where the audit ran. It {outcome}.", lead="To check it.")
    yield Code(shlex.join(command))
