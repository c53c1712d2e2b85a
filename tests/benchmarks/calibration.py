"""Compares sampled and exact checks with true values, and prints the tables of docs/checking.md.

python tests/benchmarks/calibration.py [--quick] [--instances N] [--seed S]

It fails if a verdict of "violated" or an exact verdict is wrong, or if intervals miss twice as often as claimed.
"""

import argparse
import math
import random
import sys
import time
from collections import Counter, defaultdict
from fractions import Fraction

from calibration_cases import FAMILIES

RUNS = (8, 32, 128, 512, 2048)
CLAIMED = 0.002
# The bound is the true value times one of these, or divided by it.
NEAR = [1, 1, 1 + Fraction(1, 10**30), 1 + Fraction(1, 10**15), 1 + Fraction(1, 10**12), 1 + Fraction(1, 10**3)]
CLEAR = [Fraction(11, 10), 2, 2, 10, 100, 10**6]


def trial(family, number, tally):
    """Counts what the checks of one instance say, and yields what they got wrong."""
    chooser = random.Random(number)
    case, factor, at_most = family(chooser), Fraction(chooser.choice(NEAR + CLEAR)), chooser.random() < 0.5
    bound = case.value * factor ** chooser.choice([-1, 1])
    if max(bound.numerator, bound.denominator) > 10**900:  # too many digits to be typed
        bound = Fraction(round(bound * 10**600), 10**600)
    if not case.value:
        bound, factor = factor - 1, 1 if factor in NEAR else factor
    right = "holds" if (case.value <= bound if at_most else case.value >= bound) else "violated"
    if case.small:
        verdict = case.check(bound, at_most, exact=True).verdict
        tally["exact"].update(checks=1, wrong=verdict not in (right, "inconclusive"), open=verdict == "inconclusive")
        yield from [f"exactly, {verdict}"] * (verdict != right)
    # An exact value is reported as the nearest float.
    truth = float(case.truth) if case.truth < sys.float_info.max else math.inf
    for runs in chooser.sample(RUNS, 2):
        result = case.check(bound, at_most, exact=False, runs=runs, seed=number)
        side, undecided = result.lhs if at_most else result.rhs, result.verdict == "inconclusive"
        missed = side.low > truth or side.high < truth
        found = {"checks": 1, "missed": missed, "unbounded": not math.isfinite(side.high), "open": undecided}
        found |= {"clear": factor >= 2, "clear and open": factor >= 2 and undecided}
        found[f"wrongly {result.verdict}"] = not undecided and result.verdict != right
        tally[runs].update(found)
        tally[family].update(found)
        if missed or found[f"wrongly {result.verdict}"]:
            yield f"{runs} runs, {result.verdict} (right: {right}), {case.method}: {side} for {truth:.5g}"


def row(name, counts):
    checks = counts["checks"]
    cells = [
        name,
        f"{checks:,}",
        counts["wrongly violated"],
        counts["wrongly holds"],
        f"{counts['missed'] / checks:.2%}",
    ]
    cells += [f"{counts[each] / checks:.0%}" for each in ("unbounded", "open")]
    return "".join(f"| {each} " for each in cells) + f"| {counts['clear and open'] / max(counts['clear'], 1):.0%} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--quick", action="store_true", help="70 instances: too few to judge the intervals")
    parser.add_argument("--instances", type=int, default=5040)
    parser.add_argument("--seed", type=int, default=0, help="the number of the first instance")
    options = parser.parse_args()
    instances, tally, started = 70 if options.quick else options.instances, defaultdict(Counter), time.process_time()
    for number in range(options.seed, options.seed + instances):
        family = FAMILIES[number % len(FAMILIES)]
        for fault in trial(family, number, tally):
            print(f"{family.__name__} {number}: {fault}", file=sys.stderr)

    exact = tally["exact"]
    print(f"{instances:,} instances in {time.process_time() - started:.0f} s of CPU time.", end=" ")
    print(f"Of {exact['checks']:,} exact checks, {exact['wrong']} are wrong and {exact['open']} inconclusive.")
    head = (
        '| Checks | Wrong "violated" | Wrong "holds" | Intervals missed | Unbounded | Inconclusive | Of clear cases |'
    )
    print(f"\n| Runs {head}\n{'| --- ' * 8}|", *(row(f"{runs:,}", tally[runs]) for runs in RUNS), sep="\n")
    by_family = (row(each.__name__.replace("_", " "), tally[each]) for each in FAMILIES)
    print(f"\n| Family {head}\n{'| --- ' * 8}|", *by_family, sep="\n")
    wrong = exact["wrong"] + sum(tally[runs]["wrongly violated"] for runs in RUNS)
    return bool(wrong) or any(tally[runs]["missed"] > max(2 * CLAIMED * tally[runs]["checks"], 2) for runs in RUNS)


if __name__ == "__main__":
    sys.exit(main())
