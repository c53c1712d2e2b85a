"""Runs `falsify` over statements and seeds: how soon the false ones fall, and how tight the others are.

python tests/benchmarks/hunt.py {false,standing,open,ID...} [--seconds 60] [--seeds 1] [--workers N]
"""

import argparse
import sys
from pathlib import Path

import boundkit as bk
from boundkit.notation import alpha, alpha_coord, eta


def open_range(name):
    """The printed statement for 2/L < η ≤ 1/L̃, which neither its witness nor its repair covers."""
    printed = bk.theorem(name)
    return printed.replace(id=f"{name}, open range", where=[*printed.where, eta > 2 / alpha, eta <= 1 / alpha_coord])


def statements(names):
    sys.path.append(str(Path(__file__).parents[1]))
    from known import FALSE

    checkable = [each for each in bk.theorems() if each.claim is not None]
    groups = {
        # One family of the search is modelled on the witness of rcd-2a, which therefore says nothing of its reach.
        "false": [*FALSE, *(each for each in checkable if each.witness and each.id != "rcd-2a")],
        "standing": [each for each in checkable if not each.witness],
        "open": [open_range(name) for name in ("rcd-7", "rcd-8", "rcd-9a", "rcd-9b")],
        **{each.id: [each] for each in FALSE},
    }
    return [each for name in names for each in groups.get(name) or [bk.theorem(name)]]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="+")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    print("| Statement | Refuted | Seconds | Largest ratio | Instances |\n| --- | --- | --- | --- | --- |")
    for theorem in statements(options.names):
        found = [bk.falsify(theorem, options.seconds, seed, options.workers) for seed in range(options.seeds)]
        refuted = sum(each.verdict == "refuted" for each in found)
        seconds = ", ".join(f"{each.seconds:.0f}" for each in found)
        ratio = max((each.ratio for each in found if each.ratio is not None), default=None)
        shown, tried = "none" if ratio is None else f"{ratio:.4g}", sum(each.candidates for each in found)
        print(f"| {theorem.id} | {refuted} of {len(found)} | {seconds} | {shown} | {tried:,} |", flush=True)


if __name__ == "__main__":
    main()
