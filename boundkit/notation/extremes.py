"""`Min` and `Max`: sympy's own, but for refusing what looks like a range of indices."""

from __future__ import annotations

import sympy as sp

from boundkit.errors import InputError


class _Extreme(type):
    """Stands in for sympy's class `of`, which takes `Min(f(k))` for `f(k)` in silence."""

    of: type

    def __call__(cls, *numbers: sp.Expr | float | tuple[sp.Expr, ...], **options: bool) -> sp.Expr:
        first, *others = numbers or [0]
        indexed = isinstance(first, sp.Basic) and any(each.name in ("j", "k", "l") for each in first.free_symbols)
        if (indexed and not others) or any(isinstance(each, tuple) for each in others):
            sign = "-" * (cls.of is sp.Max)
            remedy = f"Over a range of indices, write {sign}least({sign}{first}, (k, 1, t))."
            raise InputError(f"{cls.__name__} takes the numbers that it compares, one by one. {remedy}")
        return cls.of(*numbers, **options)

    def __instancecheck__(cls, node: sp.Basic) -> bool:
        return isinstance(node, cls.of)


Min, Max = (_Extreme(each.__name__, (), {"of": each, "__module__": __name__}) for each in (sp.Min, sp.Max))
