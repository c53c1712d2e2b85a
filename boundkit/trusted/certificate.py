"""A proof as a file. It holds hints and multipliers; the inequalities are derived afresh from the theorem."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from flint import fmpq

from boundkit import limits
from boundkit.errors import InputError, unknown
from boundkit.files import JSON, fields, read_versioned, write_json
from boundkit.notation.parsing import write_value
from boundkit.notation.printing import text
from boundkit.statements.theorem import Theorem
from boundkit.trusted.values import Value

FORMAT, VERSION = "boundkit-certificate", 1
KINDS = ("sized", "general")

Json: TypeAlias = "bool | int | str | list[Json] | dict[str, Json] | None"
_FRACTION = re.compile(r"-?[0-9]+(/[1-9][0-9]*)?")


@dataclass(frozen=True)
class Certificate:
    """What `verify` checks. `theorem` and `claim` are labels: the check is against the theorem that it is given."""

    theorem: str
    claim: str
    kind: str
    at: dict[str, Json]
    body: dict[str, Json] = field(repr=False)

    @classmethod
    def of(cls, theorem: Theorem, kind: str, at: Mapping[str, Value], body: dict[str, Json]) -> Certificate:
        return cls(theorem.id, text(theorem.claim), kind, {name: write_value(at[name]) for name in at}, body)

    def to_json(self) -> dict[str, Json]:
        labels: dict[str, Json] = {"format": FORMAT, "version": VERSION, "theorem": self.theorem, "claim": self.claim}
        return {**labels, "kind": self.kind, "at": self.at, "body": self.body}

    def save(self, path: str | os.PathLike[str]) -> Path:
        return write_json(path, self.to_json())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Certificate:
        """Read a file. This never runs code."""
        content = read_versioned(path, FORMAT, VERSION)
        try:
            names = "format", "version", "theorem", "claim", "kind", "at", "body"
            _, _, theorem, claim, kind, at, body = fields("A certificate", content, names)
            if not (isinstance(theorem, str) and isinstance(claim, str) and isinstance(kind, str)):
                raise InputError('"theorem", "claim" and "kind" are strings.')
            if not isinstance(at, dict) or not isinstance(body, dict):
                raise InputError('"at" and "body" are objects.')
            if kind not in KINDS:
                raise unknown("kind of certificate", kind, KINDS)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        return cls(theorem, claim, kind, at, body)


def read_fraction(what: str, content: JSON) -> fmpq:
    """A number of a certificate: an integer, or a string such as "-3/4". There are no exponents to expand."""
    if type(content) is int:
        content = str(content)
    if not isinstance(content, str) or not _FRACTION.fullmatch(content):
        raise InputError(f'{what} must be a fraction such as "3/4", not {content!r:.60}.')
    limits.require(f"The number of digits in {what[0].lower()}{what[1:]}", len(content), limits.CERTIFICATE_DIGITS)
    return fmpq(content)
