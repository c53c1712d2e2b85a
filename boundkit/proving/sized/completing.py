"""Small values for the parameters that `at` leaves out, at which to look for a counterexample."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice, product

import sympy as sp

from boundkit.errors import ConditionError
from boundkit.notation import operators as op
from boundkit.notation.parameters import Parameter, d
from boundkit.notation.parsing import read_value
from boundkit.notation.structure import outermost
from boundkit.statements.theorem import Theorem
from boundkit.trusted.sized.question import picks_coordinates, program_of
from boundkit.trusted.sized.setting import Setting, measures
from boundkit.trusted.values import Value

_COUNTS = (1, 2, 3, 4, 6, 10)
_REALS = ("4", "2", "19/10", "3/2", "1", "9/10", "1/2", "49/100", "1/3", "1/4", "1/8", "1/10", "1/30", "1/100")
_TRIED = 200  # choices of the real parameters at one size
_BARREN = 5  # sizes at which none is allowed, before giving up


def completions(theorem: Theorem, at: Mapping[str, Value]) -> Iterator[dict[str, Value]]:
    """Each meets the conditions on the parameters. The sizes grow; at each, the steps are first the longest allowed."""
    defined = {symbol.name for symbol, formula in theorem.definitions.items() if not measures(formula)}
    needed = {"d": d} if picks_coordinates(theorem, program_of(theorem)) else {}
    missing = [each for name, each in (needed | theorem.parameters).items() if name not in at and name not in defined]
    counts, reals = ([each for each in missing if bool(each.is_integer) == kind] for kind in (True, False))
    sizes = sorted(islice(product(_COUNTS, repeat=len(counts)), 1_000), key=lambda each: (sp.prod(each), each))
    barren = 0
    for size in sizes:
        fixed = {**at, **{each.name: sp.Integer(value) for each, value in zip(counts, size, strict=True)}}
        if _is_allowed(theorem, fixed):
            choices = islice(product(*(_choices(theorem, each) for each in reals)), _TRIED)
            filled = ({**fixed, **dict(zip((each.name for each in reals), values, strict=True))} for values in choices)
            allowed = [*islice((each for each in filled if _is_allowed(theorem, each)), 0, 5, 4)]
            yield from allowed
            if (barren := barren + (not allowed)) == _BARREN:
                return


def _choices(theorem: Theorem, parameter: Parameter) -> list[sp.Expr]:
    if parameter in theorem.constants:
        return [*map(read_value, ("1",) if theorem.constants[parameter].larger_is_valid else ("1/4", "1/100", "3/4"))]
    if parameter in theorem.definitions:  # by a measurement, which may as well be 1
        return [at_measurement(theorem, parameter, 1)]
    return [*map(read_value, _REALS)]


def at_measurement(theorem: Theorem, parameter: Parameter, value: int) -> sp.Expr:
    """The parameter's definition, where each measurement in it has this value."""
    formula = theorem.definitions[parameter]
    return formula.xreplace(dict.fromkeys(outermost(formula, op.Measurement), sp.Integer(value)))


def _is_allowed(theorem: Theorem, at: Mapping[str, Value]) -> bool:
    try:
        Setting(theorem, at).require_conditions(1)
    except ConditionError:
        return False
    return True
