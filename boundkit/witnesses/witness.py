"""A counterexample as a small file. It stores no verdict: replaying it computes one."""

from __future__ import annotations

import os
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from boundkit.checking.check import check
from boundkit.checking.result import Result
from boundkit.errors import InputError
from boundkit.files import JSON, read_versioned, typed, write_json
from boundkit.notation.parameters import d, j
from boundkit.notation.parsing import Typed, read_value, write_value
from boundkit.notation.printing import blocks, text
from boundkit.notation.printing.blocks import Block
from boundkit.notation.printing.prose import Line, as_text
from boundkit.problems.problem import Problem
from boundkit.problems.storage import problem_from_json, problem_to_json, version_of
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem
from boundkit.witnesses.digest import digest
from boundkit.witnesses.pointwise.tables import Tables
from boundkit.witnesses.wording import counterexample

FORMAT, VERSION = "boundkit-witness", 3


@dataclass(frozen=True, eq=False)
class Witness:
    """A problem and parameters at which a theorem is said to fail. It is checked exactly unless it has `runs`."""

    theorem: Theorem
    problem: Problem
    at: Mapping[str, Typed]
    sample: tuple[int, ...] | None = field(default=None, repr=False)
    ghost: tuple[int, ...] | None = field(default=None, repr=False)
    runs: int | None = None
    seed: int = 0
    about: str = ""  # the examples in words, where they are too many to list

    @classmethod
    def of(cls, theorem: Theorem | str, problem: Problem, result: Result) -> Witness:
        """The witness that repeats a result of `check`."""
        witness = cls(
            catalogue.theorem(theorem), problem, result.at, result.sample, result.ghost, result.runs, result.seed
        )
        vars(witness)["result"] = result
        return witness

    @cached_property
    def result(self) -> Result:
        """The verdict, computed on first use."""
        return self.replay()

    def replay(self, workers: int | None = None, executor: Executor | None = None) -> Result:
        where = self.problem, self.at, self.sample, self.ghost
        return check(self.theorem, *where, self.runs is None, self.runs, self.seed, workers, executor)

    def blocks(self) -> list[Block]:
        """All that a reader needs to verify it without boundkit, as a list and a small table."""
        return counterexample(self.theorem, self.problem, self.result, self.about)

    def paragraph(self) -> Line:
        """The same as running text."""
        return blocks.run_together(self.blocks())

    def __str__(self) -> str:
        return as_text(self.paragraph())

    def latex(self) -> str:
        return blocks.latex(self.blocks())

    def _repr_markdown_(self) -> str:
        return blocks.markdown(self.blocks())

    def to_json(self) -> dict[str, JSON]:
        version, setup = self._setup()
        return {
            "format": FORMAT,
            "version": version,
            "theorem": self.theorem.id,
            "claim": text(self.theorem.claim),
            "digest": digest(self.theorem),
            "about": self.about,
            **setup,
            "at": {name: write_value(value) for name, value in self.at.items()},
            "sample": self.sample and [*map(int, self.sample)],
            "ghost": self.ghost and [*map(int, self.ghost)],
            "runs": self.runs,
            "seed": self.seed,
        }

    def _setup(self) -> tuple[int, dict[str, JSON]]:
        """The oldest format version that can hold the losses, and their JSON."""
        return version_of(self.problem), {"problem": problem_to_json(self.problem)}

    def save(self, path: str | os.PathLike[str]) -> Path:
        return write_json(path, self.to_json())

    @classmethod
    def load(cls, path: str | os.PathLike[str], theorem: Theorem | str | None = None) -> Witness:
        """Read a file. This never runs code, so a theorem outside the catalogue must be passed."""
        content = read_versioned(path, FORMAT, VERSION)
        statement = catalogue.theorem(theorem) if theorem is not None else None
        try:
            statement = statement or catalogue.by_id(str(content["theorem"]))
            if content["digest"] != digest(statement):
                raise InputError(
                    f"It was made for a different claim or algorithm than that of {statement.id}: "
                    f"{str(content['theorem'])[:60]}, which says {str(content['claim'])[:300]}."
                )
            sample, ghost = (
                None if content[name] is None else tuple(typed(name, content[name], list))
                for name in ("sample", "ghost")
            )
            runs = None if content["runs"] is None else typed("`runs`", content["runs"], int)
            at = _readable(content["at"], statement)
            if "tables" in content:
                from boundkit.witnesses.pointwise.witness import PointwiseWitness  # a subclass of this

                return PointwiseWitness(statement, Tables.from_json(content["tables"]), at, sample, ghost)
            problem, seed = problem_from_json(content["problem"]), typed("`seed`", content["seed"], int)
            return cls(statement, problem, at, sample, ghost, runs, seed, str(content["about"]))
        except InputError as error:
            raise type(error)(f"{path}: {error}") from None
        except KeyError as error:
            raise InputError(f"{path} is not a whole witness: it lacks {error}.") from error
        except (TypeError, ValueError, AttributeError, IndexError, RecursionError) as error:
            raise InputError(f"{path} is not a well-formed witness: {error}.") from error


def replay(path: str | os.PathLike[str], theorem: Theorem | str | None = None) -> Result:
    """Check a stored witness again. It refutes the theorem only if the verdict is "violated"."""
    return Witness.load(path, theorem).result


def _readable(at: JSON, theorem: Theorem) -> dict[str, Typed]:
    if not isinstance(at, dict):
        raise TypeError(f'"at" maps names to values, and is {at!r:.60}')
    for name, value in at.items():
        try:
            read_value(value, {**theorem.parameters, "d": d, "j": j})
        except InputError as error:
            raise type(error)(f"{name:.60}: {error}") from None
    return at
