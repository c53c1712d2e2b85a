"""Reading numbers and formulas that users type or store. Nothing here runs the text as code."""

from __future__ import annotations

import ast
import keyword
import math
import numbers
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, TypeAlias, TypeGuard

import sympy as sp

from boundkit import limits
from boundkit.errors import InputError, LimitError, unknown
from boundkit.notation.evaluator import OPERATIONS
from boundkit.notation.parameters import decimals

if TYPE_CHECKING:
    import numpy as np

Typed: TypeAlias = (
    "str | float | Fraction | Decimal | sp.Expr | np.ndarray | Sequence[Typed]"  # a value as users give it
)
Plain: TypeAlias = "int | Fraction | sp.Expr | list[Plain]"  # a value as results give it back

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
    **{name: getattr(sp, name) for name in ("tanh", "cosh", "sinh", "sin", "cos", "atan", "Abs", "Min", "Max")},
}
_CONSTANTS = {"e": sp.E, "pi": sp.pi}
_OPERATORS: dict[type, Callable[..., sp.Expr]] = {
    ast.Add: sp.Add,
    ast.Sub: lambda a, b: a - b,
    ast.Mult: sp.Mul,
    ast.Div: lambda a, b: a / b,
    ast.Pow: sp.Pow,
    ast.USub: lambda a: -a,
    ast.UAdd: lambda a: a,
}
_MARK = "_as_a_name"
_LARGEST = 10**limits.NUMBER_DIGITS
_TOO_LARGE = f"A number may have at most {limits.NUMBER_DIGITS:,} digits."
_DEEPEST_ROOT = 100  # sympy factors a number to take its root, and a deep one can take for ever


def read_value(value: Typed, names: Mapping[str, sp.Expr] | None = None) -> sp.Expr:
    """A number or a formula in `names` as a sympy expression. A list of them gives a tuple.

    A float is the decimal that was typed: 0.1 is 1/10.
    """
    if isinstance(value, str):
        return parse(value, names or {})
    if isinstance(value, sp.Expr):
        return value if value.is_Rational and max(abs(value.p), value.q) < _LARGEST else _checked(decimals(value))
    if not is_list(value):
        return sp.Rational(*fraction(value).as_integer_ratio())
    _require_length(len(value[: limits.LIST_LENGTH + 1]) if isinstance(value, range) else len(value))
    members = tuple(() if is_list(member) else read_value(member, names) for member in value)
    if any(isinstance(member, tuple) for member in members):
        raise InputError("A list holds numbers, not other lists.")
    return members


def fraction(value: Typed) -> Fraction:
    """One rational number, exactly. A float is the decimal that was typed."""
    if isinstance(value, float) and math.isfinite(value):  # most numbers come this way
        return Fraction(*Decimal(str(value)).as_integer_ratio())
    if type(value) is int and abs(value) < _LARGEST:
        return Fraction(value)
    if type(value) is Fraction and max(abs(value.numerator), value.denominator) < _LARGEST:
        return value
    if isinstance(value, str | sp.Expr):
        value = read_value(value)
    elif hasattr(value, "flat") and getattr(value, "ndim", 1) == 0:
        value = value.flat[0]
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
        raise InputError(f"{value!s:.60} is not a rational number.")
    if isinstance(value, numbers.Rational):
        result = Fraction(int(value.numerator), int(value.denominator))
    else:
        result = _from_decimal(Decimal(str(value)))
    if max(abs(result.numerator), result.denominator) >= _LARGEST:
        raise LimitError(_TOO_LARGE)
    return result


def as_float(value: Fraction) -> float:
    """The nearest float, unless that is infinite or has lost the value."""
    above, below = value.as_integer_ratio()
    if above and not -1020 < above.bit_length() - below.bit_length() < 1020:
        raise LimitError("A number in a problem must be 0, or lie between 1e-300 and 1e300 in size.")
    return above / below


def plain(value: sp.Expr | tuple[sp.Expr, ...]) -> Plain:
    """An `int` or a `Fraction` where the value is one."""
    if isinstance(value, tuple):
        return [*map(plain, value)]
    return int(value) if value.is_Integer else fraction(value) if value.is_Rational else value


def write_value(value: Typed) -> int | str | list:
    """The inverse of `read_value`, for JSON: an integer, a string or a list."""
    if isinstance(value, str):
        return value
    if is_list(value):
        return [write_value(member) for member in value]
    if isinstance(value, sp.Expr) and not value.is_Rational:
        return str(decimals(value).xreplace({sp.E: sp.Symbol("e")}))
    number = value if isinstance(value, sp.Expr) else fraction(value)
    return int(number) if number.denominator == 1 and abs(number) < 2**53 else str(number)


