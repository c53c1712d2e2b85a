import json

import pytest

from boundkit.cli import main


@pytest.fixture
def run(capsys):
    def run(line):
        with pytest.raises(SystemExit) as ended:
            main(["rate", *line.split()])
        return ended.value.code, *capsys.readouterr()

    return run


def test_a_schedule(run):
    status, out, _ = run("vr-6.3 t=n eta=1/sqrt(n) gamma=sqrt(n)")
    assert status == 0
    assert "Order:        1/sqrt(n)\n" in out
    assert "Conditions:   hold for large n\n" in out


def test_a_printed_choice_that_fails_as_json(run):
    record = json.loads(run("rcd-10 --json")[1])
    assert (record["attained"], record["failed"], record["announced"]) == (False, ["t >= 1"], "1/(n*mu_coord)")


def test_bad_input(run):
    status, out, err = run("vr-6.1 n=10")
    assert (status, out) == (2, "")
    assert "n takes no value" in err


def test_another_variable(run):
    assert "Variable:     t\nOrder:        t**2\n" in run("vr-6.1 --in t")[1]


def test_the_steps_to_a_target(run):
    assert "Steps:        n >= 4*G1/(epsilon*mu)\n" in run("rcd-3-repaired --in n --target epsilon")[1]
    assert json.loads(run("rcd-3-repaired G1=1 mu=1 --in n --target 0.01 --json")[1])["least"] == 400
