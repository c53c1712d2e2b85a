"""`audit paper.py --settle`, as an author meets it."""

import json
import os
import pickle
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from boundkit.cli import common
from boundkit.parallel.isolation import attempt
from boundkit.parallel.shipping import pack
from boundkit.search.audit import audit
from boundkit.search.audit.folder import places

# On a·w²/2 a step multiplies w by 1 − ηa/2. So the iterates grow if ηa > 4, and at ηa = 1 the loss falls by 3/8 of
# η‖∇‖², not by 1/2 of it. The true claims are those of gradient descent with the step η/2.
PAPER = r"""
import boundkit as bk
from boundkit.notation import L_S, alpha, dist, eta, grad_norm, mu, t, w, w_S

class Halfway(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        return bk.State(w=(s.w + (s.w - self.step * f.grad(s.w))) / 2)

def falls(share):
    return L_S(w(2)) <= L_S(w(1)) - share * eta * grad_norm(w(1)) ** 2

near = bk.Theorem(
    "near", algorithm=Halfway(eta), assumes=[bk.Convex(), bk.Smooth(alpha)], where=[eta <= 4 / alpha],
    claim=dist(w(2), w_S) ** 2 <= dist(w(1), w_S) ** 2, title=r"100% \sure & #1_{ok} $ ~ 定理",
)
far = near.replace(id="far", where=[eta <= 5 / alpha])
others = [
    near.replace(id="../Lemma 3: é\\", where=[eta <= 1 / alpha], claim=falls(0.375)),
    near.replace(id="greedy", where=[eta <= 1 / alpha], claim=falls(0.5)),
    near.replace(id="slack", where=[eta <= 2 / alpha], claim=falls(0.125)),
]
"""
RIGHT = ["proved", "refuted", "proved", "refuted", "proved"]


@pytest.fixture
def paper(boundkit, tmp_path, monkeypatch):
    """Its jobs run in this process, which spares the start of a worker. Their answers travel as if from one."""

    def here(jobs, *_):
        return ((key, pickle.loads(pack(attempt(job)))) for key, job in jobs.items())

    monkeypatch.setattr(audit, "each_isolated", here)
    (path := tmp_path / "paper.py").write_text(PAPER, encoding="utf-8")
    return path


def findings():
    return json.loads(Path("audit/audit.json").read_text())["findings"]


def verdicts():
    return [each["proof"] for each in findings()]


def kept():
    return {each.name: each.read_text() for each in Path("audit").glob("*.*.json")}


@pytest.mark.slow
def test_five_theorems_get_their_five_answers_and_a_second_run_verifies_them(boundkit, paper, monkeypatch):
    status, out, err = boundkit("audit paper.py --settle 60")
    assert (status, verdicts(), len(files := kept())) == (1, RIGHT, 5)
    assert "In all: 3 proved, 2 refuted.\n" in out
    assert "greedy: refuted" in err
    report = Path("audit/report.md").read_text(encoding="utf-8")
    assert "return bk.State(w=(s.w + (s.w - self.step * f.grad(s.w))) / 2)" in report
    assert [boundkit(line)[0] for line in re.findall(r"^\s*boundkit (.*)", report, re.MULTILINE)] == [0, 1, 0, 1, 0]
    if shutil.which("pdflatex"):
        latex = subprocess.run(
            ["pdflatex", "-halt-on-error", "report.tex"], cwd="audit", capture_output=True, input=b""
        )
        assert latex.returncode == 0, latex.stdout[-2000:]

    monkeypatch.setattr("boundkit.search.settle.prove", None)
    assert (boundkit("audit paper.py")[0], verdicts(), kept()) == (1, RIGHT, files)
    assert Path("audit/report.md").read_text(encoding="utf-8") == report
    assert boundkit("audit paper.py:near --settle 60")[0] == 0


