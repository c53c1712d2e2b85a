"""Decides that a quadratic form is nowhere negative. A ball proves a sign only if all of it has that sign."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from flint import arb_mat, fmpq, fmpq_mat

from boundkit.arithmetic.exact import Number, precision
from boundkit.trusted.sized.forms import Axis, Form, Vector

Matrix = list[list[Number]]
_PRECISIONS = (256, 1024, 4096)


def matrices(form: Form) -> list[tuple[list[Axis], Matrix]]:
    """For each block, its axes and the symmetric S with which the form's products sum to Σ S_ab ⟨a, b⟩."""
    blocks: dict[int, list[tuple[Number, Vector, Vector]]] = defaultdict(list)
    for c, u, v in form.products:
        for block in {axis[0] for axis in u.parts}:
            blocks[block].append((c, u.along(block), v.along(block)))
    found = []
    for products in blocks.values():
        axes = sorted({axis for _, u, v in products for axis in (*u.parts, *v.parts)})
        exact = [each for each in products if _is_exact(each)]
        matrix = _symmetric(fmpq_mat, exact, axes)
        if len(exact) < len(products):
            balls = _symmetric(arb_mat, [each for each in products if not _is_exact(each)], axes)
            matrix = [
                [a if b == 0 else a + b for a, b in zip(*rows, strict=True)] for rows in zip(matrix, balls, strict=True)
            ]
        found.append((axes, matrix))
    return found


def is_semidefinite(matrix: Matrix) -> bool:
    """A row that is a combination of others can go, with its column. What then remains must be definite."""
    exact = [at for at, row in enumerate(matrix) if all(isinstance(each, fmpq) for each in row)]
    reduced, rank = fmpq_mat([matrix[at] for at in exact]).transpose().rref()
    independent = {exact[next(at for at, each in enumerate(row) if each)] for row in reduced.tolist()[:rank]}
    kept = sorted(independent | (set(range(len(matrix))) - set(exact)))
    for bits in _PRECISIONS:
        with precision(bits):
            if (answer := _is_definite([[matrix[a][b] for b in kept] for a in kept])) is not None:
                return answer
    return False


def _is_definite(matrix: Matrix) -> bool | None:
    """So it is if its first half is, and the Schur complement of that. None if the balls are too wide to tell."""
    if len(matrix) <= 1:
        return True if not matrix or matrix[0][0] > 0 else False if matrix[0][0] <= 0 else None
    half = len(matrix) // 2
    first = [row[:half] for row in matrix[:half]]
    if not (answer := _is_definite(first)):
        return answer
    side, last = arb_mat([row[half:] for row in matrix[:half]]), arb_mat([row[half:] for row in matrix[half:]])
    return _is_definite((last - side.transpose() * arb_mat(first).solve(side, nonstop=True)).tolist())


def _is_exact(product: tuple[Number, Vector, Vector]) -> bool:
    c, u, v = product
    return all(isinstance(each, fmpq) for each in (c, *u.parts.values(), *v.parts.values()))


def _symmetric(
    kind: type[fmpq_mat | arb_mat], products: Sequence[tuple[Number, Vector, Vector]], axes: list[Axis]
) -> Matrix:
    place = {axis: at for at, axis in enumerate(axes)}
    left, right = kind(len(axes), len(products)), kind(len(products), len(axes))
    for at, (c, u, v) in enumerate(products):
        for axis, each in u.parts.items():
            left[place[axis], at] = each * c / 2
        for axis, each in v.parts.items():
            right[at, place[axis]] = each
    half = left * right
    return list((half + half.transpose()).tolist())
