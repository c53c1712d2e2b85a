import bz2
import gzip
import io
import lzma
import re

import numpy as np
import pytest

import boundkit as bk
from boundkit import limits
from boundkit.losses import Logistic

CLEAN = b"-1 1:0.5 4:2\n+1\n+1 2:-1 4:1e-3\n"
X, Y = [[0.5, 0, 0, 2], [0, 0, 0, 0], [0, -1, 0, 0.001]], [-1, 1, 1]


def npz(**arrays):
    np.savez(stored := io.BytesIO(), **arrays)
    return stored.getvalue()


def read(folder, name, content):
    (folder / name).write_bytes(content)
    return bk.Problem.from_file(folder / name, Logistic())


READABLE = [
    ("clean", CLEAN),
    ("crlf", CLEAN.replace(b"\n", b"\r\n")),
    ("cr", CLEAN.replace(b"\n", b"\r")),
    ("bom", b"\xef\xbb\xbf" + CLEAN),
    ("comments", b"# caf\xe9\n" + CLEAN.replace(b"\n", b" # 9:9\n")),
    ("blank lines", b"\n" + CLEAN.replace(b"\n", b"\n \n")),
    ("tabs", CLEAN.replace(b" ", b"\t")),
    ("no final newline", CLEAN.rstrip()),
    ("from zero", b"-1 0:0.5 3:2\n+1\n+1 1:-1 3:1e-3\n"),
    ("labels 0 and 1", b"0 1:0.5 4:2\n1\n1 2:-1 4:1e-3\n"),
    ("labels 1 and 2", b"1 1:0.5 4:2\n2 3:0\n2.0 2:-1 4:1e-3\n"),
    ("données à lire.txt", CLEAN),
    ("a.gz", gzip.compress(b"\xef\xbb\xbf" + CLEAN)),
    ("a.BZ2", bz2.compress(CLEAN)),
    ("a.xz", lzma.compress(CLEAN)),
    ("a.npz", npz(X=X, y=Y)),
]
UNREADABLE = [
    ("empty", b"", "holds no example"),
    ("labels alone", b"1\n-1\n", "holds no `index:value` pair"),
    ("cut", CLEAN[:-5], "line 3, '+1 2:-1 4:'"),
    ("unsorted", b"1 1:1\n\n1 2:1 1:1\n1 1:1", "line 3"),
    ("decimal comma", b"1 1:0,5\n", "line 1"),
    ("nan", b"1 1:1\n-1 2:nan\n", "X[1, 1] is NaN or infinite"),
    ("infinite label", b"inf 1:1\n", "y[0] is NaN or infinite"),
    ("index 2^40", b"1 1099511627776:1\n", "column index past the limit"),
    ("index 2^30", b"1 1073741824:1\n", "number of columns"),
    ("utf-16", CLEAN.decode().encode("utf-16"), "not UTF-8 text"),
    ("packed", gzip.compress(CLEAN, mtime=0), "end its name in .gz"),
    ("cut.gz", gzip.compress(CLEAN)[:-9], "Cannot read"),
    ("plain.bz2", CLEAN, "Cannot read"),
    ("cut.npz", npz(X=X, y=Y)[:-30], "Cannot read"),
    ("names.npz", npz(a=X), "numpy.savez(path, X=X, y=y)"),
    ("objects.npz", npz(X=np.array([[None]]), y=[1]), "plain, whole arrays"),
    ("shapes.npz", npz(X=X, y=[1]), "y needs one number for each of the 3 rows"),
    ("classes", b"1 1:1\n2 1:1\n3 1:1\n", "--split-classes"),
    ("table.csv", b"1,2\n", "pandas.read_csv("),
    ("table.csv.gz", b"", "pandas.read_csv("),
    ("table.xlsx", b"PK", "pandas.read_excel("),
    ("commas.txt", b"1,2\n3,4\n", "pandas.read_csv("),
    ("spaces.txt", b"1 2\n3 4\n", "pandas.read_csv("),
]


@pytest.mark.parametrize(("name", "content"), READABLE, ids=[name for name, _ in READABLE])
def test_files_as_people_have_them(tmp_path, name, content):
    problem = read(tmp_path, name, content)
    assert (problem.rows.toarray().tolist(), problem.y.tolist(), problem.name) == (X, Y, name)


@pytest.mark.parametrize(("name", "content", "words"), UNREADABLE, ids=[name for name, *_ in UNREADABLE])
def test_a_bad_file_is_named_with_its_fault(tmp_path, name, content, words):
    with pytest.raises(bk.InputError, match=re.escape(words)) as raised:
        read(tmp_path, name, content)
    assert name in str(raised.value)


def test_a_folder_and_a_missing_file(tmp_path):
    for path in (tmp_path, tmp_path / "missing"):
        with pytest.raises(bk.InputError, match=re.escape(f"Cannot read {path}")):
            bk.Problem.from_file(path, Logistic())


def test_the_two_lines_for_a_table_load_it(tmp_path):
    import pandas

    with pytest.raises(bk.InputError) as raised:
        read(tmp_path, "it's.csv", b"a,target\n1,2\n3,4\n")
    namespace = {"pandas": pandas, "bk": bk}
    exec("\n".join(line.strip() for line in str(raised.value).splitlines()[1:]), namespace)
    assert namespace["problem"].y.tolist() == [2, 4]


@pytest.mark.parametrize("name", ["a.gz", "a.npz"])
def test_the_limit_is_on_the_unpacked_size(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "DATA_BYTES", 5_000)
    np.savez_compressed(arrays := io.BytesIO(), X=np.ones((1000, 9)), y=np.ones(1000))
    with pytest.raises(bk.LimitError, match="unpacked"):
        read(tmp_path, name, gzip.compress(CLEAN * 1000) if name == "a.gz" else arrays.getvalue())


def test_built_in_data():
    assert bk.Problem.from_dataset("breast_cancer", Logistic()).X.shape == (569, 30)
    with pytest.raises(bk.InputError, match="Did you mean 'digits'"):
        bk.Problem.from_dataset("digit", Logistic())


@pytest.mark.parametrize(("ending", "pack"), [("gz", gzip.compress), ("BZ2", bz2.compress), ("xz", lzma.compress)])
def test_every_stream_of_a_compressed_file_is_read_or_the_file_is_refused(tmp_path, ending, pack):
    first, second, path = pack(b"1 1:2\n"), pack(b"-1 1:3\n"), tmp_path / f"rows.{ending}"
    path.write_bytes(first + bytes(8) + second + bytes(4))
    assert bk.Problem.from_file(path, Logistic()).y.tolist() == [1, -1]
    for damaged in (second[:-3], b"?" + second[1:], second[:15] + b"??" + second[17:], b"junk"):
        path.write_bytes(first + damaged)
        with pytest.raises(bk.InputError, match="Cannot read"):
            bk.Problem.from_file(path, Logistic())


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("-1\u00a01:2".encode(), r"U\+00A0 \(no-break space\)"),
        ("\u22121 1:2".encode(), r"U\+2212 \(minus sign\)"),
        ("-1 1:x # caf\u00e9".encode("latin-1"), "is not `label"),
        ("-1 1:\u00bd".encode("latin-1"), "not UTF-8"),
    ],
)
def test_a_bad_line_gets_its_true_cause(tmp_path, line, words):
    (tmp_path / "rows").write_bytes(b"1 1:1\n" + line)
    with pytest.raises(bk.InputError, match=f"line 2.*{words}"):
        bk.Problem.from_file(tmp_path / "rows", Logistic())
