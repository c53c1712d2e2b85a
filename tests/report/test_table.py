import csv
import json
import math

import pytest

import boundkit as bk
from boundkit.checking.result import Side
from boundkit.notation import E, L, eta, t, w

SAGA = {"t": "n", "alpha": 0.25, "train_risk": 0.3, "initial_risk": 0.69}


def rows(*items, **options):
    return json.loads(bk.table(items or None, format="json", **options))["rows"]


def test_a_statement_has_its_assumptions_conditions_and_named_parts():
    (row,) = rows("vr-B.5")
    assert row["Method"] == "SVRG with step eta, inner m, option 2"
    assert row["Loss"] == "nonnegative, mu-strongly convex, alpha-smooth"
    assert row["Conditions"] == "eta < 1/(2*alpha), rho < 1"
    assert row["Where"].startswith("c = m*eta*mu; rho = ")


def test_the_domain_of_ones_own_parameter_is_a_condition():
    beta = bk.Parameter("beta", at_least=0, below=1)
    (row,) = rows(bk.Theorem("own", algorithm=bk.SGD(step=eta), claim=E(L(w(t))) <= 1 / (1 - beta)))
    assert row["Conditions"] == "beta >= 0, beta < 1"


def test_each_paper_keeps_its_letters():
    written = bk.table(["rcd-10", "vr-6.1"], format="markdown")
    assert r"\frac{4 G_1 G_2}{n \sigma}" in written
    assert r"(1 - \eta \sigma/d)^T F(\mathbf{w}_1)" in written
    assert r"16 e \alpha \eta^2 L(\mathbf{w}_1)" in written
    assert "false as printed; see rcd-10-repaired" in written


def test_a_grid_has_every_combination_and_marks_a_failed_condition():
    table = json.loads(bk.table("vr-6.1", at={"n": [100, 1000], "eta": "0.1,3", **SAGA}, format="json"))
    by_hand = math.e * 0.25 * 0.1**2 * (8 * 5 * 0.3 + 16 * 0.69)
    assert [tuple(row.values()) for row in table["rows"]] == [
        (n, eta, value) for n in (100, 1000) for eta, value in ((0.1, pytest.approx(by_hand)), (3, "n/a"))
    ]
    assert "eta <= 1/(2*alpha)" in table["notes"][1]


def test_a_grid_of_many_statements_goes_down_the_page_and_keeps_free_names():
    found = rows("rcd-3", "vr-6.1", "vr-3.3", at={"n": [100, 400]})
    assert len(found) == 6
    assert {"Statement": "rcd-3", "n": 100, "Bound": "0.04*G1/mu_coord"} in found


def test_a_value_beyond_floats_stays_a_number():
    growing = bk.Theorem("growing", algorithm=bk.SGD(step=eta), claim=E(L(w(t))) <= 10**t)
    assert [row["growing"] for row in rows(growing, at={"t": [2, 400]})] == [100, "1.0e+400"]


def test_rates_are_derived_and_a_wrong_schedule_is_named():
    saga, printed, repaired = rows("vr-6.4", "rcd-10", "rcd-10-repaired", kind="comparison")
    assert [row["Derived order"] for row in (saga, printed, repaired)] == ["1/sqrt(n)", "none", "1/n"]
    assert "does not give the announced rate" in printed["Remark"]
    (row,) = rows("vr-6.1", kind="comparison", at={"t": "n", "eta": "1/sqrt(n)"})
    assert row["Derived order"] == "1/n"


def test_the_errata_replay_each_counterexample(tmp_path):
    content = json.loads(bk.theorem("rcd-7").witness.read_text())
    content["at"]["eta"] = 1
    (tmp_path / "edited.json").write_text(json.dumps(content))
    edited = bk.theorem("rcd-7").replace(witness=tmp_path / "edited.json")
    false, doubtful, unproved = rows("rcd-7", edited, "rcd-F.4", kind="errata")
    assert [row["Finding"] for row in (false, doubtful, unproved)] == [
        "false as printed",
        *["open"] * 2,
    ]
    assert "97/196" in false["Counterexample"]
    assert false["Changes"] == "Conditions: eta <= 1/alpha_coord, eta <= 2/alpha in place of eta <= 2/alpha_coord"


def test_a_narrow_violation_shows():
    result = bk.Result("mine", "a problem", "violated", lhs=Side(1.000002), rhs=Side(1.0), ratio=1.000002)
    assert bk.table(result, format="text").splitlines()[2].split()[-4:] == ["1.000002", "1", "1.000002", "violated"]


def test_a_witness_file_is_replayed():
    (row,) = rows(bk.theorem("rcd-6a").witness)
    assert (row["Left"], row["Right"], row["Verdict"]) == (1 / 2, 3 / 8, "violated")


def test_a_title_stays_text_in_markdown_and_csv():
    theorem = bk.theorem("vr-6.1").replace(title='=SUM(A1) | <b>, "x"')
    lines = bk.table(theorem, format="markdown").splitlines()
    assert r'=SUM(A1) \| \<b\>, "x"' in lines[2]
    assert [line.replace(r"\|", "").count("|") for line in lines] == [3, 3, 3]
    (row,) = csv.DictReader(bk.table(theorem, format="csv").splitlines())
    assert row["Title"] == "'" + theorem.title


@pytest.mark.parametrize(
    ("items", "options", "cause"),
    [
        ([], {}, "nothing to put"),
        (3, {}, "Expected a theorem"),
        ("vr-6.1", {"kind": "erata"}, "Did you mean 'errata'"),
        ("vr-6.1", {"kind": "results"}, "is made of results"),
        (["vr-6.1", "a.json"], {}, "is made of results"),
        ("vr-6.1", {"format": "csv", "standalone": True}, "is LaTeX"),
        ("vr-6.1", {"kind": "errata", "at": {"n": 1}}, "takes no values"),
        ("vr-6.1", {"at": {"etta": 1}}, "Did you mean 'eta'"),
        ("vr-6.1", {"at": {"n": []}}, "n: A list needs at least one number"),
        ("vr-6.1", {"at": {"n": range(100), "t": range(100)}}, "The size of the grid is 10,000"),
        ("vr-6.1", {"at": {"n": range(10**12)}}, "The size of the grid"),
    ],
)
def test_bad_input(items, options, cause):
    with pytest.raises(bk.InputError, match=cause):
        bk.table(items, **options)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"format": "boundkit-audit", "vers', "truncated"),
        ("[]", "is not a boundkit-result file"),
        ('{"format": "boundkit-audit", "version": 2}', "upgrade boundkit"),
        ('{"format": "boundkit-audit", "version": 1, "findings": [{}]}', "is not a whole audit"),
        ('{"format": "boundkit-audit", "version": 1, "findings": []}', "is not a whole audit"),
    ],
)
def test_a_damaged_file(tmp_path, content, cause):
    (tmp_path / "saved.json").write_text(content)
    with pytest.raises(bk.InputError, match=cause):
        bk.table(tmp_path / "saved.json")


def test_a_file_of_results_may_end_in_capitals(tmp_path):
    problem = bk.Problem([[1]], [0], bk.losses.LeastSquares(), start=[1])
    bk.check("vr-6.1", problem, {"n": 2, "t": 2, "eta": 0.25}).save(tmp_path / "RUN.Json")
    assert "holds" in bk.table(str(tmp_path / "RUN.Json"), format="csv")
