import random
from collections import defaultdict
from itertools import pairwise

import sympy as sp
from flint import fmpq

from boundkit.arithmetic.exact import Exact, Undecided, compare, precision
from boundkit.errors import ConditionError

x, y = sp.symbols("x y")
FORMULAS = [x + y, x - y, x * y, x / y, x**y, sp.sqrt(x), sp.sqrt(x * x + y * y), sp.exp(x), sp.log(x), abs(x), x**-2]


def random_numbers(count):
    """Few enough leaves that many of the numbers coincide."""
    choose, leaves = random.Random(0).choice, [fmpq(1, 2), fmpq(-1), fmpq(2), fmpq(3), fmpq(8)]

    def number(depth):
        return (
            Exact({"x": number(depth - 1), "y": number(choose([0, depth - 1]))})(choose(FORMULAS))
            if depth
            else choose(leaves)
        )

    while count:
        try:
            found = number(choose([2, 3]))
        except (ConditionError, Undecided, ZeroDivisionError):
            continue
        if not isinstance(found, fmpq) and abs(found) < 1000:
            count -= 1
            yield found


def test_algebra_proves_most_coincidences_and_no_falsehood():
    """Scaled far below the precision, any difference is a ball around 0, and only algebra can speak."""

    def proved(a, b):
        try:
            return compare(1 + (a - b) * fmpq(1, 10**900), 1) == 0
        except Undecided:
            return False

    with precision():
        numbers = sorted(random_numbers(800), key=float)
        verdicts = defaultdict(list)
        for a, b in pairwise(numbers):
            verdicts[a.overlaps(b)].append(proved(a, b))
    assert len(verdicts[False]) > 200
    assert not any(verdicts[False])
    assert sum(verdicts[True]) > 0.9 * len(verdicts[True]) > 100
