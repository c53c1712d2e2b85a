"""Losses as rows of floats, so that compiled code takes them as data and is never compiled for a new one.

A row starts with its kind and whether the loss is binary. A spline goes on with the number of knots, the knots, and
four numbers for each piece. A program goes on with four offsets, and the postfix code of φ, φ′ and φ″.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
import sympy as sp

from boundkit.arithmetic.arrays import FloatArray
from boundkit.jit.marks import scratch

SPLINE, LOGISTIC, PROGRAM = range(3)
LOGISTIC_ROW = [float(LOGISTIC), 1.0]
HEIGHT, SLOPE, CURVATURE = 1, 2, 4  # flags

NUMBER, VARIABLE, EXP, LOG, TANH, COSH, SINH, SIN, COS, ATAN, ADD, MUL, POW, LESS, AT_MOST, SELECT = range(16)
_CODES = {
    sp.exp: EXP, sp.log: LOG, sp.tanh: TANH, sp.cosh: COSH, sp.sinh: SINH, sp.sin: SIN, sp.cos: COS, sp.atan: ATAN,
    sp.Add: ADD, sp.Mul: MUL, sp.Pow: POW,
}  # fmt: skip


def spline_row(binary: bool, knots: Sequence[Fraction], pieces: Sequence[Sequence[float]]) -> list[float]:
    return [SPLINE, binary, len(knots), *map(float, knots), *(part for piece in pieces for part in piece)]


def program_row(binary: bool, derivatives: Sequence[sp.Expr]) -> list[float]:
    programs = [_postfix(each) for each in derivatives]
    offsets = np.cumsum([6, *map(len, programs)])
    return [float(each) for each in (PROGRAM, binary, *offsets, *(code for program in programs for code in program))]


def _postfix(node: sp.Basic) -> list[float]:
    """Pairs of an operation and a number. A truth value is 0 or 1."""
    if node is sp.true or (isinstance(node, sp.Expr) and node.is_number):
        return [NUMBER, 1.0 if node is sp.true else float(node)]
    if node.is_Symbol:
        return [VARIABLE, 0]
    if isinstance(node, sp.Piecewise):
        code = [NUMBER, math.nan]
        for value, condition in reversed(node.args):
            code += [*_postfix(value), *_postfix(condition), SELECT, 0]
        return code
    if isinstance(node, sp.Rel):
        return [*_postfix(node.lts), *_postfix(node.gts), AT_MOST if "=" in node.rel_op else LESS, 0]
    first, *others = map(_postfix, node.args)
    operation = [_CODES[type(node)], 0]
    return first + ([code for other in others for code in other + operation] if others else operation)


def height(table: FloatArray, shape: int, z: float, y: float) -> float:
    return derivatives(table, shape, z, y, HEIGHT)[0]


def slope(table: FloatArray, shape: int, z: float, y: float) -> float:
    return derivatives(table, shape, z, y, SLOPE)[1]


def derivatives(table: FloatArray, shape: int, z: float, y: float, wanted: int) -> tuple[float, float, float]:
    """The loss at the prediction z, its slope and its curvature. Only those that are `wanted` can be relied on."""
    kind, binary = table[shape, 0], table[shape, 1] != 0
    r = z * y if binary else z - y
    if kind == LOGISTIC:
        small = math.exp(-abs(r))
        total = 1 + small
        # This is log1p(small), in a third of the time.
        value = math.log(total) + (small - (total - 1)) / total + (0.0 if r > 0 else -r) if wanted & HEIGHT else 0.0
        tilt, bend = -(small if r > 0 else 1.0) / total, small / (total * total)
    elif kind == SPLINE:
        knots = int(table[shape, 2])
        at = 3 + knots
        for knot in range(knots):
            at += 4 * (r > table[shape, 3 + knot])
        s, bend = r - table[shape, at], table[shape, at + 1]
        value, tilt = (s * bend / 2 + table[shape, at + 2]) * s + table[shape, at + 3], s * bend + table[shape, at + 2]
    else:
        value, tilt, bend = _interpret(table[shape], r, wanted)
    return value, tilt * y if binary else tilt, bend


def _interpret(row: FloatArray, r: float, wanted: int) -> tuple[float, float, float]:
    """The programs run one after the other, and each leaves its value on the stack."""
    stack = scratch(3 + int(row[5]) // 2)
    for order in range(3):
        top, stack[order] = order - 1, 0.0
        for at in range(int(row[2 + order]), int(row[3 + order]) if wanted >> order & 1 else 0, 2):
            code = int(row[at])
            if code <= VARIABLE:
                top += 1
                stack[top] = r if code == VARIABLE else row[at + 1]
            elif code < ADD:
                stack[top] = _unary(code, stack[top])
            elif code < SELECT:
                top -= 1
                stack[top] = _binary(code, stack[top], stack[top + 1])
            else:
                top -= 2
                stack[top] = stack[top + 1] if stack[top + 2] > 0 else stack[top]
    return stack[0], stack[1], stack[2]


def _unary(code: int, a: float) -> float:
    if code <= LOG:
        return math.exp(a) if code == EXP else math.log(a)
    if code <= SINH:
        return math.tanh(a) if code == TANH else math.cosh(a) if code == COSH else math.sinh(a)
    return math.sin(a) if code == SIN else math.cos(a) if code == COS else math.atan(a)


def _binary(code: int, a: float, b: float) -> float:
    if code == POW:
        return a * a if b == 2 else 1 / a if b == -1 else a**b
    if code <= MUL:
        return a + b if code == ADD else a * b
    return 1.0 if (a < b or (code == AT_MOST and a == b)) else 0.0
