import json

import pytest

from boundkit.cli import main

RCD = "rcd-7-repaired d=1 G1=1 G2=1 initial_distance=1 initial_risk=0"  # the bound is 2Tη/n + 1/(2Tη)


@pytest.fixture
def run(capsys):
    def run(line):
        with pytest.raises(SystemExit) as ended:
            main(["tune", *line.split()])
        return ended.value.code, *capsys.readouterr()

    return run


def test_the_best_step(run):
    assert run(f"{RCD} n=100 t=10 alpha=1 alpha_coord=1") == (0, "eta = 0.5\nbound = 0.2\n", "")


def test_ranges_as_json(run):
    record = json.loads(run(f"{RCD} n=100 alpha=1 alpha_coord=1 --over eta,t=1:4 --json")[1])
    assert record["at"] == {"eta": 1, "t": 4}
    assert record["value"] == pytest.approx(0.205)


def test_the_smallest_n(run):
    assert run(f"{RCD} t=100 --smallest n --target 0.03")[1].startswith("n = 4445\n")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--over t=1", "t=1:1e6"),
        ("n=9 --over eta,t=a:b", "Unknown name"),
        ("--target 1", "together"),
        ("--over t", "needs eta, n"),
    ],
)
def test_bad_input(run, options, message):
    status, out, err = run(f"{RCD} {options}")
    assert (status, out) == (2, "")
    assert message in err


def test_a_closed_form(run):
    record = json.loads(run(f"{RCD} alpha=1 alpha_coord=1 --json")[1])
    assert record["at"] == {"eta": "Min(1, sqrt(n)/(2*t))"}
