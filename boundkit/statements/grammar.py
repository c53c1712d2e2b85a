"""Refuses a malformed claim when it is defined, and says what to write."""

from __future__ import annotations

from typing import TYPE_CHECKING

import sympy as sp
from sympy.core.function import Application

from boundkit import limits
from boundkit.errors import InputError
from boundkit.notation import operators as op
from boundkit.notation.evaluator import OPERATIONS
from boundkit.notation.parameters import G1, G2, G_coord, Indexed, Parameter, alpha, alpha_coord, i, mu, mu_coord
from boundkit.notation.structure import START, moves, on_sample

if TYPE_CHECKING:
    from boundkit.methods.optimizer import Optimizer

INEQUALITIES = (sp.Le, sp.Lt, sp.Ge, sp.Gt)
STANDARD_CONSTANTS = {
    **{alpha: "Smooth", alpha_coord: "CoordinateSmooth", mu: "StronglyConvex", mu_coord: "CoordinateStronglyConvex"},
    **{G1: "LipschitzL1", G2: "Lipschitz", G_coord: "CoordinateLipschitz"},
}


def check_claim(claim: sp.Basic, algorithm: Optimizer | None) -> None:
    if not isinstance(claim, INEQUALITIES):
        raise InputError(f"A claim is one inequality in the notation, such as E(L(w(t))) <= 1/t, not {claim!r}.")
    _check_numbers(claim)
    for point in claim.atoms(op.Iterate) - {START}:
        if algorithm is None:
            raise InputError(f"{point} needs an algorithm: write algorithm=bk.SGD(step=eta), or use the point u.")
        if type(point) not in algorithm.points:
            raise InputError(f"{type(algorithm).__name__} has no inner iterate {point}: write w(k).")
        if any(each.is_number and not each.is_Integer for each in point.args) or (point.args[0] < 1) is sp.true:
            raise InputError(f"There is no point {point}: indices are whole numbers, and the start is w(1).")
    if any(point.args[0].has(op.neighbour) for point in claim.atoms(op.neighbour)):
        raise InputError("A neighbour has no neighbour of its own: write neighbour(...) once.")
    indices = {point.args[1:] for point in claim.atoms(op.neighbour)}
    summed = {limit[0] for each in claim.atoms(*op.RANGED) for limit in each.limits}
    if len(indices) > 1 or any(index and index[0].free_symbols & summed for index in indices):
        raise InputError(
            f"A claim has one neighbour: neighbour(point, {i}) for one {i}, or neighbour(point) for the mean."
        )
    statistics = claim.atoms(op.Statistic)
    given_sample = not statistics or any(each.given_sample for each in statistics)
    _check_randomness(claim, algorithm is not None and algorithm.randomized, given_sample)


def check_condition(condition: sp.Basic) -> None:
    if not isinstance(condition, (*INEQUALITIES, sp.Eq, sp.Ne)):
        raise InputError(f"A condition is one inequality, such as eta <= 1/alpha, or Eq(a, b), not {condition!r}.")
    _check_formula(condition)


def check_argument(argument: sp.Basic) -> None:
    _check_formula(argument)
    if argument.has(op.Measurement):
        raise InputError(f"An algorithm takes no {argument}. Write step=eta, with the condition Eq(eta, ...).")


def check_parameter(symbol: Parameter) -> None:
    if any(point.name == symbol.name for point in (op.w_S, op.w_star, *op.FREE_POINTS)):
        raise InputError(f"{symbol} is a point in the notation. Give the parameter another name.")
    for limit in symbol.domain:
        _check_formula(limit)


def _check_formula(formula: sp.Basic) -> None:
    """It must be known before any sample is drawn."""
    _check_numbers(formula)
    if formula.has(op.Statistic, *op.FREE_POINTS) or _random_part(formula, randomized=True, given_sample=False):
        raise InputError(f"{formula} depends on the sample or the run. Use parameters, L(w(1)) and w_star alone.")


def check_constants(used: set[Parameter], assumed: set[Parameter]) -> None:
    for symbol, assumption in STANDARD_CONSTANTS.items():
        if symbol in used - assumed:
            raise InputError(f"No assumption gives {symbol} a value: add bk.{assumption}({symbol}) to `assumes`.")


