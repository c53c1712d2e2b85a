import json

import boundkit as bk


def test_with_no_arguments_it_is_the_whole_catalogue(boundkit):
    assert boundkit("table") == (0, bk.table(), "")


def test_the_suffix_chooses_the_format(boundkit, tmp_path):
    status, out, _ = boundkit("table rcd-3-repaired n=10,100 G1=1 mu=2 --out values.csv")
    assert (status, out) == (0, "")
    assert (tmp_path / "values.csv").read_text() == "n,rcd-3-repaired\n10,0.2\n100,0.02\n"


def test_a_saved_check_becomes_a_row(boundkit, tmp_path):
    saved = boundkit("check rcd-6b --data one.txt --loss least-squares n=1 t=1 eta=2 --json")[1]
    (tmp_path / "eta=2.json").write_text(saved)
    (row,) = json.loads(boundkit("table eta=2.json --json")[1])["rows"]
    assert (row["Left"], row["Right"], row["Ratio"], row["Verdict"]) == (0.5, -0.5, None, "violated")
