"""The facts that a derivation is offered: the rules, at the points that its goal has values or gradients of."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

import sympy as sp
from sympy.core.symbol import Str

from boundkit.errors import InputError
from boundkit.notation import operators as op
from boundkit.proving.general.shapes import is_mean, least_weight, terms
from boundkit.statements import assumptions as own
from boundkit.trusted.general import language as say
from boundkit.trusted.general.argument import Use
from boundkit.trusted.general.frame import Frame
from boundkit.trusted.general.language import ALL, NEIGHBOUR, REPLACED, SAMPLE, SHARED, TWIN
from boundkit.trusted.general.rules.fact import Subject
from boundkit.trusted.general.setting import Setting
from boundkit.trusted.general.terms import MEAN, Atom, Linear
from boundkit.trusted.general.translation import vector_of
from boundkit.trusted.refusals import Unproved

Bundle = tuple[Use, ...]  # facts that share one unknown weight
_QUERIES = 6
_RARITIES = {
    "lemma": 0,
    "least_on_sample": 0,
    "above_infimum": 0,
    "smooth_coordinate": 0,
    "nonnegative": 2,
    "strongly_convex": 4,
    "smooth_gradient": 4,
    "smooth_below": 6,
    "alike_gradients": 6,
    "strongly_convex_smooth": 6,
}


def use(rule: str, *of: sp.Basic | int) -> Bundle:
    return (Use(rule, tuple(map(sp.sympify, of)), sp.S.One),)


def rarity(bundle: Bundle, is_citing: bool) -> int:
    """How seldom a proof in the literature uses such a fact. The terms of a potential count as 3."""
    rule = bundle[0].rule
    if rule == "smooth_above" and len(bundle) > 1:  # a bound on the gradient by the value
        return 4
    is_upper = rule == "strongly_convex" and isinstance(bundle[0].of[1], op.Point)
    if rule == "nonnegative" and is_citing:  # it links the lemmas, of which as few as possible should be kept
        return -1
    is_least = rule == "convex" and bundle[0].of[2] == op.w_S
    return _RARITIES.get(rule, 1) + is_upper - is_least


def state_point(setting: Setting, name: str, steps: sp.Expr) -> sp.Expr:
    """A part of the state, in the notation if that has a name for it."""
    return op.w(steps + 1) if name == "w" and not setting.has_epochs else say.part(Str(name), steps)


@dataclass(frozen=True)
class Point:
    at: sp.Expr
    is_valued: bool
    is_sloped: bool
    by_example: bool  # the goal has the gradients of single examples here
    is_drawn_at: bool  # it depends on one draw, and the goal has the gradient of another there
    is_random: bool  # it depends on the draws of a computed step


class Offers:
    """The most useful come first. What the theorem's assumptions do not allow is refused later, by the rule itself."""

    def __init__(self, frame: Frame, formulas: Sequence[sp.Expr], origins: Sequence[sp.Expr], forms: Iterable[Linear]):
        self.frame, self.setting, self.formulas = frame, frame.scope.setting, formulas
        self.atoms = {inner for form in forms for atom, _ in form for inner in _within(atom)}
        self.points = list(self._points(self._candidates(origins)))

    def _candidates(self, origins: Sequence[sp.Expr]) -> Iterator[sp.Expr]:
        setting = self.setting
        named = [point for each in self.formulas for point in _measured_points(each)]
        if origins:
            parts = [name for name, kind in setting.program.kinds.items() if kind == "vector"]
            named += [state_point(setting, name, steps) for steps in origins for name in parts]
            named += [say.queried(at, steps) for steps in origins for at in range(_QUERIES)]
        named += [each for each in (op.w_S, op.w_star) if any(formula.has(each) for formula in self.formulas)]
        named.append(op.w(1))
        plain = [each.replace(op.neighbour, lambda point, *_: point) for each in named]
        return iter(dict.fromkeys(each for each in plain if not each.has(say.EXAMPLE, say.TWIN)))

    def _points(self, candidates: Iterable[sp.Expr]) -> Iterator[Point]:
        seen: set[str] = set()
        for candidate in candidates:
            try:
                vectors = self.frame.vectors(candidate)
            except (Unproved, InputError):
                continue
            names, is_drawn = {repr(each) for each in vectors}, any(each.draws for each in vectors)
            atoms = [
                each for each in self.atoms if each.kind != "centred" and each.parts and repr(each.parts[0]) in names
            ]
            gradients = [each for each in atoms if each.kind == "gradient"]
            is_valued = any(each.kind == "value" for each in atoms)
            is_copy = len(names) > 1 and not is_drawn and all(len(each.terms) == 1 for each in vectors)
            if names <= seen or is_copy or not (is_valued or gradients or isinstance(candidate, op.Point)):
                continue
            seen |= names
            centres = {each.parts[0] for each in self.atoms if each.kind == "centred"}
            by_example = any(each.place != MEAN or each in centres for each in gradients)
            is_sloped = bool(gradients) or candidate == op.w_S
            is_drawn_at = is_drawn and any(each.is_fresh or each in centres for each in gradients)
            yield Point(candidate, is_valued, is_sloped, by_example, is_drawn_at, is_drawn or len(names) > 1)

    def bundles(self, thorough: bool) -> Iterator[Bundle]:
        for each in self.frame.scope.region.symbols.meanings:
            if isinstance(each, say.known):
                yield use("known_at_start", *each.args)
        yield from self._of_sums()
        if self.frame.world.run.losses.coupled:
            yield from self._of_neighbours(thorough)
        else:
            yield from self._of_pairs(thorough)
            yield from self._of_later_draws()
        for point in self.points:
            yield from self._of_one(point, thorough)
        if any(each.kind == "length" for each in self.atoms):
            lengths = (core for each in self.formulas for _, core in terms(each, self.setting))
            yield from (use("length", vector_of(each)) for each in lengths if isinstance(each, op.LENGTHS))

    def _constants(self, name: sp.Basic, *kinds: type[own.Constant]) -> list[sp.Expr]:
        return Subject(self.frame, name).constants(*kinds)

    def _of_sums(self) -> Iterator[Bundle]:
        for point in (each.at for each in self.points if is_mean(each.at)):
            yield use("jensen", op.L_S(point))
            yield use("jensen", op.dist(point, op.neighbour(point)) ** 2)
        for _, core in (each for formula in self.formulas for each in terms(formula, self.setting)):
            if isinstance(plain := core.base if core.is_Pow else core, op.dist) and is_mean(plain.args[0]):
                yield use("jensen", core)
            if isinstance(core, op.least):
                yield use("least_below_mean", core, least_weight(core, self.setting))
            if isinstance(core, sp.Sum) and any(each.kind == "sum" for each in self.atoms):
                ((weight, measured),) = terms(core.function, self.setting)
                facts = []
                if isinstance(measured, op.L_S):
                    facts = [*use("nonnegative", SAMPLE, *measured.args), *use("least_on_sample", *measured.args)]
                elif isinstance(measured, op.L):
                    facts = [*use("nonnegative", say.POPULATION, *measured.args)]
                elif measured.is_Pow and isinstance(measured.base, op.LENGTHS):
                    facts = [*use("square", vector_of(measured.base))]
                yield from ((Use(each.rule, each.of, weight, None, tuple(reversed(core.limits))),) for each in facts)

    def _of_pairs(self, thorough: bool) -> Iterator[Bundle]:
        pairs = sorted(
            permutations(self.points, 2), key=lambda pair: not any(isinstance(each.at, op.Point) for each in pair)
        )
        later = []
        for a, b in pairs:
            yield use("proximal", a.at, b.at)
            if not (b.is_sloped or (thorough and not b.is_random)):
                continue
            anchored = isinstance(a.at, op.Point) or isinstance(b.at, op.Point)
            both = (a.is_sloped or thorough) and not a.is_random
            name = ALL if both and (a.by_example or b.by_example) and not b.is_random else SAMPLE
            if name == ALL and not anchored and not thorough and self._has_minimiser:
                continue
            for each in dict.fromkeys((name, SAMPLE)):
                smooth, curved = self._constants(each, own.Smooth), self._constants(each, own.StronglyConvex)
                is_convex = Subject(self.frame, each).is_(own.Convex, own.StronglyConvex)
                if both and smooth and is_convex:
                    yield from (use("convex_smooth", each, a.at, b.at, alpha) for alpha in smooth)
                    later += [use("strongly_convex_smooth", each, a.at, b.at, x, mu) for x in smooth for mu in curved]
                    if each == ALL and smooth == self._constants(SAMPLE, own.Smooth):
                        break
                elif each == ALL:
                    yield from (use("smooth_gradient", each, a.at, b.at, alpha) for alpha in smooth)
                else:
                    yield use("convex", each, a.at, b.at)
                    yield from (use("smooth_above", each, a.at, b.at, alpha) for alpha in smooth)
                    later += [use("smooth_gradient", each, a.at, b.at, alpha) for alpha in smooth if both]
                    later += [use("smooth_below", each, a.at, b.at, x) for x in smooth if thorough and not is_convex]
            yield from (
                use("strongly_convex", SAMPLE, a.at, b.at, mu) for mu in self._constants(SAMPLE, own.StronglyConvex)
            )
            for alpha in self._constants(SAMPLE, own.CoordinateSmooth) if a.is_random else ():
                yield use("smooth_coordinate", SAMPLE, a.at, b.at, alpha)
        yield from later

    def _of_later_draws(self) -> Iterator[Bundle]:
        """A step may draw an example at a point that an earlier draw led to."""
        for a in (each.at for each in self.points if each.is_drawn_at):
            yield from (use("variance", a, each) for each in self._constants(SAMPLE, own.BoundedVariance))
            for alpha in self._constants(ALL, own.Smooth) if self._has_minimiser else ():
                yield from (use("convex_smooth", ALL, *pair, alpha) for pair in permutations((a, op.w_S)))
                yield use("square_of", ALL, say.slope(say.EXAMPLE, a) - 2 * say.slope(say.EXAMPLE, op.w_S))

    @property
    def _has_minimiser(self) -> bool:
        return any(each.at == op.w_S for each in self.points)

    def _self_bounding(self, name: sp.Basic, point: sp.Expr) -> Iterator[Bundle]:
        """‖∇f‖² ≤ 2α(f − inf f), from the value one gradient step away."""
        for alpha in self._constants(name, own.Smooth):
            trial = point - Subject(self.frame, name).slope(point) / alpha
            descent = use("smooth_above", name, trial, point, alpha)
            yield descent + use("nonnegative", name, trial)
            if name == SAMPLE and not Subject(self.frame, name).is_(own.Convex, own.StronglyConvex):
                yield from (descent + use(each, trial) for each in ("least_on_sample", "above_infimum"))

    def _of_one(self, point: Point, thorough: bool) -> Iterator[Bundle]:
        a, coupled = point.at, self.frame.world.run.losses.coupled
        if a in (op.w(1), op.w_star):
            yield use("fixed_point", a)
        if point.is_valued or (point.is_sloped and not coupled):
            if self._has_minimiser or not coupled:
                yield use("least_on_sample", a)
            if not self._constants(SAMPLE, own.Smooth):  # otherwise the gradient at w_S is known to be 0
                yield from (use("quadratic_growth", a, mu) for mu in self._constants(SAMPLE, own.StronglyConvex))
            yield use("above_infimum", a)
            yield use("nonnegative", SAMPLE, a)
            if any(each.place == say.POPULATION.name for each in self.atoms):
                yield use("nonnegative", say.POPULATION, a)
            for mu in self._constants(SAMPLE, own.PolyakLojasiewicz):
                yield from (use("constant_risk", a, alpha, mu) for alpha in self._constants(SAMPLE, own.Smooth))
            if thorough:
                yield use("least_on_population", a)
        if point.is_sloped and not coupled and not point.is_random:
            name = ALL if point.by_example else SAMPLE
            yield from (use("variance", a, each) for each in self._constants(SAMPLE, own.BoundedVariance))
            yield from (use("polyak_lojasiewicz", a, each) for each in self._constants(SAMPLE, own.PolyakLojasiewicz))
            yield from (
                use("gradient_square", name, a, each) for each in self._constants(name, own.Lipschitz, own.LipschitzL1)
            )
            if thorough or not self._has_minimiser or not Subject(self.frame, name).is_(own.Convex, own.StronglyConvex):
                yield from self._self_bounding(name, a)
        yield from (use("bounded", a, each) for each in self.setting.assumed.constants(own.Bounded))

    def _of_neighbours(self, thorough: bool) -> Iterator[Bundle]:
        draws = self.setting.theorem.algorithm is not None and any(
            each.name == "draw" for each in self.setting.program.operations
        )
        population = {repr(each.parts[0]) for each in self.atoms if each.place == say.POPULATION.name}
        for point in (each for each in self.points if not each.is_random and not isinstance(each.at, op.Point)):
            a, b = point.at, op.neighbour(point.at)
            generalises = a != op.w(1) and repr(self.frame.vectors(a)[0]) in population
            yield from (use(each, a) for each in ("uniform_index", "exchange"))
            if generalises and not point.is_sloped:
                yield use("fresh_example", a)
                yield from (use("smooth_above", REPLACED, b, a, each) for each in self._constants(REPLACED, own.Smooth))
                yield from self._self_bounding(REPLACED, a)
                for bound in self._constants(REPLACED, own.Lipschitz, own.LipschitzL1):
                    yield from (use("value_change", REPLACED, *pair, bound) for pair in ((a, b), (b, a)))
            if any(each.place == say.TEST.name for each in self.atoms):
                yield from (
                    use("value_change", say.TEST, a, b, each) for each in self._constants(say.TEST, own.Lipschitz)
                )
            if any(each.place == say.GHOST.name for each in self.atoms) or (generalises and point.is_sloped):
                yield from (use(each, a) for each in ("uniform_replacement", "fresh_ghost"))
            if not point.is_sloped:
                continue
            crosses = any(each.has(say.crossed) for each in self.formulas)
            for name in ((SHARED, TWIN) if thorough or crosses else (SHARED,)) if draws else (NEIGHBOUR,):
                yield from self._between(name, a, b, thorough)
            for name, at in ((REPLACED, a), (TWIN, b if draws else a)):
                yield from self._self_bounding(name, at)
                yield from (use("gradient_square", name, at, each) for each in self._constants(name, own.Lipschitz))
            if draws:
                yield use("alike_gradients", a)

    def _between(self, name: sp.Basic, a: sp.Expr, b: sp.Expr, thorough: bool) -> Iterator[Bundle]:
        """Facts on the difference of two gradients. Each is taken both ways, so that the values cancel."""
        smooth, curved = self._constants(name, own.Smooth), self._constants(name, own.StronglyConvex)
        options: list[tuple[str, tuple[sp.Expr, ...]]] = [("convex_smooth", (each,)) for each in smooth]
        options += [("strongly_convex", (each,)) for each in curved]
        options += [("strongly_convex_smooth", (alpha, mu)) for alpha in smooth for mu in curved if thorough]
        options += [("convex", ())] * (not smooth)
        yield from (use(rule, name, a, b, *more) + use(rule, name, b, a, *more) for rule, more in options)
        for alpha in self._constants(name, own.CoordinateSmooth) if self.setting.mode == "worst" else ():
            yield from (
                use("smooth_above", name, a, b, each) + use("smooth_above", name, b, a, each) for each in smooth
            )
            yield self._along_one(name, a, b, alpha) + self._along_one(name, b, a, alpha)
        if not Subject(self.frame, name).is_(own.Convex, own.StronglyConvex):
            yield from (use("smooth_gradient", name, a, b, each) for each in smooth)

    def _along_one(self, name: sp.Basic, a: sp.Expr, b: sp.Expr, alpha: sp.Expr) -> Bundle:
        """A convex function's height above a tangent bounds the change in one partial derivative."""
        f = Subject(self.frame, name)
        trial = a - op.along(f.slope(a) - f.slope(b), say.coordinate) / alpha
        return use("smooth_coordinate", name, trial, a, alpha) + use("convex", name, trial, b)


def _within(atom: Atom) -> Iterator[Atom]:
    """The atom and those that it is made of, outside any sum."""
    yield atom
    for part in atom.parts if not atom.kind.startswith("sum") else ():
        for inner in [part] if isinstance(part, Atom) else part.terms if isinstance(part, Linear) else ():
            yield from _within(inner)


def _measured_points(node: sp.Basic) -> Iterator[sp.Expr]:
    """The points at which a formula takes a value or a gradient. Of a sum, those of its last term."""
    if isinstance(
        node, op.L_S | op.L | op.L_ghost | op.loss | op.grad | op.grad_norm | op.noise | say.value | say.slope
    ):
        yield node.args[-1]
    elif isinstance(node, sp.Sum | op.least):
        term = node.function
        for place, _, last in node.limits:
            term = term.subs(place, last)
        yield from _measured_points(term)
    else:
        yield from (point for each in node.args for point in _measured_points(each))
