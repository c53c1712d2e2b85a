"""A formula in r as postfix code, which runs in floats with a bound on its error.

Every number on the stack is three floats (m, s, e), and stands for (m ± e)·exp(s). The scale s is 0 unless m would
overflow or underflow, so log(1 + exp(900)) is 900.
"""

import math

import numpy as np
import sympy as sp

from boundkit.arithmetic.arrays import FloatArray
from boundkit.jit.marks import scratch

PRECISION = 2.0**-38  # a relative error that needs no mention
Scaled = tuple[float, float, float]

NUMBER, VARIABLE, EXP, LOG, TANH, COSH, SINH, SIN, COS, ATAN, ADD, MUL, POW = range(13)
_CODES = {
    sp.exp: EXP, sp.log: LOG, sp.tanh: TANH, sp.cosh: COSH, sp.sinh: SINH, sp.sin: SIN, sp.cos: COS, sp.atan: ATAN,
    sp.Add: ADD, sp.Mul: MUL, sp.Pow: POW,
}  # fmt: skip
_ULP, _LARGE, _LOG_LARGE = 2.0**-52, 1e100, 200.0
_SIZES = np.append(np.geomspace(1e-9, 1e5, 57), [0, 0.5, 2, 5])
_GROWTH = 1e7  # of the error that is declared, over the error near 0


def postfix(node: sp.Basic) -> list[float]:
    """Pairs of an operation and a number."""
    if node.is_number:
        return [NUMBER, float(node)]
    if node.is_Symbol:
        return [VARIABLE, 0]
    first, *others = map(postfix, node.args)
    operation = [_CODES[type(node)], 0]
    return first + ([code for other in others for code in other + operation] if others else operation)


def cancellation(code: list[float], low: float, high: float) -> float:
    """The absolute error to declare for this code between these ends: the most that a grid shows, within reason."""
    places, row = np.unique(np.clip(np.append(-_SIZES, _SIZES), low, high)), np.array(code, dtype=float)
    with np.errstate(all="ignore"):
        values, errors = np.array([run(row, 0, len(row), place) for place in places]).T
    errors = np.nan_to_num(errors, posinf=0)
    crosses = np.sign(values[:-1]) != np.sign(values[1:])
    lossy = (errors > PRECISION / 16 * abs(values)) | np.append(crosses, False) | np.append(False, crosses)
    near = errors[abs(places) <= abs(places).min() + 2].max()
    return 8 * float(errors.max(where=lossy & (errors < _GROWTH * max(near, _ULP)), initial=0))


def run(row: FloatArray, first: int, last: int, r: float) -> tuple[float, float]:
    """The value of the code `row[first:last]` at r, and a bound on its error."""
    stack, top = scratch(2 * (last - first)), -3
    for at in range(first, last, 2):
        code = int(row[at])
        if code <= VARIABLE:
            top += 3
            m = r if code == VARIABLE else row[at + 1]
            s, e = 0.0, 0.0 if code == VARIABLE or 2 * m == np.rint(2 * m) else _ULP * abs(m)
        elif code < ADD:
            m, s, e = _unary(code, stack[top], stack[top + 1], stack[top + 2])
        else:
            top -= 3
            left, right = (stack[top], stack[top + 1], stack[top + 2]), (stack[top + 3], stack[top + 4], stack[top + 5])
            m, s, e = _binary(code, left, right)
        if m != 0 and not 1 / _LARGE < abs(m) < _LARGE:
            s += np.log(abs(m))
            m, e = math.copysign(1.0, m), e / abs(m) + _ULP * abs(s)
        stack[top], stack[top + 1], stack[top + 2] = m, s, e
    return _unscaled(stack[0], stack[1]), _unscaled(stack[2], stack[1])


def _unscaled(m: float, s: float) -> float:
    if s == 0 or m == 0:
        return m
    half = np.exp(s / 2)
    return m * half * half


def _unary(code: int, m: float, s: float, e: float) -> Scaled:
    if code == LOG:
        value = np.log(m) + s
        return value, 0.0, (e / (m - e) if m > e else math.inf) + _ULP * (abs(value) + abs(value - s))
    a, e = _unscaled(m, s), _unscaled(e + (4 * _ULP * abs(m) if s else 0.0), s)
    if code in (EXP, COSH, SINH):
        growth = e * (1 + e) + _ULP if e < 1 else math.inf
        if abs(a) > _LOG_LARGE:
            m = 1.0 if code == EXP else 0.5 if code == COSH else math.copysign(0.5, a)
            return m, a if code == EXP else abs(a), growth
        value = math.exp(a) if code == EXP else math.cosh(a) if code == COSH else math.sinh(a)
        return value, 0.0, abs(value) * growth + (e * (1 + e) if code == SINH else 0.0)
    if code in (TANH, ATAN):
        value, e = math.tanh(a) if code == TANH else math.atan(a), e / max(abs(a) - e, 1.0) ** 2
    else:
        value = np.sin(a) if code == SIN else np.cos(a)
    return value, 0.0, e + _ULP * abs(value)


def _binary(code: int, left: Scaled, right: Scaled) -> Scaled:
    (a, s, e), (b, t, f) = left, right
    if code == ADD:
        if s != t:
            a, b, s, t, e, f = (b, a, t, s, f, e) if (s < t and b != 0) or a == 0 else (a, b, s, t, e, f)
            b, f = _unscaled(b, t - s), _unscaled(f + _ULP * (4 + abs(t - s)) * abs(b), t - s)
        return a + b, s, e + f + _ULP * abs(a + b)
    if code == MUL:
        rounding = 0.0 if _is_exact(a) and s + t == 0 else _ULP * (1 + abs(s + t))
        return a * b, s + t, e * abs(b) + f * (abs(a) + e) + rounding * abs(a * b)
    b, f = _unscaled(b, t), _unscaled(f, t)
    if abs(a) <= 2 * e:  # its sign is in doubt
        value = a**b
        return value, s * b, abs(value) + (abs(a) + e) ** b if b > 0 else math.inf
    drift = 0.0 if s == 0 or _is_exact(b) else _ULP * abs(s * b)
    value = a * a if b == 2 else 1 / a if b == -1 else a**b
    if f or not 1 / _LARGE < abs(value) < _LARGE:
        size = np.log(abs(a))
        drift += f * abs(size + s)
        if abs(b * size) > _LOG_LARGE:
            value, s, drift = math.copysign(1.0, a) ** b, s + size, drift + 2 * _ULP * abs(b) * (abs(s) + abs(size))
    drift += abs(b) * e / (abs(a) - e)
    return value, s * b, abs(value) * (drift * (1 + drift) + _ULP if drift < 1 else math.inf)


def _is_exact(factor: float) -> bool:
    """Whether it is one of the usual factors that multiply with no rounding."""
    size = abs(factor)
    return size == 1 or size == 2 or size == 0.5
