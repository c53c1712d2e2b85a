"""Compiled kernels on disk, seen from fresh processes that run a copy of the package."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import boundkit

PRELUDE = """
import json, pathlib
from numba.core import event
import boundkit as bk
from boundkit.problems import measures
problem = bk.Problem([[1]], [0], loss=bk.losses.LeastSquares())
def edit(name, old, new):
    file = pathlib.Path("boundkit/problems", name)
    assert old in file.read_text(encoding="utf-8")
    file.write_text(file.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
"""
RISK = "problem.risk([2])"
CHECK = "bk.check('vr-6.1', problem, at={'n': 2, 't': 3, 'eta': 0.1}, exact=False, runs=8).verdict"
DOUBLE_THE_RISK = "edit('objective.py', 'total += weights[z] * fit', 'total += 2 * weights[z] * fit')"


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(Path(boundkit.__file__).parent, tmp_path / "boundkit", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def start(folder, expression, before=""):
    code = f"""{PRELUDE}\n{before}
with event.install_recorder("numba:compile") as compilations:
    print(json.dumps([{expression}, bool(compilations.buffer)]))"""
    environment = {
        name: value for name, value in os.environ.items() if name not in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")
    }
    environment["HOME"] = str(folder / "home")
    return subprocess.Popen([sys.executable, "-B", "-c", code], cwd=folder, env=environment, stdout=subprocess.PIPE)


def outcome(process):
    """The expression's value, and whether anything was compiled."""
    output, _ = process.communicate()
    assert process.returncode == 0
    return tuple(json.loads(output))


def test_two_processes_fill_the_cache_at_once_and_a_later_check_compiles_nothing(folder):
    both = [start(folder, CHECK) for _ in range(2)]
    assert [outcome(each)[0] for each in both] == ["holds", "holds"]
    assert outcome(start(folder, CHECK)) == ("holds", False)


def test_a_change_in_a_function_that_is_called_is_noticed(folder):
    # The first process compiles what it has imported, though the file has changed since.
    assert outcome(start(folder, RISK, before=DOUBLE_THE_RISK)) == (2, True)
    assert outcome(start(folder, RISK)) == (4, True)
    assert outcome(start(folder, RISK)) == (4, False)


def test_a_change_in_a_constant_is_noticed(folder):
    assert outcome(start(folder, RISK)) == (2, True)
    assert outcome(start(folder, RISK, before="from boundkit.problems.losses import table; table.HEIGHT = 8")) == (
        2,
        True,
    )


def test_folders_that_cannot_be_written_do_no_harm(folder):
    # Permissions do not bind root, but no folder can be made where a file is.
    (folder / "boundkit" / "problems" / "__pycache__").touch()
    assert [outcome(start(folder, RISK)) for _ in range(2)] == [(2, True), (2, False)]
    shutil.rmtree(folder / "home")
    (folder / "home").touch()
    assert outcome(start(folder, RISK)) == (2, True)


OWN = """
class Mine(bk.Method):
    def advance(self, f, s):
        return bk.State(w=s.w + {})
own = bk.Theorem("own", algorithm=Mine(), claim=bk.notation.norm(bk.notation.w(2)) <= 9)
"""


@pytest.mark.slow
def test_a_method_is_kept_under_its_hash_and_a_damaged_file_is_compiled_again(folder):
    def length(step):
        return outcome(start(folder, "bk.check(own, problem, exact=False).lhs.value", before=OWN.format(step)))

    assert [length(1), length(2), length(1)] == [(1, True), (2, True), (1, False)]
    for number, file in enumerate(sorted(folder.rglob("*.steps_*.nbc"))):
        whole = file.read_bytes()
        file.write_bytes(whole[:-100] + bytes(100 * number))  # cut short, or overwritten
    assert [length(1), length(2)] == [(1, True), (2, True)]


def test_a_full_disk_does_no_harm(folder):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    assert outcome(start(folder, RISK, before=full)) == (2, True)
    assert not [*folder.rglob("*.nbc"), *folder.rglob("*.part")]
