"""A witness in words: the loss, the examples, the constants, the parameters and both sides."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress, groupby

import sympy as sp

from boundkit.checking.result import Result, Side
from boundkit.notation import operators as op
from boundkit.notation.parsing import Typed, read_value
from boundkit.notation.printing.blocks import Block, Grid, Items, Paragraph
from boundkit.notation.printing.prose import Formula, Line, Number, Piece, Typeset, listed
from boundkit.problems.losses import kinds as losses
from boundkit.problems.losses.base import r
from boundkit.problems.problem import Problem
from boundkit.problems.regularisers import L1, Regulariser
from boundkit.statements.theorem import Theorem

_LISTED = 8  # examples
_ONE_PIECE = 40  # characters of a vector that need not break
_MARGIN = Typeset(r"r = y \langle x, w \rangle", plain="r = y⟨x, w⟩")
_RESIDUAL = Typeset(r"r = \langle x, w \rangle - y", plain="r = ⟨x, w⟩ − y")


def counterexample(theorem: Theorem, problem: Problem, result: Result, about: str = "") -> list[Block]:
    """The losses and examples, a list of what else is chosen, and both sides."""
    choices = _losses(problem)
    table: list[Block] = []
    if problem.size > _LISTED and about:
        choices.append(about)
    elif problem.size == 1 and len(terms := list(problem.terms(0))) == 1 and terms[0][3] == 1:
        row, target, *_ = terms[0]
        choices.append(
            ["The only example is ", *_equals("x", _row(problem, row), {"x": "x"}), ", ", *_equals("y", target), "."]
        )
    else:
        table = _examples(problem)
    if problem.box is not None:
        choices.append(["The box runs from ", *vector(problem.box[0]), " to ", *vector(problem.box[1]), "."])
    if theorem.algorithm is not None or theorem.claim.has(op.w):
        choices.append(["Start at ", *vector(problem.exact_start if problem.start.any() else [0]), "."])
    choices += samples(result) if problem.size > 1 else []
    return [Items([*choices, *values(theorem, result)]), *table, conclusion(theorem, result)]


def samples(result: Result) -> list[Line]:
    given = ("The sample", result.sample), ("The ghost sample", result.ghost)
    return [f"{name} is {_sample(rows)}." for name, rows in given if rows]


def values(theorem: Theorem, result: Result) -> list[Line]:
    """A sentence for the constants, and one for the other parameters."""
    constants: list[Line] = []
    others: list[Line] = []
    for name, value in result.at.items():
        group = constants if theorem.parameters.get(name) in theorem.constants else others
        group.append(_equals(name, value, theorem.letters))
    leads = ("The constants are " if constants[1:] else "The constant is ", constants), ("Take ", others)
    return [[lead, *listed(group, " and "), "."] for lead, group in leads if group]


def conclusion(theorem: Theorem, result: Result) -> Paragraph:
    if result.engine is None:
        outcome = "does not apply" if result.verdict == "inapplicable" else "is not decided"
        return Paragraph(f"{theorem.id} {outcome}: {result.reason}")
    words: list[Piece] = ["Then the left side is ", *_side(result.lhs), " and the right side is ", *_side(result.rhs)]
    outcome = {"violated": "fails", "holds": "holds here"}.get(result.verdict, "is not decided here")
    return Paragraph([*words, f", so {theorem.id} {outcome} ({result.method})."])


def vector(entries: Iterable[Typed]) -> list[Piece]:
    """One formula if it is short. Otherwise a line may end at each comma."""
    numbers = [*map(read_value, entries)]
    whole = Formula(numbers[0] if len(numbers) == 1 else sp.Tuple(*numbers))
    if len(numbers) == 1 or len(whole.text()) <= _ONE_PIECE:
        return [whole]
    return ["(", *listed([Formula(each)] for each in numbers), ")"]


def _equals(name: str, value: Typed, letters: Mapping[str, str] | None = None) -> list[Piece]:
    symbol = sp.Symbol(name)
    match vector(value if isinstance(value, list) else [value]):
        case [Formula(expression=whole)]:
            return [Formula(sp.Eq(symbol, whole, evaluate=False), letters or {})]
        case several:
            return [Formula(symbol, letters or {}), " = ", *several]


def _losses(problem: Problem) -> list[Line]:
    lines: list[Line] = [f"The dimension is {problem.d}."]
    for number, loss in enumerate(problem.losses, 1):
        name = "The loss" if len(problem.losses) == 1 else f"Loss {number}"
        kind, argument = ("margin", _MARGIN) if loss.binary else ("residual", _RESIDUAL)
        lines.append([f"{name}, at the {kind} ", argument, ", is ", *_shape(loss), "."])
    if problem.ridge:
        ridge = read_value(problem.ridge) / 2 * op.norm(op.Point("w")) ** 2
        lines.append(["Every example's loss also has ", Formula(ridge), "."])
    if problem.kinked:
        lines.append("At a kink, a run takes the slope nearest to 0.")
    return [*lines, _regulariser(problem.regulariser)] if problem.regulariser else lines


def _regulariser(regulariser: Regulariser) -> list[Piece]:
    words: list[Piece] = []
    if isinstance(regulariser, L1):
        words += ["The risks also have ", _exactly(regulariser.weight), " times the 1-norm of w. "]
    elif regulariser.penalty:
        words += ["The risks also have, for each coordinate r of w, ", *_shape(regulariser.penalty), ". "]
    ends = ("at least ", regulariser.lower), ("at most ", regulariser.upper)
    if bounds := [[name, *vector(end if isinstance(end, list) else [end])] for name, end in ends if end is not None]:
        words += ["The risks are infinite unless w is ", *listed(bounds, " and "), " in each coordinate. "]
    if regulariser.radius:
        words += ["The risks are infinite outside the ball of radius ", _exactly(regulariser.radius), " around 0. "]
    return words


def _shape(loss: losses.Loss) -> list[Piece]:
    if isinstance(loss, losses.Huber):
        end = sp.Eq(sp.Abs(r, evaluate=False), read_value(loss.tau), evaluate=False)
        return ["Huber's: ", Formula(r**2 / 2), " up to ", Formula(end), ", and then linear"]
    if isinstance(loss, losses.Hinge | losses.Absolute):
        return [Formula(sp.Max(0, 1 - r) if loss.binary else abs(r))]
    if not isinstance(loss.expression, sp.Piecewise):
        return [Formula(loss.expression)]
    cases = [
        [Formula(value), *([" beyond"] if case is sp.true else [" for ", Formula(case)])]
        for value, case in loss.expression.args
    ]
    return listed(cases, ", and ")


def _examples(problem: Problem) -> list[Block]:
    """A row for each term of each example, without the columns that say nothing."""
    rows: list[list[Line]] = []
    for example, chance in enumerate(problem.exact_p[:_LISTED]):
        for place, (row, target, loss, weight) in enumerate(problem.terms(example)):
            first: list[Line] = ["", ""] if place else [str(example + 1), [_exactly(chance)]]
            term = vector(_row(problem, row)), [_exactly(target)], str(problem.losses.index(loss) + 1)
            rows.append([*first, *term, [_exactly(weight)]])
    weighted = any(row[-1] != [_exactly(1)] for row in rows)
    headings: list[Line] = ["Example", "probability", [Typeset("x")], [Typeset("y")], "loss", "weight"]
    kept = [True, problem.size > 1, True, True, len(problem.losses) > 1, weighted]
    notes = ["An example's loss is the sum of its rows."] * (len(rows) > min(problem.size, _LISTED))
    notes += [f"The file lists all {problem.size} examples."] * (problem.size > _LISTED)
    return [Grid([*compress(headings, kept)], [[*compress(row, kept)] for row in rows]), *map(Paragraph, notes)]


def _row(problem: Problem, row: Mapping[int, Typed]) -> list[Typed]:
    return [row.get(column, 0) for column in range(problem.d)]


def _sample(rows: Sequence[int]) -> str:
    runs = [(row + 1, len(list(same))) for row, same in groupby(rows)]
    if len(runs) > 12:
        return f"a list of {len(rows)} examples, which the file gives"
    return ", then ".join(f"example {row}" + f" ({times} times)" * (times > 1) for row, times in runs)


def _exactly(value: Typed) -> Formula:
    return Formula(read_value(value))


def _side(side: Side) -> list[Piece]:
    if side.fraction is not None:
        exact = _exactly(side.fraction)
        return [exact, " ≈ ", Number(side.value, 6)] if "/" in exact.text() and len(exact.text()) > 4 else [exact]
    if side.high - side.low <= 1e-9 * abs(side.value):
        return [Number(side.value, 10)]
    return [Number(side.value), " (99% interval ", Number(side.low), " to ", Number(side.high), ")"]
