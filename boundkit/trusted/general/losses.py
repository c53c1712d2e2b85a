"""The values and gradients of the losses, the risks and the regulariser, as atoms."""

from __future__ import annotations

from collections.abc import Callable

from boundkit.notation.operators import w_S
from boundkit.notation.parameters import n
from boundkit.statements import assumptions
from boundkit.trusted.general.ratios import ONE, Ratio
from boundkit.trusted.general.scope import Scope
from boundkit.trusted.general.terms import MEAN, OWN, REPLACEMENT, Atom, Draw, Linear, Place, centred, expected_value
from boundkit.trusted.refusals import OutOfReach

START, MINIMISER = Linear.of(Atom("point", "w_1")), Linear.of(Atom("point", "w_S"))


class Losses:
    """With `coupled`, position i is set apart: a mean over the sample is one over the n − 1 others, and z_i or z_i′."""

    def __init__(self, scope: Scope, coupled: bool) -> None:
        setting = scope.setting
        self.coupled, self.composite = coupled, setting.is_composite
        self._own = ONE / scope.with_indices({}).number(n)
        self._is_stationary = bool(setting.assumed.of_type(assumptions.Smooth)) and setting.has_minimiser(w_S)
        smooth_examples = setting.assumed.of_type(assumptions.Smooth, "example")
        self._interpolates = bool(smooth_examples and setting.assumed.of_type(assumptions.Interpolating))
        self._averages = setting.mode != "worst"
        self._subgradients: dict[str, Linear] = {}

    def example(self, position: Place, twin: bool) -> Place:
        """The example at a position of S, or of S^(i)."""
        return REPLACEMENT if twin and position == OWN else position

    def value(self, place: Place, point: Linear) -> Linear:
        atom = Atom("value", point, place=place)
        return Linear.of(expected_value(atom) if self._averages else atom)

    def gradient(self, place: Place, point: Linear) -> Linear:
        atom = Atom("gradient", point, place=place)
        if not self._is_stationary or self.coupled or self.composite or point - MINIMISER:
            return Linear.of(atom)
        if place == MEAN or (self._interpolates and isinstance(place, Draw)):  # ∇L_S(w_S) = 0
            return Linear()
        return Linear.of(centred(atom) if atom.is_fresh else atom)

    def mean_value(self, point: Linear, twin: bool) -> Linear:
        return self._mean(self.value, point, twin)

    def mean_gradient(self, point: Linear, twin: bool) -> Linear:
        return self._mean(self.gradient, point, twin)

    def _mean(self, of: Callable[[Place, Linear], Linear], point: Linear, twin: bool) -> Linear:
        if not self.coupled:
            return of(MEAN, point)
        return self.mixed(of(MEAN, point), of(self.example(OWN, twin), point))

    def mixed(self, shared: Linear, own: Linear) -> Linear:
        """A mean over all positions, from that over the shared ones and the value at i."""
        return shared * (1 - self._own) + own * self._own

    def prox(self, point: Linear, step: Ratio, scope: Scope) -> Linear:
        """The point less `step` times a subgradient of the regulariser at the result."""
        if not self.composite:
            return point
        scope.require(step, "the step of a proximal map", strict=True)
        subgradient = Linear.of(Atom("subgradient", point, step))
        result = point - subgradient * step
        self._subgradients[repr(result)] = subgradient
        return result

    def subgradient(self, point: Linear) -> Linear:
        """One of the regulariser: at what a proximal map returned, or at w_S, where it cancels the gradient."""
        if repr(point) in self._subgradients:
            return self._subgradients[repr(point)]
        if self.composite and self._is_stationary and not point - MINIMISER:
            return self.mean_gradient(point, twin=False) * -1
        raise OutOfReach("No subgradient of the regulariser is known at that point.")
