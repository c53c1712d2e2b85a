"""Points, measurements of points, and expectations. They only build expressions; the engines give them values."""

from __future__ import annotations

from typing import ClassVar, NoReturn

import sympy as sp

from boundkit.errors import InputError


class Operator(sp.Function):
    """A function of the notation."""

    example = "w(t)"  # its arguments, for a message
    stored_as: ClassVar[str]  # its name in the digests of stored files, which must outlive a renaming

    def __init_subclass__(cls, stored_as: str = "") -> None:
        super().__init_subclass__()
        if stored_as:
            cls.stored_as = stored_as

    def __new__(cls, *arguments: sp.Basic | float, **options: bool) -> Operator:
        if len(arguments) not in cls.nargs or any(isinstance(each, str | list | tuple) for each in arguments):
            raise InputError(f"Cannot read {cls.__name__}({', '.join(map(repr, arguments))}). Write {cls.usage()}.")
        return super().__new__(cls, *arguments, **options)

    def __class_getitem__(cls, _: sp.Expr) -> NoReturn:
        raise InputError(f"{cls.__name__} takes round brackets. Write {cls.usage()}.")

    @classmethod
    def usage(cls) -> str:
        return f"{cls.__name__}({cls.example})"


class Vector(Operator):
    """An operator whose value is in R^d."""


class Iterate(Vector):
    """A point that the algorithm visits."""


class w(Iterate, stored_as="w"):
    """`w(t)`: the iterate, from `w(1)`. For SVRG it is the reference point."""

    nargs, example = 1, "t"


class x(Iterate, stored_as="x"):
    """`x(l, k)`: SVRG's inner iterate. Epoch l makes `x(l + 1, 0)` to `x(l + 1, m)`."""

    nargs, example = 2, "l, k"


class neighbour(Vector, stored_as="neighbour"):
    """The same point in the run on S^(i). `i` is uniform on 1..n unless it is given."""

    nargs = (1, 2)


class grad(Vector, stored_as="grad"):
    """The gradient of L_S."""

    nargs = 1


class along(Vector, stored_as="along"):
    """`along(a, j)`: the vector a with every coordinate but the j-th set to 0."""

    nargs, example = 2, "grad(w(t)), j"


class average(sp.Expr):
    """`average(point, (k, a, b), ...)`: the mean over index ranges, innermost first as in `Sum`."""

    is_commutative, is_number, stored_as = True, False, "average"

    def __new__(cls, point: sp.Expr, *limits: tuple[sp.Expr, ...]) -> average:
        if not limits or any(not isinstance(limit, tuple | list | sp.Tuple) or len(limit) != 3 for limit in limits):
            raise InputError("An average needs index ranges: write average(w(k), (k, 1, t)).")
        return super().__new__(cls, sp.sympify(point, strict=True), *(sp.Tuple(*limit) for limit in limits))

    @property
    def function(self) -> sp.Expr:
        return self.args[0]

    @property
    def limits(self) -> tuple[sp.Tuple, ...]:
        return self.args[1:]

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        free = set(self.function.free_symbols)
        for index, low, high in self.limits:
            free = (free - {index}) | low.free_symbols | high.free_symbols
        return free


class Point(sp.Symbol):
    """A point that does not depend on the run: a minimiser, or a free point whose value `at` gives."""


w_S, w_star, w_ref, u, v = (Point(name) for name in ("w_S", "w_star", "w_ref", "u", "v"))
FREE_POINTS = (w_ref, u, v)


class Scalar(Operator):
    """An operator whose value is a real number."""

    nargs: int | tuple[int, ...] = 1
    is_number = False


class Measurement(Scalar):
    """A number that is computed from points."""


class L(Measurement, stored_as="L"):
    """The population risk."""


class L_S(Measurement, stored_as="L_S"):
    """The risk on the sample S."""


class L_ghost(Measurement, stored_as="L_ghost"):
    """The risk on the ghost sample S′."""


class loss(Measurement, stored_as="loss"):
    """The loss on the test point over which `worst` ranges."""


class dist(Measurement, stored_as="dist"):
    """‖a − b‖."""

    nargs, example = 2, "w(t), w_S"


class inner(Measurement, stored_as="inner"):
    """⟨a, b⟩."""

    nargs, example = 2, "w(t), w_S"


class norm(Measurement, stored_as="norm"):
    """‖a‖."""


class max_norm(Measurement, stored_as="max_norm"):
    """‖a‖∞."""


class grad_norm(Measurement, stored_as="grad_norm"):
    """‖∇L_S(a)‖."""


class Statistic(Scalar):
    """Turns a random quantity into a number. `given_sample` says whether S and S′ are held fixed."""

    given_sample, example = True, "L(w(t))"


class E(Statistic, stored_as="E"):
    """The expectation over everything."""

    given_sample = False


class E_A(Statistic, stored_as="E_A"):
    """The expectation over the algorithm's choices and i, with S and S′ given."""


class P(Statistic, stored_as="P"):
    """The probability of an inequality, over everything."""

    given_sample, example = False, "L(w(t)) > 1"


class P_A(Statistic, stored_as="P_A"):
    """The probability of an inequality over the algorithm's choices and i, with S and S′ given."""

    example = P.example


class worst(Statistic, stored_as="worst"):
    """The largest value over all runs and test points, with S and S′ given."""


class Named(Scalar):
    """A part of a formula that prints as its name. `named` makes one."""

    nargs = 2

    @property
    def label(self) -> str:
        return str(self.args[0].name)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return set(self.args[1].free_symbols)


def named(name: str, expression: sp.Expr | float) -> Named:
    """`named("rho", ...)` has the value of the expression, and prints as ρ with its definition beside it."""
    if not isinstance(name, str) or not name:
        raise InputError('A named part takes its name first: write named("rho", 1 - eta*mu).')
    return Named(sp.Symbol(name), expression)


def unnamed(expression: sp.Basic) -> sp.Basic:
    """The expression with every named part written out."""
    return expression.replace(Named, lambda _, value: value)


class _Extreme(type):
    """Stands in for sympy's class `of`, which takes `Min(f(k))` for `f(k)` in silence."""

    of: type

    def __call__(cls, *numbers: sp.Expr | float | tuple[sp.Expr, ...], **options: bool) -> sp.Expr:
        first, *others = numbers or [0]
        indexed = isinstance(first, sp.Basic) and any(each.name in ("j", "k", "l") for each in first.free_symbols)
        if (indexed and not others) or any(isinstance(each, tuple) for each in others):
            sign = "-" * (cls.of is sp.Max)
            remedy = f"Over a range of indices, write {sign}least({sign}{first}, (k, 1, t))."
            raise InputError(f"{cls.__name__} takes the numbers that it compares, one by one. {remedy}")
        return cls.of(*numbers, **options)

    def __instancecheck__(cls, node: sp.Basic) -> bool:
        return isinstance(node, cls.of)


Min, Max = (_Extreme(each.__name__, (), {"of": each, "__module__": __name__}) for each in (sp.Min, sp.Max))


def stored_name(node: sp.Basic) -> str:
    """What a digest calls the node's class."""
    return node.stored_as if isinstance(node, Operator | average) else type(node).__name__


class Geometric(sp.Function):
    """`Geometric(r, count)` is 1 + r + ... + r^(count − 1). It stays whole, since its formula fails at r = 1."""

    nargs, is_real = 2, True


RANGED = (sp.Sum, sp.Product, average)
