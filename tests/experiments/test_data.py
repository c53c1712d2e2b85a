import gzip

import numpy as np
import pytest

import boundkit as bk
from boundkit.report.figures.data import files_in, load
from boundkit.report.figures.papers import Source

ROWS = "0 1:3 2:4\n1 1:2\n2 2:-5\n3 1:1 2:1\n"
W6A = Source("w6a", ("w6a",), "breast_cancer", stand_ins=("w8a",))


def test_rows_become_unit_and_the_lower_labels_negative(tmp_path):
    (tmp_path / "w6a.gz").write_bytes(gzip.compress(ROWS.encode()))
    problem = load(W6A, bk.losses.LeastSquares(), files_in(tmp_path)).problem
    assert problem.X.toarray() == pytest.approx(np.array([[0.6, 0.8], [1, 0], [0, -1], [0.5**0.5, 0.5**0.5]]))
    assert problem.y.tolist() == [-1, -1, 1, 1]


@pytest.mark.parametrize(
    ("present", "name"),
    [
        (["w6a", "w8a"], "w6a"),
        (["w8a.txt"], "w8a in place of w6a"),
        (["a9a"], "built-in breast_cancer in place of w6a"),
    ],
)
def test_data_that_stands_in_is_named(tmp_path, present, name):
    for each in present:
        (tmp_path / each).write_text(ROWS)
    assert load(W6A, bk.losses.Logistic(), files_in(tmp_path)).name == name


def test_folders_and_files_that_cannot_serve_are_refused(tmp_path):
    with pytest.raises(bk.InputError, match="Cannot read the data folder"):
        files_in(tmp_path / "absent")
    with pytest.raises(bk.InputError, match=r"none of the papers' data sets.*mushrooms"):
        files_in(tmp_path)
    (tmp_path / "w6a").write_text("1 1:1\n")
    with pytest.raises(bk.InputError, match="one row"):
        load(W6A, bk.losses.Logistic(), files_in(tmp_path))
