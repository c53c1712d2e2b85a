"""The order of a bound as one parameter grows, and whether its conditions hold in that limit."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp

from boundkit.calculus.asymptotics.limit import Limit
from boundkit.calculus.asymptotics.series import UnknownOrder
from boundkit.calculus.bound import Bound
from boundkit.calculus.conditions import require
from boundkit.errors import InputError
from boundkit.notation.evaluator import free_names
from boundkit.notation.parameters import n, t
from boundkit.notation.parsing import Typed
from boundkit.notation.printing import text
from boundkit.statements import catalogue
from boundkit.statements.rate import Rate
from boundkit.statements.theorem import Theorem


@dataclass(frozen=True)
class Asymptotics:
    """What `rate` found. Every name that the schedule leaves out is a positive constant."""

    schedule: dict[str, sp.Expr]
    order: sp.Expr  # such as 1/sqrt(n)
    leading: sp.Expr  # the order with its constant
    failed: tuple[sp.Rel, ...]  # the conditions that fail in the limit
    provided: tuple[sp.Rel, ...]  # what the constants must meet, for the other conditions to hold in the limit
    announced: sp.Expr | None = None  # the rate that the statement gives
    attained: bool | None = None  # whether the conditions can hold, and the order is at most the announced one
    literal: Asymptotics | None = None  # at the statement's choice with ≍ read as =, where that matters
    variable: str = "n"  # what grows; "1/eta" if eta falls to 0
    excess: sp.Expr | None = None  # the leading term of the rest, if the bound tends to a constant

    @property
    def changed(self) -> dict[str, sp.Expr]:
        """Where the schedule of `literal` differs from this one."""
        literal = {} if self.literal is None else self.literal.schedule
        return {name: value for name, value in literal.items() if value != self.schedule.get(name)}

    def __str__(self) -> str:
        lines = {
            "Variable": self.variable * (self.variable != n.name),
            "Schedule": _listed(self.schedule),
            "Order": text(self.order),
            "Leading term": text(self.leading),
            "Next term": "" if self.excess is None else text(self.excess),
            "Conditions": self._conditions(),
            "Announced": "" if self.announced is None else f"{text(self.announced)}, which {self._verdict()}",
        }
        if self.literal is not None:
            found = f"{_listed(self.changed)} gives the order {text(self.literal.order)}"
            lines["As printed"] = found + ("" if self.literal.attained else ", not the announced rate")
        if self.variable == n.name and self.order == 1 and t.name in free_names(self.leading):
            lines["Note"] = 'This is the order in n. For that in t, give --in t, or bk.rate(theorem, "t").'
        return "\n".join(f"{heading + ':':<14}{line}" for heading, line in lines.items() if line)

    def _conditions(self) -> str:
        if self.failed:
            return f"fail for large {self.variable}: {', '.join(map(text, self.failed))}"
        provisos = f", if {' and '.join(map(text, self.provided))}" if self.provided else ""
        return f"hold for large {self.variable}{provisos}"

    def _verdict(self) -> str:
        return "this schedule gives" if self.attained else "this schedule does not give"


def rate(theorem: Theorem | str, variable: str | None = None, /, **schedule: Typed) -> Asymptotics:
    """The leading order as `variable` grows, under a schedule such as `t="n", eta="1/sqrt(n)"`.

    The variable is a parameter, or one such as "1/eta" that falls to 0. By default it is n.
    The statement's own choice of parameters fills in what the schedule leaves out.
    """
    statement = catalogue.theorem(theorem)
    own = statement.rate
    usual = _usual_variable(own)
    variable = usual if variable is None else variable
    if own is None or variable != usual:
        return _under(statement, variable, schedule, None)
    found = _under(statement, variable, {**own.choice, **schedule}, sp.sympify(own.order))
    if own.literal and not own.literal.keys() & schedule.keys():
        literal = _under(statement, variable, {**own.choice, **schedule, **own.literal}, sp.sympify(own.order))
        found = replace(found, literal=literal)
    return found


def _usual_variable(own: Rate | None) -> str:
    """n, unless the announced rate is one in t."""
    names = () if own is None or t.name in own.choice else free_names(sp.sympify(own.order))
    return t.name if t.name in names and n.name not in names else n.name


def _under(theorem: Theorem, variable: str, schedule: Mapping[str, Typed], announced: sp.Expr | None) -> Asymptotics:
    bound = Bound(theorem, None, schedule, side=theorem.rate.bound if theorem.rate else None)
    symbol = bound.variable(name := str(variable).removeprefix("1/"))
    if bound.shape or bound.sequences:
        raise InputError(f"A schedule gives each parameter one formula in {name}: no list, and no formula in j.")
    require(bound)
    limit = Limit(bound, symbol, to_zero=name != str(variable))
    verdicts = {each.relation: limit.verdict(each) for each in limit.conditions}
    failed = tuple(relation for relation, verdict in verdicts.items() if verdict is False)
    try:
        constant, order = limit.leading(bound.side)
        attained = None if announced is None else not failed and limit.is_within(bound.side, announced)
    except UnknownOrder as error:
        also = f" For large {variable} this schedule also fails {' and '.join(map(text, failed))}." if failed else ""
        raise InputError(f"{error}{also}") from None
    excess = None
    with suppress(UnknownOrder):
        excess = limit.excess(bound.side, constant) or None if order == 1 else None
    return Asymptotics(
        schedule={name: bound.values[name] for name in (*schedule, *bound.defined)},
        order=order,
        leading=constant * order,
        failed=failed,
        provided=tuple(dict.fromkeys(verdict for verdict in verdicts.values() if not isinstance(verdict, bool))),
        announced=None if announced is None else bound.quantities(announced),
        attained=attained,
        variable=str(variable),
        excess=excess,
    )


def _listed(values: Mapping[str, sp.Expr]) -> str:
    return ", ".join(f"{name} = {text(value)}" for name, value in values.items())
