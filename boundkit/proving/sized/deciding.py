"""Proves or refutes a theorem at one size."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from boundkit.errors import ConditionError, LimitError
from boundkit.notation.structure import is_strict
from boundkit.proving.effort import Effort, OutOfTime
from boundkit.proving.proof import Proof
from boundkit.proving.sized.certifying import certificate_of, proposals
from boundkit.proving.sized.completing import completions
from boundkit.proving.sized.posing import posed, working
from boundkit.proving.sized.refuting import counterexample
from boundkit.proving.sized.relaxation import Relaxation
from boundkit.proving.verify import verify
from boundkit.statements.theorem import Theorem
from boundkit.trusted.refusals import OutOfReach
from boundkit.trusted.values import Value
from boundkit.witnesses.witness import Witness

_SIZES = 16  # that are tried, where some are left open


def proof_at(theorem: Theorem, at: Mapping[str, Value], effort: Effort) -> Proof:
    """A proof that the checker has accepted. Otherwise it raises `Unproved`, or the `InputError` that says why not."""
    with working():
        question = posed(theorem, at)
        for multipliers in proposals(Relaxation(question), question.goal(), is_strict(theorem.claim), effort):
            effort.report("checking the certificate")
            if (proof := verify(certificate_of(theorem, at, multipliers), theorem)).verdict == "proved":
                break
    return proof


def witness_within(theorem: Theorem, at: Mapping[str, Value], effort: Effort) -> Witness | None:
    """A counterexample at these values, and at small ones for the others."""
    with suppress(OutOfTime, OutOfReach, LimitError), working():
        for _, values in zip(range(_SIZES), completions(theorem, at), strict=False):
            effort.tick("looking for a counterexample")
            with suppress(ConditionError, LimitError):
                if (witness := counterexample(theorem, values, effort)) is not None:
                    return witness
    return None
