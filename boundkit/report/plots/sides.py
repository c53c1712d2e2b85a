"""What the plots of a run and of a bound share: which side is the bound, and which values each theorem takes."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TypeVar

from boundkit.notation.operators import Scalar
from boundkit.notation.structure import moves
from boundkit.statements.theorem import Theorem

Value = TypeVar("Value")


def bounds_from_below(statement: Theorem) -> bool:
    """Whether the larger side is the measured one: it alone is measured, or both are and the claim starts with it."""
    if statement.claim is None:
        return False
    smaller, larger = ((moves(side), side.has(Scalar)) for side in (statement.lhs, statement.rhs))
    return smaller < larger or (smaller == larger and ">" in statement.claim.rel_op)


def measured_side(statement: Theorem) -> str:
    return "rhs" if bounds_from_below(statement) else "lhs"


def bound_label(statement: Theorem) -> str:
    return "lower bound" if bounds_from_below(statement) else "bound"


def own_values(
    theorem: Theorem,
    among: Iterable[Theorem],
    values: Mapping[str, Value],
    names: Callable[[Theorem], Collection[str]],
) -> dict[str, Value]:
    """Without those that are for the others alone. A name that none has stays, and is refused later."""
    foreign = {name for each in among for name in names(each)} - {*names(theorem)}
    return {name: value for name, value in values.items() if name not in foreign}
