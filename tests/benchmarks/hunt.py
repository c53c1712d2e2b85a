"""Runs `falsify` over statements and seeds: how soon the false ones fall, and how tight the others are.

python tests/benchmarks/hunt.py {false,standing,open,classics,ID...} [--seconds 60] [--seeds 1] [--workers N]

A refutation counts only if its witness is saved, loaded and replayed. CPU seconds are those of this process.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import boundkit as bk
from boundkit.notation import alpha, alpha_coord, eta

TESTS = Path(__file__).parents[1]


def open_range(name):
    """The printed statement for 2/L < η ≤ 1/L̃, which neither its witness nor its repair covers."""
    printed = bk.theorem(name)
    return printed.replace(id=f"{name}, open range", where=[*printed.where, eta > 2 / alpha, eta <= 1 / alpha_coord])


def statements(names):
    sys.path.append(str(TESTS))
    from known import FALSE
    from variants import WRONG

    checkable = [each for each in bk.theorems("papers") if each.claim is not None]
    classics = [each for name, wrong in WRONG.items() for each in (bk.theorem(name), wrong)]
    groups = {
        # One family of the search is modelled on the witness of rcd-2a, which therefore says nothing of its reach.
        "false": [*FALSE, *(each for each in checkable if each.witness and each.id != "rcd-2a")],
        "standing": [each for each in checkable if not each.witness],
        "open": [open_range(name) for name in ("rcd-7", "rcd-8", "rcd-9a", "rcd-9b")],
        "classics": classics,
        **{each.id: [each] for each in (*FALSE, *classics)},
    }
    return [each for name in names for each in groups.get(name) or [bk.theorem(name)]]


def outcome(search):
    if search.witness is None:
        return search.verdict
    with tempfile.TemporaryDirectory() as folder:
        replayed = bk.replay(search.witness.save(Path(folder, "witness.json")), search.theorem)
    return "refuted" if replayed.verdict == "violated" else f"replayed as {replayed.verdict}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="+")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    print("| Statement | Outcome | Seconds | CPU seconds | Largest ratio | Instances |\n" + "| --- " * 6 + "|")
    for theorem in statements(options.names):
        started = time.process_time()
        found = [bk.falsify(theorem, options.seconds, seed, options.workers) for seed in range(options.seeds)]
        spent, ratios = time.process_time() - started, [each.ratio for each in found if each.ratio is not None]
        cells = [theorem.id, ", ".join(map(outcome, found)), ", ".join(f"{each.seconds:.0f}" for each in found)]
        cells += [f"{spent:.0f}", f"{max(ratios):.4g}" if ratios else "none"]
        print(f"| {' | '.join(cells)} | {sum(each.candidates for each in found):,} |", flush=True)


if __name__ == "__main__":
    main()
