"""Certain bounds on the eigenvalues of Σ c·xxᵀ over the terms of a sample, for curvatures c of any sign."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from boundkit import limits
from boundkit.arithmetic.exact import ends, of_float, precision, rational
from boundkit.arithmetic.floats import EPSILON
from boundkit.problems import ranks
from boundkit.problems.constants.rounding import rounded
from boundkit.problems.minimisers.weighted import Weighted

_SMALL = 2_000  # terms times squared columns, up to which the eigenvalues are found exactly


class Spectrum(NamedTuple):
    """Each is exact if the problem is small and it is a fraction, and is otherwise on its safe side."""

    least: fmpq
    least_positive: fmpq  # where no curvature is negative; 0 if it is not known, or there is none
    largest: fmpq


def spectrum(risk: Weighted, curvatures: Sequence[Fraction | float]) -> Spectrum:
    """`curvatures` has a finite one for each of the problem's losses."""
    sizes = risk.shares * risk.of_losses(curvatures)
    if not sizes.any():
        return Spectrum(fmpq(0), fmpq(0), fmpq(0))
    if len(sizes) * risk.problem.d**2 <= _SMALL:
        return _exactly(risk, curvatures)
    limits.require("The number of columns for a constant of the risk", risk.problem.d, limits.MINIMISER_COLUMNS)
    unit = 2.0 ** math.frexp(abs(risk.rows).max())[1]
    rows = (risk.rows / unit * np.sqrt(abs(sizes))[:, None])[sizes != 0]
    slack = 4 * EPSILON * sum(rows.shape)  # far more than a backward stable method gets wrong
    if sizes.min() < 0:
        values = np.linalg.eigvalsh((rows.T * np.sign(sizes[sizes != 0])) @ rows)
        margin = slack * np.square(rows).sum()
        bounds = values[0] - margin, 0.0, values[-1] + margin
    else:
        roots = np.linalg.svd(rows, compute_uv=False)
        margin = slack * roots[0]
        count = int((roots > 2 * margin).sum())
        full_rank = count == np.count_nonzero(rows.any(axis=0))
        known = full_rank or ranks.spans_at_most(risk.problem, risk.terms[sizes != 0], count)
        positive = (roots[count - 1] - margin) ** 2 * known
        bounds = positive * (count == risk.problem.d), positive, (roots[0] + margin) ** 2
    exact = (of_float(each) * of_float(unit) ** 2 for each in bounds)
    return Spectrum(*map(rounded, exact, (-1, -1, 1)))


def _exactly(risk: Weighted, curvatures: Sequence[Fraction | float]) -> Spectrum:
    problem, terms = risk.problem, risk.terms.tolist()
    rows = np.array([ranks.exact_row(problem, term) for term in terms], dtype=object)
    sizes = np.array([risk.exact_share(term) * rational(curvatures[problem.data.shape[term]]) for term in terms])
    found = []
    for factor, _ in fmpq_mat(((rows.T * sizes) @ rows).tolist()).charpoly().factor()[1]:
        if factor.degree() == 1:
            root = -factor[0] / factor[1]
            found.append([root if root.q < 10**20 else rounded(root, side) for side in (-1, 1)])
            continue
        with precision(96):
            for root, _ in factor.complex_roots():
                found.append([rounded(rational(end), side) for end, side in zip(ends(root.real), (-1, 1), strict=True)])
    positive = min((low for low, high in found if high > 0), default=fmpq(0))
    return Spectrum(min(low for low, _ in found), max(positive, fmpq(0)), max(high for _, high in found))
