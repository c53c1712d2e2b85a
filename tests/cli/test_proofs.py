import json
from pathlib import Path

import pytest

DESCENT = """
import boundkit as bk
from boundkit.notation import L_S, alpha, dist, t, w, w_S

gap, start = L_S(w(t + 1)) - L_S(w_S), alpha * dist(w(1), w_S) ** 2
true = bk.Theorem(
    "true", algorithm=bk.GD(step=1 / alpha), assumes=[bk.Convex(), bk.Smooth(alpha)], claim=gap <= start / (2 * t)
)
false = true.replace(id="false", claim=gap <= start / (5 * t))
"""


@pytest.fixture(autouse=True)
def descent(boundkit):
    Path("gd.py").write_text(DESCENT)


def test_a_range_gives_a_table_and_a_plot(boundkit):
    # The worst case is 1/(4t + 2), so the claim with 5t is true up to t = 2.
    status, out, _ = boundkit("worst gd.py:false t=1..3 --plot worst.png")
    rows = [line.split() for line in out.splitlines()[2:5]]
    assert [row[3:] for row in rows] == [["5/6", "proved"], ["1", "proved"], ["15/14", "refuted"]]
    assert status == 1
    assert Path("worst.png").read_bytes().startswith(b"\x89PNG")


def test_both_ends_of_a_worst_case_are_files_that_check(boundkit):
    status, out, _ = boundkit("worst gd.py:true t=2 --certificate c.json --witness w.json --json")
    assert (status, json.loads(out)["high"]) == (0, "2/5")
    assert boundkit("verify c.json --theorem gd.py:true")[:2] == (0, "true: proved at t=2 alpha=1\n")
    assert "ratio   0.4\n" in boundkit("replay w.json --theorem gd.py:true")[1]


def test_prove_saves_what_settles_the_claim(boundkit):
    assert boundkit("prove gd.py:true t=3 alpha=2 --save c.json")[0] == 0
    assert boundkit("verify c.json --theorem gd.py:false")[0] == 3
    assert boundkit("prove gd.py:false t=3 alpha=2 --save w.json")[0] == 1
    assert boundkit("replay w.json --theorem gd.py:false")[0] == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("worst gd.py:true t=3..1", "from the smaller to the larger"),
        ("worst gd.py:true t=1..2 --witness w.json", "not for a range"),
        ("worst gd.py:true t=1..99999", "the limit is"),
        ("worst gd.py:true t=1 --plot a.pdf", "a.png"),
        ("worst gd.py:true", "t matters"),
        ("prove gd.py:true --seconds 0", "positive number"),
        ("prove rcd-11", "display only"),
        ("verify gd.py", "Name one, as in gd.py:true"),
        ("verify cut.json", "not whole JSON"),
    ],
)
def test_bad_input_exits_with_2(boundkit, line, message):
    Path("cut.json").write_text('{"format": ')
    status, _, error = boundkit(line)
    assert status == 2
    assert message in error
