"""How a method starts, read off its program."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping

import sympy as sp

from boundkit.methods.optimizer import Optimizer
from boundkit.methods.program import reached

_LONGEST = 30  # operations in a formula that is written out
_SYMBOLS = {"start": "w(1)", "each": "i", "n": "n", "d": "d"}


def _row(position: sp.Expr, row: sp.Expr) -> sp.Expr:
    return row


_RULES: Mapping[str, Callable[..., sp.Expr]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "pow", "neg")},
    **dict.fromkeys(("fill", "as_number", "as_position", "as_coordinate"), operator.pos),
    **{"div": operator.truediv, "sqrt": sp.sqrt, "table": _row},
}


def start_of(algorithm: Optimizer) -> list[str]:
    """An equation for each part of the first state other than w, such as `table[i] = grad(w(1), i)`."""
    if (program := algorithm.program) is None:
        return []
    equations, fields = [], {"j": sp.S.One, **{name: sp.Symbol(name) for name in algorithm.arguments}}
    for part, root in zip(program.names, program.start, strict=True):
        needed, known = reached(program.operations, [root]), dict[int, sp.Expr]()
        for at in needed[:_LONGEST]:
            name, _, operands, label = program.operations[at]
            if operands:
                known[at] = (_RULES.get(name) or sp.Function(name))(*(known[each] for each in operands))
            elif name == "constant":
                known[at] = sp.Rational(label)
            else:
                known[at] = sp.Symbol(_SYMBOLS[name]) if name in _SYMBOLS else fields[label or name]
        equations += [f"{part}{'[i]' * (program.kinds[part] == 'table')} = {known.get(root, '...')}"] * (part != "w")
    return equations
