import json

import boundkit as bk


def test_a_statement_is_refuted_by_its_id(boundkit):
    status, out, err = boundkit("replay rcd-7")
    assert status == 1
    assert out.startswith("rcd-7: violated (exact)")
    assert "97/196" in out
    assert "rcd-7-repaired" in err


def test_the_counterexample_is_a_list_and_a_table_in_each_format(boundkit):
    assert "\n- Start at 0.\n" in boundkit("replay rcd-10")[1]
    assert r"$\widetilde{L} = 1$" in boundkit("replay rcd-7 --latex")[1]
    assert "| 2 | $1/5$ | $(1, -1)$ | $1$ |" in boundkit("replay rcd-10 --markdown")[1]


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
