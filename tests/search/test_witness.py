"""A witness refutes only if replaying it does."""

import json

import pytest
from known import FALSE, WITNESSES

import boundkit as bk


@pytest.fixture
def edited(tmp_path):
    """Writes Theorem 7's witness after a change to its JSON."""

    def write(change):
        content = json.loads(bk.theorem("rcd-7").witness.read_text())
        change(content)
        (path := tmp_path / "witness.json").write_text(json.dumps(content))
        return path

    return write


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        (lambda content: None, "violated"),
        (lambda content: content["at"].update(eta=1), "holds"),
        (lambda content: content.update(verdict="violated", at=content["at"] | {"n": 48}), "holds"),
        (lambda content: content["at"].update(eta=3), "inapplicable"),
        (lambda content: content["at"].update(G1="1/2"), "inapplicable"),
        (lambda content: content["problem"]["examples"][0][0].update(x=[2]), "inapplicable"),
        (lambda content: content["problem"].update(losses=[{"name": "geman-mcclure"}]), "inapplicable"),
    ],
    ids=[
        "unchanged",
        "a short step",
        "a stored verdict",
        "a long step",
        "a small constant",
        "a long row",
        "not convex",
    ],
)
def test_the_verdict_is_computed_anew(edited, change, verdict):
    assert bk.replay(edited(change)).verdict == verdict


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda content: content.update(version=99), "upgrade boundkit"),
        (lambda content: content.update(format="other"), "not a boundkit-witness"),
        (lambda content: content.pop("at"), "lacks 'at'"),
        (lambda content: content.update(at=3), "not a well-formed witness"),
        (lambda content: content.update(theorem="rcd-8"), "different claim"),
        (lambda content: content.update(theorem="mine.py:claim"), "not in the catalogue"),
        (lambda content: content.update(runs="many"), "`runs`"),
        (lambda content: content["at"].update(eta="open('file')"), "Unknown function"),
    ],
)
def test_a_damaged_file_gets_a_clear_message(edited, change, words):
    with pytest.raises(bk.InputError, match=words):
        bk.replay(edited(change))


def test_a_file_cut_anywhere_is_refused(tmp_path):
    whole, path = bk.theorem("rcd-7").witness.read_text().rstrip(), tmp_path / "cut.json"
    for length in range(0, len(whole), 7):
        path.write_text(whole[:length])
        with pytest.raises(bk.InputError, match="truncated"):
            bk.replay(path)


def test_it_fits_one_claim_and_one_algorithm():
    theorem = bk.theorem("rcd-7")
    for other in (
        theorem.replace(claim=theorem.lhs <= 2 * theorem.rhs),
        theorem.replace(algorithm=bk.GD(theorem.algorithm.step)),
    ):
        with pytest.raises(bk.InputError, match="different claim or algorithm"):
            bk.replay(theorem.witness, other)
    assert bk.replay(theorem.witness, "rcd-7-repaired").verdict == "inapplicable"


@pytest.mark.parametrize(("claim", "options"), [(FALSE[2], {}), (FALSE[0], {"exact": False, "runs": 256, "seed": 5})])
def test_a_users_witness_repeats_its_result(claim, options, tmp_path):
    where = WITNESSES[claim.id]
    result = bk.check(claim, **where, **options)
    path = bk.Witness.of(claim, where["problem"], result).save(tmp_path / "mine.json")
    again = bk.replay(path, claim)
    assert (again.verdict, again.lhs, again.rhs, again.exact) == ("violated", result.lhs, result.rhs, not options)
    with pytest.raises(bk.InputError, match="theorem="):
        bk.replay(path)


def test_the_paragraph_holds_all_that_a_reader_needs():
    witness = bk.Witness.load(bk.theorem("rcd-7").witness)
    for words in ("Huber", "x = 1, y = 0", "Start at 1", "n = 49", "left side is 1/2", "97/196", "rcd-7 fails (exact)"):
        assert words in str(witness)
    assert "so rcd-7 fails (exact)" in witness.latex()
    assert witness.latex().isascii()
