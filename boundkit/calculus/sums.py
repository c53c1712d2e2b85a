"""Closed forms of sums and products of like terms. An empty sum is 0, and an empty product is 1."""

from __future__ import annotations

import sympy as sp

from boundkit.calculus.quantities import Ranges
from boundkit.notation.operators import Geometric, unnamed
from boundkit.notation.parameters import Parameter
from boundkit.notation.structure import rebuilt


def closed(node: sp.Basic, ranges: Ranges = ()) -> sp.Basic:
    """The formula with every constant, polynomial or geometric sum, and every constant product, in closed form."""
    if isinstance(node, sp.Sum | sp.Product):
        *inner, (index, low, high) = node.limits
        body = node.func(node.function, *inner) if inner else node.function
        body = closed(unnamed(body), (node.limits[-1], *ranges))
        if any(not end.is_integer and end.has(*(outer[0] for outer in ranges)) for end in (low, high)):
            return node.func(body, (index, low, high))  # only term by term can it be told whether they are whole
        count = high - low + 1
        count = count if _never_negative(count, ranges) else sp.Max(0, count)
        limit = sp.Tuple(index, low, low + count - 1)
        if isinstance(node, sp.Product):
            return sp.Product(body, limit) if index in body.free_symbols else body**count
        return _sum(body, limit, count)
    return rebuilt(node, lambda argument: closed(argument, ranges)) if node.has(sp.Sum, sp.Product) else node


def _sum(body: sp.Expr, limit: sp.Tuple, count: sp.Expr) -> sp.Expr:
    index, low, high = limit
    if index not in body.free_symbols:
        return count * body
    if body.is_Add:
        return sp.Add(*(_sum(term, limit, count) for term in body.args))
    factors = sp.Mul.make_args(body)
    varying = [each for each in factors if index in each.free_symbols]
    if len(varying) < len(factors):
        return sp.Mul(*(each for each in factors if each not in varying)) * _sum(sp.Mul(*varying), limit, count)
    if not body.has(sp.Function, sp.Sum, sp.Product, sp.Min, sp.Max) and body.is_polynomial(index):
        last = sp.Dummy(integer=True)
        return sp.factor(sp.summation(sp.expand(body), (index, low, last))).subs(last, high)
    if ratio := _ratio(factors, index):
        # Summing q^(t − k) from its last term keeps q^t/q^t, and its overflow, out of the formula.
        first, last = body.subs(index, low), body.subs(index, high)
        backwards = last.is_number or (sp.count_ops(last) < sp.count_ops(first) and sp.numer(ratio).is_number)
        return last * Geometric(1 / ratio, count) if backwards and first != 1 else first * Geometric(ratio, count)
    for factor in factors:
        if factor.is_Add and all(_ratio(sp.Mul.make_args(term), index) for term in factor.args):
            return sp.Add(*(_sum(body / factor * term, limit, count) for term in factor.args))
    return sp.Sum(body, limit)


def _ratio(factors: tuple[sp.Expr, ...], index: sp.Symbol) -> sp.Expr | None:
    """The ratio of a product's successive values, if that is constant."""
    ratio = sp.S.One
    for factor in (each for each in factors if index in each.free_symbols):
        base, exponent = factor.as_base_exp()
        slope = sp.expand(exponent.subs(index, index + 1) - exponent)
        if index in base.free_symbols | slope.free_symbols:
            return None
        ratio *= base**slope
    return ratio


def _never_negative(count: sp.Expr, ranges: Ranges) -> bool:
    """Whether the domains and the surrounding ranges show that a count is at least 0."""
    if ranges:
        index, *ends = ranges[0]
        linear = not sp.expand(count.subs(index, index + 1) - count).has(index)
        return linear and all(_never_negative(count.subs(index, end), ranges[1:]) for end in ends)
    lowest = {
        symbol: limit + sp.Dummy(nonnegative=True)
        for symbol in count.atoms(Parameter)
        for kind, limit in symbol.limits
        if kind in ("above", "at_least")
    }
    return bool(sp.expand(count.xreplace(lowest)).is_nonnegative)
