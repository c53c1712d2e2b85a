"""Runs `falsify` over statements and seeds: how soon the false ones fall, and how tight the others are.

python tests/benchmarks/hunt.py NAME... [--seconds 60] [--seeds 1] [--workers N] [--side-by-side N]

A name is an id, or a group: tuned, held-out, asymptotic, printed, beliefs, variants, open, proved, or standing.
A refutation counts only if its witness is saved, loaded and replayed. CPU seconds leave out those of any workers.
"""

import argparse
import sys
import tempfile
import time
from concurrent.futures import as_completed
from functools import cache
from itertools import product
from pathlib import Path

import loky

import boundkit as bk
from boundkit.notation import alpha, alpha_coord, eta

HERE = Path(__file__).parent
_SOON = 10  # seconds


def open_range(name):
    """The printed statement for 2/L < η ≤ 1/L̃, which neither its witness nor its repair covers."""
    printed = bk.theorem(name)
    return printed.replace(id=f"{name}-open", where=[*printed.where, eta > 2 / alpha, eta <= 1 / alpha_coord])


@cache
def groups():
    sys.path += [str(HERE), str(HERE.parent)]
    from known import FALSE
    from pitfalls import asymptotic, held_out, tuned, watched
    from variants import WRONG

    checkable = [each for each in bk.theorems() if each.claim is not None]
    return {
        "tuned": [each.theorem for each in (*tuned.PITFALLS, *watched.PITFALLS)],
        "held-out": [each.theorem for each in held_out.PITFALLS],
        "asymptotic": [each.theorem for each in asymptotic.PITFALLS],
        # One family of the search is modelled on the witness of rcd-2a, which therefore says nothing of its reach.
        "printed": [each for each in bk.theorems("papers") if each.witness and each.id != "rcd-2a"],
        "beliefs": [each for each in checkable if each.witness and each not in bk.theorems("papers")],
        "variants": [*FALSE, *WRONG.values()],
        "standing": [each for each in checkable if not each.witness],
        "proved": [each for each in checkable if each.proof],
        "open": [open_range(name) for name in ("rcd-7", "rcd-8", "rcd-9a", "rcd-9b")],
    }


def statement(name):
    return next((each for group in groups().values() for each in group if each.id == name), None) or bk.theorem(name)


def outcome(search):
    if search.witness is None:
        return search.verdict
    with tempfile.TemporaryDirectory() as folder:
        replayed = bk.replay(search.witness.save(Path(folder, "witness.json")), search.theorem)
    return "refuted" if replayed.verdict == "violated" else f"replayed as {replayed.verdict}"


def require_counterexamples(names):
    """That the pitfalls among these are false is not left to the search."""
    from pitfalls import asymptotic, held_out, tuned, watched

    for each in (*tuned.PITFALLS, *watched.PITFALLS, *held_out.PITFALLS, *asymptotic.PITFALLS):
        if each.theorem.id in names and (verdict := each.check().verdict) != "violated":
            sys.exit(f"The counterexample to {each.theorem.id} is {verdict}.")


def search(group, name, seed, seconds, workers):
    """The cells of one line."""
    started = time.process_time()
    found = bk.falsify(statement(name), seconds, seed, workers)
    spent, ratio = time.process_time() - started, "none" if found.ratio is None else f"{found.ratio:.4g}"
    return group, name, seed, outcome(found), round(found.seconds, 1), round(spent, 1), ratio, found.candidates


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="+")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--side-by-side", type=int, default=1, help="so many searches at once, on one core each")
    options = parser.parse_args()
    named = [(name, each.id) for name in options.names for each in groups().get(name) or [statement(name)]]
    require_counterexamples({name for _, name in named})
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    jobs = [(group if group != name else "named", name, seed) for seed, (group, name) in product(seeds, named)]
    if options.side_by_side > 1:
        pool = loky.ProcessPoolExecutor(options.side_by_side)
        found = (each.result() for each in as_completed([pool.submit(alone, *job, options.seconds) for job in jobs]))
    else:
        found = (search(*job, options.seconds, options.workers) for job in jobs)
    print("| Statement | Seed | Outcome | Seconds | CPU seconds | Largest ratio | Instances |\n" + "| --- " * 7 + "|")
    lines = []
    for line in found:
        lines.append(line)
        print(f"| {' | '.join(map(str, line[1:]))} |", flush=True)
    for group in dict.fromkeys(line[0] for line in lines):
        own = [line for line in lines if line[0] == group]
        times = sorted(line[4] for line in own if line[3] == "refuted")
        detail = f", median {times[len(times) // 2]} s, slowest {times[-1]} s" if times else ""
        soon = sum(each <= _SOON for each in times)
        print(f"\n{group}: {len(times)} of {len(own)} searches refuted, {soon} within {_SOON} s{detail}.")


def alone(*job):
    """In a worker, which imports this file as a module so that it keeps its statements between jobs."""
    sys.path.append(str(HERE))
    import hunt

    return hunt.search(*job, workers=1)


if __name__ == "__main__":
    main()
