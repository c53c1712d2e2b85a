"""`table`: decides which table is wanted, and writes it in a format."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from boundkit import limits
from boundkit.checking.result import Result
from boundkit.errors import InputError, unknown
from boundkit.report.tables import formats, latex, results, statements
from boundkit.report.tables.layout import Table
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem

KINDS = ("statements", "values", "comparison", "errata", "results")
FORMATS: dict[str, Callable[[Table], str]] = {
    "latex": latex.fragment,
    "markdown": formats.markdown,
    "csv": formats.comma_separated,
    "text": formats.text,
    "json": formats.json_records,
}
Item = Theorem | Result | str | os.PathLike[str]


def table(
    items: Item | Iterable[Item] | None = None,
    *,
    kind: str | None = None,
    at: Mapping[str, Any] | None = None,
    format: str = "latex",
    standalone: bool = False,
) -> str:
    """A table of theorems, of results, or of the `.json` files that `check`, `falsify` and `audit` save.

    `kind` is "statements", "values" (over the grid `at`), "comparison" (of rates, under the schedule `at`), "errata"
    or "results"; by default it follows from the arguments. With no items it is of the whole catalogue.
    `format` is "latex", "markdown", "csv", "text" or "json". LaTeX is a fragment unless `standalone` is set.
    """
    if format not in FORMATS:
        raise unknown("format", str(format), FORMATS)
    if standalone and format != "latex":
        raise InputError(f"A standalone document is LaTeX, not {format}.")
    if not isinstance(at or {}, Mapping):
        raise InputError('`at` maps names to values, as in at={"n": [100, 1000]}.')
    several = isinstance(items, Iterable) and not isinstance(items, str)
    given: list[Any] | None = None if items is None else [*items] if several else [items]  # type: ignore[misc]
    return (latex.document if standalone else FORMATS[format])(_build(given, kind, at or {}))


def is_stored(item: object) -> bool:
    """Whether the item names a file of results, and not a theorem."""
    return isinstance(item, os.PathLike) or (isinstance(item, str) and item.endswith(".json"))


def _build(items: list[Any] | None, kind: str | None, at: Mapping[str, Any]) -> Table:
    outcomes = [isinstance(each, Result) or is_stored(each) for each in items or ()]
    kind = kind or ("results" if any(outcomes) else "values" if at else "statements")
    if kind not in KINDS:
        raise unknown("kind of table", str(kind), KINDS)
    if items == []:
        raise InputError("There is nothing to put in the table.")
    if at and kind not in ("values", "comparison"):
        raise InputError(f"A table of {kind} takes no values, and {', '.join(map(str, at))} has one.")
    if kind == "results" and items and all(outcomes):
        return _of_results(items)
    if kind == "results" or any(outcomes):
        raise InputError("A table of results is made of results or their .json files, and any other of theorems.")
    return _of_theorems(items and [*map(catalogue.theorem, items)], kind, at)


def _of_theorems(theorems: list[Theorem] | None, kind: str, at: Mapping[str, Any]) -> Table:
    everything = catalogue.theorems()
    if kind == "statements":
        return statements.statements(theorems or everything)
    if kind == "errata":
        from boundkit.report.tables.errata import errata

        return errata(theorems or [each for each in everything if each.witness or catalogue.repair_of(each)])
    from boundkit.report.tables import bounds

    if kind == "comparison":
        return bounds.comparison(theorems or [each for each in everything if each.rate], at)
    return bounds.values(theorems or [each for each in everything if each.claim is not None], at)


def _of_results(items: list[Any]) -> Table:
    from boundkit.report.tables import audits
    from boundkit.witnesses import witness

    stored = [None if isinstance(each, Result) else _format_of(each) for each in items]
    if audits.FORMAT in stored:
        if len(items) > 1:
            raise InputError("An audit makes a table of its own. Give its file alone.")
        return audits.audit(audits.load(items[0]))
    return results.results(
        [
            each if isinstance(each, Result) else witness.replay(each) if found == witness.FORMAT else Result.load(each)
            for each, found in zip(items, stored, strict=True)
        ]
    )


def _format_of(path: str | os.PathLike[str]) -> Any:
    """What a file says that it is. If it cannot say, the reader of results will name the cause."""
    with contextlib.suppress(OSError, ValueError, RecursionError, AttributeError):
        if os.stat(path).st_size <= limits.STORED_BYTES:
            return json.loads(Path(path).read_bytes()).get("format")
    return None
