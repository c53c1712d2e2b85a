"""The standard results: how many are proved and refuted, that each belief has its repair, and their page."""

import json
import re
from pathlib import Path

import pytest

import boundkit as bk
from boundkit_theorems import TOPICS

PAPERS = bk.theorems("papers")
FOLDERS = {name: held for name, held in TOPICS.items() if held[0] not in PAPERS}
ENTRIES = [each for held in FOLDERS.values() for each in held]
BELIEFS = [each for each in ENTRIES if each.witness]
RESULTS = [each for each in ENTRIES if not each.witness]


def test_there_are_forty_distinct_results_in_nine_topics():
    statements = [(each.algorithm, frozenset(each.assumes), each.claim) for each in (*RESULTS, *BELIEFS)]
    assert len(set(statements)) == len(statements)
    assert not {(each.algorithm, each.claim) for each in PAPERS} & {(each.algorithm, each.claim) for each in ENTRIES}
    assert len(RESULTS) >= 40
    assert len(FOLDERS) == 9
    assert all(sum(each in RESULTS for each in held) >= 2 for held in FOLDERS.values())


@pytest.mark.slow
def test_thirty_are_proved_in_full_and_five_beliefs_are_refuted_exactly(pytestconfig):
    proved = [each for each in RESULTS if each.proof and json.loads(each.proof.read_text("utf-8"))["at"] == {}]
    refuted = [each for each in BELIEFS if bk.Witness.load(each.witness).runs is None]
    if not pytestconfig.getoption("boundkit"):  # which verifies and replays each one in a test of its own
        proved = [each for each in proved if bk.verify(each.proof, each).verdict == "proved"]
        refuted = [each for each in refuted if bk.replay(each.witness).verdict == "violated"]
    assert proved == [each for each in RESULTS if each.proof]
    assert refuted == BELIEFS
    assert len(proved) >= 30
    assert len(refuted) >= 5


@pytest.mark.parametrize("belief", BELIEFS, ids=lambda belief: belief.id)
def test_the_repair_of_a_belief_stands_at_its_witness(belief):
    (repair,) = (each for each in RESULTS if each.repairs == belief.id)
    witness = bk.Witness.load(belief.witness)
    at = {name: value for name, value in witness.at.items() if name in repair.parameters and name != "R"}
    problem = witness.problem
    if problem.box:  # another method needs more room, and its runs may be too many to list for long
        problem, at["t"] = problem.replace(box=(-5, 5)), 4
    result = bk.check(repair, problem, at, sample=witness.sample, ghost=witness.ghost, exact=True, workers=1)
    assert result.verdict == ("holds" if set(repair.assumes) == set(belief.assumes) else "inapplicable")


def test_the_manual_lists_each_under_its_topic_and_verdict():
    page = (Path(__file__).parents[2] / "docs" / "catalogue.md").read_text(encoding="utf-8")
    rows = [[re.findall("`(.*?)`", cell) for cell in line.split("|")[1:-1]] for line in re.findall(r"\n(\| `.*)", page)]
    assert rows == [
        [
            [name],
            [each.id for each in held if each.proof],
            [each.id for each in held if not each.proof and not each.witness],
            [each.id for each in held if each.witness],
        ]
        for name, held in FOLDERS.items()
    ]
    assert f"{len(RESULTS)} standard results, of which {sum(bool(each.proof) for each in RESULTS)} are proved" in page
