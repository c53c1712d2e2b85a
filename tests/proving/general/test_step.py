"""The symbolic step, with numbers put in for its atoms, equals what the exact engine computes."""

import random
from fractions import Fraction
from itertools import product
from statistics import mean as average

import pytest
from flint import fmpq

import boundkit as bk
from boundkit.notation import E_A, L_S, dist, eta, grad, grad_norm, i, inner, mean, neighbour, state, w, x
from boundkit.trusted.general.argument import Arrangement, Derivation, Lemma
from boundkit.trusted.general.language import index, part
from boundkit.trusted.general.obligations import Ledger
from boundkit.trusted.general.premises import scope_of
from boundkit.trusted.general.setting import Setting
from boundkit.trusted.general.stepping import Table
from boundkit.trusted.general.terms import Draw

N, D, POSITION, STEP = 3, 2, 1, Fraction(2, 3)


class Stale(bk.SAGA):
    """Its table starts elsewhere, so that no term of a step cancels."""

    def start(self, f, w):
        return bk.State(w=w, mean=f.grad(-2 * w), table=f.table(lambda i: f.grad(-2 * w, i)))


class Loopless(bk.Method):
    step: bk.Scalar

    def start(self, f, w):
        return bk.State(w=w, anchor=w / 3, full=f.grad(w / 3))

    def advance(self, f, s):
        i = f.draw()
        anchor, full = bk.cond(f.coin(0.25), lambda: (s.w, f.grad(s.w)), lambda: (s.anchor, s.full))
        return bk.State(w=s.w - self.step * (f.grad(s.w, i) - f.grad(s.anchor, i) + s.full), anchor=anchor, full=full)


