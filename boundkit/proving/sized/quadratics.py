"""The quadratics at the two ends of the class, which are the worst case of most linear rates."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from flint import fmpq

from boundkit.arithmetic.exact import Number
from boundkit.proving.sized.rounding import pairing
from boundkit.trusted.sized.forms import ONE, Form, Vector
from boundkit.trusted.sized.model import Model


@dataclass(frozen=True)
class Case:
    """A number for each unknown vector, in one dimension, and for each unknown value."""

    direction: Vector
    values: Vector


def quadratics(model: Model) -> Iterator[Case]:
    """Each loss is q·x²/2, and the start is 1. Other points are 0."""
    kind = model.hypotheses.risk
    if model.regulariser is None and not (model.coordinates or model.roots or model.minima):
        for curvature in (kind.mu, kind.alpha):
            if isinstance(curvature, fmpq) and curvature > 0 and (case := _on_quadratic(model, curvature)):
                yield case


def _on_quadratic(model: Model, curvature: fmpq) -> Case | None:
    points = [axis for axis, unknown in model.axes.items() if unknown.role == "point"]
    case = Case(Vector({axis: fmpq(1 if axis in model.start.parts else -1) for axis in points}), Vector({}))
    entries = [entry for function in model.losses.values() for entry in function.entries]
    for x, g, _ in sorted(entries, key=lambda entry: max(number for _, number in (*entry.x.parts, *entry.g.parts))):
        _settle(g, case.direction, curvature * pairing(x, case.direction))
    for x, _, f in entries:
        _settle(f.values, case.values, curvature * pairing(x, case.direction) ** 2 / 2)
    return case if all(isinstance(each, fmpq) for each in case.direction.parts.values()) else None


def _settle(vector: Vector, known: Vector, wanted: Number) -> None:
    """Gives the vector's new unknown, if it has one, the number with which the vector is as wanted."""
    for axis in vector.parts.keys() - known.parts.keys():
        known.parts[axis] = (wanted - pairing(vector, known)) / vector.parts[axis]


def value_of(form: Form, case: Case) -> Number:
    direction = case.direction + ONE
    products = (c * pairing(u, direction) * pairing(v, direction) for c, u, v in form.products)
    return sum(products, pairing(form.values, case.values))
