import errno
import os
import re
from pathlib import Path

import pytest

import boundkit as bk
from boundkit import limits
from boundkit.files import read_versioned, write_whole

STORED = '{"format": "kind", "version": 1, "x": 0.10000000000000000001}'


def test_writing_makes_the_folder_and_leaves_nothing_else(tmp_path):
    target = write_whole(tmp_path / "new" / "out.tex", "η")
    assert (target.read_bytes(), list(target.parent.iterdir())) == ("η".encode(), [target])


def test_a_link_and_the_permissions_survive(tmp_path):
    target, link = write_whole(tmp_path / "out", "old"), tmp_path / "link"
    target.chmod(0o640)
    link.symlink_to(target)
    write_whole(link, b"new")
    assert (link.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (True, "new", 0o640)


def test_an_interrupted_write_keeps_the_old_file(tmp_path, monkeypatch):
    def interrupted(path, content):
        path.write_text("half")
        raise KeyboardInterrupt

    target = write_whole(tmp_path / "out", "old")
    monkeypatch.setattr(Path, "write_bytes", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_whole(target, "new")
    assert (target.read_text(), list(tmp_path.iterdir())) == ("old", [target])


@pytest.mark.parametrize(
    ("name", "words"),
    [(".", "is a folder"), ("file/a/b", "file is not a folder"), ("pipe", "not an ordinary file"), ("n" * 300, "long")],
)
def test_an_unwritable_path(tmp_path, name, words):
    (tmp_path / "file").touch()
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(bk.InputError, match=f"Cannot write {re.escape(str(tmp_path / name))}: .*{words}"):
        write_whole(tmp_path / name, "text")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_stored_decimal_stays_as_it_was_typed(tmp_path, encoding):
    path = write_whole(tmp_path / "a.json", STORED.encode(encoding))
    assert read_versioned(path, "kind", 2)["x"] == "0.10000000000000000001"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "may be truncated"),
        (STORED[:-5], "may be truncated"),
        ("[" * 100_000, "not whole JSON"),
        ("[]", "not a kind file"),
        (STORED.replace(": 1,", ": true,"), 'a whole "version"'),
        (STORED.replace(": 1,", ": 2,"), "upgrade boundkit"),
        (STORED.replace('"x"', '"version"'), "the key 'version' twice"),
        (" " * 200_000, "the limit is"),
    ],
    ids=lambda each: each[:20],
)
def test_a_bad_stored_file(tmp_path, monkeypatch, content, words):
    monkeypatch.setattr(limits, "STORED_BYTES", 150_000)
    with pytest.raises(bk.InputError, match=f"a.json.*{words}"):
        read_versioned(write_whole(tmp_path / "a.json", content), "kind", 1)


def test_a_full_disk_is_named_and_leaves_the_old_file(tmp_path, monkeypatch):
    def fill(draft, content):
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    target = write_whole(tmp_path / "kept.json", "old")
    monkeypatch.setattr(type(target), "write_bytes", fill)
    with pytest.raises(bk.InputError, match="No space left"):
        write_whole(target, "new")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("kept.json", "old")]
