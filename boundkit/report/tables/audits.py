"""An audit as a table, and as a file from which the table can be made again."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

from boundkit.checking.result import Result
from boundkit.errors import InputError
from boundkit.files import JSON, read_versioned, typed
from boundkit.report.tables.layout import Cell, Column, Table, cell
from boundkit.report.tables.results import EVIDENCE, SIDES, sides
from boundkit.search.audit import Finding

FORMAT, VERSION = "boundkit-audit", 1
_STATUSES = ("no counterexample found", "display only", "refuted")
_ORDER = ("proved", "open", "refuted")  # what matters most stays on the screen


@dataclass(frozen=True)
class Entry:
    """What a file keeps of a finding."""

    theorem: str
    status: str
    repair: str | None
    expected: bool
    stand_in: bool
    check: Result | None
    replay: Result | None
    proof: str | None = None  # the verdict on its stored proof, if it has one
    proof_reason: str = ""

    @classmethod
    def of(cls, finding: Finding) -> Entry:
        entry = cls(finding.theorem.id, *(getattr(finding, each.name) for each in fields(cls)[1:-2]))
        proof = finding.proof
        return entry if proof is None else replace(entry, proof=proof.verdict, proof_reason=proof.reason)

    @property
    def word(self) -> str:
        return "refuted" if self.status == "refuted" else "proved" if self.proof == "proved" else "open"


def to_json(entries: Sequence[Entry]) -> dict[str, JSON]:
    findings = [
        {name: value.to_json() if isinstance(value, Result) else value for name, value in vars(each).items()}
        for each in entries
    ]
    return {"format": FORMAT, "version": VERSION, "findings": findings}


def load(path: str | os.PathLike[str]) -> list[Entry]:
    content = read_versioned(path, FORMAT, VERSION)
    try:
        if not content["findings"]:
            raise ValueError("it holds no finding")
        return [
            Entry(
                str(each["theorem"]),
                _STATUSES[_STATUSES.index(each["status"])],
                each["repair"] and str(each["repair"]),
                bool(each["expected"]),
                bool(each["stand_in"]),
                None if each["check"] is None else Result.from_json(each["check"]),
                None if each["replay"] is None else Result.from_json(each["replay"]),
                each.get("proof") and _ORDER[_ORDER.index(each["proof"])],
                str(each.get("proof_reason", "")),
            )
            for each in typed("findings", content["findings"], list)
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a whole audit: {type(error).__name__}: {error}") from error


def audit(entries: Sequence[Entry]) -> Table:
    """A row for each check. Problems go by number, so that the table fits in 80 columns."""
    columns = [Column("Status", splits=True), Column("Statement"), Column("Problem"), *SIDES]
    columns += [Column("Verdict"), Column("Repair")]
    problems: dict[str, int] = {}
    rows: list[list[Cell]] = []
    for entry in sorted(entries, key=lambda each: _ORDER.index(each.word)):
        checks = [("witness", entry.replay)] if entry.replay else []
        if entry.check is not None:
            number = problems.setdefault(_described(entry, entry.check), len(problems) + 1)
            checks.append((f"{'stand-in' if entry.stand_in else 'data'} {number}", entry.check))
        measured = [[cell(problem), *sides(result, digits=3), cell(result.verdict)] for problem, result in checks]
        repair = cell(entry.repair if entry.status == "refuted" else None)
        for cells in measured or [[*[cell()] * 4, cell("no claim")]]:
            rows.append([cell(entry.word.capitalize()), cell(entry.theorem), *cells, repair])
            repair = cell()
    legend = [f"Problem {number}: {problem}" for problem, number in problems.items()]
    return Table("Audit", columns, rows, [*legend, *_remarks(entries)])


def _described(entry: Entry, check: Result) -> str:
    why = ". No real data set meets the assumptions, so this small problem stands in"
    return f"{check.problem}{why * entry.stand_in}."


def _remarks(entries: Sequence[Entry]) -> list[str]:
    def ids(some: Sequence[Entry]) -> str:
        return ", ".join(each.theorem for each in some)

    counts = Counter(each.word for each in entries)
    sampled = [each for each in entries if each.replay and not each.replay.exact]
    surprises = [each for each in entries if not each.expected]
    remarks = [EVIDENCE]
    if any(each.replay for each in entries):
        how = "exactly" + f" (by sampling for {ids(sampled)})" * bool(sampled)
        remarks.append(
            f"A witness is a stored counterexample, replayed here {how}. "
            "If it violates a statement, the statement is false, even though its bound holds on the data."
        )
    if counts["proved"]:
        remarks.append("Proved: its stored certificate passed the checker here, for every value of the parameters.")
    if counts["open"]:
        remarks.append("Open: no counterexample was found, and no stored proof holds.")
    for each in surprises:
        remarks += [f"{each.theorem}: {each.proof_reason}"] if each.proof_reason else []
        result = each.replay or each.check
        remarks += [f"{each.theorem}: {result.reason}"] if result and result.reason else []
    summary = ", ".join(f"{counts[status]} {status}" for status in _ORDER if counts[status])
    outcome = f"Not as the catalogue expects: {ids(surprises)}." if surprises else "All as the catalogue expects."
    return [*remarks, f"In all: {summary}. {outcome}"]
