"""An audit as a table, and as a file from which the table can be made again."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from boundkit.checking.result import Result
from boundkit.errors import InputError
from boundkit.files import JSON, read_versioned, typed
from boundkit.proving.proof import Proof
from boundkit.report.tables.layout import Cell, Column, Table, cell
from boundkit.report.tables.results import EVIDENCE, SIDES, sides
from boundkit.search.audit.audit import Case

FORMAT, VERSION = "boundkit-audit", 1
_STATUSES = ("no counterexample found", "display only", "refuted")
_NAMES = 30  # characters for an id and its repair, beside the numbers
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
    proof: str | None = None  # the verdict of its stored proof, or of settling it
    proof_reason: str = ""
    ratio: float | None = None  # the largest lhs/rhs that the search for a counterexample reached
    trouble: str = ""
    notes: tuple[str, ...] = ()
    file: str | None = None  # its proof or its witness
    own: bool = False  # it is from a user's file, so no catalogue expects anything of it

    @classmethod
    def of(cls, case: Case) -> Entry:
        found, file = case.finding(), case.decision and case.decision.file
        proof = found.proof or Proof(found.theorem, "open")
        return cls(
            theorem=found.theorem.id,
            status=found.status,
            repair=found.repair,
            expected=found.expected,
            stand_in=found.stand_in,
            check=found.check,
            replay=found.replay,
            proof=proof.verdict if found.proof else None,
            proof_reason=proof.reason,
            ratio=proof.ratio if proof.ratio is not None and math.isfinite(proof.ratio) else None,
            trouble=found.trouble,
            notes=found.notes,
            file=str(file) if file and file not in (found.theorem.proof, found.theorem.witness) else None,
            own=case.source is not None or bool(found.trouble and found.theorem.claim is None),
        )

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
                None if each.get("ratio") is None else float(each["ratio"]),
                str(each.get("trouble", "")),
                tuple(map(str, typed("notes", each.get("notes", []), list))),
                each.get("file") and str(each["file"]),
                bool(each.get("own")),
            )
            for each in typed("findings", content["findings"], list)
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a whole audit: {type(error).__name__}: {error}") from error


def audit(entries: Sequence[Entry]) -> Table:
    """A row for each check. To fit 80 columns, problems go by number, and long names put a repair under its id."""
    refuted = [each for each in entries if each.word == "refuted"]
    ids, repairs = [each.theorem for each in refuted], [each.repair or "" for each in refuted]
    stacked = sum(max(map(len, names), default=0) for names in (ids, repairs)) > _NAMES
    columns = [Column("Status", splits=True), Column("Statement"), Column("Problem"), *SIDES, Column("Verdict")]
    columns.append(Column("Repair", under=stacked and "Statement", label="see " * stacked))
    problems: dict[str, int] = {}
    rows: list[list[Cell]] = []
    for entry in sorted(entries, key=lambda each: _ORDER.index(each.word)):
        checks = [("witness", entry.replay)] if entry.replay else []
        if entry.check is not None:
            number = problems.setdefault(_described(entry, entry.check), len(problems) + 1)
            checks.append((f"{'stand-in' if entry.stand_in else 'data'} {number}", entry.check))
        measured = [[cell(problem), *sides(result, digits=3), cell(result.verdict)] for problem, result in checks]
        instead = "trouble" if entry.trouble else "no claim" * (entry.status == "display only")
        lines = measured or [[*[cell()] * 4, cell(instead)]]
        for at, cells in enumerate(lines):
            names_repair = entry.word == "refuted" and at == (len(lines) - 1 if stacked else 0)
            repair = cell(entry.repair if names_repair else None)
            rows.append([cell(entry.word.capitalize()), cell(entry.theorem), *cells, repair])
    legend = [f"Problem {number}: {problem}" for problem, number in problems.items()]
    return Table("Audit", columns, rows, [*legend, *_remarks(entries)])


def _described(entry: Entry, check: Result) -> str:
    why = ". No real data set meets the assumptions, so this small problem stands in"
    return f"{check.problem}{why * entry.stand_in}."


def _remarks(entries: Sequence[Entry]) -> list[str]:
    def ids(some: Sequence[Entry]) -> str:
        return ", ".join(each.theorem for each in some)

    words, remarks = {each.word for each in entries}, [EVIDENCE]
    if any(each.replay for each in entries):
        sampled = [each for each in entries if each.replay and not each.replay.exact]
        how = "exactly" + f" (by sampling for {ids(sampled)})" * bool(sampled)
        remarks.append(
            f"A witness is a stored counterexample, replayed here {how}. "
            "If it violates a statement, the statement is false, even though its bound holds on the data."
        )
    if "proved" in words:
        remarks.append("Proved: its stored certificate passed the checker here, for every value of the parameters.")
    if "open" in words:
        remarks.append("Open: no counterexample was found, and no stored proof holds.")
    remarks += [f"{each.theorem}: {remark}" for each in entries for remark in _about(each)]
    surprises = [each for each in entries if not each.expected and not each.own]
    well = " All as the catalogue expects." * (not any(each.own for each in entries))
    outcome = f" Not as the catalogue expects: {ids(surprises)}." if surprises else well
    return [*remarks, f"In all: {tally(entries)}.{outcome}"]


def _about(entry: Entry) -> list[str]:
    undecided = entry.check and entry.check.verdict not in ("holds", "violated") and not entry.expected
    remarks = [entry.trouble, *entry.notes, entry.check.reason if entry.check and undecided else ""]
    if not entry.expected and not entry.notes:  # as in a file from before there were notes
        remarks += [entry.proof_reason, entry.replay.reason if entry.replay else ""]
    if entry.word == "open" and entry.ratio is not None:
        remarks.append(f"The largest ratio of left to right that the search reached is {entry.ratio:.6g}.")
    return [*filter(None, remarks)]


def tally(entries: Sequence[Entry]) -> str:
    """Such as "2 proved, 1 refuted"."""
    counts = Counter(each.word for each in entries)
    return ", ".join(f"{counts[word]} {word}" for word in _ORDER if counts[word])
