"""`table`: decides which table is wanted, and writes it in a format."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, TypeGuard

from boundkit.checking.result import Result
from boundkit.errors import InputError, unknown
from boundkit.files import read_json
from boundkit.report.tables import formats, latex, results, statements
from boundkit.report.tables.layout import Table
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem

if TYPE_CHECKING:
    from boundkit.problems.data.arrays import Real, Reals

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
    at: Mapping[str, Real | Reals] | None = None,
    format: str = "latex",
    standalone: bool = False,
) -> str:
    """A table of theorems, of results, or of the `.json` files that `check`, `falsify` and `audit` save.

    `kind` is "statements", "values" (over the grid `at`), "comparison" (of rates, under the schedule `at`), "errata"
    or "results"; by default it follows from the arguments. With no items it is of the whole catalogue.
    `format` is "latex", "markdown", "csv", "text" or "json". LaTeX is a fragment unless `standalone` is set.
    """
    if not isinstance(format, str) or format not in FORMATS:
        raise unknown("format", str(format), FORMATS)
    if standalone and format != "latex":
        raise InputError(f"A standalone document is LaTeX, not {format}.")
    if not isinstance(at, Mapping | None):
        raise InputError('`at` maps names to values, as in at={"n": [100, 1000]}.')
    given = (
        [*items] if isinstance(items, Iterable) and not isinstance(items, str) else None if items is None else [items]
    )
    return (latex.document if standalone else FORMATS[format])(_build(given, kind, at or {}))


def is_stored(item: object) -> TypeGuard[str | os.PathLike[str]]:
    """Whether the item names a file of results, and not a theorem."""
    if not isinstance(item, str | os.PathLike) or catalogue.is_in_file(os.fspath(item)):
        return False
    return not isinstance(item, str) or item.lower().endswith(".json")


def _build(items: list[Item] | None, kind: str | None, at: Mapping[str, Real | Reals]) -> Table:
    outcomes = [each for each in items or () if isinstance(each, Result) or is_stored(each)]
    kind = kind or ("results" if outcomes else "values" if at else "statements")
    if kind not in KINDS:
        raise unknown("kind of table", str(kind), KINDS)
    if items == []:
        raise InputError("There is nothing to put in the table.")
    if at and kind not in ("values", "comparison"):
        raise InputError(f"A table of {kind} takes no values, and {', '.join(map(str, at))} has one.")
    if kind == "results" and items and len(outcomes) == len(items):
        return _of_results(outcomes)
    if kind == "results" or outcomes:
        raise InputError("A table of results is made of results or their .json files, and any other of theorems.")
    names = [each for each in items or () if not isinstance(each, Result)]
    return _of_theorems(catalogue.theorems(*names) if names else [], kind, at)


def _of_theorems(theorems: list[Theorem], kind: str, at: Mapping[str, Real | Reals]) -> Table:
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


def _of_results(items: list[Result | str | os.PathLike[str]]) -> Table:
    from boundkit.report.tables import audits
    from boundkit.witnesses import witness

    found = []
    for item in items:
        if isinstance(item, Result):
            found.append(item)
            continue
        stored = content.get("format") if isinstance(content := read_json(item), dict) else None
        if stored == audits.FORMAT:
            if len(items) > 1:
                raise InputError("An audit makes a table of its own. Give its file alone.")
            return audits.audit(audits.load(item))
        found.append(witness.replay(item) if stored == witness.FORMAT else Result.load(item))
    return results.results(found)
