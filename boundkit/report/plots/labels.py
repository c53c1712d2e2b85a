"""The words of a plot: formulas in the theorems' own letters, and a name for each of several theorems."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

import sympy as sp
from matplotlib.mathtext import MathTextParser

from boundkit.errors import InputError
from boundkit.notation.printing import breaking, text
from boundkit.notation.printing.escape import printable
from boundkit.notation.printing.latex_printer import LatexPrinter
from boundkit.statements import catalogue, wording
from boundkit.statements.theorem import Theorem

Several = Theorem | str | Iterable[Theorem | str] | Mapping[str, Theorem | str]
_AXIS = 44  # the widest formula that fits beside an axis


def plain(words: str) -> str:
    """Users' text, in which a `$` starts no formula."""
    return printable(words).replace("$", r"\$")


def formula(expression: sp.Basic, letters: Mapping[str, str]) -> str:
    """For matplotlib, which reads only part of LaTeX. Letters that it cannot read give way to the usual ones."""
    for each in (letters, {}):
        source = LatexPrinter(each, flat=True)(expression)
        source = re.sub(r"\\(le|ge)\b", r"\\\1q", re.sub(r"\\[lr]vert\b", "|", source))
        source = re.sub(r"\\mathbb\{.\}", r"\\mathrm{\g<0>}", source)  # or else it slants
        try:
            MathTextParser("path").parse(f"${source}$")
        except ValueError:
            continue
        return f"${source}$"
    return plain(text(expression))


def parameter(name: str, theorems: Iterable[Theorem]) -> str:
    """Its letter, if the theorems agree on one."""
    found = {formula(sp.Symbol(name), each.letters) for each in theorems}
    return found.pop() if len(found) == 1 else formula(sp.Symbol(name), {})


def shared(sides: Sequence[tuple[sp.Expr, Theorem]]) -> str | None:
    """The one formula that all the theorems have here, unless it is too long for an axis."""
    if len({side for side, _ in sides}) > 1:
        return None
    found = {formula(side, theorem.letters) for side, theorem in sides}
    label = found.pop() if len(found) == 1 else formula(sides[0][0], {})
    return label if breaking.width(label.strip("$")) <= _AXIS else None


def named(several: Several) -> dict[str, Theorem]:
    """Each theorem under its name in a legend: its key, its id, or for variants with one id their methods."""
    if isinstance(several, Mapping):
        found = {str(name): catalogue.theorem(each) for name, each in several.items()}
    else:
        listed = several if isinstance(several, Iterable) and not isinstance(several, str) else [several]
        theorems = [*map(catalogue.theorem, listed)]
        found = dict(zip(distinct_names(theorems), theorems, strict=True))
    if not found:
        raise InputError("There is nothing to plot: give at least one theorem.")
    return found


def distinct_names(theorems: Sequence[Theorem]) -> list[str]:
    ids, methods = [each.id for each in theorems], [type(each.algorithm).__name__ for each in theorems]
    numbered = [f"{name} ({place})" for place, name in enumerate(ids, 1)]
    return next(names for names in (ids, methods, numbered) if len(set(names)) == len(names))


def title_and_warnings(theorems: Mapping[str, Theorem]) -> tuple[str, list[str]]:
    """The title, and a note on each statement that is false."""
    notes = []
    for theorem in (each for each in theorems.values() if each.witness is not None):
        repair = catalogue.repair_of(theorem)
        notes.append(
            f"A stored counterexample refutes {theorem.id}." + (f" Its repair is {repair.id}." if repair else "")
        )
    first, *others = theorems.values()
    title = f"{first.id}: {first.title}" if first.title else first.id
    return "" if others else title + f" ({wording.falsity(first)})" * bool(notes), notes
