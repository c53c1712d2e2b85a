"""Runs pytest as a user would, in a folder of its own."""

import re
import shlex
import subprocess
import sys

import pytest

import boundkit as bk

pytestmark = pytest.mark.slow

HEADER = """
import boundkit as bk
from boundkit.notation import L_S
from boundkit.notation import alpha
from boundkit.notation import grad_norm
from boundkit.notation import n
from boundkit.notation import u

true = bk.Theorem("mine", assumes=[bk.Nonnegative(), bk.Smooth(alpha)], claim=grad_norm(u) ** 2 <= 2 * alpha * L_S(u))
false = true.replace(claim=grad_norm(u) ** 2 <= alpha * L_S(u))
"""


@pytest.fixture
def run(tmp_path):
    def run(*arguments, tests=None):
        if tests is not None:
            (tmp_path / "test_mine.py").write_text(HEADER + tests, encoding="utf-8")
        command = [sys.executable, "-X", "utf8", "-m", "pytest", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        return done.returncode, done.stdout + done.stderr

    return run


def test_the_plugin_loads_without_the_library():
    code = "import sys, boundkit.pytest_plugin; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {name for name in loaded if name.startswith("boundkit")} == {"boundkit", "boundkit.pytest_plugin"}
    assert not {"sympy", "numpy", "numba", "hypothesis"} & {*loaded}


def test_one_line_tests_a_theorem_and_a_failure_says_how_to_repeat_it(run):
    tests = "class TestIt:\n    test_true = bk.property_test(true, examples=5)\n"
    tests += "test_false = bk.property_test(false, examples=30)\n"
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


def test_true_refuted_and_display_only_statements_on_two_workers(run):
    status, output = run("--boundkit", "--boundkit-examples=5", "-k", "rcd-A.1b or rcd-11", "-rsx", "-n", "2")
    assert status == 0, output
    assert "1 passed, 1 skipped" in output
    assert "1 xfailed" in output
    assert "the repair is rcd-A.1b-repaired" in output


def test_a_failure_in_a_catalogue_says_how_to_repeat_it(run, tmp_path):
    (tmp_path / "mine.py").write_text(
        HEADER + "CATALOGUE = [true.replace(claim=L_S(u) <= -1), true.replace(id='mine-too')]", encoding="utf-8"
    )
    (installed := tmp_path / "mine-1.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (installed / "entry_points.txt").write_text("[boundkit.theorems]\nmine = mine:CATALOGUE\n")
    _, output = run("--boundkit", "--boundkit-examples=5", "-k", "mine-too or [mine]")
    assert "1 failed, 1 passed" in output
    _, again = run(*shlex.split(re.search(r"^Repeat it: pytest (.*)", output, re.MULTILINE)[1]))
    assert re.search(r"1 failed, \d+ deselected", again)
    _, last = run("--boundkit", "--lf", "--collect-only", "-q")
    assert re.findall(r"^catalogue::.*", last, re.MULTILINE) == ["catalogue::statement[mine]"]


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
