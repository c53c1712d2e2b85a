"""Lengths to the first power. A lemma that is proved by "squares" links them to inner products."""

import sympy as sp

from boundkit.notation.operators import norm
from boundkit.trusted.general.frame import Frame
from boundkit.trusted.general.rules.fact import Fact, Subject, rule


@rule
def length(frame: Frame, a: sp.Expr) -> Fact:
    return Fact(norm(a))


@rule
def square(frame: Frame, a: sp.Expr) -> Fact:
    """Of use under a sum. Elsewhere the remainder takes up any square."""
    return Fact(norm(a) ** 2)


@rule
def square_of(frame: Frame, name: sp.Basic, a: sp.Expr) -> Fact:
    """The same for vectors of the examples at some positions. The remainder cannot compare those of two draws."""
    return Subject(frame, name).fact(square(frame, a).number)


@rule
def triangle(frame: Frame, a: sp.Expr, b: sp.Expr) -> Fact:
    return Fact(norm(a) + norm(b) - norm(a + b))


@rule
def triangle_of(frame: Frame, name: sp.Basic, a: sp.Expr, b: sp.Expr) -> Fact:
    """The same for vectors of the examples at some positions."""
    return Subject(frame, name).fact(triangle(frame, a, b).number)
