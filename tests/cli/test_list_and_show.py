import json

import boundkit as bk


def test_list_has_a_line_for_each_statement(boundkit):
    status, out, _ = boundkit("list")
    lines = {line.split()[0]: line for line in out.splitlines() if line}
    assert status == 0
    assert {each.id for each in bk.theorems()} <= lines.keys()
    assert max(map(len, lines.values())) <= 80
    assert lines["rcd-7"].endswith("refuted")
    assert lines["rcd-7-repaired"].endswith("proved")
    assert lines["rcd-11"].endswith("open")
    assert out.index("vr\n") < out.index("vr-3.3") < out.index("\nrcd\n") < out.index("rcd-7")


def test_list_as_json(boundkit):
    records = {each["id"]: each for each in json.loads(boundkit("list --json")[1])}
    assert records["vr-6.1"]["where"] == ["eta <= 1/(2*alpha)"]
    assert (records["rcd-7"]["has_counterexample"], records["rcd-7"]["repair"]) == (True, "rcd-7-repaired")
    assert records["rcd-11"]["claim"] is None


def test_show_gives_the_assumptions_and_the_named_parts(boundkit):
    status, out, err = boundkit("show vr-5.1")
    assert (status, err) == (0, "")
    for words in ("nonnegative, convex, alpha-smooth", "eta < 1/(2*alpha)", "M = Min(1, 2*(1 - 2*alpha*eta))"):
        assert words in out


def test_a_false_statement_comes_with_its_repair(boundkit):
    _, out, err = boundkit("show rcd-7 --json")
    assert json.loads(out)["id"] == "rcd-7"
    assert "false as printed" in err
    assert "rcd-7-repaired" in err


def test_a_title_is_neither_markup_nor_an_escape_code(boundkit):
    for line in ("show draft.py:wrong", "table draft.py:wrong --format text"):
        out = boundkit(line)[1]
        assert r"[red]\x1b[31m" in out
        assert "\x1b" not in out


def test_show_says_how_the_method_starts(boundkit):
    assert "table[i] = grad(w(1), i)" in boundkit("show vr-6.1")[1].partition("Starts with")[2]
    assert "table[i] = grad(w(1), i)" in json.loads(boundkit("show vr-6.1 --json")[1])["starts_with"]
    assert "Starts with" not in boundkit("show rcd-7")[1]
