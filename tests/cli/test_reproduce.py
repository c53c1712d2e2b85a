import json

import pytest

from boundkit.cli import main


def run(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(["reproduce", *map(str, arguments)])
    return ended.value.code


def test_json_is_what_is_saved_and_progress_goes_to_standard_error(tmp_path, capsys):
    assert run("rcd-fig1", "--quick", "--runs", 2, "--seed", 7, "--out", tmp_path, "--json") == 0
    printed, saved = capsys.readouterr(), json.loads((tmp_path / "rcd-fig1.json").read_text())
    assert json.loads(printed.out) == [saved]
    assert (saved["runs"], saved["seed"], saved["quick"]) == (2, 7, True)
    assert "[2/12] rcd-fig1" in printed.err


def test_the_summary_names_the_picture_the_data_and_the_ratio(tmp_path, capsys):
    assert run("vr-fig3", "--quick", "--out", tmp_path) == 0
    printed = capsys.readouterr().out
    ratio = json.loads((tmp_path / "vr-fig3.json").read_text())["panels"][1]["curves"][0]["ratio"][-1]
    assert str(tmp_path / "vr-fig3.png") in printed
    assert "SAGA, built-in breast_cancer in place of mushrooms" in printed
    assert printed.endswith(f"ratio {ratio:.2g}\n")


def test_a_malformed_data_file_is_named(tmp_path, capsys):
    (tmp_path / "mushrooms").write_text("1 1:1\nnot a row\n")
    assert run("vr-fig3", "--data", tmp_path, "--out", tmp_path / "out") == 2
    assert "mushrooms, line 2" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
