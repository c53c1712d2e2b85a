"""Tables of what the bounds come to: their values over a grid, and their rates."""

import itertools
import math
from collections.abc import Mapping, Sequence, Sized

import sympy as sp

from boundkit import limits
from boundkit.binding.values import naming
from boundkit.calculus.asymptotics.rate import Asymptotics, rate
from boundkit.calculus.bound import Bound
from boundkit.calculus.evaluate import evaluate
from boundkit.errors import ConditionError, unknown
from boundkit.notation.parsing import read_value
from boundkit.notation.printing.latex_printer import LatexPrinter
from boundkit.notation.printing.prose import Formula, Line, Number, Piece, listed
from boundkit.problems.data.arrays import Real, Reals
from boundkit.report.tables import statements
from boundkit.report.tables.layout import Cell, Column, Table, cell
from boundkit.statements import wording
from boundkit.statements.theorem import Theorem

_SIDE_BY_SIDE = 6  # columns; with more, or with formulas, each statement gets rows of its own


def values(theorems: Sequence[Theorem], at: Mapping[str, Real | Reals]) -> Table:
    """The right sides at every combination of the values that are lists."""
    symbols, given = _read(theorems, at)
    axes = {name: value for name, value in given.items() if isinstance(value, tuple)}
    limits.require("The size of the grid", len(theorems) * math.prod(map(len, axes.values())), limits.TABLE_VALUES)
    points = [dict(zip(axes, point, strict=True)) for point in itertools.product(*axes.values())]
    letters = _shared_letters(theorems)
    failures: dict[str, str] = {}

    def bound(theorem: Theorem, point: Mapping[str, sp.Expr]) -> Cell:
        try:
            value = evaluate(theorem, **_known_to(theorem, {**given, **point}))
        except ConditionError as error:
            failures.setdefault(theorem.id, f"n/a: {error}")
            return cell("n/a")
        # A formula has free names, or is a number that no float holds.
        return cell([Number(value) if isinstance(value, float) else Formula(_rounded(value), _letters(theorem))])

    columns = [Column([Formula(symbols[name], letters)], numeric=True) for name in axes]
    places = [[cell([_exactly(value)]) for value in point.values()] for point in points]
    found = [[bound(each, point) for point in points] for each in theorems]
    numbers = all(isinstance(piece, str | Number) for column in found for (line,) in column for piece in line)
    if axes and len(axes) + len(theorems) <= _SIDE_BY_SIDE and (numbers or len(theorems) == 1):
        columns += [Column(each.id, numeric=numbers) for each in theorems]
        rows = [[*place, *bounds] for place, *bounds in zip(places, *found, strict=True)]
    else:
        columns = [Column("Statement"), *columns, Column("Bound", numeric=numbers)]
        rows = [
            [cell(each.id), *place, value]
            for each, column in zip(theorems, found, strict=True)
            for place, value in zip(places, column, strict=True)
        ]
    fixed = [
        [Formula(symbols[name], letters), " = ", _exactly(given[name], letters)] for name in given if name not in axes
    ]
    notes: list[Line] = [["At ", *listed(fixed), "."]] if fixed else []
    return Table("Values of the bounds", columns, rows, [*notes, *failures.values(), *statements.warnings(theorems)])


def comparison(theorems: Sequence[Theorem], at: Mapping[str, Real | Reals]) -> Table:
    """The order of each bound in n, or in t if it has no n, under its own choice of parameters or the schedule `at`."""
    _, schedule = _read(theorems, at)
    rows, variables = [], set()
    for theorem in theorems:
        found, parts = rate(theorem, **_known_to(theorem, schedule)), wording.parts(theorem)
        letters = _letters(theorem)
        order = found.order if found.excess is None or found.variable == "n" else found.leading + found.excess
        derived = cell("none" if found.failed else [Formula(order, letters)])
        variables.add(found.variable)
        printed = cell(None if found.announced is None else [Formula(found.announced, letters)])
        setting = parts["Method"], parts["Loss"], cell(_schedule(theorem, found.schedule)), _remarks(theorem, found)
        rows.append([cell(theorem.id), cell(statements.standing(theorem)), *setting, derived, printed])
    columns = [
        Column("Statement"),
        Column("Standing", under=True),
        Column("Method", banner="Setting"),
        Column("Loss", under=True, label="The loss is "),
        Column("Schedule", under=True, label="Schedule: "),
        Column("Remark", under=True),
        Column("Derived order", banner=f"Order in {' or '.join(sorted(variables))}"),
        Column("Announced order", under=True, label="announced: "),
    ]
    about = "The order is derived from the explicit bound. It takes whatever the schedule leaves out as a constant."
    return Table("Methods and rates", columns, rows, [about])


