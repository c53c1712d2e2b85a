"""The papers' statements: their order, their conditions, and their explicit forms written out again."""

import pickle
from math import ceil, e, log, log2, sqrt

import pytest

import boundkit as bk

VR = "3.3 3.4 3.5 4.1 5.1 5.3 5.4 6.1 6.2 6.3 6.4 B.1 B.3 B.4 B.5 B.6 B.8 B.9"
RCD = "1a 1b 2a 2b 3 4 5 6a 6b 7 8 9a 9b 10 11 A.1 A.1b A.2 A.2b A.3 F.3 F.4"
SHARPENED = "4.1 6.1 B.1 B.5 B.6"
REPAIRED = "2a 2b 3 4 5 6a 6b 7 8 9a 9b 10 A.1 A.1b F.4"
every = pytest.mark.parametrize("theorem", bk.theorems("papers"), ids=lambda theorem: theorem.id)


def test_each_variant_follows_its_statement_in_the_papers_order():
    expected = []
    for paper, numbers, varied, suffix in (("vr", VR, SHARPENED, "sharpened"), ("rcd", RCD, REPAIRED, "repaired")):
        for number in numbers.split():
            expected += [f"{paper}-{number}"] + [f"{paper}-{number}-{suffix}"] * (number in varied.split())
    assert [each.id for each in bk.theorems("papers")] == expected


@every
def test_an_entry_is_described_and_pickles(theorem):
    assert theorem.title
    assert theorem.source
    assert pickle.loads(pickle.dumps(theorem)) == theorem
    assert (theorem.claim is None) == (theorem.id == "rcd-11")


@every
def test_a_variant_names_its_statement_and_says_what_changes(theorem):
    parent, _, kind = theorem.id.rpartition("-")
    assert theorem.repairs == (parent if kind == "repaired" else None)
    assert theorem.sharpens == (parent if kind == "sharpened" else None)
    if theorem.repairs or theorem.sharpens:
        printed = bk.theorem(parent)
        assert (theorem.claim, theorem.where) != (printed.claim, printed.where)
        assert theorem.algorithm == printed.algorithm
        assert theorem.note


@pytest.mark.parametrize("number", ["1b", "2b", "6a", "7", "8", "9a", "9b", "10", "11", "A.3", "F.4"])
def test_the_proofs_that_use_a_nonnegative_loss_list_it(number):
    assert bk.Nonnegative() in bk.theorem(f"rcd-{number}").assumes


def test_a_variant_does_not_inherit_the_rate():
    assert bk.theorem("rcd-7").rate is not None
    assert bk.theorem("rcd-7").replace(id="mine").rate is None


ALPHA, MU, BEST, FIRST, R2 = 0.7, 0.05, 0.11, 0.6, 2.25
DATA = {"alpha": ALPHA, "best_risk": BEST, "initial_risk": FIRST, "initial_distance": 1.5}


def excess(gamma, opt, stab):
    return ALPHA / gamma * (BEST + opt) + opt + (ALPHA + gamma) * stab / 2


def svrg(n, m, t, eta, gamma):
    opt = (R2 + 4 * ALPHA * m * eta**2 * FIRST) / (2 * min(1, 2 - 4 * ALPHA * eta) * m * eta * t)
    return excess(gamma, opt, 8 * e * ALPHA * eta**2 * m / n * ((4 + m * t / n) * t * (BEST + opt) + 2 * FIRST))


def saga(n, t, eta, gamma):
    opt = (R2 + 4 * ALPHA * n * eta**2 * FIRST) / (2 * min(1, 2 - 4 * ALPHA * eta) * eta * t)
    return excess(gamma, opt, 8 * e * ALPHA * eta**2 * ((4 + t / n) * t * (BEST + opt) / n + 2 * FIRST))


def strong_svrg(n, m, t, eta, gamma):
    opt = FIRST / 2 ** (t - 1)
    return excess(gamma, opt, 8 * ALPHA * m * eta**2 / n * ((4 + m * t / n) * (2 * BEST + t * opt) + 4 * FIRST / 2**t))


def strong_saga(n, t, eta, gamma):
    C, q = ALPHA * (R2 + 2 * n * eta * FIRST) / 2, 1 + 1 / t - eta * MU
    risks = BEST / (eta * MU - 1 / t) + C * t * q ** (t - 1)
    return excess(gamma, C * (1 - eta * MU) ** (t - 1), 8 * ALPHA * eta**2 * ((6 + t / n) * risks / n + 4 * FIRST))


