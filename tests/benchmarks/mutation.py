"""How many mechanically changed theorems `falsify` and random testing refute, and how soon.

    python tests/benchmarks/mutation.py [--every 4] [--seconds 10] [--quick]

Each method gets one core and the same time for each mutant. Some mutants are true, so no method can refute them all.
"""

import argparse
import statistics
import time

from loky import get_reusable_executor
from mutations import CHANGES, mutants

import boundkit as bk
from boundkit.search.property import trial


def random_test(theorem, seconds):
    """The baseline: the violations among random instances, until the first."""
    deadline = time.monotonic() + seconds
    return trial(theorem, bk.strategies.instances(theorem), 10**6, 0, lambda: time.monotonic() < deadline, 0).violations


METHODS = {
    "`falsify`": lambda theorem, seconds: bk.falsify(theorem, seconds, workers=1).witness,
    "Random testing": random_test,
}


def times_to_refute(theorem, seconds):
    """For each method the seconds that it took, or None."""
    times = []
    for method in METHODS.values():
        started = time.perf_counter()
        witness = method(theorem, seconds)
        times.append(time.perf_counter() - started if witness else None)
    return times


def cell(times):
    found = [each for each in times if each is not None]
    return f"{len(found)} ({len(found) / len(times):.0%})" + (f", {statistics.median(found):.1f} s" if found else "")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--every", type=int, default=1, help="take every so-manyth mutant")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--quick", action="store_true", help="a few mutants, only to show that it runs")
    options = parser.parse_args()
    standing = [each for each in bk.theorems("papers") if each.claim is not None and each.witness is None]
    everything = [mutant for theorem in standing for mutant in mutants(theorem)]
    chosen = everything[:: len(everything) // 3 if options.quick else options.every]
    seconds = 2 if options.quick else options.seconds
    pool = get_reusable_executor(env={"OPENBLAS_NUM_THREADS": "1"})
    futures = [pool.submit(times_to_refute, theorem, seconds) for _, theorem in chosen]
    rows = []
    for (kind, theorem), future in zip(chosen, futures, strict=True):
        rows.append((kind, times := future.result()))
        print(theorem.id, *("survived" if each is None else f"{each:.1f} s" for each in times), sep="\t", flush=True)
    print(f"\n{len(chosen)} of {len(everything)} mutants, {seconds:g} s each: how many fell, and the median time.\n")
    print(f"| Change | Mutants | {' | '.join(METHODS)} |\n| --- | --- | --- | --- |")
    for name in [*CHANGES, "all"]:
        if times := [each for kind, each in rows if name in (kind, "all")]:
            print(f"| {name} | {len(times)} | {' | '.join(map(cell, zip(*times, strict=True)))} |")


if __name__ == "__main__":
    main()
