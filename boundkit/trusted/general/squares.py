"""Shows that what remains of an inequality is a sum of squares."""

from __future__ import annotations

from boundkit import limits
from boundkit.trusted.general.domain import Domain
from boundkit.trusted.general.ratios import ONE, ZERO, Ratio
from boundkit.trusted.general.terms import CONSTANT, Atom, Linear, sides
from boundkit.trusted.refusals import Unproved

Matrix = dict[Atom, Linear]  # symmetric, by its rows that are not 0


def as_squares(remainder: Linear, domain: Domain) -> list[tuple[Ratio, Linear]]:
    """Weights c ≥ 0 and vectors v such that the remainder is Σ c·E‖v‖² and a constant ≥ 0.

    Each v has polynomial coefficients, so a square whose c has no pole may be taken out at every point, the boundary
    included. Where no such square is left, the rest of the matrix must have all its principal minors ≥ 0.
    """
    if domain.empty:
        return []
    if not domain.holds(remainder.terms.get(CONSTANT, ZERO)):
        raise Unproved("the constant that remains is not shown to be nonnegative")
    rows: Matrix = {}
    for atom, weight in remainder:
        if atom.kind == "inner":
            for a, b in (sides(atom), reversed(sides(atom))):
                rows[a] = rows.get(a, Linear()) + Linear.of(b, weight / 2)
        elif atom != CONSTANT:
            raise Unproved(f"a {atom.kind} does not cancel")
    squares, is_shown = [], False
    while rows:
        pivots = sorted((each for each in rows if each in rows[each].terms), key=lambda at: (_size(rows[at]), at))
        pivot = next((each for each in pivots if is_shown or domain.holds(_square(rows[each], each)[0])), None)
        if pivot is not None:
            squares.append(_square(rows[pivot], pivot))
            rows = _reduced(rows, pivot)
        elif is_shown or len(rows) > limits.PROOF_CHOICES or not (is_shown := _minors_hold(rows, ONE, domain)):
            raise Unproved("what remains is not shown to be a sum of squares")
    return squares


def _size(row: Linear) -> int:
    return sum(len(weight.top) + len(weight.bottom) for _, weight in row)


def _square(row: Linear, pivot: Atom) -> tuple[Ratio, Linear]:
    """The square that takes this row out of the form."""
    vector, scale = row * (ONE / row.terms[pivot]), ONE
    for _, weight in vector:
        scale *= Ratio((weight * scale).bottom)
    return row.terms[pivot] / (scale * scale), vector * scale


def _reduced(rows: Matrix, pivot: Atom) -> Matrix:
    """The Schur complement."""
    row = rows[pivot]
    changed = {atom: rows[atom] - row * (weight / row.terms[pivot]) for atom, weight in row}
    return {atom: each for atom, each in (rows | changed).items() if each}


def _minors_hold(rows: Matrix, scale: Ratio, domain: Domain) -> bool:
    """Whether each principal minor, times the scale, is ≥ 0. They are those with the first row, and those without."""
    if not rows:
        return True
    first = min(rows)
    if first not in rows[first].terms or not domain.holds(minor := scale * rows[first].terms[first]):
        return False
    without = {atom: Linear(term for term in row if term[0] != first) for atom, row in rows.items() if atom != first}
    return _minors_hold({atom: row for atom, row in without.items() if row}, scale, domain) and _minors_hold(
        _reduced(rows, first), minor, domain
    )
