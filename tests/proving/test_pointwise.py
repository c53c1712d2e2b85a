"""Witnesses that are tables of values and gradients. Each table here is worked by hand."""

import json
import pickle
from pathlib import Path

import pytest
from damage import damaged
from hypothesis import given, settings

import boundkit as bk
from boundkit.notation import G2, L_S, alpha, dist, grad_norm, mu, sqrt, w, w_S
from boundkit.proving.effort import Effort, OutOfTime
from boundkit.proving.sized.deciding import witness_within
from boundkit.proving.sized.refuting import counterexample
from boundkit.trusted.values import read_at
from boundkit.witnesses.pointwise.tables import Tables

STORED = Path(__file__).parents[1] / "stored" / "witness-3.json"
CONVEX, SMOOTH = bk.Convex(), bk.Smooth(alpha)


@pytest.fixture
def replay(tmp_path):
    """On the line, from the start 2. A row is a point, its gradient and its value."""

    def run(assumes, claim, rows, **at):
        theorem = bk.Theorem("mine", algorithm=bk.GD(step=1), assumes=assumes, claim=claim)
        content = bk.Witness(theorem, bk.Problem([[1]], [0], loss=bk.losses.LeastSquares()), {"n": 1, **at}).to_json()
        table = [{"x": [x], "gradient": [g], "value": f} for x, g, f in rows]
        del content["problem"]
        content |= {"version": 3, "tables": {"start": [2], "points": {}, "losses": [table], "regulariser": None}}
        (tmp_path / "witness.json").write_text(json.dumps(content))
        return bk.replay(tmp_path / "witness.json", theorem)

    return run


def test_hubers_function_replays_exactly(replay):
    result = replay(
        [CONVEX, SMOOTH], L_S(w(2)) <= dist(w(1), w_S) ** 2 / 9, [(2, 1, "3/2"), (1, 1, "1/2"), (0, 0, 0)], alpha=1
    )
    assert (result.verdict, result.exact, result.lhs.fraction, result.rhs.fraction) == ("violated", True, "1/2", "4/9")


SLOPE, FAR, LOW = grad_norm(w(1)) <= 0, dist(w(1), w_S) <= 1, L_S(w(1)) - L_S(w_S) <= 0


@pytest.mark.parametrize(
    ("assumes", "claim", "rows", "at", "verdict", "reason"),
    [
        ([CONVEX, SMOOTH], SLOPE, [(2, 3, 3), (0, 0, 0)], {"alpha": 1}, "inapplicable", "curvature"),
        ([CONVEX, SMOOTH], SLOPE, [(2, 3, 3), (0, 0, 0)], {"alpha": 2}, "violated", ""),
        ([bk.StronglyConvex(mu)], SLOPE, [(2, 3, 3), (0, 0, 0)], {"mu": 2}, "inapplicable", "curvature"),
        ([CONVEX, bk.Lipschitz(G2)], SLOPE, [(2, 3, 3)], {"G2": 2}, "inapplicable", "too large"),
        # From the value 1 with the slope 2, a 1-smooth function falls to −1.
        ([SMOOTH, bk.Nonnegative()], SLOPE, [(2, 2, 1)], {"alpha": 1}, "inapplicable", "nonnegative"),
        ([CONVEX, SMOOTH, bk.Nonnegative()], SLOPE, [(2, 2, 2)], {"alpha": 1}, "violated", ""),
        # The function is 0 up to the start, so a run takes the slope 0 there, and not 1.
        ([CONVEX], SLOPE, [(2, 1, 0), (0, 0, 0)], {}, "inapplicable", "kink"),
        # Every point from 0 to 1 is a minimiser, and the nearest is at distance 1.
        ([CONVEX, SMOOTH], FAR, [(2, 1, "1/2"), (0, 0, 0)], {"alpha": 1}, "inconclusive", "nearest"),
        ([CONVEX, SMOOTH], FAR, [(2, 1, 1), (0, 0, 0)], {"alpha": 1}, "violated", ""),
        # The point 9 is stationary, and a step from the start goes lower.
        ([SMOOTH], LOW, [(2, 1, "1/4"), (9, 0, 0)], {"alpha": 1}, "inconclusive", "minimiser"),
        ([SMOOTH], LOW, [(2, 1, 1), (9, 0, 0)], {"alpha": 1}, "violated", ""),
        ([CONVEX], L_S(w(2)) <= 0, [(2, 1, 1)], {}, "inconclusive", "lacks the point (1)"),
        ([CONVEX, SMOOTH], SLOPE, [(2, 1, 1)], {}, "inconclusive", "alpha"),
        ([CONVEX, bk.Bounded(bk.notation.R)], SLOPE, [(2, 1, 1)], {"R": 1}, "inconclusive", "cannot show"),
    ],
)
def test_a_table_refutes_only_if_a_function_of_the_class_has_it(replay, assumes, claim, rows, at, verdict, reason):
    result = replay(assumes, claim, rows, **at)
    assert result.verdict == verdict
    assert reason in result.reason


def test_a_witness_with_an_irrational_side_travels_from_a_worker():
    """On a nearly flat loss a step hardly moves, so the claim is false."""
    claim = dist(w(2), w_S) <= dist(w(1), w_S) / sqrt(2)
    theorem = bk.Theorem("root", algorithm=bk.GD(1 / alpha), assumes=[bk.Convex(), bk.Smooth(alpha)], claim=claim)
    witness = witness_within(theorem, {}, Effort(600))
    assert isinstance(witness.problem, Tables)
    assert pickle.loads(pickle.dumps(witness)).latex() == witness.latex()


def test_the_time_limit_holds_before_a_table_is_sought():
    """Writing out every draw can take longer than solving."""
    theorem = bk.theorem("vr-6.2")
    at = read_at(theorem, {"n": 2, "t": 2, "eta": "1/4", "alpha": 1})
    with pytest.raises(OutOfTime, match="writing out the draws"):
        counterexample(theorem, at, Effort(1, cutoff=0))


def test_a_stored_witness_replays_and_is_saved_as_it_was(tmp_path):
    witness = bk.Witness.load(STORED)
    assert isinstance(witness, bk.Witness)
    assert (witness.result.verdict, witness.result.exact) == ("violated", True)
    assert witness.save(tmp_path / "again.json").read_text() == STORED.read_text()
    assert "rcd-A.1 fails (exact)" in str(witness)


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(content=damaged(json.loads(STORED.read_text())))
def test_a_damaged_witness_is_refused_or_replays(content, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "damaged-tables.json"
    path.write_text(json.dumps(content))
    try:
        words = str(bk.Witness.load(path))
    except bk.InputError:
        return
    assert "rcd-A.1" in words


def test_a_loss_is_plotted_through_its_own_points():
    axes = bk.plot_worst(bk.worst_case("vr-6.2", {"n": 2, "t": 2, "eta": "1/4", "alpha": 1})).axes[0]
    curve, knots = (line.get_xydata() for line in axes.lines[:2])
    for x, value in knots:
        assert curve[abs(curve[:, 0] - x).argmin(), 1] == pytest.approx(value, abs=3e-3)
    assert bk.plot_worst(bk.Witness.load(STORED)).axes[0].collections
