"""Every shipped witness refutes its statement, and none refutes a repair."""

import pytest

import boundkit as bk

FALSE_AS_PRINTED = [f"rcd-{each}" for each in ("A.1", "A.1b", "2a", "2b", 3, 4, 5, "6a", "6b", 7, 8, "9a", "9b", 10)]
REPAIRS = [each for each in bk.theorems() if each.repairs]


def test_exactly_these_statements_have_a_witness():
    assert {each.id for each in bk.theorems() if each.witness} == set(FALSE_AS_PRINTED)
    assert {each.repairs for each in REPAIRS} >= set(FALSE_AS_PRINTED)


@pytest.mark.parametrize("name", FALSE_AS_PRINTED)
def test_the_witness_refutes(name):
    result = bk.replay(bk.theorem(name).witness)
    assert result.verdict == "violated"
    assert result.exact or (name == "rcd-2a" and result.method.startswith("sampled"))


@pytest.mark.parametrize(
    "repair", [each for each in REPAIRS if each.repairs in FALSE_AS_PRINTED], ids=lambda each: each.id
)
def test_the_repair_is_not_violated_there(repair):
    """Neither at the witness's own step, nor at one that the repair allows."""
    witness = bk.Witness.load(bk.theorem(repair.repairs).witness)
    at = {name: value for name, value in witness.at.items() if name in repair.parameters or name in ("u", "v")}
    for values in (at, {name: value for name, value in at.items() if name != "eta"}):
        result = bk.check(repair, witness.problem, values, witness.sample, witness.ghost, runs=4096)
        assert result.verdict in ("holds", "inapplicable")
