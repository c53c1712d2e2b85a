"""Families of small problems. A family fixes the structure, and named numbers fill it in."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from boundkit.problems.losses import kinds as losses
from boundkit.problems.problem import Problem, Term
from boundkit.search.space import scales
from boundkit.search.space.scales import Number, Scale

Key = tuple[Any, ...]  # what the number is, then which example, term or column it belongs to
Numbers = Mapping[Key, Number]

FIRST_ODDS = 4  # of example 0; those of the others are numbers of the family
_WEIGHTS: dict[str, dict[Any, float]] = {
    "d": {1: 5, 2: 6, 3: 1.5, 4: 1, 8: 0.5},
    "examples": {1: 4, 2: 5, 3: 2, 4: 0.5},
    "terms": {1: 4, 2: 1},
    "loss": {"squares": 5, "huber": 5, "lopsided": 2, "hinge": 0.5, "logistic": 0.5, "nonconvex": 1, "sunken": 0.5},
    "ridge": {False: 3, True: 1},
    "lattice": {False: 1, True: 1},
    "rescaled": {False: 4, True: 1},
    "at_minimiser": {False: 12, True: 1},
    "symmetric": {False: 50, True: 1},
    "probing": {False: 4, True: 1},
    "loose": {False: 12, True: 1},
    "varying": {False: 12, True: 1},
    "bold": {False: 1, True: 1},
    "least_steps": {1: 2, 2: 2, 4: 2, 12: 1},
}


@dataclass(frozen=True)
class Family:
    d: int
    examples: int
    terms: int  # in each example
    loss: Any  # a kind from `_WEIGHTS`, or the user's `Loss`
    ridge: bool
    lattice: bool  # rows of −1, 0 and 1, on which runs merge and stay within reach of the exact engine
    rescaled: bool  # rows far from unit length
    at_minimiser: bool
    symmetric: bool  # up to 64 coordinates, all alike: one term on their sum, and one on a single coordinate
    probing: bool  # three examples: one whose target is 0, and two that differ only in the sign of the target
    loose: bool  # constants worse than the best ones, and a comparison point other than w_S
    varying: bool  # two step sizes in one run
    # Many bounds are met with equality by one step, or by short ones. These two traits keep a climb away from there.
    bold: bool  # steps as long as the conditions allow, or longer than one over the smoothness
    least_steps: int

    @staticmethod
    def draw(random: np.random.Generator, loss: losses.Loss | None) -> Family:
        family = Family(**{name: _pick(random, weights) for name, weights in _WEIGHTS.items()})
        return family if loss is None else replace(family, loss=loss)

    @property
    def niche(self) -> tuple[int, ...]:
        return self.d > 1 or self.symmetric, self.bold, min(self.least_steps, 4)

    def relative(self, random: np.random.Generator) -> Family:
        """The same but for one trait, drawn afresh."""
        name = random.choice([each.name for each in fields(self) if each.name != "loss" or isinstance(self.loss, str)])
        return replace(self, **{name: _pick(random, _WEIGHTS[name])})

    def tamed(self) -> Family:
        """The nearest family in which runs merge, so that even long ones can be enumerated."""
        loss = "squares" if isinstance(self.loss, str) else self.loss
        plain = dict.fromkeys(("ridge", "rescaled", "at_minimiser", "symmetric", "loose", "varying"), False)
        return replace(self, d=min(self.d, 2), terms=1, loss=loss, lattice=True, bold=True, **plain)

    def number_scales(self) -> dict[Key, Scale]:
        """The numbers that make a problem of this family."""
        position = scales.signed(scales.one_of([1, 1, 2, 10, 100]) if self.lattice else scales.powers(-2, 2), zero=0.3)
        entry = scales.one_of([-1, -1, 0, 1, 1]) if self.lattice else scales.signed(scales.share, zero=0)
        found: dict[Key, Scale] = {}
        if self.symmetric:
            found = {("columns",): scales.count(63, least=2), ("share",): scales.powers(-3, 0), ("start", 0): position}
            found |= {("y", 0, term): scales.signed(scales.powers(-2, 3)) for term in range(2)}
        else:
            # Moving the start is moving the targets, unless there is a ridge or the targets are labels.
            moves = self.ridge or self.loss in ("hinge", "logistic") or getattr(self.loss, "binary", False)
            found |= {("start", column): position for column in range(self.d * moves)}
            for example in range(2 if self.probing else self.examples):
                found |= (
                    {("p", example): scales.one_of([1, 1, 2, 4, 16]) if self.lattice else scales.powers(0, 2, 2)}
                    if example
                    else {}
                )
                for term in range(self.terms):
                    found |= {("y", example, term): position} if example or not self.probing else {}
                    found |= {("x", example, term, column): entry for column in range(self.d)}
        for term in range(2 if self.symmetric else self.terms):
            found |= {(name, term): scale for name, scale in _LOSS_SCALES.get(self.loss, {}).items()}
        found |= {("ridge",): scales.powers(-3, 1, 2)} if self.ridge else {}
        return found | ({("length",): scales.powers(-2, 2, 2)} if self.rescaled else {})

    def problem(self, numbers: Numbers) -> Problem:
        length, ridge = numbers.get(("length",), 1) if self.rescaled else 1, numbers[("ridge",)] if self.ridge else 0
        shapes = [self._loss(numbers, term) for term in range(2 if self.symmetric else self.terms)]

        def term(row: Sequence[Number], target: Number, at: int, weight: Number = 1) -> Term:
            label = (1 if target >= 0 else -1) if shapes[at].binary else target
            return Term([entry * length for entry in row], label, shapes[at], weight)

        if self.probing and not self.symmetric:
            numbers = {**numbers, **_probes(numbers)}
        if self.symmetric:
            d = int(numbers[("columns",)])
            common = term([1] * d, numbers[("y", 0, 0)], 0)
            own = (
                term(unit, sign * numbers[("y", 0, 1)], 1, numbers[("share",)])
                for unit in np.eye(d, dtype=int).tolist()
                for sign in (1, -1)
            )
            examples, p, start = [[common, each] for each in own], None, [numbers.get(("start", 0), 0)] * d
        else:
            columns, everyone = range(self.d), range(3 if self.probing else self.examples)
            examples = [
                [
                    term([numbers[("x", example, at, column)] for column in columns], numbers[("y", example, at)], at)
                    for at in range(self.terms)
                ]
                for example in everyone
            ]
            odds = [numbers[("p", example)] if example else FIRST_ODDS for example in everyone]
            p, start = (
                [Fraction(each) / sum(odds) for each in odds],
                [numbers.get(("start", column), 0) for column in columns],
            )
        problem = Problem.from_terms(examples, ridge * length**2, p, start)
        if self.at_minimiser:
            problem = Problem.from_terms(
                examples, ridge * length**2, p, [scales.short(round(each, 9), 6) for each in problem.minimiser()]
            )
        return problem

    def _loss(self, numbers: Numbers, term: int) -> losses.Loss:
        if isinstance(self.loss, losses.Loss):
            return self.loss
        return _named_loss(self.loss, *(numbers[name, term] for name in _LOSS_SCALES.get(self.loss, {})))


_WIDTH = scales.powers(-3, 2)
_LOSS_SCALES: dict[Any, dict[str, Scale]] = {
    "huber": {"width": _WIDTH},
    "sunken": {"width": _WIDTH, "depth": scales.powers(-3, 2)},
    "lopsided": {
        "width": _WIDTH,
        "other width": _WIDTH,
        "left": scales.mostly(0, 0.4, scales.share),
        "right": scales.mostly(0, 0.4, scales.share),
    },
    "nonconvex": {"width": _WIDTH, "bend": scales.share},
}


@lru_cache(maxsize=256)
def _named_loss(kind: str, *numbers: Number) -> losses.Loss:
    match kind, numbers:
        case "huber", [width]:
            return losses.Huber(width)
        case "sunken", [width, depth]:
            return losses.Spline([-width, width], [0, 1, 0], offset=-depth)
        case "lopsided", [width, other, left, right]:
            return losses.Spline([-width, other], [left, 1, right])
        case "nonconvex", [width, bend]:
            return losses.Spline([-2 * width, -width, width, 2 * width], [0, -bend, 1, -bend, 0])
    return {"squares": losses.LeastSquares, "hinge": losses.SmoothedHinge, "logistic": losses.Logistic}[kind]()


def _probes(numbers: Numbers) -> dict[Key, Number]:
    """Example 0 rests at the origin, and example 2 mirrors example 1. Swapping those two moves a run the most."""
    first = {key: value for key, value in numbers.items() if key[0] in ("x", "y", "p") and key[1] == 1}
    mirror = {(key[0], 2, *key[2:]): -value if key[0] == "y" else value for key, value in first.items()}
    return mirror | {("y", 0, key[2]): 0 for key in first if key[0] == "y"}


def _pick(random: np.random.Generator, weights: dict[Any, float]) -> Any:
    totals = np.cumsum(list(weights.values()))
    return list(weights)[int(totals.searchsorted(random.random() * totals[-1]))]
