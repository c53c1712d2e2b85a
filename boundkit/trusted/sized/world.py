"""What a run and a claim ask of the losses. A proof answers with unknowns, and a counterexample with numbers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol, TypeAlias

from boundkit.arithmetic.exact import Number
from boundkit.trusted.sized.forms import Quantity, Vector

Sample: TypeAlias = tuple[int, ...]  # the example at each position


class World(Protocol):
    @property
    def start(self) -> Vector: ...

    def free_point(self, name: str, sample: Sample = ()) -> Vector:
        """u, v or w_ref. The last may depend on the sample."""

    def visit(self, x: Vector) -> None:
        """Notes that the run or the claim looks at x, which is then in the problem's box if it has one."""

    def gradient(self, example: int, x: Vector) -> Vector: ...

    def prox(self, x: Vector, step: Number) -> Vector: ...

    def risk(self, examples: Sample, x: Vector) -> Quantity:
        """The mean loss of these examples, plus the regulariser."""

    def loss(self, example: int, x: Vector) -> Quantity: ...

    def minimiser(self, sample: Sample) -> Vector: ...

    def infimum(self, sample: Sample) -> Quantity: ...

    def population_risk(self, x: Vector) -> Quantity: ...

    def population_minimiser(self) -> Vector: ...

    def inner(self, u: Vector, v: Vector) -> Quantity: ...

    def norm(self, u: Vector) -> Quantity: ...

    def root(self, radicand: Quantity) -> Quantity: ...

    def least(self, terms: Sequence[Quantity]) -> Quantity: ...
