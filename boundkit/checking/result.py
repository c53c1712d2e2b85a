"""The outcome of a check."""

from __future__ import annotations

import json
import math
import os
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

import sympy as sp

from boundkit.errors import InputError
from boundkit.files import read_versioned, write_whole
from boundkit.notation.parameters import Parameter, j
from boundkit.notation.parsing import fraction, read_value, write_value
from boundkit.notation.printing.escape import markdown_text

Verdict = Literal["holds", "violated", "inconclusive", "inapplicable"]
FORMAT, VERSION = "boundkit-result", 1


@dataclass(frozen=True)
class Side:
    """One side of the claim, with a 99% interval if it was sampled. NaN where it has no value."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    fraction: str | None = None  # the exact value, where that is a short fraction

    def to_json(self) -> dict[str, Any]:
        return {name: _write_float(value) for name, value in asdict(self).items()}

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> Side:
        value, low, high = (
            math.nan if content[end] is None else float(content[end]) for end in ("value", "low", "high")
        )
        return cls(value, low, high, content["fraction"])

    def __str__(self) -> str:
        narrow = not math.isfinite(self.value) or self.high - self.low <= 1e-9 * abs(self.value)
        return f"{self.value:.10g}" if narrow else f"{self.value:.5g}  [{self.low:.5g}, {self.high:.5g}]"


@dataclass(frozen=True)
class Outcome:
    """What an engine found. A `Result` adds the theorem, the problem and the values."""

    verdict: Verdict
    reason: str = ""
    lhs: Side = Side()
    rhs: Side = Side()
    ratio: float | None = None
    exact: bool = False
    engine: str | None = None
    runs: int | None = None
    more_runs: int | None = None


@dataclass(frozen=True)
class Result:
    """A verdict at one point. "holds" is evidence, never a proof.

    `check(theorem, problem, at, sample, ghost, exact, runs, seed)` with the values recorded here repeats it.
    """

    theorem: str
    problem: str
    verdict: Verdict
    reason: str = ""
    lhs: Side = Side()
    rhs: Side = Side()
    ratio: float | None = None
    exact: bool = False
    engine: str | None = None  # "enumeration", "moments" or "sampling"
    at: dict[str, Any] = field(default_factory=dict)
    chosen: tuple[str, ...] = ()  # the parameters that were left open
    sample: tuple[int, ...] | None = field(default=None, repr=False)
    ghost: tuple[int, ...] | None = field(default=None, repr=False)
    runs: int | None = None
    more_runs: int | None = None  # how many more might settle an inconclusive result
    seed: int = 0
    notes: tuple[str, ...] = ()
    setup: dict[str, Any] = field(default_factory=dict, repr=False)  # the problem, as JSON

    def to_json(self) -> dict[str, Any]:
        content = {each.name: getattr(self, each.name) for each in fields(self)}
        content |= {"lhs": self.lhs.to_json(), "rhs": self.rhs.to_json(), "ratio": _write_float(self.ratio)}
        content["at"] = {name: write_value(value) for name, value in self.at.items()}
        return {"format": FORMAT, "version": VERSION, **content}

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> Result:
        try:
            parts = {each.name: content[each.name] for each in fields(cls)}
            for name in ("chosen", "notes", "sample", "ghost"):
                parts[name] = None if parts[name] is None else tuple(parts[name])
            names = {name: Parameter(name) for name in parts["at"]} | {"j": j}
            parts["at"] = {name: plain(read_value(value, names)) for name, value in parts["at"].items()}
            parts |= {name: Side.from_json(parts[name]) for name in ("lhs", "rhs")}
            return cls(**{**parts, "ratio": None if parts["ratio"] is None else float(parts["ratio"])})
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise InputError(f"This is not a whole result: {type(error).__name__}: {error}.") from error

    def save(self, path: str | os.PathLike[str]) -> Path:
        return write_whole(path, json.dumps(self.to_json(), indent=1, allow_nan=False) + "\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Result:
        return cls.from_json(read_versioned(path, FORMAT, VERSION))

    @property
    def method(self) -> str:
        """How the answer was reached, in words."""
        if self.exact:
            return "exact"
        return "" if self.runs is None else f"sampled, {self.runs:,} run{'s' * (self.runs > 1)}, seed {self.seed}"

    def lines(self) -> list[tuple[str, str]]:
        values = " ".join(f"{name}={brief(value)}" for name, value in self.at.items())
        chosen = f"  (chosen: {', '.join(self.chosen)})" if self.chosen else ""
        lines = [("problem", self.problem), ("at", values + chosen)]
        if self.engine:
            ratio = "none" if self.ratio is None else f"{self.ratio:.6g}"
            lines += [("lhs", str(self.lhs)), ("rhs", str(self.rhs)), ("ratio", ratio)]
        lines += [("reason", self.reason), *(("note", each) for each in self.notes)]
        return [(name, words) for name, words in lines if words]

    def __str__(self) -> str:
        head = f"{self.theorem}: {self.verdict}" + f" ({self.method})" * bool(self.method)
        return "\n".join([head, *(f"  {name:<8}{words}" for name, words in self.lines())])

    def _repr_markdown_(self) -> str:
        head = f"**{markdown_text(self.theorem)}: {self.verdict}** {self.method}\n\n"
        return head + "\n".join(f"- {name}: {markdown_text(words)}" for name, words in self.lines())


def plain(value: Any) -> Any:
    """An `int` or a `Fraction` where the value is one."""
    if isinstance(value, tuple):
        return [*map(plain, value)]
    return int(value) if value.is_Integer else fraction(value) if value.is_Rational else value


def brief(value: Any) -> str:
    """A value as one would type it, or to ten digits if that is too long."""
    if isinstance(value, list | tuple):
        return ",".join(map(brief, value[:6])) + ",..." * (len(value) > 6)
    if isinstance(value, sp.Expr) and not value.is_number:
        return str(write_value(value)).replace(" ", "")
    decimal, exact = f"{float(value):.10g}", str(write_value(value)).replace(" ", "")
    if exact.lstrip("-").isdigit() and len(exact) < 16:
        return exact
    return decimal if len(exact) > 16 or read_value(decimal) == read_value(value) else exact


def _write_float(value: Any) -> Any:
    """JSON has neither NaN nor infinity."""
    if not isinstance(value, float) or math.isfinite(value):
        return value
    return None if math.isnan(value) else str(value)
