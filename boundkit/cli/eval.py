"""`boundkit eval`."""

from typing import Annotated, Any

import sympy as sp
import typer

from boundkit.cli import common
from boundkit.notation.printing import text


def command(
    name: common.TheoremName,
    values: common.Values = None,
    digits: Annotated[int | None, typer.Option("--digits", metavar="N", help="Give the value to N digits.")] = None,
    data: common.Data = None,
    loss: common.LossName = None,
    normalize: common.Normalize = False,
    ridge: common.Ridge = None,
    box: common.Box = None,
    split_classes: common.SplitClasses = False,
    json: common.Json = False,
) -> None:
    """Evaluate a bound, with each term's share.

    A name with no value stays free. A value may be a formula, as in eta=1/sqrt(n), or a list, as in t=10,100.
    """
    from boundkit.calculus.bound import Bound
    from boundkit.calculus.evaluate import admit, share_of, terms_of, value_of

    theorem, given = common.theorem(name), common.values(values)
    bound = Bound(theorem, common.problem(data, loss, normalize, ridge, box, split_classes), given)
    untested, value = admit(bound), value_of(bound, bound.formula, digits)
    free = bound.missing(bound.formula)
    shares = {} if free else {text(term): share_of(bound, term) for term in terms_of(bound.side)}
    derived = {name: value_of(bound, bound.symbols[name]) for name in bound.values if name not in given}
    record = {
        "theorem": theorem.id,
        "value": _written(value, as_text=digits is not None),
        "free": free,
        "given": given,
        "derived": {name: _written(each) for name, each in derived.items()},
        "shares": {term: _written(share) for term, share in shares.items()},
        "untested": [text(each) for each in untested],
    }
    if json:
        common.out_json(record)
    else:
        common.out("\n".join(_lines(record)))


def _written(value: Any, as_text: bool = False) -> Any:
    """For JSON: a float where one holds the value, and otherwise text."""
    if getattr(value, "ndim", 0):
        return [_written(member, as_text) for member in value]
    if isinstance(value, float):
        return float(value) if abs(value) < float("inf") else str(value)
    if as_text:
        return str(value) if value.is_Float else text(value)
    long = any(max(abs(number.p), number.q) > 10**15 for number in value.atoms(sp.Rational))
    return text(value.evalf(10) if long else value)


def _lines(record: dict[str, Any]) -> list[str]:
    def brief(value: Any, form: str) -> str:
        members = value if isinstance(value, list) else [value]
        return ", ".join(format(each, form) if isinstance(each, float) else each for each in members)

    lines = [f"bound = {brief(record['value'], '.10g')}"]
    if len(record["shares"]) > 1:
        lines += [f"  {brief(share, '6.1%')}  {term}" for term, share in record["shares"].items()]
    if record["derived"]:
        lines.append("With " + "; ".join(f"{name} = {brief(each, '.10g')}" for name, each in record["derived"].items()))
    if record["free"]:
        lines.append(f"Free: {', '.join(record['free'])}")
    return lines + [f"Not tested, for lack of a value: {each}" for each in record["untested"]]
