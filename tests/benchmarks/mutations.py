"""Mechanical changes to a theorem, each of which is likely to make it false. Some leave it true."""

import sympy as sp

from boundkit.notation import alpha, alpha_coord, eta, n, t
from boundkit.notation.operators import Vector, unnamed
from boundkit.notation.parameters import Indexed


def mutants(theorem):
    """Pairs of a kind of change and the changed theorem."""
    for kind, change in CHANGES.items():
        for label, parts in change(theorem):
            yield kind, theorem.replace(id=f"{theorem.id}: {label}", **parts)


def with_bound(theorem, bound):
    return {"claim": sp.Le(theorem.lhs, bound, evaluate=False)}


def constant(theorem):
    for divisor in (2, 10):
        yield f"bound/{divisor}", with_bound(theorem, theorem.rhs / divisor)


def exponent(theorem):
    """One more power of a quantity that can be small, on the whole bound."""
    names = theorem.parameters.values()
    smoothness = alpha if alpha in names else alpha_coord
    for label, factor in (("bound/n", 1 / n), ("bound/t", 1 / t), ("bound·ηα", smoothness * eta)):
        if factor.free_symbols <= set(names) and theorem.algorithm:
            yield label, with_bound(theorem, theorem.rhs * factor)


def dropped_term(theorem):
    """A positive term of the outermost sum."""
    total = next((part for part in sp.preorder_traversal(unnamed(theorem.rhs)) if part.is_Add), None)
    if total is not None and not any(term.could_extract_minus_sign() for term in total.args):
        for number, term in enumerate(total.args, 1):
            yield f"without term {number}", with_bound(theorem, unnamed(theorem.rhs).xreplace({total: total - term}))


def relaxed_condition(theorem):
    """Every limit on the step is eight times as large."""
    limits = [each for each in theorem.where if not isinstance(each, sp.Eq) and each.lts in (eta, *each.atoms(Indexed))]
    limits = [each for each in limits if not each.gts.has(Indexed)]
    if limits:
        where = [each.lts <= 8 * each.gts if each in limits else each for each in theorem.where]
        yield "step limit·8", {"where": where}


def index_off_by_one(theorem):
    """The bound is stated for one step fewer, or for one more."""
    if theorem.rhs.has(t) and theorem.lhs.has(t):
        yield (
            "t−1 in the bound",
            {**with_bound(theorem, theorem.rhs.xreplace({t: t - 1})), "where": [*theorem.where, t >= 2]},
        )
        if not theorem.rhs.has(Indexed) and not any(each.has(t) for each in theorem.rhs.atoms(Vector, sp.Sum)):
            yield "t+1 in the bound", with_bound(theorem, theorem.rhs.xreplace({t: t + 1}))


CHANGES = {
    "constant": constant,
    "exponent": exponent,
    "dropped term": dropped_term,
    "relaxed condition": relaxed_condition,
    "index off by one": index_off_by_one,
}
