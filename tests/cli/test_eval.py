import json
import subprocess
import sys

import pytest

from boundkit.cli import main

SAGA = "vr-6.1 n=1000 t=5000 alpha=0.25 train_risk=0.3 initial_risk=0.69"  # the bound is 29.76·e·η²


@pytest.fixture
def run(capsys):
    def run(line, *more):
        with pytest.raises(SystemExit) as ended:
            main(["eval", *more, *line.split()])
        return ended.value.code, *capsys.readouterr()

    return run


def test_the_value_and_the_shares(run):
    status, out, err = run(f"{SAGA} eta=0.1")
    assert (status, err) == (0, "")
    assert out.splitlines()[:2] == ["bound = 0.8089606721", "    9.3%  16*e*alpha*eta**2*L(w(1))"]


def test_a_sweep_as_json(run):
    record = json.loads(run(f"{SAGA} eta=0.1,0.2 --json")[1])
    assert record["value"] == pytest.approx([0.8089606721, 3.2358426886])
    assert sum(first for first, _ in record["shares"].values()) == pytest.approx(1)


def test_digits(run):
    assert run("rcd-3-repaired G1=1 n=3 mu=1 --digits 30")[1].startswith("bound = 1." + "3" * 29 + "\n")


def test_free_names_and_untested_conditions(run):
    lines = run("rcd-2a-repaired eta=0.5,0.25 t=2 G1=2 d=1")[1].splitlines()
    assert lines == ["bound = 3/n", "Free: n", "Not tested, for lack of a value: eta[j] <= 2/alpha"]


def test_a_value_that_no_float_holds_is_text_in_json(run):
    assert "e+301029995" in json.loads(run("rcd-4-repaired t=1e9 eta=1 n=1 d=1 G1=1 alpha=1 --json")[1])["value"]


def test_constants_come_from_the_data(run, tmp_path):
    (tmp_path / "two").write_text("1 1:1\n0 1:2\n")
    record = json.loads(run("vr-6.1 --loss least-squares eta=0.1 --json", "--data", str(tmp_path / "two"))[1])
    assert record["derived"] == pytest.approx({"d": 1, "alpha": 4, "initial_risk": 0.25})


def test_a_users_refuted_theorem(run, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import pathlib, boundkit as bk\n"
        "b, base = bk.Parameter('b', integer=True), bk.theorem('vr-6.1')\n"
        "mine = base.replace(id='mine', claim=base.lhs <= 1 / b, witness=pathlib.Path('mine.json'))\n"
    )
    status, out, err = run("b=4", f"{tmp_path / 'mine.py'}:mine")
    assert (status, out.splitlines()[0]) == (0, "bound = 0.25")
    assert "mine is false as printed" in err


@pytest.mark.parametrize(
    ("line", "message"),
    [(f"{SAGA} eta=3", "3 and 2"), ("vr-6.1 etta=1", "'eta'"), ("vr-4.1 m=2.5", "integer m"), ("rcd-11", "display")],
)
def test_bad_input(run, line, message):
    status, out, err = run(line)
    assert (status, out) == (2, "")
    assert message in err


def test_no_heavy_library_is_loaded():
    script = (
        "import atexit, sys; from boundkit.cli import main\n"
        "atexit.register(lambda: print(sorted({'numba', 'matplotlib', 'sklearn'} & sys.modules.keys())))\n"
        f"main({['eval', *SAGA.split(), 'eta=0.1']})"
    )
    lines = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert (lines[0], lines[-1]) == ("bound = 0.8089606721", "[]")
