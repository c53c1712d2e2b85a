"""The words of a general proof, and the atoms of its squares, as LaTeX."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

import sympy as sp
from sympy.core.symbol import Str

from boundkit.notation import operators as op
from boundkit.notation.parameters import n
from boundkit.notation.printing.latex_printer import LatexPrinter, lowered, raised, script
from boundkit.notation.printing.order import is_negative
from boundkit.notation.printing.prose import Formula
from boundkit.notation.walker import rule
from boundkit.trusted.general import language as say
from boundkit.trusted.general.frame import Frame
from boundkit.trusted.general.ratios import Ratio
from boundkit.trusted.general.setting import Setting
from boundkit.trusted.general.terms import MEAN, Atom, Draw, Linear


class _Point(op.Vector):
    """A pattern in LaTeX, and the formulas that fill its gaps `@`."""

    nargs = (1, 2, 3, 4, 5)


class _Number(op.Measurement):
    nargs = (1, 2, 3)


class _Printer(LatexPrinter):
    @rule(_Point, _Number)
    def _filled(self, node: sp.Expr) -> str:
        pattern, gaps = node.args[0].name, iter(node.args[1:])

        def filled(gap: re.Match[str]) -> str:
            if gap[0] == "(@)":
                inside = next(gaps)
                return self(inside) if isinstance(inside, sp.Tuple) else self.bracket(self(inside))
            return {"_@": lowered, "^@": raised}.get(gap[0], str)(self._flat(next(gaps)))

        return re.sub(r"\(@\)|[_^]?@", filled, pattern)


class _Formula(Formula):
    def latex(self) -> str:
        return _Printer(self.letters)(self.expression)


@dataclass(frozen=True)
class Typesetter:
    setting: Setting

    @property
    def letters(self) -> Mapping[str, str]:
        return {"_1": r"\iota", "_2": r"\kappa", "_3": r"\nu", "coordinate": "c", **self.setting.theorem.letters}

    @property
    def position(self) -> str:
        """The letter that ranges over the sample, which the theorem must not use."""
        return next((each for each in "qhea" if each not in {*self.setting.parameters, *self.letters.values()}), "q")

    def formula(self, expression: sp.Basic) -> Formula:
        return _Formula(self._plain(expression), self.letters)

    def fact(self, number: sp.Expr, is_equation: bool) -> Formula:
        """That the number is at least 0, or is 0, with the terms that it subtracts on the left."""
        terms = _terms(self._plain(number))
        small = sp.Add(*(-term for term in terms if is_negative(term)))
        large = sp.Add(*(term for term in terms if not is_negative(term)))
        return _Formula((sp.Eq if is_equation else sp.Le)(small, large, evaluate=False), self.letters)

    def named(self, name: str, *indices: sp.Expr) -> sp.Expr:
        """A letter that stands for a function of these indices."""
        return _Number(Str(f"{self._letter(name)}(@)"), sp.Tuple(*indices)) if indices else sp.Symbol(name)

    def _letter(self, name: str) -> str:
        return LatexPrinter(self.letters).letter(name).replace("@", "")

    def _function(self, name: str, row: str = "") -> str:
        risk, loss = "f_S" if self.setting.is_composite else self._letter("L_S"), self._letter("loss")
        whole = {
            "sample": risk,
            "neighbour": script(risk, "^", "(i)"),
            "shared": rf"\bar{{{loss}}}",
            "regulariser": "r",
            "population": "f" if self.setting.is_composite else self._letter("L"),
            "ghost": self._letter("L_ghost"),
        }
        index = {"example": row, "twin": row, "own": "i", "replacement": "i", "test": "z"}.get(name, name)
        return whole.get(name) or script(loss, "_", index) + "'" * (name in ("twin", "replacement"))

    def _part(self, name: str, steps: sp.Expr, mark: str, row: str) -> sp.Expr:
        """Its index is that of w(t), but with epochs it is the number of steps."""
        letter = self._letter(name)
        letter = rf"\mathbf{{{letter}}}" if letter == name else letter
        letter = f"{{{letter}}}" if re.search("[_^']", letter) else letter
        row = f"[{row}]" * (self.setting.program.kinds[name] == "table")
        if self.setting.has_epochs:
            return _Point(Str(rf"{letter}{mark}\{{@\}}{row}"), steps)
        return _Point(Str(f"{letter}_@{mark}{row}"), sp.expand(steps + 1))

    def _plain(self, node: sp.Basic, row: str = "") -> sp.Basic:
        """The formula in words that print. `row` is the position that a single example's loss is about."""
        row = row or self.position
        if isinstance(node, op.neighbour) and isinstance(node.args[0], say.part):
            return self._part(node.args[0].args[0].name, node.args[0].args[1], "^{(i)}", row)
        if isinstance(node, say.over):
            positions = {say.ALL: f"_{self.position}", say.SHARED: rf"_{{{self.position} \ne i}}"}.get(node.args[0])
            inside = self._plain(node.args[1], self.position if positions else "i")
            return _Number(Str(rf"\sum{positions} (@)"), inside) / n if positions else inside
        parts = [self._plain(each, row) for each in node.args]
        match node:
            case say.part() | say.crossed():
                return self._part(parts[0].name, parts[1], r"^\times" * isinstance(node, say.crossed), row)
            case say.queried():
                return _Point(Str(r"\mathbf{q}_{@,@}"), parts[1] + 1, parts[0] + 1)
            case say.slope():
                return _Point(Str(rf"\nabla {self._function(parts[0].name, row)}(@)"), parts[1])
            case say.value():
                return _Number(Str(f"{self._function(parts[0].name, row)}(@)"), parts[1])
            case say.known():
                return parts[0]
            case op.dist() if {*sp.Add.make_args(parts[0])} & {*sp.Add.make_args(parts[1])}:
                return op.norm(_leading_plus(parts[0] - parts[1]))
            case op.norm():
                return op.norm(_leading_plus(parts[0]))
        if parts == list(node.args):
            return node
        return node.func(*parts, evaluate=False) if node.is_Relational else node.func(*parts)

    def vector(self, vector: Linear, frame: Frame) -> sp.Expr:
        terms = ((frame.scope.formula(weight), self._atom(atom, frame)) for atom, weight in vector)
        return sp.Add(*(c * atom if _leading_plus(c) == c else -(-c * atom) for c, atom in terms))

    def _atom(self, atom: Atom, frame: Frame) -> sp.Expr:
        def shown(part: Atom | Linear | Ratio | str) -> sp.Basic:
            if isinstance(part, Ratio | str):
                return frame.scope.formula(part) if isinstance(part, Ratio) else Str(part)
            return self._atom(part, frame) if isinstance(part, Atom) else self.vector(part, frame)

        parts, place = [*map(shown, atom.parts)], atom.place
        if isinstance(place, Draw):
            place = {"example": "I", "batch": "B", "coordinate": "c"}[place.kind] + "'" * (place.number % 3)
        match atom.kind:
            case "point":
                point = op.w(1) if parts[0].name == "w_1" else op.Point(parts[0].name.rstrip("′"))
                return op.neighbour(point) if parts[0].name.endswith("′") else point
            case "state":
                row = {MEAN: r"\text{mean}", "own": "i"}.get(place, place)
                return self._part(parts[0].name, parts[1], "^{(i)}" * bool(parts[2].name), row)
            case "gradient":
                name = place if place != MEAN else "shared" if frame.world.run.losses.coupled else "sample"
                return _Point(Str(rf"\nabla {self._function(name)}(@)"), parts[0])
            case "centred":
                (mean,) = (each for each in atom.parts if isinstance(each, Atom))
                return self._atom(mean.at(atom.place), frame) - parts[0]
            case "along" | "across":
                return _Point(Str(f"P{lowered(place)}(@)" if atom.kind == "along" else r"P_c^\perp(@)"), parts[0])
            case "subgradient":
                return _Point(Str(r"\nabla r(\operatorname{prox}(@))"), parts[0])
        return _Point(Str(r"\sum_{@=@}^@ (@)"), *parts[1:], parts[0])


def _leading_plus(vector: sp.Expr) -> sp.Expr:
    return -vector if all(map(is_negative, sp.Add.make_args(vector))) else vector


def _terms(total: sp.Expr) -> list[sp.Expr]:
    """With the brackets after a minus sign opened."""
    sign, rest = total.as_coeff_Mul()
    return [sign * term for each in rest.args for term in _terms(each)] if rest.is_Add and abs(sign) == 1 else [total]
