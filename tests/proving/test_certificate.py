"""No certificate, however it is edited, proves what is false."""

import json
import random
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from damage import damaged
from hypothesis import given, settings
from hypothesis import strategies as st
from worst_cases import GAP, GD, START

import boundkit as bk
from boundkit.notation import L_S, grad, inner, t, u, v
from boundkit.trusted.certificate import Certificate

STORED = Path(__file__).parents[1] / "stored" / "certificate-1.json"
AT = {"t": 2, "eta": 1, "alpha": 1}
TIGHT, FALSE = (GD.replace(claim=START / (4 * t + 2 + extra) >= GAP) for extra in (0, Fraction(1, 1000)))


@pytest.fixture(scope="module")
def content():
    assert bk.prove(FALSE, AT).verdict == "refuted"
    return bk.prove(TIGHT, AT).certificate.to_json()


def checked(content, theorem):
    return bk.verify(Certificate(*(content[name] for name in ("theorem", "claim", "kind", "at", "body"))), theorem)


def test_a_stored_certificate_is_verified_with_no_solver_numpy_or_numba():
    code = f"import sys, boundkit as bk; print(bk.verify({str(STORED)!r}).verdict, *sys.modules)"
    verdict, *loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.split()
    assert verdict == b"proved"
    assert {b"clarabel", b"scipy", b"numpy", b"numba"} & set(loaded) == set()


def test_it_is_checked_against_the_theorem_that_is_given_whatever_the_id(content):
    assert checked(content, TIGHT.replace(id="another")).verdict == "proved"
    for other, step in [
        (FALSE, "not a sum of squares"),
        (TIGHT.replace(claim=2 * GAP <= START), "values do not cancel"),
        (TIGHT.replace(assumes=TIGHT.assumes[1:]), "not a sum of squares"),
        (TIGHT.replace(algorithm=bk.GD(step=2 * TIGHT.algorithm.step)), "not a sum of squares"),
        (TIGHT.replace(claim=TIGHT.rhs > GAP), "strict"),
        (bk.theorem("vr-3.3"), "no parameter"),
    ]:
        proof = checked(content, other)
        assert (proof.verdict, proof.certificate) == ("open", None)
        assert step in proof.reason


def test_a_negative_multiplier_is_refused_though_all_else_fits():
    # Read backwards, the inequality of convexity would make every convex function concave.
    concave = bk.Theorem("concave", assumes=[bk.Convex()], claim=L_S(u) <= L_S(v) + inner(grad(v), u - v))
    body = {"multipliers": [["loss 1: convexity", 0, 1, "-1"]]}
    assert "is negative" in bk.verify(Certificate("", "", "sized", {}, body), concave).reason


def test_a_multiple_of_the_bound_proves_the_claim_only_if_the_bound_is_not_negative():
    # lhs = rhs/2 always, and where rhs is negative that is more than rhs.
    half = bk.Theorem("half", assumes=[bk.Convex()], claim=L_S(u) <= 2 * L_S(u))
    for body in ({"factor": "1/2", "multipliers": []}, {"factor": "1/2", "multipliers": [], "bound": []}):
        assert bk.verify(Certificate("", "", "sized", {}, body), half).verdict == "open"


def test_no_edit_that_keeps_the_values_cancelling_proves_a_refuted_claim(content):
    rng, entries = random.Random(0), range(4)
    for _ in range(60):
        rows, size = [*content["body"]["multipliers"]], Fraction(rng.randint(-9, 9), 10 ** rng.randint(1, 9))
        cycle = rng.sample(entries, rng.randint(2, 4))
        rows += [["loss 1: interpolation", a, b, str(size)] for a, b in zip(cycle, cycle[1:] + cycle[:1], strict=True)]
        rows = [[*row[:-1], None] if rng.random() < 0.1 else row for row in rows]
        body = {"multipliers": rows, "factor": str(rng.choice([1, 1 + size])), "bound": []}
        assert checked({**content, "body": body}, FALSE).verdict == "open"


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_a_damaged_file_is_refused_or_proves_only_what_is_true(content, data, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "damaged-certificate.json"
    path.write_text(json.dumps(data.draw(damaged(content))))
    try:
        proof = bk.verify(path, FALSE)
    except bk.InputError:
        return
    assert proof.verdict == "open" or bk.worst_case(FALSE, proof.at).low <= 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "upgrade"),
        ({"kind": "../other"}, "Unknown kind"),
        ({"body": {"multipliers": [["loss 1: interpolation", 0, 1, "1e999999999"]]}}, "must be a fraction"),
        ({"body": {"multipliers": [["loss 1: interpolation", 0, 1, "9" * 30_000]]}}, "limit"),
        ({"body": {"multipliers": [["1 is positive", "0"]] * 30_000}}, "limit"),
        ({"at": {**AT, "t": 10**9}}, "limit"),
        ({"theorem": "file.py:name"}, "not in the catalogue"),
    ],
)
def test_a_malformed_or_outsized_file_is_an_error(content, change, message, tmp_path):
    (tmp_path / "c.json").write_text(json.dumps({**content, **change}))
    with pytest.raises(bk.InputError, match=message):
        bk.verify(tmp_path / "c.json", None if "theorem" in change else TIGHT)


def test_the_checker_imports_only_what_it_must_trust():
    allowed = {"errors", "limits", "files", "notation", "arithmetic.exact", "methods", "statements", "trusted"}
    sources = (path.read_text(encoding="utf-8") for path in (Path(bk.__file__).parent / "trusted").rglob("*.py"))
    used = {name for each in sources for name in re.findall(r"^ *from boundkit\.([\w.]+) import", each, re.MULTILINE)}
    assert {name for name in used if name not in allowed and name.partition(".")[0] not in allowed} == set()
