"""Values as results and messages show them."""

from __future__ import annotations

import numpy as np
import sympy as sp

from boundkit.notation.parsing import Typed, read_value, write_value
from boundkit.notation.printing import text


def brief(value: Typed) -> str:
    """A value as one would type it, or to ten digits if that is too long."""
    if isinstance(value, list | tuple):
        return ",".join(map(brief, value[:6])) + ",..." * (len(value) > 6)
    number, exact = read_value(value), str(write_value(value)).replace(" ", "")
    if not number.is_number or (exact.lstrip("-").isdigit() and len(exact) < 16):
        return exact
    decimal = f"{float(number):.10g}"
    return decimal if len(exact) > 16 or read_value(decimal) == number else exact


def shown(value: Typed, digits: int = 6) -> str:
    """A number, a formula or an array, to so many digits."""
    if (array := np.asarray(value)).ndim:
        members = [shown(member, digits) for member in array.ravel()[:6]]
        return f"[{', '.join(members)}{', ...' if array.size > 6 else ''}]"
    if isinstance(value, sp.Basic) and not value.is_number:
        return text(value)
    number = sp.N(array[()], digits + 20)
    if not number.is_finite:
        return "undefined"
    if abs(number) < 10**16 and abs(number - round(number)) <= abs(number) / 10 ** (digits + 15):
        return str(round(number))
    return sp.sstr(sp.Float(number, digits), full_prec=False, min=-5, max=max(digits, 7)).replace(".0e", "e")
