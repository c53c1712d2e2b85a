import json

import pytest
from damage import damaged
from hypothesis import given, settings
from hypothesis import strategies as st

import boundkit as bk
from boundkit.witnesses.witness import Witness

STORED = [bk.theorem(name).witness.read_bytes() for name in ("rcd-5", "rcd-6a", "rcd-A.1")]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "witness.json"


def assert_refused_or_replayed(path):
    """A witness that is read must print, and must give the same verdict when it is saved and read again."""
    try:
        witness = Witness.load(path)
        verdict = witness.result.verdict
    except bk.InputError:
        return
    assert witness.theorem.id in str(witness.result)
    assert witness.paragraph()
    assert bk.replay(witness.save(path)).verdict == verdict


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.one_of([damaged(json.loads(each)) for each in STORED]))
def test_a_changed_value(path, content):
    path.write_text(json.dumps(content))
    assert_refused_or_replayed(path)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(STORED), st.floats(0, 1), st.integers(0, 2), st.binary(max_size=2))
def test_changed_bytes(path, stored, place, dropped, added):
    at = int(place * len(stored))
    path.write_bytes(stored[:at] + added + stored[at + dropped :])
    assert_refused_or_replayed(path)