def _check_numbers(formula: sp.Basic) -> None:
    for count, _ in enumerate(sp.preorder_traversal(formula)):
        limits.require("The size of a formula", count, limits.EXPRESSION_NODES)
    if _is_vector(formula):
        raise InputError(f"{formula} is a point, and a number is needed: write dist(a, b) or L(a).")
    for symbol in formula.free_symbols:
        if not isinstance(symbol, Parameter | op.Point):
            remedy = f"Import it from boundkit.notation, or declare it: bk.Parameter({symbol.name!r})."
            raise InputError(f"Unknown symbol {symbol}. {remedy}")


def _is_vector(node: sp.Basic) -> bool:
    """Whether the node is a point. Raises where points and numbers are mixed up."""
    if isinstance(node, sp.Symbol):
        return isinstance(node, op.Point)
    if isinstance(node, op.RANGED):
        return _is_ranged_vector(node)
    if not (isinstance(node, op.Scalar | op.Vector | Indexed) or node.is_Rational or type(node) in OPERATIONS):
        hint = "" if isinstance(node, Application) else " Claims hold finite real numbers."
        raise InputError(f"{node} is not in the notation.{hint} See the manual's page on the notation.")
    vectors = [_is_vector(argument) for argument in node.args]
    if isinstance(node, op.Measurement):
        expected = [True] * len(vectors)
    elif isinstance(node, op.neighbour | op.grad | op.along):
        expected = [True] + [False] * (len(vectors) - 1)
    elif node.is_Add and any(vectors):
        expected = [True] * len(vectors)
    elif node.is_Mul and sum(vectors) == 1:
        expected = vectors
    else:
        expected = [False] * len(vectors)
    for argument, found, wanted in zip(node.args, vectors, expected, strict=True):
        if found and not wanted:
            raise InputError(f"In {node}, {argument} is a point, and a number is needed: write dist(a, b) or L(a).")
        if wanted and not found:
            raise InputError(f"In {node}, {argument} is a number, and a point is needed, such as w(t) or w_S.")
    if isinstance(node, op.Statistic) and isinstance(node, op.P | op.P_A) != isinstance(node.args[0], INEQUALITIES):
        raise InputError(f"In {node}: P and P_A take an inequality, and E, E_A and worst take a number.")
    indices = [argument for argument, found in zip(node.args, vectors, strict=True) if not found]
    if isinstance(node, op.Vector | Indexed) and any(each.has(op.Scalar) for each in indices):
        raise InputError(f"The index of {node} may depend on parameters alone.")
    return isinstance(node, op.Vector) or ((node.is_Add or node.is_Mul) and any(vectors))


def _is_ranged_vector(node: sp.Expr) -> bool:
    for index, *ends in node.limits:
        whole = isinstance(index, Parameter) and index.is_integer
        if not whole or len(ends) != 2 or any(end.has(op.Scalar) or _is_vector(end) for end in ends):
            raise InputError(f"In {node}, write each range as (k, 1, t): the index j, k or l, and ends in parameters.")
    of_points = _is_vector(node.function)
    if isinstance(node, op.average) and not of_points:
        raise InputError(f"{node} is a mean of numbers, and `average` takes points: write Sum(..., (k, 1, t))/t.")
    if isinstance(node, sp.Product) and of_points:
        raise InputError(f"{node} multiplies points, and numbers are needed: write dist(a, b) or L(a).")
    return of_points


def _check_randomness(claim: sp.Basic, randomized: bool, given_sample: bool) -> None:
    for statistic in claim.atoms(op.Statistic):
        inside = statistic.args[0]
        if inside.has(op.Statistic):
            raise InputError(f"{statistic} holds another expectation: write one E or E_A around the whole quantity.")
    if claim.replace(op.worst, lambda _: sp.Dummy()).has(op.loss):
        raise InputError("loss(point) is the loss on the test point of worst(...). Elsewhere write L(point).")
    if part := _random_part(claim, randomized, given_sample):
        around = "E(...), or in E_A(...) for a given sample"
        raise InputError(f"{part} is random, and stands outside any expectation: put it in {around}.")


def _random_part(node: sp.Basic, randomized: bool, given_sample: bool) -> sp.Basic | None:
    """The first measurement outside a statistic that has no one value."""
    if isinstance(node, op.Statistic):
        return None
    if isinstance(node, op.Measurement):
        any_index = any(len(point.args) == 1 for point in node.atoms(op.neighbour))
        return node if (moves(node) and randomized) or any_index or (on_sample(node) and not given_sample) else None
    parts = (_random_part(argument, randomized, given_sample) for argument in node.args)
    return next((part for part in parts if part is not None), None)
