"""When the loss on one example may stand in for a risk, which costs as much as all the examples.

In a long sum that enters a mean linearly, the loss on an example that is independent of the iterate is an unbiased
estimate of each term. The example that the algorithm draws next is one, and comes nearly free. Otherwise one
is drawn for the purpose.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import sympy as sp

from boundkit.arithmetic.floats import Floats
from boundkit.binding.instance import Instance
from boundkit.binding.plan import Quantity, RunningRisk, Scope
from boundkit.engines.sampled.rarity import RARE, rare_rows, row_chances
from boundkit.methods.draws import Example
from boundkit.notation import operators as op
from boundkit.notation.evaluator import Values
from boundkit.notation.structure import is_linear, moves

_LONG_SUM = 256  # terms
_FEW_ROWS = 16  # on which a risk is cheap enough

Limits = Sequence[sp.Tuple]


def can_reuse_step_loss(
    instance: Instance, scope: Scope, quantity: Quantity, body: sp.Expr, limits: Limits, values: Values
) -> bool:
    """Whether all that a sum of this body needs of the run is the loss on each step's own example."""
    point = _running_point(body)
    if point is None or not _pays(instance, scope, quantity, limits, values):
        return False
    _, row = instance.procedure.locate(type(point), [2] * len(point.args))
    return row == 0 and instance.procedure.first_draws[:1] == [Example()]


def can_draw_risks(
    instance: Instance, scope: Scope, quantity: Quantity, body: sp.Expr, limits: Limits, values: Values
) -> bool:
    """Whether each risk of an iterate in a sum of this body may be taken on one example that is drawn afresh."""
    if not _risks_of_iterates(body) or not _linear_in_risks(quantity):
        return False
    if not _pays(instance, scope, quantity, limits, values):
        return False
    laws = (rare_rows(instance.problem, p) for p in (instance.problem.p, row_chances(instance, scope)))
    return not any(rare.decisive_chance or rare.tilt.max() > RARE for rare in laws if rare)


def terms_in(limits: Limits, values: Values) -> int:
    """About how many terms a range has. An inner range that depends on an outer index counts at its longer end."""
    if not limits:
        return 1
    index, *ends = limits[-1]
    low, high = (int(Floats(values)(each)) for each in ends)
    return max(high - low + 1, 0) * max(terms_in(limits[:-1], {**values, index.name: each}) for each in (low, high))


def _pays(instance: Instance, scope: Scope, quantity: Quantity, limits: Limits, values: Values) -> bool:
    """What is the same in every run is taken from one run, so it must be exact. No loss holds the regulariser."""
    many = instance.problem.size > _FEW_ROWS and terms_in(limits, values) >= _LONG_SUM
    return many and instance.problem.regulariser is None and not instance.settled(quantity, scope)


@lru_cache(maxsize=1024)
def _running_point(body: sp.Expr) -> op.Iterate | None:
    risks = body.atoms(RunningRisk)
    alone = len(risks) == 1 and not moves(body.xreplace(dict.fromkeys(risks, sp.Dummy())))
    return risks.pop().args[0] if alone else None


@lru_cache(maxsize=1024)
def _risks_of_iterates(node: sp.Basic) -> frozenset[sp.Expr]:
    risks = node.atoms(op.L, op.L_S, op.L_ghost)
    return frozenset(each for each in risks if isinstance(each.args[0], op.Iterate) and moves(each))


@lru_cache(maxsize=1024)
def _linear_in_risks(quantity: Quantity) -> bool:
    marks = {each: sp.Dummy() for each in _risks_of_iterates(quantity.body)}
    return quantity.kind == "mean" and is_linear(quantity.body.xreplace(marks), lambda part: part.has(*marks.values()))
