import dataclasses

import boundkit as bk
from boundkit.notation import Eq, d, n


def test_a_printed_theorem_that_holds_on_real_data_is_still_refuted():
    printed, repaired, shown = bk.audit(["rcd-7", "rcd-7-repaired", "rcd-11"])
    assert (printed.check.verdict, printed.replay.verdict) == ("holds", "violated")
    assert (printed.status, printed.repair, printed.stand_in) == ("refuted", "rcd-7-repaired", False)
    assert (repaired.status, shown.status) == ("no counterexample found", "display only")
    assert all(each.expected for each in (printed, repaired, shown))


def test_refuted_is_recomputed_from_the_witness(tmp_path):
    theorem = bk.theorem("rcd-7")
    witness = bk.Witness.load(theorem.witness)
    harmless = dataclasses.replace(witness, at={**witness.at, "eta": 1}).save(tmp_path / "edited.json")
    (finding,) = bk.audit([theorem.replace(witness=harmless)])
    assert (finding.status, finding.expected) == ("no counterexample found", False)


def test_a_small_problem_stands_in_where_no_real_one_applies():
    lemma = bk.theorem("vr-3.3")
    (finding,) = bk.audit([lemma.replace(where=[Eq(d, 1)])])
    assert (finding.stand_in, finding.check.verdict) == (True, "holds")


def test_a_statement_that_was_never_checked_is_not_as_expected():
    (finding,) = bk.audit([bk.theorem("vr-3.3").replace(where=[n >= 3, n <= 2])])
    assert (finding.check.verdict, finding.expected) == ("inapplicable", False)


def test_a_claim_that_fails_on_data_is_refuted_unexpectedly():
    lemma = bk.theorem("vr-3.3")
    (finding,) = bk.audit([lemma.replace(claim=lemma.lhs <= lemma.rhs / 10**6)])
    assert (finding.status, finding.expected) == ("refuted", False)


def test_a_corollary_whose_step_depends_on_the_data_is_checked_on_real_data():
    (finding,) = bk.audit(["vr-6.4"])
    assert (finding.stand_in, finding.check.verdict) == (False, "holds")
