"""Gives names to the parts of a bound that depend on the data, which leaves a formula in numbers alone."""

from __future__ import annotations

import sympy as sp

from boundkit.notation import operators as op
from boundkit.notation.parameters import Indexed, Parameter
from boundkit.notation.printing import text
from boundkit.statements.grammar import START

RISKS = train_risk, ghost_risk, initial_risk, best_risk = tuple(
    Parameter(name, at_least=0) for name in ("train_risk", "ghost_risk", "initial_risk", "best_risk")
)
initial_distance = Parameter("initial_distance", at_least=0)
QUANTITIES = {each.name: each for each in (*RISKS, initial_distance)}

_MINIMISERS = (op.w_S, op.w_star, op.w_ref)
FIXED = {  # the measurements that no run changes
    **dict.fromkeys((op.L(START), op.L_S(START)), initial_risk),
    **dict.fromkeys((op.L(op.w_star), *map(op.L_S, _MINIMISERS)), best_risk),
    **{op.dist(*pair): initial_distance for best in _MINIMISERS for pair in ((START, best), (best, START))},
}
_ALONG_THE_PATH = {op.L_S: train_risk, op.L_ghost: ghost_risk}

Ranges = tuple[sp.Tuple, ...]  # of the sums and products around a node, innermost first


def in_quantities(node: sp.Basic, ranges: Ranges = ()) -> sp.Basic:
    """The formula with a symbol for each measurement. One that varies in a sum is indexed by its term's position."""
    if isinstance(node, sp.Sum | sp.Product):
        return node.func(in_quantities(node.function, (*node.limits, *ranges)), *node.limits)
    if isinstance(node, op.E | op.E_A):
        return _expected(node.func, op.unnamed(node.args[0]), ranges)
    if isinstance(node, op.Measurement | op.Statistic):
        return _known(node, ranges) or _quantity(sp.Symbol(text(node), real=True), node, ranges)
    if not node.has(op.Measurement):
        return node
    arguments = [in_quantities(argument, ranges) for argument in node.args]
    return node.func(*arguments, evaluate=False) if isinstance(node, sp.Rel) else node.func(*arguments)


def _expected(expectation: type, inside: sp.Expr, ranges: Ranges) -> sp.Expr:
    if not inside.has(op.Measurement) or inside.atoms(op.Measurement) <= FIXED.keys():
        return inside.xreplace(FIXED)
    if inside.is_Add:
        return sp.Add(*(_expected(expectation, term, ranges) for term in inside.args))
    if isinstance(inside, sp.Sum):
        return in_quantities(sp.Sum(expectation(inside.function), *inside.limits), ranges)
    factor = sp.Mul(*(each for each in sp.Mul.make_args(inside) if not each.has(op.Measurement)))
    if factor != 1:
        measured = sp.Mul(*(each for each in inside.args if each.has(op.Measurement)))
        return factor * _expected(expectation, measured, ranges)
    return _known(inside, ranges) or _quantity(sp.Symbol(text(expectation(inside)), real=True), inside, ranges)


def _known(node: sp.Expr, ranges: Ranges) -> sp.Expr | None:
    if type(node) in _ALONG_THE_PATH and node.atoms(op.Iterate) - {START}:
        return _quantity(_ALONG_THE_PATH[type(node)], node, ranges)
    return FIXED.get(node)


def _quantity(symbol: sp.Symbol, measurement: sp.Expr, ranges: Ranges) -> sp.Expr:
    position, count = sp.S.One, sp.S.One  # of the terms in the ranges so far
    varying = [limit for limit in ranges if limit[0] in measurement.free_symbols]
    for index, low, high in varying:
        position += sp.Sum(count, (index, low, index - 1)) if count.has(index) else (index - low) * count
        count = sp.Sum(count, (index, low, high)) if count.has(index) else (high - low + 1) * count
    return Indexed(symbol, position) if varying else symbol
