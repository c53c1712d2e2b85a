"""`verify`: checks a stored proof again. It loads no solver."""

from __future__ import annotations

import os

from boundkit.errors import ConditionError, InputError
from boundkit.proving.proof import Proof, plainly, spelled
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem
from boundkit.trusted.certificate import Certificate
from boundkit.trusted.refusals import OutOfReach, Unproved
from boundkit.trusted.verify import accept


def verify(path: str | os.PathLike[str] | Certificate, theorem: Theorem | str | None = None) -> Proof:
    """Check a certificate against a theorem, by default the catalogue's of the id that it names.

    One that does not fit gives "open", with the first step that fails. A malformed one raises `InputError`.
    """
    certificate = path if isinstance(path, Certificate) else Certificate.load(path)
    statement = catalogue.with_claim(catalogue.by_id(certificate.theorem) if theorem is None else theorem, "prove")
    if strange := certificate.at.keys() - {"d", *statement.parameters}:
        reason = f"The certificate gives a value to {min(strange)[:60]!r}, which is no parameter of {statement.id}."
        return Proof(statement, "open", reason=reason)
    try:
        return Proof(statement, "proved", plainly(accept(certificate, statement)), certificate=certificate)
    except (Unproved, OutOfReach, ConditionError) as refusal:
        return Proof(statement, "open", reason=str(refusal))
    except InputError as error:
        raise (error if certificate is path else type(error)(f"{path}: {error}")) from None


def stored_proof(theorem: Theorem) -> Proof | None:
    """What the theorem's stored certificate shows of it in full, if it has one."""
    if theorem.proof is None:
        return None
    proof = verify(theorem.proof, theorem)
    return Proof(theorem, "open", reason=f"Its stored proof covers only {spelled(proof.at)}.") if proof.at else proof
