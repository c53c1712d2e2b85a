"""A question in floats. Every unknown is taken in its natural unit, so that rescaling the loss changes nothing."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import TypeAlias

import numpy as np
from flint import fmpq

from boundkit.arithmetic.arrays import FloatArray
from boundkit.arithmetic.exact import Number, power, rational
from boundkit.trusted.sized.check import fact_of
from boundkit.trusted.sized.classes import Entry
from boundkit.trusted.sized.forms import LENGTHS, ONE, VALUES, Axis, Form, Vector, as_form
from boundkit.trusted.sized.model import POSITIVE, Fact, Family
from boundkit.trusted.sized.question import Question

Key: TypeAlias = tuple[str, tuple[int, ...]]  # a fact's name, and for a family two entries
UNIT: Axis = (LENGTHS, 0)


@dataclass(frozen=True)
class Row:
    """A form over `scale`: the sum of left[k]·G·right[k], plus values·F."""

    left: FloatArray
    right: FloatArray
    values: FloatArray
    scale: fmpq
    equality: bool = False

    @cached_property
    def matrix(self) -> FloatArray:
        half = self.left.T @ self.right / 2
        return np.asarray(half + half.T)

    def at(self, gram: FloatArray, values: FloatArray) -> float:
        return float(((self.left @ gram) * self.right).sum() + self.values @ values)


class Chart:
    """G is the Gram matrix of the `vectors`, and F lists the `values`."""

    def __init__(self, question: Question) -> None:
        self.question, self.model = question, question.model
        self.vectors = sorted((axis for axis in self.model.axes if axis[0] != VALUES), key=lambda axis: axis[::-1])
        self.values = [axis for axis in self.model.axes if axis[0] == VALUES]
        self.place = {axis: at for axes in (self.vectors, self.values) for at, axis in enumerate(axes)}
        self.blocks = np.array([block for block, _ in self.vectors])
        self.units: dict[Axis, fmpq] = {}
        self._choose_units()
        self._floats = {axis: float(unit) for axis, unit in self.units.items()}
        self._facts: dict[Key, Fact] = {}
        self._rows: dict[Key, Row] = {}
        self._families = {name: _Batch(self, each) for name, each in self.model.families.items() if each.entries[1:]}

    @cached_property
    def has_constants(self) -> bool:
        """If not, a case stays one when it is scaled."""
        facts = (fact.form for name, fact in self.model.facts.items() if name != POSITIVE)
        return any(v is ONE for form in (self.question.goal(), *facts) for _, _, v in form.products)

    @cached_property
    def is_rational(self) -> bool:
        goal, functions = self.question.goal(), self.model.losses.values()
        vectors = [
            goal.values,
            *(ONE * c for c, _, _ in goal.products),
            *(a.x for each in functions for a in each.entries),
        ]
        return all(isinstance(c, fmpq) for each in vectors for c in each.parts.values())

    def _choose_units(self) -> None:
        model, kind = self.model, self.model.hypotheses.risk
        points = (entry.x for function in model.losses.values() for entry in function.entries)
        steps = (sum(abs(c) for axis, c in x.parts.items() if model.axes[axis].role == "gradient") for x in points)
        step = max(map(nearest, steps), default=0) / (model.coordinates or 1)
        curvature = nearest(kind.alpha or kind.coordinate_alpha or 0) or (1 / step if step else nearest(kind.mu or 0))
        curvature = abs(curvature) or fmpq(1)
        self._set_units(fmpq(1), curvature)
        facts = sorted(model.facts.items(), key=lambda item: not item[0].startswith("condition"))
        reaches = (self._reach(each) for each in chain((fact.form for _, fact in facts), [self.question.goal()]))
        length = next(filter(None, reaches), fmpq(1))
        self._set_units(length, min(filter(None, (length * curvature, nearest(kind.lipschitz or 0)))))

    def _set_units(self, length: fmpq, slope: fmpq) -> None:
        natural = {"point": length, "gradient": slope, "value": length * slope}
        self.units = {axis: natural.get(unknown.role, fmpq(1)) for axis, unknown in self.model.axes.items()}
        made: list[tuple[Axis, Sequence[Form], int]] = [
            *((next(iter(root.parts)), [radicand], 2) for root, _, radicand in self.model.roots),
            *((next(iter(least.values.parts)), [*map(as_form, terms)], 1) for least, terms in self.model.minima),
        ]
        for axis, forms, degree in sorted(made, key=lambda each: each[0][1]):
            self.units[axis] = nearest(power(max(map(self.size, forms)), fmpq(1, degree))) or fmpq(1)

    def _reach(self, form: Form) -> fmpq:
        """The length at which the form's constant is as large as the rest of it; 0 if it has no such length."""
        constant = abs(sum(nearest(c) for c, u, v in form.products if u is v is ONE))
        rest = self.size(Form(form.values, tuple(each for each in form.products if each[1] is not ONE)))
        degree = 1 if any(u is not ONE and v is ONE for _, u, v in form.products) else 2
        return nearest(power(constant / rest, fmpq(1, degree))) if constant and rest else fmpq(0)

    def size(self, form: Form) -> fmpq:
        """About the largest of its terms."""
        products = (abs(nearest(c)) * self._length(u) * self._length(v) for c, u, v in form.products)
        return max([self._length(form.values), *products])

    def _length(self, vector: Vector) -> fmpq:
        return max((abs(nearest(c)) * self.units[axis] for axis, c in vector.parts.items()), default=fmpq(0))

    def floats(self, vector: Vector, values: bool = False) -> FloatArray:
        found = np.zeros(len(self.values if values else self.vectors))
        found[[self.place[axis] for axis in vector.parts]] = [
            float(c) * self._floats[a] for a, c in vector.parts.items()
        ]
        return found

    def row_of(self, form: Form, scale: fmpq | None = None, equality: bool = False) -> Row:
        scale = scale or self.size(form) or fmpq(1)
        left, right = [], []
        for c, u, v in form.products:
            a = self.floats(u)
            b = a if v is u else self.floats(v)
            balance = abs(a).max()
            for block in {axis[0] for axis in u.parts}:
                left.append(a * (self.blocks == block) / balance)
                right.append(b * (self.blocks == block) * (balance * float(c / scale)))
        shape = len(left), len(self.vectors)
        values = self.floats(form.values, values=True) / float(scale)
        return Row(np.reshape(left, shape), np.reshape(right, shape), values, scale, equality)

    def fact(self, key: Key) -> Fact:
        if key not in self._facts:
            self._facts[key] = fact_of(self.model, *key)
        return self._facts[key]

    def row(self, key: Key) -> Row:
        if key not in self._rows:
            form, equality = self.fact(key)
            self._rows[key] = self.row_of(form, self._families[key[0]].scale if key[1] else None, equality)
        return self._rows[key]

    def first_keys(self) -> list[Key]:
        """The single facts, and those that tie each point to the one before it on its path, and to the minimisers."""
        keys: list[Key] = [(name, ()) for name in self.model.facts if name != POSITIVE]
        for name, family in self._families.items():
            keys += [(name, pair) for pair in family.near() if family.entries is not self.model.roots]
        return keys

    def has_pair(self, key: Key) -> bool:
        return key[0] in self._families and max(key[1]) < len(self._families[key[0]].entries)

    def every_key(self) -> list[Key]:
        pairs = ((name, len(each.entries)) for name, each in self._families.items())
        every = [(name, (a, b)) for name, count in pairs for a in range(count) for b in range(count) if a != b]
        return [*((name, ()) for name in self.model.facts if name != POSITIVE), *every]

    def below(self, floor: float, gram: FloatArray, values: FloatArray) -> list[Key]:
        """The facts of the families that are below the floor here, the lowest first."""
        found: list[tuple[float, Key]] = []
        for name, family in self._families.items():
            table = family.at(gram, values)
            np.fill_diagonal(table, math.inf)
            found += [(table[a, b], (name, (a, b))) for a, b in np.argwhere(table < floor).tolist()]
        return [key for _, key in sorted(found)]


