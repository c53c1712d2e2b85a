"""Measures boundkit beside its peers, and prints the figures of docs/performance.md as they stand there.

python tests/benchmarks/run.py [--quick] [--data FOLDER]

It takes about four minutes on two cores, and judges no time.
"""

import argparse
import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

import fresh_process
import speed
from workloads import SHAPES, Workloads


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--quick", action="store_true", help="small sizes, to see that everything runs")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help=f"holds {', '.join(SHAPES)} in LIBSVM format")
    options = parser.parse_args()
    try:
        workloads = Workloads(options.data, options.quick)
    except FileNotFoundError as error:
        parser.error(str(error))

    libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "numpy", "scikit-learn"))
    print(f"{processor()}, {os.cpu_count()} cores; Python {platform.python_version()}, {libraries}.")
    if not options.data:
        print("The data are generated, in the shapes of the named sets.")
    if options.quick:
        print("The sizes are cut, so the targets do not apply.")
    print("\n| Measurement | Found | Target |\n| --- | --- | --- |")
    # A child's peak memory starts at its parent's, so the fresh processes come before any data is loaded.
    for benchmark in (*fresh_process.BENCHMARKS, *speed.BENCHMARKS):
        for row in benchmark(workloads):
            print(f"| {' | '.join(row)} |", flush=True)


def processor():
    details = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    return named[1] if named else platform.machine()


if __name__ == "__main__":
    main()
