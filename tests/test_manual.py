"""Runs every example in the README and the manual: `python` blocks, and the `$` lines of `console` blocks."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import boundkit as bk

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def run(command, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.run(
        command, shell=True, cwd=folder, env={**os.environ, "PATH": path}, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    "page", [each for each in PAGES if blocks(each, "(?:python|console)")], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "docs" / "examples", tmp_path, dirs_exist_ok=True)
    if code := blocks(page, "python"):
        (tmp_path / "page.py").write_text("\n".join(code), encoding="utf-8")
        done = run("python page.py", tmp_path)
        assert done.returncode == 0, done.stderr
    for command in re.findall(r"^\$ (.*)", "".join(blocks(page, "console")), re.MULTILINE):
        expected = re.search(r"# exits (\d+)", command)
        done = run(command, tmp_path)
        assert done.returncode == (int(expected[1]) if expected else 0), f"{command}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`|\$[^$]*\$", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    "statement", [each for each in bk.theorems("papers") if each.witness], ids=lambda each: each.id
)
def test_the_findings_give_both_sides_of_a_witness_as_it_replays(statement):
    page = (ROOT / "docs" / "findings.md").read_text(encoding="utf-8")
    (row,) = [line for line in page.splitlines() if line.startswith(f"| `{statement.id}` |")]
    if (witness := bk.Witness.load(statement.witness)).runs is None:
        assert row.endswith(f"| {witness.result.lhs.value:.4g} | {witness.result.rhs.value:.4g} |")
