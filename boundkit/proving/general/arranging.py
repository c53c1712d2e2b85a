"""Chooses how the conditions become a domain: the order of the parameters, and the roots that replace some."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations

import sympy as sp

from boundkit.errors import InputError
from boundkit.notation import operators as op
from boundkit.notation.parameters import Parameter
from boundkit.notation.structure import is_strict
from boundkit.trusted.general.argument import Arrangement
from boundkit.trusted.general.language import write
from boundkit.trusted.general.premises import Case, scope_of
from boundkit.trusted.general.setting import Setting
from boundkit.trusted.refusals import Unproved


def arrangement_for(setting: Setting, cases: Sequence[Case], where: Sequence[sp.Rel] | None) -> Arrangement:
    """With `where`, those conditions take the place of the theorem's."""
    base = Arrangement() if where is None else _weakened(setting, where)
    for root in _roots(setting, base):
        try:
            scope_of(setting, with_root := replace(base, roots=(*base.roots, root)), cases)
            base = with_root
        except (Unproved, InputError):
            continue
    best: tuple[int, Arrangement] | None = None
    for each in _options(setting, base):
        loose = scope_of(setting, each, cases).region.domain.loose
        if best is None or loose < best[0]:
            best = loose, each
        if not loose:
            break
    assert best is not None
    return best[1]


def _weakened(setting: Setting, where: Sequence[sp.Rel]) -> Arrangement:
    wanted = {write(each): each for each in where}
    ignored = [text for each in setting.theorem.where if (text := write(each)) not in wanted]
    new = (each for text, each in wanted.items() if text not in setting.conditions)
    derived = [(op.unnamed(each.gts - each.lts), is_strict(each)) for each in new]
    return Arrangement(ignored=tuple(ignored), derived=tuple(derived))


def _options(setting: Setting, base: Arrangement) -> Iterator[Arrangement]:
    """Sizes first and t last; then with one or two of the parameters in the conditions moved to the top."""
    constants, parameters = setting.theorem.constants, setting.parameters

    def rank(name: str) -> tuple[bool | str, ...]:
        each = parameters[name]
        is_scale = each in constants and constants[each].larger_is_valid
        return name == "t", name not in ("n", "d"), not is_scale, each not in constants, bool(each.is_integer), name

    order = sorted(parameters, key=rank)
    yield replace(base, order=tuple(order))
    if any(each.has(sp.Sum) for each in setting.theorem.where):  # it is a bound on the sum, whatever the order
        return
    kept = [each for text, each in setting.conditions.items() if text not in base.ignored]
    named = [
        each
        for each in order
        if each != "t"
        and any(one.has(parameters[each]) for one in (*setting.theorem.where, *(f for f, _ in base.derived)))
    ]
    implied = tuple(
        write(each)
        for each in kept
        if each not in setting.theorem.where and each.rhs in constants and each.lhs in constants
    )
    for ignored in dict.fromkeys(((), implied)):
        for top in (*permutations(named, 1), *permutations(named, 2)):
            moved = [*(each for each in order if each not in (*top, "t")), *top, *["t"] * ("t" in order)]
            yield replace(base, order=tuple(moved), ignored=(*base.ignored, *ignored))
            if len(top) == 1:
                yield replace(base, order=(*(each for each in order if each not in top), *top))


def _roots(setting: Setting, base: Arrangement) -> Iterator[tuple[sp.Expr, Parameter]]:
    """For each square root, the part of its radicand that is no square, and a parameter in which that is linear."""
    conditions = [each for text, each in setting.conditions.items() if text not in base.ignored]
    formulas = sp.Tuple(setting.claim, *conditions, *setting.fields.values())
    definitions = {each.lhs: each.rhs for each in conditions if each.is_Equality and isinstance(each.lhs, Parameter)}
    numbers = {each: sp.Dummy() for each in formulas.atoms(op.Measurement)}
    solved: dict[sp.Expr, sp.Expr] = {}
    for product in sorted(
        formulas.atoms(sp.Mul, sp.Pow), key=lambda each: (not each.is_Mul, sp.default_sort_key(each))
    ):
        bases = [each.base for each in sp.Mul.make_args(product) if each.is_Pow and (each.exp - sp.S.Half).is_Integer]
        radicand = sp.Mul(*bases).subs(definitions).xreplace(numbers)
        if not bases or not radicand.is_rational_function():
            continue
        plain = _without_squares(radicand)
        free = [each for each in plain.free_symbols if each in setting.parameters.values() and each not in solved]
        free = [each for each in free if each not in setting.sequences and sp.degree(plain, each) == 1]
        if free and _without_squares(plain.subs(solved)) != 1 and not plain.has(*solved):
            parameter = min(free, key=lambda each: (each.name != "t", not each.is_integer, each.name))
            (solved[parameter],) = sp.solve(plain - sp.Dummy() ** 2, parameter)
            yield plain.xreplace({symbol: each for each, symbol in numbers.items()}), parameter


def _without_squares(radicand: sp.Expr) -> sp.Expr:
    top, bottom = sp.fraction(sp.cancel(radicand))
    lead, factors = sp.factor_list(top * bottom)
    number = sp.sqrt(abs(lead)).as_coeff_Mul()[1] ** 2 * sp.sign(lead)
    return number * sp.Mul(*(factor for factor, power in factors if power % 2))
