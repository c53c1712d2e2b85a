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


def in_child(*arguments, **environment):
    command = [sys.executable, __file__, json.dumps(arguments)]
    return json.loads(subprocess.check_output(command, env={**os.environ, **environment}))


def compiling(workloads):
    with tempfile.TemporaryDirectory() as folder:
        first, second = (in_child(100, 10, 5, 100, 32, NUMBA_CACHE_DIR=folder) for _ in range(2))
        new, known = (in_child(NUMBA_CACHE_DIR=folder) for _ in range(2))
    (name, earliest), *others = new.items()
    yield f"The first method ever: {name}", f"{earliest['seconds']:.1f} s", *"–––"
    yield "A new method", ", ".join(f"{name} {each['seconds']:.1f} s" for name, each in others), "–", "–", "< 2 s"
    compiled = sum(each["compiled"] for each in known.values())
    yield "The same methods in a later process", f"{compiled} compiled", "–", "–", "0 compiled"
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


def measure_methods():
    """The first check of each. A subclass has no sparse kernel, so its program is compiled."""
    from numba.core import event

    problem, found = generated(100, 10, 5), {}
    check("vr-6.1", problem, 8, n=100, t=100)
    for kind in (bk.GD, bk.SGD, bk.RCD, bk.SAGA):
        theorem, start = bk.theorem("vr-6.1").replace(algorithm=type("Own", (kind,), {})(eta)), time.perf_counter()
        with event.install_recorder("numba:compile") as recorder:
            check(theorem, problem, 8, n=100, t=100)
        found[kind.__name__] = {"seconds": time.perf_counter() - start, "compiled": len(recorder.buffer) // 2}
    return found


BENCHMARKS = [compiling, memory]

if __name__ == "__main__":
    arguments = json.loads(sys.argv[1])
    print(json.dumps(measure(*arguments) if arguments else measure_methods()))
