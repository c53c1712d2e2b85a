"""The algorithms as the papers' pseudocode has them, and expectations by listing every outcome. No boundkit here.

A run returns its points by index: `run[k]` is w_k, and `run[l, k]` is SVRG's inner iterate.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product
from math import prod

import numpy as np


@dataclass(frozen=True, eq=False)
class Plain:
    """Huber's loss with a ridge. With no threshold it is least squares."""

    X: np.ndarray
    y: np.ndarray
    p: np.ndarray
    start: np.ndarray
    ridge: float = 0
    threshold: float = np.inf

    def loss(self, w, z):
        r = abs(self.X[z] @ w - self.y[z])
        inside = min(r, self.threshold)
        return inside * (r - inside / 2) + self.ridge * (w @ w) / 2

    def gradient(self, w, z):
        r = self.X[z] @ w - self.y[z]
        return max(-self.threshold, min(r, self.threshold)) * self.X[z] + self.ridge * w

    def full_gradient(self, w, S):
        return sum(self.gradient(w, z) for z in S) / len(S)

    def risk(self, w, S=None):
        if S is None:
            return sum(chance * self.loss(w, z) for z, chance in enumerate(self.p))
        return sum(self.loss(w, z) for z in S) / len(S)

    def minimiser(self, S):
        """For least squares with a ridge."""
        X, y = self.X[list(S)], self.y[list(S)]
        return np.linalg.solve(X.T @ X / len(S) + self.ridge * np.eye(len(self.start)), X.T @ y / len(S))


def gd(f, S, steps, choices):
    w = {1: f.start}
    for j, eta in enumerate(steps, 1):
        w[j + 1] = w[j] - eta * f.full_gradient(w[j], S)
    return w


def sgd(f, S, steps, choices):
    w = {1: f.start}
    for j, (eta, i) in enumerate(zip(steps, choices, strict=True), 1):
        w[j + 1] = w[j] - eta * f.gradient(w[j], S[i])
    return w


def rcd(f, S, steps, choices):
    w = {1: f.start}
    for j, (eta, c) in enumerate(zip(steps, choices, strict=True), 1):
        w[j + 1] = w[j] - eta * f.full_gradient(w[j], S)[c] * np.eye(len(f.start))[c]
    return w


def saga(f, S, steps, choices):
    w, phi = {1: f.start}, [f.start] * len(S)
    for t, (eta, i) in enumerate(zip(steps, choices, strict=True), 1):
        mean = sum(f.gradient(point, z) for point, z in zip(phi, S, strict=True)) / len(S)
        w[t + 1] = w[t] - eta * (f.gradient(w[t], S[i]) - f.gradient(phi[i], S[i]) + mean)
        phi[i] = w[t]
    return w


def svrg(f, S, steps, choices, option):
    """An epoch's choices are its m indices, and then which inner iterate becomes the reference point."""
    m = len(choices[0]) - 1
    run = {1: f.start, (1, m): f.start}
    for t, (eta, (*indices, kept)) in enumerate(zip(steps, choices, strict=True), 1):
        run[t + 1, 0] = run[t, m] if option == 1 else run[t]
        for k, i in enumerate(indices):
            g = f.gradient(run[t + 1, k], S[i]) - f.gradient(run[t], S[i]) + f.full_gradient(run[t], S)
            run[t + 1, k + 1] = run[t + 1, k] - eta * g
        run[t + 1] = run[t + 1, kept]
    return run


@dataclass(frozen=True)
class Outcome:
    """The runs on S and on S^(i), with the same choices."""

    S: tuple
    ghost: tuple
    other_S: tuple
    w: dict
    other: dict


def outcomes(f, algorithm, steps, options, n, given=None):
    """Every outcome with its chance. A step chooses uniformly from `options`, and `given` is (S, S′)."""
    run = cache(lambda S, choices: algorithm(f, S, steps, choices))
    samples = list(product(range(len(f.p)), repeat=n))
    listed = []
    for S, ghost in [given] if given else product(samples, samples):
        chance = (1 if given else prod(f.p[z] for z in S + ghost)) / n / len(options) ** len(steps)
        for i, choices in product(range(n), product(options, repeat=len(steps))):
            other_S = (*S[:i], ghost[i], *S[i + 1 :])
            listed.append((chance, Outcome(S, ghost, other_S, run(S, choices), run(other_S, choices))))
    return listed


def expectation(listed, function):
    return sum(chance * function(outcome) for chance, outcome in listed)
