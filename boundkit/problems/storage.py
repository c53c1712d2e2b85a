"""Problems as JSON: names, numbers and trees of permitted operations. Loading one never runs code."""

import inspect
import math
from collections.abc import Sequence

import sympy as sp
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import Boolean

from boundkit import limits
from boundkit.errors import InputError, unknown
from boundkit.files import JSON, fields, typed
from boundkit.notation.evaluator import OPERATIONS
from boundkit.notation.parsing import build, read_value, write_value
from boundkit.problems.losses.base import Argument, Loss, r, y, z
from boundkit.problems.losses.kinds import NAMED, Formula, Spline
from boundkit.problems.problem import Problem, Term

_LOSSES: dict[str, type[Loss]] = {**NAMED, "spline": Spline, "formula": Formula}
_LEAVES = {"r": r, "z": z, "y": y, "e": sp.E, "pi": sp.pi, "true": sp.true}
_OPERATIONS = {each.__name__: each for each in OPERATIONS - {type(leaf) for leaf in _LEAVES.values()}}
_TAKES = {"Piecewise": ExprCondPair, "ExprCondPair": (sp.Expr, Boolean), "And": Boolean, "Or": Boolean}  # else numbers
_WRITTEN_OUT = 2_000  # entries of X, up to which a summary holds the problem itself


def problem_to_json(problem: Problem) -> dict[str, JSON]:
    examples = [
        [
            {
                "x": write_value([row.get(column, 0) for column in range(problem.d)]),
                "y": write_value(target),
                "loss": problem.losses.index(loss),
                "weight": write_value(weight),
            }
            for row, target, loss, weight in problem.terms(example)
        ]
        for example in range(problem.size)
    ]
    return {"examples": examples, "p": write_value(problem.exact_p), **_settings(problem)}


def problem_from_json(content: JSON) -> Problem:
    names = "examples", "losses", "ridge", "p", "start", "box"
    examples, stored_losses, ridge, *lists = fields("The problem", content, names)
    p, start, box = (
        None if each is None else typed(name, each, list) for name, each in zip(names[3:], lists, strict=True)
    )
    losses = [_loss_from_json(each) for each in typed("losses", stored_losses, list)]
    terms = [
        [_term(each, losses) for each in typed("An example", example, list)]
        for example in typed("examples", examples, list)
    ]
    return Problem.from_terms(terms, ridge, p, start, box)


def summary(problem: Problem) -> dict[str, JSON]:
    """What a result records: a small problem whole, and of a large one its name, its options and a checksum."""
    if len(problem.y) * problem.d <= _WRITTEN_OUT:
        return problem_to_json(problem)
    return {"data": problem.name, "sha256": problem.checksum, "normalize": problem.normalized, **_settings(problem)}


def _settings(problem: Problem) -> dict[str, JSON]:
    return {
        "losses": [_loss_to_json(loss) for loss in problem.losses],
        "ridge": write_value(problem.ridge),
        "start": write_value(problem.exact_start) if problem.start.any() else None,
        "box": None if problem.box is None else write_value(problem.box),
    }


def _term(content: JSON, losses: list[Loss]) -> Term:
    row, target, loss, weight = fields("A term", content, ("x", "y", "loss", "weight"))
    if type(loss) is not int or not 0 <= loss < len(losses):
        raise InputError(f'A term\'s "loss" is a place in "losses", counted from 0, not {loss!r:.60}.')
    return Term(row, target, losses[loss], weight)


def _loss_to_json(loss: Loss) -> dict[str, JSON]:
    name = next(name for kind in type(loss).__mro__ for name, each in _LOSSES.items() if each is kind)

    def written(value: Argument) -> JSON:
        if isinstance(value, Sequence):
            return [*map(written, value)]
        if isinstance(value, sp.Expr):
            return _tree(value)
        return (
            value if isinstance(value, bool) else str(value) if value in (math.inf, -math.inf) else write_value(value)
        )

    return {"name": name, **{key: written(value) for key, value in loss.arguments().items()}}


def _loss_from_json(content: JSON) -> Loss:
    if not isinstance(content, dict) or not isinstance(content.get("name"), str):
        raise InputError(f'A loss is an object with a "name", not {content!r:.60}.')
    arguments = dict(content)
    name = arguments.pop("name")
    if name not in _LOSSES:
        raise unknown("loss", name, _LOSSES)
    # A default that stood in for a missing key would change the problem unnoticed. None declares nothing.
    wanted = inspect.signature(_LOSSES[name]).parameters
    needed = [key for key, each in wanted.items() if each.default is not None or key in arguments]
    fields(f"The loss {name}", arguments, needed)
    if "expression" in arguments:
        arguments["expression"] = _formula(arguments["expression"])
    return _LOSSES[name](**arguments)


def _tree(node: sp.Basic) -> JSON:
    if node.args:
        return [type(node).__name__, *map(_tree, node.args)]
    return next((name for name, leaf in _LEAVES.items() if leaf == node), None) or write_value(node)


def _formula(tree: JSON) -> sp.Basic:
    nodes = [tree]
    for node in nodes:
        nodes += node[1:] if isinstance(node, list) else ()
        limits.require("The size of a loss", len(nodes), 2 * limits.LOSS_NODES)  # a margin is two symbols
    try:
        return _expression(tree)
    except InputError:
        raise
    except (TypeError, ValueError, AttributeError, IndexError, RecursionError) as error:
        raise InputError(f"The loss {tree!r:.60} gives some operation the wrong arguments.") from error


def _expression(tree: JSON) -> sp.Basic:
    if not isinstance(tree, list):
        return _LEAVES[tree] if tree in _LEAVES else read_value(tree)
    name, *branches = tree
    if name not in _OPERATIONS:
        raise unknown("operation", str(name), _OPERATIONS)
    arguments = [*map(_expression, branches)]
    if not all(isinstance(each, _TAKES.get(name, sp.Expr)) for each in arguments):
        raise TypeError
    return build(_OPERATIONS[name], *arguments)
