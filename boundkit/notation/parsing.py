"""Reading numbers and formulas that users type or store. Nothing here runs the text as code."""

from __future__ import annotations

import ast
import math
import numbers
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy as sp

from boundkit import limits
from boundkit.errors import InputError, LimitError, unknown
from boundkit.notation.parameters import decimals

FUNCTIONS: dict[str, Callable[..., sp.Expr]] = {
    "sqrt": lambda value: build(sp.Pow, value, sp.S.Half),
    "exp": sp.exp,
    "log": sp.log,
    "log2": lambda value: sp.log(value, 2),
    "ceil": sp.ceiling,
    "ceiling": sp.ceiling,
    "floor": sp.floor,
    "abs": sp.Abs,
    "min": sp.Min,
    "max": sp.Max,
    **{name: getattr(sp, name) for name in ("tanh", "cosh", "sinh", "sin", "cos", "atan")},
    "Abs": sp.Abs,
    "Min": sp.Min,
    "Max": sp.Max,
}
_OPERATORS: dict[type, Callable[..., sp.Expr]] = {
    ast.Add: sp.Add,
    ast.Sub: lambda a, b: a - b,
    ast.Mult: sp.Mul,
    ast.Div: lambda a, b: a / b,
    ast.Pow: sp.Pow,
    ast.USub: lambda a: -a,
    ast.UAdd: lambda a: a,
}
_LARGEST = 10**limits.NUMBER_DIGITS
_TOO_LARGE = f"A number may have at most {limits.NUMBER_DIGITS:,} digits."


def read_value(value: Any, names: Mapping[str, sp.Expr] | None = None) -> Any:
    """A number or a formula in `names` as a sympy expression, or a list of them as a tuple.

    A float is the decimal that was typed: 0.1 is 1/10.
    """
    if isinstance(value, str):
        return parse(value, names or {})
    if isinstance(value, sp.Expr):
        return _checked(decimals(value))
    if isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) == 1:
        if any(isinstance(member, list | tuple) for member in value):
            raise InputError("A list holds numbers, not other lists.")
        return tuple(read_value(member, names) for member in value)
    return sp.Rational(*fraction(value).as_integer_ratio())


def fraction(value: Any) -> Fraction:
    """One rational number, exactly. A float is the decimal that was typed."""
    if isinstance(value, str | sp.Expr):
        value = read_value(value)
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        result = Fraction(int(value.numerator), int(value.denominator))
    elif isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool):
        result = _from_decimal(Decimal(str(value)))
    else:
        raise InputError(f"{str(value)[:60]} is not a rational number.")
    if max(abs(result.numerator), result.denominator) > _LARGEST:
        raise LimitError(_TOO_LARGE)
    return result


def parse(text: str, names: Mapping[str, sp.Expr]) -> Any:
    """A formula such as `1/sqrt(n)`, or a list such as `0.2,0.1`. `^` is a power too."""
    limits.require("The length of a value", len(text), limits.TEXT_LENGTH)
    source = " ".join(text.replace("^", "**").replace("−", "-").split())
    try:
        tree = ast.parse(source, mode="eval").body
        members = tree.elts if isinstance(tree, ast.List | ast.Tuple) else [tree]
        for member in members:
            limits.require("The size of a formula", sum(1 for _ in ast.walk(member)), limits.EXPRESSION_NODES)
        encoded = source.encode()
        values = tuple(_convert(member, encoded, names) for member in members)
    except InputError:
        raise
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        raise InputError(f"Cannot read {text[:60]!r} as a number or a formula.") from error
    return values if isinstance(tree, ast.List | ast.Tuple) else values[0]


def build(operation: Callable[..., Any], *arguments: Any) -> Any:
    """Apply a sympy operation, unless the result would be huge or not a real number."""
    if operation is sp.Pow and arguments[1].is_number:
        base, exponent = arguments
        digits = max((math.log10(max(abs(q.p), q.q)) for q in base.atoms(sp.Rational)), default=0)
        if abs(exponent) * max(digits, 0.01) > limits.NUMBER_DIGITS:
            raise LimitError(_TOO_LARGE)
        if exponent.is_Rational and exponent.q > 100 and base.is_number:
            return _checked(sp.exp(sp.Mul(exponent, sp.log(base), evaluate=False), evaluate=False))
    if operation in (sp.exp, sp.cosh, sp.sinh) and arguments[0].is_number and abs(arguments[0]) > 2_000:
        raise LimitError(_TOO_LARGE)
    return _checked(operation(*arguments))


def _checked(value: Any) -> Any:
    if any(max(abs(q.p), q.q) > _LARGEST for q in value.atoms(sp.Rational)):
        raise LimitError(_TOO_LARGE)
    if value.has(sp.zoo, sp.nan, sp.oo, -sp.oo, sp.I) or (getattr(value, "is_number", False) and not value.is_real):
        raise InputError("The value is not a finite real number.")
    return value


def _from_decimal(value: Decimal) -> Fraction:
    if not value.is_finite():
        raise InputError(f"{value} is not a finite number.")
    if abs(value.adjusted()) > limits.NUMBER_DIGITS or len(value.as_tuple().digits) > limits.NUMBER_DIGITS:
        raise LimitError(_TOO_LARGE)
    return Fraction(value)


def _convert(node: ast.expr, source: bytes, names: Mapping[str, sp.Expr]) -> sp.Expr:
    def apply(operation: Callable[..., Any], *operands: ast.expr) -> sp.Expr:
        return build(operation, *(_convert(operand, source, names) for operand in operands))

    match node:
        case ast.Constant(value=int() | float()) if not isinstance(node.value, bool):
            try:
                typed = Decimal(source[node.col_offset : node.end_col_offset].decode())
            except ArithmeticError as error:
                raise SyntaxError from error
            return read_value(typed)
        case ast.Name(id=name):
            if name not in names and name != "e":
                raise unknown("name", name, [*names, "e"])
            return names.get(name, sp.E)
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return apply(_OPERATORS[type(operator)], left, right)
        case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
            return apply(_OPERATORS[type(operator)], operand)
        case ast.Call(func=ast.Name(id=name), args=[_, *_] as operands, keywords=[]):
            if name not in FUNCTIONS:
                raise unknown("function", name, FUNCTIONS)
            return apply(FUNCTIONS[name], *operands)
    raise SyntaxError


def write_value(value: Any) -> Any:
    """The inverse of `read_value`, for JSON: an integer, a string or a list."""
    if isinstance(value, tuple | list):
        return [write_value(member) for member in value]
    value = read_value(value) if not isinstance(value, sp.Expr) else value
    if value.is_Integer and abs(value) < 2**53:
        return int(value)
    return str(value.xreplace({sp.E: sp.Symbol("e")}))
