import json

import boundkit as bk


def test_a_statement_is_refuted_by_its_id(boundkit):
    status, out, err = boundkit("replay rcd-7")
    assert status == 1
    assert out.startswith("rcd-7: violated (exact)")
    assert "97/196" in out
    assert "rcd-7-repaired" in err


def test_the_paragraph_in_latex(boundkit):
    assert r"$\widetilde{L} \penalty800 = 1$" in boundkit("replay rcd-7 --latex")[1]


def test_the_repair_excludes_the_counterexample(boundkit):
    status, _, err = boundkit("replay rcd-7 --theorem rcd-7-repaired")
    assert status == 2
    assert "eta <= 1/alpha_coord" in err


def test_an_edited_file_that_no_longer_violates_refutes_nothing(boundkit, tmp_path):
    content = json.loads(bk.theorem("rcd-7").witness.read_text())
    content["at"]["eta"] = 1
    (tmp_path / "edited.json").write_text(json.dumps(content))
    status, out, err = boundkit("replay edited.json --json")
    assert (status, json.loads(out)["verdict"], err) == (0, "holds", "")
