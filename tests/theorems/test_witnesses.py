"""Each witness against the papers refutes its statement, and none refutes a repair."""

from functools import partial

import pytest

import boundkit as bk
from boundkit.notation import mu

FALSE_AS_PRINTED = [f"rcd-{each}" for each in ("A.1", "A.1b", "2a", "2b", 3, 4, 5, "6a", "6b", 7, 8, "9a", "9b", 10)]
REPAIRS = [each for each in bk.theorems("papers") if each.repairs]


def test_exactly_these_statements_have_a_witness():
    assert {each.id for each in bk.theorems("papers") if each.witness} == set(FALSE_AS_PRINTED)
    assert {each.repairs for each in REPAIRS} >= set(FALSE_AS_PRINTED)


@pytest.mark.slow
@pytest.mark.parametrize("name", FALSE_AS_PRINTED)
def test_the_witness_refutes(name):
    result = bk.replay(bk.theorem(name).witness)
    assert result.verdict == "violated"
    assert result.exact or (name == "rcd-2a" and result.method.startswith("sampled"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "repair", [each for each in REPAIRS if each.repairs in FALSE_AS_PRINTED], ids=lambda each: each.id
)
def test_the_repair_is_not_violated_there(repair):
    """On the witness's problem: not at its own step, and it holds at one that the repair allows."""
    witness = bk.Witness.load(bk.theorem(repair.repairs).witness)
    at = {name: value for name, value in witness.at.items() if name in repair.parameters or name in ("u", "v")}
    check = partial(bk.check, repair, sample=witness.sample, ghost=witness.ghost, runs=4096, workers=1)
    assert check(witness.problem, at).verdict in ("holds", "inapplicable")
    problem, sizes = witness.problem, {name: at[name] for name in at.keys() & {"n", "t", "i", "j", "u", "v"}}
    if mu in repair.constants and not problem.constants.strong_convexity:  # these repairs ask for strong convexity
        examples = [
            [bk.Term([row.get(at, 0) for at in range(problem.d)], *rest) for row, *rest in problem.terms(example)]
            for example in range(problem.size)
        ]
        problem = bk.Problem.from_terms(examples, 1, problem.exact_p, problem.exact_start, problem.box and (-4, 4))
    assert check(problem, sizes).verdict == "holds"
