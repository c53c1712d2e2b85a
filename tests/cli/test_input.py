"""Input files, limits and extreme numbers, as the commands meet them."""

import gzip
import json
import signal
import subprocess
import sys

import numpy as np
import pytest

ROWS = "+1 1:0.5 2:-1.25\n-1 1:1.5\n+1\n"
CHECK = "check vr-6.1 --loss logistic --normalize"

# Runs each line under a cap on memory and on processor time, and prints its exit status.
CAPPED = """
import resource, sys
from boundkit.cli import main
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for line in sys.argv[1:]:
    try:
        main(line.split())
    except SystemExit as ended:
        print(ended.code)
"""

# Says when the runs have begun.
ENDLESS = """
import signal, sys, threading
from boundkit.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    main([*sys.argv[1:], "t=10"])
except SystemExit:
    threading.Timer(1, lambda: print("running", flush=True)).start()
main([*sys.argv[1:], "t=1e10"])
"""


def sides(boundkit, line):
    status, out, _ = boundkit(f"{line} --json")
    result = json.loads(out)
    return status, result["lhs"], result["rhs"]


def test_the_same_data_in_any_form_give_the_same_result(boundkit, tmp_path):
    (tmp_path / "clean").write_text(ROWS)
    untidy = "\ufeff# from 0\r\n2\t0:0.5 1:-1.25\r\n\r\n1 0:1.5\r\n2"
    (tmp_path / "mes données.gz").write_bytes(gzip.compress(untidy.encode()))
    np.savez(tmp_path / "arrays.npz", X=[[0.5, -1.25], [1.5, 0], [0, 0]], y=[1, 0, 1])
    results = [
        sides(boundkit, f"{CHECK} n=2 t=2 --data '{name}'") for name in ("clean", "mes données.gz", "arrays.npz")
    ]
    assert results[0] == results[1] == results[2]
    assert results[0][0] == 0
    assert "1 became -1, and 2 became +1" in boundkit(f"{CHECK} n=2 t=2 --data 'mes données.gz'")[1]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("empty", "", "holds no example"),
        ("cut", ROWS[:8] + " 2:", "line 1"),
        ("nan", "1 1:nan", "NaN"),
        ("classes", ROWS + "7 1:1", "--split-classes"),
        ("sheet.csv", "a,b\n1,2\n", "pandas.read_csv('sheet.csv')"),
        ("escape", "1 1:\x1b[31m", "U+001B"),
    ],
)
def test_a_bad_file_is_one_message(boundkit, tmp_path, name, content, words):
    (tmp_path / name).write_text(content)
    status, out, error = boundkit(f"{CHECK} --data {name}")
    assert (status, out) == (2, "")
    assert error.startswith(f"Error: {name}")
    assert words in error
    assert "\x1b" not in error


def test_oversize_input_is_refused_under_a_cap(tmp_path):
    (tmp_path / "rows").write_text(ROWS)
    (tmp_path / "wide").write_text(f"1 {2**40}:1\n")
    lines = [f"{CHECK} --data rows {value}" for value in ("n=1e18", "t=1e15", "eta=9**9**9", "n=1e6 t=1e9 --exact")]
    lines += [f"{CHECK} --data wide", "eval vr-6.1 eta=9**9**9"]
    done = subprocess.run([sys.executable, "-c", CAPPED, *lines], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["2"] * len(lines)
    assert [line[:7] for line in done.stderr.splitlines()] == ["Error: "] * len(lines)


def test_ctrl_c_stops_a_check_of_many_minutes():
    line = f"{CHECK} --data breast_cancer --sampled".split()
    with subprocess.Popen([sys.executable, "-c", ENDLESS, *line], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert "running\n" in process.stdout
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=60) == 130
        finally:
            process.kill()


@pytest.mark.parametrize("how", ["--exact", "--sampled --runs 200"])
@pytest.mark.parametrize("statement", ["vr-4.1 m=2", "vr-5.1 m=2", "vr-6.1", "vr-6.2"])
def test_the_units_of_the_loss_change_no_verdict_and_no_ratio(boundkit, tmp_path, statement, how):
    (tmp_path / "rows").write_text(ROWS)
    ratios = []
    for power in (0, 8, -8):
        (tmp_path / "scaled.py").write_text(f"from boundkit.losses import *\nloss = Spline([-1, 1], [0, 1e{power}, 0])")
        line = f"check {statement} {how} --data rows --loss scaled.py:loss n=2 t=2 eta=1e{-power}/10 --json"
        status, out, _ = boundkit(line)
        assert status == 0
        ratios.append(json.loads(out)["ratio"])
    assert ratios == pytest.approx([ratios[0]] * 3, rel=1e-9)


@pytest.mark.parametrize("claim", ["E(L(w(t))) <= 1", "1 <= E(L(w(t)))"])
def test_a_run_that_overflows_decides_nothing(boundkit, tmp_path, claim):
    imports = "import boundkit as bk\nfrom boundkit.notation import *\n"
    (tmp_path / "wild.py").write_text(f"{imports}wild = bk.Theorem('wild', algorithm=bk.SGD(step=eta), claim={claim})")
    status, out, _ = boundkit("check wild.py:wild --data diabetes --loss least-squares --sampled eta=1e6 t=5000")
    assert status == 3
    assert "diverge" in out
