"""Gives names to the parts of a bound that depend on the data, which leaves a formula in numbers alone."""

from __future__ import annotations

from collections import defaultdict

import sympy as sp

from boundkit.notation import operators as op
from boundkit.notation.parameters import Indexed, Parameter
from boundkit.notation.printing import text
from boundkit.notation.structure import START, moves, rebuilt

RISKS = train_risk, ghost_risk, initial_risk, best_risk = tuple(
    Parameter(name, at_least=0) for name in ("train_risk", "ghost_risk", "initial_risk", "best_risk")
)
initial_distance = Parameter("initial_distance", at_least=0)
QUANTITIES = {each.name: each for each in (*RISKS, initial_distance)}

_MINIMISERS = (op.w_S, op.w_star, op.w_ref)
FIXED = {  # the measurements that no run changes
    **dict.fromkeys((op.L(START), op.L_S(START)), initial_risk),
    **dict.fromkeys((op.L(op.w_star), *map(op.L_S, _MINIMISERS)), best_risk),
    **{op.dist(*pair): initial_distance for best in _MINIMISERS for pair in ((START, best), (best, START))},
}
_SAME = {
    **{op.E(op.L_S(START)): op.L(START), op.E(op.L_S(op.w_star)): op.L(op.w_star)},
    **{op.dist(best, START): op.dist(START, best) for best in _MINIMISERS},
}
_ALONG_THE_PATH = {op.L_S: train_risk, op.L_ghost: ghost_risk}

Ranges = tuple[sp.Tuple, ...]  # of the sums and products around a node, innermost first


class Quantities:
    """Names the measurements of some formulas. One that varies in a sum is indexed by its term's position.

    A name that would stand for two different measurements is not used: each then has its own text as its name.
    """

    def __init__(self, formulas: sp.Tuple) -> None:
        self._meanings: dict[str, set[sp.Basic]] = defaultdict(set)
        self.fixed: dict[str, sp.Expr] = {}  # what each name stands for, if no run changes it
        self.nonnegative: set[str] = set()  # the names of lengths and variances
        self.written: dict[str, sp.Expr] = {}  # what each name stands for, as the bound writes it
        for _ in range(2):  # the first pass finds the names that are ambiguous
            self.fixed.clear()
            for formula in formulas:
                self(formula)

    def __call__(self, node: sp.Basic, ranges: Ranges = ()) -> sp.Basic:
        """The formula with a symbol for each measurement."""
        if isinstance(node, sp.Sum | sp.Product):
            return node.func(self(node.function, (*node.limits, *ranges)), *node.limits)
        if isinstance(node, op.E | op.E_A):
            return self._expected(node.func, op.unnamed(node.args[0]), ranges)
        if isinstance(node, op.Measurement | op.Statistic | op.least) and node.has(op.Measurement, op.Statistic):
            return self._symbol(node, node, ranges)
        return rebuilt(node, lambda argument: self(argument, ranges)) if node.has(op.Measurement) else node

    def _expected(self, mean: type[op.Statistic], inside: sp.Expr, ranges: Ranges) -> sp.Expr:
        if (parts := inside.atoms(op.Measurement)) <= FIXED.keys():
            return inside.xreplace({each: self._symbol(each, mean(each), ()) for each in parts})
        if mean is op.E_A and _of_the_sample(inside):
            return self(inside, ranges)
        if inside.is_Add:
            return sp.Add(*(self._expected(mean, term, ranges) for term in inside.args))
        if isinstance(inside, sp.Sum):
            return self(sp.Sum(mean(inside.function), *inside.limits), ranges)
        factor = sp.Mul(*(each for each in sp.Mul.make_args(inside) if not each.has(op.Measurement)))
        if factor != 1:
            measured = sp.Mul(*(each for each in inside.args if each.has(op.Measurement)))
            return factor * self._expected(mean, measured, ranges)
        return self._symbol(inside, mean(inside), ranges)

    def _symbol(self, measurement: sp.Expr, written: sp.Expr, ranges: Ranges) -> sp.Expr:
        meaning = _SAME.get(written, measurement).xreplace({op.w_ref: op.w_S})
        meaning = _SAME.get(meaning, meaning)
        position, count = sp.S.One, sp.S.One  # of the terms in the ranges so far
        varying = [limit for limit in ranges if limit[0] in measurement.free_symbols]
        for depth, (index, low, high) in enumerate(varying):
            position += sp.Sum(count, (index, low, index - 1)) if count.has(index) else (index - low) * count
            count = sp.Sum(count, (index, low, high)) if count.has(index) else (high - low + 1) * count
            meaning = meaning.subs(index, low + sp.Symbol(f"#{depth}"))
        short = _ALONG_THE_PATH.get(type(measurement)) if moves(measurement) else FIXED.get(measurement)
        own = text(meaning if measurement in FIXED else written)
        starts = ", ".join(f"{index} from {text(low)}" for index, low, _ in varying)
        names = [*([short.name] if short else []), own, f"{own} for {starts}" if starts else text(written)]
        for name in names:
            self._meanings[name].add(meaning)
        name = next((name for name in names if len(self._meanings[name]) == 1), names[-1])
        if measurement in FIXED or (written == measurement and _of_the_sample(measurement)):
            self.fixed[name] = meaning
        self.written[name] = measurement if measurement in FIXED else written
        if isinstance(measurement, (*op.LENGTHS, op.max_norm, op.noise)):
            self.nonnegative.add(name)
        symbol = QUANTITIES.get(name) or sp.Symbol(name, real=True)
        return Indexed(symbol, position) if varying else symbol


def _of_the_sample(node: sp.Expr) -> bool:
    """Whether it is L_inf, or a noise or a mean that the sample alone decides."""
    known = node.free_symbols <= {op.w_S, op.w_star} and not moves(node) and not node.has(op.neighbour, op.L_ghost)
    return known and isinstance(node, op.noise | op.infimum | op.mean)
