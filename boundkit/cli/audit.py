"""`boundkit audit`."""

from json import dumps
from pathlib import Path
from typing import Annotated

import typer

from boundkit.cli import common
from boundkit.files import write_whole


def command(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="THEOREM", help="By default, the whole catalogue.")
    ] = None,
    output: Annotated[Path, typer.Option("--out", "-o", metavar="FOLDER", help="Where the files go.")] = Path("audit"),
    seed: common.Seed = 0,
    workers: common.Workers = None,
    scheduler: common.Scheduler = None,
    json: common.Json = False,
) -> None:
    """Check every statement, replay the counterexamples, and verify the proofs.

    The checks are on built-in real data. The table is printed, and saved as audit.tex (a whole document), table.tex
    (a fragment) and audit.json. The exit status is 0 when every statement comes out as the catalogue expects.
    """
    from boundkit.report.tables import audits, formats, latex
    from boundkit.search.audit import audit

    theorems = [each for name in names for each in common.theorems(name)] if names else None
    write_whole(output / ".boundkit", "").unlink()  # a folder that cannot be written is refused before the work
    with common.executor(scheduler) as executor, common.progress() as progress:
        findings = audit(theorems, seed=seed, workers=workers, executor=executor, progress=progress)
    entries = [*map(audits.Entry.of, findings)]
    table, record = audits.audit(entries), audits.to_json(entries)
    files = {
        "audit.tex": latex.document(table),
        "table.tex": latex.fragment(table),
        "audit.json": dumps(record, allow_nan=False) + "\n",
    }
    written = [str(write_whole(output / name, content)) for name, content in files.items()]
    if json:
        common.out_json(record)
    else:
        common.out(formats.text(table))
    common.say(f"Wrote {', '.join(written)}")
    surprises = [each for each in findings if not each.expected]
    contradicted = any(each.replay is not None or each.status == "refuted" for each in surprises)
    common.finish("refuted" if contradicted else "inconclusive" if surprises else "holds")
