"""The outcome of a check."""

from __future__ import annotations

import json
import math
import os
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Literal, TypeVar, get_args

from boundkit import files
from boundkit.errors import InputError, unknown
from boundkit.files import JSON, read_versioned, typed, write_whole
from boundkit.notation.parameters import Parameter, j
from boundkit.notation.parsing import Typed, plain, read_value, write_value
from boundkit.notation.printing.escape import markdown_text
from boundkit.notation.printing.numbers import brief

Verdict = Literal["holds", "violated", "inconclusive", "inapplicable"]
Member = TypeVar("Member")
FORMAT, VERSION = "boundkit-result", 1


@dataclass(frozen=True)
class Side:
    """One side of the claim, with a 99% interval if it was sampled. NaN where it has no value."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    fraction: str | None = None  # the exact value, where that is a short fraction

    def to_json(self) -> dict[str, JSON]:
        return {name: _write_float(value) for name, value in asdict(self).items()}

    @classmethod
    def from_json(cls, content: JSON) -> Side:
        value, low, high, fraction = files.fields("A side", content, ("value", "low", "high", "fraction"))
        return cls(_read_float(value), _read_float(low), _read_float(high), _optional("fraction", fraction, str))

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
    at: dict[str, Typed] = field(default_factory=dict)
    chosen: tuple[str, ...] = ()  # the parameters that were left open
    sample: tuple[int, ...] | None = field(default=None, repr=False)
    ghost: tuple[int, ...] | None = field(default=None, repr=False)
    runs: int | None = None
    more_runs: int | None = None  # how many more might settle an inconclusive result
    seed: int = 0
    notes: tuple[str, ...] = ()
    setup: dict[str, JSON] = field(default_factory=dict, repr=False)  # the problem, as JSON

    def to_json(self) -> dict[str, JSON]:
        content = {each.name: getattr(self, each.name) for each in fields(self)}
        content |= {"lhs": self.lhs.to_json(), "rhs": self.rhs.to_json(), "ratio": _write_float(self.ratio)}
        content["at"] = {name: write_value(value) for name, value in self.at.items()}
        return {"format": FORMAT, "version": VERSION, **content}

    @classmethod
    def from_json(cls, content: dict[str, JSON]) -> Result:
        def listed(name: str, kind: type[Member]) -> tuple[Member, ...]:
            return tuple(typed(f"Each of {name}", each, kind) for each in typed(name, content[name], list))

        try:
            at = typed("at", content["at"], dict)
            names = {name: Parameter(name) for name in at} | {"j": j}
            if content["verdict"] not in get_args(Verdict):
                raise unknown("verdict", str(content["verdict"]), get_args(Verdict))
            return cls(
                theorem=typed("theorem", content["theorem"], str),
                problem=typed("problem", content["problem"], str),
                verdict=next(each for each in get_args(Verdict) if each == content["verdict"]),
                reason=typed("reason", content["reason"], str),
                lhs=Side.from_json(content["lhs"]),
                rhs=Side.from_json(content["rhs"]),
                ratio=None if content["ratio"] is None else _read_float(content["ratio"]),
                exact=typed("exact", content["exact"], bool),
                engine=_optional("engine", content["engine"], str),
                at={name: plain(read_value(value, names)) for name, value in at.items()},
                chosen=listed("chosen", str),
                sample=None if content["sample"] is None else listed("sample", int),
                ghost=None if content["ghost"] is None else listed("ghost", int),
                runs=_optional("runs", content["runs"], int),
                more_runs=_optional("more_runs", content["more_runs"], int),
                seed=typed("seed", content["seed"], int),
                notes=listed("notes", str),
                setup=typed("setup", content["setup"], dict),
            )
        except (KeyError, ValueError) as error:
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


def _optional(name: str, content: JSON, kind: type[Member]) -> Member | None:
    return None if content is None else typed(name, content, kind)


def _read_float(content: JSON) -> float:
    return math.nan if content is None else float(str(content))


def _write_float(value: float | str | None) -> JSON:
    """JSON has neither NaN nor infinity."""
    if not isinstance(value, float) or math.isfinite(value):
        return value
    return None if math.isnan(value) else str(value)
