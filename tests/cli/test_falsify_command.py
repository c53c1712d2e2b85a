import json
import time
from itertools import count


def test_a_refutation_exits_1_and_its_saved_witness_replays(boundkit):
    status, out, _ = boundkit("falsify draft.py:wrong --workers 1 --seconds 900 --save found.json")
    assert status == 1
    assert out.startswith("wrong: refuted")
    assert boundkit("replay found.json --theorem draft.py:wrong")[0] == 1


def test_a_search_that_tried_next_to_nothing_exits_3(boundkit):
    status, out, _ = boundkit("falsify draft.py:right --workers 1 --seconds 1e-9")
    assert (status, out.startswith("right: inconclusive")) == (3, True)


def test_a_survivor_exits_0_and_says_what_was_searched(boundkit, monkeypatch):
    monkeypatch.setattr(time, "time", count().__next__)  # a second for each look at the clock, whatever the load
    status, out, err = boundkit("falsify draft.py:right --workers 1 --seconds 150 --json --save none.json")
    found = json.loads(out)
    assert (status, found["verdict"], found["witness"]) == (0, "survived", None)
    assert found["candidates"] > 0
    assert "no witness" in err


def test_a_statement_for_display_cannot_be_searched(boundkit):
    status, _, err = boundkit("falsify rcd-11")
    assert status == 2
    assert "display only" in err


def test_a_search_takes_ranges_and_begins_from_a_witness_or_from_data(boundkit, tmp_path):
    (tmp_path / "rows.txt").write_text("7 1:2\n9 1:3\n")
    search = "falsify draft.py:wrong --workers 1 --seconds 900 --json"
    status, out, _ = boundkit(f"{search} n=3..5 --data {tmp_path}/rows.txt --loss least-squares --save first.json")
    first = json.loads(out)["witness"]
    assert (status, first["at"]["n"], len(first["problem"]["examples"])) == (1, 3, 2)
    second = json.loads(boundkit(f"{search} --start first.json")[1])["witness"]
    assert (second["problem"], second["at"]["n"]) == (first["problem"], 1)
    assert "not both" in boundkit(f"{search} --start first.json --data rows.txt")[2]
