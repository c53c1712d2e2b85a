"""Points, measurements of points, and expectations. They only build expressions; the engines give them values."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import ClassVar, NoReturn, SupportsIndex

import sympy as sp

from boundkit.errors import InputError
from boundkit.notation.parameters import i


class Operator(sp.Function):
    """A function of the notation."""

    example = "w(t)"  # its arguments, for a message
    typed = ""  # how it is typed, with {} for each argument, unless that is as a call
    stored_as: ClassVar[str]  # its name in the digests of stored files, which must outlive a renaming

    def __init_subclass__(cls, stored_as: str = "") -> None:
        super().__init_subclass__()
        if stored_as:
            cls.stored_as = stored_as

    def __new__(cls, *arguments: sp.Basic | float, **options: bool) -> Operator:
        if cls in (grad, loss) and len(arguments) == 2:
            _require_position(f"{cls.__name__}(w(t), i)", arguments[1])
            return (example_grad if cls is grad else example_loss)(arguments[0])
        if len(arguments) not in cls._counts() or any(isinstance(each, str | list | tuple) for each in arguments):
            raise InputError(f"Cannot read {cls.__name__}({', '.join(map(repr, arguments))}). Write {cls.usage()}.")
        return super().__new__(cls, *arguments, **options)

    @classmethod
    @cache
    def _counts(cls) -> frozenset[int] | sp.Set:
        """How many arguments it takes. sympy builds this set anew each time, and is slow to look in it."""
        return frozenset(map(int, cls.nargs)) if cls.nargs.is_FiniteSet else cls.nargs

    def __class_getitem__(cls, _: sp.Expr) -> NoReturn:
        raise InputError(f"{cls.__name__} takes round brackets. Write {cls.usage()}.")

    def _sympystr(self, printer: sp.StrPrinter) -> str:
        arguments = [*map(printer.doprint, self.args)]
        return self.typed.format(*arguments) if self.typed else f"{type(self).__name__}({', '.join(arguments)})"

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


class Part(Iterate):
    """A named part of the method's state, at the time of `w(t)`. `state` makes a subclass for each name."""

    nargs, example = 1, "t"
    part: ClassVar[str]
    is_table: ClassVar[bool]
    __iter__ = None  # `__getitem__` alone would make it an endless iterable

    def __getitem__(self, position: sp.Expr) -> entry:
        _require_position(f"{self}[i]", position)
        return entry(_part(self.part, True)(*self.args))

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Callable[..., Part], tuple[str, bool, sp.Expr]]:
        return _part_at, (self.part, self.is_table, self.args[0])


def state(name: str) -> type[Part]:
    """`state("y")(t)`: the part y of the method's state. Inside `mean`, `state("table")(t)[i]` is a row of a table."""
    if not isinstance(name, str) or not name.isidentifier():
        raise InputError(f'`state` takes the name of a part of the method\'s state, as in state("y")(t), not {name!r}.')
    return _part(name, False)


@cache
def _part(name: str, is_table: bool) -> type[Part]:
    spelled = f'state("{name}")'
    return sp.FunctionClass(spelled, (Part,), {"part": name, "is_table": is_table, "stored_as": spelled})


def _part_at(name: str, is_table: bool, time: sp.Expr) -> Part:
    return _part(name, is_table)(time)


def _require_position(usage: str, position: sp.Expr) -> None:
    if position != i:
        raise InputError(f"The example in a mean is always called i, not {position}. Write mean(... {usage} ...).")


class entry(Vector, stored_as="entry"):
    """A table's row for the example of `mean`."""

    nargs, typed = 1, "{}[i]"


class example_grad(Vector, stored_as="example_grad"):
    """`grad(a, i)`: the gradient of the loss on the example of `mean`."""

    nargs, typed = 1, "grad({}, i)"


class neighbour(Vector, stored_as="neighbour"):
    """The same point in the run on S^(i). `i` is uniform on 1..n unless it is given."""

    nargs = (1, 2)


class grad(Vector, stored_as="grad"):
    """The gradient of L_S."""

    nargs = 1


class along(Vector, stored_as="along"):
    """`along(a, j)`: the vector a with every coordinate but the j-th set to 0."""

    nargs, example = 2, "grad(w(t)), j"


class Ranged(sp.Expr):
    """An operator over index ranges, which come innermost first as in `Sum`."""

    is_commutative, is_number = True, False
    stored_as: ClassVar[str]
    example: ClassVar[str]

    def __new__(cls, body: sp.Expr, *limits: tuple[sp.Expr, ...]) -> Ranged:
        if not limits or any(not isinstance(limit, tuple | list | sp.Tuple) or len(limit) != 3 for limit in limits):
            raise InputError(f"`{cls.__name__}` needs index ranges: write {cls.__name__}({cls.example}, (k, 1, t)).")
        return super().__new__(cls, sp.sympify(body, strict=True), *(sp.Tuple(*limit) for limit in limits))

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

    def _eval_subs(self, old: sp.Expr, new: sp.Expr) -> sp.Expr | None:
        """An index is not replaced from outside."""
        return self if old.is_Symbol and old not in self.free_symbols else None


class average(Ranged):
    """`average(point, (k, a, b), ...)`: the mean of points."""

    stored_as, example = "average", "w(k)"


class least(Ranged):
    """`least(number, (k, a, b), ...)`: the minimum of numbers."""

    stored_as, example = "least", "L_S(w(k))"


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


class noise(Measurement, stored_as="noise"):
    """The mean over the sample of ‖∇ℓ_i(a) − ∇L_S(a)‖²."""

    @property
    def definition(self) -> mean:
        return mean(dist(example_grad(*self.args), grad(*self.args)) ** 2)


class infimum(Measurement, stored_as="L_inf"):
    """The infimum of L_S, attained or not."""

    nargs, typed = 0, "L_inf"


L_inf = infimum()


class mean(Measurement, stored_as="mean"):
    """The mean over the sample's examples i, of a number that may hold `loss(a, i)`, `grad(a, i)` and `table[i]`."""

    example = "loss(w(t), i)"


class example_loss(Measurement, stored_as="example_loss"):
    """`loss(a, i)`: the loss on the example of `mean`, without the regulariser."""

    typed = "loss({}, i)"


class number(Measurement, stored_as="number"):
    """A part of the state that is a number. A theorem puts this around it."""

    typed = "{}"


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


class Geometric(sp.Function):
    """`Geometric(r, count)` is 1 + r + ... + r^(count − 1). It stays whole, since its formula fails at r = 1."""

    nargs, is_real = 2, True


LENGTHS = (dist, norm, grad_norm)
RANGED = (sp.Sum, sp.Product, average, least)
PER_EXAMPLE = (example_loss, example_grad, entry)
