"""The one door through which a certificate becomes a proof."""

from __future__ import annotations

from importlib import import_module

from boundkit.statements.theorem import Theorem
from boundkit.trusted.certificate import Certificate
from boundkit.trusted.values import Value, read_at


def accept(certificate: Certificate, theorem: Theorem) -> dict[str, Value]:
    """The values at which the certificate proves the theorem; all that they leave out is general.

    Raises `Unproved` if a step fails, `OutOfReach` or `ConditionError` if the checker cannot take the theorem at these
    values, `LimitError` past a limit, and a plain `InputError` if the certificate is malformed.
    """
    at = read_at(theorem, certificate.at)
    import_module(f"boundkit.trusted.{certificate.kind}.check").check(theorem, at, certificate.body)
    return at
