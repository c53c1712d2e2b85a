"""Vectors as linear combinations of atoms, and their expected inner products.

A draw is a formal random variable, uniform and independent of everything else. A vector that depends on a drawn
example is its mean over the examples plus a centred part, and the centred part is orthogonal to whatever does not
depend on that draw. This is what makes n a symbol. A drawn coordinate keeps 1/d of an inner product.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count
from typing import NamedTuple, TypeAlias

from boundkit.trusted.general.ratios import ONE, Ratio


class Draw(NamedTuple):
    kind: str  # "example", "batch" or "coordinate"
    number: int
    size: Ratio = ONE


# The function that a value or a gradient is taken of: a drawn example, or one of the names below.
Place: TypeAlias = "Draw | str"
MEAN = "mean"  # over the sample; beside a neighbour, over the n − 1 shared examples
OWN, REPLACEMENT = "own", "replacement"  # z_i and z_i′
ANY_EXAMPLE, ANY_COORDINATE = Draw("example", -1), Draw("coordinate", 0)


class Atom:
    """A vector or a number that is not broken down further. Atoms with the same name are the same."""

    def __init__(self, kind: str, *parts: Atom | Linear | Ratio | str, place: Place = "") -> None:
        self.kind, self.parts, self.place = kind, parts, place
        self.name = f"{kind}[{place!r}]{parts!r}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Atom) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __lt__(self, other: Atom) -> bool:
        return self.name < other.name

    def __repr__(self) -> str:
        return self.name

    @cached_property
    def draws_within(self) -> frozenset[Draw]:
        return frozenset(draw for part in self.parts if isinstance(part, Atom | Linear) for draw in part.draws)

    @property
    def draws(self) -> frozenset[Draw]:
        return self.draws_within | {self.place} if isinstance(self.place, Draw) else self.draws_within

    @cached_property
    def variables(self) -> frozenset[int]:
        return frozenset(each for part in self.parts if not isinstance(part, str) for each in part.variables)

    @property
    def is_fresh(self) -> bool:
        """Whether its place is a draw on which nothing else in it depends."""
        return isinstance(self.place, Draw) and self.place not in self.draws_within

    def at(self, place: Place) -> Atom:
        return Atom(self.kind, *self.parts, place=place)


CONSTANT = Atom("one")


class Linear:
    """A linear combination of atoms: a vector, or the expectation of a number. Immutable."""

    def __init__(self, terms: Iterable[tuple[Atom, Ratio]] = ()) -> None:
        total: dict[Atom, Ratio] = {}
        for atom, weight in terms:
            total[atom] = total[atom] + weight if atom in total else weight
        self.terms = {atom: weight for atom, weight in total.items() if weight}

    @classmethod
    def of(cls, atom: Atom, weight: Ratio = ONE) -> Linear:
        return cls([(atom, weight)])

    @classmethod
    def sum(cls, parts: Iterable[Linear]) -> Linear:
        return cls(term for part in parts for term in part)

    def __iter__(self) -> Iterator[tuple[Atom, Ratio]]:
        return iter(self.terms.items())

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: Linear) -> Linear:
        return Linear([*self, *other])

    def __sub__(self, other: Linear) -> Linear:
        return self + other * -1

    def __mul__(self, factor: Ratio | int) -> Linear:
        return self if factor is ONE else Linear((atom, weight * factor) for atom, weight in self)

    def __repr__(self) -> str:
        return repr(sorted(self))

    @property
    def draws(self) -> frozenset[Draw]:
        return frozenset(draw for atom in self.terms for draw in atom.draws)

    @property
    def variables(self) -> frozenset[int]:
        return frozenset(each for atom, weight in self for each in atom.variables | weight.variables)


def along(vector: Linear, coordinate: Draw) -> Linear:
    """The vector with its other coordinates set to 0."""
    return Linear((_along(atom, coordinate), weight) for atom, weight in vector)


def _along(atom: Atom, coordinate: Draw) -> Atom:
    return atom if atom.place == coordinate else Atom("along", atom, place=coordinate)


def expected_value(atom: Atom) -> Atom:
    """The expectation of a loss: that of a fresh example is the mean loss."""
    return atom.at(MEAN) if atom.is_fresh else atom


def expected_inner(first: Linear, second: Linear, dimension: Ratio) -> Linear:
    """E⟨first, second⟩, as a combination of the expected inner products of atoms."""
    left, right = ([(piece, weight) for atom, weight in each for piece in _pieces(atom)] for each in (first, second))
    return Linear(
        (found[0], x * y * found[1]) for a, x in left for b, y in right if (found := _product(a, b, dimension))
    )


def plain_inner(first: Linear, second: Linear) -> Linear:
    """⟨first, second⟩ at any one value of the draws. Each vector is split along one coordinate and across it."""

    def split(vector: Linear) -> tuple[Linear, Linear]:
        across = [(Atom("across", atom), weight) for atom, weight in vector if atom.place != ANY_COORDINATE]
        return along(vector, ANY_COORDINATE), Linear(across)

    halves = zip(split(first), split(second), strict=True)
    return Linear((_pair(a, b), x * y) for left, right in halves for a, x in left for b, y in right)


def _pieces(atom: Atom) -> list[Atom]:
    """Atoms that add up to it: a mean and a centred part, if it is a fresh example's."""
    if atom.kind == "along":
        return [Atom("along", piece, place=atom.place) for piece in _pieces(_inside(atom))]
    return [atom.at(MEAN), centred(atom)] if atom.is_fresh and atom.kind != "centred" else [atom]


def centred(atom: Atom) -> Atom:
    """A fresh example's vector less its mean."""
    return Atom("centred", atom.at(MEAN), place=atom.place)


def _product(a: Atom, b: Atom, dimension: Ratio) -> tuple[Atom, Ratio] | None:
    """E⟨a, b⟩ as a multiple of one atom, or None if it is 0."""
    for one, other in ((a, b), (b, a)):
        if not one.is_fresh:
            continue
        alike = other.kind == one.kind and other.place == one.place and other.is_fresh
        if one.kind == "along" and (alike or one.place not in other.draws):
            found = _product(_inside(one), _inside(other) if alike else other, dimension)
            return found and (found[0], found[1] / dimension)
        if one.kind == "centred" and one.place not in other.draws:
            return None
        if one.kind == "centred" and alike:  # any fresh draw gives the same, so take the first
            assert isinstance(one.place, Draw)
            used = one.draws_within | other.draws_within
            draw = next(draw for number in count() if (draw := Draw("example", number)) not in used)
            return _pair(one.at(draw), other.at(draw)), ONE / one.place.size
    return _pair(a, b), ONE


def _inside(atom: Atom) -> Atom:
    (inside,) = atom.parts
    assert isinstance(inside, Atom)
    return inside


def _pair(a: Atom, b: Atom) -> Atom:
    return Atom("inner", *sorted((a, b)))


def sides(pair: Atom) -> tuple[Atom, Atom]:
    """The two vectors of an inner product."""
    first, second = pair.parts
    assert isinstance(first, Atom)
    assert isinstance(second, Atom)
    return first, second
