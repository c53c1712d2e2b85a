"""What can be told of an expression from its form alone."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from itertools import count

import sympy as sp

from boundkit.notation import operators as op
from boundkit.notation.parameters import Indexed, Parameter

START = op.w(1)
ON_SAMPLE = (op.L_S, op.L_ghost, op.grad, op.grad_norm, op.w_S, op.w_ref, op.neighbour, op.noise, op.infimum, op.mean)


@lru_cache(maxsize=4096)
def moves(node: sp.Basic) -> bool:
    """Whether the expression looks at the run."""
    return bool(node.atoms(op.Iterate) - {START})


def on_sample(node: sp.Basic) -> bool:
    return moves(node) or node.has(*ON_SAMPLE)


def outermost(node: sp.Basic, kind: type) -> Iterator[sp.Basic]:
    """The parts of this class that lie in no other."""
    yield from [node] if isinstance(node, kind) else (part for each in node.args for part in outermost(each, kind))


def per_example(node: sp.Basic) -> bool:
    """Whether its value depends on the example of a `mean` around it."""
    return isinstance(node, op.PER_EXAMPLE) or (not isinstance(node, op.mean) and any(map(per_example, node.args)))


@lru_cache(maxsize=256)
def hoisted(node: op.mean) -> tuple[sp.Expr, dict[str, sp.Expr]]:
    """The mean's body with a symbol for each part that is the same for all examples, and those parts by name."""
    symbols: dict[sp.Expr, sp.Symbol] = {}

    def named(part: sp.Basic) -> sp.Basic:
        if isinstance(part, op.entry) or not part.has(op.Operator, op.Point, *op.RANGED):
            return part
        if per_example(part) or not isinstance(part, sp.Expr):
            return rebuilt(part, named)
        return symbols.setdefault(part, sp.Symbol(f"#part {len(symbols)}"))

    return named(node.args[0]), {symbol.name: part for part, symbol in symbols.items()}


def is_strict(inequality: sp.Rel) -> bool:
    return inequality.rel_op in ("<", ">")


def is_point(node: sp.Basic) -> bool:
    return isinstance(node, op.Vector | op.Point) or (not isinstance(node, op.Scalar) and any(map(is_point, node.args)))


def is_linear(node: sp.Basic, varies: Callable[[sp.Basic], bool]) -> bool:
    """Whether the expression is affine in the statistics or symbols for which `varies` is true."""
    if not varies(node) or isinstance(node, op.Statistic | sp.Symbol):
        return True
    if node.is_Add or (node.is_Mul and sum(map(varies, node.args)) == 1):
        return all(is_linear(each, varies) for each in node.args)
    return isinstance(node, sp.Sum) and is_linear(node.function, varies)


def vanishes(node: sp.Basic) -> bool:
    if isinstance(node, op.dist):
        return bool(node.args[0] == node.args[1])
    return isinstance(node, op.norm | op.max_norm | op.inner | sp.Sum) and 0 in node.args


def is_nonnegative(node: sp.Basic, losses_are: bool) -> bool:
    if isinstance(node, op.L | op.L_S | op.L_ghost | op.loss | op.example_loss | op.infimum):
        return losses_are
    if isinstance(node, op.dist | op.norm | op.max_norm | op.grad_norm | op.noise):
        return True
    if isinstance(node, Parameter):
        return any(kind in ("above", "at_least") and limit.is_nonnegative for kind, limit in node.limits)
    if isinstance(node, sp.Abs | sp.exp) or (node.is_Pow and node.exp.is_even):
        return True
    if isinstance(node, sp.Pow | sp.Sum | sp.Product | Indexed | op.mean | op.least):
        return is_nonnegative(node.args[0], losses_are)
    if isinstance(node, sp.Add | sp.Mul | sp.Min | sp.Max):
        return (any if isinstance(node, sp.Max) else all)(is_nonnegative(each, losses_are) for each in node.args)
    return bool(node.is_Number and node >= 0)


def rebuilt(node: sp.Basic, change: Callable[[sp.Basic], sp.Basic]) -> sp.Basic:
    """The node with each argument changed. sympy must not decide a relation, which is to be named if it fails."""
    return node.func(*map(change, node.args), **({"evaluate": False} if node.is_Relational else {}))


def with_distinct_indices(node: sp.Basic, taken: frozenset[str] | None = None) -> sp.Basic:
    """The formula with a new name for each index that an outer range or a parameter has too."""
    if not node.has(*op.RANGED):
        return node
    taken = frozenset(each.name for each in node.free_symbols) if taken is None else taken
    if not isinstance(node, op.RANGED):
        return rebuilt(node, lambda argument: with_distinct_indices(argument, taken))
    body, limits = node.function, list[sp.Tuple]()
    renamed: dict[sp.Symbol, sp.Symbol] = {}
    for index, *ends in reversed(node.limits):
        name = next(name for primes in count() if (name := index.name + "_" * primes) not in taken)
        ends = [with_distinct_indices(end.subs(renamed, simultaneous=True), taken) for end in ends]
        if name != index.name:
            renamed[index] = Parameter(name, integer=True, **dict(index.limits))
        limits.insert(0, sp.Tuple(renamed.get(index, index), *ends))
        taken |= {name}
    return node.func(with_distinct_indices(body.subs(renamed, simultaneous=True), taken), *limits)


def index_conditions(node: sp.Basic, ranges: tuple[sp.Tuple, ...] = ()) -> Iterator[sp.Rel]:
    """What the parameters must meet for the formula's indices to be whole, and for its points to exist."""

    def at_first(formula: sp.Expr) -> sp.Expr:
        return reduce(lambda inner, limit: inner.subs(limit[0], limit[1]), ranges, formula)

    if isinstance(node, op.RANGED):
        for limit in reversed(node.limits):
            low, high = map(at_first, limit[1:])
            yield from (is_whole(end) for end in (low, high) if not end.is_integer)
            yield from [sp.Le(low, high, evaluate=False)] * (not ranges or not isinstance(node, sp.Sum | sp.Product))
            ranges = (limit, *ranges)
        yield from index_conditions(node.function, ranges)
    elif isinstance(node, op.Iterate):
        yield from (is_whole(index) for index in map(at_first, node.args) if not index.is_integer)
        yield sp.Ge(at_first(node.args[0]), 1, evaluate=False)
    else:
        yield from (each for argument in node.args for each in index_conditions(argument, ranges))


def is_whole(formula: sp.Expr) -> sp.Eq:
    return sp.Eq(formula, sp.floor(formula, evaluate=False), evaluate=False)
