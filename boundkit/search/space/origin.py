"""The user's own problem or witness, as a place in the search space."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np

from boundkit.binding.values import free_points, read_rows
from boundkit.errors import InputError
from boundkit.files import read_versioned, typed
from boundkit.notation.parsing import Typed
from boundkit.problems.problem import Problem, Term
from boundkit.problems.storage import problem_from_json
from boundkit.search.space.scales import Key, Number, Numbers, Scale, mostly, powers, signed
from boundkit.statements.theorem import Theorem
from boundkit.witnesses.witness import FORMAT, VERSION, Witness

Start = Problem | Witness | str | os.PathLike[str]

_MOST_ENTRIES = 64  # of a problem whose numbers are varied
_SIZE = powers(-8, -1, -0.3, 0, 0.3, 1, 8)
_SCALES = {"p": _SIZE, "ridge": mostly(0, 0.3, _SIZE)}
_ANY = signed(_SIZE)
_SAMPLES = "sample", "ghost"


@dataclass(frozen=True, eq=False)
class Origin:
    problem: Problem
    at: Mapping[str, Typed] = field(default_factory=dict)
    sample: Sequence[int] | None = None
    ghost: Sequence[int] | None = None

    @cached_property
    def numbers(self) -> dict[Key, Number]:
        """Those of the problem, or none if it is too large to vary."""
        problem = self.problem
        if len(problem.y) * problem.d > _MOST_ENTRIES:
            return {}
        found: dict[Key, Number] = {("start", at): each for at, each in enumerate(problem.exact_start)}
        for z, chance in enumerate(problem.exact_p):
            found["p", z] = chance
            for term, (row, target, loss, _) in enumerate(problem.terms(z)):
                found |= {("x", z, term, at): row.get(at, 0) for at in range(problem.d)}
                found |= {} if loss.binary else {("y", z, term): target}
        return found | {("ridge",): problem.ridge}

    def scales(self) -> dict[Key, Scale]:
        return {key: _SCALES.get(str(key[0]), _ANY) for key in self.numbers}

    def varied(self, numbers: Numbers) -> Problem:
        """With the same losses, weights and regulariser, and these numbers."""
        problem, columns = self.problem, range(self.problem.d)
        examples = [
            [
                Term([numbers["x", z, term, at] for at in columns], numbers.get(("y", z, term), label), loss, weight)
                for term, (_, label, loss, weight) in enumerate(problem.terms(z))
            ]
            for z in range(problem.size)
        ]
        odds = [Fraction(numbers["p", z]) for z in range(problem.size)]
        p, start = [each / sum(odds) for each in odds], [numbers["start", at] for at in columns]
        return Problem.from_terms(examples, numbers["ridge",], p, start, regulariser=problem.regulariser)


def read_origin(theorem: Theorem, start: Start) -> Origin:
    """A witness may be that of any theorem. Its values count where this one has their names."""
    if isinstance(start, Problem):
        return Origin(start)
    if not isinstance(start, Witness | str | os.PathLike):
        raise InputError(f"`start` is a bk.Problem, a bk.Witness or a witness file, not {type(start).__name__}.")
    content = start.to_json() if isinstance(start, Witness) else read_versioned(start, FORMAT, VERSION)
    if "tables" in content:
        raise InputError("This witness is a table of values and gradients, so it has no problem to `start` from.")
    names = {*theorem.parameters, *free_points(theorem)}
    try:
        problem = problem_from_json(content["problem"])
        rows = (content[name] and read_rows(name, typed(name, content[name], list), problem) for name in _SAMPLES)
        sample, ghost = (each.tolist() if isinstance(each, np.ndarray) else None for each in rows)
        at = {name: each for name, each in typed("`at`", content["at"], dict).items() if name in names}
        return Origin(problem, at, sample, ghost)
    except InputError as error:
        raise type(error)(f"{start}: {error}") from None
    except (KeyError, TypeError, ValueError, AttributeError, IndexError) as error:
        raise InputError(f"{start} is not a well-formed witness: {error}.") from error
