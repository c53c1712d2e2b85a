"""Each method of `bk.methods` against a transcription of its pseudocode, with a list of iterates and no state."""

import ast
import re
from pathlib import Path

import numeric
import numpy as np
import plain
import pytest
from measure import Measure, near, problem_of

import boundkit as bk
from boundkit.methods.describing import start_of
from boundkit.notation import E_A, L, j, t, w

F = plain.Plain(np.array([[1, 0.2], [0.6, -0.8]]), np.array([1, -0.5]), np.full(2, 0.5), np.array([0.5, -1]), 0.1, 0.7)
SAMPLE, STEPS, ETA = [0, 1], 4, 0.4
EVERY_STEP = range(1, STEPS + 1)


def heavy_ball(f):
    x = [F.start, F.start]
    for _ in EVERY_STEP:
        x.append(x[-1] - ETA * f.grad(x[-1]) + 0.3 * (x[-1] - x[-2]))
    return x[-1]


def accelerated(f):
    x, y = [F.start], F.start
    for k in EVERY_STEP:
        x.append(f.prox(y - ETA * f.grad(y), ETA))
        now, later = (k + 1) / 2, (k + 2) / 2
        y = x[-1] + (now - 1) / later * (x[-1] - x[-2])
    return x[-1]


def proximal_gradient(f):
    x = F.start
    for k in EVERY_STEP:
        x = f.prox(x - ETA / k * f.grad(x), ETA / k)
    return x


def minibatch(f):
    x = F.start
    for _ in EVERY_STEP:
        x = x - ETA * (f.grad(x, f.draw()) + f.grad(x, f.draw())) / 2
    return x


