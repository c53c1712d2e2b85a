"""Formulas as a person would type them in LaTeX.

Brackets have fixed sizes and fractions are short, so that TeX can break any formula without hints in it.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Mapping, Sequence

import sympy as sp

from boundkit.notation import operators as op
from boundkit.notation.parameters import Indexed, i, n
from boundkit.notation.printing.escape import GREEK, latex_text
from boundkit.notation.printing.order import (
    OPEN_ENDED,
    Printer,
    decimal,
    is_measured,
    is_negative,
    is_word,
    quotient,
    size,
    terms,
    was_multiplied_out,
)
from boundkit.notation.walker import rule

_LETTERS = {
    **{"alpha_coord": r"\widetilde{\alpha}", "mu_coord": r"\widetilde{\mu}", "G_coord": r"\widetilde{G}"},
    **{point: rf"\mathbf{{{point}}}" for point in "wxuv"},
    **{"w_S": r"\mathbf{w}_S", "w_star": r"\mathbf{w}^*", "w_ref": r"\mathbf{w}"},
    **{"L_ghost": "L_{S'}", "loss": r"\ell", "worst": r"\sup_{A,z}"},
    **{"L_inf": r"L_S^{\inf}", "noise": r"\sigma_S^2"},
    **{"E": r"\mathbb{E}", "E_A": r"\mathbb{E}_A", "P": r"\mathbb{P}", "P_A": r"\mathbb{P}_A"},
}
_RELATIONS = {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne", "<": "<", ">": ">"}
_BRACKETS = {"bigg": r"\\(sum|prod|bigg)", "Big": r"\\(frac|Big)"}  # each size, and what needs it
_SHORT = 14  # the largest `size` of a bracket that goes above a fraction's line
_WIDE = 30  # the largest `size` of a piece that cannot break
_DIGITS = 40  # of a number that fits a line


class LatexPrinter(Printer):
    """With `flat`, fractions print with a slash, as they do in an index or in another fraction."""

    def __init__(self, letters: Mapping[str, str] | None = None, flat: bool = False) -> None:
        super().__init__(letters)
        self.flat = flat

    def letter(self, name: str) -> str:
        """The LaTeX for a name: `eta`, `G1` and `beta_max` become η, G₁ and β with the subscript max."""
        if name in self.letters or name in _LETTERS:
            return self.letters.get(name) or _LETTERS[name]
        parts = re.fullmatch(r"([^\W\d_]+)(?:_(.+)|(\d+))", name)
        return script(_word(parts[1]), "_", _word(parts[2] or parts[3])) if parts else _word(name)

    def bracket(self, inside: str, left: str = "(", right: str = ")") -> str:
        """The brackets are enlarged only around a fraction or a sum."""
        big = next((big for big, tall in _BRACKETS.items() if re.search(tall, inside)), None)
        if big and not self.flat:
            return f"\\{big}l{left} {inside} \\{big}r{right}"
        return f"{left} {inside} {right}" if left[-1].isalpha() else f"{left}{inside}{right}"

    def _flat(self, node: sp.Basic) -> str:
        return self._flattened()(node)

    def _flattened(self) -> LatexPrinter:
        return type(self)(self.letters, flat=True)

    # Numbers and letters

    @rule(sp.Basic)
    def _by_sympy(self, node: sp.Basic) -> str:
        return sp.latex(node)

    @rule(sp.Rational)
    def _number(self, node: sp.Rational) -> str:
        if node.q == 1:
            return r"\allowbreak ".join(textwrap.wrap(str(node), _DIGITS // 2)) if size(node) > _DIGITS else str(node)
        return decimal(node) or self._quotient(node)

    @rule(sp.Tuple)
    def _tuple(self, node: sp.Tuple) -> str:
        return self.bracket(self._listed(node.args))

    @rule(sp.Symbol)
    def _name(self, node: sp.Symbol) -> str:
        return self.letter(node.name)

    @rule(op.Named)
    def _label(self, node: sp.Expr) -> str:
        return self(node.args[0])

    @rule(Indexed)
    def _member(self, node: sp.Expr) -> str:
        return script(self(node.args[0]), "_", self._flat(node.args[1]))

    # Arithmetic

    @rule(sp.Rel)
    def _relation(self, node: sp.Rel) -> str:
        return f"{self(node.lhs)} {_RELATIONS[node.rel_op]} {self(node.rhs)}"

    @rule(sp.And, sp.Or)
    def _connective(self, node: sp.Basic) -> str:
        word = rf" \text{{ {type(node).__name__.lower()} }} "
        return word.join(self(each) if each.is_Relational else self.bracket(self(each)) for each in node.args)

    @rule(sp.Add)
    def _sum(self, node: sp.Add) -> str:
        if was_multiplied_out(node):
            return self._quotient(node)
        (minus, first), *rest = [
            (minus, self._factor(term) if term.is_Add else self(term)) for minus, term in terms(node)
        ]
        return "-" * minus + first + "".join(f" {'-' if minus else '+'} {term}" for minus, term in rest)

    @rule(sp.Mul)
    def _quotient(self, node: sp.Expr) -> str:
        negative, above, below = quotient(node)
        return "-" * negative + (self._fraction(above, below) if below else self._product(above))

    def _fraction(self, above: list[sp.Expr], below: list[sp.Expr]) -> str:
        if self.flat or sum(map(size, below)) > _WIDE:
            bottom = self._product(below)
            alone = len(below) == 1 and not isinstance(below[0], OPEN_ENDED)
            return self._product(above, last=False) + "/" + (bottom if alone else self.bracket(bottom))
        top = [factor for factor in above if not (is_measured(factor) or is_word(factor)) and size(factor) <= _SHORT]
        if sum(map(size, above)) <= _SHORT and not any(isinstance(factor, OPEN_ENDED) for factor in above):
            top = top if top and any(each.has(op.Vector, op.Point) or is_word(each) for each in above) else above
        while sum(map(size, top)) > _WIDE:
            top.pop()
        flat = self._flattened()
        upper, lower = (flat(part[0]) if len(part) == 1 else flat._product(part) for part in (top, below))
        beside = [factor for factor in above if factor not in top]
        return rf"\frac{{{upper}}}{{{lower}}}" + (f" {self._product(beside)}" if beside else "")

    def _product(self, factors: Sequence[sp.Expr], last: bool = True) -> str:
        """A sum takes in all that follows it, so it is bracketed unless it comes last. A line may end at a dot."""
        result, run = "", 0
        for place, factor in enumerate(factors, 1):
            open_ended = isinstance(factor, OPEN_ENDED) and not (last and place == len(factors))
            printed = self.bracket(self(factor)) if open_ended else self._factor(factor)
            runs_together = printed[0].isdigit() or is_word(factor) or is_word(factors[place - 2])
            dotted = runs_together or (run > _WIDE and not isinstance(factor, OPEN_ENDED))
            result += (r" \cdot " if dotted else " ") * bool(result) + printed
            run = 0 if factor.has(sp.Add) else size(factor) + run * (not dotted)
        return result or "1"

    def _factor(self, node: sp.Expr) -> str:
        return self._bracketed(node) if node.is_Add or node.is_Mul else self(node)

    def _bracketed(self, node: sp.Expr) -> str:
        flatten = not self.flat and size(node) <= _SHORT and not is_measured(node)
        return self.bracket(self._flat(node) if flatten else self(node))

    @rule(sp.Pow)
    def _power(self, node: sp.Pow) -> str:
        base, exponent = node.args
        if is_negative(exponent):
            return self._quotient(node)
        if exponent == sp.S.Half and size(base) <= _WIDE:
            return rf"\sqrt{{{self._flat(base) if size(base) <= _SHORT else self(base)}}}"
        if size(exponent) > _WIDE:
            return rf"{self._bracketed(base)} \mathbin{{\hat{{}}}} {self._bracketed(exponent)}"
        power = str(exponent) if exponent.is_Rational else self._flat(exponent)
        if isinstance(base, op.dist | op.norm | op.max_norm | op.grad_norm | op.inner | sp.Abs):
            return self(base) + raised(power)
        if isinstance(base, sp.log):
            return rf"\log{raised(power)}{self._bracketed(base.args[0])}"
        plain = isinstance(base, sp.Symbol | sp.NumberSymbol | op.Named | Indexed | op.number) or (
            base.is_Integer and base > 0
        )
        return script(self(base), "^", power) if plain else self._bracketed(base) + raised(power)

    # Functions

    @rule(sp.Function)
    def _call(self, node: sp.Expr) -> str:
        return rf"\operatorname{{{latex_text(type(node).__name__)}}}{self.bracket(self._listed(node.args))}"

    @rule(sp.log)
    def _log(self, node: sp.Expr) -> str:
        return rf"\{type(node).__name__}{self._bracketed(node.args[0])}"

    @rule(sp.exp)
    def _exp(self, node: sp.Expr) -> str:
        return "e" + raised(self._flat(node.args[0])) if size(node) <= 4 else self._log(node)

    @rule(sp.Min, sp.Max)
    def _extreme(self, node: sp.Expr) -> str:
        return "\\" + type(node).__name__.lower() + self.bracket(self._listed(node.args), r"\{", r"\}")

    @rule(sp.Abs, sp.floor, sp.ceiling)
    def _fenced(self, node: sp.Expr) -> str:
        name = {sp.Abs: "vert", sp.floor: "floor", sp.ceiling: "ceil"}[node.func]
        return self.bracket(self(node.args[0]), rf"\l{name}", rf"\r{name}")

    @rule(sp.Piecewise)
    def _cases(self, node: sp.Piecewise) -> str:
        wide = max(map(size, node.args)) > _WIDE
        show = self if wide else self._flat
        cases = [
            (show(value), r"\text{otherwise}" if condition is sp.true else rf"\text{{if }} {show(condition)}")
            for value, condition in node.args
        ]
        if wide:
            return self.bracket("; ".join(f"{value} " + when.replace("{", "{ ", 1) for value, when in cases))
        return r"\begin{cases} " + r" \\ ".join(f"{value} & {when}" for value, when in cases) + r" \end{cases}"

    def _listed(self, nodes: Sequence[sp.Basic]) -> str:
        return ", ".join(map(self, nodes))

    @rule(sp.Sum, sp.Product)
    def _ranged(self, node: sp.Expr) -> str:
        sign = r"\prod" if isinstance(node, sp.Product) else r"\sum"
        ranges = (map(self._flat, limit) for limit in reversed(node.limits))
        signs = "".join(f"{sign}{lowered(f'{index}={low}')}{raised(high)} " for index, low, high in ranges)
        return signs + self._body(node.function)

    def _body(self, body: sp.Expr) -> str:
        return self._bracketed(body) if body.is_Add or self(body).startswith("-") else self(body)

    @rule(op.least)
    def _least(self, node: op.least) -> str:
        ranges = ([*map(self._flat, limit)] for limit in reversed(node.limits))
        signs = (r"\min" + lowered(rf"{low} \le {index} \le {high}") for index, low, high in ranges)
        return " ".join([*signs, self._body(node.function)])

    @rule(op.mean)
    def _mean(self, node: op.mean) -> str:
        return self._average(op.average(node.args[0], (i, 1, n)))

    @rule(op.average)
    def _average(self, node: op.average) -> str:
        _, above, below = quotient(1 / sp.Mul(*(high - low + 1 for _, low, high in node.limits)))
        weight = self._fraction(above, below) if below else ""
        return f"{self.bracket(weight) if self.flat and weight else weight} {self._ranged(node)}".lstrip()

    # The notation

    @rule(op.Statistic)
    def _statistic(self, node: sp.Expr) -> str:
        return self.letter(type(node).__name__) + self.bracket(self(node.args[0]), "[", "]")

    @rule(op.L, op.L_S, op.L_ghost, op.loss, op.noise)
    def _risk(self, node: sp.Expr) -> str:
        test_point = "; z" if isinstance(node, op.loss) else ""
        return self.letter(type(node).__name__) + self.bracket(self._listed(node.args) + test_point)

    @rule(op.infimum)
    def _infimum(self, node: op.infimum) -> str:
        return self.letter("L_inf")

    @rule(op.example_loss, op.example_grad)
    def _of_example(self, node: sp.Expr) -> str:
        loss = script(self.letter("loss"), "_", self.letter("i")) + self.bracket(self(node.args[0]))
        return r"\nabla " * isinstance(node, op.example_grad) + loss

    @rule(op.entry)
    def _entry(self, node: op.entry) -> str:
        return f"{self(node.args[0])}[{self.letter('i')}]"

    @rule(op.number)
    def _state_number(self, node: op.number) -> str:
        return script(self.letter(node.args[0].part), "_", self._flat(*node.args[0].args))

    @rule(op.dist)
    def _dist(self, node: sp.Expr) -> str:
        first, second = node.args
        return self._length(f"{self(first)} - {self._bracketed(second) if _is_signed(second) else self(second)}")

    @rule(op.norm, op.max_norm)
    def _norm(self, node: sp.Expr) -> str:
        return self._length(self(node.args[0])) + r"_\infty" * isinstance(node, op.max_norm)

    @rule(op.grad_norm)
    def _grad_norm(self, node: sp.Expr) -> str:
        return self._length(self._grad(node))

    def _length(self, vector: str) -> str:
        return self.bracket(vector, r"\|", r"\|")

    @rule(op.inner)
    def _inner(self, node: sp.Expr) -> str:
        return self.bracket(self._listed(node.args), r"\langle", r"\rangle")

    @rule(op.grad)
    def _grad(self, node: sp.Expr, coordinate: str = "") -> str:
        return rf"\nabla{coordinate} {self.letter('L_S')}{self.bracket(self(node.args[0]))}"

    @rule(op.along)
    def _along(self, node: sp.Expr) -> str:
        vector, index = node.args[0], lowered(self._flat(node.args[1]))
        entry = (
            self._grad(vector, index) if isinstance(vector, op.grad) else self.bracket(self(vector), "[", "]") + index
        )
        return rf"{entry} \mathbf{{e}}{index}"

    @rule(op.Iterate)
    def _iterate(self, node: sp.Expr, *marks: str) -> str:
        name = node.part if isinstance(node, op.Part) else type(node).__name__
        letter = rf"\mathbf{{{name}}}" if self.letter(name) == name and name not in self.letters else self.letter(name)
        *above, below = map(self._flat, node.args)
        point = script(letter, "_", below)
        if size(node) > _WIDE:  # a subscript cannot break
            above, point = [], letter + self.bracket(self._listed(node.args))
        return script(point, "^", ",".join([*above, *marks])) if above or marks else point

    @rule(op.neighbour)
    def _neighbour(self, node: sp.Expr) -> str:
        point, mark = node.args[0], f"({self._flat(node.args[1]) if len(node.args) > 1 else self.letter('i')})"
        if isinstance(point, op.Iterate):
            return self._iterate(point, mark)
        return script(self(point), "^", mark) if point.is_Symbol else self._bracketed(point) + raised(mark)


def _word(name: str) -> str:
    name = GREEK.get(name, name)
    if name in GREEK.values():
        return f"\\{name}"
    if name.isascii() and name.isalnum():
        return name if len(name) == 1 or name.isdigit() else rf"\mathrm{{{name}}}"
    return rf"\text{{{latex_text(name)}}}"


def script(letter: str, mark: str, index: str) -> str:
    """A subscript or a superscript on a letter that may have one already."""
    last = re.search(r"(?:[_^](?:\{(?:[^{}]|\{[^{}]*\})*\}|\\[A-Za-z]+(?:\{[^{}]*\})?|.)|')+\s*$", letter)
    doubled = last and (mark in last[0] or (mark == "^" and "'" in last[0]))  # a prime is a superscript
    return (f"{{{letter}}}" if doubled else letter) + mark + _argument(index)


def raised(index: str) -> str:
    return "^" + _argument(index)


def lowered(index: str) -> str:
    return "_" + _argument(index)


def _argument(index: str) -> str:
    """Without spaces around its signs, and in braces unless it is one letter."""
    alone = len(index) == 1 or (index[0] == "\\" and index[1:] in GREEK.values())
    return index if alone else "{" + re.sub(r" ([-+]) ", r"\1", index) + "}"


def _is_signed(node: sp.Expr) -> bool:
    return bool(node.is_Add or node.could_extract_minus_sign())
