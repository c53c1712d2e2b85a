"""The manual's well-known results hold on real data and on random instances, and their wrong variants fall."""

import runpy
from pathlib import Path

import pytest

import boundkit as bk
from boundkit.search.property import trial

FILES = sorted((Path(__file__).parents[2] / "docs" / "examples" / "classics").glob("*.py"))

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)]


def test_it_holds(path):
    example = runpy.run_path(str(path))
    assert example["on_real_data"]().verdict == "holds"
    seen = trial(example["theorem"], bk.strategies.instances(example["theorem"]), 6, 0)
    assert (seen.violations, seen.enough) == ([], True)


def test_its_wrong_variant_falls_and_the_witness_replays(path, tmp_path):
    example = runpy.run_path(str(path))
    witness = bk.falsify(example["wrong"], 900, workers=1).witness
    assert bk.replay(witness.save(tmp_path / "witness.json"), example["wrong"]).verdict == "violated"
    assert bk.check(example["theorem"], witness.problem, witness.at, witness.sample, workers=1).verdict == "holds"
