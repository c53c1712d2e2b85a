import pickle
import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import boundkit as bk
from boundkit.losses import LeastSquares, Logistic

ROWS = [[1, 0, 2], [0, 0, 0], [0, 1, 3]]
FRAME = pd.DataFrame(ROWS)


@pytest.mark.parametrize(
    "X",
    [
        ROWS,
        np.asfortranarray(ROWS, dtype=np.float32),
        np.array(ROWS, dtype=np.uint8),
        [[Fraction(1), Decimal(0), "4/2"], ["0", "0.0", 0], [0, True, 3.0]],
        scipy.sparse.csc_matrix(ROWS),
        scipy.sparse.lil_array(ROWS),
        scipy.sparse.coo_array(([1, 1, 1, 0, 3, 1], ([0, 0, 0, 1, 2, 2], [2, 0, 2, 1, 2, 1]))),
        FRAME,
        FRAME.astype({0: bool, 1: "Int64", 2: "Float32"}),
        FRAME.astype({0: "boolean", 1: "category", 2: str}),
        FRAME.astype(pd.SparseDtype(float, 0)),
    ],
)
def test_rows_of_any_kind(X):
    problem = bk.Problem(X, pd.DataFrame([1, 2, 3]), LeastSquares())
    assert scipy.sparse.issparse(problem.X) == scipy.sparse.issparse(X)
    assert problem.rows.toarray().tolist() == ROWS
    assert problem.checksum == bk.Problem(ROWS, [1, 2, 3], LeastSquares()).checksum
    unit = bk.Problem(X, [1, 2, 3], LeastSquares(), normalize=True)
    assert (unit.rows.toarray() ** 2).sum(axis=1) == pytest.approx([1, 0, 1])


def test_numbers_are_kept_exactly():
    problem = bk.Problem([[0.1, Fraction(1, 3)]], [2**60 + 1], LeastSquares(), ridge=0.3, start=["1/7", 0])
    assert problem.terms(0) == [({0: Fraction(1, 10), 1: Fraction(1, 3)}, 2**60 + 1, LeastSquares(), 1)]
    assert (problem.ridge, problem.exact_start) == (Fraction(3, 10), [Fraction(1, 7), 0])
    assert bk.Problem(ROWS, [1, 2, 3], LeastSquares(), p=[1 / 3] * 3).exact_p == [Fraction(1, 3)] * 3


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_normalising_at_any_scale(scale):
    problem = bk.Problem([[3 * scale, 4 * scale]], [0], LeastSquares(), normalize=True)
    assert problem.X[0] == pytest.approx([0.6, 0.8])
    assert [*map(float, problem.row(0).values())] == pytest.approx([0.6, 0.8])


def test_later_changes_to_the_arrays_do_not_reach_the_problem():
    X, y = np.ones((1, 1)), np.ones(1)
    problem = bk.Problem(X, y, LeastSquares())
    X[:], y[:] = 5, 7
    assert problem.risk([3]) == 2


@pytest.mark.parametrize(
    ("labels", "notes"),
    [
        ([-1, 1, 1], []),
        ([0, 1, 1], ["Labels: 0 became -1, and 1 became +1."]),
        ([False, True, True], ["Labels: 0 became -1, and 1 became +1."]),
        ([1, 2, 2], ["Labels: 1 became -1, and 2 became +1."]),
    ],
)
def test_two_classes_become_signs(labels, notes):
    problem = bk.Problem(ROWS, labels, Logistic())
    assert (problem.y.tolist(), problem.notes) == ([-1, 1, 1], notes)
    assert bk.Problem(ROWS, labels, LeastSquares()).y.tolist() == labels


def test_many_classes_are_split_on_request():
    problem = bk.Problem(np.ones((10, 1)), range(10), Logistic(), split_classes=True)
    assert problem.y.tolist() == [-1] * 5 + [1] * 5
    assert problem.notes == ["Labels: 0 to 4 became -1, and 5 to 9 became +1."]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"X": []}, "X needs one row for each example"),
        ({"X": [1, 2, 3]}, "has the shape (3,)"),
        ({"X": [[1], [1, 2], [3]]}, "differ in length"),
        ({"X": [[1, 1], [0, 0], [2, np.nan]]}, "X[2, 1] is NaN or infinite"),
        ({"X": scipy.sparse.csr_array([[0], [np.inf], [1]])}, "X[1, 0] is NaN or infinite"),
        ({"X": [[1j], [0], [0]]}, "real numbers, not complex"),
        ({"X": [[1], [None], [0]]}, "X: None is not"),
        ({"X": [[10**400], [0], [0]]}, "1e300"),
        ({"X": np.ma.masked_equal(ROWS, 3)}, "masked"),
        ({"X": pd.DataFrame({"a": pd.array([True, None, False]), "b": [1, 2, 3]})}, "X: <NA> is not"),
        ({"X": pd.DataFrame({"a": ["red", "blue", "red"]})}, "X: 'red' is not"),
        ({"X": pd.DataFrame({"a": pd.to_timedelta([1, 2, 3])})}, "not timedelta64"),
        ({"X": scipy.sparse.coo_array((3, 2**40))}, "number of columns"),
        ({"X": scipy.sparse.coo_array((2**40, 3))}, "number of rows"),
        ({"y": [1, 2]}, "y needs one number for each of the 3 rows"),
        ({"y": [1, np.inf, 2]}, "y[1] is NaN or infinite"),
        ({"y": ["e", "p", "e"]}, "y: 'e' is not"),
        ({"loss": Logistic()}, "--split-classes"),
        ({"loss": Logistic(), "y": [0, 0, 0]}, "Every label is 0"),
        ({"loss": Logistic}, "loss=bk.losses.Logistic()"),
        ({"ridge": -1}, "ridge must not be negative"),
        ({"ridge": [1, 2]}, "ridge: [1, 2] is not"),
        ({"p": [0.5, 0.4, 0.2]}, "p must sum to 1, and sums to 1.1"),
        ({"p": [1.5, -0.5, 0]}, "p must not be negative"),
        ({"start": [0, 0]}, "start needs one number for each of the 3 columns"),
        ({"box": 1}, "A box is (lower, upper)"),
        ({"box": (1, -1)}, "lies above"),
        ({"box": (0, np.inf)}, "box: inf is not"),
        ({"box": ([0, 0], 1)}, "box needs one number"),
    ],
)
def test_bad_input_names_its_argument(changes, words):
    with pytest.raises(bk.InputError, match=re.escape(words)):
        bk.Problem(**{"X": ROWS, "y": [1, 2, 3], "loss": LeastSquares(), **changes})


