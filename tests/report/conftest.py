import shutil
import subprocess

import pytest

# The narrowest common page: the standard article class, with none but the packages that a fragment asks for.
PAPER = r"""\documentclass{article}
\usepackage{amsmath,amssymb,booktabs,longtable}
\begin{document}
\input{fragment}
\end{document}
"""


@pytest.fixture
def typeset(tmp_path):
    """Compiles a document or a fragment, requires that all of it fits the page, and returns the PDF's path."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")

    def run(source):
        (tmp_path / "fragment.tex").write_text(source)
        (tmp_path / "paper.tex").write_text(source if source.startswith(r"\documentclass") else PAPER)
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
        log = (tmp_path / "paper.log").read_text(errors="replace").splitlines()
        assert [line for line in log if line.startswith(("Overfull", "Missing character"))] == []
        return tmp_path / "paper.pdf"

    return run
