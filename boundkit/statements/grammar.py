"""Refuses a malformed claim when it is defined, and says what to write."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import sympy as sp
from sympy.core.function import Application

from boundkit import limits
from boundkit.errors import InputError, unknown
from boundkit.notation import operators as op
from boundkit.notation.evaluator import OPERATIONS
from boundkit.notation.parameters import (
    G1,
    G2,
    G_coord,
    Indexed,
    Parameter,
    alpha,
    alpha_coord,
    i,
    mu,
    mu_coord,
    parameters_of,
)
from boundkit.notation.structure import START, moves, on_sample, outermost, per_example, rebuilt

if TYPE_CHECKING:
    from boundkit.methods.optimizer import Optimizer

INEQUALITIES = (sp.Le, sp.Lt, sp.Ge, sp.Gt)
STANDARD_CONSTANTS = {
    **{alpha: "Smooth", alpha_coord: "CoordinateSmooth", mu: "StronglyConvex", mu_coord: "CoordinateStronglyConvex"},
    **{G1: "LipschitzL1", G2: "Lipschitz", G_coord: "CoordinateLipschitz"},
}


def with_numbers(node: sp.Basic, algorithm: Optimizer | None) -> sp.Basic:
    """The claim with `number` around each part of the state that is one."""
    if not isinstance(node, sp.Basic) or not node.has(op.Part) or isinstance(node, op.number | op.entry):
        return node
    if isinstance(node, op.Part):
        return op.number(node) if _parts(algorithm).get(node.part) == "number" else node
    return rebuilt(node, lambda argument: with_numbers(argument, algorithm))


def _parts(algorithm: Optimizer | None) -> Mapping[str, str]:
    """The kind of each part of the state, by name."""
    program = getattr(algorithm, "program", None)
    return {} if program is None else program.kinds


def _check_part(point: op.Part, algorithm: Optimizer) -> None:
    if not (kinds := _parts(algorithm)):
        raise InputError(f"{type(algorithm).__name__} has no named state for {point}. Write it as a bk.Method.")
    if point.part not in kinds:
        raise unknown(f"part of {type(algorithm).__name__}'s state:", point.part, kinds)
    if point.is_table != (kinds[point.part] == "table"):
        remedy = "Leave out [i]." if point.is_table else f"Take its rows in a mean: mean(norm({point}[i])**2)."
        raise InputError(f"{point} is a {kinds[point.part]}. {remedy}")


def _check_means(formula: sp.Basic) -> None:
    if per_example(formula):
        raise InputError("loss(a, i), grad(a, i) and a table's [i] are about one example. Put them inside mean(...).")
    for body in (each.args[0] for each in formula.atoms(op.mean)):
        if i in body.free_symbols or body.has(op.Statistic):
            raise InputError(f"In mean({body}): a mean holds no expectation, and i only as in loss(a, i) or table[i].")
        for part in filter(per_example, body.atoms(op.neighbour, op.noise, *op.RANGED)):
            raise InputError(f"{part} depends on the example of the mean around it. Put the mean inside.")


def check_claim(claim: sp.Basic, algorithm: Optimizer | None) -> None:
    if not isinstance(claim, INEQUALITIES):
        raise InputError(f"A claim is one inequality in the notation, such as E(L(w(t))) <= 1/t, not {claim!r}.")
    _check_numbers(claim)
    for point in claim.atoms(op.Iterate) - {START}:
        if algorithm is None:
            raise InputError(f"{point} needs an algorithm: write algorithm=bk.SGD(step=eta), or use the point u.")
        if isinstance(point, op.Part):
            _check_part(point, algorithm)
        elif type(point) not in algorithm.points:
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


def check_condition(condition: sp.Basic, given_sample: bool) -> None:
    if not isinstance(condition, (*INEQUALITIES, sp.Eq, sp.Ne)):
        raise InputError(f"A condition is one inequality, such as eta <= 1/alpha, or Eq(a, b), not {condition!r}.")
    check_formula(condition, given_sample)


def check_parameter(symbol: Parameter) -> None:
    if any(point.name == symbol.name for point in (op.w_S, op.w_star, *op.FREE_POINTS)):
        raise InputError(f"{symbol} is a point in the notation. Give the parameter another name.")
    for limit in symbol.domain:
        check_formula(limit, given_sample=False)


def check_formula(formula: sp.Basic, given_sample: bool) -> None:
    """It must be known before the run: from the parameters, the problem, and the sample if that is given."""
    _check_numbers(formula)
    if formula.has(op.Statistic, op.neighbour, op.L_ghost, op.loss, *op.FREE_POINTS) or moves(formula):
        known = "L(w(1)) and w_star" if not given_sample else "w(1), w_star, w_S and L_inf"
        raise InputError(f"{formula} depends on the sample or the run. Use parameters, {known} alone.")
    if on_sample(formula) and not given_sample:
        remedy = "Use w_star and L, or state the claim for a given sample with E_A."
        raise InputError(f"{formula} depends on the sample or the run, which E and P draw afresh. {remedy}")
    for part in (each for each in outermost(formula, op.Measurement) if parameters_of(each)):
        raise InputError(f"{part} is measured before the parameters are chosen, so it cannot mention one.")


def check_constants(used: set[Parameter], assumed: set[Parameter]) -> None:
    for symbol, assumption in STANDARD_CONSTANTS.items():
        if symbol in used - assumed:
            raise InputError(f"No assumption gives {symbol} a value: add bk.{assumption}({symbol}) to `assumes`.")


def _check_numbers(formula: sp.Basic) -> None:
    for count, _ in enumerate(sp.preorder_traversal(formula)):
        limits.require("The size of a formula", count, limits.EXPRESSION_NODES)
    if _is_vector(formula):
        raise InputError(f"{formula} is a point, and a number is needed: write dist(a, b) or L(a).")
    _check_means(formula)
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
    if isinstance(node, op.Measurement) and not isinstance(node, op.mean):
        expected = [True] * len(vectors)
    elif isinstance(node, op.neighbour | op.grad | op.along | op.example_grad | op.entry):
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
    if isinstance(node, sp.Product | op.least) and of_points:
        verb = "compares" if isinstance(node, op.least) else "multiplies"
        raise InputError(f"{node} {verb} points, and numbers are needed: write dist(a, b) or L(a).")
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
