"""`boundkit audit`."""

from __future__ import annotations

from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from boundkit.cli import common
from boundkit.cli.trouble import TROUBLE
from boundkit.files import require_writable, write_whole
from boundkit.statements import catalogue

if TYPE_CHECKING:
    from boundkit.search.audit.audit import Audit, Case


def command(
    names: common.Names = None,
    settle: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Spend this long on each, to prove it or refute it.")
    ] = None,
    output: Annotated[Path, typer.Option("--out", "-o", metavar="FOLDER", help="Where the files go.")] = Path("audit"),
    seed: common.Seed = 0,
    workers: common.Workers = None,
    scheduler: common.Scheduler = None,
    as_json: common.Json = False,
) -> None:
    """Referee a paper's file, or audit the catalogue.

    Each statement is checked on data, and its stored proof or counterexample is checked again. The table is printed,
    and saved as audit.tex, table.tex and audit.json. A file, or --settle, also gets report.tex and report.md.
    Ctrl-C keeps what is done.
    """
    from boundkit.search.audit.audit import Audit

    selection = catalogue.select(names or None)
    audit = Audit(selection, settle, output)
    require_writable(output)
    for case in audit.cases:
        if case.theorem.id in (names or ()):
            common.note_if_false(case.theorem, case.theorem.id)

    def announce(case: Case) -> None:
        if settle is not None:
            common.say(f"{case.theorem.id}: {case.finding().verdict}")

    try:
        with common.executor(scheduler) as executor, common.progress() as progress:
            audit.run(seed, workers, executor, progress, announce)
    except (KeyboardInterrupt, ConnectionError):
        if any(case.checked or (case.decision and case.decision.proof) for case in audit.cases):
            _publish(audit, output, as_json)
        raise
    _publish(audit, output, as_json)
    statuses = {_status(case, settling=settle is not None) for case in audit.cases}
    raise typer.Exit(next(each for each in (TROUBLE, 1, 3, 0) if each in statuses))


def _publish(audit: Audit, output: Path, as_json: bool) -> None:
    from boundkit.report.referee.document import report
    from boundkit.report.tables import audits, formats, latex

    entries = [*map(audits.Entry.of, audit.cases)]
    table, record = audits.audit(entries), audits.to_json(entries)
    files = {"audit.tex": latex.document(table), "table.tex": latex.fragment(table)}
    files |= {"audit.json": dumps(record, allow_nan=False) + "\n", **(report(audit) if audit.is_refereeing else {})}
    written = [str(write_whole(output / name, content)) for name, content in files.items()]
    if as_json:
        common.out_json(record)
    else:
        common.out(formats.text(table))
    common.say(f"Wrote {', '.join(written)}")
    for case, each in zip(audit.cases, entries, strict=True):
        if each.trouble and case.done:
            common.say(f"Error: {each.theorem}: {each.trouble}")


def _status(case: Case, settling: bool) -> int:
    """A user's theorem that is settled gives the status of its verdict. Any other is held to what it declares."""
    finding = case.finding()
    if finding.trouble:
        return TROUBLE
    if case.source is not None and finding.theorem.claim is not None and (settling or finding.verdict == "proved"):
        return common.STATUS[finding.verdict]
    if finding.expected:
        return 0
    return 1 if finding.verdict == "refuted" or finding.theorem.witness is not None else 3
