"""`boundkit rate`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from boundkit.cli import common
from boundkit.files import JSON
from boundkit.notation.printing import text

if TYPE_CHECKING:
    from boundkit.calculus.asymptotics.rate import Asymptotics


def command(name: common.TheoremName, values: common.Values = None, json: common.Json = False) -> None:
    """Find a bound's order in n under a schedule, such as t=n eta=1/sqrt(n).

    The statement's own choice of parameters fills in what the schedule leaves out.
    """
    from boundkit.calculus.asymptotics.rate import rate

    theorem = common.theorem(name)
    found = rate(theorem, **common.values(values))
    if json:
        common.out_json({"theorem": theorem.id, **_record(found)})
    else:
        common.out(found)


def _record(found: Asymptotics) -> dict[str, JSON]:
    return {
        "schedule": {name: text(value) for name, value in found.schedule.items()},
        "order": text(found.order),
        "leading": text(found.leading),
        "failed": [*map(text, found.failed)],
        "provided": [*map(text, found.provided)],
        "announced": None if found.announced is None else text(found.announced),
        "attained": found.attained,
        "literal": None if found.literal is None else _record(found.literal),
    }