def rcd(n, d, steps, gamma):
    factor = (1 + len(steps)) * ALPHA**2 * (1 + gamma) * (2 + 1 / gamma) * e / n**2
    budget = R2 + 2 * steps[0] * FIRST
    noise = BEST / gamma + 4 * factor / d * sum(step**2 for step in steps) * BEST
    return noise + d * (1 + 1 / gamma) / (2 * sum(steps)) * budget + 2 * factor * steps[0] * budget


ROOT = sqrt(200 * FIRST)
B4_STEP, B9_STEP = 1 / (200 * MU + 18 * ALPHA), 1 / (400 * MU + 12 * ALPHA)


@pytest.mark.parametrize(
    ("id", "at", "expected"),
    [
        ("vr-5.3", {"m": 30, "t": 7, "eta": 0.5, "gamma": 3}, svrg(200, 30, 7, 0.5, 3)),
        ("vr-5.4", {"m": 30}, svrg(200, 30, 7, 1 / ROOT, ROOT)),
        ("vr-6.3", {"t": 70, "eta": 0.5, "gamma": 3}, saga(200, 70, 0.5, 3)),
        ("vr-6.4", {}, saga(200, 200, 1 / ROOT, ROOT)),
        ("vr-B.3", {"mu": MU, "m": 1500, "t": 4, "eta": 0.05, "gamma": 3}, strong_svrg(200, 1500, 4, 0.05, 3)),
        ("vr-B.4", {"mu": MU, "t": 4}, strong_svrg(200, ceil(60 * 22.6 - 1e-9), 4, B4_STEP, 10 / sqrt(log2(10)))),
        ("vr-B.8", {"mu": MU, "t": 900, "eta": 0.03, "gamma": 3}, strong_saga(200, 900, 0.03, 3)),
        ("vr-B.9", {"mu": MU, "t": 6100}, strong_saga(200, 6100, B9_STEP, 10 / log(200) ** (2 / 3))),
        ("rcd-8", {"d": 3, "t": 3, "eta": [0.9, 0.5, 0.2], "gamma": 2}, rcd(200, 3, [0.9, 0.5, 0.2], 2)),
        ("rcd-9a", {"d": 4, "t": 5, "eta": 0.4}, rcd(200, 4, [0.4] * 5, 400 / (5 * ALPHA))),
        ("rcd-9b", {"d": 4, "t": 5, "eta": 0.4}, rcd(200, 4, [0.4] * 5, 1)),
    ],
)
def test_explicit_forms(id, at, expected):
    assert bk.evaluate(id, n=200, **DATA, **at) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(("number", "ratio"), [("4.1", 1 / e), ("6.1", 1 / e), ("B.1", 0.5), ("B.6", 0.5)])
def test_sharper_stability_constants(number, ratio):
    at = {"n": 10, "t": 5, "eta": 0.05, "m": 1000, "mu": MU, "train_risk": 0.3}
    at = {name: value for name, value in at.items() if name in {*bk.theorem(f"vr-{number}").parameters, "train_risk"}}
    sharper, printed = (bk.evaluate(f"vr-{number}{suffix}", **DATA, **at) for suffix in ("-sharpened", ""))
    assert sharper / printed == pytest.approx(ratio)


def test_the_sharper_linear_rate_keeps_the_printed_conditions():
    at = {"alpha": 1, "mu": 1, "eta": 0.1, "t": 3, "initial_risk": 1, "best_risk": 0}
    assert bk.evaluate("vr-B.5-sharpened", m=50, **at) == pytest.approx(0.4**2)
    with pytest.raises(bk.ConditionError, match="rho < 1"):
        bk.evaluate("vr-B.5-sharpened", m=15, **at)


@pytest.mark.parametrize(
    ("number", "printed", "repaired"),
    [
        *((number, 2, 0.5) for number in ("2a", "2b", "7", "8", "9a", "9b", "A.1")),
        *((number, 1, 0.25) for number in ("3", "10", "A.1b")),
        *((number, 2, 1) for number in ("6a", "6b", "F.4")),
        ("5", 2, 2),
    ],
)
def test_the_largest_step_at_smoothness_4_and_coordinate_smoothness_1(number, printed, repaired):
    for theorem, largest in ((bk.theorem(f"rcd-{number}"), printed), (bk.theorem(f"rcd-{number}-repaired"), repaired)):
        constants = {name: value for name, value in (("alpha", 4), ("alpha_coord", 1)) if name in theorem.parameters}
        bk.evaluate(theorem, eta=largest, **constants)
        with pytest.raises(bk.ConditionError, match="eta"):
            bk.evaluate(theorem, eta=largest * 1.001, **constants)
