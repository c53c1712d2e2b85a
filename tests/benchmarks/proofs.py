"""Finds the catalogue's general proofs again, and times the search and the checker in CPU seconds.

    python tests/benchmarks/proofs.py [--save] [ID ...]

With `--save`, each proof replaces the stored one. A statement that is not in `sketches` is proved with no sketch.
"""

import sys
import time

from sketches import SKETCHES

import boundkit as bk
from boundkit.notation import (
    G1,
    L_S,
    L,
    Sum,
    alpha,
    d,
    dist,
    eta,
    gamma,
    i,
    j,
    k,
    l,
    m,
    mu,
    n,
    neighbour,
    state,
    t,
    w,
    w_S,
    w_star,
    x,
)
from boundkit.trusted.general.language import REPLACED, SHARED, over
from boundkit_theorems.vr import theorem_b_3, theorem_b_8
from boundkit_theorems.vr.common import M

RADIUS, FIRST = dist(w(1), w_S) ** 2, L(w(1))


def gap(point):
    return L_S(point) - L_S(w_S)


def drift(point):
    return dist(point, neighbour(point))


GENERALIZATION = L(w(t)) <= (1 + alpha / gamma) * L_S(w(t)) + (alpha + gamma) / 2 * drift(w(t)) ** 2


def convex_svrg():
    """The summed risks before Jensen's inequality, and the summed drifts."""
    inner = (k, 0, m - 1), (l, 1, t)
    risks = Sum(L_S(x(l + 1, k)), *inner)
    stability = 16 * alpha * eta**2 / n * ((4 + m * t / n) * risks + 2 * m * FIRST)
    return [
        risks - m * t * L_S(w_S) <= (RADIUS + 4 * m * alpha * eta**2 * gap(w(1))) / (2 * M * eta),
        Sum(drift(x(l + 1, k)) ** 2, *inner) <= m * t * stability,
    ]


def convex_saga():
    risks = Sum(L_S(w(k)), (k, 1, j))
    stability = 16 * alpha * (4 + t / n) * eta**2 / n * risks + 32 * alpha * eta**2 * FIRST
    return [
        risks.subs(j, t) - t * L_S(w_S) <= (RADIUS + 4 * n * alpha * eta**2 * gap(w(1))) / (2 * M * eta),
        drift(w(j + 1)) ** 2 <= stability,
        Sum(drift(w(k)) ** 2, (k, 1, j)) <= j * stability,
    ]


def strongly_convex_svrg():
    risks = Sum(2 ** (l + 1 - j) * L_S(w(l + 1)), (l, 1, j - 1))
    return [
        gap(w(j)) <= 2 ** (1 - j) * FIRST,
        drift(w(j)) ** 2 <= 8 * alpha * m * eta**2 / n * (2 ** (2 - j) * FIRST + (4 + m * t / n) * risks),
        risks <= 2 * L(w_star) + j * 2 ** (1 - j) * FIRST,
        drift(w(t)) ** 2 <= theorem_b_3.Stab,
        GENERALIZATION,
    ]


def strongly_convex_saga():
    q, rate, scale = 1 + 1 / t - eta * mu, 1 - eta * mu, alpha * (RADIUS + 2 * n * eta * FIRST) / 2
    risks = Sum(q ** (j - 1 - k) * L_S(w(k)), (k, 1, j - 1))
    return [
        dist(w(j), w_S) ** 2 <= rate ** (j - 1) * (RADIUS + 2 * n * eta * gap(w(1))),
        gap(w(j)) <= scale * rate ** (j - 1),
        drift(w(j)) ** 2 <= 8 * alpha * (6 + t / n) * eta**2 / n * risks + 32 * alpha * eta**2 * q ** (j - 1) * FIRST,
        risks <= L(w_star) / (eta * mu - 1 / t) + scale * t * (q ** (j - 1) - rate ** (j - 1)),
        drift(w(t)) ** 2 <= theorem_b_8.Stab,
        GENERALIZATION,
    ]


