"""What only a new process can show: peak memory, and the time to compile. Each benchmark yields rows of the table."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time

from workloads import SHAPES, check, generated

import boundkit as bk
from boundkit.notation import eta

METHODS = bk.GD, bk.SGD, bk.RCD, bk.SAGA


def in_child(*arguments, **environment):
    command = [sys.executable, __file__, json.dumps(arguments)]
    return json.loads(subprocess.check_output(command, env={**os.environ, **environment}))


def compiling(workloads):
    with tempfile.TemporaryDirectory() as folder:
        first, later = (in_child(NUMBA_CACHE_DIR=folder) for _ in range(2))
    check_seconds, *of_methods = (each["seconds"] for each in first)
    yield "The first check ever", f"{check_seconds:.1f} s", "–"
    names = ", ".join(each.__name__ for each in METHODS)
    yield f"Then new methods: {names}", ", ".join(f"{each:.1f}" for each in of_methods) + " s", "< 2 s"
    compiled = sum(each["compiled"] for each in later)
    yield "A later process's first check", f"{later[0]['seconds']:.1f} s, {compiled} compiled", "0 compiled"


def memory(workloads):
    steps, rows = (10**4, 10**4) if workloads.quick else (10**6, 10**6)
    for shape in [] if workloads.quick else [SHAPES["mushrooms"], (4_000, rows // 10, 20)]:
        in_child(*shape, 100)  # the compiler's memory is not the check's
    short, long = (in_child(*SHAPES["mushrooms"], each) for each in (steps, 10 * steps))
    yield "Peak memory at ten times the steps", f"{long / short:.2f}×", "1×"
    large = in_child(rows, rows // 10, 20, rows)
    yield f"Peak memory at {rows:,}×{rows // 10:,}, 20 entries a row", f"{large:,.0f} MB", "< 2,000"


def megabytes(rows, columns, entries, steps):
    """The peak of one check of vr-6.1 on two workers."""
    check("vr-6.1", generated(rows, columns, entries), 8, workers=2, n=rows, t=steps)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def first_checks():
    """Of vr-6.1, and then with each of the methods. A subclass has no sparse kernel, so its program is compiled."""
    from numba.core import event

    problem, theorem, found = generated(100, 10, 5), bk.theorem("vr-6.1"), []
    for each in (theorem, *(theorem.replace(algorithm=type("Own", (kind,), {})(eta)) for kind in METHODS)):
        start = time.perf_counter()
        with event.install_recorder("numba:compile") as recorder:
            check(each, problem, 8, n=100, t=100)
        found.append({"seconds": time.perf_counter() - start, "compiled": len(recorder.buffer) // 2})
    return found


BENCHMARKS = [compiling, memory]

if __name__ == "__main__":
    arguments = json.loads(sys.argv[1])
    print(json.dumps(megabytes(*arguments) if arguments else first_checks()))
