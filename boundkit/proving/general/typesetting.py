"""The words of a general proof, and the atoms of its squares, as LaTeX."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

import sympy as sp
from sympy.core.symbol import Str

from boundkit.notation import operators as op
from boundkit.notation.printing.latex_printer import BreakingPrinter, LatexPrinter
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
    def _flattened(self) -> LatexPrinter:
        return _Printer(self.letters, flat=True)

    @rule(_Point, _Number)
    def _filled(self, node: sp.Expr) -> str:
        pattern, gaps = node.args[0].name, iter(node.args[1:])
        return re.sub(
            r"\(@\)|@", lambda gap: self.bracket(self(next(gaps))) if gap[0] != "@" else self._flat(next(gaps)), pattern
        )


class _Breaking(_Printer, BreakingPrinter):
    pass


class _Formula(Formula):
    def latex(self, breaking: bool) -> str:
        return (_Breaking if breaking else _Printer)(self.letters)(self.expression)


@dataclass(frozen=True)
class Typesetter:
    setting: Setting

    @property
    def letters(self) -> Mapping[str, str]:
        return {"_1": r"\iota", "_2": r"\kappa", "_3": r"\nu", "coordinate": "c", **self.setting.theorem.letters}

    def formula(self, expression: sp.Basic) -> Formula:
        return _Formula(self._plain(expression), self.letters)

    def at_least_0(self, number: sp.Expr, is_equation: bool = False) -> Formula:
        return self.formula((sp.Eq if is_equation else sp.Ge)(number, 0, evaluate=False))

    def _letter(self, name: str) -> str:
        return LatexPrinter(self.letters).letter(name).replace("@", "")

    def _function(self, name: str) -> str:
        risk, loss = "f_S" if self.setting.is_composite else self._letter("L_S"), self._letter("loss")
        whole = {"sample": risk, "neighbour": f"{{{risk}}}^{{(i)}}", "shared": rf"\bar{{{loss}}}", "regulariser": "r"}
        whole |= {"population": "f" if self.setting.is_composite else self._letter("L"), "test": f"{{{loss}}}_z"}
        single = {"example": "_q", "twin": "'_q", "own": "_i", "replacement": "'_i"}
        return (whole | {"ghost": self._letter("L_ghost")}).get(name) or f"{{{loss}}}{single.get(name, f'_{{{name}}}')}"

    def _part(self, name: str, steps: sp.Expr, mark: str = "", row: str = "q") -> sp.Expr:
        """Its index is that of w(t), but with epochs it is the number of steps."""
        letter = self._letter(name)
        letter = rf"\mathbf{{{letter}}}" if letter == name else letter
        row = f"[{row}]" * (self.setting.program.kinds[name] == "table")
        if self.setting.has_epochs:
            return _Point(Str(rf"{{{letter}}}{mark}\{{@\}}{row}"), steps)
        return _Point(Str(f"{{{letter}}}{mark}_{{@}}{row}"), sp.expand(steps + 1))

    def _plain(self, node: sp.Basic) -> sp.Basic:
        if isinstance(node, op.neighbour) and isinstance(node.args[0], say.part):
            return self._part(node.args[0].args[0].name, node.args[0].args[1], "^{(i)}")
        parts = [self._plain(each) for each in node.args]
        match node:
            case say.part() | say.crossed():
                return self._part(parts[0].name, parts[1], r"^{\times}" * isinstance(node, say.crossed))
            case say.queried():
                return _Point(Str(r"\mathbf{q}_{@,@}"), parts[1] + 1, parts[0] + 1)
            case say.slope():
                return _Point(Str(rf"\nabla {self._function(parts[0].name)}(@)"), parts[1])
            case say.value():
                return _Number(Str(f"{self._function(parts[0].name)}(@)"), parts[1])
            case say.over():
                sums = {say.ALL: r"\tfrac1n \sum\nolimits_{q} (@)", say.SHARED: r"\tfrac1n \sum\nolimits_{q \ne i} (@)"}
                return _Number(Str(sums.get(parts[0], "(@)_{q = i}")), parts[1])
            case say.known():
                return parts[0]
        return (
            node
            if parts == list(node.args)
            else node.func(*parts, **({"evaluate": False} if node.is_Relational else {}))
        )

    def vector(self, vector: Linear, frame: Frame) -> sp.Expr:
        return sp.Add(*(frame.scope.formula(weight) * self._atom(atom, frame) for atom, weight in vector))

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
                return _Point(Str(f"P_{{{place}}}(@)" if atom.kind == "along" else r"P_c^{\perp}(@)"), parts[0])
            case "subgradient":
                return _Point(Str(r"\nabla r(\operatorname{prox}(@))"), parts[0])
        return _Point(Str(r"\sum\nolimits_{@ = @}^{@} (@)"), *parts[1:], parts[0])
