"""The language of methods on plain numpy floats, with the choices of a run given. No boundkit here."""

import itertools
import math
from types import SimpleNamespace

import numpy as np

State, dot, sqrt, where = SimpleNamespace, np.dot, np.sqrt, np.where


def cond(condition, then, otherwise):
    return then() if condition else otherwise()


class Table(list):
    def __getitem__(self, i):
        return super().__getitem__(int(i))

    def set(self, i, row):
        return Table([*super().__getitem__(slice(int(i))), row, *super().__getitem__(slice(int(i) + 1, None))])


class Oracle:
    """`choose(chances)` picks one option by its place. A permutation is made by swaps, as Fisher and Yates do."""

    def __init__(self, f, S, choose, l1=0):
        self.l1 = l1  # the weight of the regulariser
        self._f, self._S, self._choose, self._order = f, S, choose, list(range(len(S)))
        self.n, self.d, self.j = len(S), len(f.start), 1

    def _rows(self, i):
        return self._S if i is None else [self._S[int(each)] for each in np.ravel(i)]

    def _uniform(self, size):
        return self._choose([1 / size] * size)

    def grad(self, w, i=None):
        return self._f.full_gradient(w, self._rows(i))

    def value(self, w, i=None):
        return self._f.risk(w, self._rows(i))

    def partial(self, w, c):
        return self.grad(w) * (np.arange(self.d) == c)

    def prox(self, w, step):
        return np.sign(w) * np.maximum(abs(w) - step * self.l1, 0)

    def table(self, row_at):
        return Table(row_at(i) for i in range(self.n))

    def coordinate(self):
        return self._uniform(self.d)

    def coin(self, chance):
        return self._choose([1 - chance, chance])

    def draw(self, size=None, reshuffle=False):
        if not reshuffle:
            return self._uniform(self.n) if size is None else [self._uniform(self.n) for _ in range(round(size))]
        here = (self.j - 1) % self.n
        there = here + self._uniform(self.n - here)
        self._order[here], self._order[there] = self._order[there], self._order[here]
        return self._order[here]


def run(start, advance, f, S, steps, choose):
    """The state after so many steps."""
    oracle = Oracle(f, S, choose)
    state = start(oracle, f.start)
    for oracle.j in range(1, steps + 1):
        state = advance(oracle, state)
    return state


def every_outcome(function):
    """The chance and the value of `function(choose)`, for every sequence of choices."""
    waiting = [()]
    while waiting:
        path, chances, taken = waiting.pop(), [], []

        def choose(options, path=path, chances=chances, taken=taken):
            if len(taken) >= len(path):
                waiting.extend((*taken, other) for other in range(1, len(options)))
            taken.append(next(itertools.islice(path, len(taken), None), 0))
            chances.append(options[taken[-1]])
            return taken[-1]

        value = function(choose)
        yield math.prod(chances), value
