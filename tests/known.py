"""Problems and claims whose answers are known from outside boundkit.

`cases.json` holds both sides of the statements on small problems, computed by brute force in fractions.
"""

import json
from fractions import Fraction
from pathlib import Path

import boundkit as bk

CASES = json.loads(Path(__file__).with_name("cases.json").read_text())


def arguments_of(case):
    """The arguments of `bk.check`."""
    loss = bk.losses.Huber(Fraction(case["huber"])) if "huber" in case else bk.losses.LeastSquares()
    options = {name: case[name] for name in ("ridge", "p", "start", "box") if name in case}
    problem = bk.Problem(case["X"], case["y"], loss=loss, **options)
    given = {name: case[name] for name in ("at", "sample", "ghost") if name in case}
    return {"theorem": case["theorem"], "problem": problem, **given}
