import shlex

import pytest

from boundkit.cli import main

DRAFT = r"""
import boundkit as bk
from boundkit.notation import L_S
from boundkit.notation import alpha
from boundkit.notation import grad_norm
from boundkit.notation import u

right = bk.Theorem("right", assumes=[bk.Nonnegative(), bk.Smooth(alpha)], claim=grad_norm(u) ** 2 <= 2 * alpha * L_S(u))
wrong = right.replace(id="wrong", claim=right.lhs <= right.rhs / 1000, title="[red]\x1b[31m a_b")
loss = bk.losses.Huber(100)
"""


@pytest.fixture
def boundkit(capsys, monkeypatch, tmp_path):
    """Runs a command line in 80 columns, in a folder with draft.py and one.txt. Gives the status and both streams."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    (tmp_path / "draft.py").write_text(DRAFT)
    (tmp_path / "one.txt").write_text("1 1:1\n")

    def run(line):
        with pytest.raises(SystemExit) as ended:
            main(shlex.split(line))
        return ended.value.code, *capsys.readouterr()

    return run