def _schedule(theorem: Theorem, schedule: Mapping[str, sp.Expr]) -> Line:
    equations = [sp.Eq(sp.Symbol(name), value, evaluate=False) for name, value in schedule.items()]
    return listed([Formula(each, _letters(theorem))] for each in equations)


def _remarks(theorem: Theorem, found: Asymptotics) -> Cell:
    remarks: list[Line] = []
    leads = {"Provided that ": found.provided, f"For large {found.variable} this fails ": found.failed}
    for words, conditions in leads.items():
        if conditions:
            remarks.append([words, *listed([Formula(each, _letters(theorem))] for each in conditions)])
    if found.attained is False:
        remarks.append("This schedule does not give the announced rate")
    if found.literal is not None and not found.literal.attained:
        remarks.append(["The printed choice ", *_schedule(theorem, found.changed), " does not give the announced rate"])
    return remarks


def _read(
    theorems: Sequence[Theorem], at: Mapping[str, Real | Reals]
) -> tuple[dict[str, sp.Symbol], dict[str, sp.Expr]]:
    """The symbols of all the theorems, and the values as formulas in them or as tuples."""
    symbols = {name: symbol for each in theorems for name, symbol in _bound(each).symbols.items()}
    given = {}
    for name, value in at.items():
        if name not in symbols:
            raise unknown("parameter", name, symbols)
        if isinstance(value, Sized) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0:
            limits.require("The size of the grid", len(value), limits.TABLE_VALUES)
        with naming(name):
            given[name] = read_value(value, symbols)
    return symbols, given


def _known_to(theorem: Theorem, given: Mapping[str, sp.Expr]) -> dict[str, sp.Expr]:
    symbols = _bound(theorem).symbols
    return {name: value for name, value in given.items() if name in symbols}


def _bound(theorem: Theorem) -> Bound:
    return Bound(theorem, None, {}, side=theorem.rate.bound if theorem.rate else None)


def _letters(theorem: Theorem) -> dict[str, str]:
    """The paper's letters, and for a quantity such as initial_risk what it stands for in this bound."""
    printer, bound = LatexPrinter(theorem.letters, flat=True), _bound(theorem)
    meanings = {name: printer(each) for name, each in bound.quantities.written.items()}
    if bound.formulas.has(sp.Sum):
        along_the_path = {"train_risk": "L_S", "ghost_risk": "L_ghost"}
        meanings |= {name: rf"\mathbb{{E}}[{printer.letter(risk)}]" for name, risk in along_the_path.items()}
    return {**meanings, **theorem.letters}


def _shared_letters(theorems: Sequence[Theorem]) -> dict[str, str]:
    return dict(set.intersection(*(set(_letters(each).items()) for each in theorems)))


def _exactly(value: sp.Expr, letters: Mapping[str, str] | None = None) -> Piece:
    """A value as it was typed: a number where a few digits give it exactly, and otherwise a formula."""
    if value.is_Rational and sp.Rational(f"{float(value):.7g}".replace("inf", "0")) == value:
        return Number(int(value) if value.is_Integer else float(value), digits=7)
    return Formula(value, letters or {})


def _rounded(formula: sp.Expr) -> sp.Expr:
    """With four digits for each number, and no point in a small whole one."""
    rounded = sp.N(formula, 4)
    whole = (each for each in rounded.atoms(sp.Float) if abs(each) < 1000 and float(each).is_integer() and float(each))
    return rounded.xreplace({each: sp.Integer(each) for each in whole})
