"""The digest that ties a witness file to its theorem. Stored files depend on it, so it never changes."""

from __future__ import annotations

import hashlib

import sympy as sp

from boundkit.notation.operators import Operator, Ranged, unnamed
from boundkit.notation.structure import is_strict
from boundkit.statements.theorem import Theorem


def digest(theorem: Theorem) -> str:
    """Identifies the claim and the algorithm, in whatever order sympy lists terms."""
    arguments = theorem.algorithm.arguments.values() if theorem.algorithm else ()
    parts = " ".join(_spelled(unnamed(each)) for each in (theorem.lhs, theorem.rhs, *arguments))
    whole = f"{type(theorem.algorithm).__name__} {is_strict(theorem.claim)} {parts}"
    return hashlib.sha256(whole.encode()).hexdigest()[:16]


def _spelled(node: sp.Basic) -> str:
    if not node.args:
        return str(node)
    parts = [*map(_spelled, node.args)]
    if isinstance(node, sp.Add | sp.Mul | sp.Min | sp.Max):
        parts.sort()
    return f"{node.stored_as if isinstance(node, Operator | Ranged) else type(node).__name__}({','.join(parts)})"