class Twice(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        ahead = s.w - self.step * f.grad(s.w, f.draw())
        return bk.State(w=s.w - self.step / f.j * f.grad(ahead, f.draw()))


ROW, ANCHOR = state("table")(2)[i], state("anchor")(2)
ALONE = dist(w(2), w(1)) ** 2 + 2 * L_S(w(2)) + 3 * grad_norm(w(2)) ** 2 + 5 * inner(w(2), grad(w(1)))
APART = dist(w(2), neighbour(w(2), i)) ** 2 + inner(w(2), neighbour(w(2), i)) + L_S(neighbour(w(2), i))
INNER = dist(x(2, 1), w(1)) ** 2 + L_S(x(2, 1))
CASES = {
    "SGD": (bk.SGD(eta), ALONE),
    "SGD, coupled": (bk.SGD(eta), APART),
    "RCD": (bk.RCD(eta), ALONE),
    "RCD, coupled": (bk.RCD(eta), APART),
    "a batch": (bk.methods.MinibatchSGD(eta, 2), ALONE),
    "two draws": (Twice(eta), ALONE),
    "two draws, coupled": (Twice(eta), APART),
    "a table": (Stale(eta), ALONE + mean(dist(ROW, grad(w(2), i)) ** 2 + inner(ROW, state("mean")(2)))),
    "a table, coupled": (Stale(eta), APART + mean(dist(ROW, w(2)) ** 2)),
    "a coin": (Loopless(eta), ALONE + dist(ANCHOR, w(2)) ** 2 + inner(state("full")(2), w(2))),
    "a coin, coupled": (Loopless(eta), APART + dist(ANCHOR, neighbour(ANCHOR, i)) ** 2 + inner(ANCHOR, w(2))),
    "an epoch": (bk.SVRG(eta, 2), INNER),
    "an epoch, coupled": (bk.SVRG(eta, 2), INNER + dist(x(2, 1), neighbour(x(2, 1), i)) ** 2),
}


class Numbers:
    """Gives each atom its value on Huber's loss, by enumerating the draws."""

    def __init__(self, rng, frame, known):
        self.rows = [[Fraction(rng.randint(-4, 4), 2) for _ in range(D)] for _ in range(N + 1)]
        self.targets = [Fraction(rng.randint(-4, 4), 2) for _ in range(N + 1)]
        self.start = [Fraction(rng.randint(1, 5), 3) for _ in range(D)]
        self.frame, self.known = frame, known
        self.shared = [each for each in range(N) if not frame.world.run.losses.coupled or each != POSITION]

    def ratio(self, number):
        given = {"n": N, "d": D, "eta": STEP, "s": 0, "i": POSITION + 1}
        names = [str(each).partition("[")[0] for each in self.frame.scope.region.symbols.meanings]
        point = [fmpq(*Fraction(given.get(name, 0)).as_integer_ratio()) for name in names]
        point += [fmpq(0)] * (number.top.context().nvars() - len(point))
        value = number.top(*point) / number.bottom(*point)
        return Fraction(int(value.p), int(value.q))

    def examples(self, place, drawn):
        named = {"mean": self.shared, "own": [POSITION], "replacement": [N]}
        return drawn[place] if isinstance(place, Draw) else named[place]

    def residuals(self, atom, drawn):
        point = self.vector(atom.parts[0], drawn)
        for at in self.examples(atom.place, drawn):
            yield self.rows[at], sum(map(Fraction.__mul__, self.rows[at], point)) - self.targets[at]

    def vector(self, linear, drawn):
        parts = [[self.ratio(weight) * each for each in self.atom(atom, drawn)] for atom, weight in linear]
        return [sum((each[c] for each in parts), Fraction(0)) for c in range(D)]

    def atom(self, atom, drawn):
        if atom.kind == "point":
            return self.start
        if atom.kind == "along":
            return [each * (c in drawn[atom.place]) for c, each in enumerate(self.atom(atom.parts[0], drawn))]
        if atom.kind == "centred":
            return [
                *map(Fraction.__sub__, self.atom(atom.parts[0].at(atom.place), drawn), self.atom(*atom.parts, drawn))
            ]
        if atom.kind == "gradient":
            slopes = [[max(-1, min(1, r)) * each for each in row] for row, r in self.residuals(atom, drawn)]
            return [average(each) for each in zip(*slopes, strict=True)]
        held = self.known[bool(atom.parts[2])][atom.parts[0]]
        return self.vector(held.row(atom.place) if isinstance(held, Table) else held, drawn)

    def number(self, atom, drawn):
        if atom.kind == "value":
            return average(
                r * r / 2 if abs(r) <= 1 else abs(r) - Fraction(1, 2) for _, r in self.residuals(atom, drawn)
            )
        return sum(map(Fraction.__mul__, *(self.atom(each, drawn) for each in atom.parts)))

    def expected(self, atom):
        draws = sorted(atom.draws, key=repr)
        ranges = (range(D) if each.kind == "coordinate" else self.shared for each in draws)
        outcomes = [list(product(each, repeat=draw.size.integer)) for draw, each in zip(draws, ranges, strict=True)]
        return average(self.number(atom, dict(zip(draws, each, strict=True))) for each in product(*outcomes))


@pytest.mark.parametrize("name", CASES)
def test_a_step_from_an_unknown_state_equals_the_exact_engine(name):
    method, number = CASES[name]
    theorem = bk.Theorem("step", algorithm=method, claim=E_A(number) <= 0)
    setting, s, coupled = Setting(theorem), index("s"), number.has(neighbour)
    # The same number s steps, or epochs, later, where the state before the step is unknown. It is evaluated at s = 0.
    later = setting.claim.lts.replace(lambda each: each in (w(2), x(2, 1)), lambda each: setting.locate(each).point)
    later = later.replace(part, lambda name, steps: part(name, steps + s * setting.period))
    origin = s * setting.period + int(setting.has_epochs)
    lemma = Lemma(((s, 0 * s, 0 * s + 9),), later, later, "direct")
    ledger = Ledger.of(scope_of(setting, Arrangement()))
    frame = ledger.for_lemma(lemma, 0, Derivation((), (origin,), coupled)).frame
    form = frame.form(later)
    assert any("state" in atom.name for atom, _ in form)

    steps, zero = int(setting.has_epochs), frame.scope.number(0 * s)
    known = {twin: frame.world.state(zero, steps, twin, frame.scope) for twin in {False, coupled}}
    rng = random.Random(name)
    for _ in range(2):
        numbers = Numbers(rng, frame, known)
        problem = bk.Problem(numbers.rows, numbers.targets, bk.losses.Huber(1), start=numbers.start)
        given = {"at": {"n": N, "eta": STEP, "i": POSITION + 1}, "ghost": [N] * N} if coupled else {"at": {"eta": STEP}}
        exact = bk.check(theorem, problem, sample=range(N), exact=True, **given)
        assert sum(numbers.ratio(weight) * numbers.expected(atom) for atom, weight in form) == Fraction(
            exact.lhs.fraction
        )


def test_the_mean_of_a_table_and_the_full_gradient_are_derived_and_not_assumed():
    class Forgetful(bk.SAGA):
        def advance(self, f, s):
            i = f.draw()
            return bk.State(w=s.w - self.step * s.mean, mean=s.mean, table=s.table.set(i, f.grad(s.w, i)))

    class Empty(bk.SAGA):
        def start(self, f, w):
            return bk.State(w=w, mean=f.grad(w), table=f.table(lambda i: 0 * w))

    def invariants(method):
        theorem = bk.Theorem("any", algorithm=method, claim=E_A(L_S(w(2))) <= 0)
        return [tuple(each) for each in Ledger.of(scope_of(Setting(theorem), Arrangement())).invariants()]

    assert invariants(bk.SAGA(eta)) == [("mean", "table", 0)]
    assert invariants(bk.SVRG(eta, 5)) == [("full", "reference", 1)]
    assert invariants(Forgetful(eta)) == invariants(Empty(eta)) == []
