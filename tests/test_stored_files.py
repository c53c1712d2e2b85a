"""Files of every released format version must open. The files in `stored/` are never rewritten."""

import json
from fractions import Fraction
from math import cosh, log, tanh
from pathlib import Path

import pytest

import boundkit as bk

STORED = Path(__file__).with_name("stored")


def test_a_version_1_witness_replays():
    result = bk.replay(STORED / "witness-1.json")
    assert (result.verdict, result.lhs.value) == ("violated", pytest.approx(0.512807094997611))


def test_a_version_1_witness_with_a_formula_and_a_step_sequence_replays():
    # The loss is log cosh(2w − 1), and one step of 1/2 from w = 1 leads to 1 − tanh(1).
    result = bk.replay(STORED / "witness-1-formula.json")
    assert result.lhs.value == pytest.approx(log(cosh(1 - 2 * tanh(1))))
    assert result.at["eta"] == [Fraction(1, 2), Fraction(1, 4)]


def test_a_version_1_result_opens():
    result = bk.Result.load(STORED / "result-1.json")
    assert (result.verdict, result.lhs.fraction, result.rhs.fraction) == ("violated", "1/2", "97/196")
    assert (result.at["n"], result.at["t"], result.at["eta"]) == (49, 3, 2)


def test_every_released_statement_keeps_its_digest():
    """Or a user's witness of it would no longer load."""
    released = json.loads((STORED / "digests-1.json").read_text(encoding="utf-8"))
    problem = bk.Problem([[1]], [0], loss=bk.losses.LeastSquares())
    assert {name: bk.Witness(bk.theorem(name), problem, {}).to_json()["digest"] for name in released} == released
