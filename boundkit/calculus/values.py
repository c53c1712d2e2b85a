"""The values of a bound's names: as the user gives them, and as a problem implies them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp

from boundkit.calculus.quantities import FIXED
from boundkit.errors import ConditionError, InputError
from boundkit.notation import operators as op
from boundkit.notation.parsing import read_value
from boundkit.notation.printing import text
from boundkit.statements.assumptions import Constant
from boundkit.statements.grammar import START
from boundkit.statements.theorem import Theorem

if TYPE_CHECKING:
    from boundkit.problems.problem import Problem


def read(name: str, value: Any, names: Mapping[str, sp.Symbol]) -> Any:
    """A formula in `names`, or an array of numbers."""
    try:
        return _read(value, names)
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None


def _read(value: Any, names: Mapping[str, sp.Symbol]) -> Any:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if not isinstance(value, list | tuple | range) and not getattr(value, "ndim", 0):
        value = read_value(value, names)
        if not isinstance(value, tuple):
            # A symbol of the user's own stands for the parameter of its name.
            return value.xreplace({each: read_value(each.name, names) for each in value.free_symbols})
    try:
        array = np.asarray(value)
    except ValueError:
        raise InputError("The rows of an array must have the same length.") from None
    if array.size == 0:
        raise InputError("The list is empty.")
    if array.dtype.kind in "iu" or (array.dtype == float and np.isfinite(array).all()):
        return array
    members = [read_value(member) for member in array.ravel()]
    if any(isinstance(member, tuple) or member.free_symbols for member in members):
        raise InputError("A list holds numbers, not formulas.")
    return np.array(members, dtype=object).reshape(array.shape)


def from_problem(theorem: Theorem, problem: Problem, given: Mapping[str, Any], formulas: sp.Tuple) -> dict[str, Any]:
    """d, the constants, and the quantities in `formulas` that the problem decides. Given values are left out."""
    if not hasattr(problem, "constants"):
        raise InputError(f"Expected a bk.Problem, not {str(problem)[:60]}. Give values by name, as in n=1000.")
    found: dict[str, Any] = {"d": problem.d}
    for assumption in theorem.assumes:
        if not assumption.holds(problem):
            cause = f"{theorem.id} needs a loss that is {assumption.describe()}, and this one is not."
            raise ConditionError(f"{cause} {assumption.remedy}".strip())
        if isinstance(assumption, Constant):
            found[assumption.symbol.name] = assumption.derive(problem)

    # What depends on the sample is known only when the sample is the whole data set.
    count = given.get("n")
    whole_set = not formulas.has(op.E) and isinstance(count, sp.Expr) and count == problem.size
    whole_set = whole_set and problem.p.min() == problem.p.max()
    measured = formulas.xreplace({op.E(op.L_S(point)): op.L(point) for point in (START, op.w_star)})
    used = measured.atoms(op.Measurement) & FIXED.keys()
    sampled = {FIXED[each].name for each in used if each.has(op.L_S, op.w_S, op.w_ref) and not whole_set}
    compute = {
        "initial_risk": lambda: problem.risk(problem.start),
        "best_risk": lambda: problem.risk(problem.minimiser()),
        "initial_distance": lambda: float(np.linalg.norm(problem.start - problem.minimiser())),
    }
    found |= {name: compute[name]() for name in sorted({FIXED[each].name for each in used} - sampled - given.keys())}
    return {name: read_value(value) for name, value in found.items() if name not in given}


def problem_conditions(theorem: Theorem, problem: Problem, given: Mapping[str, Any]) -> list[sp.Rel]:
    """What the given constants must meet to be valid for the problem."""
    return [
        (sp.Ge if assumption.larger_is_valid else sp.Le)(symbol, read_value(assumption.derive(problem)), evaluate=False)
        for symbol, assumption in theorem.constants.items()
        if symbol.name in given
    ] + [sp.Eq(each, problem.d) for each in theorem.parameters.values() if each.name == "d" and "d" in given]


def shown(value: Any, digits: int = 6) -> str:
    """A number, a formula or an array, briefly."""
    if np.ndim(value):
        members = [shown(member, digits) for member in np.ravel(value)[:6]]
        return f"[{', '.join(members)}{', ...' if np.size(value) > 6 else ''}]"
    if isinstance(value, sp.Basic) and not value.is_number:
        return text(value)
    number = sp.N(np.asarray(value)[()], digits + 20)
    if not number.is_finite:
        return "undefined"
    if abs(number) < 10**16 and abs(number - round(number)) <= abs(number) / 10 ** (digits + 15):
        return str(round(number))
    return sp.sstr(sp.Float(number, digits), full_prec=False, min=-5, max=max(digits, 7)).replace(".0e", "e")
