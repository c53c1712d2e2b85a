import re
import shutil
import subprocess
import unicodedata

import pytest
import sympy as sp

import boundkit as bk
from boundkit.checking.result import Side
from boundkit.notation import E, L, Min, Sum, ceiling, eta, exp, k, log, n, named, sqrt, t, w
from boundkit.notation.printing import blocks
from boundkit.report.tables import audits, latex

LONG = sum(eta**power * t / (n + power) for power in range(1, 16))
FACTORS = sp.Mul(*(1 + times * eta for times in range(1, 20)))


def test_the_whole_catalogue_fits_the_page_in_plain_formulas(typeset):
    written = bk.table()
    assert typeset(written).is_file()
    formulas = " ".join(re.findall(r"\$(.*?)\$", re.sub("As printed.*", "", written)))
    assert r"\mathbb{E}[\|\mathbf{w}_{t+1} - \mathbf{w}_{t+1}^{(i)}\|^2] \le 16 e \alpha \eta^2" in formulas
    assert not re.search(r"penalty|allowbreak|displaystyle|\\left|\\right|\\[,;! ]", formulas)


def test_every_statement_fits_the_page_as_a_display(typeset):
    assert typeset("\n".join(each._repr_latex_() for each in bk.theorems())).is_file()


@pytest.mark.parametrize(
    ("items", "options"),
    [
        (["vr-6.4", "rcd-9a", "rcd-10", "rcd-11"], {"kind": "comparison"}),
        (["rcd-6a", "rcd-7", "rcd-8"], {"kind": "errata"}),
        (["vr-B.8", "rcd-8", "nesterov-energy", "saga-contraction"], {"at": {"n": [100, 10**9]}}),
    ],
    ids=["comparison", "errata", "values"],
)
def test_the_other_tables_fit(typeset, items, options):
    assert typeset(bk.table(items, **options)).is_file()


def test_results_and_audits_fit(typeset):
    side = Side(-1.23456e-105)
    result = bk.Result(
        "rcd-A.1b-repaired", "a_b 5×2", "inconclusive", "x < 5%", side, side, 1.23456e-15, at={"G_coord": 1}
    )
    entries = [
        audits.Entry(result.theorem, status, result.theorem, False, True, result, result)
        for status in ("refuted", "no counterexample found")
    ]
    assert typeset(bk.table([result] * 30) + latex.fragment(audits.audit(entries * 20))).is_file()


def test_any_long_bound_breaks_over_lines(typeset):
    bounds = [
        *(LONG, LONG / (n + 1), 1 / LONG, LONG / (1 + LONG), sqrt(LONG), 2**LONG, exp(-LONG), FACTORS / n, 1 / FACTORS),
        Min(LONG, log(1 + LONG)) * Sum(LONG * E(L(w(k))), (k, 1, t)),
        sp.Piecewise((LONG, n > 3), (1, True)),
        sp.Piecewise((1, (n > 3) & (t < 2)), (2, True)),
        E(L(w(ceiling(LONG)))),
        7**150 * t,
        named("a%b_&", t) * bk.Parameter("β_1") ** 2,
    ]
    theorems = [bk.Theorem("long", algorithm=bk.SGD(step=eta), claim=E(L(w(t))) <= bound) for bound in bounds]
    assert typeset(bk.table([*theorems, theorems[0].replace(id="W" * 80, where=[LONG <= 1])])).is_file()
    assert typeset("\n".join(each._repr_latex_() for each in theorems)).is_file()


def test_a_table_too_wide_for_the_page_becomes_a_list(typeset):
    narrow, wide = (blocks.Grid(["Example", "x"], [["1", "0, " * count]]) for count in (2, 60))
    assert ["tabular" in each.latex() for each in (narrow, wide)] == [True, False]
    assert wide.text().startswith("- Example 1: x = 0, 0,")
    assert typeset(blocks.latex([narrow, wide])).is_file()


def test_text_starts_no_list_in_markdown():
    written = blocks.markdown(map(blocks.Paragraph, ["- a", "1. b", "# c", "1.5 d"]))
    assert written.split("\n\n") == [r"\- a", r"1\. b", r"\# c", "1.5 d\n"]


def test_a_short_table_goes_in_a_float(typeset):
    assert typeset(r"\begin{table}" + bk.table(["vr-6.1", "rcd-7"]) + r"\caption{Two}\end{table}").is_file()


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
@pytest.mark.parametrize(
    "title", ["_ % & # \\ {", r"\input{x} $a^b$ ~ }", "[1] <a|b> -- *", "Nguyễn Thảo, Łojasiewicz, Erdős"]
)
def test_a_title_prints_as_typed(typeset, title):
    pdf = typeset(bk.table(bk.theorem("vr-3.3").replace(title=title), standalone=True))
    printed = subprocess.run(["pdftotext", "-layout", pdf, "-"], capture_output=True, text=True, check=True).stdout
    assert title.replace(" ", "") in unicodedata.normalize("NFC", printed).replace(" ", "")
