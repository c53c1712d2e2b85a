import re
import sys

import pytest

import boundkit as bk
from boundkit.statements.catalogue import repair_of

ONE = "import boundkit as bk\nprint('loading')\nmine = bk.theorem('vr-6.1').replace(id='mine')\n"


@pytest.fixture
def draft(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path / "my draft.py"


def test_an_unknown_id_suggests_the_nearest():
    with pytest.raises(bk.InputError, match=r"Did you mean 'vr-6\.1'"):
        bk.theorem("vr6.1")


def test_only_the_catalogues_own_statement_has_a_repair():
    printed = bk.theorem("rcd-7")
    assert repair_of(printed).id == "rcd-7-repaired"
    assert repair_of(printed.replace(claim=printed.lhs <= 2 * printed.rhs)) is None


def test_a_file_keeps_its_prints_off_standard_output(draft, capsys):
    draft.write_text(ONE)
    assert bk.theorem(f"{draft}:mine").id == bk.theorem(str(draft)).id == "mine"
    assert capsys.readouterr() == ("", "loading\n" * 2)


@pytest.mark.parametrize(
    ("source", "name", "words"),
    [
        (ONE, ":mien", "Did you mean 'mine'"),
        (ONE + "other = mine\n", "", "defines mine, other. Name one"),
        ("x = 1\n", ":x", "defines no theorem"),
        ("\n1/0\n", ":x", "line 2: ZeroDivisionError"),
        ("def\n", ":x", "SyntaxError"),
        ("raise SystemExit(0)\n", ":x", "line 1: SystemExit"),
        ("import boundkit as bk\nbk.Theorem('a')\n", ":x", "line 2: a: A claim is one inequality"),
    ],
)
def test_a_fault_in_a_file_is_one_message(draft, source, name, words):
    draft.write_text(source)
    with pytest.raises(bk.InputError, match=f"my draft.py.*{re.escape(words)}"):
        bk.theorem(f"{draft}{name}")
