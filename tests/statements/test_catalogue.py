import json
import re
import sys

import pytest

import boundkit as bk
from boundkit.statements.catalogue import repair_of, select, topics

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
        (ONE + "other = mine.replace(id='other')\n", "", "defines mine, other. Name one"),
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


BASE = "from __future__ import annotations\nimport boundkit as bk\nbase = bk.theorem('vr-3.3')\n"


def ids(*names):
    return [each.id for each in bk.theorems(*names)]


def test_the_papers_come_first_and_the_folders_share_out_the_catalogue():
    assert ids("papers") == ids("vr", "rcd", "papers") == ids()[:60]
    assert {each.split("-")[0] for each in ids("rcd")} == {"rcd"}
    assert ids(*topics()) == ids()
    assert sum(len(members) for name, members in topics().items() if name != "papers") == len(ids())
    with pytest.raises(bk.InputError, match="Did you mean 'papers'"):
        bk.theorems("paper")
    with pytest.raises(bk.InputError, match="rcd is a topic"):
        bk.theorem("rcd")


def test_a_file_stands_for_its_own_theorems_in_order(draft, monkeypatch):
    monkeypatch.delitem(sys.modules, "beside", raising=False)
    (draft.parent / "beside.py").write_text(
        BASE + "theirs, cited = base.replace(id='theirs'), base.replace(id='cited')"
    )
    draft.write_text(
        BASE + "from beside import theirs, cited\n"
        "note: Undefined = 1\n"
        "theorem = base.replace(id='z')\n"
        "theorem = base.replace(id='thm:a.json')\n"
        "theorem = theorem.replace(title='Final')\n"
        "more = [base.replace(id=f'k{k}') for k in (2, 1)] + [theorem, cited]\n"
        "base.replace(id='bare')\n"
    )
    assert ids(draft) == ["z", "thm:a.json", "k2", "k1", "cited", "bare"]
    assert [each.title for each in bk.theorems(f"{draft}:theorem", f"{draft}:thm:a.json")] == ["Final"] * 2
    assert ids(f"{draft}:k1", f"{draft}:theirs") == ["k1", "theirs"]
    assert "Final" in bk.table(f"{draft}:thm:a.json", format="csv")
    assert len(json.loads(bk.table(draft, format="json"))["rows"]) == 6


def test_a_definition_that_raises_takes_only_what_is_built_on_it(draft):
    draft.write_text(
        BASE + "a = base.replace(id='a')\n"
        "a = base.replace(id='broken', claim=1)\n"
        "b = a.replace(id='built-on-it')\n"
        "some = [base.replace(id='c'), bk.Theorem('d', claim=1 / 0), base.replace(id='e')]\n"
        "f, g = base.replace(id='twice'), base.replace(id='twice', title='Other')\n"
    )
    selection = select(draft)
    assert [each.theorem.id for each in selection.selected] == ["a", "c", "e", "twice"]
    assert [each.name for each in selection.faults] == ["broken", "built-on-it", "d", "twice"]
    assert bk.theorem(f"{draft}:e").id == "e"
    with pytest.raises(bk.InputError, match="line 7: ZeroDivisionError"):
        bk.theorem(f"{draft}:d")
    with pytest.raises(bk.InputError, match="line 5: broken"):
        bk.theorems(draft)


def test_no_theorem_is_built_on_a_list_that_was_left_half_done(draft):
    draft.write_text(BASE + "where = []\nwhere.append(1 / 0)\na = base.replace(id='a', where=where)\n")
    with pytest.raises(bk.InputError, match="line 5: ZeroDivisionError"):
        select(draft)
