"""Makes a counterexample smaller: fewer examples and columns, small sizes, short fractions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from boundkit.search.space.candidates import Candidate, Space
from boundkit.search.space.families import FIRST_ODDS, Family, Key
from boundkit.search.space.scales import Number, short

_MAY_VANISH = ("x", "y", "start", "left", "right", "u", "v", "w_ref")
_SHARES = ("left", "right", "bend", "drop", "ease")  # at most 1
_ROUND = [Fraction(1, 4), Fraction(1, 2), Fraction(2), Fraction(4), *(Fraction(10) ** power for power in range(-5, 7))]
_LABELS = ("first", "rest", "ghost")  # row numbers, not sizes


def simplify(space: Space, candidate: Candidate, still_fails: Callable[[Candidate], bool]) -> Candidate:
    """Take every simplification that still fails, until none does."""
    while True:
        before = candidate
        sizes = [key for key, value in candidate.numbers.items() if key[0] == "at" and isinstance(value, int)]
        for key in sizes:  # first, for they make every later try cheaper
            candidate = _with_simpler(key, candidate, still_fails)
        while smaller := next(filter(still_fails, _smaller_families(space, candidate)), None):
            candidate = smaller
        for key in candidate.numbers:
            candidate = _with_simpler(key, candidate, still_fails)
        if candidate is before:
            return candidate


def _with_simpler(key: Key, candidate: Candidate, still_fails: Callable[[Candidate], bool]) -> Candidate:
    numbers = candidate.numbers
    options = (replace(candidate, numbers={**numbers, key: value}) for value in _simpler(key, numbers[key]))
    return next(filter(still_fails, options), candidate)


def _smaller_families(space: Space, candidate: Candidate) -> Iterator[Candidate]:
    family, numbers = candidate.family, candidate.numbers

    def moved(to: Family, source: Callable[[Key], Key] = lambda key: key) -> Candidate:
        keys = space.gene_scales(to)
        return Candidate(
            to, {key: numbers.get(source(key), {"p": FIRST_ODDS, "start": 0}.get(key[0], 1)) for key in keys}
        )

    def skipping(place: dict[str, int], gone: int) -> Callable[[Key], Key]:
        def source(key: Key) -> Key:
            at = place.get(key[0])
            return key if at is None else (*key[:at], key[at] + (key[at] >= gone), *key[at + 1 :])

        return source

    for trait in ("ridge", "rescaled", "at_minimiser", "loose", "varying"):
        if getattr(family, trait):
            yield moved(replace(family, **{trait: False}))
    if isinstance(family.loss, str):
        for loss in {"squares": (), "huber": ("squares",)}.get(family.loss, ("squares", "huber")):
            yield moved(replace(family, loss=loss))
    if family.symmetric:
        return
    columns = {"x": 3, **dict.fromkeys(("start", "u", "v", "w_ref"), 1)}
    terms = {"x": 2, "y": 2, "width": 1}
    for trait, place in (("examples", {"x": 1, "y": 1, "p": 1}), ("d", columns), ("terms", terms)):
        size: Any = 1 if trait == "examples" and family.probing else getattr(family, trait)
        for gone in range(size if size > 1 else 0):
            yield moved(replace(family, **{trait: size - 1}), skipping(place, gone))


def _simpler(key: Key, value: Number) -> list[Number]:
    """Simpler values, the simplest first."""
    if key[0] in _LABELS or not value:
        return []
    if isinstance(value, int) and key[0] in ("at", "columns", "switch"):
        sizes = {1, 2, 3, 4, value // 8, value // 2, value * 3 // 4, int(short(value * 0.9, 1))}
        return sorted(each for each in sizes | ({value - 1} if value < 30 else set()) if 1 <= each < value)
    size, sign = abs(value), 1 if value > 0 else -1
    near = [each for each in (*_ROUND, short(float(size), 1), short(float(size), 2)) if size / 10 <= each <= size * 10]
    options = {sign * each for each in (Fraction(FIRST_ODDS if key[0] == "p" else 1), *near)}
    options = {each for each in options if _length(key, each) < _length(key, value)}
    if key[0] in _SHARES:
        options = {each for each in options if abs(each) <= 1}
    return [0] * (key[0] in _MAY_VANISH) + sorted(options, key=lambda each: (_length(key, each), each))


def _length(key: Key, value: Number) -> tuple[int, int]:
    """Digits that are not zero, and then the size of the fraction."""
    value = Fraction(value, FIRST_ODDS if key[0] == "p" else 1)
    digits = len(f"{abs(float(value)):.12e}".split("e")[0].replace(".", "").rstrip("0"))
    return min(digits, len(str(abs(value.numerator) * value.denominator))), abs(value.numerator) + value.denominator
