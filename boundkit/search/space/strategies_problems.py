"""Random small problems that meet given assumptions."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from hypothesis import strategies as st

from boundkit.errors import InputError
from boundkit.problems.losses.kinds import Loss
from boundkit.problems.problem import Problem, Term
from boundkit.search.space.scales import short
from boundkit.search.space.strategies_losses import among, losses
from boundkit.statements.assumptions import Assumption, Convex, Nonnegative, StronglyConvex

DIMENSIONS = (1, 2, 3, 4)
# The simplest problem is not yet solved at its start, and its examples disagree.
POSITIONS = among("1 0 -1 2 -2 1/2 -1/10 10")
_TARGETS, _SHIFTS = among("0 1 -1 2 -2 1/2 -1/10 10"), (0, -1, 1)
_ENTRIES = among("1 0 -1 1/2 -1/2 2")


def problems(
    assumes: Sequence[Assumption] = (), *, loss: Loss | st.SearchStrategy[Loss] | None = None
) -> st.SearchStrategy[Problem]:
    """Problems of up to three examples, each of one or two terms, that meet the assumptions.

    `loss` is one loss or a strategy for losses. A ridge and a box are added where the assumptions need them.
    """
    if not isinstance(assumes, list | tuple) or not all(isinstance(each, Assumption) for each in assumes):
        raise InputError(f"Expected a list of assumptions, such as [bk.Convex()] or theorem.assumes, not {assumes!r}.")
    return problems_for(assumes, loss, DIMENSIONS)


def problems_for(
    assumes: Sequence[Assumption], loss: Any, dimensions: Sequence[int], minimised: bool = False, fewest: int = 1
) -> st.SearchStrategy[Problem]:
    """With `minimised`, the risk on every sample has a minimiser. A user's own assumptions are met by filtering."""
    if not isinstance(loss, Loss | st.SearchStrategy | None):
        raise InputError(f"{loss!r} is neither a loss nor a strategy. Write one such as loss=bk.losses.Logistic().")

    def assumed(kind: type) -> list[Assumption]:
        return [each for each in assumes if isinstance(each, kind)]

    on_box, strongly = [each for each in assumes if each.on_box], assumed(StronglyConvex)

    def shapes(lipschitz: bool) -> st.SearchStrategy[Loss]:
        if loss is not None:
            return st.just(loss) if isinstance(loss, Loss) else loss
        nonnegative = bool(assumed(Nonnegative))
        convex = losses(lipschitz=lipschitz, nonnegative=nonnegative)
        if strongly:
            return convex | losses(strongly_convex=True, nonnegative=nonnegative)
        if minimised or assumed(Convex):
            return convex
        return convex | losses(convex=False, lipschitz=lipschitz, nonnegative=nonnegative)

    @st.composite
    def built(draw: st.DrawFn) -> Problem:
        lipschitz = bool(on_box) and not strongly and not draw(st.booleans())
        d = draw(st.sampled_from(dimensions))
        examples, p = draw(_examples(shapes(lipschitz), d, max(dimensions), fewest))
        start = draw(vectors(POSITIONS, d, max(dimensions)))
        problem = Problem.from_terms(examples, p=p, start=start)
        share, unasked = draw(among("1 4 1/4 1/16")), draw(among("0 0 0 1")) and not lipschitz
        escapes = minimised and not all(each.profile.attains for each in problem.losses)
        if unasked or escapes or not all(each.holds(problem) for each in strongly):
            ridge = share * short(float(problem.constants.smoothness or 1), 1)
            problem = Problem.from_terms(examples, ridge, p, start)
        return problem if all(each.holds(problem) for each in on_box) else problem.with_box(_around(start))

    return built().filter(lambda problem: all(each.holds(problem) for each in assumes))


def vectors(entries: st.SearchStrategy[Fraction], d: int, widest: int) -> st.SearchStrategy[list[Fraction]]:
    """They are drawn at full width and then cut, so that lowering d disturbs no other choice."""
    return st.tuples(*[entries] * widest).map(lambda drawn: list(drawn[:d]))


def _around(point: Sequence[Fraction]) -> tuple[list[Fraction], list[Fraction]]:
    return [each - 1 for each in point], [each + 1 for each in point]


@st.composite
def _examples(
    draw: st.DrawFn, shapes: st.SearchStrategy[Loss], d: int, widest: int, fewest: int
) -> tuple[list[list[Term]], list[Fraction]]:
    """Each example's terms, and the probabilities. The second terms have a loss and a weight of their own."""
    kinds = [(draw(shapes), Fraction(1))]
    kinds += [(draw(shapes), draw(among("1 1/10 4")))] if draw(among("0 0 1")) else []
    term = st.tuples(vectors(_ENTRIES, d, widest), _TARGETS)
    drawn = draw(st.lists(st.tuples(st.tuples(term, term), among("1 2 4 16")), min_size=fewest, max_size=len(_SHIFTS)))
    examples = [
        [_term(row, target + shift, *kind) for (row, target), kind in zip(terms, kinds, strict=False)]
        for (terms, _), shift in zip(drawn, _SHIFTS, strict=False)
    ]
    return examples, [odds / sum(each for _, each in drawn) for _, odds in drawn]


def _term(row: list[Fraction], target: Fraction, loss: Loss, weight: Fraction) -> Term:
    """No row is zero, so no constant is."""
    return Term(row if any(row) else [1, *row[1:]], (1 if target >= 0 else -1) if loss.binary else target, loss, weight)
