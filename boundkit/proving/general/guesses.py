"""Linear equations that the weights of a proof often meet. Each comes with a tag, so that it is tried once."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from itertools import combinations

from boundkit.proving.general.system import Block, System, has_unknown
from boundkit.trusted.general.ratios import ONE, VARIABLES, ZERO, Ratio, coefficients, factored
from boundkit.trusted.general.terms import CONSTANT, Linear

Guesses = Iterator[tuple[Hashable, Linear]]


def zeros(block: Block) -> Guesses:
    yield from block.signs.items()


def cross_terms(block: Block) -> Guesses:
    yield from (((a, b), block.entry(a, b)) for group in block.groups for a, b in combinations(group, 2))


def diagonals(block: Block) -> Guesses:
    yield from (((a, a), block.entry(a, a)) for group in block.groups for a in group)


def mirrors(block: Block) -> Guesses:
    """Cross terms in a basis that has the sum or the difference of two atoms of one kind."""
    for group in block.groups:
        for a, b in combinations(group, 2):
            if ("gradient" in a.name or a.place != "") == ("gradient" in b.name or b.place != ""):
                yield (a, b, "equal"), block.entry(a, a) - block.entry(b, b)
                for c in group:
                    yield from (((a, b, c, sign), block.entry(c, a) + block.entry(c, b) * sign) for sign in (1, -1))


def twins(block: Block) -> Guesses:
    open_ = [at for at, row in block.signs.items() if at >= 0 and row]
    yield from ((("twins", a, b), block.signs[a] - block.signs[b]) for a, b in combinations(open_, 2))


def proportions(block: Block) -> Guesses:
    """Two atoms that meet a third in known cross terms have diagonals in the same proportion, as like terms do."""
    for group in block.groups:
        for c in group:
            known = {a: row for a in group if a != c and (row := block.entry(a, c)) and not has_unknown(row)}
            scaled = {a: block.entry(a, a) * (ONE / row.terms[CONSTANT]) for a, row in known.items()}
            for a, b in combinations(scaled, 2):
                yield from (((a, b, c, sign, "like"), scaled[a] + scaled[b] * sign) for sign in (-1, 1))


def parts(system: System, block: Block) -> Guesses:
    """In a row of steady unknowns alone, one power of the index cancels, or the row is 0 at an end of its range."""
    for row in (*block.signs.values(), *block.matrix.values()):
        if has_unknown(row) and row.terms.keys() <= {CONSTANT, *block.steady}:
            yield from ((repr(each), each) for each in system.parts(row))
            floor = block.domain
            while floor.base is not None and floor.variable not in system.parameters:
                for end in (*floor.lows, *floor.highs):
                    with suppress(ZeroDivisionError):
                        there = Linear((atom, _at(value, floor.variable, end.value)) for atom, value in row)
                        yield repr(there), there
                floor = floor.base


def _at(number: Ratio, variable: int, value: Ratio) -> Ratio:
    top, bottom = (
        sum((Ratio(each) * value**power for power, each in enumerate(coefficients(part, variable))), ZERO)
        for part in (number.top, number.bottom)
    )
    return top / bottom


def roots(block: Block) -> Guesses:
    """Where a matrix has one unknown: the root of a linear factor of a pivot, or the vertex of a quadratic one."""
    spare = len(VARIABLES) - 1
    for group in block.groups:
        unknowns = {each for a in group for b in group for each in block.entry(a, b).terms} - {CONSTANT}
        if len(unknowns) != 1 or len(group) > 5:
            continue
        (unknown,), z = unknowns, Ratio(VARIABLES[spare])
        matrix = {
            (a, b): sum((value * (z if each == unknown else ONE) for each, value in block.entry(a, b)), ZERO)
            for a in group
            for b in group
        }
        for at, pivot in enumerate(group):
            if not (top := matrix[pivot, pivot]):
                continue
            for factor, _ in factored(top.top)[1]:
                powers = [Ratio(each) for each in coefficients(factor, spare)]
                if len(powers) in (2, 3):
                    row = Linear([(unknown, powers[-1] * (len(powers) - 1)), (CONSTANT, powers[-2])])
                    yield repr(row), row
            rest = group[at + 1 :]
            matrix = {(a, b): matrix[a, b] - matrix[pivot, a] * matrix[pivot, b] / top for a in rest for b in rest}


def midpoints(block: Block) -> Guesses:
    """Halfway between the values at which two rows vanish."""
    rows = [*block.signs.values(), *block.matrix.values(), *(row for _, row in roots(block))]
    for unknown in block.unknowns:
        alone = [row * (ONE / row.terms[unknown]) for row in rows if row.terms.keys() - {CONSTANT} == {unknown}]
        for a, b in combinations(list({repr(each): each for each in alone}.values())[:8], 2):
            yield repr(a + b), a + b


def round_values(values: Iterable[Ratio]) -> list[Ratio]:
    """Small multiples of their monomials, as 4η² is for 2η²/(1 + n)."""
    monomials = (Ratio(each.top.term_content(), each.bottom.term_content()) for each in values if each)
    return [*dict.fromkeys(each * times for each in monomials for times in (4, 2, 1))]
