"""A proof at one size, written out for a reader."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import sympy as sp
from flint import fmpq

from boundkit.arithmetic.exact import Number, as_sympy, precision
from boundkit.notation import operators as op
from boundkit.notation.printing.blocks import Block, Display, Grid, Items, Paragraph
from boundkit.notation.printing.order import size
from boundkit.notation.printing.prose import Formula, Line, listed
from boundkit.notation.structure import is_strict
from boundkit.statements.theorem import Theorem
from boundkit.trusted.certificate import Certificate
from boundkit.trusted.sized.check import Multiplier, read_body, steps_of, weigh
from boundkit.trusted.sized.forms import LENGTHS, ONE, Axis, Form, Vector, as_form, total
from boundkit.trusted.sized.model import Model
from boundkit.trusted.sized.question import pose
from boundkit.trusted.sized.semidefinite import matrices
from boundkit.trusted.sized.setting import BITS
from boundkit.trusted.values import read_at

_MOST_VECTORS, _MOST_FACTS = 16, 60  # of an argument that is written in full
_MOST_SIZE = 150  # of the squares that are printed
_DIGITS = 8  # of a fraction that is printed exactly
_LETTERS = {"point": "p", "gradient": "g", "value": "f", "root": "r", "least": "s"}


def argument(theorem: Theorem, certificate: Certificate) -> list[Block]:
    at = read_at(theorem, certificate.at)
    with precision(BITS):
        question = pose(theorem, at)
        steps = steps_of(question, read_body(certificate.body), is_strict(theorem.claim))
        writer = _Writer(question.model)
        if writer.size > _MOST_VECTORS or sum(len(each) for _, each in steps) > _MOST_FACTS:
            body: list[Block] = [Paragraph(writer.outline([each for _, multipliers in steps for each in multipliers]))]
        else:
            body = [*writer.unknowns(), *(block for step in steps for block in writer.argument(*step))]
    remarks = {
        "Neither side is negative, so their squares are compared.": question.power == 2,
        "The examples are independent draws from the population. Each line holds in expectation over them, and the "
        "claim is averaged over the parts that they can play.": question.model.population is None,
        "It is shown with a smaller multiple of the bound, and then that the bound is not negative.": len(steps) > 1,
        "Long numbers are rounded here to four digits. The checker has them exactly.": writer.has_rounded,
    }
    return [Paragraph(" ".join(filter(remarks.get, remarks))), *body] if any(remarks.values()) else body


class _Writer:
    def __init__(self, model: Model) -> None:
        self._model, counts = model, Counter[str]()
        self._names: dict[int, str] = {}
        self.has_rounded = False
        for (_, number), (role, _) in model.axes.items():
            if number and number not in self._names:
                counts[role] += 1
                self._names[number] = f"{_LETTERS[role]}_{counts[role]}"
        self.size = counts["point"] + counts["gradient"]
        self._functions = {f"Loss {at + 1}": each for at, each in sorted(model.losses.items())}
        self._functions |= {"The regulariser": model.regulariser} if model.regulariser else {}
        # A value other than a function's first is stored as its difference from that.
        self._levels: dict[Axis, Axis] = {}
        for function in self._functions.values():
            (level,) = function.level.values.parts
            self._levels |= {
                axis: level for each in function.values.values() for axis in each.values.parts if axis != level
            }

    def outline(self, multipliers: list[Multiplier]) -> Line:
        kinds = Counter(each.fact.partition(": ")[2].partition(" at ")[0] or each.fact for each in multipliers)
        return (
            f"With every draw written out, both sides are linear in function values and in the inner products of "
            f"{self.size} vectors. The certificate gives multipliers to {len(multipliers)} inequalities "
            f"({', '.join(f'{kind}: {count}' for kind, count in kinds.items())}). The bound, less the left side and "
            "these multiples, holds no function value and is a sum of squares. That is too long to print."
        )

    def unknowns(self) -> Iterator[Block]:
        model = self._model
        points = [("The start", model.start), *((name, x) for (name, _), x in model.free_points.items())]
        points += [("A minimiser", each.x) for each in model.optima.values()]
        yield Paragraph([piece for name, x in points for piece in (f"{name} is ", Formula(self._vector(x)), ". ")])
        for name, function in self._functions.items():
            rows: list[list[Line]] = [
                [f"({at})", [Formula(self._vector(x))], [Formula(self._form(f))], [Formula(self._vector(g))]]
                for at, (x, g, f) in enumerate(function.entries)
            ]
            yield Paragraph(f"{name} has these values and gradients.")
            yield Grid(["Row", "point", "value", "gradient"], rows)
        for root, _, radicand in model.roots:
            yield Paragraph(
                ["Let ", Formula(self._vector(root)), " be the root of ", Formula(self._form(radicand)), "."]
            )
        for least, terms in model.minima:
            each_term = ([Formula(self._form(as_form(each)))] for each in terms)
            yield Paragraph(["Let ", Formula(self._form(least)), " be the least of ", *listed(each_term, " and "), "."])

    def argument(self, goal: Form, multipliers: list[Multiplier]) -> Iterator[Block]:
        yield Paragraph("To be shown:")
        yield Display(Formula(sp.Ge(self._form(goal), 0, evaluate=False), displayed=True))
        weighted = weigh(self._model, goal, multipliers)
        uses: list[Line] = []
        for (name, pair, _), (fact, weight) in zip(multipliers, weighted, strict=True):
            relation = (sp.Eq if fact.equality else sp.Ge)(self._form(fact.form), 0, evaluate=False)
            where = f" between ({pair[0]}) and ({pair[1]})" if pair else ""
            uses.append([Formula(self._number(weight)), " times ", Formula(relation), f" ({name}{where})"])
        yield from (Paragraph("Subtract"), Items(uses)) if uses else ()
        squares = [*self._squares(as_form(total([goal, *(fact.form * -weight for fact, weight in weighted)])))]
        if not squares:
            yield Paragraph("What remains is 0.")
        elif sum(map(size, squares)) <= _MOST_SIZE:
            yield from (Paragraph("What remains is not negative:"), Display(Formula(sp.Add(*squares), displayed=True)))
        else:
            yield Paragraph(f"What remains is a sum of {len(squares)} squares, each with a positive weight.")

    def _squares(self, form: Form) -> Iterator[sp.Expr]:
        """By completing one square after another."""
        for listed_axes, rows in matrices(form):
            axes, matrix = listed_axes[::-1], [row[::-1] for row in rows[::-1]]
            for at in range(len(axes)):
                if (pivot := matrix[at][at]) > 0:
                    row = [each / pivot for each in matrix[at]]
                    matrix = [[a - line[at] * b for a, b in zip(line, row, strict=True)] for line in matrix]
                    vector = Vector({axis: c for axis, c in [*zip(axes, row, strict=True)][at:] if c != 0})
                    yield self._form(Form(products=((pivot, vector, vector),)))

    def _vector(self, vector: Vector) -> sp.Expr:
        terms, blocks = [], range(self._model.coordinates)
        for (block, number), c in vector.parts.items():
            if block == LENGTHS:
                terms.append(self._number(c) * (sp.Symbol(self._names[number]) if number else 1))
            elif all(vector.parts.get((each, number)) == c for each in blocks):
                terms += [self._number(c) * op.Point(self._names[number])] * (block == 0)
            else:
                terms.append(self._number(c) * op.along(op.Point(self._names[number]), block + 1))
        return sp.Add(*terms)

    def _form(self, form: Form) -> sp.Expr:
        def value(axis: Axis) -> sp.Expr:
            return sp.Symbol(self._names[axis[1]]) - (value(self._levels[axis]) if axis in self._levels else 0)

        def product(u: Vector, v: Vector) -> sp.Expr:
            a, b = self._vector(u), self._vector(v)
            if v is ONE or next(iter(u.parts))[0] == LENGTHS:
                return a * b
            return op.norm(-a if a.could_extract_minus_sign() else a) ** 2 if a == b else op.inner(a, b)

        values = (self._number(c) * value(axis) for axis, c in form.values.parts.items())
        return sp.Add(*values, *(self._number(c) * product(u, v) for c, u, v in form.products))

    def _number(self, value: Number) -> sp.Expr:
        if isinstance(value, fmpq) and len(f"{abs(value.p)}{value.q}") <= _DIGITS:
            return as_sympy(value)
        self.has_rounded = True
        return sp.Float(float(value), 4)
