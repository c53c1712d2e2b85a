"""Losses as rows of floats, so that compiled code takes them as data and is never compiled for a new one.

A row starts with its kind and whether the loss is binary. A spline goes on with the number of knots, the knots, and
four numbers for each piece. A program goes on with four offsets, and the postfix code of φ, φ′ and φ″.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy as sp

SPLINE, LOGISTIC, PROGRAM = range(3)
LOGISTIC_ROW = [float(LOGISTIC), 1.0]

NUMBER, VARIABLE, EXP, LOG, TANH, COSH, SINH, SIN, COS, ATAN, ADD, MUL, POW, LESS, AT_MOST, SELECT = range(16)
_CODES = {
    sp.exp: EXP, sp.log: LOG, sp.tanh: TANH, sp.cosh: COSH, sp.sinh: SINH, sp.sin: SIN, sp.cos: COS, sp.atan: ATAN,
    sp.Add: ADD, sp.Or: ADD, sp.Mul: MUL, sp.And: MUL, sp.Pow: POW,
}  # fmt: skip


def spline_row(binary: bool, knots: Sequence[Any], pieces: Sequence[Sequence[Any]]) -> list[float]:
    return [float(each) for each in (SPLINE, binary, len(knots), *knots, *(part for piece in pieces for part in piece))]


def program_row(binary: bool, derivatives: Sequence[sp.Expr]) -> list[float]:
    programs = [_postfix(each) for each in derivatives]
    offsets = np.cumsum([6, *map(len, programs)])
    return [float(each) for each in (PROGRAM, binary, *offsets, *(code for program in programs for code in program))]


def _postfix(node: sp.Basic) -> list[float]:
    """Pairs of an operation and a number. A truth value is 0 or positive."""
    if node is sp.true or (isinstance(node, sp.Expr) and node.is_number):
        return [NUMBER, 1.0 if node is sp.true else float(node)]
    if node.is_Symbol:
        return [VARIABLE, 0]
    if isinstance(node, sp.Piecewise):
        code = [NUMBER, math.nan]
        for value, condition in reversed(node.args):
            code += [*_postfix(value), *_postfix(condition), SELECT, 0]
        return code
    if isinstance(node, sp.Eq | sp.Ne):
        a, b = node.args
        parts = [*_postfix(a), *_postfix(b)], [*_postfix(b), *_postfix(a)]
        test, join = (AT_MOST, MUL) if isinstance(node, sp.Eq) else (LESS, ADD)
        return [*parts[0], test, 0, *parts[1], test, 0, join, 0]
    if isinstance(node, sp.Rel):
        return [*_postfix(node.lts), *_postfix(node.gts), AT_MOST if "=" in node.rel_op else LESS, 0]
    first, *others = map(_postfix, node.args)
    operation = [_CODES[type(node)], 0]
    return first + ([code for other in others for code in other + operation] if others else operation)


def height(table: Any, shape: int, z: float, y: float) -> float:
    return derivative(table, shape, 0, z * y if table[shape, 1] else z - y)


def slope(table: Any, shape: int, z: float, y: float) -> float:
    return derivative(table, shape, 1, z * y) * y if table[shape, 1] else derivative(table, shape, 1, z - y)


def curvature(table: Any, shape: int, z: float, y: float) -> float:
    return derivative(table, shape, 2, z * y if table[shape, 1] else z - y)


def derivative(table: Any, shape: int, order: int, r: float) -> float:
    kind = table[shape, 0]
    if kind == LOGISTIC:
        small = math.exp(-abs(r))
        if order == 0:
            return math.log1p(small) + max(-r, 0.0)
        return -(small if r > 0 else 1.0) / (1 + small) if order == 1 else small / (1 + small) ** 2
    if kind == PROGRAM:
        return _run(table, shape, order, r)
    knots = int(table[shape, 2])
    at = 3 + knots
    for knot in range(knots):
        at += 4 * (r > table[shape, 3 + knot])
    s, bend, tilt = r - table[shape, at], table[shape, at + 1], table[shape, at + 2]
    if order == 0:
        return (s * bend / 2 + tilt) * s + table[shape, at + 3]
    return s * bend + tilt if order == 1 else bend


def _run(table: Any, shape: int, order: int, r: float) -> float:
    first, last = int(table[shape, 2 + order]), int(table[shape, 3 + order])
    stack, top = np.empty(last - first), -1
    for at in range(first, last, 2):
        code = table[shape, at]
        if code <= VARIABLE:
            top += 1
            stack[top] = r if code == VARIABLE else table[shape, at + 1]
        elif code < ADD:
            stack[top] = _unary(code, stack[top])
        elif code < SELECT:
            top -= 1
            stack[top] = _binary(code, stack[top], stack[top + 1])
        else:
            top -= 2
            stack[top] = stack[top + 1] if stack[top + 2] > 0 else stack[top]
    return stack[0]


def _unary(code: float, a: float) -> float:
    if code <= LOG:
        return math.exp(a) if code == EXP else math.log(a)
    if code <= SINH:
        return math.tanh(a) if code == TANH else math.cosh(a) if code == COSH else math.sinh(a)
    return math.sin(a) if code == SIN else math.cos(a) if code == COS else math.atan(a)


def _binary(code: float, a: float, b: float) -> float:
    if code <= POW:
        return a + b if code == ADD else a * b if code == MUL else a**b
    return 1.0 if (a < b or (code == AT_MOST and a == b)) else 0.0
