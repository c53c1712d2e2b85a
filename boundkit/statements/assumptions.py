"""What a theorem asks of the loss. An assumption is about every single example, unless it says otherwise."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

import sympy as sp

from boundkit.errors import InputError
from boundkit.notation.parameters import Parameter

if TYPE_CHECKING:
    from boundkit.problems.constants.risk import OfEveryRisk, OfRisk
    from boundkit.problems.problem import Problem

    RiskConstants = OfRisk | OfEveryRisk


IN_THE_MEAN = " in the mean over the sample"


@dataclass(frozen=True)
class Assumption:
    """A test of the problem. Subclass it, set `words`, and write `holds`; or `holds_on`, to look at the sample."""

    words: ClassVar[str] = ""  # completes "the loss is ..."; `{}` stands for the constant
    remedy: ClassVar[str] = ""
    on_box: ClassVar[bool] = False  # taken over the problem's box, where it has one
    of = "example"  # what it is about: each "example", the "risk" L_S, the "sample" otherwise, or the "regulariser"

    def __init_subclass__(cls) -> None:
        if vars(cls).keys() & {"holds_on", "derive_on"} and "of" not in vars(cls):
            cls.of = "sample"

    def holds(self, problem: Problem) -> bool:
        raise NotImplementedError

    def holds_on(self, problem: Problem, sample: tuple[int, ...]) -> bool:
        """Whether it holds on the examples with these row numbers, which come in increasing order."""
        raise NotImplementedError

    def describe(self, constant: str | None = None) -> str:
        """The assumption in words, with its constant spelled as given."""
        return (self.words or type(self).__name__) + IN_THE_MEAN * (self.of == "risk")


@dataclass(frozen=True)
class Constant(Assumption):
    """An assumption that gives a parameter its value. Subclass it, set `words`, and write `derive` or `derive_on`."""

    symbol: Parameter
    larger_is_valid: ClassVar[bool] = True  # False for a constant like μ, which may only be lowered
    of = "example"

    def __post_init__(self) -> None:
        if not isinstance(self.symbol, Parameter):
            name = type(self).__name__
            raise InputError(f"{name} takes a parameter, as in Smooth(alpha), not {self.symbol}. Numbers go in `at`.")

    def derive(self, problem: Problem) -> sp.Expr | None:
        """A value that certainly holds for every example, or None if there is none."""
        raise NotImplementedError

    def derive_on(self, problem: Problem, sample: tuple[int, ...]) -> sp.Expr | None:
        """The same for the examples with these row numbers, which come in increasing order."""
        raise NotImplementedError

    def holds(self, problem: Problem) -> bool:
        return self.admits(self.derive(problem))

    def admits(self, value: sp.Expr | None) -> bool:
        return value is not None and bool(self.larger_is_valid or value > 0)

    def describe(self, constant: str | None = None) -> str:
        words = (self.words or type(self).__name__ + "({})") + IN_THE_MEAN * (self.of == "risk")
        return words.replace("{}", constant or self.symbol.name)


class OnRisk(Assumption):
    """One that the constants of L_S settle, on one sample or on all of them at once."""

    def on_risk(self, risk: RiskConstants) -> bool | sp.Expr | None:
        """Whether it holds; or its constant, if it has one."""
        raise NotImplementedError


@dataclass(frozen=True)
class _OnEither(OnRisk):
    of: str = field(default="example", kw_only=True, repr=False)

    def __post_init__(self) -> None:
        if self.of not in ("example", "risk"):
            raise InputError(f'`of` is "example" or "risk", not {self.of!r}.')
        if isinstance(self, Constant):
            Constant.__post_init__(self)


class Nonnegative(Assumption):
    words = "nonnegative"

    def holds(self, problem: Problem) -> bool:
        return bool(problem.constants.nonnegative)


class Convex(_OnEither):
    words = "convex"

    def on_risk(self, risk: RiskConstants) -> bool:
        return risk.convex

    def holds(self, problem: Problem) -> bool:
        return bool(problem.constants.convex)


@dataclass(frozen=True)
class Smooth(_OnEither, Constant):
    words = "{}-smooth"

    def on_risk(self, risk: RiskConstants) -> sp.Expr | None:
        return risk.smoothness

    def derive(self, problem: Problem) -> sp.Expr | None:
        return problem.constants.smoothness


class CoordinateSmooth(Constant):
    words = "{}-smooth along each coordinate"

    def derive(self, problem: Problem) -> sp.Expr | None:
        return problem.constants.coordinate_smoothness


@dataclass(frozen=True)
class StronglyConvex(_OnEither, Constant):
    words = "{}-strongly convex"
    remedy = "Add a ridge."
    larger_is_valid = False

    def on_risk(self, risk: RiskConstants) -> sp.Expr | None:
        return risk.strong_convexity

    def derive(self, problem: Problem) -> sp.Expr | None:
        return problem.constants.strong_convexity


class CoordinateStronglyConvex(StronglyConvex):
    words = "{}-strongly convex along each coordinate"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.of != "example":
            raise InputError("CoordinateStronglyConvex is about each example, and takes no `of`.")

    def derive(self, problem: Problem) -> sp.Expr | None:
        return problem.constants.coordinate_strong_convexity


class Lipschitz(Constant):
    words = "{}-Lipschitz"
    remedy = "Use a loss of bounded slope with no ridge, or give the problem a box."
    on_box = True

    def derive(self, problem: Problem) -> sp.Expr | None:
        return problem.constants.gradient_bound(2)


class LipschitzL1(Lipschitz):
    words = "of gradient at most {} in the 1-norm"

    def derive(self, problem: Problem) -> sp.Expr | None:
        return problem.constants.gradient_bound(1)


class CoordinateLipschitz(Lipschitz):
    words = "{}-Lipschitz along each coordinate"

    def derive(self, problem: Problem) -> sp.Expr | None:
        return problem.constants.gradient_bound(float("inf"))


class Bounded(Constant):
    """Every iterate has Euclidean norm at most R. The box gives R, and the run must stay in it."""

    words = "taken on iterates of norm at most {}"
    remedy = "Give the problem a box."
    on_box = True

    def derive(self, problem: Problem) -> sp.Expr | None:
        return problem.constants.radius(2)


class CoordinateBounded(Bounded):
    words = "taken on iterates whose coordinates are at most {} in size"

    def derive(self, problem: Problem) -> sp.Expr | None:
        return problem.constants.radius(float("inf"))


class PolyakLojasiewicz(OnRisk, Constant):
    """‖∇L_S‖² ≥ 2μ(L_S − inf L_S) everywhere."""

    words, of, larger_is_valid = "{}-Polyak–Łojasiewicz", "risk", False
    remedy = "It can be derived for least squares, and for a strongly convex risk."

    def on_risk(self, risk: RiskConstants) -> sp.Expr | None:
        return risk.polyak_lojasiewicz


class BoundedVariance(OnRisk, Constant):
    """`noise` is at most σ² everywhere."""

    words, of = "of gradient variance at most {}² on the sample", "sample"
    remedy = "Use a loss of bounded slope, or examples that all bend alike."

    def on_risk(self, risk: RiskConstants) -> sp.Expr | None:
        return risk.deviation


class Interpolating(OnRisk):
    words, of = "least at one common point for all of the sample", "sample"

    def on_risk(self, risk: RiskConstants) -> bool:
        return risk.interpolating


class Quadratic(Assumption):
    words = "quadratic"

    def holds(self, problem: Problem) -> bool:
        return problem.constants.quadratic


class Composite(Assumption):
    """Any closed convex regulariser, or none. The risks and minimisers include it; gradients and constants do not."""

    words, of = "with any closed convex regulariser", "regulariser"

    def holds(self, problem: Problem) -> bool:
        return True