@pytest.mark.slow
def test_a_file_that_no_longer_fits_is_set_aside_and_the_theorem_is_settled_again(boundkit, paper):
    both = "audit paper.py:near paper.py:far"
    boundkit(f"{both} --settle 60")
    before = kept()
    edited = PAPER.replace("4 / alpha", "6 / alpha").replace("5 / alpha", "3 / alpha")
    paper.write_text(edited, encoding="utf-8")
    boundkit(both)
    assert (verdicts(), kept()) == ([None, None], before)
    assert "inapplicable" in findings()[1]["notes"][0]
    assert findings()[1]["status"] == "no counterexample found"

    boundkit(f"{both} --settle 60")
    assert (verdicts(), kept().keys()) == (["refuted", "proved"], {"near.witness.json", "far.proof.json"})
    assert {each.name[2:]: each.read_text() for each in Path("audit/old").iterdir()} == before

    Path("audit/far.proof.json").write_text("{")
    assert boundkit("audit paper.py:far --settle 60")[0] == 0
    assert "not whole JSON" in findings()[0]["notes"][0]
    assert Path("audit/old/1-far.proof.json").read_text() == "{"


def test_ctrl_c_keeps_what_is_done(boundkit, paper, monkeypatch):
    @contextmanager
    def progress():
        def update(done, total, label):
            if label == "far":
                raise KeyboardInterrupt

        yield update

    monkeypatch.setattr(common, "progress", progress)
    assert boundkit("audit paper.py --settle 60")[0] == 130
    assert (verdicts(), kept().keys()) == ([*RIGHT[:2], None, None, None], {"near.proof.json", "far.witness.json"})
    assert "this report is partial" in Path("audit/report.md").read_text(encoding="utf-8")


def test_an_open_statement_says_what_was_tried_and_exits_with_3(boundkit, paper):
    assert boundkit("audit paper.py:slack --settle 1e-9")[0] == 3
    assert (verdicts(), kept()) == (["open"], {})
    assert "What was tried" in Path("audit/report.md").read_text(encoding="utf-8")


def test_a_sketch_in_the_file_reaches_the_search(boundkit, paper, monkeypatch):
    given = []
    monkeypatch.setattr("boundkit.search.settle.prove", lambda theorem, sketch, seconds: given.append(sketch) or 1 / 0)
    paper.write_text(PAPER + "sketches = {'far': bk.Sketch(cases=[eta <= 1])}", encoding="utf-8")
    status, _, err = boundkit("audit paper.py:near paper.py:far --settle 1")
    assert (status, [each is not None for each in given]) == (2, [False, True])
    assert "Error: near: ZeroDivisionError" in err


@pytest.mark.slow
def test_a_bad_theorem_does_not_stop_the_others(boundkit, tmp_path):
    with (tmp_path / "draft.py").open("a") as draft:
        draft.write(
            f"""
import os

class Deadly(bk.Nonnegative):
    def __hash__(self):
        return 0 if os.getpid() == {os.getpid()} else os._exit(1)

    def holds(self, problem):
        return not hash(self)

wrong = right.replace(id="wrong", assumes=[Deadly(), bk.Smooth(alpha)], claim=right.lhs <= right.rhs / 2)
broken = bk.Theorem("broken", claim=1 / 0)
"""
        )
    status, _, err = boundkit("audit draft.py --settle 60 --workers 1")
    assert status == 2
    assert [(each["theorem"], each["proof"], each["trouble"][-12:]) for each in findings()] == [
        ("right", "proved", ""),
        ("wrong", None, "rocess died."),
        ("broken", None, "sion by zero"),
    ]
    assert "Error: broken: draft.py, line" in err


def test_no_two_ids_share_a_file_and_none_leaves_the_folder():
    ids = ["a", "A", "a/b", "a b", "a-b", "..", "定理", "引理", "con", "x" * 300, "x" * 301, "b", "b", "-o", "\0"]
    names = [each.proof for each in places(Path("out"), ids)]
    assert len({each.name.lower() for each in names}) == len(ids)
    assert all(each.parent == Path("out") and re.fullmatch(r"\w[\w.+-]{1,90}", each.name, re.ASCII) for each in names)
    assert names[4].name == "a-b.proof.json"
