"""The order in n of a bound under a schedule, and whether its conditions hold for large n."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import sympy as sp

from boundkit.calculus.asymptotics.limit import Limit
from boundkit.calculus.asymptotics.series import Undecided
from boundkit.calculus.bound import Bound
from boundkit.calculus.conditions import require
from boundkit.errors import InputError
from boundkit.notation.parameters import n
from boundkit.notation.parsing import Typed
from boundkit.notation.printing import text
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem


@dataclass(frozen=True)
class Asymptotics:
    """What `rate` found. Every name that the schedule leaves out is a positive constant."""

    schedule: dict[str, sp.Expr]
    order: sp.Expr  # such as 1/sqrt(n)
    leading: sp.Expr  # the order with its constant
    failed: tuple[sp.Rel, ...]  # the conditions that fail for large n
    provided: tuple[sp.Rel, ...]  # what the constants must meet, for the other conditions to hold for large n
    announced: sp.Expr | None = None  # the rate that the statement gives
    attained: bool | None = None  # whether the conditions can hold, and the order is at most the announced one
    literal: Asymptotics | None = None  # at the statement's choice with ≍ read as =, where that matters

    def __str__(self) -> str:
        lines = {
            "Schedule": _listed(self.schedule),
            "Order": text(self.order),
            "Leading term": text(self.leading),
            "Conditions": self._conditions(),
            "Announced": "" if self.announced is None else f"{text(self.announced)}, which {self._verdict()}",
        }
        if self.literal is not None:
            changed = {name: value for name, value in self.literal.schedule.items() if value != self.schedule.get(name)}
            found = f"{_listed(changed)} gives the order {text(self.literal.order)}"
            lines["As printed"] = found + ("" if self.literal.attained else ", not the announced rate")
        return "\n".join(f"{heading + ':':<14}{line}" for heading, line in lines.items() if line)

    def _conditions(self) -> str:
        if self.failed:
            return f"fail for large n: {', '.join(map(text, self.failed))}"
        return "hold for large n" + (f", if {' and '.join(map(text, self.provided))}" if self.provided else "")

    def _verdict(self) -> str:
        return "this schedule gives" if self.attained else "this schedule does not give"


def rate(theorem: Theorem | str, /, **schedule: Typed) -> Asymptotics:
    """The leading order in n under a schedule such as `t="n", eta="1/sqrt(n)"`.

    The statement's own choice of parameters fills in what the schedule leaves out.
    """
    statement = catalogue.theorem(theorem)
    if n.name in schedule:
        raise InputError("rate lets n grow, so n takes no value. Give the other parameters as formulas in n.")
    own = statement.rate
    found = _under(statement, {**(own.choice if own else {}), **schedule})
    if own and own.literal and not own.literal.keys() & schedule.keys():
        found = replace(found, literal=_under(statement, {**own.choice, **schedule, **own.literal}))
    return found


def _under(theorem: Theorem, schedule: Mapping[str, Typed]) -> Asymptotics:
    own = theorem.rate
    bound = Bound(theorem, None, schedule, side=own.bound if own else None)
    if bound.shape or bound.sequences:
        raise InputError("A schedule gives each parameter one formula in n: no list, and no formula in j.")
    require(bound)
    limit = Limit(bound)
    verdicts = {each.relation: limit.verdict(each) for each in limit.conditions}
    failed = tuple(relation for relation, verdict in verdicts.items() if verdict is False)
    try:
        constant, order = limit.leading(bound.side)
        attained = None if own is None else not failed and limit.is_within(bound.side, sp.sympify(own.order))
    except Undecided as error:
        also = f" For large n this schedule also fails {' and '.join(map(text, failed))}." if failed else ""
        raise InputError(f"{error}{also}") from None
    return Asymptotics(
        schedule={name: bound.values[name] for name in (*schedule, *bound.defined)},
        order=order,
        leading=constant * order,
        failed=failed,
        provided=tuple(dict.fromkeys(verdict for verdict in verdicts.values() if not isinstance(verdict, bool))),
        announced=None if own is None else bound.quantities(sp.sympify(own.order)),
        attained=attained,
    )


def _listed(values: Mapping[str, sp.Expr]) -> str:
    return ", ".join(f"{name} = {text(value)}" for name, value in values.items())
