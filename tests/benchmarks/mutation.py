"""Sorts mechanically changed theorems into refuted, proved and open.

    python tests/benchmarks/mutation.py [--count 200] [--seconds 60] [--quick] [NAME ...]

The mutants are evenly spaced among those of the catalogue's standing statements. Each gets one core: a brief `falsify`,
`prove`, and `falsify` again. It has no id and no stored file. If its parent needs a sketch it keeps that, as an author
who edits a bound would, and such proofs are counted apart.
"""

import argparse
import tempfile
import time
import traceback
from collections import Counter
from concurrent.futures import as_completed
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from loky import get_reusable_executor
from mutations import CHANGES, mutants
from proofs import sketches

import boundkit as bk

OUTCOMES = "refuted", "proved unaided", "proved with the parent's sketch", "open"
GROUPS = "of the two papers", "of the standard results"
BRIEF, PROVING = 0.05, 0.3  # of a mutant's time, for the first `falsify` and for `prove`


def chosen(count, names=()):
    """By parent, the kinds of change and the mutants."""
    standing = [each for each in bk.theorems(*names) if each.claim is not None and each.witness is None]
    everything = [(parent.id, kind, mutant) for parent in standing for kind, mutant in mutants(parent)]
    count, families = min(count, len(everything)), {}
    for parent, kind, mutant in (everything[at * len(everything) // count] for at in range(count)):
        families.setdefault(parent, []).append((kind, mutant))
    return families, len(everything)


def settled(theorem, sketch, seconds):
    """The outcome, confirmed from the file that it rests on, and a remark."""
    ratios = []

    def hunted(share, seed):
        with suppress(bk.InputError):  # such as conditions that no instance meets
            search = bk.falsify(theorem, share * seconds, seed, workers=1)
            ratios.append(search.ratio)
            return search.witness

    if (witness := hunted(BRIEF, seed=7)) is None:
        proof = bk.prove(theorem, sketch=sketch, seconds=PROVING * seconds)
        witness = hunted(1 - BRIEF - PROVING, seed=8) if proof.verdict == "open" else proof.witness
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "evidence.json")
        if witness is not None:
            assert bk.replay(witness.save(path), theorem).verdict == "violated"
            return "refuted", ""
        if proof.verdict == "proved":
            verified = bk.verify(proof.certificate.save(path), theorem)
            assert (verified.verdict, verified.at) == ("proved", {})
            return OUTCOMES[1 + (sketch is not None)], ""
    return "open", f"largest ratio {max(filter(None, [*ratios, proof.ratio]), default=0):.3g}"


def kept(sketch, parent, mutant):
    """The parent's sketch. If that lists the conditions to use, it gains those that the change brought."""
    if sketch is None or sketch.where is None:
        return sketch
    return replace(sketch, where=[*sketch.where, *(each for each in mutant.where if each not in parent.where)])


def sort_family(parent, family, sketch, seconds):
    """One process takes all the mutants of a parent, and so proves the lemmas of its sketch once."""
    counts, papers = Counter(), {each.id for each in bk.theorems("papers")}
    for kind, mutant in family:
        started = time.process_time()
        try:
            outcome, remark = settled(mutant.replace(id="mutant"), kept(sketch, parent, mutant), seconds)
        except Exception:  # it counts as open, and the run fails at its end
            outcome, remark = "open", traceback.format_exc()
            counts["errors"] += 1
        print(mutant.id, outcome, f"{time.process_time() - started:.1f} s", remark, sep="\t", flush=True)
        counts.update((row, outcome) for row in (kind, GROUPS[parent.id not in papers], "all"))
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help="ids or topics, in place of the whole catalogue")
    parser.add_argument("--count", type=int, default=200, help="how many mutants")
    parser.add_argument("--seconds", type=float, default=60, help="the most for each")
    parser.add_argument("--quick", action="store_true", help="one mutant, only to show that it runs")
    options = parser.parse_args()
    count, seconds = (1, 3) if options.quick else (options.count, options.seconds)
    (families, total), hints, started = chosen(count, options.names), sketches(), time.monotonic()
    pool = get_reusable_executor(2, env={"OPENBLAS_NUM_THREADS": "1"})
    parents = sorted(families, key=lambda each: (each not in hints, -len(families[each])))  # the slowest first
    futures = [pool.submit(sort_family, bk.theorem(each), families[each], hints.get(each), seconds) for each in parents]
    counts = sum((each.result() for each in as_completed(futures)), Counter())
    minutes = (time.monotonic() - started) / 60
    print(f"\n{min(count, total)} of {total} mutants, at most {seconds:g} s each, in {minutes:.1f} minutes.\n")
    print(f"| Change | Mutants | {' | '.join(map(str.capitalize, OUTCOMES))} |\n|{' --- |' * (2 + len(OUTCOMES))}")
    for kind in [*CHANGES, *GROUPS, "all"]:
        if size := sum(row := [counts[kind, each] for each in OUTCOMES]):
            print(f"| {kind} | {size} | {' | '.join(f'{each} ({each / size:.0%})' for each in row)} |")
    if counts["errors"]:
        raise SystemExit(f"{counts['errors']} mutants raised an error.")


if __name__ == "__main__":
    main()
