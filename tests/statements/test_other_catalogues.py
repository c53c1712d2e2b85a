import os
import subprocess
import sys


def test_an_installed_catalogue_can_build_on_a_built_in_theorem(tmp_path):
    (tmp_path / "mine.py").write_text('import boundkit as bk\nCATALOGUE = [bk.theorem("vr-3.3").replace(id="mine")]\n')
    metadata = tmp_path / "mine-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[boundkit.theorems]\nmine = mine:CATALOGUE\n")
    command = [sys.executable, "-m", "boundkit", "show", "mine"]
    done = subprocess.run(command, env={**os.environ, "PYTHONPATH": str(tmp_path)}, capture_output=True, text=True)
    assert (done.returncode, done.stdout.split(":")[0]) == (0, "mine"), done.stderr