def test_an_example_is_the_weighted_sum_of_its_terms():
    both = [bk.Term([1, 0], 3, LeastSquares(), 2), bk.Term([0, 1], -1, Logistic(), 0.5)]
    problem = bk.Problem.from_terms([both, [bk.Term([1, 1], 0, LeastSquares())]], ridge=1, p=[0.25, 0.75])
    assert problem.risk([1, 0]) == pytest.approx((4 + np.log(2) / 2) / 4 + 3 / 8 + 1 / 2)


@pytest.mark.parametrize(
    ("examples", "words"),
    [
        ([], "at least one bk.Term"),
        ([bk.Term([1], 0, LeastSquares())], "each example as a list"),
        ([[([1], 0)]], "bk.Term"),
        ([[bk.Term([1], 0, Logistic())]], "label -1 or +1"),
        ([[bk.Term([1], 0, LeastSquares(), 0)]], "weight must be positive"),
    ],
)
def test_bad_terms(examples, words):
    with pytest.raises(bk.InputError, match=re.escape(words)):
        bk.Problem.from_terms(examples)


def test_a_copy_derives_its_constants_anew():
    problem = bk.Problem([[2]], [0], LeastSquares(), box=(-1, 1))
    assert problem.constants.gradient_bound(2) == 4
    assert problem.with_box((0, 3)).constants.gradient_bound(2) == 12
    assert problem.exact_data.entries == pickle.loads(pickle.dumps(problem)).exact_data.entries == [2]


@pytest.mark.parametrize(
    "edit",
    [
        lambda problem: setattr(problem, "start", np.array([5.0])),
        lambda problem: setattr(problem, "ridge", 1),
        lambda problem: setattr(problem, "box", None),
        lambda problem: delattr(problem, "regulariser"),
        lambda problem: problem.start.fill(5),
        lambda problem: problem.y.fill(5),
        lambda problem: problem.X.fill(5),
        lambda problem: problem.p.fill(1),
        lambda problem: problem.rows.data.fill(1),
        lambda problem: problem.box[0].append(1),
        lambda problem: problem.losses.insert(0, Logistic()),
        lambda problem: setattr(problem.losses[0], "tau", 9),
        lambda problem: problem.losses[0].knots.reverse(),
        lambda problem: setattr(problem.regulariser, "weight", 9),
    ],
)
@pytest.mark.parametrize("shipped", [False, True])
def test_a_problem_cannot_be_edited(edit, shipped):
    problem = bk.Problem([[1], [1]], [1, 2], bk.losses.Huber(2), box=(0, 1), regulariser=bk.regularisers.L1(1))
    problem = pickle.loads(pickle.dumps(problem)) if shipped else problem
    with pytest.raises(ValueError, match=r"cannot be changed|read-only"):
        edit(problem)
    assert problem.risk(problem.start) == 1.25


@pytest.mark.parametrize("form", [np.array, scipy.sparse.csr_matrix])
def test_a_problem_keeps_nothing_of_the_callers_arrays(form):
    X, y, p, start = form([[1.0], [1.0]]), np.array([1.0, 2.0]), np.array([0.5, 0.5]), np.zeros(1)
    problem = bk.Problem(X, y, LeastSquares(), p=p, start=start)
    for each in (X, y, p, start):
        each *= 7
    assert problem.risk(problem.start) == 1.25
    assert problem.minimiser() == pytest.approx([1.5])


def test_replace_gives_a_whole_new_problem():
    problem = bk.Problem([[1], [1]], [1, 2], LeastSquares())
    assert problem.minimiser() == pytest.approx([1.5])
    other = problem.replace(start=[5], ridge=2)
    assert (other.exact_start, other.risk([5]), other.constants.smoothness) == ([5], 31.25, 3)
    assert other.minimiser() == pytest.approx([0.5])
    with pytest.raises(bk.InputError, match="Unknown setting"):
        problem.replace(X=[[2]])


@pytest.mark.parametrize("wrong", ["no", 2.5, [1, [2, 3]], {"a": 1}, object(), np.zeros((2, 2, 2)), b"x", len])
def test_an_argument_of_the_wrong_type_is_named(wrong):
    good = {"X": [[1]], "y": [1], "loss": LeastSquares()}
    for name in (*good, "p", "start", "box", "normalize", "split_classes", "regulariser"):
        with pytest.raises(bk.InputError):
            bk.Problem(**{**good, name: wrong})
    for make in (
        bk.Problem.from_file,
        bk.Problem.from_dataset,
        bk.losses.Spline,
        lambda a, _: bk.Problem.from_terms(a),
    ):
        with pytest.raises(bk.InputError):
            make(wrong, LeastSquares())
    for make in (bk.losses.Formula, bk.regularisers.Separable, bk.table, bk.Result.load):
        with pytest.raises(bk.InputError):
            make(wrong)
