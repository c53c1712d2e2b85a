"""The ways to prove a goal, simplest first. Each is a list of drafts, of which the last is the goal itself."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import sympy as sp

from boundkit.notation import operators as op
from boundkit.proving.general.anatomy import Anatomy
from boundkit.proving.general.drafts import Draft, Plan, Task
from boundkit.proving.general.inductions import Induction, closing
from boundkit.proving.general.offers import use
from boundkit.proving.general.potentials import Potentials
from boundkit.proving.general.shapes import STATES, Goal, Shape
from boundkit.trusted.general.argument import Derivation
from boundkit.trusted.general.obligations import Ledger
from boundkit.trusted.general.terms import CONSTANT


def plans_for(goal: Goal, ledger: Ledger, potential: Sequence[sp.Expr] = ()) -> Iterator[Plan]:
    """`potential` holds terms in w(k), which take the place of those that the method suggests."""
    for thorough in (False, True):
        yield from (replace(each, thorough=thorough) for each in _plans(goal, ledger, potential, thorough))


def from_square(goal: Goal, number: int) -> Plan:
    """The lemma before this number is about the square of the goal's length."""
    indices, sides = [each[0] for each in goal.ranges], {CONSTANT: (goal.small, goal.large)}
    task = Task("the bound on the square", Derivation(coupled=goal.is_coupled), (use("lemma", number - 1, *indices),))
    root = Draft(goal.ranges, "mean square", sides, (task,))
    return Plan("the root of a bound on the square", [root, closing(goal, offered=[use("lemma", number, *indices)])])


def _plans(goal: Goal, ledger: Ledger, potential: Sequence[sp.Expr], thorough: bool) -> Iterator[Plan]:
    number = len(ledger.lemmas) + 1
    if not potential:
        yield from _without_induction(goal, number)
    if (shape := Shape.of(goal.with_powers[0])) is None:
        return
    induction, anatomy = Induction(goal, shape, number), Anatomy(ledger, goal.large - goal.small)
    if any(isinstance(each.core, op.LENGTHS) for each in shape.final):
        yield from induction.by_lengths()
        return
    is_plain = shape.final and not (goal.setting.has_epochs or anatomy.tables or anatomy.stored)
    if not potential and (is_plain or ledger.lemmas):
        yield from induction.on_itself()
    if potential or not _bounds_population_risk(goal):
        yield from Potentials(induction, anatomy, potential, thorough).plans()


def _bounds_population_risk(goal: Goal) -> bool:
    """No fact says what a step does to it, so the method's own potentials cannot follow it."""
    return any(each.args[0] != op.w(1) and each.has(*STATES) for each in goal.small.atoms(op.L))


def _without_induction(goal: Goal, number: int) -> Iterator[Plan]:
    """If the goal is about a step or two, they are computed from the earliest state in it."""
    free = goal.small.free_symbols | goal.large.free_symbols
    points = [each for each in sp.Tuple(goal.small, goal.large).atoms(*STATES) if each != op.w(1)]
    times = {goal.setting.locate(each).point.args[1] for each in points if each.free_symbols <= free}
    times = (
        {each for each in times if each.free_symbols}
        if any(each.free_symbols for each in times)
        else {sp.S.Zero, *times}
    )
    earliest = [each for each in times if all(sp.expand(other - each) in (0, 1, 2) for other in times)] * (
        len(times) > 1
    )
    yield Plan("a direct argument", [closing(goal, origins=earliest)])
    if goal.with_powers[1]:  # the power that would stand for exp(...) may have a negative base
        yield Plan("a direct argument", [closing(goal, origins=earliest, by_powers=False)])
    if len(goal.terms) == 2 and all(isinstance(each.core, op.LENGTHS) for each in goal.terms):
        (above, large), (below, small) = goal.terms
        task = Task("the bound on the square", Derivation((), tuple(earliest), goal.is_coupled))
        squares = Draft(goal.ranges, "squares", {CONSTANT: (small, -above / below * large)}, (task,))
        cited = use("lemma", number, *(each[0] for each in goal.ranges))
        yield Plan("a comparison of squares", [squares, closing(goal, offered=[cited], origins=earliest)])
