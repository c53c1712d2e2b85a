"""A theorem with its own parameters, assumption, loss and algorithm, goes through every command."""

import json
import runpy
from pathlib import Path

import pytest

import boundkit as bk
from boundkit.cli import main
from boundkit.search.property import trial

FILE = Path(__file__).with_name("own_theorem.py")
DRAFT, MENDED, LOSS = (f"{FILE}:{name}" for name in ("draft", "mended", "pseudo_huber"))
VALUES = ["t=1000", "b=16", "alpha=1", "sigma=2", "initial_distance=3"]


@pytest.fixture
def boundkit(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)  # so that `sys.path` is restored

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as ended:
            main(list(arguments))
        output = capsys.readouterr()
        assert ended.value.code == status, output
        return json.loads(output.out) if "--json" in arguments else output.out

    return run


def test_show_and_table(boundkit):
    assert "of gradient noise at most sigma" in boundkit("show", DRAFT)
    assert "Minibatch with step" in boundkit("table", DRAFT, MENDED)


def test_eval(boundkit):
    assert "bound = 0.134\n" in boundkit("eval", MENDED, "eta=0.5", *VALUES)  # 9/1000 + 2/16


def test_tune(boundkit):
    # 9/(2000η) + η/4 is least at η = √0.018 = 0.134164.
    assert "eta = 0.13416" in boundkit("tune", MENDED, "--over", "eta", *VALUES)


def test_rate(boundkit):
    assert "1/sqrt(n)" in boundkit("rate", MENDED, "t=n/b", "eta=b/sqrt(n)").split()


def test_check(boundkit, tmp_path):
    """From 0, with the one target 3/4, the slope is −3/5. A step of 1 leaves the residual −3/20."""
    (tmp_path / "one.txt").write_text("0.75 1:1\n")
    result = boundkit("check", MENDED, "--data", "one.txt", "--loss", LOSS, "n=1", "t=1", "b=2", "eta=1", "--json")
    assert result["lhs"]["value"] == pytest.approx((1 + 0.15**2) ** 0.5 - 1)
    assert result["rhs"]["value"] == pytest.approx(0.75**2 / 2 + 1 / 2)


@pytest.mark.slow
def test_falsify_and_replay(boundkit):
    assert "refuted" in boundkit("falsify", DRAFT, "--seconds=600", "--workers=1", "--save=draft.json", status=1)
    assert boundkit("replay", "draft.json", "--theorem", DRAFT, "--json", status=1)["verdict"] == "violated"


def test_audit(boundkit):
    assert "1 open" in boundkit("audit", MENDED, "--out", "audit")


@pytest.mark.slow
def test_random_testing_tells_the_draft_from_the_mended_bound():
    theirs = runpy.run_path(str(FILE))
    draft, mended = (theirs[name] for name in ("draft", "mended"))
    (witness,) = trial(draft, bk.strategies.instances(draft), 500, 0, shrinking=0).violations
    assert witness.replay().verdict == "violated"
    assert bk.check(mended, witness.problem, witness.at, witness.sample).verdict == "holds"
    assert trial(mended, bk.strategies.instances(mended), 20, 0).verdicts["holds"] == 20
