"""Walks a sympy expression by explicit rules. Each arithmetic and each printer is a walker."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import ClassVar, Generic, TypeVar

import sympy as sp

from boundkit.errors import InputError
from boundkit.notation.operators import Operator

Operations = Mapping[type, Callable]
Value = TypeVar("Value")
Method = TypeVar("Method", bound=Callable)


def rule(*kinds: type) -> Callable[[Method], Method]:
    """Make a walker's method its rule for the nodes of these classes and their subclasses."""

    def declare(method: Method) -> Method:
        vars(method)["kinds"] = kinds
        return method

    return declare


class Walker(Generic[Value]):
    """A subclass declares rules. Where a node's value is a function of its arguments', `operations` may name that."""

    operations: ClassVar[Operations] = {}
    rules: ClassVar[Mapping[type, Callable]] = {}
    _nearest: ClassVar[dict[type, Callable]] = {}  # the rule for each class of node that it has met

    def __init_subclass__(cls) -> None:
        plain = {kind: _on_arguments(operation) for kind, operation in vars(cls).get("operations", {}).items()}
        declared = {kind: method for method in vars(cls).values() for kind in getattr(method, "kinds", ())}
        cls.rules, cls._nearest = {**cls.rules, **plain, **declared}, {}

    def __call__(self, node: sp.Basic) -> Value:
        kind = type(node)
        found = self._nearest.get(kind) or self._nearest.setdefault(kind, _rule_for(type(self), kind))
        return found(self, node)


def _rule_for(walker: type[Walker[Value]], kind: type) -> Callable[[Walker[Value], sp.Basic], Value]:
    """That of the nearest class. An operator of the notation never falls to a rule for sympy's functions."""
    for each in kind.__mro__:
        if each in walker.rules and issubclass(each, Operator) == issubclass(kind, Operator):
            return walker.rules[each]
    raise InputError(f"{kind.__name__} has no value here: {walker.__name__} has no rule for it.")


def _on_arguments(operation: Callable[..., Value]) -> Callable[[Walker[Value], sp.Basic], Value]:
    return lambda walker, node: operation(*map(walker, node.args))
