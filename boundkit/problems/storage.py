"""Problems as JSON: names, numbers and trees of permitted operations. Loading one never runs code."""

import inspect
import math
from collections.abc import Mapping, Sequence

import sympy as sp
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import Boolean

from boundkit import limits
from boundkit.errors import InputError, unknown
from boundkit.files import JSON, T, fields, typed
from boundkit.notation.evaluator import OPERATIONS
from boundkit.notation.parsing import build, read_value, write_value
from boundkit.problems import regularisers
from boundkit.problems.examples import Term
from boundkit.problems.losses.base import Argument, Loss, r, y, z
from boundkit.problems.losses.kinds import NAMED
from boundkit.problems.losses.spline import Spline
from boundkit.problems.losses.typed import Formula
from boundkit.problems.problem import Problem
from boundkit.problems.regularisers import Regulariser, Separable

_LOSSES: dict[str, type[Loss]] = {**NAMED, "spline": Spline, "formula": Formula}
_REGULARISERS: dict[str, type[Regulariser]] = {**regularisers.NAMED, "separable": Separable}
_LEAVES = {"r": r, "z": z, "y": y, "e": sp.E, "pi": sp.pi, "true": sp.true}
_OPERATIONS = {each.__name__: each for each in OPERATIONS - {type(leaf) for leaf in _LEAVES.values()}}
_TAKES = {"Piecewise": ExprCondPair, "ExprCondPair": (sp.Expr, Boolean), "And": Boolean, "Or": Boolean}  # else numbers
_WRITTEN_OUT = 2_000  # entries of X, up to which a summary holds the problem itself


def version_of(problem: Problem) -> int:
    """The first version of the files' formats that can hold this problem."""
    return 2 if problem.regulariser or problem.kinked else 1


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
    required = {name: value for name, value in typed("The problem", content, dict).items() if name != "regulariser"}
    examples, stored_losses, ridge, *lists = fields("The problem", required, names)
    p, start, box = (
        None if each is None else typed(name, each, list) for name, each in zip(names[3:], lists, strict=True)
    )
    losses = [_loss_from_json(each) for each in typed("losses", stored_losses, list)]
    terms = [
        [_term(each, losses) for each in typed("An example", example, list)]
        for example in typed("examples", examples, list)
    ]
    stored = typed("The problem", content, dict).get("regulariser")
    regulariser = None if stored is None else _regulariser_from_json(stored)
    return Problem.from_terms(terms, ridge, p, start, box, regulariser=regulariser)


def summary(problem: Problem) -> dict[str, JSON]:
    """What a result records: a small problem whole, and of a large one its name, its options and a checksum."""
    if len(problem.y) * problem.d <= _WRITTEN_OUT:
        return problem_to_json(problem)
    return {"data": problem.name, "sha256": problem.checksum, "normalize": problem.normalized, **_settings(problem)}


def _settings(problem: Problem) -> dict[str, JSON]:
    return {
        "losses": [_to_json(loss, _LOSSES) for loss in problem.losses],
        "ridge": write_value(problem.ridge),
        "start": write_value(problem.exact_start) if problem.start.any() else None,
        "box": None if problem.box is None else write_value(problem.box),
        **({"regulariser": _to_json(problem.regulariser, _REGULARISERS)} if problem.regulariser else {}),
    }


def _term(content: JSON, losses: list[Loss]) -> Term:
    row, target, loss, weight = fields("A term", content, ("x", "y", "loss", "weight"))
    if type(loss) is not int or not 0 <= loss < len(losses):
        raise InputError(f'A term\'s "loss" is a place in "losses", counted from 0, not {loss!r:.60}.')
    return Term(row, target, losses[loss], weight)


def _to_json(part: Loss | Regulariser, kinds: Mapping[str, type]) -> dict[str, JSON]:
    name = next(name for kind in type(part).__mro__ for name, each in kinds.items() if each is kind)
    return {"name": name, **{key: _written(value) for key, value in part.arguments().items()}}


def _written(value: Argument | Loss | None) -> JSON:
    if isinstance(value, Sequence):
        return [*map(_written, value)]
    if isinstance(value, Loss):
        return _to_json(value, _LOSSES)
    if isinstance(value, sp.Expr):
        return _tree(value)
    if value is None or isinstance(value, bool):
        return value
    return str(value) if value in (math.inf, -math.inf) else write_value(value)


def _loss_from_json(content: JSON) -> Loss:
    return _from_json("loss", content, _LOSSES)


def _regulariser_from_json(content: JSON) -> Regulariser:
    return _from_json("regulariser", content, _REGULARISERS)


def _from_json(what: str, content: JSON, kinds: Mapping[str, type[T]]) -> T:
    if not isinstance(content, dict) or not isinstance(content.get("name"), str):
        raise InputError(f'A {what} is an object with a "name", not {content!r:.60}.')
    arguments = dict(content)
    name = arguments.pop("name")
    if name not in kinds:
        raise unknown(what, name, kinds)
    # A default that stood in for a missing key would change the problem unnoticed. None declares nothing.
    _, *wanted = inspect.signature(kinds[name].__init__).parameters.values()
    needed = [each.name for each in wanted if each.default is not None or each.name in arguments]
    fields(f"The {what} {name}", arguments, needed)
    if "expression" in arguments:
        arguments["expression"] = _formula(arguments["expression"])
    if "penalty" in arguments:
        arguments["penalty"] = _loss_from_json(arguments["penalty"])
    return kinds[name](**arguments)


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
