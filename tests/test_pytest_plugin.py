"""Runs pytest as a user would, in a folder of its own."""

import re
import shlex
import subprocess
import sys

import pytest

import boundkit as bk

HEADER = """
import boundkit as bk
from boundkit.notation import L_S, alpha, grad_norm, n, u

true = bk.Theorem("mine", assumes=[bk.Nonnegative(), bk.Smooth(alpha)], claim=grad_norm(u) ** 2 <= 2 * alpha * L_S(u))
false = true.replace(claim=grad_norm(u) ** 2 <= alpha * L_S(u))
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """In this process, which has imported the library already."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(*arguments, tests=None):
        if tests is not None:
            (tmp_path / "test_mine.py").write_text(HEADER + tests, encoding="utf-8")
        status = pytest.main(["-W", "ignore::pytest.PytestAssertRewriteWarning", *arguments])
        for name in ("test_mine", "paper"):
            sys.modules.pop(name, None)
        return status, "".join(capsys.readouterr())

    return run


def test_the_plugin_loads_without_the_library():
    code = "import sys, boundkit.pytest_plugin; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {name for name in loaded if name.startswith("boundkit")} == {"boundkit", "boundkit.pytest_plugin"}
    assert not {"sympy", "numpy", "numba", "hypothesis"} & {*loaded}


def test_one_line_tests_a_theorem_and_a_failure_says_how_to_repeat_it(run):
    tests = "class TestIt:\n    test_true = bk.property_test(true, examples=5)\n"
    tests += "from hypothesis.strategies import just\nsquare = bk.Problem([[1]], [0], bk.losses.LeastSquares())\n"
    tests += "test_false = bk.property_test(false, examples=30, problems=just(square))\n"
    status, output = run("--boundkit-seed=3", tests=tests)
    assert status == 1
    assert "1 failed, 1 passed" in output
    # At w = 1 the loss w²/2 has a squared gradient of 1, and a value of 1/2.
    paragraph = "the left side is 1 and the right side is 1/2, so mine fails (exact)"
    assert paragraph in " ".join(output.split())
    line = re.search(r"^Repeat it: pytest (.*)", output, re.MULTILINE)[1]
    assert line == "test_mine.py::test_false --boundkit-seed=3 --boundkit-examples=30"


def test_a_run_with_too_few_instances_fails(run):
    status, output = run("--boundkit-examples=4", tests="test_it = bk.property_test(true.replace(where=[n >= 10**6]))")
    assert status == 1
    assert "too few instances" in output
    assert "0 were applicable" in output


def test_a_witness_that_no_longer_refutes_fails(run):
    tests = """
printed = bk.theorem("rcd-6b")
test_stale = bk.property_test(printed.replace(where=bk.theorem("rcd-6b-repaired").where, witness=printed.witness))
test_other_claim = bk.property_test(true.replace(witness=printed.witness))
"""
    status, output = run(tests=tests)
    assert status == 1
    assert "2 failed" in output
    assert "XPASS(strict)" in output
    assert "different claim" in output


def test_the_catalogue_has_one_item_for_each_statement_in_a_folder_with_no_tests(run):
    status, output = run("--boundkit", "--collect-only", "-q")
    assert status == 0
    assert re.findall(r"^catalogue::statement\[(.*)\]", output, re.MULTILINE) == [each.id for each in bk.theorems()]


def test_the_catalogue_is_left_out_unless_it_is_asked_for(run):
    assert run()[0] == pytest.ExitCode.NO_TESTS_COLLECTED


@pytest.mark.slow
def test_true_refuted_and_display_only_statements_on_a_worker(run):
    selected = [f"--boundkit-select={each}" for each in ("rcd-A.1b", "rcd-A.1b-repaired", "rcd-11")]
    status, output = run(*selected, "-rsx", "-n", "1")
    assert status == 0, output
    assert "1 passed, 1 skipped" in output
    assert "1 xfailed" in output
    assert "the repair is rcd-A.1b-repaired" in output


def test_a_paper_takes_the_place_of_the_catalogue_and_a_failure_says_how_to_repeat_it(run, tmp_path):
    paper = "false = true.replace(id='mine-too', where=[n >= 10**6])"
    (tmp_path / "paper.py").write_text(HEADER + paper, encoding="utf-8")
    _, output = run("--boundkit", "paper.py", "--boundkit-examples=2")
    assert "1 failed, 1 passed" in output
    _, again = run(*shlex.split(re.search(r"^Repeat it: pytest (.*)", output, re.MULTILINE)[1]))
    assert "1 failed, 1 deselected" in again
    _, last = run("--boundkit-select=paper.py", "--lf", "--collect-only", "-q")
    assert re.findall(r"^catalogue::.*", last, re.MULTILINE) == ["catalogue::statement[mine-too]"]


def test_a_file_of_tests_is_no_paper_and_a_wrong_name_is_an_error(run):
    _, output = run("--boundkit", "test_mine.py", "--collect-only", "-q", tests="")
    assert "statement[rcd-7]" in output
    assert "statement[mine]" not in output
    status, output = run("--boundkit-select=paper")
    assert status == pytest.ExitCode.INTERRUPTED
    assert "Did you mean 'papers'?" in output


@pytest.mark.parametrize("option", ["--boundkit-seed=-1", "--boundkit-examples=0", "--boundkit-examples=many"])
def test_a_bad_option_is_a_usage_error(run, option):
    status, output = run(option)
    assert status == pytest.ExitCode.USAGE_ERROR
    assert "expected a whole number" in output


def test_bad_arguments_are_refused_when_the_test_is_made():
    with pytest.raises(bk.InputError, match="whole number"):
        bk.property_test("vr-3.3", examples=0)
    with pytest.raises(bk.InputError, match="Did you mean"):
        bk.property_test("vr-33")
