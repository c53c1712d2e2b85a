def test_verify_takes_the_id_of_a_statement_with_a_stored_proof(boundkit):
    assert boundkit("verify rcd-A.2")[:2] == (0, "rcd-A.2: proved in full\n")
    assert boundkit("verify rcd-A.2 --theorem rcd-A.1")[0] == 3
    status, _, err = boundkit("verify rcd-F.3")
    assert (status, "has no stored proof" in err) == (2, True)


def test_prove_follows_a_sketch_from_a_file(boundkit, tmp_path):
    lines = "import boundkit as bk", "from boundkit.notation import eta", "hint = bk.Sketch(cases=[eta <= 1])"
    (tmp_path / "hints.py").write_text("\n".join(lines))
    status, out, _ = boundkit("prove rcd-A.2 --sketch hints.py --latex")
    assert (status, out.count("textbf{Case}")) == (0, 2)
