"""`prove`: looks for a proof, and failing that for a counterexample. It never reads an id or a stored file."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from boundkit.errors import ConditionError, InputError, LimitError
from boundkit.notation.parameters import d, j
from boundkit.proving.effort import Effort, Progress
from boundkit.proving.general.search import find
from boundkit.proving.general.sketch import Sketch
from boundkit.proving.proof import Proof, plainly
from boundkit.proving.sized.certifying import NotImplied, NotRounded
from boundkit.proving.sized.deciding import proof_at, witness_within
from boundkit.proving.verify import verify
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem
from boundkit.trusted.refusals import OutOfReach, Unproved
from boundkit.trusted.sized.setting import Unspecified
from boundkit.trusted.values import Value, read_at
from boundkit.witnesses.witness import Witness


def prove(
    theorem: Theorem | str,
    at: Mapping[str, object] | None = None,
    sketch: Sketch | None = None,
    seconds: float = 60,
    *,
    progress: Progress | None = None,
) -> Proof:
    """Prove the theorem or refute it. What `at` leaves out stays general."""
    statement, effort = catalogue.theorem(theorem), Effort(seconds, progress)
    if statement.claim is None:
        raise InputError(f"{statement.id} is for display only: it has no explicit constants to prove.")
    if sketch is not None and not isinstance(sketch, Sketch):
        raise InputError(f"A sketch is a bk.Sketch, not {sketch!r:.60}.")
    values, reasons, doubtful = read_at(statement, at), [], True
    try:
        return proof_at(statement, values, effort.share(0.7))
    except ConditionError as error:
        return Proof(statement, "open", plainly(values), f"The theorem says nothing here. {error}")
    except NotImplied as error:  # it may be false, and then a counterexample is near
        if witness := witness_within(statement, values, effort.share(0.5)):
            return Proof(statement, "refuted", plainly(values), witness=witness)
        reasons.append(str(error))
    except NotRounded as error:
        reasons, doubtful = [str(error)], error.is_tight
    except Unspecified:
        pass
    except (Unproved, OutOfReach, LimitError) as error:
        reasons.append(str(error))
    if (general := _in_general(statement, values, sketch, effort.share(0.7))).verdict != "open":
        return general
    reasons.append(general.reason)
    if doubtful:
        if witness := witness_within(statement, values, effort.share(0.3)) or _searched(statement, values, effort):
            return Proof(statement, "refuted", plainly(values), witness=witness)
        reasons.append("No counterexample was found.")
    return Proof(statement, "open", plainly(values), " ".join(dict.fromkeys(reasons)))


def _searched(theorem: Theorem, at: dict[str, Value], effort: Effort) -> Witness | None:
    """A problem from `falsify`, which is held to `at` by conditions, and replayed at those very values."""
    if effort.left < 1 or any(isinstance(value, tuple) or value.has(j) for value in at.values()):
        return None
    from boundkit.search.falsify.hunt import falsify

    symbols = {"d": d, **theorem.parameters}
    held = [sp.Eq(symbols[name], value) for name, value in at.items() if symbols[name] not in theorem.constants]
    with suppress(InputError):
        search = falsify(
            theorem.replace(where=[*theorem.where, *held]), effort.left, workers=1, progress=effort.progress
        )
        if search.interrupted:
            raise KeyboardInterrupt
        for found in filter(None, (search.witness, search.largest)):
            witness = replace(found, theorem=theorem, at={**found.at, **plainly(at)})
            if witness.result.verdict == "violated":
                return witness
    return None


def _in_general(theorem: Theorem, at: dict[str, Value], sketch: Sketch | None, effort: Effort) -> Proof:
    """A proof for all values of what `at` leaves out, or "open"."""
    try:
        return verify(find(theorem, at, sketch or Sketch(), effort), theorem)
    except (Unproved, OutOfReach, LimitError, ConditionError) as error:
        return Proof(theorem, "open", plainly(at), str(error))
