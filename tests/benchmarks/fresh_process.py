"""What only a new process can show: peak memory, and the time to compile. Each benchmark yields rows of the table."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time

from workloads import SHAPES, check, generated


def in_child(*arguments, **environment):
    command = [sys.executable, __file__, json.dumps(arguments)]
    return json.loads(subprocess.check_output(command, env={**os.environ, **environment}))


def compiling(workloads):
    with tempfile.TemporaryDirectory() as folder:
        first, second = (in_child(100, 10, 5, 100, 32, NUMBA_CACHE_DIR=folder) for _ in range(2))
    yield "The first check ever", f"{first['seconds']:.1f} s", *"–––"
    yield (
        "A later process's first check",
        f"{second['seconds']:.1f} s, {second['compiled']} compiled",
        "–",
        "–",
        "0 compiled",
    )


def memory(workloads):
    in_child(100, 10, 5, 100, 32)  # the compiler's memory is not the check's
    steps = 10**5 if workloads.quick else 10**6
    short, long = (in_child(*SHAPES["mushrooms"], each, 8)["megabytes"] for each in (steps, 10 * steps))
    yield (
        "Peak memory at ten times the steps",
        f"{long:,.0f} MB",
        f"before: {short:,.0f} MB",
        f"{long / short:.2f}",
        "1",
    )
    rows = 10**4 if workloads.quick else 10**6
    large = in_child(rows, rows // 10, 20, rows, 8)
    what = f"Peak memory at {rows:,} × {rows // 10:,}, 20 entries a row"
    yield what, f"{large['megabytes']:,.0f} MB, {large['seconds']:.1f} s", "–", "–", "< 2,000 MB"


def measure(rows, columns, entries, steps, runs):
    """One check of vr-6.1 on two workers."""
    from numba.core import event

    problem, start = generated(rows, columns, entries), time.perf_counter()
    with event.install_recorder("numba:compile") as recorder:
        check("vr-6.1", problem, runs, workers=2, n=rows, t=steps)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"seconds": time.perf_counter() - start, "megabytes": peak / 1e6, "compiled": len(recorder.buffer) // 2}


BENCHMARKS = [compiling, memory]

if __name__ == "__main__":
    print(json.dumps(measure(*json.loads(sys.argv[1]))))
