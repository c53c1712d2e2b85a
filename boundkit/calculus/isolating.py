"""Solves the equations that have an evident answer. Unlike `sympy.solve`, it takes one step for each operation."""

from __future__ import annotations

from collections import defaultdict

import sympy as sp


def collected(formula: sp.Expr, x: sp.Symbol) -> dict[sp.Expr, sp.Expr]:
    """The coefficient of each term in x, and under 1 the rest. A bracket that stands beside constants is opened."""
    found: dict[sp.Expr, sp.Expr] = defaultdict(int)
    for term in sp.Add.make_args(formula):
        constant, varying = term.as_independent(x, as_Add=False)
        for part, coefficient in (collected(varying, x) if varying.is_Add else {varying: 1}).items():
            found[part] += constant * coefficient
    return {part: coefficient for part, coefficient in found.items() if coefficient != 0}


def isolated(formula: sp.Expr, value: sp.Expr, x: sp.Symbol) -> sp.Expr | None:
    """The x at which the formula has this value and its powers have positive bases, if x occurs once in it."""
    if formula == x:
        return value
    terms = collected(formula, x)
    value -= terms.pop(sp.S.One, 0)
    if len(terms) != 1:
        return None
    ((part, coefficient),) = terms.items()
    value = -value / -coefficient if coefficient.could_extract_minus_sign() else value / coefficient
    if part == x:
        return value
    if isinstance(part, sp.exp | sp.log):
        return isolated(part.args[0], part.inverse()(value), x)
    if part.is_Pow and not part.exp.has(x):
        root = (1 / value) ** (-1 / part.exp) if part.exp.is_negative else value ** (1 / part.exp)
        return isolated(part.base, root, x)
    if part.is_Pow and not part.base.has(x):
        return isolated(part.exp, sp.log(1 / value) / sp.log(1 / part.base), x)
    return None
