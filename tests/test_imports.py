"""What needs no simulation starts without the heavy libraries."""

import subprocess
import sys

import pytest

HEAVY = {"numba", "matplotlib", "sklearn", "distributed"}
EVAL = ["eval", "vr-6.1", "n=1000", "t=5000", "eta=0.1", "alpha=0.25", "train_risk=0.3", "initial_risk=0.69"]


def packages_loaded_by(*arguments):
    run = subprocess.run([sys.executable, "-X", "importtime", *arguments], capture_output=True, check=True)
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in run.stderr.decode().splitlines()}


def test_importing_the_package_loads_nothing_heavy():
    assert packages_loaded_by("-c", "import boundkit") & {"boundkit", "sympy", *HEAVY} == {"boundkit"}


@pytest.mark.parametrize("command", [["--help"], ["list"], ["show", "rcd-7"], EVAL], ids=lambda command: command[0])
def test_a_command_that_simulates_nothing_loads_nothing_heavy(command):
    assert packages_loaded_by("-m", "boundkit", *command) & {"typer", *HEAVY} == {"typer"}
