"""Reads a number that is measured on the run as a linear combination of expectations of atoms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import sympy as sp

from boundkit.notation import operators as op
from boundkit.notation.parameters import d, n
from boundkit.trusted.general import language as say
from boundkit.trusted.general.language import is_measured, write
from boundkit.trusted.general.losses import MINIMISER, START
from boundkit.trusted.general.points import Points, split
from boundkit.trusted.general.ratios import ONE
from boundkit.trusted.general.scope import Scope
from boundkit.trusted.general.spans import limits_of
from boundkit.trusted.general.terms import (
    ANY_EXAMPLE,
    CONSTANT,
    OWN,
    Atom,
    Linear,
    Place,
    expected_inner,
    plain_inner,
)
from boundkit.trusted.general.translation import expanded, vector_of
from boundkit.trusted.refusals import OutOfReach


class Reading(Points):
    """One measurement in one world."""

    def linear(self, node: sp.Expr, measure: Callable[[sp.Expr, Scope], Linear]) -> Linear:
        scope, setting = self.scope, self.scope.setting
        if not is_measured(node):
            return Linear.of(CONSTANT, scope.number(node))
        node = expanded(node)
        match node:
            case sp.Add():
                return Linear.sum(self.linear(each, measure) for each in node.args)
            case sp.Mul():
                factor, rest = split(node, scope)
                return self.linear(factor, measure) * scope.number(rest)
            case op.E() | op.E_A() | op.worst() if type(node).__name__ == setting.mode:
                return self.linear(node.args[0], measure)
            case sp.Sum():
                *inner, limit = limits_of(node)
                term = sp.Sum(node.function, *inner) if inner else node.function
                return summed(scope, limit, lambda each: self._within(each).linear(term, measure))
            case op.least() if self.position is None:
                return Linear.of(Atom("least", write(node), repr([*scope.indices]), *scope.indices.values()))
            case op.infimum():
                return (
                    self.linear(op.L_S(op.w_S), measure)
                    if setting.has_minimiser(op.w_S)
                    else Linear.of(Atom("infimum"))
                )
            case sp.Pow(base=op.dist() | op.norm() | op.grad_norm(), exp=2) | say.over():
                return measure(node, scope)
            case op.Measurement() if not (isinstance(node, op.LENGTHS) and _is_radius(node, scope)):
                return measure(node, scope)
        return Linear.of(CONSTANT, scope.number(node))

    def _within(self, scope: Scope) -> Reading:
        return replace(self, scope=scope)

    def measurement(self, node: sp.Expr) -> Linear:
        match node:
            case say.over(args=(positions, number)) if self.position is None:
                return self._over(positions, number)
            case sp.Pow():
                vector = self.vector(vector_of(node.base))
                return self._inner(vector, vector)
            case op.inner(args=(a, b)):
                return self._inner(self.vector(a), self.vector(b))
            case op.dist() | op.norm() | op.grad_norm():
                return self._length(self.vector(vector_of(node)))
            case say.value(args=(function, point)):
                return self._of(function, self.vector(point), self.losses.mean_value, self.losses.value)
        raise OutOfReach(f"A general proof has no rule for {write(node)[:200]}.")

    def _inner(self, a: Linear, b: Linear) -> Linear:
        if self.scope.setting.mode == "worst":
            return plain_inner(a, b)
        return expected_inner(a, b, self.scope.with_indices({}).number(d))

    def _length(self, vector: Linear) -> Linear:
        if not vector - START + MINIMISER and self.scope.setting.is_known_at_start(say.RADIUS):
            return Linear.of(CONSTANT, self.scope.number(say.RADIUS))
        for _, weight in sorted(vector):
            if sign := self.scope.region.domain.sign(weight, strict=True):
                return Linear.of(Atom("length", vector * (ONE / weight)), weight * sign)
        return Linear.of(Atom("length", vector)) if vector else vector

    def _over(self, positions: sp.Basic, number: sp.Expr) -> Linear:
        """A mean over positions is that over the tables before the step, corrected for the row that it replaced."""
        coupled, share = self.losses.coupled, ONE / self.scope.with_indices({}).number(n)

        def at(position: Place, before: bool = False) -> Linear:
            reading = replace(self, position=position, before=before)
            return reading.linear(number, lambda node, scope: reading._within(scope).measurement(node))

        if positions not in ((say.ALL, say.SHARED, say.REPLACED) if coupled else (say.ALL,)):
            raise OutOfReach(f"There are no positions {write(positions)} here.")
        if positions == say.REPLACED:
            return at(OWN)
        if self.scope.setting.mode == "worst":
            raise OutOfReach("A general proof has no rule for a mean over the examples within worst(...).")
        total = at(ANY_EXAMPLE, before=True) * (1 - share if coupled else ONE)
        if len(changed := self.replaced - {OWN}) > 1:
            raise OutOfReach("A general proof cannot take a mean over tables in which different rows were replaced.")
        for place in changed:
            total += (at(place) - at(place, before=True)) * share
        return total + at(OWN) * share if coupled and positions == say.ALL else total


def summed(scope: Scope, limit: Sequence[sp.Expr], term: Callable[[Scope], Linear]) -> Linear:
    """The sum over a range. What does not depend on the index is taken outside."""
    scopes, span = scope.split(*limit)
    parts = [*map(term, scopes)]
    if span is None:
        return Linear.sum(parts)
    for atom, weight in term(scope.along(limit[0], span)):
        for fixed, moving in span.separated(weight):
            if span.inner.varying(atom.variables):
                parts.append(Linear.of(Atom("sum", atom, moving, *span.ends), fixed))
            else:
                parts.append(Linear.of(atom, fixed * span.added(moving)))
    return Linear.sum(parts)


def _is_radius(length: sp.Expr, scope: Scope) -> bool:
    """A distance from the start, to the first power, is read as a number."""
    return bool(length.has(op.w)) and scope.setting.is_known_at_start(length)