def parse(text: str, names: Mapping[str, sp.Expr]) -> sp.Expr:
    """A formula such as `1/sqrt(n)`, or a list such as `0.2,0.1`. `^` is a power too."""
    limits.require("The length of a value", len(text), limits.TEXT_LENGTH)
    source = " ".join(text.replace("^", "**").replace("−", "-").split())
    # Python would read a parameter such as lambda as its own keyword, and ϵ as ε.
    for name in filter(keyword.iskeyword, names):
        source = re.sub(rf"\b{name}\b", name + _MARK, source)
    names = {unicodedata.normalize("NFKC", name): symbol for name, symbol in names.items()}
    try:
        tree = ast.parse(source, mode="eval").body
        members = tree.elts if isinstance(tree, ast.List | ast.Tuple) else [tree]
        _require_length(len(members))
        for member in members:
            limits.require("The size of a formula", sum(1 for _ in ast.walk(member)), limits.EXPRESSION_NODES)
        encoded = source.encode()
        values = tuple(_convert(member, encoded, {**_CONSTANTS, **names}) for member in members)
    except InputError:
        raise
    except (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError, MemoryError) as error:
        raise InputError(f"Cannot read {text[:60]!r} as a number or a formula, such as 0.1 or 1/(2*n).") from error
    return values if isinstance(tree, ast.List | ast.Tuple) else values[0]


def build(operation: Callable[..., sp.Expr], *arguments: sp.Expr) -> sp.Expr:
    """Apply a sympy operation, unless the result would be huge or not a real number."""
    if operation in (sp.Pow, sp.exp, sp.cosh, sp.sinh):
        base, exponent = arguments if operation is sp.Pow else (sp.E, *arguments)
        if _digits_of_power(base, exponent) > limits.NUMBER_DIGITS:
            raise LimitError(_TOO_LARGE)
        if base.is_number and exponent.is_Rational and exponent.q > _DEEPEST_ROOT and base.is_positive:
            return sp.exp(sp.Mul(exponent, sp.log(base), evaluate=False), evaluate=False)
    return _checked(operation(*arguments))


def _digits_of_power(base: sp.Expr, exponent: sp.Expr) -> float:
    """About how many digits sympy might write out. It turns exp(a·log b) into a power of b."""
    logged = [_digits(each.args[0]) for each in exponent.atoms(sp.log)] if base is sp.E else []
    return _magnitude(exponent) * max(_digits(base), *logged, 0.01)


def _digits(node: sp.Expr) -> float:
    if node.is_Rational:
        return math.log10(max(abs(node.p), node.q))
    if node.is_Pow or isinstance(node, sp.exp):
        return _digits_of_power(*node.as_base_exp())
    return math.log10(node) if node.is_NumberSymbol else max(map(_digits, node.args), default=0)


def _magnitude(node: sp.Expr) -> float:
    """About the size of the value, with 1 for every symbol."""
    if node.is_number:
        return abs(float(node))
    return math.prod(map(_magnitude, node.args)) if node.is_Mul else max(map(_magnitude, node.args), default=1)


def _checked(value: sp.Expr) -> sp.Expr:
    if any(max(abs(q.p), q.q) >= _LARGEST for q in value.atoms(sp.Rational)):
        raise LimitError(_TOO_LARGE)
    if value.has(sp.zoo, sp.nan, sp.oo, -sp.oo, sp.I) or (getattr(value, "is_number", False) and not value.is_real):
        raise InputError("The value is not a finite real number.")
    return value


def is_list(value: Typed) -> TypeGuard[Sequence[Typed]]:
    return isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0


def _require_length(length: int) -> None:
    if not length:
        raise InputError("A list needs at least one number.")
    limits.require("The length of a list", length, limits.LIST_LENGTH)


def _from_decimal(value: Decimal) -> Fraction:
    if not value.is_finite():
        raise InputError(f"{value} is not a finite number.")
    if abs(value.adjusted()) > limits.NUMBER_DIGITS or len(value.as_tuple().digits) > limits.NUMBER_DIGITS:
        raise LimitError(_TOO_LARGE)
    return Fraction(value)


def _convert(node: ast.expr, source: bytes, names: Mapping[str, sp.Expr]) -> sp.Expr:
    def apply(operation: Callable[..., sp.Expr], *operands: ast.expr) -> sp.Expr:
        value = build(operation, *(_convert(operand, source, names) for operand in operands))
        if any(type(each) not in OPERATIONS for each in value.atoms(sp.Function)):
            raise SyntaxError  # sympy has brought in something that no engine evaluates, such as a real part
        return value

    match node:
        case ast.Constant(value=int() | float()) if not isinstance(node.value, bool):
            return read_value(Decimal(source[node.col_offset : node.end_col_offset].decode()))
        case ast.Name(id=marked):
            if (name := marked.removesuffix(_MARK)) not in names:
                raise unknown("name", name, names)
            return names[name]
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return apply(_OPERATORS[type(operator)], left, right)
        case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
            return apply(_OPERATORS[type(operator)], operand)
        case ast.Call(func=ast.Name(id=name), args=[_, *_] as operands, keywords=[]):
            if name not in FUNCTIONS:
                raise unknown("function", name, FUNCTIONS)
            return apply(FUNCTIONS[name], *operands)
    raise SyntaxError
