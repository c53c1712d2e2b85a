import os
import subprocess
import sys

import pytest

from boundkit import cli

COMMAND = [sys.executable, "-m", "boundkit"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("show vr-6.7", "Did you mean 'vr-6."),
        ("show missing.py:theorem", "There is no file missing.py"),
        ("check vr-6.1", "needs a problem"),
        ("check vr-6.1 --loss logistic", "add --data"),
        ("check vr-6.1 --data one.txt", "needs a loss"),
        ("check vr-6.1 --data absent --loss logistic", "There is no file absent. The built-in data sets are breast"),
        ("check vr-6.1 --data one.txt --loss logistik", "Did you mean 'logistic'"),
        ("check vr-6.1 --data one.txt --loss hinge --regulariser l1", "as l1:WEIGHT"),
        ("eval vr-6.1 --regulariser l1:1", "add --data"),
        ("check vr-6.1 --data one.txt --loss huber:1 --box 1", "Write LOW,HIGH"),
        ("check vr-6.1 --data one.txt --loss huber:1 --sample 0,x", "Write row numbers"),
        ("check vr-6.1 --data one.txt --loss huber:1 eta", "Write name=value"),
        ("check vr-6.1 --data one.txt --loss huber:1 eta=1 eta=2", "eta is given twice"),
        ("check vr-6.1 --data one.txt --loss huber:1 etaa=1", "Did you mean 'eta'"),
        ("replay vr-6.1", "has no stored counterexample"),
        ("replay absent.json", "Cannot read absent.json"),
        ("table --format html", "Unknown format 'html'"),
        ("table vr-6.1 --out one.txt/table.tex", "Cannot write one.txt/table.tex"),
        ("audit vr-3.3 --out one.txt", "Cannot write one.txt"),
    ],
)
def test_bad_input_is_one_message(boundkit, line, cause):
    status, out, err = boundkit(line)
    assert (status, out) == (2, "")
    assert cause in err
    assert err.count("\n") == 1


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_every_command_takes_json(boundkit, name):
    status, out, _ = boundkit(f"{name} --help")
    assert status == 0
    assert "--json" in out


def test_ctrl_c_ends_without_a_traceback(boundkit, tmp_path):
    (tmp_path / "slow.py").write_text("raise KeyboardInterrupt\n")  # a job in the background ignores the signal itself
    assert boundkit("show slow.py:theorem") == (130, "", "")


def test_a_closed_pipe_is_quiet_and_is_no_verdict():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "list"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_an_ascii_terminal_still_gets_the_note():
    done = subprocess.run(
        [*COMMAND, "show", "rcd-7"], capture_output=True, env={**os.environ, "PYTHONIOENCODING": "ascii"}
    )
    assert done.returncode == 0
    assert rb"\u03b7" in done.stdout


@pytest.mark.parametrize("line", ["--help", "list", "show rcd-7", "table"])
def test_the_light_commands_load_no_heavy_library(line):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *line.split()], capture_output=True, text=True
    )
    loaded = {each.split("|")[-1].strip() for each in done.stderr.splitlines()}
    assert done.returncode == 0
    assert loaded & {"typer", "numba", "matplotlib", "sklearn"} == {"typer"}
