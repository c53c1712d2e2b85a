"""All that the assumptions say about the unknowns. A certificate names these facts; it cannot add to them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

from flint import fmpq

from boundkit.arithmetic.exact import Number, rational
from boundkit.trusted.sized.classes import Entry, FunctionClass, Rule
from boundkit.trusted.sized.forms import ONE, ZERO, Form, Vector, as_form, dot, square, total
from boundkit.trusted.sized.unknowns import Shares, Unknowns, shares
from boundkit.trusted.sized.world import Sample

POSITIVE = "1 is positive"


class Fact(NamedTuple):
    form: Form  # is not negative
    equality: bool = False  # or even 0, so that its multiplier may have either sign


class Family(NamedTuple):
    """One fact for each two entries."""

    rule: Rule
    entries: Sequence[Entry]


@dataclass(frozen=True)
class Hypotheses:
    each: FunctionClass  # of every example
    risk: FunctionClass  # of the mean loss on each of the `samples`, to which the fields below also refer
    samples: tuple[Sample, ...]
    composite: bool = False
    interpolating: bool = False
    polyak_lojasiewicz: Number | None = None
    deviation: Number | None = None  # σ


class Model(Unknowns):
    def __init__(self, hypotheses: Hypotheses, examples: Sample, population: Sample | None, coordinates: int) -> None:
        super().__init__(examples, population, coordinates, hypotheses.composite)
        self.hypotheses, self._assumed = hypotheses, dict.fromkeys(map(shares, hypotheses.samples))
        self.minimiser_assumed = False  # whether the claim speaks of w_S
        self.facts: dict[str, Fact] = {POSITIVE: Fact(square(ONE))}
        self.families: dict[str, Family] = {}

    def _class(self, weights: Shares) -> FunctionClass:
        return self.hypotheses.risk if weights in self._assumed else self.hypotheses.each

    def is_differentiable(self, sample: Sample) -> bool:
        kind = self._class(shares(sample))
        return kind.alpha is not None or kind.coordinate_alpha is not None or kind.quadratic

    def interpolates(self, sample: Sample) -> bool:
        return self.hypotheses.interpolating and self.regulariser is None and shares(sample) in self._assumed

    def has_minimiser(self, sample: Sample) -> bool:
        return self.minimiser_assumed or self._class(shares(sample)).strongly_convex

    def is_in_box(self, x: Vector) -> bool:
        """A Lipschitz constant may hold on a box alone."""
        return x.key in self.visited

    def conclude(self) -> None:
        """Writes down the facts, once the claim has asked all that it needs."""
        for weights in dict.fromkeys([*self._assumed, *self.optima, *self.infima]):
            self._about_risk(weights)
        for example in sorted(self.losses):
            self._about_loss(example)
        if self.regulariser is not None:
            self._between("regulariser", FunctionClass(mu=fmpq(0)), self.regulariser.entries)
        self._about_roots_and_minima()
        for example, g in self.balanced.items():  # its mean is 0, and the other factor is independent of it
            for (block, number), unknown in self.axes.items():
                if block >= 0 and example not in unknown.depends and (block, number) not in self.start.parts:
                    name = f"loss {example + 1}: mean gradient at w_star against {number}.{block + 1}"
                    self.facts[name] = Fact(dot(g, Vector({(block, number): fmpq(1)})), equality=True)

    def _about_loss(self, example: int) -> None:
        name, kind = f"loss {example + 1}", self._class(shares((example,)))
        entries = self.losses[example].entries
        if kind.nonnegative and kind.strongly_convex and all(each.g.parts for each in entries):
            # It has a minimiser, and is not negative there.
            self._add(self.losses[example], self.start + self._fresh("point", frozenset([example])), ZERO)
        self._between(name, kind, entries)
        for at, entry in enumerate(entries):
            if kind.nonnegative:
                self._note(f"{name}: nonnegative at {at}", kind.above(Form(), entry, self.coordinates))
            if self.is_in_box(entry.x) and self.losses[example].taken.get(entry.x.key) is entry:
                self._note(f"{name}: Lipschitz at {at}", kind.slopes(entry, self.coordinates))

    def _about_risk(self, weights: Shares) -> None:
        kind, assumed, name = self._class(weights), weights in self._assumed, _name_of_risk(weights)
        rate = self.hypotheses.polyak_lojasiewicz if assumed and self.regulariser is None else None
        deviation = self.hypotheses.deviation if assumed and len(weights) > 1 else None
        if rate is not None:
            self.infimum(next(each for each in self.hypotheses.samples if shares(each) == weights))
        floor = self.infima.get(weights)
        if weights in self.optima and not kind.convex:  # with convexity, that it is a minimum follows from the rest
            floor = self.optima[weights].f + self.penalty(self.optima[weights].x)
        own_class = len(weights) > 1 and kind != self.hypotheses.each
        if not own_class and floor is None and rate is None and deviation is None:
            return
        entries = self._mean_entries(weights)
        if own_class:
            optimum = [self.optima[weights]] if weights in self.optima else []
            others = [each for each in entries if not any(_same(each, best) for best in optimum)]
            self._between(name, kind, optimum + others)
        for at, entry in enumerate(entries):
            if floor is not None and self.regulariser is None:
                self._note(f"{name}: above its infimum at {at}", kind.above(floor, entry, self.coordinates))
            elif floor is not None and self.regulariser is not None and entry.x.key in self.regulariser.values:
                self.facts[f"{name}: above its infimum at {at}"] = Fact(entry.f + self.penalty(entry.x) - floor)
            if rate is not None:
                gap = entry.f - (self.infima.get(weights) or self.optima[weights].f)
                self.facts[f"{name}: Polyak-Lojasiewicz at {at}"] = Fact(square(entry.g) - gap * (2 * rate))
            if deviation is not None:
                noise = total(square(self.gradient(i, entry.x) - entry.g) * rational(share) for i, share in weights)
                self.facts[f"{name}: bounded variance at {at}"] = Fact(as_form(deviation * deviation) - noise)
        if weights in self.infima and kind.nonnegative and self.regulariser is None:
            self.facts[f"{name}: nonnegative infimum"] = Fact(self.infima[weights])

    def _mean_entries(self, weights: Shares) -> list[Entry]:
        """Of the mean loss, wherever the gradient of one of its terms was asked for."""
        asked = (self._loss(example).taken.items() for example, _ in weights)
        means = []
        for x in {key: entry.x for each in asked for key, entry in each}.values():
            terms = [(self.entry(example, x), rational(share)) for example, share in weights]
            g, f = sum((a.g * share for a, share in terms), ZERO), total(a.f * share for a, share in terms)
            means.append(Entry(x, g, as_form(f)))
        return means

    def _between(self, name: str, kind: FunctionClass, entries: Sequence[Entry]) -> None:
        self.families |= {f"{name}: {law}": Family(rule, entries) for law, rule in kind.pair_rules(self.coordinates)}
        for law, rule in kind.line_rules():
            for c in range(self.coordinates):
                lines: dict[Hashable, list[int]] = defaultdict(list)
                for at, entry in enumerate(entries):
                    lines[(entry.x - entry.x.along(c)).key].append(at)
                for a, b in (pair for line in lines.values() for pair in permutations(line, 2)):
                    self.facts[f"{name}: {law} along {c + 1} at {a}, {b}"] = Fact(rule(entries[a], entries[b]))

    def _about_roots_and_minima(self) -> None:
        for at, (root, _, radicand) in enumerate(self.roots):
            self.facts[f"root {at}: its square"] = Fact(radicand - square(root), equality=True)
            self.facts[f"root {at}: nonnegative"] = Fact(dot(root, ONE))
        self.families["roots: Cauchy-Schwarz"] = Family(lambda a, b: dot(a.x, b.x) - dot(a.g, b.g), self.roots)
        self.families["roots: Cauchy-Schwarz, opposed"] = Family(lambda a, b: dot(a.x, b.x) + dot(a.g, b.g), self.roots)
        for at, (least, terms) in enumerate(self.minima):
            self._note(
                f"minimum {at}", ((f": at most term {k}", as_form(each) - least) for k, each in enumerate(terms))
            )

    def _note(self, name: str, forms: Iterable[tuple[str, Form]]) -> None:
        self.facts |= {name + suffix: Fact(form) for suffix, form in forms}


def _same(a: Entry, b: Entry) -> bool:
    return a.x.key == b.x.key and a.g.key == b.g.key


def _name_of_risk(weights: Shares) -> str:
    terms = (f"{example + 1}" + f" ({share})" * (share * len(weights) != 1) for example, share in weights)
    return f"risk on {', '.join(terms)}"
