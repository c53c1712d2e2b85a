import json
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import boundkit as bk
from boundkit.report.figures.drawing import draw


@pytest.fixture
def data(tmp_path):
    """Small files under the papers' names, with 25 rows each."""
    random, folder = np.random.default_rng(0), tmp_path / "data"
    folder.mkdir()
    for name in ("mnist_5k", "a9a", "w6a", "mushrooms", "ionosphere", "svmguide3"):
        rows = (f"{at % 4} 1:{random.normal():.3f} 2:{random.normal():.3f} 3:1\n" for at in range(25))
        (folder / name).write_text("".join(rows))
    return folder


def test_all_four_follow_the_papers_and_save_their_numbers(data, tmp_path):
    told = []
    results = bk.reproduce(data=data, out=tmp_path / "out", runs=2, progress=lambda *each: told.append(each))
    names = ["vr-fig1", "vr-fig2", "vr-fig3", "rcd-fig1"]
    assert [json.loads((tmp_path / "out" / f"{name}.json").read_text()) for name in names] == results
    assert all((tmp_path / "out" / f"{name}.png").read_bytes().startswith(b"\x89PNG") for name in names)
    assert len(list((tmp_path / "out").iterdir())) == 8
    assert told[-1][:2] == (56, 56)

    steps, loops, _, coordinates = (each["panels"] for each in results)
    assert [panel["title"] for panel in steps] == [
        f"{each}, mnist_5k in place of MNIST" for each in ("SVRG", "SAGA", "SGD")
    ]
    assert [curve["at"] for curve in steps[1]["curves"]] == [
        {"n": 20, "eta": each, "t": 160} for each in (0.01, 0.05, 0.25, 1)
    ]
    assert [(curve["at"]["m"], curve["at"]["t"]) for curve in loops[0]["curves"]] == [
        (1, 200),
        (2, 100),
        (20, 10),
        (200, 1),
    ]
    assert [(curve["algorithm"], curve["at"]["eta"]) for curve in coordinates[0]["curves"]] == [
        ("RCD", 0.01),
        ("SGD", 0.01),
    ]


def test_figure_3_sets_the_squared_distance_against_the_printed_bounds(data, tmp_path):
    (numbers,) = bk.reproduce("vr-fig3", data=data, out=tmp_path, runs=4)
    for panel, drawn in zip(numbers["panels"], draw(numbers).axes, strict=False):
        (curve,), epochs = panel["curves"], np.arange(1, 101)
        # At m = n both theorems read 16eαη²·log 2 + 8eα(4 + epochs)η²·epochs·(the mean risk), with α = 1/4.
        bound = math.e / 4 * 0.01 * (16 * math.log(2) + 8 * (4 + epochs) * epochs * np.array(curve["train_risk"]))
        squared = np.square(curve["distance"]["mean"]) + np.square(curve["distance"]["sd"]) * 3 / 4
        assert curve["bound"] == pytest.approx(bound)
        assert curve["ratio"] == pytest.approx(squared / bound)
        assert np.array([line.get_ydata() for line in drawn.lines]) == pytest.approx(np.array([squared, bound]))


@pytest.mark.slow
def test_a_seed_gives_the_same_numbers_whoever_runs_them(data, tmp_path):
    def numbers(**how):
        return bk.reproduce("rcd-fig1", data=data, out=tmp_path, runs=11, **how)[0]["panels"]

    with ThreadPoolExecutor(2) as pool:
        assert numbers(workers=1) == numbers(workers=2) == numbers(executor=pool) != numbers(seed=1)


def test_the_picture_names_built_in_data_and_quick_mode(tmp_path):
    (numbers,) = bk.reproduce("rcd-fig1", out=tmp_path, quick=True)
    picture = draw(numbers)
    assert picture.axes[2].get_title() == "built-in digits in place of MNIST\nn = 800"
    assert "over 5 runs" in picture.get_supxlabel()
    assert "Quick mode" in picture.get_supxlabel()


@pytest.mark.parametrize(
    ("figure", "options", "message"),
    [
        ("vr-fig9", {}, "Unknown figure"),
        ("vr-fig3", {"runs": 1}, "`runs` is a whole number from 2"),
        ("vr-fig3", {"runs": 10**9}, "the limit is"),
        ("vr-fig3", {"seed": -1}, "`seed`"),
        ("vr-fig3", {"out": "file/folder"}, "Cannot write"),
    ],
)
def test_bad_input_is_refused_before_any_run(tmp_path, monkeypatch, figure, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    told = []
    with pytest.raises(bk.InputError, match=message):
        bk.reproduce(figure, progress=lambda *each: told.append(each), **options)
    assert told == []
