"""The problems that the benchmarks run on."""

import numpy as np
import scipy.sparse

import boundkit as bk

SHAPES = {"mushrooms": (8124, 112, 21), "a9a": (32561, 123, 14), "mnist_5k": (5000, 779, 151)}  # and entries in a row


class Workloads:
    def __init__(self, folder, quick):
        self.quick, self._files, self._read = quick, {}, {}
        for name in SHAPES if folder else ():
            self._files[name] = next((each for each in (folder / name, folder / f"{name}.gz") if each.is_file()), None)
            if self._files[name] is None:
                raise FileNotFoundError(f"{folder} holds neither {name} nor {name}.gz.")

    def problem(self, name, loss=None):
        """With unit rows, and by default the logistic loss."""
        if name not in self._read:
            options = {"loss": bk.losses.Logistic(), "split_classes": True}
            read = bk.Problem.from_file(self._files[name], **options) if self._files else generated(*SHAPES[name])
            self._read[name] = read
        rows, read = slice(500 if self.quick else None), self._read[name]
        return bk.Problem(read.X[rows], read.y[rows], loss=loss or bk.losses.Logistic(), normalize=True)


def generated(rows, columns, entries):
    """Each row has one entry in each of `entries` groups of columns, and a noisy linear rule gives its label."""
    random, group = np.random.default_rng(0), columns // entries
    places = random.integers(group, size=(rows, entries), dtype=np.int32) + group * np.arange(entries, dtype=np.int32)
    starts = entries * np.arange(rows + 1, dtype=np.int32)
    X = scipy.sparse.csr_array((random.random(places.size) + 0.5, places.ravel(), starts), (rows, columns))
    y = np.sign(X @ random.normal(size=columns) + random.normal(size=rows))
    return bk.Problem(X, y, loss=bk.losses.Logistic(), normalize=True)


def check(theorem, problem, runs, workers=1, **at):
    result = bk.check(theorem, problem, at={"eta": 0.1, **at}, exact=False, runs=runs, workers=workers)
    assert result.runs == runs, result
    return result
