"""Makes a counterexample smaller: fewer examples and columns, small sizes, short fractions."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

from boundkit.search.space.candidates import Candidate, Space, genome, is_size
from boundkit.search.space.families import FIRST_ODDS, Family
from boundkit.search.space.samples import ROW_NUMBERS
from boundkit.search.space.scales import ROUND, Key, Number, Scale, short

_ROUNDS = 3
_SCANNED = 12  # of the least values of a size, each is tried: a claim may fail at some and hold at the next
_DEAR = 1_000  # past this size, one less may be beyond an exact check although far less is not
# For each size of a family, the keys that have an index in its range, and where.
_INDICES: dict[str, dict[str | int, int]] = {
    "examples": {"x": 1, "y": 1, "p": 1},
    "d": {"x": 3, **dict.fromkeys(("start", "u", "v", "w_ref"), 1)},
    "terms": {"x": 2, "y": 2, "loss": 1},
}


# Gives the candidate as the conditions take it, if the claim still fails there.
Failing = Callable[[Candidate], Candidate | None]


def simplify(space: Space, candidate: Candidate, failing: Failing) -> Candidate:
    """Take every simplification that still fails, until none does."""

    def first(options: Iterable[Candidate]) -> Candidate | None:
        return next(filter(None, map(failing, options)), None)

    for _ in range(_ROUNDS):
        before = candidate
        candidate = least_sizes(space, candidate, failing, within=1 / 8)  # first: it makes later tries cheaper
        while smaller := first(_smaller_families(space, candidate)):
            candidate = smaller
        for key, scale in genome(space, candidate.family).items():
            values = _simpler(key, candidate.numbers[key], scale)
            candidate = first([candidate.having({key: each}) for each in values]) or candidate
        if candidate == before:
            break
    return candidate


def least_sizes(space: Space, candidate: Candidate, failing: Failing, within: float = 0) -> Candidate:
    """Lower each whole number in turn, until it is `within` this share of the least that fails."""
    for key in candidate.sizes:
        least, first = int(min(genome(space, candidate.family)[key].simple)), int(candidate.numbers[key])
        holds, fails, scanned = least - 1, first, range(least, least + (2 if within else _SCANNED))
        while fails - holds > max(within * fails, 1):
            if holds + 1 in scanned:
                size = holds + 1
            elif holds == scanned[-1] and fails == first and (within or first <= _DEAR):  # it mostly is the least
                size = fails - max(int(within * fails), 1)
            else:
                size = (holds + fails) // 2 if fails < 4 * holds else max(math.isqrt(holds * fails), holds + 1)
            if not (smaller := failing(candidate.having({key: size}))):
                holds = size
            elif smaller.numbers[key] > size:  # the conditions allow no less
                candidate, fails = min(candidate, smaller, key=lambda each: each.numbers[key]), holds
            else:
                candidate, fails = smaller, size
    return candidate


def _smaller_families(space: Space, candidate: Candidate) -> Iterator[Candidate]:
    family, numbers = candidate
    if family.own:
        return

    def moved(to: Family, size: str = "d", gone: float = float("inf")) -> Candidate:
        def value(key: Key) -> Number:
            if key[0] == "loss" and size != "terms" and to.shapes != family.shapes:
                return 1
            if (at := _INDICES[size].get(key[0])) and int(key[at]) >= gone:
                key = (*key[:at], int(key[at]) + 1, *key[at + 1 :])
            return numbers.get(key, FIRST_ODDS if key[0] == "p" else int(key[0] != "start"))

        return Candidate(to, {key: scale.near(value(key)) for key, scale in genome(space, to).items()})

    for trait in ("ridge", "regulariser", "rescaled", "at_minimiser", "loose", "varying", "patterned"):
        if getattr(family, trait):
            yield moved(family.having(**{trait: False}))
    shapes = list(space.families.shapes)
    for shape in shapes[: min(shapes.index(family.shapes[0]), 2)]:
        yield moved(replace(family, shapes=(shape, shape)))
    for size in () if family.symmetric else _INDICES:
        if (count := getattr(family, size)) > 1 and not (
            size == "examples" and (family.probing or count <= 2 * family.skewed)
        ):
            for gone in range(count):
                shapes_left = 2 * (family.shapes[1 - gone],) if size == "terms" else family.shapes
                yield moved(replace(family, shapes=shapes_left).having(**{size: count - 1}), size, gone)


def _simpler(key: Key, value: Number, scale: Scale) -> list[Number]:
    """Simpler values, the simplest first."""
    if key[0] in ROW_NUMBERS or is_size(key, value) or not value:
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
