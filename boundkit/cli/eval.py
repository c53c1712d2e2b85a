"""`boundkit eval`."""

from __future__ import annotations

from typing import Annotated

import numpy as np
import sympy as sp
import typer

from boundkit.arithmetic.arrays import FloatArray
from boundkit.cli import common
from boundkit.notation.printing import text

Written = float | str | list["Written"]


def command(
    name: common.TheoremName,
    values: common.Values = None,
    digits: Annotated[int | None, typer.Option("--digits", metavar="N", help="Give the value to N digits.")] = None,
    data: common.Data = None,
    loss: common.LossName = None,
    normalize: common.Normalize = False,
    ridge: common.Ridge = None,
    regulariser: common.RegulariserName = None,
    box: common.Box = None,
    split_classes: common.SplitClasses = False,
    as_json: common.Json = False,
) -> None:
    """Evaluate a bound, with each term's share.

    A name with no value stays free. A value may be a formula, as in eta=1/sqrt(n), or a list, as in t=10,100.
    """
    from boundkit.calculus.bound import Bound
    from boundkit.calculus.evaluate import admit, share_of, terms_of, value_of

    theorem, given = common.theorem(name), common.values(values)
    bound = Bound(theorem, common.problem(data, loss, normalize, ridge, regulariser, box, split_classes), given)
    untested = [*map(text, admit(bound))]
    value, free = _written(value_of(bound, bound.formula, digits), digits is not None), bound.missing(bound.formula)
    shares = {} if free else {text(term): _written(share_of(bound, term)) for term in terms_of(bound.side)}
    derived = {name: _written(value_of(bound, bound.symbols[name])) for name in bound.values if name not in given}
    if as_json:
        record = {"theorem": theorem.id, "value": value, "free": free, "given": given, "derived": derived}
        return common.out_json({**record, "shares": shares, "untested": untested})
    lines = [f"bound = {_brief(value)}"]
    lines += [f"  {_brief(share, '6.1%')}  {term}" for term, share in shares.items() if len(shares) > 1]
    lines += ["With " + "; ".join(f"{name} = {_brief(each)}" for name, each in derived.items())] if derived else []
    lines += [f"Free: {', '.join(free)}"] if free else []
    common.out("\n".join(lines + [f"Not tested, for lack of a value: {each}" for each in untested]))


def _written(value: float | FloatArray | sp.Expr, as_text: bool = False) -> Written:
    """For JSON: a float where one holds the value, and otherwise text."""
    if isinstance(value, np.ndarray):
        return [_written(member, as_text) for member in value]
    if isinstance(value, float):
        return float(value) if abs(value) < float("inf") else str(value)
    if as_text:
        return str(value) if value.is_Float else text(value)
    long = any(max(abs(number.p), number.q) > 10**15 for number in value.atoms(sp.Rational))
    return text(value.evalf(10) if long else value)


def _brief(value: Written, form: str = ".10g") -> str:
    if isinstance(value, list):
        return ", ".join(_brief(each, form) for each in value)
    return value if isinstance(value, str) else format(value, form)
