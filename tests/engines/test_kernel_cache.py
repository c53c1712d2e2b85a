"""Compiled code on disk. Importing a small module anew does for the cache what a new process does."""

import importlib.util
import json
import shutil
import subprocess
import sys

import numba
import pytest
from numba.core import event

from boundkit.jit import compiler

SOURCE = """
OFFSET = 1

def square(x):
    return x * x

def kernel(x):
    return square(x) + OFFSET
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    """A module that counts as the package's own, with a home folder beside it."""
    monkeypatch.setattr(compiler, "_FOLDERS", [*compiler._FOLDERS, tmp_path])
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    (tmp_path / "small.py").write_text(SOURCE, encoding="utf-8")
    return tmp_path / "small.py"


def imported(file, monkeypatch):
    module = importlib.util.module_from_spec(importlib.util.spec_from_file_location("small", file))
    exec(compile(file.read_text(encoding="utf-8"), file, "exec"), vars(module))
    monkeypatch.setitem(sys.modules, "small", module)
    return module


def outcome(module):
    """The kernel's value at 3, and whether anything was compiled."""
    with event.install_recorder("numba:compile") as compilations:
        return compiler.compiled(module.kernel)(3.0), bool(compilations.buffer)


def test_a_change_in_a_function_that_is_called_is_noticed(file, monkeypatch):
    before = imported(file, monkeypatch)
    file.write_text(SOURCE.replace("x * x", "x + x"), encoding="utf-8")
    assert outcome(before) == (10, True)  # what was imported, though the file has changed since
    assert [outcome(imported(file, monkeypatch)) for _ in range(2)] == [(7, True), (7, False)]


def test_a_change_in_a_constant_is_noticed(file, monkeypatch):
    assert outcome(imported(file, monkeypatch)) == (10, True)
    changed = imported(file, monkeypatch)
    changed.OFFSET = 2
    assert outcome(changed) == (11, True)


@pytest.mark.parametrize("filling", [b"", bytes(100)], ids=["cut short", "overwritten"])
def test_a_damaged_file_is_compiled_again(file, monkeypatch, filling):
    outcome(imported(file, monkeypatch))
    (kept,) = file.parent.rglob("*.nbc")
    kept.write_bytes(kept.read_bytes()[:-100] + filling)
    assert [outcome(imported(file, monkeypatch)) for _ in range(2)] == [(10, True), (10, False)]


def test_folders_that_cannot_be_written_do_no_harm(file, monkeypatch):
    (file.parent / "__pycache__").touch()  # permissions do not bind root, but no folder can be made where a file is
    assert [outcome(imported(file, monkeypatch)) for _ in range(2)] == [(10, True), (10, False)]
    shutil.rmtree(file.parent / "home")
    (file.parent / "home").touch()
    assert [outcome(imported(file, monkeypatch)) for _ in range(2)] == [(10, True), (10, True)]


def start(file, before=""):
    code = f"""
import pathlib, numba, small
from boundkit.jit import compiler
compiler._FOLDERS.append(pathlib.Path.cwd())
numba.config.CACHE_DIR = ""
{before}
print(compiler.compiled(small.kernel)(3.0))"""
    return subprocess.Popen([sys.executable, "-B", "-c", code], cwd=file.parent, stdout=subprocess.PIPE, text=True)


def test_two_processes_fill_the_cache_at_once(file, monkeypatch):
    assert [each.communicate()[0] for each in [start(file), start(file)]] == ["10.0\n"] * 2
    assert outcome(imported(file, monkeypatch)) == (10, False)


def test_a_full_disk_does_no_harm(file):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    assert start(file, full).communicate()[0] == "10.0\n"
    assert not [*file.parent.rglob("*.nbc"), *file.parent.rglob("*.part")]


CHECKS = """
import boundkit as bk

def length(step):
    class Mine(bk.Method):
        def advance(self, f, s):
            return bk.State(w=s.w + step)

    own = bk.Theorem("own", algorithm=Mine(), claim=bk.notation.norm(bk.notation.w(2)) <= 9)
    return bk.check(own, problem, exact=False).lhs.value

problem = bk.Problem([[1]], [0], loss=bk.losses.Formula("log(cosh(r))"))
result = bk.check("vr-6.1", problem, at={"n": 2, "t": 3, "eta": 0.1}, exact=False, runs=8)
found = [length(1), length(2), result.verdict]
"""


@pytest.mark.slow
def test_a_later_process_compiles_nothing_and_finds_each_method_under_its_own_hash():
    exec(CHECKS, {"__name__": __name__})
    code = f"""
import json
from numba.core import event
with event.install_recorder("numba:compile") as compilations:
    exec({CHECKS!r})
print(json.dumps([found, len(compilations.buffer)]))"""
    assert json.loads(subprocess.check_output([sys.executable, "-c", code])) == [[1, 2, "holds"], 0]
