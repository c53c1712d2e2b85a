"""Makes a counterexample smaller: fewer examples and columns, small sizes, short fractions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

from boundkit.search.space.candidates import Candidate, Space, genome
from boundkit.search.space.families import FIRST_ODDS, Family, Key
from boundkit.search.space.scales import ROUND, Number, Scale, short

_ROWS = ("first", "rest", "sample", "ghost")  # row numbers, not sizes
# For each size of a family, the keys that have an index in its range, and where.
_INDICES: dict[str, dict[str | int, int]] = {
    "examples": {"x": 1, "y": 1, "p": 1},
    "d": {"x": 3, **dict.fromkeys(("start", "u", "v", "w_ref"), 1)},
    "terms": {"x": 2, "y": 2, "loss": 1},
}


def simplify(space: Space, candidate: Candidate, still_fails: Callable[[Candidate], bool]) -> Candidate:
    """Take every simplification that still fails, until none does."""

    def with_simpler(key: Key, old: Candidate) -> Candidate:
        values = _simpler(key, old.numbers[key], genome(space, old.family)[key])
        return next(filter(still_fails, (Candidate(old.family, {**old.numbers, key: each}) for each in values)), old)

    while True:
        before = candidate
        candidate = least_sizes(space, candidate, still_fails, within=1 / 8)  # first: it makes later tries cheaper
        while smaller := next(filter(still_fails, _smaller_families(space, candidate)), None):
            candidate = smaller
        for key in candidate.numbers:
            candidate = with_simpler(key, candidate)
        if candidate is before:
            return candidate


def least_sizes(
    space: Space, candidate: Candidate, still_fails: Callable[[Candidate], bool], within: float = 0
) -> Candidate:
    """Lower each whole number in turn, by bisection, until it is `within` this share of the least that fails."""
    for key, value in candidate.numbers.items():
        if not _is_size(key, value):
            continue
        least = int(min(1, genome(space, candidate.family)[key].simple[0]))
        holds, fails = least - 1, int(value)
        tries = iter([least, least + 1, fails - max(int(within * fails), 1)])  # one of these mostly settles it
        while fails - holds > max(within * fails, 1):
            size = next((each for each in tries if holds < each < fails), (holds + fails) // 2)
            if still_fails(smaller := Candidate(candidate.family, {**candidate.numbers, key: size})):
                candidate, fails = smaller, size
            else:
                holds = size
    return candidate


def _smaller_families(space: Space, candidate: Candidate) -> Iterator[Candidate]:
    family, numbers = candidate

    def moved(to: Family, size: str = "d", gone: float = float("inf")) -> Candidate:
        def value(key: Key) -> Number:
            if (at := _INDICES[size].get(key[0])) and int(key[at]) >= gone:
                key = (*key[:at], int(key[at]) + 1, *key[at + 1 :])
            return numbers.get(key, FIRST_ODDS if key[0] == "p" else int(key[0] != "start"))

        return Candidate(to, {key: value(key) for key in genome(space, to)})

    for trait in ("ridge", "regulariser", "rescaled", "at_minimiser", "loose", "varying", "patterned"):
        if getattr(family, trait):
            yield moved(family.having(**{trait: False}))
    shapes = list(space.families.shapes)
    for shape in shapes[: min(shapes.index(family.shapes[0]), 2)]:
        yield moved(replace(family, shapes=(shape, shape)))
    for size in () if family.symmetric else _INDICES:
        if (count := getattr(family, size)) > 1 and not (size == "examples" and family.probing):
            yield from (moved(family.having(**{size: count - 1}), size, gone) for gone in range(count))


def _is_size(key: Key, value: Number) -> bool:
    return isinstance(value, int) and key[0] in ("at", "columns", "switch")


def _simpler(key: Key, value: Number, scale: Scale) -> list[Number]:
    """Simpler values, the simplest first."""
    if key[0] in _ROWS or _is_size(key, value) or not value:
        return []
    size, sign = abs(float(value)), 1 if value > 0 else -1
    near = [each for each in (*ROUND, short(size, 1), short(size, 2)) if size / 10 <= each <= size * 10]
    near = [each for each in near if each <= 1 or max(scale.simple) != 1]  # a share stays one
    options = {sign * each for each in (Fraction(FIRST_ODDS if key[0] == "p" else 1), *near)}
    shorter = (each for each in options if _length(key, each) < _length(key, value))
    return [*[0] * (0 in scale.simple), *sorted(shorter, key=lambda each: (_length(key, each), each))]


def _length(key: Key, value: Number) -> tuple[int, int]:
    """Digits that are not zero, and then the size of the fraction."""
    value = Fraction(value, FIRST_ODDS if key[0] == "p" else 1)
    digits = len(f"{abs(float(value)):.12e}".split("e")[0].replace(".", "").rstrip("0"))
    return min(digits, len(str(abs(value.numerator) * value.denominator))), abs(value.numerator) + value.denominator
