import dataclasses
import pickle

import pytest

import boundkit as bk
from boundkit.notation import E, Eq, L, alpha, eta, m, mu, t, w

DRAFT = bk.Theorem(
    "draft",
    algorithm=bk.SGD(step=eta),
    assumes=[bk.Smooth(alpha)],
    where=[eta <= 0.5 / alpha],
    claim=2 / 3 * t >= E(L(w(t))),
    note="About this statement alone.",
    letters={"alpha": "L"},
)


def test_the_sides_and_the_conditions():
    assert (DRAFT.lhs, DRAFT.rhs) == (E(L(w(t))), 2 * t / 3)
    assert [*map(str, DRAFT.conditions)] == ["alpha > 0", "eta > 0", "n >= 1", "t >= 1", "eta <= 1/(2*alpha)"]


def test_it_is_an_immutable_value():
    assert {DRAFT, pickle.loads(pickle.dumps(DRAFT))} == {DRAFT}
    with pytest.raises(dataclasses.FrozenInstanceError):
        DRAFT.id = "other"


def test_a_variant_is_validated_and_drops_the_notes():
    variant = DRAFT.replace(id="variant", where=[Eq(eta, 1 / alpha)])
    assert (variant.claim, variant.note, variant.definitions) == (DRAFT.claim, "", {eta: 1 / alpha})
    with pytest.raises(bk.InputError, match="StronglyConvex"):
        DRAFT.replace(where=[eta <= mu])
    with pytest.raises(bk.InputError, match="Did you mean 'claim'"):
        DRAFT.replace(claims=None)


def test_parameters_that_only_a_domain_mentions():
    inner = bk.Parameter("c", at_most=bk.Parameter("b", at_most=m))
    assert {"b", "c", "m"} <= set(DRAFT.replace(claim=DRAFT.lhs <= inner).parameters)


def test_a_statement_for_display_has_no_sides():
    with pytest.raises(bk.InputError, match="display only"):
        _ = bk.Theorem("shown", printed="O(1/n)").rhs


def test_assumptions_test_the_problem():
    problem = bk.Problem([[3, 4]], [0], bk.losses.Huber(2))
    assert [each(alpha).derive(problem) for each in (bk.Smooth, bk.Lipschitz, bk.LipschitzL1)] == [25, 10, 14]
    assert [each(alpha).derive(problem) for each in (bk.CoordinateSmooth, bk.CoordinateLipschitz)] == [16, 8]
    assert all(each.holds(problem) for each in (bk.Convex(), bk.Nonnegative()))
    assert not any(each(mu).holds(problem) for each in (bk.StronglyConvex, bk.CoordinateStronglyConvex, bk.Bounded))
