"""A pointwise witness in words: a table for each function, and the inequality that its rows meet."""

from __future__ import annotations

import sympy as sp
from flint import fmpq

from boundkit.arithmetic.exact import as_sympy, precision
from boundkit.checking.result import Result
from boundkit.notation import operators as op
from boundkit.notation.printing.blocks import Block, Display, Grid, Items, Paragraph
from boundkit.notation.printing.prose import Formula, Line, Piece, Typeset, listed
from boundkit.statements.theorem import Theorem
from boundkit.trusted.sized.setting import Setting
from boundkit.trusted.values import read_at
from boundkit.witnesses import wording
from boundkit.witnesses.pointwise.membership import sufficient_class
from boundkit.witnesses.pointwise.replaying import Replayed
from boundkit.witnesses.pointwise.tables import Coordinates, Tables

_LISTED = 400  # numbers; of more, the text refers to the file


def counterexample(theorem: Theorem, tables: Tables, result: Result, found: Replayed | None) -> list[Block]:
    choices: list[Line] = [f"The dimension is {tables.d}."]
    choices += [f"The population has {len(tables.losses)} equally likely examples."] if tables.losses[1:] else []
    choices.append(["Start at ", *_vector(tables.start), "."])
    choices += [[f"Take {name} = ", *_vector(point), "."] for name, point in tables.free_points.items()]
    choices += [*(wording.samples(result) if tables.losses[1:] else []), *wording.values(theorem, result)]
    if found is None:
        return [Items(choices), _functions(tables), wording.conclusion(theorem, result)]
    if len(found.path) > 1 and len(found.path) * tables.d <= _LISTED:
        choices.append(["The run visits ", *listed(map(_vector, found.path), " and "), "."])
    if len(minimisers := [*found.minimisers.values()]) == 1 and tables.d <= 8:
        choices.append(["The minimiser is ", *_vector(minimisers[0]), "."])
    with precision():
        kind = sufficient_class(Setting(theorem, read_at(theorem, result.at)))
    return [
        Items(choices),
        _functions(tables),
        Paragraph("A function of the class has these values and gradients, since each two rows of a loss meet"),
        Display(_inequality(kind.mu, kind.alpha)),
        wording.conclusion(theorem, result),
    ]


def _functions(tables: Tables) -> Block:
    named = [(f"loss {at}" if tables.losses[1:] else "loss", each) for at, each in enumerate(tables.losses, 1)]
    named += [("regulariser", tables.regulariser)] if tables.regulariser else []
    if sum(len(table) for _, table in named) * (2 * tables.d + 1) > _LISTED:
        return Paragraph(f"The file gives each function by its values and gradients: {tables}.")
    rows: list[list[Line]] = [
        [name * (place == 0), _vector(x), _vector((f,)), _vector(g)]
        for name, table in named
        for place, (x, g, f) in enumerate(table)
    ]
    x, f, g = (Typeset(letter) for letter in "xfg")
    return Grid(["Function", ["point ", x], ["value ", f], ["gradient ", g]], rows)


def _inequality(mu: fmpq, alpha: fmpq | None) -> Formula:
    x, y, g, h = (op.Point(name) for name in ("x_a", "x_b", "g_a", "g_b"))
    low, (f_a, f_b) = as_sympy(mu), sp.symbols("f_a f_b")
    terms = [f_b, op.inner(h, x - y), low / 2 * op.dist(x, y) ** 2]
    if alpha is not None and alpha > mu:
        terms.append(op.norm(g - h - low * (x - y)) ** 2 / (2 * as_sympy(alpha - mu)))
    return Formula(sp.Ge(f_a, sp.Add(*terms), evaluate=False), displayed=True)


def _vector(entries: Coordinates) -> list[Piece]:
    return wording.vector(map(as_sympy, entries))
