"""Problems as JSON: names, numbers and trees of permitted operations. Loading one never runs code."""

from __future__ import annotations

import math
from typing import Any

import sympy as sp

from boundkit import limits
from boundkit.errors import LimitError, unknown
from boundkit.notation.evaluator import OPERATIONS
from boundkit.notation.parsing import build, read_value, write_value
from boundkit.problems.formulas import r, y, z
from boundkit.problems.losses import NAMED, Formula, Loss, Spline
from boundkit.problems.problem import Problem, Term

_LOSSES: dict[str, type[Loss]] = {**NAMED, "spline": Spline, "formula": Formula}
_LEAVES = {"r": r, "z": z, "y": y, "e": sp.E, "pi": sp.pi, "true": sp.true}
_OPERATIONS = {
    each.__name__: each for each in OPERATIONS if not issubclass(each, sp.Atom) and each is not type(sp.true)
}
_WRITTEN_OUT = 2_000  # entries of X, up to which a summary holds the problem itself


def problem_to_json(problem: Problem) -> dict[str, Any]:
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


def problem_from_json(content: dict[str, Any]) -> Problem:
    losses = dict(enumerate(map(_loss_from_json, content["losses"])))
    examples = [
        [Term(term["x"], term["y"], losses[term["loss"]], term["weight"]) for term in example]
        for example in content["examples"]
    ]
    return Problem.from_terms(examples, **{name: content[name] for name in ("ridge", "p", "start", "box")})


def summary(problem: Problem) -> dict[str, Any]:
    """What a result records: a small problem whole, and of a large one its name, its options and a checksum."""
    if len(problem.y) * problem.d <= _WRITTEN_OUT:
        return problem_to_json(problem)
    return {"data": problem.name, "sha256": problem.checksum, "normalize": problem.normalized, **_settings(problem)}


def _settings(problem: Problem) -> dict[str, Any]:
    return {
        "losses": [_loss_to_json(loss) for loss in problem.losses],
        "ridge": write_value(problem.ridge),
        "start": write_value(problem.exact_start) if problem.start.any() else None,
        "box": None if problem.box is None else write_value(problem.box),
    }


def _loss_to_json(loss: Loss) -> dict[str, Any]:
    name = next(name for kind in type(loss).__mro__ for name, each in _LOSSES.items() if each is kind)

    def written(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [*map(written, value)]
        if isinstance(value, sp.Expr):
            return _tree(value)
        return value if isinstance(value, bool) else str(value) if abs(value) == math.inf else write_value(value)

    return {"name": name, **{key: written(value) for key, value in loss.arguments().items()}}


def _loss_from_json(content: dict[str, Any]) -> Loss:
    arguments = dict(content)
    name = str(arguments.pop("name"))
    if name not in _LOSSES:
        raise unknown("loss", name, _LOSSES)
    if "expression" in arguments:
        limits.require("The size of a loss", len(str(arguments["expression"])), 20 * limits.EXPRESSION_NODES)
        arguments["expression"] = _expression(arguments["expression"])
    return _LOSSES[name](**arguments)


def _tree(node: sp.Basic) -> Any:
    if node.args:
        return [type(node).__name__, *map(_tree, node.args)]
    return next((name for name, leaf in _LEAVES.items() if leaf is node or leaf == node), None) or write_value(node)


def _expression(tree: Any) -> sp.Basic:
    if not isinstance(tree, list):
        return _LEAVES[tree] if tree in _LEAVES else read_value(tree)
    name, *branches = tree
    if name not in _OPERATIONS:
        raise unknown("operation", str(name), _OPERATIONS)
    arguments = [*map(_expression, branches)]
    if name == "Pow" and arguments[1].is_number and abs(arguments[1]) > 100:
        raise LimitError("A power in a loss is at most 100.")
    return build(_OPERATIONS[name], *arguments)
