"""A witness whose losses are tables."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property

import sympy as sp
from flint import fmpq

from boundkit.arithmetic.exact import precision, to_float
from boundkit.checking.exactly import exact_side
from boundkit.checking.result import Result, Verdict, plain
from boundkit.errors import ConditionError, InputError
from boundkit.files import JSON
from boundkit.notation import operators as op
from boundkit.notation.printing.prose import Formula, Line, Piece, Typeset, listed
from boundkit.trusted.refusals import OutOfReach
from boundkit.trusted.sized.claim import Scene
from boundkit.trusted.sized.setting import Setting
from boundkit.trusted.values import read_at
from boundkit.witnesses.paragraph import conclusion, values_in_words
from boundkit.witnesses.pointwise.membership import sufficient_class
from boundkit.witnesses.pointwise.replaying import Replayed, replayed
from boundkit.witnesses.pointwise.tables import Coordinates, Table, Tables
from boundkit.witnesses.witness import Witness

_LISTED = 400  # numbers; of more, the paragraph refers to the file


@dataclass(frozen=True, eq=False)
class PointwiseWitness(Witness):
    problem: Tables  # type: ignore[assignment]

    def __post_init__(self) -> None:
        count = len(self.problem.losses)
        if not all(type(row) is int and 0 <= row < count for row in (*(self.sample or ()), *(self.ghost or ()))):
            raise InputError(f"A sample is a list of example numbers from 0 to {count - 1}.")

    @cached_property
    def exactly(self) -> Replayed:
        """Both sides as exact numbers. Raises `ConditionError` or `OutOfReach` if there are none."""
        given = None if self.sample is None else Scene(self.sample, self.ghost or self.sample)
        return replayed(self.theorem, read_at(self.theorem, self.at), self.problem, given)

    def replay(self, workers: int | None = None, executor: Executor | None = None) -> Result:
        at = {name: plain(value) for name, value in read_at(self.theorem, self.at).items()}
        result = Result(self.theorem.id, str(self.problem), "holds", at=at, sample=self.sample, ghost=self.ghost)
        try:
            found = self.exactly
        except ConditionError as error:
            return replace(result, verdict="inapplicable", reason=str(error))
        except OutOfReach as error:
            return replace(result, verdict="inconclusive", reason=str(error))
        with precision():
            lhs, rhs = exact_side(found.lhs), exact_side(found.rhs)
            ratio = to_float(found.lhs / found.rhs) if found.rhs > 0 else None
        verdict: Verdict = "violated" if found.violated else "holds"
        return replace(result, verdict=verdict, lhs=lhs, rhs=rhs, ratio=ratio, exact=True, engine="enumeration")

    def _setup(self) -> tuple[int, dict[str, JSON]]:
        return 3, {"tables": self.problem.to_json()}

    def paragraph(self) -> Line:
        tables, result = self.problem, self.result
        words: list[Piece] = [f"The dimension is {tables.d}. ", *self._functions()]
        for name, point in (
            ("Start at ", tables.start),
            *((f"Take {at} = ", x) for at, x in tables.free_points.items()),
        ):
            words += [name, *_vector(point), ". "]
        for name, rows in (("The sample", self.sample), ("The ghost sample", self.ghost)):
            words += [f"{name} is the examples {', '.join(str(row + 1) for row in rows)}. "] if rows else []
        words += values_in_words(self.theorem, result)
        if result.engine is not None:
            if len(path := self.exactly.path) > 1 and len(path) * tables.d <= _LISTED:
                words += ["The run visits ", *listed(map(_vector, path), " and "), ". "]
            if len(minimisers := [*self.exactly.minimisers.values()]) == 1 and tables.d <= 8:
                words += ["The minimiser is ", *_vector(minimisers[0]), ". "]
        return [*words, *conclusion(self.theorem, result)]

    def _functions(self) -> Iterator[Piece]:
        tables = self.problem
        named = [(f"Loss {at}" if tables.losses[1:] else "The loss", each) for at, each in enumerate(tables.losses, 1)]
        named += [("The regulariser", tables.regulariser)] if tables.regulariser else []
        if tables.losses[1:]:
            yield f"The population has {len(tables.losses)} equally likely examples. "
        if sum(len(table) for _, table in named) * (2 * tables.d + 1) > _LISTED:
            yield f"The file gives each function by its values and gradients: {tables}. "
        else:
            for name, table in named:
                yield from (f"{name} has ", *_rows(table), ". ")
        if self.result.engine is not None:
            with precision():
                kind = sufficient_class(Setting(self.theorem, read_at(self.theorem, self.at)))
            yield from ("Each two rows of a loss meet ", _inequality(kind.mu, kind.alpha))
            yield ", so a function of the class has these values and gradients. "


def _inequality(mu: fmpq, alpha: fmpq | None) -> Formula:
    x, y, g, h = (op.Point(name) for name in ("x_a", "x_b", "g_a", "g_b"))
    low, (f_a, f_b) = _number(mu), sp.symbols("f_a f_b")
    terms = [f_b, op.inner(h, x - y), low / 2 * op.dist(x, y) ** 2]
    if alpha is not None and alpha > mu:
        terms.append(op.norm(g - h - low * (x - y)) ** 2 / (2 * _number(alpha - mu)))
    return Formula(sp.Ge(f_a, sp.Add(*terms), evaluate=False))


def _rows(table: Table) -> list[Piece]:
    rows = (["the value ", *_vector((f,)), " and the gradient ", *_vector(g), " at ", *_vector(x)] for x, g, f in table)
    return [piece for at, row in enumerate(rows) for piece in ["; "] * (at > 0) + row]


def _vector(entries: Coordinates) -> list[Piece]:
    pieces = [[_exactly(each)] for each in entries]
    return list(pieces[0]) if len(pieces) == 1 else ["(", *listed(pieces), ")"]


def _exactly(value: fmpq) -> Piece:
    """As a decimal, if it is one and that is shorter."""
    if value.q > 1 and 10**40 % int(value.q) == 0:
        whole, part = divmod(abs(int(value.p)) * 10**40 // int(value.q), 10**40)
        decimal = f"{'-' * (value < 0)}{whole}.{part:040}".rstrip("0")
        if len(decimal) < len(str(value)):
            return Typeset(decimal)
    return Formula(_number(value))


def _number(value: fmpq) -> sp.Rational:
    return sp.Rational(int(value.p), int(value.q))
