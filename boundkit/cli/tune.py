"""`boundkit tune`."""

from typing import Annotated

import sympy as sp
import typer

from boundkit.cli import common
from boundkit.errors import InputError
from boundkit.notation.printing import text

_OVER = "The parameters to tune, as in eta,t=1:1e6. By default, those with no value but for n, d and the constants."
Over = Annotated[list[str] | None, typer.Option("--over", metavar="NAME[=LOW:HIGH],...", help=_OVER)]
Smallest = Annotated[str | None, typer.Option("--smallest", metavar="NAME", help="Find the least n or t for --target.")]
Target = Annotated[str | None, typer.Option("--target", metavar="NUMBER", help="The value to bring the bound under.")]


def command(
    name: common.TheoremName,
    values: common.Values = None,
    over: Over = None,
    smallest: Smallest = None,
    target: Target = None,
    data: common.Data = None,
    loss: common.LossName = None,
    normalize: common.Normalize = False,
    ridge: common.Ridge = None,
    regulariser: common.RegulariserName = None,
    box: common.Box = None,
    split_classes: common.SplitClasses = False,
    as_json: common.Json = False,
) -> None:
    """Minimise a bound inside its conditions, or find the least n or t that reaches a target.

    Where other names have no value, the answer is a closed form in them.
    """
    from boundkit.calculus.tune import tuned

    theorem, given, ranges = common.theorem(name), common.values(values), _ranges(over) if over else None
    problem = common.problem(data, loss, normalize, ridge, regulariser, box, split_classes)
    found = tuned(theorem, problem, given, ranges, smallest, target)
    if as_json:
        at = {name: _written(value) for name, value in found.at.items()}
        lists = {"unbounded": found.unbounded, "untested": found.untested, "provided": [*map(text, found.provided)]}
        common.out_json({"theorem": theorem.id, "at": at, "value": _written(found.value), **lists})
    else:
        common.out(found)


def _written(value: float | sp.Expr) -> float | str:
    return value if isinstance(value, int | float) else text(value)


def _ranges(options: list[str]) -> dict[str, tuple[str, ...] | None]:
    ranges = {}
    for part in ",".join(options).split(","):
        name, ranged, ends = part.partition("=")
        if ranged and ends.count(":") != 1:
            raise InputError(f"Cannot read --over {part[:60]!r}. Write a name, or a name and its range: t=1:1e6.")
        ranges[name.strip()] = tuple(ends.split(":")) if ranged else None
    return ranges
