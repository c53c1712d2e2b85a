"""The scope of a whole proof: the theorem's conditions, arranged as the certificate suggests."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

import sympy as sp

from boundkit.notation.parameters import Parameter
from boundkit.trusted.general.argument import Arrangement
from boundkit.trusted.general.domain import GROUND, Bound
from boundkit.trusted.general.language import write
from boundkit.trusted.general.ratios import ONE, ZERO, Symbols, constant
from boundkit.trusted.general.region import Region
from boundkit.trusted.general.scope import Premises, Scope
from boundkit.trusted.general.setting import Setting
from boundkit.trusted.refusals import OutOfReach, Unproved

Case = tuple[sp.Expr, bool]  # a formula that is ≥ 0, or if strict > 0


def described(cases: Sequence[Case]) -> str:
    return "".join(f", where {write(formula)} {'>' if strict else '≥'} 0" for formula, strict in cases)


def scope_of(setting: Setting, arrangement: Arrangement, cases: Sequence[Case] = ()) -> Scope:
    """To ignore a condition is always sound. A derived one is shown from all the theorem's, and so is each root."""
    conditions, roots = setting.conditions, []
    if arrangement.derived or arrangement.roots:
        full = _scope(setting, list(conditions.values()), arrangement.order, cases, ())
        for formula, strict in arrangement.derived:
            full.require(full.number(formula), "the derived condition {}", strict)
        for radicand, parameter in arrangement.roots:
            full.require(full.number(radicand), "the radicand {}")
            full.region.quotient(ONE, full.number(_slope(radicand, parameter)))
            roots.append((radicand, parameter, _floor_of_root(full, radicand)))
    kept = [each for text, each in conditions.items() if text not in arrangement.ignored]
    return _scope(setting, kept, arrangement.order, [*cases, *arrangement.derived], roots)


def _floor_of_root(scope: Scope, radicand: sp.Expr) -> Bound:
    """A condition such as t ≥ 2 is no linear bound on √t, and would be lost."""
    number = scope.number(radicand)
    if scope.holds(number - 2):
        return Bound(constant(7, 5), True)
    return Bound(ZERO, scope.holds(number, strict=True))


def _slope(radicand: sp.Expr, parameter: Parameter) -> sp.Expr:
    slope = sp.expand(radicand).coeff(parameter)
    if sp.expand(radicand - slope * parameter).has(parameter) or slope.has(parameter):
        raise Unproved(f"{write(radicand)} is not linear in {parameter}")
    return slope


def _scope(
    setting: Setting,
    conditions: list[sp.Rel],
    order: Sequence[str],
    cases: Sequence[Case],
    roots: Sequence[tuple[sp.Expr, Parameter, Bound]],
) -> Scope:
    per_step = tuple(each for each in conditions if setting.is_per_step(each))
    definitions: dict[sp.Symbol, sp.Expr] = {}
    for each in conditions:
        if each.is_Equality and each not in per_step and isinstance(each.lhs, Parameter):
            _define(definitions, each.lhs, each.rhs)
    named: dict[sp.Symbol, sp.Expr] = {}
    for radicand, parameter, _ in roots:  # the root takes the parameter's place
        root, slope = Parameter(f"_root{len(named)}"), _slope(radicand, parameter)
        named[root] = radicand
        if not _define(definitions, parameter, (root**2 - sp.expand(radicand - slope * parameter)) / slope):
            raise Unproved(f"{parameter} cannot give way to the root of {write(radicand)}")
    if any(name.startswith("_") for name in setting.parameters):
        raise OutOfReach("A general proof takes no parameter whose name starts with an underscore.")
    scope = Scope(setting, Premises(definitions, per_step, named), Region(Symbols(), GROUND))
    for root, (_, _, floor) in zip(named, roots, strict=True):
        scope.region.assume(scope.number(root) - floor.value, floor.strict)
    for name in dict.fromkeys([*order, *setting.parameters]):
        free = setting.parameters.get(name)
        if free is not None and free not in definitions and free not in setting.sequences:
            scope.number(free)
    for measurement in setting.theorem.measurements:
        with suppress(OutOfReach):
            scope.number(measurement)
    # How a sum is split depends on what is known of its range, so a condition on one waits for the others.
    conditions = sorted(conditions, key=lambda each: each.has(sp.Sum, sp.Product))
    for _ in range(3):  # one condition may tell the sign of a divisor in another
        conditions = [each for each in conditions if not _taken_whole(scope, each)]
        for formula, strict in cases:
            with suppress(Unproved):
                scope.region.assume(scope.number(formula), strict)
    for extreme in sorted(setting.claim.atoms(sp.Min, sp.Max), key=sp.default_sort_key):
        with suppress(Unproved, OutOfReach):
            scope.number(extreme)
    return scope


def _taken_whole(scope: Scope, condition: sp.Rel) -> bool:
    loose = scope.region.domain.loose
    try:
        if condition in scope.premises.per_step:
            scope.assume_at(condition, ONE)
            return False
        scope.assume(condition)
    except (Unproved, OutOfReach):
        return False
    return scope.region.domain.loose == loose


def _define(definitions: dict[sp.Symbol, sp.Expr], parameter: Parameter, formula: sp.Expr) -> bool:
    """Add the definition, unless the parameter has one or it would be circular."""
    used = set(formula.free_symbols)
    while further := {each for name in used & definitions.keys() for each in definitions[name].free_symbols} - used:
        used |= further
    if parameter in definitions or parameter in used:
        return False
    definitions[parameter] = formula
    return True