class _Batch:
    """All facts of a family at once. Its rule is applied to two formal entries, and the result is broadcast."""

    def __init__(self, chart: Chart, family: Family) -> None:
        self._chart, self.entries = chart, family.entries
        self._sides = [
            np.array([*map(chart.floats, each)]) for each in zip(*((x, g) for x, g, _ in self.entries), strict=True)
        ]
        self._values = np.array([chart.floats(entry.f.values, values=True) for entry in self.entries])
        self._blocks = sorted(set(chart.blocks.tolist()))
        x_a, g_a, x_b, g_b = (Vector({(block, at): fmpq(1) for block in self._blocks}) for at in range(4))
        f_a, f_b = (Form(Vector({(VALUES, at): fmpq(1)})) for at in range(2))
        self._template = family.rule(Entry(x_a, g_a, f_a), Entry(x_b, g_b, f_b))
        pair = family.rule(*self.entries[:2])
        self.scale = chart.size(Form(pair.values)) or chart.size(pair) or fmpq(1)

    def at(self, gram: FloatArray, values: FloatArray) -> FloatArray:
        own = self._values @ values
        weights = [float(self._template.values.parts.get((VALUES, at), 0)) for at in range(2)]
        table = weights[0] * own[:, None] + weights[1] * own[None, :]
        for block in self._blocks:
            inside = self._chart.blocks == block
            sides = [each[:, inside] for each in self._sides]
            inner = [[a @ gram[np.ix_(inside, inside)] @ b.T for b in sides] for a in sides]
            for c, u, v in self._template.products:
                for (_, p), first in u.along(block).parts.items():
                    for (_, q), second in v.along(block).parts.items():
                        part = inner[p % 2][q % 2]  # 0 and 1 are of the entry a, and 2 and 3 of b
                        part = part if p // 2 != q // 2 else part.diagonal()[:, None]
                        table = table + float(c * first * second) * (part.T if p // 2 else part)
        return np.asarray(table / float(self.scale))

    def near(self) -> Iterator[tuple[int, int]]:
        model = self._chart.model
        supports = [frozenset(entry.x.parts) for entry in self.entries]
        hubs = [at for at, each in enumerate(supports) if all(model.axes[axis].role == "point" for axis in each)]
        if len(model.losses) == 1 and hubs[1:]:  # the start is a hub only where a method may keep its gradients
            hubs = [at for at in hubs if self.entries[at].x is not model.start]
        pairs = set()
        for at, support in enumerate(supports):
            within = [
                (len(other), to)
                for to, other in enumerate(supports)
                if other < support or (other == support and to < at)
            ]
            for other in (*hubs, max(within, default=(0, 0))[1]):
                pairs |= {(at, other), (other, at)}
        yield from sorted(pair for pair in pairs if pair[0] != pair[1])


def nearest(number: Number | int) -> fmpq:
    """A fraction as it is, and a ball to six digits."""
    return fmpq(number) if isinstance(number, fmpq | int) else rational(Fraction(f"{float(number):.6g}"))


def simplest(value: float, tolerance: float) -> fmpq:
    """The first convergent of its continued fraction that is within the tolerance."""
    rest, (p, q), (older_p, older_q) = Fraction(value), (1, 0), (0, 1)
    while True:
        whole = math.floor(rest)
        (p, q), (older_p, older_q) = (whole * p + older_p, whole * q + older_q), (p, q)
        if rest == whole or abs(p / q - value) <= tolerance:
            return fmpq(p, q)
        rest = 1 / (rest - whole)


def decimal(value: float, places: int) -> fmpq:
    return fmpq(round(value * 10.0**places)) / fmpq(10) ** places
