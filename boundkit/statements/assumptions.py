"""What a theorem asks of the loss. Each assumption is about every single example."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import sympy as sp

from boundkit.errors import InputError
from boundkit.notation.parameters import Parameter

if TYPE_CHECKING:
    from boundkit.problems.problem import Problem


@dataclass(frozen=True)
class Assumption:
    """A test of the problem. Subclass it, set `words` and write `holds`."""

    words: ClassVar[str] = ""  # completes "the loss is ..."; `{}` stands for the constant
    remedy: ClassVar[str] = ""
    on_box: ClassVar[bool] = False  # taken over the problem's box, where it has one

    def holds(self, problem: Problem) -> bool:
        raise NotImplementedError

    def describe(self, constant: str | None = None) -> str:
        """The assumption in words, with its constant spelled as given."""
        return self.words or type(self).__name__


@dataclass(frozen=True)
class Constant(Assumption):
    """An assumption that gives a parameter its value. Subclass it, set `words` and write `derive`."""

    symbol: Parameter
    larger_is_valid: ClassVar[bool] = True  # False for a constant like μ, which may only be lowered

    def __post_init__(self) -> None:
        if not isinstance(self.symbol, Parameter):
            name = type(self).__name__
            raise InputError(f"{name} takes a parameter, as in Smooth(alpha), not {self.symbol}. Numbers go in `at`.")

    def derive(self, problem: Problem) -> sp.Expr | None:
        """A value that certainly holds for every example, or None if there is none."""
        raise NotImplementedError

    def holds(self, problem: Problem) -> bool:
        value = self.derive(problem)
        return value is not None and bool(self.larger_is_valid or value > 0)

    def describe(self, constant: str | None = None) -> str:
        return (self.words or type(self).__name__ + "({})").replace("{}", constant or self.symbol.name)


class Nonnegative(Assumption):
    words = "nonnegative"

    def holds(self, problem: Problem) -> bool:
        return bool(problem.constants.nonnegative)


class Convex(Assumption):
    words = "convex"

    def holds(self, problem: Problem) -> bool:
        return bool(problem.constants.convex)


class Smooth(Constant):
    words = "{}-smooth"

    def derive(self, problem: Problem) -> sp.Expr | None:
        return problem.constants.smoothness


class CoordinateSmooth(Constant):
    words = "{}-smooth along each coordinate"

    def derive(self, problem: Problem) -> sp.Expr | None:
        return problem.constants.coordinate_smoothness


class StronglyConvex(Constant):
    words = "{}-strongly convex"
    remedy = "Add a ridge."
    larger_is_valid = False

    def derive(self, problem: Problem) -> sp.Expr | None:
        return problem.constants.strong_convexity


class CoordinateStronglyConvex(StronglyConvex):
    words = "{}-strongly convex along each coordinate"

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
