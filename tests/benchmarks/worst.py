"""Measures proofs at one size: against PEPit's 45 values, and beside PEPit in time. It judges no time.

python tests/benchmarks/worst.py [--quick]
"""

import argparse
import sys
import time
from fractions import Fraction
from pathlib import Path

from PEPit import PEP
from PEPit.functions import SmoothConvexFunction

import boundkit as bk
from boundkit.proving.effort import Effort
from boundkit.proving.sized import solvers
from boundkit.proving.sized.posing import posed, working
from boundkit.proving.sized.relaxation import Relaxation, error_of
from boundkit.trusted.values import read_at

sys.path.append(str(Path(__file__).parents[1]))
from worst_cases import CASES, COORDINATES, GD, NESTEROV, TWO_POINTS, Case


def timed(function, *arguments):
    """Its value, and the least processor time of two calls."""
    times = []
    for _ in range(2):
        started = time.process_time()
        value = function(*arguments)
        times.append(time.process_time() - started)
    return value, min(times)


def pepit(t, momentum):
    """With its default solver."""

    problem = PEP()
    f = problem.declare_function(SmoothConvexFunction, L=1)
    best, x = f.stationary_point(), problem.set_initial_point()
    problem.set_initial_condition((x - best) ** 2 <= 1)
    y = x
    for k in range(t):
        x, before = y - f.gradient(y), x
        y = x + k / (k + 3) * (x - before) if momentum else x
    problem.set_performance_metric(f(x) - f(best))
    return problem.solve(verbose=0)


def beside_pepit(t):
    print(f"| Tight bound at t = {t} | Prove and check | PEPit's solve | Times as fast | PEPit's error |")
    print("| --- " * 5 + "|")
    for name, case, momentum in (
        ("Gradient descent", Case("", GD, {"eta": 1}, 0, Fraction(1, 4 * t + 2)), False),
        ("Nesterov's method", Case("", NESTEROV, {}, 0, Fraction(2, t * t + 5 * t + 6)), True),
    ):
        proof, ours = timed(bk.prove, case.times(case.closed_form), {**case.at, "t": t, "alpha": 1})
        assert proof.verdict == "proved", proof
        value, theirs = timed(pepit, t, momentum)
        error = abs(value / case.closed_form - 1)
        print(f"| {name} | {ours:.2f} s | {theirs:.2f} s | {theirs / ours:.1f} | {error:.0e} |")


def solvers_side_by_side(sizes):
    print("\n| Gradient descent, first working set | Clarabel | Its error | Our solver | Its error |")
    print("| --- " * 5 + "|")
    for t in sizes:
        with working():
            relaxation = Relaxation(posed(GD, read_at(GD, {"t": t, "eta": 1, "alpha": 1})))
            sdp = next(relaxation.ratios(Effort(600)))[1].reduction.sdp
            theirs, their_time = timed(solvers.with_clarabel, sdp)
            ours, our_time = timed(
                lambda sdp: next(at for at, error in solvers.interior_point(sdp) if error < 1e-9), sdp
            )
        print(f"| t = {t} | {their_time:.3f} s | {error_of(theirs):.0e} | {our_time:.3f} s | {error_of(ours):.0e} |")


def against_reference(cases):
    print("\n| Case | high/PEPit − 1 | low/PEPit − 1 | Dimension | Closed form | Seconds |")
    print("| --- " * 6 + "|")
    near = {"high": 0, "low": 0, "closed": 0}
    for case in cases:
        started = time.process_time()
        found = bk.worst_case(case.theorem, case.at)
        seconds, high, low = time.process_time() - started, found.high / case.value - 1, found.low / case.value - 1
        closed = case.closed_form and bk.prove(case.times(case.closed_form), case.at).verdict
        near["high"] += case is not TWO_POINTS and high <= 1e-6
        near["low"] += case in CASES and abs(low) <= 1e-4
        near["closed"] += closed == "proved"
        dimension = found.witness and found.witness.problem.d
        print(f"| {case.name} | {high:.0e} | {low:.0e} | {dimension} | {closed or ''} | {seconds:.1f} |", flush=True)
    print(f"\nhigh is at most 1e-6 above in {near['high']} of {sum(case is not TWO_POINTS for case in cases)} cases.")
    print(f"low is within 1e-4 in {near['low']} of the {sum(case in CASES for case in cases)} not about coordinates.")
    print(f"{near['closed']} of {sum(bool(case.closed_form) for case in cases)} closed forms are proved with no slack.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--quick", action="store_true", help="small sizes, to see that everything runs")
    quick = parser.parse_args().quick
    beside_pepit(5 if quick else 40)
    solvers_side_by_side((5,) if quick else (5, 10, 20, 40))
    against_reference(CASES[::12] if quick else [*CASES, *COORDINATES, TWO_POINTS])
