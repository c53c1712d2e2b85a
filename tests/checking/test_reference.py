"""The reference cases, and the false variants at their witnesses."""

import pytest
from known import CASES, FALSE, WITNESSES, arguments_of
from measure import near

import boundkit as bk


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["theorem"])
def test_exactly(case):
    result = bk.check(**arguments_of(case), exact=True)
    assert (result.verdict, result.exact) == (case["verdict"], True)
    assert [result.lhs.value, result.rhs.value] == pytest.approx(
        [float(case["lhs"]), float(case["rhs"])], rel=1e-12, abs=0
    )


def test_by_sampling():
    """Of some fifty 99% intervals, a few may miss, and then not by much."""
    misses = 0
    for case in CASES:
        result = bk.check(**arguments_of(case), exact=False, runs=4096, workers=1)
        assert not result.exact
        close_or_worst = case["verdict"] == "violated" or case["theorem"] == "rcd-5-repaired"
        assert result.verdict == case["verdict"] or (close_or_worst and result.verdict == "inconclusive")
        for side, value in ((result.lhs, float(case["lhs"])), (result.rhs, float(case["rhs"]))):
            misses += not side.low - 1e-15 * abs(value) <= value <= side.high + 1e-15 * abs(value)
            assert near(side, value) or (side.value == pytest.approx(value) and "rcd-5" in case["theorem"])
    assert misses <= 2


@pytest.mark.parametrize(
    ("claim", "ratio"), list(zip(FALSE, [3.1, 4.5, 86, 1.98, 1.5], strict=True)), ids=list(WITNESSES)
)
def test_a_false_variant_is_violated_where_its_original_holds(claim, ratio):
    result = bk.check(claim, **WITNESSES[claim.id])
    assert (result.verdict, result.ratio) == ("violated", pytest.approx(ratio, rel=0.05))
    assert bk.check("vr-" + claim.id.split("-")[0], **WITNESSES[claim.id]).verdict == "holds"
