"""`boundkit rate`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import sympy as sp
import typer

from boundkit.cli import common
from boundkit.files import JSON
from boundkit.notation.printing import text

if TYPE_CHECKING:
    from boundkit.calculus.asymptotics.rate import Asymptotics


_IN = "The parameter that grows, or 1/eta for one that falls to 0. By default n, and t for a target."
_TARGET = "Count the steps that bring the bound down to this number, or to epsilon for a formula."


def command(
    name: common.TheoremName,
    values: common.Values = None,
    variable: Annotated[str | None, typer.Option("--in", metavar="NAME", help=_IN)] = None,
    target: Annotated[str | None, typer.Option("--target", metavar="NUMBER|epsilon", help=_TARGET)] = None,
    as_json: common.Json = False,
) -> None:
    """Find a bound's order under a schedule, such as t=n eta=1/sqrt(n), or the steps that reach a target.

    For the order, the statement's own choice of parameters fills in what the schedule leaves out.
    """
    from boundkit.calculus.asymptotics.rate import rate
    from boundkit.calculus.steps import steps_to

    theorem, given = common.theorem(name), common.values(values)
    if target is None:
        found = rate(theorem, variable, **given)
        words, record = str(found), _record(found)
    else:
        count = steps_to(theorem, None, given, None if target in ("epsilon", "eps", "ε") else target, variable or "t")
        words, record = str(count), {part: _written(value) for part, value in vars(count).items()}
    if as_json:
        common.out_json({"theorem": theorem.id, **record})
    else:
        common.out(words)


def _written(value: sp.Expr | int | str | None) -> JSON:
    return text(value) if isinstance(value, sp.Basic) else value


def _record(found: Asymptotics) -> dict[str, JSON]:
    return {
        "variable": found.variable,
        "schedule": {name: text(value) for name, value in found.schedule.items()},
        "order": text(found.order),
        "leading": text(found.leading),
        "excess": _written(found.excess),
        "failed": [*map(text, found.failed)],
        "provided": [*map(text, found.provided)],
        "announced": _written(found.announced),
        "attained": found.attained,
        "literal": None if found.literal is None else _record(found.literal),
    }
