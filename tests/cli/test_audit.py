import json


def test_an_audit_prints_and_saves_its_table(boundkit, tmp_path):
    status, out, err = boundkit("audit rcd-A.1b rcd-A.1b-repaired rcd-A.2 rcd-11")
    assert status == 0
    assert max(map(len, out.splitlines())) <= 80
    standing, refuted = out.split("Refuted")
    rows = [line.split() for line in refuted.splitlines() if line.startswith("rcd-")]
    assert rows[0] == ["rcd-A.1b", "witness", "2", "1", "2", "violated", "rcd-A.1b-repaired"]
    assert (rows[1][:2], rows[1][-1], len(rows)) == (["rcd-A.1b", "data"], "holds", 2)
    assert "stand-in" in standing
    assert "[0/4] rcd-A.1b" in err

    assert {each.name for each in (tmp_path / "audit").iterdir()} == {"audit.json", "audit.tex", "table.tex"}
    findings = json.loads((tmp_path / "audit/audit.json").read_text())["findings"]
    assert [each["status"] for each in findings] == ["refuted", *["no counterexample found"] * 2, "display only"]
    assert [each["proof"] for each in findings] == [None, "proved", "proved", None]
    assert "2 proved, 1 open, 1 refuted" in " ".join(out.split())
    assert boundkit("table audit/audit.json --format text")[1] == out
    assert boundkit("table audit/audit.json")[1] == (tmp_path / "audit/table.tex").read_text()


def test_an_unexpected_refutation_fails_the_audit(boundkit):
    status, out, _ = boundkit("audit draft.py:right draft.py:wrong --json --out elsewhere")
    assert status == 1
    assert [(each["status"], each["expected"]) for each in json.loads(out)["findings"]] == [
        ("no counterexample found", True),
        ("refuted", False),
    ]
