"""Balls that remember how they were computed. No ball can show that a number is 0, and sometimes its formula can."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable
from contextlib import suppress
from hashlib import blake2b

import sympy as sp
from flint import arb, ctx, fmpq, fmpz

from boundkit.arithmetic.algebra import Algebra, Polynomial, TooLong, constant, name_of

REMEMBERING = 2048  # bits, from which balls remember
_MEMORY = 200_000  # operations back
_OPERATIONS = 30_000  # that algebra goes through; a tenth of them where it looks into functions
_TERMS, _EXPONENT = 40, 10_000  # past these, a product or a power is not multiplied out
_SIGN_BITS = 512  # of the balls by which the algebra tells signs
_FIELD = (operator.add, operator.sub, operator.mul, operator.truediv)
_serials = itertools.count()


def _arithmetic(operation: Callable[[arb, arb], arb], reflected: bool = False) -> Callable[[Computed, arb], arb]:
    def apply(self: Computed, other: arb) -> arb:
        if not isinstance(other, arb | fmpq | fmpz | int):
            return NotImplemented
        operands = (other, self) if reflected else (self, other)
        return computed(operation(*map(arb, operands)), operation, *operands)

    return apply


class Computed(arb):
    """`operation(*operands)` in sympy is the number that it holds. Balls with one `digest` hold the same number."""

    __add__, __sub__, __mul__, __truediv__ = map(_arithmetic, _FIELD)
    __radd__, __rsub__, __rmul__, __rtruediv__ = (_arithmetic(each, reflected=True) for each in _FIELD)

    def __neg__(self) -> arb:
        return 0 - self

    def __abs__(self) -> arb:
        return self if self >= 0 else -self if self < 0 else computed(abs(arb(self)), sp.Abs, self)

    def __pow__(self, exponent: arb) -> arb:
        return computed(arb(self) ** exponent, sp.Pow, self, exponent)


def computed(ball: arb, operation: Callable[..., sp.Expr], *operands: arb | fmpq | int) -> arb:
    """The ball, as the result of this operation."""
    if ctx.prec < REMEMBERING:
        return ball
    result = Computed(ball)
    result.serial, result.operation = next(_serials), operation
    result.operands = [remembered(each) if isinstance(each, arb) else fmpq(each) for each in operands]
    spelled = (each.digest if isinstance(each, arb) else f"{int(each.p):x}/{int(each.q):x}" for each in result.operands)
    result.digest = blake2b(f"{operation} {' '.join(spelled)}".encode(), digest_size=16).hexdigest()
    result.oldest = min((each.oldest for each in result.operands if isinstance(each, arb)), default=result.serial)
    if result.serial - result.oldest > _MEMORY:
        result.operands, result.oldest = None, result.serial
    return result


def remembered(number: arb | fmpq) -> arb | fmpq:
    """A number of unknown origin as an unknown of its own, which is at least equal to itself."""
    if isinstance(number, Computed) or not isinstance(number, arb):
        return number
    if number.is_exact() and number.is_finite() and abs(number.man_exp()[1]) < _EXPONENT:
        return number.fmpq()
    unknown = Computed(number)
    unknown.serial = unknown.oldest = next(_serials)
    unknown.operands, unknown.digest = None, f"#{unknown.serial}"
    return unknown


def is_zero(ball: arb) -> bool:
    """Whether algebra shows that the number is 0: first with functions of irrationals as unknowns, then in full."""
    if not isinstance(ball, Computed) or not (ball.is_finite() and ball.contains(0)):
        return False
    for deep in (False, True):
        with suppress(TooLong), ctx.workprec(_SIGN_BITS):
            if _cancels(ball, deep):
                return True
    return False


def _cancels(ball: Computed, deep: bool) -> bool:
    def opens(node: Computed) -> bool:
        if node.operands is None or not node.is_finite():
            return False
        return deep or node.operation in _FIELD or isinstance(node.operands[0], fmpq)

    nodes: dict[str, Computed] = {}
    waiting = [(ball, False)]
    while waiting:  # operands come before what is made of them
        node, ready = waiting.pop()
        if ready or not opens(node):
            nodes.setdefault(node.digest, node)
        elif node.digest not in nodes:
            waiting += [(node, True), *((each, False) for each in node.operands if isinstance(each, arb))]
        if len(nodes) + len(waiting) > _OPERATIONS // (10 if deep else 1):
            raise TooLong
    arguments = (node.operands[0] for node in nodes.values() if opens(node) and node.operation in (sp.Pow, sp.log))
    algebra, found = Algebra(each for each in arguments if isinstance(each, fmpq)), dict[str, Polynomial]()
    for digest, node in nodes.items():
        if opens(node):
            parts = [found[each.digest] if isinstance(each, arb) else constant(each) for each in node.operands]
            found[digest] = _applied(algebra, node, *parts)
        else:
            found[digest] = algebra.unknown(digest, arb(node))
    return algebra.is_zero(found[ball.digest])


def _applied(algebra: Algebra, node: Computed, a: Polynomial, b: Polynomial | None = None) -> Polynomial:
    operation, short = node.operation, max(map(len, (a, b or a))) <= _TERMS
    if node.is_exact() and isinstance(exact := remembered(arb(node)), fmpq):
        return constant(exact)
    if b is None:
        if operation in (sp.exp, sp.log) and short:
            return algebra.exp(a) if operation is sp.exp else algebra.log(a)
    elif operation in (operator.add, operator.sub):
        return algebra.sum(a, b, 1 if operation is operator.add else -1)
    elif operation is sp.Max:
        if algebra.is_zero(algebra.sum(a, b, -1)):
            return a
    elif operation is not sp.Pow:
        if short or min(len(a), len(b)) <= 2:
            return algebra.product(a, b if operation is operator.mul else algebra.power(b, fmpq(-1)))
    elif b.keys() <= {()}:
        if abs(exponent := b.get((), fmpq(0))) < _EXPONENT:
            return algebra.power(a, exponent)
    elif short and node.operands[0] > 0:
        return algebra.exp(algebra.product(b, algebra.log(a)))
    return algebra.unknown((operation, name_of(a), name_of(b or {})), arb(node))