def halved_saga():
    """The notation has no mean over the shared examples alone, so this takes it from the checker's language."""
    row = state("table")(k)[i]
    shared = 2 * t * n * eta**2 / (n + t - eta * mu * n * t)
    return drift(w(k)) ** 2 + shared * over(SHARED, drift(row) ** 2) + 4 * eta**2 * over(REPLACED, drift(row) ** 2)


BUDGET = dist(w(1), w_star) ** 2 + 2 * eta[1] * L_S(w(1))


def smooth_rcd():
    """The population risks bound the drift, and the drift bounds them. Small steps close that circle."""
    kappa = 4 * (1 + t) * (1 + gamma) * alpha**2 / (n**2 * d)

    def both(last):
        return Sum(eta[k] ** 2 * (L_S(w(k)) + L(w(k))), (k, 1, last))

    def risks(last):
        return Sum(eta[k] ** 2 * L_S(w(k)), (k, 1, last))

    def squares(last):
        return Sum(eta[k] ** 2, (k, 1, last))

    potential = d / 2 * (eta[j] * dist(w(j), w_star) ** 2 + 2 * eta[j] ** 2 * L_S(w(j)))
    return [
        L_S(w(t)) - L_S(w_star) <= d * BUDGET / (2 * Sum(eta[k], (k, 1, t))),
        drift(w(j)) ** 2 <= 8 * alpha * (1 + t) / (n**2 * d) * both(j - 1),
        L(w(j)) <= (1 + 1 / gamma) * L_S(w(j)) + kappa * both(j - 1),
        both(j) <= (2 + 1 / gamma) * risks(j) + kappa * squares(j) * both(j),
        risks(j - 1) - squares(j - 1) * L_S(w_star) + potential <= d * eta[1] * BUDGET / 2,
        both(t) <= 2 * (2 + 1 / gamma) * risks(t),
        risks(t) <= d * eta[1] * BUDGET / 2 + squares(t) * L_S(w_star),
        L(w(t)) <= (1 + 1 / gamma) * L_S(w(t)) + kappa * both(t),
    ]


def sketches():
    lemmas = {
        "vr-5.3": convex_svrg(),
        "vr-6.3": convex_saga(),
        "vr-B.3": strongly_convex_svrg(),
        "vr-B.8": strongly_convex_saga(),
        "rcd-7-repaired": [
            L_S(w(t)) - L_S(w_star) <= d * BUDGET / (2 * t * eta),
            drift(w(t)) <= 2 * G1 * eta * t / (n * d),
        ],
        "rcd-8-repaired": smooth_rcd(),
        "rcd-10-repaired": [
            gap(w(t + 1)) <= (1 - eta * mu / d) ** t * gap(w(1)),
            drift(w(t + 1)) <= 4 * G1 / (n * mu),
        ],
    }
    found = {name: bk.Sketch(uses=each) for name, each in lemmas.items()}
    found["vr-B.6-sharpened"] = bk.Sketch(potential=halved_saga())
    # A corollary is proved under its theorem's conditions, which the checker derives from its own.
    for name, parent in {"vr-5.4": "vr-5.3", "vr-6.4": "vr-6.3", "vr-B.4": "vr-B.3", "vr-B.9": "vr-B.8"}.items():
        found[name] = bk.Sketch(uses=lemmas[parent], where=bk.theorem(parent).where)
    for name in ("rcd-9a-repaired", "rcd-9b-repaired"):
        inequalities = [each for each in bk.theorem(name).where if not each.is_Equality]
        found[name] = bk.Sketch(uses=lemmas["rcd-8-repaired"], where=inequalities)
    return found | SKETCHES


def main(arguments):
    names, hints = [each for each in arguments if each != "--save"], sketches()
    for theorem in [*map(bk.theorem, names)] or [each for each in bk.theorems() if each.proof]:
        started = time.process_time()
        proof = bk.prove(theorem, sketch=hints.get(theorem.id), seconds=900)
        found = time.process_time()
        if proof.verdict != "proved":
            print(proof)
            continue
        bk.verify(proof.certificate, theorem)
        print(f"{theorem.id:20} search {found - started:6.1f}  check {time.process_time() - found:5.2f}", flush=True)
        if "--save" in arguments:
            proof.certificate.save(theorem.proof)


if __name__ == "__main__":
    main(sys.argv[1:])