def reshuffled(f):
    x = F.start
    for _ in range(STEPS // 2):
        for i in [(0, 1), (1, 0)][f.coin(0.5)]:
            x = x - ETA * f.grad(x, i)
    return x


def loopless_svrg(f):
    x = anchor = F.start
    for _ in EVERY_STEP:
        i = f.draw()
        g = f.grad(x, i) - f.grad(anchor, i) + f.grad(anchor)
        x, anchor = x - ETA * g, x if f.coin(1 / f.n) else anchor
    return x


def sag(f):
    x, stored = F.start, np.zeros((f.n, f.d))
    for _ in EVERY_STEP:
        i = f.draw()
        stored[i] = f.grad(x, i)
        x = x - ETA / f.n * stored.sum(axis=0)
    return x


def sarah(f):
    x = [F.start]
    for inner in (2, 0):  # an epoch of three steps, and one step of the next
        v = f.grad(x[-1])
        x.append(x[-1] - ETA * v)
        for _ in range(inner):
            i = f.draw()
            v = f.grad(x[-1], i) - f.grad(x[-2], i) + v
            x.append(x[-1] - ETA * v)
    return x[-1]


def page(f):
    x, g = [F.start], f.grad(F.start)
    for _ in EVERY_STEP:
        x.append(x[-1] - ETA * g)
        if f.coin(0.25):
            g = f.grad(x[-1])
        else:
            i = f.draw()
            g = g + f.grad(x[-1], i) - f.grad(x[-2], i)
    return x[-1]


def adagrad(f):
    x, seen = F.start, []
    for _ in EVERY_STEP:
        seen.append(f.grad(x, f.draw()))
        x = x - ETA * seen[-1] / np.linalg.norm(seen, axis=0)
    return x


def adam(f):
    x, m, v = F.start, 0, 0
    for k in EVERY_STEP:
        g = f.grad(x, f.draw())
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
        x = x - ETA * m / (1 - 0.9**k) / (np.sqrt(v / (1 - 0.999**k)) + 1e-8)
    return x


def clipped(f):
    x = F.start
    for _ in EVERY_STEP:
        g = f.grad(x, f.draw())
        x = x - ETA * g * min(1, 0.7 / np.linalg.norm(g))
    return x


def polyak(f):
    x = F.start
    for _ in EVERY_STEP:
        x = x - (f.value(x) - 0.01) / np.linalg.norm(f.grad(x)) ** 2 * f.grad(x)
    return x


def local_sgd(f):
    def worker(x, steps):
        for _ in range(steps):
            x = x - ETA * f.grad(x, f.draw())
        return x

    x = F.start
    for steps in (3, 1):
        x = (worker(x, steps) + worker(x, steps)) / 2
    return x


PSEUDOCODE = {
    bk.methods.HeavyBall(ETA, 0.3): heavy_ball,
    bk.methods.Nesterov(ETA): accelerated,
    bk.methods.FISTA(ETA): accelerated,
    bk.methods.ProximalGradient(ETA / j): proximal_gradient,
    bk.methods.MinibatchSGD(ETA, 2): minibatch,
    bk.methods.ReshuffledSGD(ETA): reshuffled,
    bk.methods.LooplessSVRG(ETA): loopless_svrg,
    bk.methods.SAG(ETA): sag,
    bk.methods.SARAH(ETA, 3): sarah,
    bk.methods.PAGE(ETA, 0.25): page,
    bk.methods.AdaGrad(ETA): adagrad,
    bk.methods.Adam(ETA): adam,
    bk.methods.ClippedSGD(ETA, 0.7): clipped,
    bk.methods.PolyakStep(0.01): polyak,
    bk.methods.LocalSGD(ETA, 3): local_sgd,
}


def name(method):
    return type(method).__name__


def expected_risk(method):
    outcomes = numeric.every_outcome(lambda choose: F.risk(PSEUDOCODE[method](numeric.Oracle(F, SAMPLE, choose))))
    return sum(chance * risk for chance, risk in outcomes)


def measure(method):
    return Measure(E_A(L(w(t + 1))), method, problem_of(F), {"t": STEPS}, SAMPLE)


@pytest.mark.parametrize("method", PSEUDOCODE, ids=name)
def test_the_exact_run_follows_the_pseudocode(method):
    assert measure(method).by_enumeration() == pytest.approx(expected_risk(method), rel=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("method", PSEUDOCODE, ids=name)
def test_the_compiled_run_follows_the_pseudocode(method):
    assert near(measure(method).by_sampling(), expected_risk(method))


@pytest.mark.parametrize("method", [bk.methods.FISTA(ETA), bk.methods.ProximalGradient(ETA / j)], ids=name)
@pytest.mark.parametrize("exact", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_proximal_method_follows_the_pseudocode_on_the_lasso(method, exact):
    problem = problem_of(F).replace(regulariser=bk.regularisers.L1(0.6))
    theorem = bk.Theorem("lasso", algorithm=method, assumes=[bk.Composite()], claim=L(w(t + 1)) <= 9)
    last = PSEUDOCODE[method](numeric.Oracle(F, SAMPLE, None, l1=0.6))
    found = bk.check(theorem, problem, {"t": STEPS}, SAMPLE, exact=exact).lhs.value
    assert found == pytest.approx(F.risk(last) + 0.6 * abs(last).sum(), rel=1e-12)


def test_every_method_has_a_transcription():
    """The papers' five are in test_pseudocode.py."""
    assert {*bk.methods.__all__} == {*map(name, PSEUDOCODE), "GD", "SGD", "RCD", "SAGA", "SVRG"}


@pytest.mark.parametrize("method", PSEUDOCODE, ids=name)
def test_a_method_uses_the_public_protocol_alone(method):
    source = Path(bk.methods.__file__).with_name("library") / f"{type(method).__module__.rpartition('.')[2]}.py"
    nodes = ast.walk(ast.parse(source.read_text(encoding="utf-8")))
    imported = {alias.name for node in nodes if isinstance(node, ast.Import | ast.ImportFrom) for alias in node.names}
    assert imported <= {"boundkit", "Oracle", "Value", *bk.notation.__all__}  # the two are for annotations


@pytest.mark.parametrize("method", [*PSEUDOCODE, bk.SAGA(ETA), bk.SVRG(ETA, 2)], ids=name)
def test_the_manual_says_how_it_starts(method):
    page = (Path(__file__).parents[2] / "docs" / "methods.md").read_text(encoding="utf-8")
    (row,) = re.findall(rf"^\| `{name(method)}\(.*", page, re.MULTILINE)
    assert row.split("|")[-2].strip() == ", ".join(f"`{each}`" for each in start_of(method))


def test_a_start_is_read_off_the_program():
    assert start_of(bk.SAGA(ETA)) == ["mean = grad(w(1))", "table[i] = grad(w(1), i)"]
    assert start_of(bk.methods.Adam(ETA)) == ["m = 0", "v = 0", "c1 = 1", "c2 = 1"]
