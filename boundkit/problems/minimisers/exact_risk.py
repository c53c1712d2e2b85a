"""A risk on exact numbers, as the exact minimisers see it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq

from boundkit.arithmetic.arrays import ExactArray
from boundkit.arithmetic.exact import Number, rational
from boundkit.problems.losses.base import Loss
from boundkit.problems.losses.spline import Pieces
from boundkit.problems.problem import Problem


class ExactTerm(NamedTuple):
    """share·φ(⟨row, w⟩ − shift)."""

    row: ExactArray
    shift: fmpq
    share: fmpq
    loss: Loss
    curve: Loss | Pieces  # gives the derivatives: the loss, or a smoothed form of it


class ExactRisk(NamedTuple):
    terms: list[ExactTerm]
    ridge: fmpq
    start: ExactArray

    @classmethod
    def of(cls, problem: Problem, weights: Sequence[fmpq]) -> ExactRisk:
        """Of a problem that has no regulariser. A term whose row is 0 is constant, and is left out."""
        terms = []
        for example in (at for at, weight in enumerate(weights) if weight):
            for entries, target, loss, scale in problem.terms(example):
                row = np.array([rational(entries.get(at, 0)) for at in range(problem.d)])
                row, shift = (row * rational(target), fmpq(0)) if loss.binary else (row, rational(target))
                terms += [ExactTerm(row, shift, weights[example] * rational(scale), loss, loss)] * bool(entries)
        return cls(terms, rational(problem.ridge), np.array([*map(rational, problem.exact_start)]))

    def arguments(self, point: ExactArray) -> list[Number]:
        return [term.row @ point - term.shift for term in self.terms]

    def gradient(self, point: ExactArray) -> ExactArray:
        parts = zip(self.terms, self.arguments(point), strict=True)
        return sum((term.row * (term.share * term.curve.derivative(1, at)) for term, at in parts), point * self.ridge)

    def hessian(self, point: ExactArray, extra: fmpq | int = 0) -> ExactArray:
        total = np.eye(len(point), dtype=object) * (self.ridge + extra)
        for term, at in zip(self.terms, self.arguments(point), strict=True):
            if isinstance(curvature := term.curve.derivative(2, at), arb) or curvature:
                total = total + np.outer(term.row, term.row * (term.share * curvature))
        return total
