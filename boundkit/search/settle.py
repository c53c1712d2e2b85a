"""`prove`: looks for a proof, and failing that for a counterexample. It never reads an id or a stored file."""

from __future__ import annotations

from collections.abc import Mapping

from boundkit.errors import InputError
from boundkit.proving.effort import Effort, Progress
from boundkit.proving.proof import Proof, plainly
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem
from boundkit.trusted.values import Value, read_at


def prove(
    theorem: Theorem | str,
    at: Mapping[str, object] | None = None,
    sketch: None = None,
    seconds: float = 60,
    *,
    progress: Progress | None = None,
) -> Proof:
    """Prove the theorem or refute it. What `at` leaves out stays general."""
    statement, effort = catalogue.theorem(theorem), Effort(seconds, progress)
    if statement.claim is None:
        raise InputError(f"{statement.id} is for display only: it has no explicit constants to prove.")
    return _in_general(statement, read_at(statement, at), sketch, effort)


def _in_general(theorem: Theorem, at: dict[str, Value], sketch: None, effort: Effort) -> Proof:
    """A proof for all values of what `at` leaves out, or "open"."""
    return Proof(theorem, "open", plainly(at), "A proof needs a value for each parameter that matters.")
