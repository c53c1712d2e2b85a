"""What a proof may say beyond the notation, and the text in which a certificate says it.

A number that is measured on the run stands for its expectation, of the kind that the theorem takes.
"""

from __future__ import annotations

import ast
import keyword
import operator
from collections.abc import Callable, Mapping
from functools import lru_cache

import sympy as sp
from sympy.core.symbol import Str

from boundkit import limits, notation
from boundkit.errors import InputError
from boundkit.notation import operators as op
from boundkit.notation.parameters import Indexed, Parameter
from boundkit.notation.parsing import build
from boundkit.notation.printing.text_printer import TextPrinter
from boundkit.notation.walker import rule

# The functions: L_S without the regulariser, the same on S^(i), L, L_S′, the regulariser and the test loss of `worst`.
SAMPLE, NEIGHBOUR, POPULATION, GHOST, REGULARISER, TEST = map(
    Str, ("sample", "neighbour", "population", "ghost", "regulariser", "test")
)
# Within `over`: the loss of the example at that position, in S and in S^(i).
EXAMPLE, TWIN = Str("example"), Str("twin")
ALL, SHARED, REPLACED = Str("all"), Str("shared"), Str("replaced")

coordinate = sp.Symbol("coordinate", integer=True)  # uniform, and independent of the run


class part(op.Vector):
    """`part(name, s)`: a part of the state after s steps. Of a table, the row at the position that `over` takes."""

    nargs = 2


class crossed(op.Vector):
    """`crossed(name, s)`: a part of the state after s steps, all on S but the last, which is on S^(i)."""

    nargs = 2


class queried(op.Vector):
    """`queried(q, s)`: the q-th point, from 0, at which step s + 1 takes a gradient or which its prox returns."""

    nargs = 2


class slope(op.Vector):
    """`slope(function, point)`: the gradient, or the subgradient that a run would take."""

    nargs = 2


class value(op.Measurement):
    """`value(function, point)`."""

    nargs = 2


class over(op.Scalar):
    """`over(positions, number)`: the sum over ALL or the SHARED positions divided by n, or the value at REPLACED."""

    nargs = 2


class known(op.Scalar):
    """A measurement of the start, as a number that coefficients may depend on."""


RADIUS = op.dist(op.w(1), op.w_S)
_CALLS: dict[str, Callable[..., sp.Expr]] = {
    **{name: each for name in notation.__all__ if isinstance(each := getattr(notation, name), type)},
    **{each.__name__: each for each in (part, crossed, queried, slope, value, over, known)},
    **{each.__name__: each for each in (sp.sqrt, sp.Min, sp.Max)},
}
del _CALLS["Parameter"], _CALLS["Eq"], _CALLS["mean"]
_POINTS = {each.name: each for name in notation.__all__ if isinstance(each := getattr(notation, name), op.Point)}
_OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


@lru_cache(maxsize=4096)
def is_measured(node: sp.Basic) -> bool:
    """Whether it depends on the loss or on the run, other than through `known` numbers."""
    if isinstance(node, known | Indexed):
        return False
    if isinstance(node, op.Measurement | op.Vector | op.Point | op.average | over):
        return True
    return any(map(is_measured, node.args))


@lru_cache(maxsize=4096)
def bare_symbols(node: sp.Basic) -> frozenset[sp.Symbol]:
    """Its free symbols, apart from the η of each η[j]."""
    return frozenset(node.replace(Indexed, lambda _, place: sp.Dummy() * (place + sp.Dummy())).free_symbols)


def index(name: str) -> Parameter:
    """A whole number that a sum or a lemma ranges over."""
    return Parameter(name, integer=True)


class _Writer(TextPrinter):
    @rule(sp.Symbol)
    def _symbol(self, node: sp.Symbol) -> str:
        return _spelled(node.name)

    @rule(Str)
    def _word(self, node: Str) -> str:
        return repr(node.name)

    @rule(sp.Rational)
    def _rational(self, node: sp.Rational) -> str:
        return str(node)


def _spelled(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) or name == "e" else name


def write(formula: sp.Basic) -> str:
    return _Writer()(op.unnamed(formula))


def read(text: str, parameters: Mapping[str, Parameter]) -> sp.Expr:
    """The formula in a certificate's text. This never runs code. A name that is no parameter is an index."""
    limits.require("The length of a formula", len(text), limits.TEXT_LENGTH)
    names = {"e": sp.E, "coordinate": coordinate, "L_inf": op.L_inf, **_POINTS, "n": notation.n, "d": notation.d}
    names |= {_spelled(name): each for name, each in parameters.items()}
    try:
        found = _converted(ast.parse(text, mode="eval").body, names)
    except InputError:
        raise
    except (SyntaxError, ValueError, TypeError, AttributeError, ArithmeticError, RecursionError, MemoryError) as error:
        raise InputError(f"Cannot read {text[:60]!r} as a formula.") from error
    if not isinstance(found, sp.Expr | Str) or found.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I):
        raise InputError(f"Cannot read {text[:60]!r} as a formula.")
    return found


def _converted(node: ast.expr, names: Mapping[str, sp.Expr]) -> sp.Basic:
    match node:
        case ast.Constant(value=int(number)) if not isinstance(number, bool):
            return sp.Integer(number)
        case ast.Constant(value=str(word)):
            return Str(word)
        case ast.Name(id=name):
            return names[name] if name in names else index(name)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_converted(operand, names)
        case ast.BinOp(left=left, op=ast.Pow(), right=right):
            return build(sp.Pow, _converted(left, names), _converted(right, names))
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_converted(left, names), _converted(right, names))
        case ast.Subscript(value=sequence, slice=place):
            return Indexed(_converted(sequence, names), _converted(place, names))
        case ast.Tuple(elts=members):
            return sp.Tuple(*(_converted(each, names) for each in members))
        case ast.Call(func=ast.Name(id="exp"), args=[argument], keywords=[]):
            return build(sp.exp, _converted(argument, names))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in _CALLS:
            return _CALLS[name](*(_converted(each, names) for each in arguments))
    raise ValueError
