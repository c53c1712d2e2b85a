"""A witness in words: the loss, the examples, the constants, the parameters and both sides."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby

import sympy as sp

from boundkit.checking.result import Result, Side
from boundkit.notation import operators as op
from boundkit.notation.parsing import Typed, read_value
from boundkit.notation.printing.prose import Formula, Line, Number, Piece, listed
from boundkit.problems.losses import kinds as losses
from boundkit.problems.losses.formulas import r
from boundkit.problems.problem import Problem
from boundkit.problems.regularisers import L1, Regulariser
from boundkit.statements.theorem import Theorem

_LISTED = 8  # examples


def values_in_words(theorem: Theorem, result: Result) -> list[Piece]:
    def equation(name: str, value: Typed) -> Line:
        symbol = theorem.parameters.get(name) or sp.Symbol(name)
        if isinstance(value, list):
            return [Formula(symbol, theorem.letters), " = ", *_vector(value)]
        return [Formula(sp.Eq(symbol, read_value(value), evaluate=False), theorem.letters)]

    is_constant = {name: theorem.parameters.get(name) in theorem.constants for name in result.at}
    constants, parameters = (
        [equation(*each) for each in result.at.items() if is_constant[each[0]] == kind] for kind in (True, False)
    )
    words: list[Piece] = ["The constants are ", *listed(constants, " and "), ". "] if constants else []
    return words + (["Take ", *listed(parameters, " and "), ". "] if parameters else [])


def paragraph(theorem: Theorem, problem: Problem, result: Result, about: str = "") -> list[Piece]:
    words: list[Piece] = [
        *_losses(problem),
        *(_examples(problem) if problem.size <= _LISTED or not about else [about, " "]),
    ]
    if problem.box is not None:
        words += ["The box runs from ", *_vector(problem.box[0]), " to ", *_vector(problem.box[1]), ". "]
    if theorem.algorithm is not None or theorem.claim.has(op.w):
        words += ["Start at ", *(_vector(problem.exact_start) if problem.start.any() else ["0"]), ". "]
    for name, rows in (("The sample", result.sample), ("The ghost sample", result.ghost)):
        words += [name, " is ", *_sample(rows), ". "] if rows and problem.size > 1 else []
    return [*words, *values_in_words(theorem, result), *conclusion(theorem, result)]


def conclusion(theorem: Theorem, result: Result) -> list[Piece]:
    if result.engine is None:
        outcome = "does not apply" if result.verdict == "inapplicable" else "is not decided"
        return [f"{theorem.id} {outcome}: {result.reason}"]
    words: list[Piece] = ["Then the left side is ", *_side(result.lhs), " and the right side is ", *_side(result.rhs)]
    outcome = {"violated": "fails", "holds": "holds here"}.get(result.verdict, "is not decided here")
    return [*words, f", so {theorem.id} {outcome} ({result.method})."]


def _losses(problem: Problem) -> list[Piece]:
    words: list[Piece] = [f"The dimension is {problem.d}. "]
    for number, loss in enumerate(problem.losses, 1):
        name = "The loss" if len(problem.losses) == 1 else f"Loss {number}"
        argument = "the margin r = y⟨x, w⟩" if loss.binary else "the residual r = ⟨x, w⟩ − y"
        words += [f"{name}, at {argument}, is ", *_shape(loss), ". "]
    if problem.ridge:
        words += [
            "Every example's loss also has ",
            Formula(read_value(problem.ridge) / 2 * op.norm(op.Point("w")) ** 2),
            ". ",
        ]
    if problem.kinked:
        words.append("At a kink, a run takes the slope nearest to 0. ")
    return [*words, *_regulariser(problem.regulariser)] if problem.regulariser else words


def _regulariser(regulariser: Regulariser) -> list[Piece]:
    words: list[Piece] = []
    if isinstance(regulariser, L1):
        words += ["The risks also have ", _exactly(regulariser.weight), " times the 1-norm of w. "]
    elif regulariser.penalty:
        words += ["The risks also have, for each coordinate r of w, ", *_shape(regulariser.penalty), ". "]
    ends = ("at least ", regulariser.lower), ("at most ", regulariser.upper)
    if bounds := [[name, *_vector(end if isinstance(end, list) else [end])] for name, end in ends if end is not None]:
        words += ["The risks are infinite unless w is ", *listed(bounds, " and "), " in each coordinate. "]
    if regulariser.radius:
        words += ["The risks are infinite outside the ball of radius ", _exactly(regulariser.radius), " around 0. "]
    return words


def _shape(loss: losses.Loss) -> list[Piece]:
    if isinstance(loss, losses.Huber):
        return ["Huber's: ", Formula(r**2 / 2), " up to |r| = ", _exactly(loss.tau), ", and then linear"]
    if isinstance(loss, losses.Hinge | losses.Absolute):
        return [Formula(sp.Max(0, 1 - r) if loss.binary else abs(r))]
    if not isinstance(loss.expression, sp.Piecewise):
        return [Formula(loss.expression)]
    cases = [
        [Formula(value), *([" beyond"] if case is sp.true else [" for ", Formula(case)])]
        for value, case in loss.expression.args
    ]
    return listed(cases, ", and ")


def _examples(problem: Problem) -> list[Piece]:
    words: list[Piece] = []
    for example, chance in enumerate(problem.exact_p[:_LISTED]):
        terms: list[list[Piece]] = []
        for row, target, loss, weight in problem.terms(example):
            term: list[Piece] = [
                "x = ",
                *_vector([row.get(column, 0) for column in range(problem.d)]),
                ", y = ",
                _exactly(target),
            ]
            term += [f", loss {problem.losses.index(loss) + 1}"] if len(problem.losses) > 1 else []
            terms.append(term + ([", weight ", _exactly(weight)] if weight != 1 else []))
        name = "The only example" if problem.size == 1 else f"Example {example + 1}"
        words += [name, ", of probability ", _exactly(chance), ","] if problem.size > 1 else [name]
        if len(terms) == 1:
            words += [" is ", *terms[0], ". "]
        else:
            words += [" is the sum of the terms ", *listed((["[", *each, "]"] for each in terms), " and "), ". "]
    return words + [f"The file lists all {problem.size} examples. "] * (problem.size > _LISTED)


def _sample(rows: Sequence[int]) -> list[Piece]:
    runs = [(row + 1, len(list(same))) for row, same in groupby(rows)]
    if len(runs) > 12:
        return [f"a list of {len(rows)} examples, which the file gives"]
    return listed(([f"example {row}" + f" ({times} times)" * (times > 1)] for row, times in runs), ", then ")


def _vector(entries: Iterable[Typed]) -> list[Piece]:
    pieces = [[_exactly(each)] for each in entries]
    return list(pieces[0]) if len(pieces) == 1 else ["(", *listed(pieces), ")"]


def _exactly(value: Typed) -> Formula:
    return Formula(read_value(value))


def _side(side: Side) -> list[Piece]:
    if side.fraction is not None:
        exact = _exactly(side.fraction)
        return [exact, " ≈ ", Number(side.value, 6)] if "/" in exact.text() and len(exact.text()) > 4 else [exact]
    if side.high - side.low <= 1e-9 * abs(side.value):
        return [Number(side.value, 10)]
    return [Number(side.value), " (99% interval ", Number(side.low), " to ", Number(side.high), ")"]
