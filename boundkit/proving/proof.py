"""The outcome of `prove` and of `verify`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Literal

import sympy as sp

from boundkit.files import JSON
from boundkit.notation.parsing import Plain, plain, write_value
from boundkit.notation.printing import blocks
from boundkit.notation.printing.blocks import Block, Paragraph
from boundkit.notation.printing.escape import markdown_text, printable
from boundkit.notation.printing.prose import Formula, listed
from boundkit.statements import wording
from boundkit.statements.theorem import Theorem
from boundkit.trusted.certificate import Certificate
from boundkit.trusted.values import Value, read_at

if TYPE_CHECKING:
    from boundkit.witnesses.witness import Witness


@dataclass(frozen=True)
class Proof:
    """Whether a theorem is true. "open" says nothing either way."""

    theorem: Theorem
    verdict: Literal["proved", "refuted", "open"]
    at: dict[str, Plain] = field(default_factory=dict)  # what it is restricted to; empty for the theorem in full
    reason: str = ""
    certificate: Certificate | None = field(default=None, repr=False)
    witness: Witness | None = field(default=None, repr=False)
    nearest: Witness | None = field(default=None, repr=False)  # if open: where the search came nearest to a violation

    @property
    def ratio(self) -> float | None:
        """How tight an open statement is at least: lhs/rhs at `nearest`."""
        return None if self.nearest is None else self.nearest.result.ratio

    def blocks(self) -> list[Block]:
        """The argument, or the counterexample, written out for a reader."""
        if self.certificate is not None:
            writing = import_module(f"boundkit.proving.{self.certificate.kind}.writing")
            values = [
                [Formula(sp.Eq(sp.Symbol(name), sp.sympify(value), evaluate=False), self.theorem.letters)]
                for name, value in read_at(self.theorem, self.certificate.at).items()
            ]
            scope = [Paragraph(["This proof is for ", *listed(values, " and "), "."])] if values else []
            return [*scope, *writing.argument(self.theorem, self.certificate)]
        return self.witness.blocks() if self.witness is not None else [Paragraph(f"{self._head()}. {self.reason}")]

    def latex(self) -> str:
        """The same in LaTeX, with the statement before a proof. It needs amsmath and amssymb."""
        return blocks.latex([*(wording.statement(self.theorem) if self.certificate else []), *self.blocks()])

    def to_json(self) -> dict[str, JSON]:
        return {
            "theorem": self.theorem.id,
            "verdict": self.verdict,
            "at": {name: write_value(value) for name, value in self.at.items()},
            "reason": self.reason,
            "certificate": None if self.certificate is None else self.certificate.to_json(),
            "witness": None if self.witness is None else self.witness.to_json(),
            "ratio": self.ratio,
            "nearest": None if self.nearest is None else self.nearest.to_json(),
        }

    def _head(self) -> str:
        scope = f" at {spelled(self.at)}" if self.at else " in full" * (self.verdict == "proved")
        return f"{self.theorem.id}: {self.verdict}{scope}"

    def __str__(self) -> str:
        return printable("\n\n".join(str(each) for each in (self._head(), self.reason, self.witness) if each))

    def _repr_markdown_(self) -> str:
        witness = "" if self.witness is None else self.witness._repr_markdown_()
        return "\n\n".join(filter(None, (f"**{markdown_text(self._head())}**", markdown_text(self.reason), witness)))


def plainly(at: Mapping[str, Value]) -> dict[str, Plain]:
    """The values as `int` and `Fraction` where they are such."""
    return {name: plain(value) for name, value in at.items()}


def spelled(at: Mapping[str, Plain]) -> str:
    """The values as they are typed on the command line."""

    def typed(value: Plain) -> str:
        return ",".join(map(typed, value)) if isinstance(value, list) else str(write_value(value)).replace(" ", "")

    return " ".join(f"{name}={typed(value)}" for name, value in at.items())
