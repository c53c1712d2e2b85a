import json
import os
import subprocess
import sys


def test_an_installed_catalogue_can_build_on_a_built_in_theorem(tmp_path):
    (tmp_path / "mine.py").write_text('import boundkit as bk\nCATALOGUE = [bk.theorem("vr-3.3").replace(id="mine")]\n')
    metadata = tmp_path / "mine-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[boundkit.theorems]\nmy-paper = mine:CATALOGUE\n")
    command = [sys.executable, "-m", "boundkit", "list", "my-paper", "--json"]
    done = subprocess.run(command, env={**os.environ, "PYTHONPATH": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert [each["id"] for each in json.loads(done.stdout)] == ["mine"]
