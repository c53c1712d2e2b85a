"""The notation's shorthands, written out in the few operators that a frame reads."""

from __future__ import annotations

import sympy as sp

from boundkit.notation import operators as op
from boundkit.notation.parameters import d
from boundkit.trusted.general import language as say
from boundkit.trusted.general.language import slope, value
from boundkit.trusted.refusals import Unproved

_RISKS = {op.L_S: say.SAMPLE, op.L: say.POPULATION, op.L_ghost: say.GHOST}


def expanded(node: sp.Expr) -> sp.Expr:
    """The same quantity, with its outermost shorthand written out."""
    match node:
        case op.Named():
            return expanded(node.args[1])
        case op.L_S() | op.L() | op.L_ghost():
            return value(_RISKS[type(node)], *node.args) + value(say.REGULARISER, *node.args)
        case op.loss():
            return value(say.TEST, *node.args)
        case op.noise():
            return say.over(say.ALL, op.dist(slope(say.EXAMPLE, *node.args), op.grad(*node.args)) ** 2)
        case op.grad():
            return slope(say.SAMPLE, *node.args)
        case sp.Sum(limits=(limit,)) if limit[1:] == (1, d):
            return _over_coordinates(node, limit[0])
    return node


def _over_coordinates(node: sp.Sum, place: sp.Symbol) -> sp.Expr:
    """A sum over all coordinates is d times the mean, if its index names a coordinate and nothing else."""
    if node.has(say.coordinate, op.worst) or len(node.atoms(*op.RANGED)) > 1:
        return node
    term = node.function.replace(op.along, lambda point, at: op.along(point, say.coordinate if at == place else at))
    return node if term.has(place) else d * term


def squared(length: sp.Expr) -> sp.Expr:
    """With ‖a‖² for ‖a‖, also under an expectation or a minimum. By Jensen's inequality it is at least the square."""
    if isinstance(length, op.least):
        return op.least(squared(length.function), *length.limits)
    if isinstance(length, op.E | op.E_A):
        return length.func(squared(length.args[0]))
    if not isinstance(length, op.LENGTHS):
        raise Unproved("it needs a length")
    return length**2


def vector_of(length: sp.Expr) -> sp.Expr:
    """The vector whose length it is."""
    if isinstance(length, op.dist):
        return length.args[0] - length.args[1]
    return op.grad(length.args[0]) if isinstance(length, op.grad_norm) else length.args[0]
